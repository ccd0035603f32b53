#include "witness/unrun.h"

#include "store/history_query.h"
#include "tree/path.h"
#include "witness/due.h"

#include <string.h>

typedef struct {
    const Suite *suite;
    char *ground;
    Filter *filter;
    GPtrArray *missing; /* SourceTest *: those that are its own, and not on record. */
} Holder;

typedef struct {
    GArray *holders;
    GHashTable *seen;     /* The SourceTest * on record. */
    GHashTable *named;    /* Their frameworks and files. */
    GHashTable *have_run; /* The names of the suites on record. */
} Survey;

static void holder_clear(Holder *holder)
{
    g_free(holder->ground);
    filter_free(holder->filter);
    g_ptr_array_unref(holder->missing);
}

static void take_history(Survey *survey, Sources *sources, const History *history)
{
    g_autoptr(GArray) current = history_stale(history, G_MAXINT64);
    const CaseIndex *index = sources_index(sources, ".");
    for (guint i = 0; i < current->len; i++) {
        const HistoryTest *known = g_array_index(current, HistoryAnswer, i).test;
        const GPtrArray *found = case_index_find(index, known->name);
        for (guint n = 0; found != NULL && n < found->len; n++) {
            const SourceTest *test = found->pdata[n];
            g_hash_table_add(survey->seen, (gpointer)test);
            g_hash_table_add(survey->named, (char *)test->framework);
            g_hash_table_add(survey->named, (char *)test->home);
        }
    }
    for (guint i = 0; i < history->runs->len; i++) {
        for (HistoryStep step = history_walk(history->runs->pdata[i]); history_step(&step);) {
            if (step.outcome & OUTCOME_COMPLETE)
                g_hash_table_add(survey->have_run, (char *)history_test(history, step.id)->name);
        }
    }
}

/* Whether the suite may have run the test without a word of it on record. */
static gboolean may_hide(const Survey *survey, const Holder *holder, const SourceTest *test)
{
    const Suite *suite = holder->suite;
    if (suite->runner == NULL)
        return !suite_only_checks_artifacts(suite) && holder->ground != NULL &&
               (suite->path == NULL || path_below(holder->ground, test->home) != NULL) &&
               !g_hash_table_contains(survey->named, test->framework);
    /* These name whole programs. */
    if (g_str_equal(suite->runner, "ctest") || g_str_equal(suite->runner, "meson"))
        return (suite_claims(suite, test) || test->suites[0] == NULL) &&
               !g_hash_table_contains(survey->named, test->home);
    /* An assembly of any name may hold it, and another value of a parameter may lead to it. */
    return test->suites[0] == NULL && !suite_claims(suite, test) &&
           ((suite_is_built_apart(suite) && test->language->id == LANGUAGE_CSHARP &&
             !g_hash_table_contains(survey->named, test->framework)) ||
            (suite->path != NULL && suite->params != NULL && suite->params[0] != '\0'));
}

static void consider(Survey *survey, const SourceTest *test, GArray *unrun)
{
    UnrunTest entry = {test, NULL, UNRUN_IN_NO_SUITE};
    for (guint i = 0; i < survey->holders->len; i++) {
        if (may_hide(survey, &g_array_index(survey->holders, Holder, i), test))
            return;
    }
    for (guint i = 0; i < survey->holders->len; i++) {
        const Holder *holder = &g_array_index(survey->holders, Holder, i);
        if (!suite_claims(holder->suite, test))
            continue;
        gboolean takes = source_test_matches(test, holder->filter);
        if (takes)
            g_ptr_array_add(holder->missing, (gpointer)test);
        if (entry.suite == NULL || (takes && entry.reason != UNRUN_NOT_YET))
            entry = (UnrunTest){test, holder->suite, takes ? UNRUN_NOT_YET : UNRUN_FILTERED_OUT};
    }
    /* A command that names other tests of its kind may be the one to run it. */
    if (entry.suite == NULL && g_hash_table_contains(survey->named, test->framework)) {
        for (guint i = 0; i < survey->holders->len; i++) {
            const Suite *suite = g_array_index(survey->holders, Holder, i).suite;
            if (suite->runner == NULL && !suite_only_checks_artifacts(suite))
                entry.reason = UNRUN_NOT_YET;
        }
    }
    g_array_append_val(unrun, entry);
}

/* A test is passed over only if that holds for every suite that has it. */
static void mark_passed_over(Survey *survey, Sources *sources, GArray *unrun)
{
    g_autoptr(GHashTable) excused = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < survey->holders->len; i++) {
        const Holder *holder = &g_array_index(survey->holders, Holder, i);
        g_autoptr(GPtrArray) due = g_ptr_array_new();
        if (g_hash_table_contains(survey->have_run, holder->suite->name) &&
            holder->suite->optional.requires_env == NULL)
            g_ptr_array_extend(due, holder->missing, NULL, NULL);
        due_keep(sources, holder->suite, NULL, due);
        for (guint n = 0, next = 0; n < holder->missing->len; n++) {
            if (next < due->len && due->pdata[next] == holder->missing->pdata[n])
                next++;
            else
                g_hash_table_add(excused, holder->missing->pdata[n]);
        }
    }
    for (guint i = 0; i < unrun->len; i++) {
        UnrunTest *entry = &g_array_index(unrun, UnrunTest, i);
        if (entry->reason == UNRUN_NOT_YET && entry->suite != NULL &&
            !g_hash_table_contains(excused, entry->test))
            entry->reason = UNRUN_PASSED_OVER;
    }
}

GArray *unrun_find(Sources *sources, const History *history)
{
    const Settings *settings = sources_settings(sources);
    g_autoptr(GArray) holders = g_array_new(FALSE, FALSE, sizeof(Holder));
    g_array_set_clear_func(holders, (GDestroyNotify)holder_clear);
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        Holder holder = {suite, suite_ground(suite, settings->root),
                         suite->filter != NULL ? filter_parse(suite->filter, NULL) : NULL,
                         g_ptr_array_new()};
        g_array_append_val(holders, holder);
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) have_run = g_hash_table_new(g_str_hash, g_str_equal);
    Survey survey = {holders, seen, named, have_run};
    const GPtrArray *tests = sources_read(sources, ".")->tests;
    if (history != NULL && tests->len > 0)
        take_history(&survey, sources, history);

    GArray *unrun = g_array_new(FALSE, FALSE, sizeof(UnrunTest));
    for (guint i = 0; i < tests->len; i++) {
        const SourceTest *test = tests->pdata[i];
        if (!(test->flags & (TEST_NAME_GENERATED | TEST_CONDITIONAL)) &&
            !g_hash_table_contains(seen, test))
            consider(&survey, test, unrun);
    }
    mark_passed_over(&survey, sources, unrun);
    return unrun;
}
