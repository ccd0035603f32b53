#include "drivers/run.h"

#include "base/json_writer.h"
#include "cli/keeping.h"
#include "cli/run_dry.h"
#include "cli/run_options.h"
#include "drivers/run_slurm.h"
#include "drivers/run_watch.h"
#include "report/console.h"
#include "report/status_view.h"

static int rehearse(const RunRequest *request, const Invocation *invocation, GError **error)
{
    g_autoptr(Run) run = run_plan(request, error);
    if (run == NULL)
        return EXIT_BAD_INPUT;
    return run_dry_print(run, invocation->json, error) ? EXIT_PASSED : EXIT_UNTRUSTED;
}

static gboolean carry_out(Run *run, const EventSink *viewer, GError **error)
{
    return (run->request->cluster.shard_count > 0 ? run_on_slurm : run_carry_out)(run, viewer,
                                                                                  error);
}

static int keep(const RunRequest *request, const Invocation *invocation, GError **error)
{
    g_autoptr(Run) run = run_plan(request, error);
    if (run == NULL)
        return EXIT_BAD_INPUT;
    ConsoleOptions options = cli_console_options(invocation);
    options.attached = request->options.attach;
    g_autoptr(Console) console = console_new(&options);
    if (!carry_out(run, &(EventSink){console_handle, console}, error))
        return request->bundle_folder != NULL ? EXIT_BAD_INPUT : EXIT_REFUSED;
    if (!console_flush(console, error))
        run_report_lost(run, *error);
    return run_result_exit_code(run->result);
}

static gboolean show_watched(Run *run, gpointer invocation, GError **error)
{
    ConsoleOptions options = cli_console_options(invocation);
    g_autoptr(Console) console = console_new(&options);
    return run_carry_out(run, &(EventSink){console_handle, console}, error) &&
           console_flush(console, error);
}

static void announce(const char *line, gpointer data)
{
    const Invocation *invocation = data;
    if (invocation->json)
        return;
    g_autoptr(GString) out = g_string_new(style_is_terminal() ? "\r\033[K\n" : "\n");
    canvas_put(&(Canvas){out}, PAINT_PLAIN, line);
    g_string_append_c(out, '\n');
    (void)cli_print(out, NULL);
}

static int keep_watching(const RunRequest *request, const Invocation *invocation, GError **error)
{
    WatchViewer viewer = {show_watched, announce, cli_print_error, (gpointer)invocation};
    int signal_number = run_watch(request, &viewer, error);
    return signal_number != 0 ? EXIT_SIGNAL_BASE + signal_number : EXIT_BAD_INPUT;
}

/* The bundle shows the run as live from this event on, so `wait` can find it. */
static void detach_once_started(const Event *event, gpointer wants_json)
{
    if (event->kind != EVENT_RUN_STARTED)
        return;
    g_autofree char *name = status_view_run_name(event->run);
    g_autoptr(GString) out = g_string_new(NULL);
    if (*(const gboolean *)wants_json) {
        JsonWriter json = {.out = out, .line_depth = 1};
        json_open_object(&json, NULL);
        json_put_int(&json, "schema", 1);
        json_put_text(&json, "verdict", verdict_name(VERDICT_RUNNING));
        json_put_text(&json, "run", name);
        json_put_text(&json, "bundle", event->run->bundle);
        json_close(&json);
    } else {
        canvas_put(&(Canvas){out}, PAINT_PLAIN, name);
        g_string_append_c(out, '\n');
    }
    (void)cli_print(out, NULL);
    os_keeper_detach();
}

static int keep_detached(const RunRequest *request, const Invocation *invocation, GError **error)
{
    g_autoptr(Run) run = run_plan(request, error);
    if (run == NULL)
        return EXIT_BAD_INPUT;
    gboolean wants_json = invocation->json;
    if (!carry_out(run, &(EventSink){detach_once_started, &wants_json}, error))
        return request->bundle_folder != NULL ? EXIT_BAD_INPUT : EXIT_REFUSED;
    return run_result_exit_code(run->result);
}

static int run_command(const Invocation *invocation, GError **error)
{
    const RunCall *call = run_options_read(invocation, error);
    if (call == NULL)
        return EXIT_BAD_INPUT;
    if (call->dry_run)
        return rehearse(&call->request, invocation, error);
    OsKeeperOptions options = {.attach = call->request.options.attach, .detach = call->detach};
    if (call->watch)
        return cli_keep(&options, keep_watching, &call->request, invocation, error);
    return cli_keep(&options, call->detach ? keep_detached : keep, &call->request, invocation,
                    error);
}

const CliCommand command_run = {
    .name = "run",
    .usage = "[LANE|SUITE|PATH...] [-- ARGS] | -- COMMAND...",
    .summary = "Run the tests, and give the verdict",
    .options = run_option_entries,
    .takes_dashes = TRUE,
    .run = run_command,
};
