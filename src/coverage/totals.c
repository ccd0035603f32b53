#include "coverage/totals.h"

#include "base/digits.h"

void coverage_totals_add_line(CoverageTotals *totals, const CoverageLine *line)
{
    totals->lines.total += !line->only_branches;
    totals->lines.covered += line->hits > 0;
    totals->branches.total += line->branches;
    totals->branches.covered += line->branches_covered;
}

void coverage_totals_add(CoverageTotals *totals, const CoverageTotals *more)
{
    totals->lines.total += more->lines.total;
    totals->lines.covered += more->lines.covered;
    totals->branches.total += more->branches.total;
    totals->branches.covered += more->branches.covered;
}

gboolean coverage_reaches(CoverageCount count, double percent)
{
    /* One division rounds as reading "57.3" did, so an exact match is one. */
    return count.total > 0 && (double)(count.covered * 100) / (double)count.total >= percent;
}

void coverage_append_percent(GString *out, CoverageCount count)
{
    if (count.total == 0) {
        g_string_append_c(out, '-');
        return;
    }
    guint permille = (guint)(count.covered * 1000 / count.total);
    g_string_append_printf(out, "%u.%u%%", permille / 10, permille % 10);
}

static void append_count(GString *out, CoverageCount count, const char *what)
{
    coverage_append_percent(out, count);
    g_string_append_printf(out, " of %s (", what);
    digits_append_grouped(out, (gint64)count.covered);
    g_string_append(out, " of ");
    digits_append_grouped(out, (gint64)count.total);
    g_string_append_c(out, ')');
}

char *coverage_describe(const CoverageTotals *totals)
{
    if (totals->lines.total == 0)
        return g_strdup("no lines to cover");
    GString *text = g_string_new(NULL);
    append_count(text, totals->lines, "lines");
    if (totals->branches.total > 0)
        append_count(g_string_append(text, ", "), totals->branches, "branches");
    return g_string_free(text, FALSE);
}

static void put_count(JsonWriter *json, const char *key, CoverageCount count)
{
    json_open_object(json, key);
    json_put_int(json, "covered", (gint64)count.covered);
    json_put_int(json, "total", (gint64)count.total);
    json_close(json);
}

void coverage_put_totals(JsonWriter *json, const CoverageTotals *totals)
{
    put_count(json, "lines", totals->lines);
    put_count(json, "branches", totals->branches);
}
