#include "engine/selection.h"

#include "engine/from_source.h"
#include "plan/division.h"
#include "witness/lines.h"

#include <string.h>

/* "MODEL_KEY is not set"; NULL if all are. */
static char *describe_unset(char *const *names, char **env)
{
    g_autoptr(GString) text = g_string_new(NULL);
    guint count = 0;
    for (; names != NULL && *names != NULL; names++) {
        const char *value = g_environ_getenv(env, *names);
        if (value == NULL || value[0] == '\0')
            g_string_append_printf(text, "%s%s", count++ > 0 ? ", " : "", *names);
    }
    return count > 0 ? g_strdup_printf("%s %s not set", text->str, count == 1 ? "is" : "are")
                     : NULL;
}

G_GNUC_PRINTF(2, 3) static gboolean leave_out(SuiteRun *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    runner_job_note(&run->job, "left out: %s", reason);
    run->result->left_out = TRUE;
    return FALSE;
}

static gboolean mentions_filter(const char *text)
{
    return text != NULL && strstr(text, "PROCTOR_FILTER") != NULL;
}

static gboolean any_mentions_filter(char *const *texts)
{
    for (; texts != NULL && *texts != NULL; texts++) {
        if (mentions_filter(*texts))
            return TRUE;
    }
    return FALSE;
}

static gboolean filters_itself(const Suite *suite)
{
    return suite->filter_by != FILTER_BY_RUNNER || mentions_filter(suite->run.shell) ||
           any_mentions_filter(suite->run.argv) || any_mentions_filter(suite->args) ||
           any_mentions_filter(suite->env);
}

/* A suite that cannot be filtered stands as one case, which has its name. */
static gboolean matches_by_name(const PlannedSuite *planned)
{
    TestCase itself = {.name = planned->suite->name, .short_name = planned->suite->name};
    return filter_matches(planned->filter, &itself);
}

static gboolean run_whole_or_leave_out(SuiteRun *run)
{
    gboolean matches = matches_by_name(run->planned);
    if (!matches && !run->is_needed)
        return leave_out(run, "it cannot be filtered, and its name does not match");
    run->result->supporting |= !matches;
    suite_run_note(run, matches ? "ran whole: it cannot be filtered"
                                : "ran whole: it cannot be filtered, and another suite needs it");
    return TRUE;
}

static gboolean can_list(const Runner *runner)
{
    return runner->list != NULL && runner->selects_names;
}

static gboolean escapes_filter(const PlannedSuite *planned)
{
    return planned->filter != NULL && planned->runner->can_select == NULL &&
           !can_list(planned->runner) && !filters_itself(planned->suite) &&
           !suite_only_checks_artifacts(planned->suite);
}

/* Why the whole suite is left out; NULL if it has its variables. */
static char *describe_lack(const SuiteRun *run)
{
    const Suite *suite = run->planned->suite;
    char *unset = describe_unset(suite->requires_env, run->engine->run.env);
    if (unset == NULL && suite->optional.filter == NULL)
        return describe_unset(suite->optional.requires_env, run->engine->run.env);
    return unset;
}

static void compose_filter(SuiteRun *run)
{
    const PlannedSuite *planned = run->planned;
    const Suite *suite = planned->suite;
    g_autofree char *unset = describe_unset(suite->optional.requires_env, run->engine->run.env);
    if (suite->filter != NULL)
        run->filter = filter_parse(suite->filter, NULL);
    if (unset != NULL) {
        run->unavailable = filter_parse(suite->optional.filter, NULL);
        run->filter = filter_join(FILTER_AND, run->filter, filter_negate(run->unavailable));
    }
    run->filter = filter_join(FILTER_AND, run->filter, filter_copy(planned->filter));
    run->result->partial = planned->filter != NULL || planned->paths != NULL ||
                           planned->names != NULL || planned->division != NULL ||
                           (planned->runner_args != NULL && planned->runner_args[0] != NULL);
}

static gboolean reuse(SuiteResult *result, const SuiteResult *earlier)
{
    result->reused = TRUE;
    result->partial = earlier->partial;
    for (guint i = 0; i < earlier->report->cases->len; i++)
        report_copy_case(result->report, report_case(earlier->report, i));
    return FALSE;
}

static gboolean needs_names_from_source(const SuiteRun *run)
{
    const PlannedSuite *planned = run->planned;
    if (planned->suite->filter_by == FILTER_BY_SOURCE)
        return run->filter != NULL || run->paths != NULL;
    return lines_are_among(run->paths) && !can_list(planned->runner) &&
           (planned->runner->can_select != NULL || filters_itself(planned->suite));
}

static gboolean admit(SuiteRun *run)
{
    g_autofree char *lack = describe_lack(run);
    if (lack != NULL)
        return leave_out(run, "%s", lack);
    if (!run->planned->chosen && !run->is_needed)
        return leave_out(run, "no suite that runs needs it");
    if (run->planned->why != NULL)
        suite_run_note(run, run->planned->why);
    if (run->planned->reused != NULL)
        return reuse(run->result, run->planned->reused);
    compose_filter(run);
    if (escapes_filter(run->planned) && !run_whole_or_leave_out(run))
        return FALSE;
    if (run->planned->suite->origin == SUITE_EMPTY_EACH)
        return FALSE;
    if (needs_names_from_source(run))
        return from_source_name_tests(run);
    if (lines_are_among(run->paths) && !can_list(run->planned->runner))
        suite_run_note(run, "ran whole: it cannot select a test");
    return TRUE;
}

static void mark_needed(const GPtrArray *runs)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        const PlannedSuite *planned = ((const SuiteRun *)runs->pdata[i])->planned;
        if (planned->needs != NULL && planned->chosen &&
            (!escapes_filter(planned) || matches_by_name(planned)))
            g_ptr_array_add(pending, runs->pdata[i]);
    }
    for (guint next = 0; next < pending->len; next++) {
        const SuiteRun *needy = pending->pdata[next];
        const GArray *needs = needy->planned->needs;
        g_autofree char *lack = describe_lack(needy);
        for (guint i = 0; lack == NULL && needs != NULL && i < needs->len; i++) {
            SuiteRun *needed = runs->pdata[g_array_index(needs, guint, i)];
            if (!needed->is_needed)
                g_ptr_array_add(pending, needed);
            needed->is_needed = TRUE;
        }
    }
}

void selection_admit(const GPtrArray *runs)
{
    mark_needed(runs);
    for (guint i = 0; i < runs->len; i++) {
        SuiteRun *run = runs->pdata[i];
        run->is_over = !admit(run);
    }
}

static Report *list_cases(SuiteRun *run, char *const *paths)
{
    g_autoptr(Report) listing = report_new();
    GError *error = NULL;
    if (lines_are_among(paths) ? from_source_list(run, paths, listing, &error)
                               : run->planned->runner->list(&run->job, paths, listing, &error))
        return g_steal_pointer(&listing);
    suite_run_give_up(run, error);
    return NULL;
}

static gboolean list_chosen(SuiteRun *run, Chosen *chosen)
{
    chosen->listing = list_cases(run, run->paths);
    if (chosen->listing == NULL)
        return FALSE;
    const GPtrArray *only = run->planned->names;
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; only != NULL && i < only->len; i++)
        g_hash_table_add(wanted, only->pdata[i]);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    chosen->listed = g_ptr_array_new();
    for (guint i = 0; i < chosen->listing->cases->len; i++) {
        const TestCase *test = report_case(chosen->listing, i);
        if (filter_matches(run->filter, test) &&
            (only == NULL || g_hash_table_contains(wanted, test->name)) &&
            g_hash_table_add(seen, (gpointer)test->name))
            g_ptr_array_add(chosen->listed, (gpointer)test->name);
    }
    return TRUE;
}

static gboolean choose_share(SuiteRun *run, Chosen *chosen)
{
    if (!list_chosen(run, chosen))
        return FALSE;
    CaseShare share = run->result->share = division_take(run->planned->division, chosen->listed);
    runner_job_note(&run->job, DIVISION_NOTE "%u of its %u tests", share.taken, share.listed);
    chosen->selection.names = chosen->listed;
    chosen->is_empty = share.taken == 0;
    return TRUE;
}

gboolean selection_choose(SuiteRun *run, const GPtrArray *names, Chosen *chosen)
{
    const PlannedSuite *planned = run->planned;
    const Runner *runner = planned->runner;
    if (names == NULL && planned->division != NULL)
        return choose_share(run, chosen);
    gboolean is_narrowed = planned->filter != NULL || planned->paths != NULL;
    if (names == NULL && (!is_narrowed || !can_list(runner)))
        names = is_narrowed ? NULL : planned->names;
    if (names != NULL && runner->selects_names) {
        chosen->selection.names = names;
        return TRUE;
    }

    Selection asked = {.filter = run->filter, .paths = run->paths};
    if (asked.filter == NULL && asked.paths == NULL)
        return TRUE;
    gboolean needs_listing =
        (planned->names != NULL || lines_are_among(run->paths)) && can_list(runner);
    if (!needs_listing && runner->can_select != NULL && runner->can_select(&run->job, &asked)) {
        chosen->selection = asked;
        return TRUE;
    }
    if (can_list(runner)) {
        if (!list_chosen(run, chosen))
            return FALSE;
        chosen->selection.names = chosen->listed;
        chosen->is_empty = chosen->listed->len == 0;
    } else if (runner->can_select != NULL) {
        chosen->is_empty = !run_whole_or_leave_out(run);
    }
    return TRUE;
}

const GPtrArray *selection_names(SuiteRun *run, Chosen *chosen)
{
    if (chosen->selection.names != NULL)
        return chosen->selection.names;
    return chosen->listed != NULL || list_chosen(run, chosen) ? chosen->listed : NULL;
}

void selection_clear(Chosen *chosen)
{
    report_free(chosen->listing);
    g_clear_pointer(&chosen->listed, g_ptr_array_unref);
}

static guint add_listed_unavailable(SuiteRun *run, const char *reason)
{
    const Suite *suite = run->planned->suite;
    Report *report = run->result->report;
    g_autoptr(Report) listing = list_cases(run, run->planned->paths);
    g_autoptr(Filter) own = suite->filter != NULL ? filter_parse(suite->filter, NULL) : NULL;
    guint count = 0;
    for (guint i = 0; listing != NULL && i < listing->cases->len; i++) {
        const TestCase *test = report_case(listing, i);
        if (!filter_matches(run->unavailable, test) || !filter_matches(own, test) ||
            !filter_matches(run->planned->filter, test))
            continue;
        TestCase *copy = report_copy_case(report, test);
        copy->status = CASE_SKIPPED;
        copy->message = reason;
        count++;
    }
    return count;
}

void selection_count_unavailable(SuiteRun *run)
{
    if (run->unavailable == NULL || run->planned->names != NULL)
        return;
    const OptionalSetting *optional = &run->planned->suite->optional;
    Report *report = run->result->report;
    g_autofree char *unset = describe_unset(optional->requires_env, run->engine->run.env);
    const char *reason = report_text(report, unset);
    guint count = 0;
    /* Where they could not be left out, they ran, and had no answer. */
    for (guint i = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        if (!filter_matches(run->unavailable, test))
            continue;
        if (test->status == CASE_INCONCLUSIVE)
            test->status = CASE_SKIPPED;
        count += test->status == CASE_SKIPPED;
    }
    const Division *division = run->planned->division;
    if (count == 0 && can_list(run->planned->runner) && run->result->findings->len == 0 &&
        (division == NULL || division_is_first(division)))
        count = add_listed_unavailable(run, reason);
    if (count > 0)
        runner_job_note(&run->job, "left out %u optional test%s: %s", count, count == 1 ? "" : "s",
                        unset);
    else
        runner_job_note(&run->job, "left out the optional tests (%s): %s", optional->filter, unset);
}
