#include "cli/stored.h"
#include "config/settings.h"
#include "drivers/live_runs.h"
#include "store/bundle.h"

static int run(const Invocation *invocation, GError **error)
{
    g_autofree char *root = settings_find_root(invocation->config_file);
    g_autofree char *folder = cli_find_run(invocation, root, error);
    if (folder == NULL)
        return EXIT_BAD_INPUT;
    gboolean is_live = bundle_is_live(folder);
    if (is_live && !bundle_ask_to_stop(folder, error))
        return EXIT_REFUSED;
    live_runs_wait(folder, -1);
    g_autoptr(StoredRun) stored = stored_runs_open(root, folder, error);
    if (stored == NULL)
        return EXIT_UNTRUSTED;
    if (!is_live)
        g_ptr_array_add(stored->run->notes,
                        g_strdup("it had ended already; `proctor status` lists the live runs"));
    return cli_show_run(invocation, stored, error) ? EXIT_PASSED : EXIT_UNTRUSTED;
}

const CliCommand command_stop = {
    .name = "stop",
    .usage = "[RUN]",
    .summary = "Interrupt a run, and wait until it has cleaned up",
    .run = run,
};
