#include "report/console.h"

#include "report/closing.h"
#include "report/formats.h"
#include "report/github.h"
#include "report/outlet.h"
#include "report/progress.h"
#include "report/relay.h"
#include "report/roll.h"

enum {
    /* CI services end a job that stays silent. */
    LONGEST_SILENCE_US = 60 * G_USEC_PER_SEC,
    LAST_PATIENCE_MS = 60 * 1000,
    INTERRUPTED_PATIENCE_MS = 1000,
};

static const char ERASE_LINE[] = "\r\033[K";

struct Console {
    ConsoleOptions options;
    Outlet out;
    Outlet err;
    Outlet *live;  /* Where text for people goes. */
    Canvas canvas; /* That text, during one event. */
    gboolean redraws;
    gboolean progress_is_drawn;
    gboolean has_spoken;
    gint64 spoke_at_us;
    int patience_ms;

    Progress *progress;
    Relay *relay;
    Roll *roll; /* NULL until the suites are known. */
};

Console *console_new(const ConsoleOptions *options)
{
    Console *console = g_new0(Console, 1);
    console->options = *options;
    console->out = (Outlet){.stream = OS_STDOUT, .held = g_string_new(NULL)};
    console->err = (Outlet){.stream = OS_STDERR, .held = g_string_new(NULL)};
    console->live = options->json ? &console->err : &console->out;
    console->canvas.text = g_string_new(NULL);
    console->canvas.color = !options->json && style_wants_color(options->color);
    console->redraws =
        !options->json && !options->quiet && !options->attached && style_is_terminal();
    console->spoke_at_us = g_get_monotonic_time();
    console->patience_ms = -1;
    console->progress = progress_new();
    console->relay = relay_new(&console->canvas);
    return console;
}

void console_free(Console *console)
{
    if (console == NULL)
        return;
    g_string_free(console->out.held, TRUE);
    g_string_free(console->err.held, TRUE);
    g_string_free(console->canvas.text, TRUE);
    progress_free(console->progress);
    relay_free(console->relay);
    roll_free(console->roll);
    g_free(console);
}

static gboolean shows_suites(const Console *console)
{
    return !console->options.json && !console->options.quiet;
}

static void erase_progress(Console *console)
{
    if (console->progress_is_drawn)
        g_string_append(console->out.held, ERASE_LINE);
    console->progress_is_drawn = FALSE;
}

static void speak(Console *console)
{
    GString *text = console->canvas.text;
    if (text->len == 0)
        return;
    erase_progress(console);
    g_string_append_len(console->live->held, text->str, (gssize)text->len);
    g_string_truncate(text, 0);
    outlet_offer(console->live);
    console->has_spoken = TRUE;
    console->spoke_at_us = g_get_monotonic_time();
}

/* On standard error, so that standard output does not depend on how long things took. */
static void explain_wait(Console *console)
{
    const char *activity = progress_take_long_activity(console->progress);
    if (activity != NULL && !console->redraws && !console->options.quiet) {
        canvas_put(&(Canvas){console->err.held}, PAINT_PLAIN, activity);
        g_string_append(console->err.held, "...\n");
    }
    outlet_offer(&console->err);
}

static void show_progress(Console *console)
{
    outlet_offer(&console->out);
    gboolean is_overdue = shows_suites(console) && !console->options.attached &&
                          g_get_monotonic_time() - console->spoke_at_us > LONGEST_SILENCE_US;
    if (console->out.held->len > 0 || !(console->redraws || is_overdue))
        return;
    g_autoptr(GString) line = progress_line(console->progress);
    if (!console->redraws) {
        g_string_append_printf(console->canvas.text, "%s\n", line->str);
        return;
    }
    style_fit(line, os_terminal_width(OS_STDOUT) - 1);
    g_string_append_printf(console->out.held, "%s%s", ERASE_LINE, line->str);
    console->progress_is_drawn = TRUE;
    outlet_offer(&console->out);
}

static void learn_suites(Console *console, const GPtrArray *suite_ids)
{
    if (console->roll != NULL || suite_ids == NULL ||
        !(shows_suites(console) || console->options.verbose))
        return;
    console->roll = roll_new(&console->canvas, suite_ids, console->options.verbose);
    if (suite_ids->len > 1)
        relay_label_lines(console->relay, roll_name_width(console->roll));
}

static void relay_output(Console *console, const Event *event)
{
    const char *source = event->suite_id != NULL ? event->suite_id : "";
    if (outlet_make_room(console->live))
        relay_add(console->relay, source, event->text, event->length);
    else
        relay_skip(console->relay, source, event->length);
}

static gboolean is_clean_pass(const RunResult *run)
{
    g_autoptr(GPtrArray) findings = failures_findings(run, SEVERITY_WARNING);
    return run->verdict == VERDICT_PASSED && findings->len == 0;
}

static void finish_roll(Console *console, const RunResult *run)
{
    g_autoptr(GPtrArray) suite_ids = g_ptr_array_new();
    for (guint i = 0; i < run->suites->len; i++)
        g_ptr_array_add(suite_ids, ((const SuiteResult *)run->suites->pdata[i])->id);
    learn_suites(console, suite_ids);
    roll_finish(console->roll, run);
}

static void finish(Console *console, const RunResult *run)
{
    const ConsoleOptions *options = &console->options;
    if (run->verdict == VERDICT_INTERRUPTED && console->patience_ms >= 0)
        console->patience_ms = INTERRUPTED_PATIENCE_MS;
    relay_finish_all(console->relay);
    if (options->json) {
        OutFile *document = out_file_in_memory();
        summary_json_write(document, run);
        g_string_append_len(console->out.held, document->text->str, (gssize)document->text->len);
        out_file_close(document, NULL);
        outlet_offer(&console->out);
        return;
    }
    if (shows_suites(console))
        finish_roll(console, run);
    else if (is_clean_pass(run))
        return;
    ClosingDepth depth = options->quiet ? CLOSING_BRIEF : CLOSING_USUAL;
    closing_put(&console->canvas, run, options->verbose ? CLOSING_FULL : depth,
                console->has_spoken || console->canvas.text->len > 0);
}

/* A summary page that cannot be written takes nothing from the verdict or the evidence. */
static void tell_ci_service(Console *console, const RunResult *run)
{
    g_autoptr(GError) error = NULL;
    github_annotate(console->err.held, run);
    if (!github_summarize(run, &error)) {
        g_string_append(console->err.held, "note: ");
        canvas_put(&(Canvas){console->err.held}, PAINT_PLAIN, error->message);
        g_string_append_c(console->err.held, '\n');
    }
}

void console_handle(const Event *event, gpointer data)
{
    Console *console = data;
    progress_follow(console->progress, event);
    switch (event->kind) {
    case EVENT_RUN_STARTED:
    case EVENT_REPLANNED:
        g_clear_pointer(&console->roll, roll_free);
        learn_suites(console, event->planned);
        break;
    case EVENT_ACTIVITY:
    case EVENT_SUITE_STARTED:
        /* A process that runs suites holds signals back, so it must not wait for ever. */
        console->patience_ms = LAST_PATIENCE_MS;
        break;
    case EVENT_OUTPUT:
        if (console->options.verbose)
            relay_output(console, event);
        break;
    case EVENT_SUITE_FINISHED:
        relay_finish(console->relay, event->suite->id);
        if (shows_suites(console) && console->roll != NULL)
            roll_add(console->roll, event->suite);
        break;
    case EVENT_TICK:
        explain_wait(console);
        show_progress(console);
        break;
    case EVENT_RUN_FINISHED:
        finish(console, event->run);
        if (!console->options.replays)
            tell_ci_service(console, event->run);
        break;
    }
    speak(console);
}

gboolean console_flush(Console *console, GError **error)
{
    erase_progress(console);
    /* Standard error gets nothing that the bundle lacks. */
    outlet_drain(&console->err, console->patience_ms, NULL);
    return outlet_drain(&console->out, console->patience_ms, error);
}
