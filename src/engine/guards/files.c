/* Puts a suite's `files` in place, and takes them away again. */
#include "engine/guard.h"

#include "base/diag.h"
#include "base/vars.h"
#include "engine/wsl_spelling.h"
#include "host/placing.h"
#include "workspace/paths.h"

enum {
    POLL_US = 10000
};

static void placing_clear(gpointer data)
{
    g_free(((Placing *)data)->source);
    g_free(((Placing *)data)->target);
}

static char *locate(const GuardedSuite *suite, const char *text, const char *const *env,
                    GError **error)
{
    g_autofree char *expanded = vars_expand(text, env, error);
    if (expanded == NULL)
        return NULL;
    g_autofree char *absolute = g_canonicalize_filename(expanded, suite->root);
    g_autofree char *resolved = path_resolve(absolute);
    return view_reach(suite->view, resolved);
}

static gboolean locate_all(const GuardedSuite *suite, const char *const *env, GArray *placings,
                           GError **error)
{
    const GArray *files = suite->planned->suite->files;
    g_autofree char *bundle = path_resolve(suite->run->bundle_folder);
    gboolean for_windows = wsl_suite_starts_windows(suite);
    g_array_set_size(placings, files->len);
    for (guint i = 0; i < files->len; i++) {
        Placing *placing = &g_array_index(placings, Placing, i);
        const Placement *placement = placing->placement = &g_array_index(files, Placement, i);
        const char *source = placement->from != NULL ? placement->from : placement->template;
        placing->target = locate(suite, placement->to, env, error);
        if (placing->target != NULL)
            placing->source = locate(suite, source != NULL ? source : placement->to, env, error);
        if (placing->source == NULL)
            return diag_at(error, "%s", placement->place);
        /* A view ends with the suite. An expanded template may hold secrets, so the bundle never
         * keeps one. */
        gboolean is_in_view =
            suite->view != NULL && path_below(suite->view->reached, placing->target) != NULL;
        gboolean is_exposed =
            placement->template != NULL && path_below(bundle, placing->target) != NULL;
        placing->for_windows = for_windows;
        placing->stays = placement->keep && !is_in_view && !is_exposed;
    }
    return TRUE;
}

/* NULL with no error means that the finding is added. */
static Journal *wait_for_journal(GuardedSuite *suite, const GArray *placings, GError **error)
{
    GuardedRun *run = suite->run;
    g_autofree char **paths = g_new0(char *, placings->len + 1);
    for (guint i = 0; i < placings->len; i++)
        paths[i] = g_array_index(placings, Placing, i).target;
    JournalClaim claim = {paths, path_name(run->bundle_folder), g_getenv("PROCTOR_RUN")};
    gint64 deadline = g_get_monotonic_time() + run->options->lock_wait_us;
    for (gboolean has_waited = FALSE;; has_waited = TRUE) {
        g_autofree char *holder = NULL;
        Journal *journal = journal_open(&claim, suite->result->notes, &holder, error);
        gboolean gives_up = guard_is_interrupted(run) || g_get_monotonic_time() >= deadline;
        if (holder != NULL && gives_up)
            findings_add(suite->result->findings, FINDING_LOCK_BUSY,
                         "let that run end, or raise --lock-wait", "gave up waiting for %s",
                         holder);
        if (holder == NULL || gives_up) {
            if (has_waited)
                guard_announce(run, NULL);
            return journal;
        }
        g_autofree char *activity = g_strconcat("waiting for ", holder, NULL);
        if (!has_waited)
            guard_announce(run, activity);
        g_usleep(POLL_US);
    }
}

static gboolean enter_suite(GuardedSuite *suite, GuardState *state)
{
    const GArray *files = suite->planned->suite->files;
    if (files == NULL || files->len == 0)
        return TRUE;
    /* An earlier guard may have moved the suite. */
    g_auto(GStrv) own_env =
        g_environ_setenv(g_strdupv((char **)suite->env), "PROCTOR_ROOT", suite->root, TRUE);
    const char *const *env = (const char *const *)own_env;
    g_autoptr(GArray) placings = g_array_new(FALSE, TRUE, sizeof(Placing));
    g_array_set_clear_func(placings, placing_clear);
    g_autoptr(GError) error = NULL;
    if (locate_all(suite, env, placings, &error))
        state->suite = wait_for_journal(suite, placings, &error);
    for (guint i = 0; state->suite != NULL && error == NULL && i < placings->len; i++) {
        const Placing *placing = &g_array_index(placings, Placing, i);
        if (!placing_apply(placing, state->suite, env, suite->result->notes, &error))
            diag_at(&error, "%s", placing->placement->place);
    }
    if (error != NULL)
        findings_add_error(suite->result->findings, FINDING_SETUP_FAILED, error);
    return state->suite != NULL && error == NULL;
}

static void leave_suite(GuardedSuite *suite, GuardState *state)
{
    g_autoptr(GError) error = NULL;
    if (journal_close(state->suite, suite->result->notes, &error))
        return;
    diag_next(&error, "the original is safe: remove the cause, then run `proctor recover`");
    findings_add_error(suite->result->findings, FINDING_RESTORE_FAILED, error);
}

const Guard guard_files = {.enter_suite = enter_suite, .leave_suite = leave_suite};
