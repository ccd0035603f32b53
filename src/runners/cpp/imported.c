#include "runners/cpp/imported.h"

#include "base/diag.h"
#include "os/file.h"
#include "runners/cpp/gtest.h"
#include "runners/cpp/test_program.h"
#include "runners/inherited.h"
#include "runners/picking.h"

#include <string.h>

enum {
    TELLING_LINES = 5,
    TELLING_BYTES = 600,
};

static void imported_test_free(gpointer data)
{
    ImportedTest *test = data;
    g_free(test->name);
    g_free(test->fixture);
    g_free(test->file);
    g_free(test->cwd);
    char **const lists[] = {test->labels,         test->argv,     test->env,
                            test->required_files, test->depends,  test->sets_up,
                            test->cleans_up,      test->requires, test->locks};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    g_free(test);
}

GPtrArray *imported_tests_new(void)
{
    return g_ptr_array_new_with_free_func(imported_test_free);
}

ImportedTest *imported_tests_add(GPtrArray *tests, const char *name)
{
    ImportedTest *test = g_new0(ImportedTest, 1);
    test->name = g_utf8_make_valid(name != NULL ? name : "", -1);
    g_ptr_array_add(tests, test);
    return test;
}

gboolean imported_validate(const Suite *suite, const char *root, GError **error)
{
    (void)root;
    if (!suite->split)
        return TRUE;
    diag_set(error, "the runner %s already runs each test by itself", suite->runner);
    return diag_next(error, "remove `split`; -j N runs several at once");
}

static TestCase *add_case(Report *report, const ImportedTest *test, CaseStatus status)
{
    TestCase *added = report_add_case(report, test->name, status);
    added->short_name = added->name;
    added->fixture = report_shared_text(report, test->fixture);
    added->file = report_shared_text(report, test->file);
    added->line = test->line;
    if (test->labels != NULL && test->labels[0] != NULL) {
        g_autofree char *joined = g_strjoinv("\nCategory=", test->labels);
        g_autofree char *traits = g_strconcat("Category=", joined, NULL);
        added->traits = report_shared_text(report, traits);
    }
    return added;
}

void imported_list(const RunnerJob *job, const GPtrArray *tests, char *const *paths, Report *cases)
{
    for (guint i = 0; i < tests->len; i++)
        add_case(cases, tests->pdata[i], CASE_SKIPPED);
    picking_keep_paths(job, paths, cases);
}

/* From a name to the tests (a GPtrArray) that have it. */
static GHashTable *index_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static void index_add(GHashTable *index, char *const *names, ImportedTest *test)
{
    for (; names != NULL && *names != NULL; names++) {
        if (!g_hash_table_contains(index, *names))
            g_hash_table_insert(index, *names, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(index, *names), test);
    }
}

static void index_find(GHashTable *index, char *const *names, GPtrArray *found)
{
    for (; names != NULL && *names != NULL; names++) {
        GPtrArray *tests = g_hash_table_lookup(index, *names);
        if (tests != NULL)
            g_ptr_array_extend(found, tests, NULL, NULL);
    }
}

typedef struct {
    RunnerJob *job;
    GHashTable *by_name, *setups, *cleanups;
    GHashTable *chosen;  /* A set of tests. */
    GHashTable *planned; /* From a test to its step; to NULL while its dependencies are planned. */
    const char *folder;
    GPtrArray *steps;
} Planner;

static void choose(Planner *planner, ImportedTest *test)
{
    if (!g_hash_table_add(planner->chosen, test) || test->skip_reason != NULL)
        return;
    g_autoptr(GPtrArray) helpers = g_ptr_array_new();
    index_find(planner->setups, test->requires, helpers);
    index_find(planner->cleanups, test->requires, helpers);
    for (guint i = 0; i < helpers->len; i++)
        choose(planner, helpers->pdata[i]);
}

static Step *step_for(const Planner *planner, ImportedTest *test)
{
    const RunnerJob *job = planner->job;
    Step *step = step_new();
    step->data = test;
    step->label = g_strdup(test->name);
    if (test->skip_reason != NULL)
        return step;
    step_add_all(step, test->argv);
    step->cwd = g_strdup(test->cwd);
    step->required_files = g_strdupv(test->required_files);
    step->locks = g_strdupv(test->locks);
    step->alone = test->alone;
    step->keep_output = TRUE;
    gint64 limit = job->suite->case_timeout_us;
    step->timeout_us = limit != 0 && (test->timeout_us == 0 || limit < test->timeout_us)
                           ? limit
                           : test->timeout_us;

    inherited_remove(job, gtest_narrowing_variables, step);
    for (char **entry = test->env; entry != NULL && *entry != NULL; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        if (parts[0] != NULL)
            step_set_env(step, parts[0], parts[1]);
    }
    g_autofree char *stem =
        g_strdup_printf("%s" G_DIR_SEPARATOR_S "%u", planner->folder, planner->steps->len + 1);
    step_set_env(step, GTEST_EXIT_FILE_VARIABLE, stem);
    if (test->protocol != NULL) {
        step->stdout_file = g_strconcat(stem, ".txt", NULL);
        step->report_format = g_strdup(test->protocol);
        step->report_need = REPORT_REQUIRED;
    }
    return step;
}

static gboolean plan_test(Planner *planner, ImportedTest *test, GError **error);

/* Plans the chosen tests that have these names, and gives their steps, or NULL for none. */
static gboolean plan_first(Planner *planner, GHashTable *index, char *const *names,
                           GPtrArray **steps, GError **error)
{
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    index_find(index, names, tests);
    for (guint i = 0; i < tests->len; i++) {
        ImportedTest *test = tests->pdata[i];
        if (!g_hash_table_contains(planner->chosen, test) || test->skip_reason != NULL)
            continue;
        if (!plan_test(planner, test, error))
            return FALSE;
        if (*steps == NULL)
            *steps = g_ptr_array_new();
        g_ptr_array_add(*steps, g_hash_table_lookup(planner->planned, test));
    }
    return TRUE;
}

static gboolean plan_test(Planner *planner, ImportedTest *test, GError **error)
{
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(planner->planned, test, NULL, &known)) {
        if (known != NULL)
            return TRUE;
        diag_set(error, "the test '%s' depends on itself, directly or through others", test->name);
        return diag_next(error, "break the circle in its DEPENDS and FIXTURES properties");
    }
    g_hash_table_insert(planner->planned, test, NULL);
    g_autoptr(GPtrArray) after = NULL;
    g_autoptr(GPtrArray) needs = NULL;
    if (test->skip_reason == NULL &&
        (!plan_first(planner, planner->by_name, test->depends, &after, error) ||
         !plan_first(planner, planner->setups, test->requires, &needs, error)))
        return FALSE;
    Step *step = step_for(planner, test);
    step->after = g_steal_pointer(&after);
    step->needs = g_steal_pointer(&needs);
    g_ptr_array_add(planner->steps, step);
    g_hash_table_insert(planner->planned, test, step);
    return TRUE;
}

gboolean imported_plan(RunnerJob *job, const GPtrArray *tests, const GPtrArray *names,
                       GPtrArray *steps, GError **error)
{
    g_autoptr(GHashTable) by_name = index_new();
    g_autoptr(GHashTable) setups = index_new();
    g_autoptr(GHashTable) cleanups = index_new();
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) planned = g_hash_table_new(NULL, NULL);
    g_autofree char *folder = runner_job_new_folder(job);
    Planner planner = {job, by_name, setups, cleanups, chosen, planned, folder, steps};

    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_ptr_array_extend(order, (GPtrArray *)tests, NULL, NULL);
    for (guint i = 0; i < order->len; i++) {
        ImportedTest *test = order->pdata[i];
        index_add(by_name, (char *[]){test->name, NULL}, test);
        index_add(setups, test->sets_up, test);
        index_add(cleanups, test->cleans_up, test);
    }
    g_autoptr(GHashTable) wanted = names != NULL ? picking_name_set(names) : NULL;
    for (guint i = 0; i < order->len; i++) {
        ImportedTest *test = order->pdata[i];
        if (wanted == NULL || g_hash_table_contains(wanted, test->name))
            choose(&planner, test);
    }
    if (job->shuffle_seed != 0)
        picking_shuffle(order, job->shuffle_seed);
    for (guint i = 0; i < order->len; i++) {
        if (g_hash_table_contains(chosen, order->pdata[i]) &&
            !plan_test(&planner, order->pdata[i], error))
            return FALSE;
    }
    return TRUE;
}

/* Whether a GoogleTest program began and did not reach its end. */
static gboolean take_exit_file(const Step *step)
{
    if (step->env == NULL)
        return FALSE;
    const char *file = g_environ_getenv(step->env, GTEST_EXIT_FILE_VARIABLE);
    gboolean is_left = g_file_test(file, G_FILE_TEST_EXISTS);
    if (is_left)
        os_remove_tree(file);
    return is_left;
}

static CaseStatus judge_ending(const ImportedTest *test, StepEvidence *evidence, ImportedRule rule,
                               char **why)
{
    switch (evidence->ending) {
    case ENDING_EXITED:
        evidence->ending_explained = TRUE;
        return rule(test, evidence, why);
    case ENDING_SIGNALLED: {
        CaseStatus status = rule(test, evidence, why);
        evidence->ending_explained = status != CASE_FAILED;
        return status;
    }
    case ENDING_NOT_STARTED:
        evidence->ending_explained = TRUE;
        *why = g_strconcat("did not start: ", evidence->why_not_started, NULL);
        return CASE_FAILED;
    default:
        *why = g_strdup("ran out of time");
        return CASE_FAILED;
    }
}

/* A status names no cause. GoogleTest's first failure does, or else perhaps the last lines. */
static char *telling_lines(const StepEvidence *evidence)
{
    const char *failure = evidence->output != NULL ? strstr(evidence->output, ": Failure\n") : NULL;
    if (failure != NULL) {
        const char *end = strstr(failure, "\n[  FAILED  ]");
        while (failure > evidence->output && failure[-1] != '\n')
            failure--;
        return g_strndup(failure, MIN(end != NULL ? end - failure : TELLING_BYTES, TELLING_BYTES));
    }
    const char *tail = evidence->log_tail;
    const char *start = tail != NULL ? tail + strlen(tail) : NULL;
    for (guint lines = 0; start != tail; start--) {
        if (start[-1] == '\n' && ++lines == TELLING_LINES)
            break;
    }
    return g_strdup(start);
}

void imported_interpret(const RunnerJob *job, const Step *step, StepEvidence *evidence,
                        ImportedRule rule)
{
    const ImportedTest *test = step->data;
    Report *report = evidence->report;
    if (test->skip_reason != NULL) {
        add_case(report, test, CASE_SKIPPED)->message = report_text(report, test->skip_reason);
        evidence->ending_explained = TRUE;
        return;
    }
    gboolean left_early = take_exit_file(step) && step_exited_with(evidence, 0);
    gboolean was_stopped =
        evidence->ending != ENDING_EXITED && evidence->ending != ENDING_SIGNALLED &&
        evidence->ending != ENDING_NOT_STARTED && evidence->ending != ENDING_TIMED_OUT;
    g_autofree char *why = NULL;
    CaseStatus status = was_stopped ? CASE_FAILED : judge_ending(test, evidence, rule, &why);

    const char *defect = status != CASE_FAILED ? report->defect : NULL;
    g_array_set_size(report->cases, 0);
    g_ptr_array_set_size(report->errors, 0);
    g_ptr_array_set_size(report->unfinished, 0);
    report->defect = defect;
    evidence->report_missing = FALSE;
    if (was_stopped || defect != NULL || (left_early && status != CASE_FAILED)) {
        test_program_ended_early(evidence, test->name);
        return;
    }
    if (!evidence->ending_explained)
        report_add_unfinished(report, test->name);
    TestCase *result = add_case(report, test, status);
    result->seconds = (float)evidence->duration_us / G_USEC_PER_SEC;
    g_autofree char *cause = status == CASE_FAILED ? telling_lines(evidence) : NULL;
    g_autofree char *message = why != NULL ? g_strjoin("\n", why, cause, NULL) : NULL;
    result->message = report_text(report, message);
    if (status != CASE_PASSED)
        result->detail = report_text(report, evidence->output);
    test_program_shorten_files(job, report);
}
