#include "drivers/timings.h"

#include "base/json_writer.h"
#include "cli/command.h"
#include "config/settings.h"
#include "store/timings.h"
#include "verdict/wording.h"

static void describe(GString *out, const TimingsUpdate *update)
{
    g_string_append_printf(out,
                           "wrote the times of %u suite%s to " TIMINGS_FILE_NAME "; commit it\n",
                           update->timed, wording_plural(update->timed));
    if (update->passed_over > 0)
        g_string_append_printf(out, "%u more did not run whole, and got no new time\n",
                               update->passed_over);
}

static int run_timings(const Invocation *invocation, GError **error)
{
    g_autofree char *root = settings_find_root(invocation->config_file);
    TimingsUpdate update = {0};
    if (!timings_update(root, invocation->words, &update, error))
        return EXIT_BAD_INPUT;
    g_autoptr(GString) out = g_string_new(NULL);
    if (invocation->json) {
        JsonWriter json = {.out = out, .line_depth = 1};
        json_open_object(&json, NULL);
        json_put_int(&json, "schema", 1);
        json_put_text(&json, "file", TIMINGS_FILE_NAME);
        json_put_int(&json, "timed", update.timed);
        json_put_int(&json, "passed_over", update.passed_over);
        json_close(&json);
    } else if (!invocation->quiet) {
        describe(out, &update);
    }
    return cli_print(out, error) ? EXIT_PASSED : EXIT_UNTRUSTED;
}

const CliCommand command_timings = {
    .name = "timings",
    .usage = "[RUN...]",
    .summary = "Write the timings file that balances shards",
    .run = run_timings,
};
