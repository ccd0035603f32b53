#include "cli/stored.h"
#include "config/settings.h"
#include "drivers/live_runs.h"
#include "report/status_view.h"

static GPtrArray *choose_runs(const Invocation *invocation, const char *root, GError **error)
{
    if (invocation->words[0] == NULL)
        return live_runs_list(root);
    g_autofree char *folder = cli_find_run(invocation, root, error);
    StoredRun *stored = folder != NULL ? stored_runs_open(root, folder, error) : NULL;
    if (stored == NULL)
        return NULL;
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)stored_run_free);
    g_ptr_array_add(runs, stored);
    return runs;
}

static int run(const Invocation *invocation, GError **error)
{
    g_autofree char *root = settings_find_root(invocation->config_file);
    g_autoptr(GPtrArray) runs = choose_runs(invocation, root, error);
    if (runs == NULL)
        return EXIT_BAD_INPUT;
    g_autoptr(GPtrArray) tickets = live_runs_tickets(error);
    gboolean is_whole = tickets != NULL;
    if (!is_whole)
        tickets = g_ptr_array_new();
    g_autoptr(GString) out = g_string_new(NULL);
    if (invocation->json)
        status_view_put_json(out, runs, tickets);
    else
        status_view_put(&(Canvas){out, style_wants_color(invocation->color)}, runs, tickets);
    return cli_print(out, is_whole ? error : NULL) && is_whole ? EXIT_PASSED : EXIT_UNTRUSTED;
}

const CliCommand command_status = {
    .name = "status",
    .usage = "[RUN]",
    .summary = "List the live runs, and who holds or waits for a lock",
    .run = run,
};
