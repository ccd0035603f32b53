#include "drivers/merge.h"

#include "base/diag.h"
#include "cli/command.h"
#include "report/outputs.h"

static RunRequest request;

static const GOptionEntry options[] = {
    {"bundle", 0, 0, G_OPTION_ARG_FILENAME, &request.bundle_folder, "Keep the evidence in DIR",
     "DIR"},
    {"report", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.outputs,
     "Also write the result as junit, ctrf, markdown or html", "FORMAT=PATH"},
    {0},
};

static int run_merge(const Invocation *invocation, GError **error)
{
    if (invocation->words[0] == NULL) {
        diag_set(error, "no bundle given");
        diag_next(error, "name the bundles of all shards, as in: proctor merge shard-1 shard-2");
        return EXIT_BAD_INPUT;
    }
    if (!outputs_check_requests(request.outputs, error))
        return EXIT_BAD_INPUT;
    request.words = invocation->words;
    request.settings.config_file = invocation->config_file;
    ConsoleOptions console_options = cli_console_options(invocation);
    g_autoptr(Console) console = console_new(&console_options);
    g_autoptr(Run) run = merge_bundles(&request, &(EventSink){console_handle, console}, error);
    if (run == NULL)
        return EXIT_BAD_INPUT;
    if (!console_flush(console, error))
        run_report_lost(run, *error);
    return run_result_exit_code(run->result);
}

const CliCommand command_merge = {
    .name = "merge",
    .usage = "BUNDLE...",
    .summary = "Give one verdict from the bundles of all shards",
    .options = options,
    .run = run_merge,
};
