/* lcov.info */
#include "report/coverage/writers.h"

#include "base/digits.h"
#include "coverage/lines.h"

enum {
    BATCH = 128,
};

/* From the last to the first, as digits are written, and appended at once. */
static void put_lines(GString *text, const CoverageLine *lines, guint count)
{
    char records[BATCH * (sizeof "DA:,\n" + DIGITS_MOST + DIGITS_MOST)];
    char *end = records + sizeof records, *start = end;
    for (const CoverageLine *line = lines + count; line != lines;) {
        if ((--line)->only_branches)
            continue;
        *--start = '\n';
        start = digits_before(start, line->hits);
        *--start = ',';
        start = digits_before(start, line->number);
        *--start = ':';
        *--start = 'A';
        *--start = 'D';
    }
    g_string_append_len(text, start, end - start);
}

static void put_branch(GString *text, const CoverageLine *line, const CoverageBranch *branch)
{
    digits_append(g_string_append_len(text, "BRDA:", 5), line->number);
    coverage_append_label(g_string_append_c(text, ','), branch->block);
    coverage_append_label(g_string_append_c(text, ','), branch->branch);
    g_string_append_c(text, ',');
    if (branch->hits == 0 && line->hits == 0)
        g_string_append_c(text, '-');
    else
        digits_append(text, branch->hits);
    g_string_append_c(text, '\n');
}

/* Where counts say more than the known branches do, the counts are written in their place. */
static void put_branches(OutFile *out, const CoverageFile *file)
{
    for (guint i = 0, next = 0; i < file->lines->len; i++) {
        const CoverageLine *line = coverage_line(file, i);
        if (line->branches == 0)
            continue;
        CoverageCount count;
        const CoverageBranch *known = coverage_file_branches(file, line->number, &next, &count);
        if (count.total >= line->branches && count.covered >= line->branches_covered) {
            for (guint k = 0; k < count.total; k++)
                put_branch(out->text, line, &known[k]);
        } else {
            for (guint k = 0; k < line->branches; k++)
                put_branch(out->text, line,
                           &(CoverageBranch){0, COUNTED_BLOCK, k, k < line->branches_covered});
        }
        out_file_spill(out);
    }
}

static void put_count(GString *text, const char *kind, CoverageCount count)
{
    g_string_append_printf(text, "%sF:%" G_GUINT64_FORMAT "\n%sH:%" G_GUINT64_FORMAT "\n", kind,
                           count.total, kind, count.covered);
}

static void put_file(OutFile *out, const CoverageFile *file)
{
    GString *text = out->text;
    /* The format has no way to write a line end in a name. */
    g_autofree char *path = g_strdelimit(g_strdup(file->path), "\r\n", '?');
    g_string_append_printf(text, "SF:%s\n", path);
    if (file->totals.branches.total > 0) {
        put_branches(out, file);
        put_count(text, "BR", file->totals.branches);
    }
    for (guint i = 0; i < file->lines->len; i += BATCH) {
        put_lines(text, coverage_line(file, i), MIN(BATCH, file->lines->len - i));
        out_file_spill(out);
    }
    put_count(text, "L", file->totals.lines);
    g_string_append(text, "end_of_record\n");
}

void coverage_write_lcov(OutFile *out, const Coverage *coverage,
                         G_GNUC_UNUSED const CoveredChanges *changes)
{
    g_string_append(out->text, coverage->files->len > 0 ? "TN:\n" : "TN:\nend_of_record\n");
    for (guint i = 0; i < coverage->files->len; i++)
        put_file(out, coverage->files->pdata[i]);
}
