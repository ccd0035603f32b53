/* run_options.h: the options of `run`, as a request. */
#ifndef CLI_RUN_OPTIONS_H
#define CLI_RUN_OPTIONS_H

#include "cli/command.h"
#include "drivers/run.h"

#include <glib.h>

extern const GOptionEntry run_option_entries[];

typedef struct {
    RunRequest request;
    gboolean dry_run;
    gboolean detach;
    gboolean watch;
} RunCall;

/* NULL after an error; otherwise it lasts as long as the program. */
const RunCall *run_options_read(const Invocation *invocation, GError **error);

/* NULL `text` gives the default. */
gboolean run_options_read_jobs(const char *text, RunOptions *options, GError **error);
gboolean run_options_read_lock_wait(const char *text, RunOptions *options, GError **error);

#endif
