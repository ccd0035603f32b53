#include "base/diag.h"
#include "base/units.h"
#include "cli/stored.h"
#include "config/settings.h"
#include "drivers/live_runs.h"

static char *timeout;

static const GOptionEntry options[] = {
    {"timeout", 0, 0, G_OPTION_ARG_STRING, &timeout,
     "Exit with 75 if the run still goes on after TIME", "TIME"},
    {0},
};

static int run(const Invocation *invocation, GError **error)
{
    gint64 timeout_us = -1;
    if (timeout != NULL && !units_parse_duration(timeout, &timeout_us, error)) {
        diag_at(error, "--timeout");
        return EXIT_BAD_INPUT;
    }
    g_autofree char *root = settings_find_root(invocation->config_file);
    g_autofree char *folder = cli_find_run(invocation, root, error);
    if (folder == NULL)
        return EXIT_BAD_INPUT;
    live_runs_wait(folder, timeout_us);
    cli_recover_journals();
    g_autoptr(StoredRun) stored = stored_runs_open(root, folder, error);
    if (stored == NULL)
        return EXIT_UNTRUSTED;
    int code = run_result_exit_code(stored->run);
    return cli_show_run(invocation, stored, error) || code != EXIT_PASSED ? code : EXIT_UNTRUSTED;
}

const CliCommand command_wait = {
    .name = "wait",
    .usage = "[RUN]",
    .summary = "Wait for a run to end, and exit as it did",
    .options = options,
    .run = run,
};
