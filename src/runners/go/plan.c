/* From names and filters to packages and -run patterns. */
#include "runners/go/go.h"

#include "runners/arguments.h"
#include "runners/picking.h"

#include <string.h>

/* Subtests exist only while their parent runs, so no listing has them. A filter that spells out
 * the way to one is translated; this adds its conditions to `found`. */
static gboolean find_subtest_conditions(const Filter *filter, GPtrArray *found)
{
    if (filter->kind != FILTER_CONDITION) {
        gboolean all = filter->kind == FILTER_OR;
        for (guint i = 0; all && i < filter->parts->len; i++)
            all = find_subtest_conditions(filter->parts->pdata[i], found);
        return all;
    }
    const char *test = go_test_part(filter->value);
    gboolean has_package = test != filter->value;
    g_ptr_array_add(found, (gpointer)filter);
    if (filter->negated || test == NULL)
        return FALSE;
    if (filter->property == FILTER_SHORT_NAME)
        return !has_package;
    return filter->property == FILTER_FULL_NAME && has_package != filter->contains;
}

gboolean go_can_select(RunnerJob *job, const Selection *selection)
{
    (void)job;
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    if (selection->paths != NULL || selection->filter == NULL ||
        !find_subtest_conditions(selection->filter, conditions))
        return FALSE;
    for (guint i = 0; i < conditions->len; i++) {
        if (strchr(go_test_part(((const Filter *)conditions->pdata[i])->value), '/') != NULL)
            return TRUE;
    }
    return FALSE;
}

/* -run matches each level of a name by itself, and takes alternatives of whole names. */
static void append_run_pattern(GString *pattern, const char *test, const char *flags,
                               gboolean open_ended)
{
    g_auto(GStrv) levels = g_strsplit(test, "/", -1);
    for (char **level = levels; *level != NULL; level++) {
        g_autofree char *escaped = g_regex_escape_string(*level, -1);
        const char *separator = level != levels ? "/" : pattern->len > 0 ? "|" : "";
        g_string_append_printf(pattern, "%s%s%s%s%s", separator, flags,
                               open_ended && level == levels ? "" : "^", escaped,
                               open_ended && level[1] == NULL ? "" : "$");
    }
}

static void add_run(RunnerJob *job, const GPtrArray *packages, const char *pattern,
                    GPtrArray *steps)
{
    g_autofree char *folder = runner_job_new_folder(job);
    Step *step = go_test_step(job, packages, pattern != NULL ? "-run" : NULL, pattern);
    step->stdout_file = g_build_filename(folder, "go-test.json", NULL);
    step->report_need = REPORT_REQUIRED;
    step->report_format = g_strdup("gotest");
    g_ptr_array_add(steps, step);
}

static void plan_package(RunnerJob *job, const char *package, const GPtrArray *tests,
                         GPtrArray *steps)
{
    g_autoptr(GPtrArray) packages = g_ptr_array_new();
    g_ptr_array_add(packages, (gpointer)package);
    g_autoptr(GPtrArray) batches = picking_batches(tests);
    for (guint b = 0; b < batches->len; b++) {
        const GPtrArray *batch = batches->pdata[b];
        g_autoptr(GString) pattern = g_string_new(NULL);
        for (guint i = 0; i < batch->len; i++)
            append_run_pattern(pattern, batch->pdata[i], "", FALSE);
        add_run(job, packages, pattern->str, steps);
        /* The tests of one package do not expect a second process beside them. */
        ((Step *)steps->pdata[steps->len - 1])->locks =
            g_strdupv((char *[]){(char *)package, NULL});
    }
}

static void plan_names(RunnerJob *job, const GPtrArray *names, GPtrArray *steps)
{
    g_autoptr(GHashTable) tests_of =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) packages = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const char *test = go_test_part(name);
        if (test == NULL || test == name)
            continue;
        g_autofree char *package = g_strndup(name, (gsize)(test - name - 1));
        GPtrArray *tests = g_hash_table_lookup(tests_of, package);
        if (tests == NULL) {
            g_hash_table_insert(tests_of, package, tests = g_ptr_array_new());
            g_ptr_array_add(packages, g_steal_pointer(&package));
        }
        g_ptr_array_add(tests, (gpointer)test);
    }
    for (guint i = 0; i < packages->len; i++)
        plan_package(job, packages->pdata[i], g_hash_table_lookup(tests_of, packages->pdata[i]),
                     steps);
}

static gboolean plan_filter(RunnerJob *job, const Filter *filter, GPtrArray *steps)
{
    const Go *go = job->state;
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    find_subtest_conditions(filter, conditions);
    g_autoptr(GString) everywhere = g_string_new(NULL);
    g_autoptr(GPtrArray) full_names = g_ptr_array_new();
    for (guint i = 0; i < conditions->len; i++) {
        const Filter *condition = conditions->pdata[i];
        if (go_test_part(condition->value) == condition->value)
            append_run_pattern(everywhere, condition->value, "(?i)", condition->contains);
        else
            g_ptr_array_add(full_names, condition->value);
    }
    if (everywhere->len > 0)
        add_run(job, go->packages, everywhere->str, steps);
    if (full_names->len == 0)
        return TRUE;

    /* The same filter goes to every suite, so a package that it names may be another's. */
    g_autoptr(Step) step = go_step(job);
    step_add(step, "list", "-e", NULL);
    const char *tags = arguments_value(job->args, go_valued, "-tags --tags");
    if (tags != NULL)
        step_add(step, "-tags", tags, NULL);
    for (guint i = 0; i < go->packages->len; i++)
        step_add(step, go->packages->pdata[i], NULL);
    g_autofree char *answer = runner_job_query(job, step);
    if (answer == NULL)
        return FALSE;
    g_auto(GStrv) own = g_strsplit(answer, "\n", -1);
    for (guint i = full_names->len; i-- > 0;) {
        const char *name = full_names->pdata[i];
        g_autofree char *package = g_strndup(name, (gsize)(go_test_part(name) - name - 1));
        if (!g_strv_contains((const char *const *)own, package))
            g_ptr_array_remove_index(full_names, i);
    }
    plan_names(job, full_names, steps);
    return TRUE;
}

gboolean go_plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    (void)error;
    if (selection->filter != NULL)
        return plan_filter(job, selection->filter, steps);
    if (selection->names != NULL)
        plan_names(job, selection->names, steps);
    else
        add_run(job, ((const Go *)job->state)->packages, NULL, steps);
    return TRUE;
}
