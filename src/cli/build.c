#include "drivers/build.h"

#include "base/units.h"
#include "cli/keeping.h"
#include "cli/run_options.h"
#include "report/closing.h"
#include "report/formats.h"

static RunRequest wanted = {.options = {.retries = -1, .repeat = 1}};
static char *lock_wait;

static const GOptionEntry options[] = {
    {"param", 'p', 0, G_OPTION_ARG_STRING_ARRAY, &wanted.settings.params,
     "Choose a parameter's value, or all of them", "NAME=VALUE"},
    {"lock-wait", 0, 0, G_OPTION_ARG_STRING, &lock_wait,
     "Wait up to TIME for another run (default: 10m)", "TIME"},
    {0},
};

static void show_progress(const Event *event, gpointer console)
{
    if (event->kind == EVENT_ACTIVITY || event->kind == EVENT_OUTPUT || event->kind == EVENT_TICK)
        console_handle(event, console);
}

static void put_success(Canvas *canvas, const RunResult *result)
{
    for (guint i = 0; i < result->notes->len; i++) {
        g_string_append(canvas->text, "  note: ");
        canvas_put(canvas, PAINT_PLAIN, result->notes->pdata[i]);
        g_string_append_c(canvas->text, '\n');
    }
    g_autofree char *duration = units_format_duration(result->duration_us);
    canvas_put(canvas, PAINT_GOOD, "BUILT");
    g_string_append_printf(canvas->text, "  in %s\n", duration);
}

static gboolean print_result(const Invocation *invocation, const RunResult *result, GError **error)
{
    OutFile *answer = out_file_in_memory();
    Canvas canvas = {answer->text, style_wants_color(invocation->color)};
    if (invocation->json)
        summary_json_write(answer, result);
    else if (result->verdict != VERDICT_PASSED)
        closing_put(&canvas, result, CLOSING_USUAL, FALSE);
    else if (!invocation->quiet)
        put_success(&canvas, result);
    gboolean printed = cli_print(answer->text, error);
    out_file_close(answer, NULL);
    return printed;
}

static int keep(const RunRequest *request, const Invocation *invocation, GError **error)
{
    g_autoptr(Run) run = build_plan(request, error);
    if (run == NULL)
        return EXIT_BAD_INPUT;
    ConsoleOptions console_options = cli_console_options(invocation);
    g_autoptr(Console) console = console_new(&console_options);
    if (!build_carry_out(run, &(EventSink){show_progress, console}, error))
        return EXIT_REFUSED;
    int code = run_result_exit_code(run->result);
    gboolean printed =
        console_flush(console, error) && print_result(invocation, run->result, error);
    return printed || code != EXIT_PASSED ? code : EXIT_UNTRUSTED;
}

static int run(const Invocation *invocation, GError **error)
{
    wanted.settings.config_file = invocation->config_file;
    wanted.words = invocation->words;
    if (!run_options_read_lock_wait(lock_wait, &wanted.options, error))
        return EXIT_BAD_INPUT;
    return cli_keep(&(OsKeeperOptions){0}, keep, &wanted, invocation, error);
}

const CliCommand command_build = {
    .name = "build",
    .usage = "[LANE|SUITE...]",
    .summary = "Build, and stamp the build for `run --no-build`",
    .options = options,
    .run = run,
};
