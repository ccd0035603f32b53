#include "drivers/run.h"

#include "base/diag.h"
#include "cli/command.h"
#include "cli/run_dry.h"
#include "cli/run_options.h"
#include "os/keeper.h"
#include "report/console.h"

static int rehearse(const RunRequest *request, const Invocation *invocation, GError **error)
{
    g_autoptr(Run) run = run_plan(request, error);
    if (run == NULL)
        return EXIT_BAD_INPUT;
    return run_dry_print(run, invocation->json, error) ? EXIT_PASSED : EXIT_UNTRUSTED;
}

static int keep(const RunRequest *request, const Invocation *invocation, GError **error)
{
    g_autoptr(Run) run = run_plan(request, error);
    if (run == NULL)
        return EXIT_BAD_INPUT;
    ConsoleOptions options = cli_console_options(invocation);
    options.attached = request->options.attach;
    g_autoptr(Console) console = console_new(&options);
    if (!run_carry_out(run, &(EventSink){console_handle, console}, error))
        return request->bundle_folder != NULL ? EXIT_BAD_INPUT : EXIT_REFUSED;
    if (!console_flush(console, error))
        run_report_lost(run, *error);
    return run_result_exit_code(run->result);
}

static int run_command(const Invocation *invocation, GError **error)
{
    const RunCall *call = run_options_read(invocation, error);
    if (call == NULL)
        return EXIT_BAD_INPUT;
    if (call->dry_run)
        return rehearse(&call->request, invocation, error);

    int code = 0;
    switch (os_keeper_split(&(OsKeeperOptions){.attach = call->request.options.attach}, &code)) {
    case OS_KEEPER_IS_SELF:
        return keep(&call->request, invocation, error);
    case OS_KEEPER_EXITED:
        return code;
    case OS_KEEPER_KILLED:
        cli_recover_journals();
        diag_set(error, "the run was ended outright by %s, and has no verdict",
                 os_signal_name(code));
        diag_next(error, "'proctor show' has what it had found; run it again");
        return EXIT_UNTRUSTED;
    default:
        diag_set_errno(error, code, "cannot start the run");
        diag_next(error, "end some processes, or raise the limit on them");
        return EXIT_REFUSED;
    }
}

const CliCommand command_run = {
    .name = "run",
    .usage = "[LANE|SUITE|PATH...] [-- ARGS] | -- COMMAND...",
    .summary = "Run the tests, and give the verdict",
    .options = run_option_entries,
    .takes_dashes = TRUE,
    .run = run_command,
};
