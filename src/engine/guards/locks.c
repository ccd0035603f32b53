/* Gives the run its share of the machine, and each suite its `locks` or the whole machine. */
#include "engine/guards/locks.h"

#include "base/diag.h"
#include "base/vars.h"
#include "engine/waiting.h"
#include "host/conflicts.h"
#include "journal/journal.h"
#include "runners/job_setup.h"

#include <string.h>

typedef struct {
    char *key; /* Of its share, and of the whole machine when it has that instead. */
    GMutex share_mutex;
    Lock *share;
    gboolean lacks_share; /* It gave that up to ask for the whole machine. */
    GMutex mutex;
    GHashTable *given_up; /* What it has waited for in vain, and will not wait for again. */
} RunLocks;

typedef struct {
    Lock *machine, *names;
    char *key;
} SuiteLocks;

typedef struct {
    gboolean machine;
    char **names; /* NULL if there are none. */
} Wanted;

static gboolean add_configured(const Suite *suite, const char *const *env, GStrvBuilder *names,
                               GError **error)
{
    g_auto(GStrv) own = vars_expand_all(suite->locks, env, error);
    if (own == NULL)
        return FALSE;
    g_strv_builder_addv(names, (const char **)own);
    if (suite->conflicts == NULL)
        return TRUE;
    g_autoptr(Conflicts) conflicts = conflicts_new(suite->conflicts, env, error);
    if (conflicts != NULL)
        conflicts_name_locks(conflicts, names);
    return conflicts != NULL;
}

static gboolean may_want_any(const PlannedSuite *planned)
{
    const Suite *suite = planned->suite;
    return suite->locks != NULL || suite->conflicts != NULL ||
           suite->exclusive == EXCLUSIVE_ON_MACHINE || planned->runner->needs_of_host != NULL;
}

static gboolean find_wanted(const PlannedSuite *planned, const char *root, const char *const *env,
                            Wanted *wanted, GError **error)
{
    HostNeeds needs = {0};
    if (planned->runner->needs_of_host != NULL)
        planned->runner->needs_of_host(planned->suite, root, &needs);
    g_autofree char *project_lock = needs.project_lock;
    wanted->machine = needs.is_alone || planned->suite->exclusive == EXCLUSIVE_ON_MACHINE;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    if (project_lock != NULL)
        g_strv_builder_add(names, project_lock);
    gboolean found = add_configured(planned->suite, env, names, error);
    wanted->names = g_strv_builder_end(names);
    if (wanted->names[0] == NULL)
        g_clear_pointer(&wanted->names, g_strfreev);
    return found;
}

/* Takes `env`. */
static Wanted foresee(const PlannedSuite *planned, const char *root, char **env)
{
    RunnerJob job = {.suite = planned->suite, .root = root};
    job_setup_folders(&job);
    job_setup_environment(&job, &env, NULL);
    Wanted wanted = {0};
    find_wanted(planned, job.root, (const char *const *)env, &wanted, NULL);
    job_setup_clear(&job);
    g_strfreev(env);
    return wanted;
}

gboolean locks_gather(const PlannedSuite *planned, const char *root, GPtrArray *names)
{
    if (!may_want_any(planned))
        return FALSE;
    Wanted wanted =
        foresee(planned, root, g_environ_setenv(g_get_environ(), "PROCTOR_SLOT", "1", TRUE));
    for (char **name = wanted.names; name != NULL && *name != NULL; name++) {
        if (!g_ptr_array_find_with_equal_func(names, *name, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(*name));
    }
    g_strfreev(wanted.names);
    return wanted.machine;
}

void locks_claim(Schedule *schedule, guint item, const PlannedSuite *planned, const GuardedRun *run)
{
    if (!may_want_any(planned))
        return;
    /* A name that needs the job slot cannot be known yet, and gets no claim. */
    Wanted wanted = foresee(planned, run->settings->root,
                            g_environ_unsetenv(g_strdupv(run->env), "PROCTOR_SLOT"));
    if (wanted.machine)
        schedule_run_alone(schedule, item);
    for (char **name = wanted.names; name != NULL && *name != NULL; name++) {
        g_autofree char *lower = g_ascii_strdown(*name, -1);
        g_autofree char *claim = g_strconcat("lock ", lower, NULL);
        schedule_claim(schedule, item, claim, 1);
    }
    g_strfreev(wanted.names);
}

/* Takes `lock`, and gives it back once it is granted. `what` is the same for equal requests. */
static Lock *await(RunLocks *locks, Wait wait, Lock *lock, const char *what)
{
    g_mutex_lock(&locks->mutex);
    wait.at_once = g_hash_table_contains(locks->given_up, what);
    g_mutex_unlock(&locks->mutex);
    if (waiting_for_lock(wait, lock))
        return lock;
    lock_release(lock);
    g_mutex_lock(&locks->mutex);
    g_hash_table_add(locks->given_up, g_strdup(what));
    g_mutex_unlock(&locks->mutex);
    return NULL;
}

/* A run that asks for no lock is not refused for want of a lock folder. */
static gboolean take_share(RunLocks *locks, Wait wait)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&locks->share_mutex);
    if (!locks->lacks_share)
        return TRUE;
    Lock *lock = waiting_request_lock(wait.run, TICKET_RUN, NULL, locks->key, NULL, NULL);
    locks->share = lock != NULL ? await(locks, wait, lock, "") : NULL;
    locks->lacks_share = lock != NULL && locks->share == NULL;
    return !locks->lacks_share;
}

static char **env_inside(char **env, const char *key)
{
    g_autofree char *keys = lock_add_key(g_environ_getenv(env, LOCK_KEYS_VARIABLE), key);
    return g_environ_setenv(env, LOCK_KEYS_VARIABLE, keys, TRUE);
}

static gboolean admit_run(GuardedRun *run, GuardState *state)
{
    RunLocks *locks = state->run = g_new0(RunLocks, 1);
    locks->key = lock_new_key();
    locks->lacks_share = TRUE;
    locks->given_up = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_mutex_init(&locks->mutex);
    g_mutex_init(&locks->share_mutex);
    run->env = env_inside(run->env, locks->key);
    return take_share(locks, (Wait){run, run->result->findings, run->result->notes});
}

static void leave_run(GuardedRun *run G_GNUC_UNUSED, GuardState *state)
{
    RunLocks *locks = state->run;
    lock_release(locks->share);
    g_hash_table_unref(locks->given_up);
    g_mutex_clear(&locks->mutex);
    g_mutex_clear(&locks->share_mutex);
    g_free(locks->key);
    g_free(locks);
}

/* NULL `names` stands for the machine. */
static Lock *take(RunLocks *locks, GuardedSuite *suite, char **names, const char *key)
{
    SuiteResult *result = suite->result;
    g_autoptr(GError) error = NULL;
    Lock *lock = waiting_request_lock(suite->run, names != NULL ? TICKET_NAMES : TICKET_MACHINE,
                                      names, key, result->id, &error);
    if (lock == NULL) {
        findings_add_error(result->findings, FINDING_LOCK_BUSY, error);
        return NULL;
    }
    g_autofree char *what = names != NULL ? g_strjoinv("\n", names) : g_strdup("\n");
    return await(locks, (Wait){suite->run, result->findings, result->notes}, lock, what);
}

/* Two runs that each kept their share would wait for each other. The suite is alone in its run, so
 * nothing needs the share meanwhile. */
static Lock *take_machine(RunLocks *locks, GuardedSuite *suite)
{
    g_mutex_lock(&locks->share_mutex);
    g_clear_pointer(&locks->share, lock_release);
    locks->lacks_share = TRUE;
    g_mutex_unlock(&locks->share_mutex);
    return take(locks, suite, NULL, locks->key);
}

/* The last holder may have been killed with its files in place. */
static gboolean recover(SuiteResult *result)
{
    g_autoptr(GError) error = NULL;
    if (journal_recover(FALSE, result->notes, &error))
        return TRUE;
    findings_add_error(result->findings, FINDING_RESTORE_FAILED, error);
    return FALSE;
}

static gboolean enter_suite(GuardedSuite *suite, GuardState *state)
{
    RunLocks *locks = state->run;
    SuiteResult *result = suite->result;
    Wanted wanted = {0};
    g_autoptr(GError) error = NULL;
    gboolean is_known = !may_want_any(suite->planned) ||
                        find_wanted(suite->planned, suite->root, suite->env, &wanted, &error);
    g_auto(GStrv) names = wanted.names;
    if (!is_known) {
        diag_at(&error, "%s", suite->planned->suite->place);
        findings_add_error(result->findings, FINDING_NOT_STARTED, error);
        return FALSE;
    }
    if (!wanted.machine && !take_share(locks, (Wait){suite->run, result->findings, result->notes}))
        return FALSE;
    if (!wanted.machine && names == NULL)
        return TRUE;

    SuiteLocks *held = state->suite = g_new0(SuiteLocks, 1);
    held->key = lock_new_key();
    if (wanted.machine)
        held->machine = take_machine(locks, suite);
    if (wanted.machine && held->machine == NULL)
        return FALSE;
    if (names != NULL)
        held->names = take(locks, suite, names, held->key);
    return (names == NULL || held->names != NULL) && recover(result);
}

static void leave_suite(GuardedSuite *suite G_GNUC_UNUSED, GuardState *state)
{
    SuiteLocks *held = state->suite;
    if (held == NULL)
        return;
    lock_release(held->names);
    lock_release(held->machine);
    g_free(held->key);
    g_free(held);
}

static gboolean enter_step(GuardedStep *step, GuardState *state)
{
    const SuiteLocks *held = state->suite;
    if (held != NULL) {
        state->step = env_inside(g_strdupv((char **)step->command->env), held->key);
        step->command->env = state->step;
    }
    return TRUE;
}

static void leave_step(GuardedStep *step G_GNUC_UNUSED, GuardState *state)
{
    g_strfreev(state->step);
}

const Guard guard_locks = {
    .admit_run = admit_run,
    .leave_run = leave_run,
    .enter_suite = enter_suite,
    .leave_suite = leave_suite,
    .enter_step = enter_step,
    .leave_step = leave_step,
};
