#include "cli/stored.h"

#include "base/diag.h"
#include "store/bundle.h"

char *cli_find_run(const Invocation *invocation, const char *root, GError **error)
{
    if (g_strv_length(invocation->words) <= 1)
        return bundle_find(root, invocation->words[0], error);
    diag_set(error, "this command takes one run, and '%s' is a second", invocation->words[1]);
    diag_next(error, "give only one, in quotes if it has spaces");
    return NULL;
}

gboolean cli_show_run(const Invocation *invocation, const StoredRun *stored, GError **error)
{
    ConsoleOptions options = cli_console_options(invocation);
    options.replays = TRUE;
    g_autoptr(Console) console = console_new(&options);
    stored_runs_replay(stored, &(EventSink){console_handle, console});
    return console_flush(console, error);
}
