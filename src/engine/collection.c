#include "engine/collection.h"

#include "base/diag.h"
#include "base/glob.h"
#include "base/vars.h"
#include "engine/freshness.h"
#include "os/file.h"
#include "report/coverage.h"
#include "runners/collector.h"
#include "tree/path.h"
#include "workspace/view_glob.h"

#include <glib/gstdio.h>

#define STAND_ASIDE "or give the suite `coverage: false`"

/* Where reports are to appear. */
typedef struct {
    Freshness *watch;
    char *folder;     /* Where their tool runs. */
    char *label;      /* NULL, or the step's. */
    gboolean is_owed; /* A test was executed, so there must be one. */
} Outlet;

struct Collection {
    /* Of the attempt that has not been read yet. */
    char *folder;
    GPtrArray *outlets;
    GHashTable *outlet_of; /* From a Step *, until it is noted. */
    gboolean has_executed;

    /* Of that attempt and those that were kept. */
    GError *fault;
    guint64 lines;
};

static void outlet_free(gpointer data)
{
    Outlet *outlet = data;
    freshness_free(outlet->watch);
    g_free(outlet->folder);
    g_free(outlet->label);
    g_free(outlet);
}

Collection *collection_new(const Suite *suite, const RunOptions *options)
{
    if (!options->coverage || !suite_is_for_coverage(suite))
        return NULL;
    Collection *collection = g_new0(Collection, 1);
    collection->outlets = g_ptr_array_new_with_free_func(outlet_free);
    collection->outlet_of = g_hash_table_new(NULL, NULL);
    return collection;
}

static void discard_attempt(Collection *collection)
{
    if (collection->folder != NULL)
        os_remove_tree(collection->folder);
    g_clear_pointer(&collection->folder, g_free);
    g_ptr_array_set_size(collection->outlets, 0);
    g_hash_table_remove_all(collection->outlet_of);
    collection->has_executed = FALSE;
}

void collection_free(Collection *collection)
{
    if (collection == NULL)
        return;
    discard_attempt(collection);
    g_ptr_array_unref(collection->outlets);
    g_hash_table_unref(collection->outlet_of);
    g_clear_error(&collection->fault);
    g_free(collection);
}

/* Takes `error`, which may be NULL. The first one stands. */
static void note_fault(Collection *collection, GError *error)
{
    if (collection->fault == NULL)
        collection->fault = error;
    else
        g_clear_error(&error);
}

static const Collector *collector_of(const SuiteRun *run)
{
    return run->job.collects ? run->planned->runner->collector : NULL;
}

static Outlet *add_outlet(SuiteRun *run, const char *pattern, const char *folder)
{
    g_autofree char *reached = view_reach_glob(run->guarded.view, pattern);
    Outlet *outlet = g_new(Outlet, 1);
    *outlet = (Outlet){freshness_new(reached), g_strdup(folder)};
    g_ptr_array_add(run->collection->outlets, outlet);
    return outlet;
}

static const char *own_report_of(const Suite *suite)
{
    return suite->coverage.from != NULL ? suite->coverage.from : "$PROCTOR_COVERAGE";
}

static void expect_own_report(SuiteRun *run)
{
    const RunnerJob *job = &run->job;
    GError *error = NULL;
    g_autofree char *from =
        vars_expand_escaped(own_report_of(job->suite), job->env, glob_append_escaped, &error);
    note_fault(run->collection, error);
    if (from == NULL)
        return;
    g_autofree char *folder = glob_escape(job->cwd);
    g_autofree char *pattern = g_canonicalize_filename(from, folder);
    add_outlet(run, pattern, job->cwd)->is_owed = TRUE;
}

static char *kept_file(const SuiteRun *run)
{
    return bundle_coverage_of_suite(run->engine->run.bundle_folder, run->result->id);
}

void collection_begin(SuiteRun *run, AttemptKind kind)
{
    Collection *collection = run->collection;
    if (collection == NULL)
        return;
    discard_attempt(collection);
    if (kind != ATTEMPT_RETRY_PART) {
        g_autofree char *file = kept_file(run);
        (void)g_remove(file);
        g_clear_error(&collection->fault);
        collection->lines = 0;
        run->result->has_coverage = FALSE;
    }
    run->result->instrumented = TRUE;
    collection->folder = suite_run_new_folder(run, "coverage-");
    const Collector *collector = collector_of(run);
    if (collector == NULL)
        expect_own_report(run);
    else if (collector->redirect != NULL)
        collector->redirect(&run->job);
}

void collection_equip(SuiteRun *run, Step *step)
{
    const Collector *collector = collector_of(run);
    if (collector == NULL)
        return;
    GError *error = NULL;
    collector->equip(&run->job, step, run->collection->folder, &error);
    note_fault(run->collection, error);
    if (step->coverage_from == NULL)
        return;
    Outlet *outlet =
        add_outlet(run, step->coverage_from, step->cwd != NULL ? step->cwd : run->job.cwd);
    outlet->label = g_strdup(step->label);
    g_hash_table_insert(run->collection->outlet_of, step, outlet);
}

void collection_note_step(SuiteRun *run, const Step *step, const StepEvidence *evidence)
{
    Collection *collection = run->collection;
    if (collection == NULL)
        return;
    Outlet *outlet = g_hash_table_lookup(collection->outlet_of, step);
    g_hash_table_remove(collection->outlet_of, step);
    if (evidence == NULL)
        return;
    Counts counts = report_counts(evidence->report);
    collection->has_executed |= counts_executed(&counts) > 0;
    if (outlet != NULL)
        outlet->is_owed = counts_executed(&counts) > 0;
}

gboolean collection_has_one_report(const SuiteRun *run)
{
    return run->collection != NULL && !run->job.collects;
}

static void gather(SuiteRun *run)
{
    Collection *collection = run->collection;
    const Collector *collector = collector_of(run);
    if (collector == NULL || collector->gather == NULL)
        return;
    g_autofree char *report = g_build_filename(collection->folder, "report", NULL);
    g_autofree char *pattern = glob_escape(report);
    Outlet *outlet = add_outlet(run, pattern, run->job.cwd);
    GError *error = NULL;
    suite_run_start_clock(run);
    if (!collector->gather(&run->job, collection->folder, report, &error))
        g_ptr_array_remove(collection->outlets, outlet);
    note_fault(collection, error);
}

static const char *next_step_of(const SuiteRun *run)
{
    if (collector_of(run) != NULL)
        return collector_of(run)->next_step;
    if (run->job.suite->coverage.from != NULL)
        return "have the command write its report there, or correct `from`";
    return "have the command write a report to $PROCTOR_COVERAGE, or name its report with "
           "`coverage: {from: PATH}`";
}

static void report_missing(SuiteRun *run, const Outlet *outlet, gboolean is_stale)
{
    const char *from = run->job.suite->coverage.from;
    GError *error = NULL;
    if (from != NULL && is_stale)
        diag_set(&error, "the report %s is stale: this attempt did not write it", from);
    else if (from != NULL)
        diag_set(&error, "the report %s was not written", from);
    else
        diag_set(&error, "%s wrote no report", outlet->label != NULL ? outlet->label : "it");
    note_fault(run->collection, error);
}

/* The paths are added to `paths`, which owns them. */
static GArray *find_reports(SuiteRun *run, GPtrArray *paths)
{
    const GPtrArray *outlets = run->collection->outlets;
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(CoverageInput));
    for (guint i = 0; i < outlets->len; i++) {
        const Outlet *outlet = outlets->pdata[i];
        g_autoptr(GPtrArray) stale = g_ptr_array_new_with_free_func(g_free);
        guint first = paths->len;
        freshness_sort(outlet->watch, paths, stale);
        if (paths->len == first && outlet->is_owed)
            report_missing(run, outlet, stale->len > 0);
        for (guint n = first; n < paths->len; n++)
            g_array_append_val(inputs, ((CoverageInput){paths->pdata[n], outlet->folder}));
    }
    return inputs;
}

/* The raw data is gone by the time that anyone reads the finding, so only its name is given. */
static GError *explain_unusable(const GError *cause)
{
    const char *place = diag_place(cause);
    GError *error = NULL;
    diag_set(&error, "cannot read %s: %s", place != NULL ? path_name(place) : "its report",
             cause->message);
    return error;
}

static void read_reports(SuiteRun *run)
{
    Collection *collection = run->collection;
    const Settings *settings = run->engine->run.settings;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) inputs = find_reports(run, paths);
    g_autofree char *file = kept_file(run);
    guint fresh = inputs->len;
    if (fresh == 0)
        return;
    if (run->result->has_coverage)
        g_array_append_val(inputs, ((CoverageInput){file, run->job.root}));

    /* In a copy of the workspace, what was built beforehand names the real one. */
    CoverageRequest request = {run->job.root, &settings->coverage, .product_only = TRUE,
                               (const char *const[]){settings->root, NULL}};
    GError *error = NULL;
    g_autoptr(Coverage) coverage =
        coverage_read(&request, (CoverageInput *)inputs->data, inputs->len, NULL, &error);
    if (coverage == NULL) {
        note_fault(collection, explain_unusable(error));
        g_error_free(error);
        return;
    }
    for (guint i = 0; i < fresh; i++)
        collection->lines += g_array_index(inputs, CoverageInput, i).lines;
    run->result->has_coverage =
        coverage_write(coverage, NULL, &(CoverageOutput){COVERAGE_LCOV, file}, 1, &error);
    note_fault(collection, error);
}

void collection_keep(SuiteRun *run)
{
    Collection *collection = run->collection;
    if (collection == NULL)
        return;
    if (collection->has_executed && engine_interrupts(run->engine) == 0) {
        gather(run);
        read_reports(run);
    }
    discard_attempt(collection);
}

/* A crash, a timeout or the like explains the lack of coverage, and no policy excuses those. */
static gboolean broke_down(const SuiteResult *result)
{
    for (guint i = 0; i < result->findings->len; i++) {
        const FindingKind *kind = finding_kind(((const Finding *)result->findings->pdata[i])->code);
        if (kind->severity >= SEVERITY_UNTRUSTED && !kind->adjustable)
            return TRUE;
    }
    return result->interrupted;
}

void collection_end(SuiteRun *run)
{
    Collection *collection = run->collection;
    SuiteResult *result = run->result;
    if (collection == NULL || !result->instrumented)
        return;
    collection_keep(run);
    result->interrupted |= engine_interrupts(run->engine) > 0;
    Counts counts = report_counts(result->report);
    if (counts_executed(&counts) == 0 || broke_down(result))
        return;
    /* A few chosen tests may well reach no line that counts. */
    if (collection->fault == NULL && collection->lines == 0 &&
        !(result->partial && result->has_coverage))
        diag_set(&collection->fault, "its report has no lines");
    /* `merge` asks that of the sum of the parts. */
    if (result->share.is_known && collection->lines == 0)
        result->has_coverage = FALSE;
    const GError *fault = collection->fault;
    if (fault == NULL)
        return;
    const char *next_step = diag_next_step(fault);
    g_autofree char *hint =
        g_strconcat(next_step != NULL ? next_step : next_step_of(run), "; " STAND_ASIDE, NULL);
    g_auto(GStrv) parts = g_strsplit(fault->message, "\n", 2);
    findings_add(result->findings, FINDING_UNMEASURED, hint, "no coverage: %s", parts[0])->detail =
        g_strdup(parts[1]);
}
