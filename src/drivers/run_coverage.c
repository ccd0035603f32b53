#include "drivers/run_coverage.h"

#include "coverage/totals.h"
#include "coverage/unloaded.h"
#include "report/coverage.h"
#include "shards/receipt.h"
#include "store/bundle.h"
#include "verdict/wording.h"

static gboolean all_stand(const RunResult *result)
{
    for (guint i = 0; i < result->suites->len; i++) {
        if (!verdict_stands(((const SuiteResult *)result->suites->pdata[i])->verdict))
            return FALSE;
    }
    return result->signal == 0 && !findings_contain(result->findings, FINDING_SHARD_MISMATCH);
}

/* NULL, or a suite that `proctor run` with no names would measure, and that this run lacks. */
static const Suite *find_absent_suite(const RunResult *result, const Settings *settings)
{
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < result->suites->len; i++)
        g_hash_table_add(present, ((const SuiteResult *)result->suites->pdata[i])->id);
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        if (!suite->lane->opt_in && suite_is_for_coverage(suite) &&
            !g_hash_table_contains(present, suite->id))
            return suite;
    }
    return NULL;
}

/* Why the figures are those of a part of the tests only; NULL if they are of all. */
static char *explain_part(const RunResult *result, const CoverageTerms *terms)
{
    if (terms->is_narrowed)
        return g_strdup("only some tests were asked for");
    if (terms->lacks_suites)
        return g_strdup("not every suite is in this run");
    const Suite *absent = find_absent_suite(result, terms->settings);
    return absent != NULL ? g_strdup_printf("'%s' is not in this run", absent->id) : NULL;
}

static void apply_minimum(RunResult *result, const CoverageTerms *terms, CoverageCount lines)
{
    double least = terms->settings->coverage.min;
    if (least == 0 || terms->is_shard)
        return;
    g_autofree char *why_not = explain_part(result, terms);
    if (why_not == NULL && !all_stand(result))
        why_not = g_strdup("not every suite passed");
    if (why_not != NULL) {
        g_ptr_array_add(result->notes,
                        g_strconcat("`coverage.min` is not applied: ", why_not, NULL));
        return;
    }
    if (coverage_reaches(lines, least))
        return;
    g_autoptr(GString) share = g_string_new(NULL);
    coverage_append_percent(share, lines);
    char figure[G_ASCII_DTOSTR_BUF_SIZE];
    findings_add(result->findings, FINDING_METRIC,
                 "test the lines that the coverage report marks, or lower `coverage.min`",
                 "%s of lines are covered, and `coverage.min` is %s%%", share->str,
                 g_ascii_formatd(figure, sizeof figure, "%g", least));
}

static gboolean has_executed(const RunResult *result)
{
    for (guint i = 0; i < result->suites->len; i++) {
        if (counts_executed(&((const SuiteResult *)result->suites->pdata[i])->counts) > 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean has_instrumented(const RunResult *result)
{
    for (guint i = 0; i < result->suites->len; i++) {
        if (((const SuiteResult *)result->suites->pdata[i])->instrumented)
            return TRUE;
    }
    return FALSE;
}

/* What no single suite shows: that all of them together measured nothing of the product. */
static void examine_sum(RunResult *result, const CoverageTerms *terms, const Coverage *coverage)
{
    if (terms->is_shard || !all_stand(result) || !has_executed(result))
        return;
    if (!has_instrumented(result))
        findings_add(result->findings, FINDING_UNMEASURED,
                     "run a suite that gives coverage, or leave out --coverage",
                     "no coverage: every suite that ran stands aside");
    else if (coverage == NULL && terms->settings->coverage.min > 0)
        findings_add(result->findings, FINDING_UNMEASURED, "see what each suite lacks",
                     "no coverage, so `coverage.min` cannot be applied");
    else if (coverage == NULL || terms->is_narrowed)
        return;
    else if (coverage->files->len == 0)
        findings_add(result->findings, FINDING_UNMEASURED,
                     "name the product's source in `coverage.include`, and check `exclude`",
                     "no coverage: every file in the reports is a test, is generated, is "
                     "excluded, or is outside the project");
    else if (coverage->totals.lines.covered == 0)
        findings_add(result->findings, FINDING_UNMEASURED,
                     "check that the tests use this source, and not an installed copy of it",
                     "no coverage: the tests reached no line of the product");
}

/* NULL if the settings name none, or it is not this run's to write. */
static char *out_folder(const CoverageTerms *terms)
{
    const Settings *settings = terms->settings;
    if (settings->coverage.out == NULL || terms->is_shard)
        return NULL;
    return g_canonicalize_filename(settings->coverage.out, settings->root);
}

static void publish(RunResult *result, const CoverageTerms *terms, const Coverage *coverage)
{
    g_autofree char *kept = g_build_filename(terms->bundle_folder, BUNDLE_COVERAGE, NULL);
    g_autofree char *out = out_folder(terms);
    g_autoptr(GError) error = NULL;
    if (!coverage_write_all(coverage, kept, &error) ||
        (out != NULL && !coverage_write_all(coverage, out, &error)))
        findings_add_error(result->findings, FINDING_EVIDENCE_LOST, error);
    const CoverageTotals *totals = &coverage->totals;
    result->coverage = (RunCoverage){
        .is_measured = TRUE,
        .files = coverage->files->len,
        .lines = (gint64)totals->lines.total,
        .lines_covered = (gint64)totals->lines.covered,
        .branches = (gint64)totals->branches.total,
        .branches_covered = (gint64)totals->branches.covered,
    };
}

/* With `include`, the project has said what counts. Without, a file may be left out by the
 * collector's own settings, so it is only named. */
static void count_unloaded(RunResult *result, const CoverageSetting *setting, Coverage *coverage,
                           Coverage *unloaded)
{
    unloaded_narrow(unloaded, coverage, setting->include == NULL);
    guint count = unloaded->files->len;
    if (count == 0)
        return;
    g_autofree const char **paths = g_new(const char *, count);
    for (guint i = 0; i < count; i++)
        paths[i] = ((const CoverageFile *)unloaded->files->pdata[i])->path;
    g_autofree char *names = wording_list(paths, count);
    char *note = g_strdup_printf(
        setting->include != NULL
            ? "in no coverage report, so counted as not covered: %s; `coverage.exclude` leaves out"
              " a file"
            : "in no coverage report, and not in the percentage: %s; `coverage.include` makes such"
              " files count",
        names);
    g_ptr_array_add(result->notes, note);
    g_ptr_array_add(coverage->notes, g_strdup(note));
    if (setting->include == NULL)
        return;
    while (unloaded->files->len > 0)
        g_ptr_array_add(coverage->files, g_ptr_array_steal_index_fast(unloaded->files, 0));
    coverage_sum_files(coverage);
}

/* Another shard may load the file, and `merge` may have no checkout. So each shard lists what it
 * lacks, and any one list, that in `shard_folder`, has all that every shard lacks. */
static void weigh_unloaded(RunResult *result, const CoverageTerms *terms, Coverage *coverage,
                           const char *shard_folder, GError **error)
{
    const Settings *settings = terms->settings;
    g_autofree char *part = terms->is_shard ? NULL : explain_part(result, terms);
    if (part != NULL || (settings->coverage.include == NULL && settings->coverage.min == 0))
        return;
    g_autofree char *list = g_build_filename(
        shard_folder != NULL ? shard_folder : terms->bundle_folder, SHARD_UNLOADED, NULL);
    g_autoptr(Coverage) unloaded =
        shard_folder != NULL ? coverage_read(&(CoverageRequest){settings->root},
                                             &(CoverageInput){list, settings->root}, 1, NULL, error)
                             : unloaded_find(coverage, &settings->coverage, &settings->exclusions);
    if (terms->is_shard)
        coverage_write(unloaded, NULL, &(CoverageOutput){COVERAGE_LCOV, list}, 1, error);
    else if (unloaded != NULL)
        count_unloaded(result, &settings->coverage, coverage, unloaded);
}

static void conclude(RunResult *result, const CoverageTerms *terms, const GPtrArray *paths,
                     const char *shard_folder)
{
    const char *root = terms->settings->root;
    g_autofree CoverageInput *inputs = g_new0(CoverageInput, paths->len + 1);
    for (guint i = 0; i < paths->len; i++)
        inputs[i] = (CoverageInput){paths->pdata[i], root};
    g_autoptr(GError) error = NULL;
    g_autoptr(Coverage) coverage =
        paths->len > 0 ? coverage_read(&(CoverageRequest){root}, inputs, paths->len, NULL, &error)
                       : NULL;
    if (coverage != NULL)
        weigh_unloaded(result, terms, coverage, shard_folder, &error);
    guint before = result->findings->len;
    if (error != NULL)
        findings_add_error(result->findings, FINDING_EVIDENCE_LOST, error);
    else
        examine_sum(result, terms, coverage);
    if (coverage != NULL && result->findings->len == before)
        apply_minimum(result, terms, coverage->totals.lines);
    if (coverage != NULL) {
        publish(result, terms, coverage);
    } else {
        g_autofree char *out = out_folder(terms);
        if (out != NULL)
            coverage_withdraw_all(out);
    }
    result->coverage.is_asked = TRUE;
}

void run_coverage_of_suites(RunResult *result, const CoverageTerms *terms)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < result->suites->len; i++) {
        const SuiteResult *suite = result->suites->pdata[i];
        if (suite->has_coverage)
            g_ptr_array_add(paths, bundle_coverage_of_suite(terms->bundle_folder, suite->id));
    }
    conclude(result, terms, paths, NULL);
}

void run_coverage_of_bundles(RunResult *result, const CoverageTerms *terms,
                             const char *const *folders, guint count)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < count; i++) {
        g_ptr_array_add(paths, g_build_filename(folders[i], BUNDLE_COVERAGE,
                                                COVERAGE_FILE_NAMES[COVERAGE_LCOV], NULL));
    }
    conclude(result, terms, paths, count > 0 ? folders[0] : NULL);
}
