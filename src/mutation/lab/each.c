/* The workers' threads, and the main thread's watch over signals and the progress line. */
#include "mutation/lab/state.h"

#include "base/units.h"
#include "os/keeper.h"

enum {
    TICK_MS = 100,
    OVERDUE_FACTOR = 4,
    OVERDUE_MARGIN_US = 5000000,
};

typedef struct {
    Lab *lab;
    const LabBatch *batch;
    guint count; /* With those of the batches that follow. */
    gint next_item, next_worker, done, working;
    gint64 began_us;
    gint64 last_done_us; /* Under the lab's lock. */
} Shift;

gboolean lab_is_stopped(const Lab *lab)
{
    return g_atomic_int_get(&lab->interrupts) > 0 || g_atomic_int_get(&lab->is_broken);
}

static gpointer work(gpointer data)
{
    Shift *shift = data;
    Lab *lab = shift->lab;
    guint worker = (guint)g_atomic_int_add(&shift->next_worker, 1);
    while (!lab_is_stopped(lab)) {
        guint item = (guint)g_atomic_int_add(&shift->next_item, 1);
        if (item >= shift->count)
            break;
        const LabBatch *batch = shift->batch;
        for (; item >= batch->count; batch = batch->then)
            item -= batch->count;
        batch->work(lab, worker, item, batch->data);
        g_mutex_lock(&lab->lock);
        shift->done++;
        shift->last_done_us = g_get_monotonic_time();
        g_mutex_unlock(&lab->lock);
    }
    if (shift->batch->finish != NULL)
        shift->batch->finish(lab, worker, shift->batch->data);
    if (g_atomic_int_dec_and_test(&shift->working))
        os_keeper_wake();
    return NULL;
}

static void append_time_left(GString *line, const Shift *shift, gint64 now)
{
    if (shift->done < g_atomic_int_get(&shift->next_worker))
        return;
    gint64 each_us = (shift->last_done_us - shift->began_us) / MAX(shift->done, 1);
    /* Something hangs, and what came before says nothing of how long. */
    gint64 trial_us = each_us * g_atomic_int_get(&shift->next_worker);
    if (now - shift->last_done_us > OVERDUE_FACTOR * trial_us + OVERDUE_MARGIN_US)
        return;
    gint64 left_us = each_us * (shift->count - shift->done) - (now - shift->last_done_us);
    /* What is overdue, such as a hang, may well take as long again. */
    g_autofree char *left =
        units_format_duration(MAX(ABS(left_us), each_us * (shift->count - shift->done) / 2));
    g_string_append_printf(line, ", about %s left", left);
}

static void show_progress(Shift *shift)
{
    Lab *lab = shift->lab;
    const LabBatch *batch = shift->batch;
    gint64 now = g_get_monotonic_time();
    g_autofree char *spent = units_format_duration(now - lab->began_us);
    g_autoptr(GString) line = g_string_new(batch->title);
    g_mutex_lock(&lab->lock);
    if (shift->count > 1)
        g_string_append_printf(line, " [%d/%u]", shift->done, shift->count);
    g_string_append_printf(line, " %s", spent);
    if (shift->count > 1 && shift->done > 0)
        append_time_left(line, shift, now);
    if (lab->obstacle != NULL)
        g_string_append_printf(line, "  waiting for %s", lab->obstacle);
    g_mutex_unlock(&lab->lock);
    if (batch->tally != NULL)
        batch->tally(line, batch->data);
    lab->options.viewer.show(line->str, lab->options.viewer.data);
}

static void hear_signals(Shift *shift, int timeout_ms)
{
    Lab *lab = shift->lab;
    int signal_number = 0;
    OsKeeperEvent event = os_keeper_wait(timeout_ms, &signal_number);
    if (event == OS_KEEPER_INTERRUPT) {
        if (g_atomic_int_add(&lab->interrupts, 1) == 0)
            lab->options.result->signal = signal_number;
        g_mutex_lock(&lab->lock);
        for (guint i = 0; i < lab->session_scopes->len; i++)
            os_scope_end(lab->session_scopes->pdata[i], 0);
        g_mutex_unlock(&lab->lock);
    } else if (event != OS_KEEPER_QUIET) {
        lab->is_paused = event == OS_KEEPER_SUSPEND;
        for (guint i = 0; i < lab->workers->len; i++)
            os_scope_suspend(((Worker *)lab->workers->pdata[i])->scope, lab->is_paused);
        g_mutex_lock(&lab->lock);
        for (guint i = 0; i < lab->session_scopes->len; i++)
            os_scope_suspend(lab->session_scopes->pdata[i], lab->is_paused);
        g_mutex_unlock(&lab->lock);
    } else if (!lab->is_paused && g_atomic_int_get(&shift->working) > 0 &&
               lab->options.viewer.show != NULL) {
        show_progress(shift);
    }
}

gboolean lab_each(Lab *lab, const LabBatch *batch)
{
    Shift shift = {lab, batch, .began_us = g_get_monotonic_time()};
    for (const LabBatch *each = batch; each != NULL; each = each->then)
        shift.count += each->count;
    hear_signals(&shift, 0);
    guint count = MIN(shift.count, lab->workers->len);
    shift.working = (gint)count;
    g_autofree GThread **threads = g_new(GThread *, count);
    for (guint i = 0; i < count; i++)
        threads[i] = g_thread_new("trials", work, &shift);
    while (g_atomic_int_get(&shift.working) > 0)
        hear_signals(&shift, TICK_MS);
    for (guint i = 0; i < count; i++)
        g_thread_join(threads[i]);
    if (lab->options.viewer.show != NULL)
        lab->options.viewer.show(NULL, lab->options.viewer.data);
    return !lab_is_stopped(lab);
}

typedef struct {
    const TrialRequest *request;
    Trial *trial;
} Single;

static void try_single(Lab *lab, guint worker, guint item G_GNUC_UNUSED, gpointer data)
{
    Single *single = data;
    single->trial = lab_try(lab, worker, single->request);
}

Trial *lab_try_one(Lab *lab, const char *title, const TrialRequest *request)
{
    Single single = {request};
    lab_each(lab, &(LabBatch){title, 1, try_single, .data = &single});
    /* A lab that is stopped gives a trial without starting it. */
    return single.trial != NULL ? single.trial : lab_try(lab, 0, request);
}
