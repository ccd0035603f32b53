/* `each` is matched before `build.run`. A test program that the build adds would be passed over,
 * so such a run does not go on. */
#include "engine/guard.h"

#include "config/each.h"

static char *list_matches(const GuardedRun *run, const Suite *suite)
{
    g_autoptr(GPtrArray) members =
        each_members(run->settings->root, suite->each, runner_find(suite->runner, NULL), NULL);
    GString *list = g_string_new(NULL);
    for (guint i = 0; members != NULL && i < members->len; i++)
        g_string_append_printf(list, "%s\n", ((const Member *)members->pdata[i])->path);
    return g_string_free(list, FALSE);
}

/* The state maps one Suite * of each glob to its matches. */
static gboolean admit_run(GuardedRun *run, GuardState *state)
{
    state->run = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (!command_is_set(&run->settings->build.run) || run->options->no_build)
        return TRUE;
    g_autoptr(GHashTable) globs = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < run->plan->suites->len; i++) {
        const Suite *suite = plan_suite(run->plan, i)->suite;
        if (suite->each != NULL && g_hash_table_add(globs, suite->each))
            g_hash_table_insert(state->run, (gpointer)suite, list_matches(run, suite));
    }
    return TRUE;
}

static gboolean enter_run(GuardedRun *run, GuardState *state)
{
    for (guint i = 0; i < run->plan->suites->len; i++) {
        const Suite *suite = plan_suite(run->plan, i)->suite;
        const char *before = g_hash_table_lookup(state->run, suite);
        g_autofree char *now = before != NULL ? list_matches(run, suite) : NULL;
        if (g_strcmp0(before, now) != 0) {
            findings_add(run->result->findings, FINDING_NOT_STARTED,
                         "run again, now that they are there",
                         "the build changed the matches of '%s'", suite->each);
            return FALSE;
        }
    }
    return TRUE;
}

static void leave_run(GuardedRun *run, GuardState *state)
{
    (void)run;
    g_hash_table_unref(state->run);
}

const Guard guard_each_matches = {
    .admit_run = admit_run,
    .enter_run = enter_run,
    .leave_run = leave_run,
};
