#include "engine/from_source.h"

#include "witness/lines.h"
#include "witness/naming.h"
#include "witness/testimony.h"

gboolean from_source_name_tests(SuiteRun *run)
{
    const Suite *suite = run->planned->suite;
    Naming naming = naming_choose(run->engine->sources, suite, run->filter, run->paths);
    filter_free(run->filter);
    run->filter = naming.filter;
    run->paths = NULL;
    run->is_named_from_source = TRUE;
    if (naming.problem != NULL)
        runner_job_note(&run->job, "tests in %s may be left out: %s", naming.problem->file,
                        naming.problem->message);
    if (naming.total == 0 && suite->filter_by == FILTER_BY_SOURCE) {
        findings_add(run->result->findings, FINDING_NOT_STARTED,
                     "give it the `path` of its tests' source, and see what `proctor list` finds",
                     "it has `filter-by: source`, and no test of its own in source");
    } else if (naming.chosen == 0) {
        runner_job_note(&run->job, "none of the %u tests in its source is chosen", naming.total);
        run->result->left_out = run->result->partial;
    }
    return naming.chosen > 0;
}

static gboolean list_at_lines(SuiteRun *run, char *const *lines, char *const *files, Report *cases,
                              GError **error)
{
    g_autoptr(Report) listing = report_new();
    if (!run->planned->runner->list(&run->job, files, listing, error))
        return FALSE;
    lines_keep_listed(run->engine->sources, lines, listing);
    report_absorb(cases, listing);
    return TRUE;
}

/* Adds the files whose tests the line stands for. FALSE if a listing may not know those files. */
static gboolean add_homes(Sources *sources, const char *file, guint line, GStrvBuilder *files)
{
    g_autoptr(GPtrArray) tests = line_tests(sources, file, line, NULL);
    if (tests == NULL || tests->len == 0)
        g_strv_builder_add(files, file);
    for (guint i = 0; tests != NULL && i < tests->len; i++) {
        const SourceTest *test = tests->pdata[i];
        LanguageId language = test->language->id;
        if (language == LANGUAGE_CSHARP || language == LANGUAGE_C || language == LANGUAGE_CPP ||
            language == LANGUAGE_RUST)
            return FALSE;
        g_autofree char *home =
            g_canonicalize_filename(test->home, sources_settings(sources)->root);
        g_strv_builder_add(files, home);
    }
    return TRUE;
}

gboolean from_source_list(SuiteRun *run, char *const *paths, Report *cases, GError **error)
{
    g_autoptr(GStrvBuilder) plain_builder = g_strv_builder_new();
    g_autoptr(GStrvBuilder) line_builder = g_strv_builder_new();
    g_autoptr(GStrvBuilder) file_builder = g_strv_builder_new();
    gboolean knows_files = TRUE;
    for (guint line = 0; *paths != NULL; paths++) {
        g_autofree char *file = line_split(*paths, &line);
        g_strv_builder_add(file != NULL ? line_builder : plain_builder, *paths);
        knows_files &= file == NULL || add_homes(run->engine->sources, file, line, file_builder);
    }
    g_auto(GStrv) plain = g_strv_builder_end(plain_builder);
    g_auto(GStrv) lines = g_strv_builder_end(line_builder);
    g_auto(GStrv) files = g_strv_builder_end(file_builder);
    if (!list_at_lines(run, lines, knows_files ? files : NULL, cases, error))
        return FALSE;
    if (cases->cases->len == 0)
        runner_job_note(&run->job, "its tool lists no test for that line");
    return plain[0] == NULL || run->planned->runner->list(&run->job, plain, cases, error);
}

/* Then its report is already known to be no evidence. */
static gboolean broke_down(const SuiteResult *result)
{
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (finding_kind(finding->code)->severity >= SEVERITY_UNTRUSTED && !finding->tentative)
            return TRUE;
    }
    return result->interrupted;
}

static gboolean was_asked_for_all(const SuiteRun *run)
{
    const PlannedSuite *planned = run->planned;
    const CaseShare *share = &run->result->share;
    return planned->filter == NULL && planned->paths == NULL && planned->names == NULL &&
           (planned->division == NULL || (share->is_known && share->listed == 0));
}

void from_source_testify(SuiteRun *run)
{
    SuiteResult *result = run->result;
    const Suite *suite = run->planned->suite;
    Sources *sources = run->engine->sources;
    if (result->attempts == 0 || result->left_out || result->reused)
        return;
    if (!result->interrupted)
        testify_to_positions(sources, suite, result->report);
    if (broke_down(result) || (run->planned->runner_args && run->planned->runner_args[0]))
        return;
    /* The judge needs no witness for a suite that is declared by name or has a floor. */
    if ((suite->origin == SUITE_MEMBER || suite->origin == SUITE_DETECTED) &&
        suite->min_tests == 0 && was_asked_for_all(run))
        testify_to_absence(sources, suite, run->filter, result);
    /* A filter may choose just those tests that source does not show. */
    if (run->planned->filter == NULL && run->planned->names == NULL)
        testify_to_origin(sources, suite, &(GPtrArray){(gpointer *)&result->report, 1},
                          result->findings);
}
