#include "cli/lab_options.h"

#include "base/diag.h"
#include "cli/run_options.h"
#include "report/ticker.h"

LabFlags lab_flags;

gboolean lab_options_read(const Invocation *invocation, LabOptions *options, GError **error)
{
    static Ticker ticker;
    RunOptions run = {0};
    if (!run_options_read_jobs(lab_flags.jobs, &run, error) ||
        !run_options_read_lock_wait(lab_flags.lock_wait, &run, error))
        return FALSE;
    if (lab_flags.in_place && run.jobs > 1) {
        diag_set(error, "--in-place has one tree, so it tries one edit at a time");
        return diag_next(error, "leave out -j");
    }
    options->jobs = run.jobs;
    options->lock_wait_us = run.lock_wait_us;
    options->mode = lab_flags.in_place     ? LAB_IN_PLACE
                    : lab_flags.unconfined ? LAB_UNCONFINED
                                           : LAB_CONFINED;
    if (!invocation->quiet)
        options->viewer = (LabViewer){ticker_show, &ticker};
    return TRUE;
}
