/* One trial, from the lab's side: its locks, its order, its process and its answer. */
#include "mutation/lab/state.h"

#include "base/diag.h"
#include "mutation/trial/judge.h"
#include "os/machine.h"
#include "os/scope.h"
#include "workspace/paths.h"

#include <string.h>

enum {
    LOOK_UP_MS = 50,
    LOCK_PAUSE_US = 4000,
    TEARDOWN_PATIENCE_US = 35000000,
    MOST_COMPLAINT_BYTES = 2000,
};

static void set_obstacle(Lab *lab, const char *obstacle)
{
    g_mutex_lock(&lab->lock);
    g_free(lab->obstacle);
    lab->obstacle = g_strdup(obstacle);
    g_mutex_unlock(&lab->lock);
}

static gboolean await(Lab *lab, Lock *lock, GError **error)
{
    gint64 deadline_us = g_get_monotonic_time() + lab->options.lock_wait_us;
    const char *obstacle = NULL;
    LockState state = lock_poll(lock, &obstacle);
    for (; state == LOCK_WAITING && !lab_is_stopped(lab) && g_get_monotonic_time() < deadline_us;
         state = lock_poll(lock, &obstacle)) {
        set_obstacle(lab, obstacle);
        g_usleep(LOCK_PAUSE_US);
    }
    set_obstacle(lab, NULL);
    if (state == LOCK_GRANTED || lab_is_stopped(lab))
        return TRUE;
    diag_set(error, "gave up waiting for %s", obstacle);
    return diag_next(error, "let that run end, or raise --lock-wait");
}

/* A confined trial sees no other run, so the lab takes its locks for it. */
static gboolean take_locks(Lab *lab, Holding *holding, GError **error)
{
    LockRequest request = {lab->needs_machine ? TICKET_MACHINE : TICKET_RUN, NULL, holding->key,
                           lab->options.settings->root, "of mutants"};
    holding->machine = lock_request(&request, lab->needs_machine ? error : NULL);
    if (holding->machine != NULL ? !await(lab, holding->machine, error) : lab->needs_machine)
        return FALSE;
    if (lab->lock_names->pdata[0] == NULL)
        return TRUE;
    request.kind = TICKET_NAMES;
    request.names = (char *const *)lab->lock_names->pdata;
    holding->names = lock_request(&request, error);
    return holding->names != NULL && await(lab, holding->names, error);
}

gboolean lab_hold(Lab *lab, Holding *holding)
{
    *holding = (Holding){lock_new_key()};
    GError *error = NULL;
    if (!lab_is_stopped(lab) && !take_locks(lab, holding, &error))
        lab_break(lab, error);
    return !lab_is_stopped(lab);
}

void lab_release(Holding *holding)
{
    lock_release(holding->names);
    lock_release(holding->machine);
    g_free(holding->key);
    *holding = (Holding){0};
}

/* The trial's keeper gets the first interrupt, so that its teardowns run. */
static void heed_interrupts(const Lab *lab, OsScope *scope, gboolean is_ready, gint64 *asked_at_us)
{
    if (!lab_is_stopped(lab))
        return;
    gint64 now = g_get_monotonic_time();
    if (is_ready && *asked_at_us == 0) {
        os_scope_request(scope, &(OsProcessPattern){"proctor-keeper"}, OS_REQUEST_QUIT);
        *asked_at_us = now;
    } else if (!is_ready || g_atomic_int_get(&lab->interrupts) > 1 ||
               now - *asked_at_us > TEARDOWN_PATIENCE_US) {
        os_scope_end(scope, 0);
    }
}

static OsExit listen_to(const Lab *lab, OsScope *scope, GString *answer, GString *complaint)
{
    gint64 asked_at_us = 0;
    for (;;) {
        OsScopeEvent event;
        os_scope_wait(scope, LOOK_UP_MS, &event);
        if (event.kind == OS_SCOPE_ENDED)
            return event.exit;
        if (event.kind == OS_SCOPE_STDOUT)
            g_string_append_len(answer, event.bytes, (gssize)event.length);
        else if (event.kind == OS_SCOPE_OUTPUT && complaint->len < MOST_COMPLAINT_BYTES)
            g_string_append_len(complaint, event.bytes, (gssize)event.length);
        heed_interrupts(lab, scope, answer->len > 0, &asked_at_us);
    }
}

static char *describe_silence(const OsExit *exit, GString *complaint)
{
    if (exit->kind == OS_NOT_STARTED)
        return g_strdup_printf("cannot start a trial: %s", g_strerror(exit->code));
    g_autofree char *said =
        g_utf8_make_valid(complaint->str, (gssize)strcspn(complaint->str, "\n"));
    return g_strconcat("the process that watched the tests was ended", said[0] != '\0' ? ": " : "",
                       said, NULL);
}

static char *place_for(const Worker *worker, const char *path)
{
    if (worker->tree == NULL || path == NULL)
        return g_strdup(path);
    g_autofree char *real = path_resolve(path);
    return tree_path(worker->tree, real);
}

gboolean lab_launch(const Lab *lab, const Worker *worker, const Launch *launch, GError **error)
{
    const TrialRequest *request = launch->request;
    g_autofree char *config_file = place_for(worker, lab->options.settings->file);
    TrialOrder order = {
        .request = *request,
        .config_file = config_file,
        .runtime_folder = lab->runtime_folder,
        .only_probes = lab->is_probing,
        .is_session = launch->is_session,
        .is_in_place = lab->options.mode == LAB_IN_PLACE,
        .jobs = lab->inner_jobs,
        .lock_wait_us = lab->options.lock_wait_us,
        .limits = lab_limits_for(lab, request),
        .confinement = lab->confinement,
    };
    order.request.edit_count = worker->tree == NULL ? request->edit_count : 0;
    order.confinement.keeps = lab->is_keeping || request->weave.lays;
    order.confinement.layer = trial_request_is_woven(request) ? lab->woven_layer : 0;
    /* Past the meter's limits, so that it sees them passed. */
    order.confinement.room_bytes = order.limits.disk_bytes + order.limits.disk_bytes / 8;
    order.confinement.most_tasks = (int)(order.limits.tasks + order.limits.tasks / 2);
    if (!order_write(&order, launch->folder, error))
        return FALSE;

    g_autofree char *here = g_get_current_dir();
    g_autofree char *cwd = place_for(worker, here);
    g_auto(GStrv) env = lab_environment(lab, worker, request->edit_count > 0);
    g_autofree char *keys =
        lock_add_key(g_environ_getenv(env, LOCK_KEYS_VARIABLE), launch->lock_key);
    env = g_environ_setenv(env, LOCK_KEYS_VARIABLE, keys, TRUE);
    env = g_environ_setenv(env, "PWD", cwd, TRUE);
    os_scope_start(launch->scope,
                   &(OsCommand){.argv = (const char *const[]){os_own_program(), TRIAL_PROGRAM_WORD,
                                                              launch->folder, NULL},
                                .env = (const char *const *)env,
                                .cwd = cwd,
                                .separate_stdout = true,
                                .memory_limit = -1,
                                .watch = launch->watch,
                                .view = lab->ground});
    return TRUE;
}

static bool note_look(const OsAttempt *attempt, void *paths)
{
    const char *const both[] = {attempt->path, attempt->words};
    for (gsize i = 0; i < G_N_ELEMENTS(both); i++) {
        if (!g_hash_table_contains(paths, both[i]))
            g_hash_table_add(paths, g_strdup(both[i]));
    }
    return true;
}

static gboolean carry_out(Lab *lab, const Worker *worker, const TrialRequest *request,
                          const char *lock_key, Trial *trial, GError **error)
{
    OsWatch *watch = request->looked_at != NULL
                         ? os_watch_new(OS_WATCH_FILES, note_look, request->looked_at)
                         : NULL;
    if (!lab_launch(lab, worker,
                    &(Launch){request, lock_key, worker->scope, worker->folder, .watch = watch},
                    error)) {
        if (watch != NULL)
            (void)os_watch_end(watch);
        return FALSE;
    }
    TrialLimits limits = lab_limits_for(lab, request);
    g_autoptr(GString) answer = g_string_new(NULL);
    g_autoptr(GString) complaint = g_string_new(NULL);
    OsExit exit = listen_to(lab, worker->scope, answer, complaint);
    TrialEnding ending = {0};
    const char *blind_spot = watch != NULL                ? os_watch_end(watch)
                             : request->looked_at != NULL ? "this system cannot watch processes"
                                                          : NULL;
    if (blind_spot != NULL)
        trial->reason = g_strdup(blind_spot);
    else if (answer_read(answer, trial, &ending) && exit.kind == OS_EXITED &&
             (exit.code == EXIT_PASSED || ending.is_unconfined))
        trial_judge(trial, &ending, request, &limits, &lab->usual);
    else
        trial->reason = describe_silence(&exit, complaint);
    return TRUE;
}

static gboolean edit_and_carry_out(Lab *lab, const Worker *worker, const TrialRequest *request,
                                   const char *lock_key, Trial *trial, GError **error)
{
    if (worker->tree == NULL)
        return carry_out(lab, worker, request, lock_key, trial, error);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    gboolean whole = tree_edit(worker->tree, request->edits, request->edit_count, notes, error) &&
                     carry_out(lab, worker, request, lock_key, trial, error);
    whole &= tree_restore(worker->tree, notes, whole ? error : NULL);
    for (guint i = 0; i < notes->len; i++)
        lab_note(lab, "%s", (const char *)notes->pdata[i]);
    return whole;
}

Trial *lab_try(Lab *lab, guint worker, const TrialRequest *request)
{
    Trial *trial = trial_new();
    trial->is_woven = trial_request_is_woven(request);
    g_auto(GStrv) paths = g_new0(char *, request->edit_count + 1);
    g_autofree TrialEdit *edits = g_new(TrialEdit, request->edit_count);
    for (guint i = 0; i < request->edit_count; i++) {
        g_autofree char *path =
            g_canonicalize_filename(request->edits[i].path, lab->options.settings->root);
        paths[i] = path_resolve(path);
        edits[i] = (TrialEdit){paths[i], request->edits[i].content};
    }
    TrialRequest whole = *request;
    whole.edits = edits;
    if (whole.selection == NULL)
        whole.selection = &lab->options.selection;

    Holding holding;
    GError *error = NULL;
    if (lab_hold(lab, &holding)) {
        gint64 began_us = g_get_monotonic_time();
        g_atomic_int_add(&lab->trials_with_edits,
                         lab->has_baseline && (whole.edit_count > 0 || trial->is_woven));
        edit_and_carry_out(lab, lab->workers->pdata[worker], &whole, holding.key, trial, &error);
        trial->duration_us = g_get_monotonic_time() - began_us;
    }
    lab_release(&holding);
    if (error != NULL)
        lab_break(lab, error);
    if (lab_is_stopped(lab)) {
        g_free(trial->reason);
        trial->reason = g_strdup("the run ended first");
        trial->outcome = TRIAL_UNMEASURED;
    }
    return trial;
}
