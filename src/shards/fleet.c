#include "shards/fleet.h"

#include "base/diag.h"
#include "base/escape.h"
#include "base/text.h"
#include "os/keeper.h"
#include "shards/receipt.h"
#include "shards/slurm.h"
#include "store/event_log.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>

enum {
    MOST_SUBMISSIONS = 3,
    TICK_MS = 100,
    /* A controller serves many users, so the questions get rarer as the wait gets longer. */
    SHORTEST_PAUSE_US = 500 * 1000,
    LONGEST_PAUSE_US = 10 * G_USEC_PER_SEC,
    PAUSES_PER_WAIT = 20,
    LONGEST_SILENCE_US = 15 * 60 * G_USEC_PER_SEC,
    LONGEST_CANCEL_US = 60 * G_USEC_PER_SEC,
    LOG_TAIL_BYTES = 2000,
};

typedef struct {
    guint submissions;
    gboolean is_settled;
} Progress;

typedef struct {
    const FleetOrder *order;
    RunResult *result;
    char *name;
    char *folder;
    SlurmTask *tasks;
    Progress *progress;
    guint settled;
    Counts counts;
    GPtrArray *bundles;
    guint interrupts;
    char *activity;
} Fleet;

/* A lost node may come back and write on, so each submission has a folder of its own. */
static char *suffix_of(guint submission)
{
    return submission > 1 ? g_strdup_printf(".%u", submission) : g_strdup("");
}

static char *write_script(const Fleet *fleet, guint submission)
{
    char *const *command = fleet->order->command;
    g_autofree char *suffix = suffix_of(submission);
    GString *script = g_string_new("#!/bin/sh\nbundle=");
    escape_shell(script, fleet->folder);
    g_string_append_printf(script, "/$SLURM_ARRAY_TASK_ID%s\nexec", suffix);
    for (guint i = 0; command[i] != NULL; i++) {
        g_string_append_c(script, ' ');
        escape_shell(script, command[i]);
        if (i == 1)
            g_string_append_printf(script,
                                   " --shard \"$SLURM_ARRAY_TASK_ID/%u\" --bundle \"$bundle\"",
                                   fleet->order->shard_count);
    }
    g_string_append(script, " >\"$bundle.log\" 2>&1\n");
    return g_string_free(script, FALSE);
}

/* The shards from `first` to `last`, which have been submitted equally often. */
static gboolean submit(Fleet *fleet, guint first, guint last, const char *more_options)
{
    guint submission = fleet->progress[first - 1].submissions + 1;
    g_autofree char *indexes = g_strdup_printf("%u-%u%s", first, last, more_options);
    g_autofree char *script = write_script(fleet, submission);
    g_autoptr(GError) error = NULL;
    guint64 job = slurm_submit(
        &(SlurmArray){fleet->name, indexes, script, fleet->order->sbatch_options}, &error);
    if (job == 0) {
        findings_add_error(fleet->result->findings, FINDING_NOT_STARTED, error);
        return FALSE;
    }
    for (guint number = first; number <= last; number++) {
        fleet->tasks[number - 1] = (SlurmTask){job, number, SLURM_WAITING};
        fleet->progress[number - 1].submissions = submission;
    }
    return TRUE;
}

static char *read_log_tail(const char *bundle)
{
    g_autofree char *path = g_strconcat(bundle, ".log", NULL);
    gsize length = 0;
    g_autofree char *text = text_read_file(path, TEXT_SMALL_FILE_LIMIT, &length, NULL);
    return text != NULL ? g_utf8_make_valid(text + length - MIN(length, LOG_TAIL_BYTES), -1) : NULL;
}

static void report_unfinished(Fleet *fleet, const SlurmTask *task, const char *bundle)
{
    char *tail = read_log_tail(bundle);
    const char *hint =
        task->stage == SLURM_LOST      ? "see `sinfo -R`, and run it again"
        : task->stage == SLURM_STOPPED ? "run it again; raise a limit as in --sbatch=--time=60"
        : tail != NULL                 ? "see what it printed"
                       : "put the project and proctor on a file system that the nodes share";
    findings_add(fleet->result->findings, FINDING_NOT_STARTED, hint,
                 "shard %u/%u did not finish: Slurm ended job %" G_GUINT64_FORMAT "_%u as %s",
                 task->number, fleet->order->shard_count, task->job, task->number, task->state)
        ->detail = tail;
}

static gboolean has_others_under_way(const Fleet *fleet)
{
    for (guint i = 0; i < fleet->order->shard_count; i++) {
        if (!slurm_task_is_over(&fleet->tasks[i]))
            return TRUE;
    }
    return FALSE;
}

static void settle(Fleet *fleet, SlurmTask *task, Progress *progress)
{
    g_autofree char *suffix = suffix_of(progress->submissions);
    g_autofree char *bundle = g_strdup_printf("%s/%u%s", fleet->folder, task->number, suffix);
    g_autofree char *events = g_build_filename(bundle, BUNDLE_EVENTS, NULL);
    g_autoptr(Receipt) receipt = receipt_read(bundle);
    g_autoptr(StoredRun) stored = receipt != NULL ? event_log_read(events, NULL) : NULL;
    gboolean is_sealed = stored != NULL && receipt->is_sealed;
    /* Where a node's processes were killed outright, Slurm may only know that the job failed. */
    gboolean was_killed = stored != NULL && (!is_sealed || stored->run->signal == SIGKILL);
    gboolean is_lost = task->stage == SLURM_LOST || (task->stage == SLURM_ENDED && was_killed);
    /* Slurm ends a task by signalling all its processes, so failures then are no evidence. */
    gboolean counts = stored != NULL && !was_killed &&
                      (task->stage == SLURM_ENDED || stored->run->verdict == VERDICT_PASSED);
    gboolean is_finished = counts && stored->run->signal == 0;
    if (!is_finished && is_lost && fleet->interrupts == 0 &&
        progress->submissions < MOST_SUBMISSIONS) {
        if (fleet->order->one_at_a_time && has_others_under_way(fleet))
            return;
        g_ptr_array_add(fleet->result->notes,
                        g_strdup_printf("shard %u/%u was lost (job %" G_GUINT64_FORMAT
                                        "_%u, %s), and was submitted again",
                                        task->number, fleet->order->shard_count, task->job,
                                        task->number, task->state));
        if (submit(fleet, task->number, task->number, ""))
            return;
    }
    progress->is_settled = TRUE;
    fleet->settled++;
    if (!is_finished && fleet->interrupts == 0)
        report_unfinished(fleet, task, bundle);
    if (counts) {
        counts_add(&fleet->counts, &stored->run->counts);
        g_ptr_array_add(fleet->bundles, g_steal_pointer(&bundle));
    }
}

static void show_progress(Fleet *fleet)
{
    guint running = 0;
    guint waiting = 0;
    const char *reason = "";
    for (guint i = 0; i < fleet->order->shard_count; i++) {
        const SlurmTask *task = &fleet->tasks[i];
        running += task->stage == SLURM_RUNNING;
        if (task->stage == SLURM_WAITING && waiting++ == 0)
            reason = task->reason;
    }
    g_autoptr(GString) text = g_string_new(fleet->interrupts > 0 ? "cancelling " : "");
    g_string_append_printf(text, "Slurm job %" G_GUINT64_FORMAT ": %u of %u shards done",
                           fleet->tasks[0].job, fleet->settled, fleet->order->shard_count);
    if (fleet->settled > 0)
        g_string_append_printf(text, " (%" G_GINT64_FORMAT " passed, %" G_GINT64_FORMAT " failed)",
                               fleet->counts.passed, fleet->counts.failed);
    if (running > 0)
        g_string_append_printf(text, ", %u running", running);
    if (waiting > 0)
        g_string_append_printf(text, ", %u waiting%s%s", waiting, *reason ? " for " : "", reason);
    if (g_strcmp0(text->str, fleet->activity) == 0)
        return;
    g_free(fleet->activity);
    fleet->activity = g_strdup(text->str);
    event_send(fleet->order->sink, &(Event){.kind = EVENT_ACTIVITY, .text = fleet->activity});
}

static void cancel(Fleet *fleet)
{
    g_autoptr(GError) error = NULL;
    if (!slurm_cancel(fleet->tasks, fleet->order->shard_count, &error))
        findings_add_error(fleet->result->findings, FINDING_ORPHANS, error);
}

/* Returns the signal that cut the pause short, or 0. */
static int pause_for(const Fleet *fleet, gint64 pause_us)
{
    gint64 end = g_get_monotonic_time() + pause_us;
    do {
        int signal_number = 0;
        if (os_keeper_wait(TICK_MS, &signal_number) == OS_KEEPER_INTERRUPT)
            return signal_number;
        if (bundle_take_stop_request(fleet->order->bundle))
            return SIGTERM;
        event_send(fleet->order->sink, &(Event){.kind = EVENT_TICK});
    } while (g_get_monotonic_time() < end);
    return 0;
}

static void settle_those_over(Fleet *fleet)
{
    for (guint i = 0; i < fleet->order->shard_count; i++) {
        if (slurm_task_is_over(&fleet->tasks[i]) && !fleet->progress[i].is_settled)
            settle(fleet, &fleet->tasks[i], &fleet->progress[i]);
    }
}

/* After an interrupt it waits for the shards to clean up, unless a second one comes. */
static void follow(Fleet *fleet)
{
    gint64 since = g_get_monotonic_time();
    gint64 heard_at = since;
    while (fleet->settled < fleet->order->shard_count) {
        show_progress(fleet);
        gint64 waited = g_get_monotonic_time() - since;
        if (fleet->interrupts > 0 && waited > LONGEST_CANCEL_US)
            return;
        int signal_number =
            pause_for(fleet, CLAMP(waited / PAUSES_PER_WAIT, SHORTEST_PAUSE_US, LONGEST_PAUSE_US));
        if (signal_number != 0) {
            if (fleet->interrupts++ > 0)
                return;
            fleet->result->signal = signal_number;
            since = g_get_monotonic_time();
            if (!slurm_interrupt(fleet->tasks, fleet->order->shard_count))
                return;
        }
        g_autoptr(GError) error = NULL;
        if (slurm_follow(fleet->name, fleet->tasks, fleet->order->shard_count, &error)) {
            heard_at = g_get_monotonic_time();
            settle_those_over(fleet);
        } else if (g_get_monotonic_time() - heard_at > LONGEST_SILENCE_US) {
            diag_next(&error, "once the jobs have ended: proctor merge %s", fleet->folder);
            findings_add_error(fleet->result->findings, FINDING_NOT_STARTED, error);
            return;
        }
    }
}

GPtrArray *fleet_run(const FleetOrder *order, RunResult *result)
{
    g_autofree char *name = g_strdup_printf("proctor-%08x", g_random_int());
    g_autofree char *folder = g_build_filename(bundle_folder(order->bundle), BUNDLE_SHARDS, NULL);
    g_autofree SlurmTask *tasks = g_new0(SlurmTask, order->shard_count);
    g_autofree Progress *progress = g_new0(Progress, order->shard_count);
    Fleet fleet = {order,
                   result,
                   name,
                   folder,
                   tasks,
                   progress,
                   .bundles = g_ptr_array_new_with_free_func(g_free)};
    if (g_mkdir(folder, 0777) != 0)
        findings_add(result->findings, FINDING_NOT_STARTED, "make room there", "cannot make %s: %s",
                     folder, g_strerror(errno));
    else if (submit(&fleet, 1, order->shard_count, order->one_at_a_time ? "%1" : ""))
        follow(&fleet);
    if (fleet.interrupts > 0)
        cancel(&fleet);
    event_send(order->sink, &(Event){.kind = EVENT_ACTIVITY});
    g_free(fleet.activity);
    return fleet.bundles;
}
