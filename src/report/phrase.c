#include "report/phrase.h"

#include "base/digits.h"
#include "base/units.h"
#include "coverage/totals.h"

#include <string.h>

enum {
    MOST_SUITES_NAMED = 3
};

void phrase_count(GString *out, gint64 count, const char *noun)
{
    digits_append_grouped(out, count);
    g_string_append_printf(out, " %s%s", noun, count == 1 ? "" : "s");
}

void phrase_counts(GString *out, const Counts *counts)
{
    const struct {
        gint64 count;
        const char *word;
    } others[] = {
        {counts->failed, "failed"},
        {counts->skipped, "skipped"},
        {counts->inconclusive, "inconclusive"},
        {counts->flaky, "flaky"},
    };
    digits_append_grouped(out, counts->passed);
    g_string_append(out, " passed");
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++) {
        if (others[i].count == 0)
            continue;
        g_string_append(out, ", ");
        digits_append_grouped(out, others[i].count);
        g_string_append_printf(out, " %s", others[i].word);
    }
}

void phrase_count_if_any(GString *out, gint64 count, const char *noun, const char *ending)
{
    if (count == 0)
        return;
    g_string_append(out, ", ");
    phrase_count(out, count, noun);
    g_string_append(out, ending);
}

char *phrase_tally(const RunResult *run)
{
    gint64 skipped_suites = 0;
    for (guint i = 0; i < run->suites->len; i++)
        skipped_suites += ((const SuiteResult *)run->suites->pdata[i])->verdict == VERDICT_SKIPPED;
    gint64 reused_suites = 0;
    for (guint i = 0; i < run->suites->len; i++)
        reused_suites += ((const SuiteResult *)run->suites->pdata[i])->verdict == VERDICT_REUSED;
    gint64 warnings = 0;
    g_autoptr(GPtrArray) findings = run_result_all_findings(run);
    for (guint i = 0; i < findings->len; i++)
        warnings += ((const Finding *)findings->pdata[i])->severity == SEVERITY_WARNING;

    GString *tally = g_string_new(NULL);
    phrase_counts(tally, &run->counts);
    phrase_count_if_any(tally, reused_suites, "suite", " reused");
    phrase_count_if_any(tally, skipped_suites, "suite", " skipped");
    phrase_count_if_any(tally, warnings, "warning", "");
    g_autofree char *duration = units_format_duration(run->duration_us);
    g_string_append_printf(tally, " in %s", duration);
    return g_string_free(tally, FALSE);
}

char *phrase_coverage(const RunResult *run)
{
    const RunCoverage *sum = &run->coverage;
    CoverageTotals totals = {{(guint64)sum->lines_covered, (guint64)sum->lines},
                             {(guint64)sum->branches_covered, (guint64)sum->branches}};
    return sum->is_measured && sum->lines > 0 ? coverage_describe(&totals) : NULL;
}

char *phrase_verdict(Verdict verdict)
{
    gboolean is_calm = verdict_stands(verdict);
    return is_calm ? g_strdup(verdict_name(verdict)) : g_ascii_strup(verdict_name(verdict), -1);
}

char *phrase_timestamp(gint64 microseconds_since_1970)
{
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_utc(microseconds_since_1970 / G_USEC_PER_SEC);
    if (time == NULL)
        return g_strdup("1970-01-01T00:00:00Z");
    /* g_date_time_format() would load the locale's character set first. */
    return g_strdup_printf("%04d-%02d-%02dT%02d:%02d:%02dZ", g_date_time_get_year(time),
                           g_date_time_get_month(time), g_date_time_get_day_of_month(time),
                           g_date_time_get_hour(time), g_date_time_get_minute(time),
                           g_date_time_get_second(time));
}

static char *attribute_note(const char *note, const GPtrArray *suite_ids)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(suite_ids->len, MOST_SUITES_NAMED); i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", (const char *)suite_ids->pdata[i]);
    if (suite_ids->len > MOST_SUITES_NAMED) {
        g_string_append(text, " and ");
        phrase_count(text, suite_ids->len - MOST_SUITES_NAMED, "more suite");
    }
    g_string_append_printf(text, ": %s", note);
    return g_string_free(text, FALSE);
}

GPtrArray *phrase_notes(const RunResult *run)
{
    g_autoptr(GHashTable) suites_by_note =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (guint i = 0; i < run->suites->len; i++) {
        const SuiteResult *suite = run->suites->pdata[i];
        for (guint k = 0; k < suite->notes->len; k++) {
            char *note = suite->notes->pdata[k];
            GPtrArray *suite_ids = g_hash_table_lookup(suites_by_note, note);
            if (suite_ids == NULL) {
                suite_ids = g_ptr_array_new();
                g_hash_table_insert(suites_by_note, note, suite_ids);
                g_ptr_array_add(distinct, note);
            }
            g_ptr_array_add(suite_ids, suite->id);
        }
    }
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < run->notes->len; i++)
        g_ptr_array_add(notes, g_strdup(run->notes->pdata[i]));
    for (guint i = 0; i < distinct->len; i++) {
        const char *note = distinct->pdata[i];
        g_ptr_array_add(notes, attribute_note(note, g_hash_table_lookup(suites_by_note, note)));
    }
    return notes;
}

char *phrase_age(const CasePast *past)
{
    if (past->outcomes[0] == '\0')
        return g_strdup("new: it had not run before");
    if (past->failing_runs == 0)
        return g_strdup(strpbrk(past->outcomes, "F~") != NULL
                            ? "new: it passed last time, but has failed before"
                            : "new: it passed last time");
    g_autofree char *since = phrase_timestamp(past->failing_since_us);
    return g_strdup_printf("already failing: %u runs in a row, since %.10s", past->failing_runs + 1,
                           since);
}

char *phrase_abridged(const char *text, gsize longest)
{
    gsize length = strlen(text);
    if (length <= longest)
        return g_strdup(text);
    const char *head_end = g_utf8_find_prev_char(text, text + longest / 2);
    const char *tail = g_utf8_find_next_char(text + length - longest / 2, NULL);
    return g_strdup_printf("%.*s\n[...]\n%s", head_end != NULL ? (int)(head_end - text) : 0, text,
                           tail);
}
