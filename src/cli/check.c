#include "cli/command.h"

#include "base/diag.h"
#include "base/escape.h"
#include "base/json_writer.h"
#include "drivers/check.h"
#include "mutation/cuts/cuts.h"

enum {
    MOST_SUITES_SHOWN = 30,
    WIDEST_COMMAND = 60,
};

static SettingsRequest request;

static const GOptionEntry options[] = {
    {"param", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &request.params,
     "Choose a parameter's value, or all", "NAME=VALUE"},
    {"exclude-projects", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.exclude_projects,
     "Leave out the folders that GLOB names", "GLOB"},
    {0},
};

static char *command_of(const Suite *suite)
{
    return suite->run.argv != NULL ? escape_command((const char *const *)suite->run.argv)
                                   : g_strdup(suite->run.shell);
}

static const char *folder_of(const Suite *suite)
{
    const char *path = suite->path != NULL ? suite->path : suite->cwd;
    return path != NULL ? path : ".";
}

static void put_remarks(JsonWriter *json, const GPtrArray *remarks)
{
    for (guint i = 0; i < remarks->len; i++) {
        const CheckRemark *remark = remarks->pdata[i];
        json_open_object(json, NULL);
        json_put_text(json, "suite", remark->suite);
        json_put_text(json, "message", remark->error->message);
        json_put_text(json, "place", diag_place(remark->error));
        json_put_text(json, "hint", diag_next_step(remark->error));
        json_close(json);
    }
}

static void put_suite(JsonWriter *json, const Suite *suite)
{
    g_autofree char *command = command_of(suite);
    json_open_object(json, NULL);
    json_put_text(json, "name", suite->id);
    json_put_text(json, "lane", suite->lane->name);
    json_put_text(json, "runner", suite->runner);
    json_put_text(json, "command", command);
    json_put_text(json, "path", folder_of(suite));
    json_close(json);
}

static void append_json(GString *out, const CheckResult *result)
{
    const Settings *settings = result->settings;
    JsonWriter json = {.out = out, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_bool(&json, "ok", result->problems->len == 0);
    json_put_text(&json, "file", settings != NULL ? settings->file : NULL);
    json_put_text(&json, "root", settings != NULL ? settings->root : NULL);
    json_open_array(&json, "suites");
    for (guint i = 0; settings != NULL && i < settings->suites->len; i++)
        put_suite(&json, settings->suites->pdata[i]);
    json_close(&json);
    json_open_array(&json, "problems");
    put_remarks(&json, result->problems);
    json_close(&json);
    json_open_array(&json, "notes");
    put_remarks(&json, result->notes);
    json_close(&json);
    json_close(&json);
}

static void append_suites(Canvas *canvas, const GPtrArray *suites, guint most)
{
    guint shown = MIN(suites->len, most);
    int width = 0;
    for (guint i = 0; i < shown; i++)
        width = MAX(width, style_width(((const Suite *)suites->pdata[i])->id));
    for (guint i = 0; i < shown; i++) {
        const Suite *suite = suites->pdata[i];
        g_autofree char *command = command_of(suite);
        const char *tool = suite->runner != NULL ? suite->runner : "artifact checks";
        g_autoptr(GString) what = g_string_new(NULL);
        escape_terminal(what,
                        command != NULL ? g_strchomp(g_strdelimit(command, "\n", ' ')) : tool);
        style_fit(what, WIDEST_COMMAND);
        g_string_append(canvas->text, "  ");
        canvas_put_padded(canvas, PAINT_PLAIN, suite->id, width + 2);
        canvas_put(canvas, PAINT_FAINT, what->str);
        if (!g_str_equal(folder_of(suite), ".")) {
            canvas_put(canvas, PAINT_FAINT, "  in ");
            canvas_put(canvas, PAINT_FAINT, folder_of(suite));
        }
        g_string_append_c(canvas->text, '\n');
    }
    if (shown < suites->len)
        g_string_append_printf(canvas->text, "  and %u more; -v shows all\n", suites->len - shown);
}

static void append_summary(Canvas *canvas, const CheckResult *result, gboolean verbose)
{
    const Settings *settings = result->settings;
    append_suites(canvas, settings->suites, verbose ? G_MAXUINT : MOST_SUITES_SHOWN);
    for (guint i = 0; i < result->notes->len; i++) {
        const CheckRemark *note = result->notes->pdata[i];
        g_autofree char *line = note->suite != NULL
                                    ? g_strdup_printf("%s: %s", note->suite, note->error->message)
                                    : g_strdup(note->error->message);
        canvas_put(canvas, PAINT_DOUBT, "note: ");
        canvas_put(canvas, PAINT_PLAIN, line);
        g_string_append_c(canvas->text, '\n');
    }
    if (result->problems->len > 0)
        return;
    canvas_put(canvas, PAINT_GOOD, "ok");
    g_string_append_printf(canvas->text, "  %u suite%s %s ", settings->suites->len,
                           settings->suites->len == 1 ? "" : "s",
                           settings->declares_suites ? "from" : "detected in");
    canvas_put(canvas, PAINT_PLAIN, settings->declares_suites ? settings->file : settings->root);
    g_string_append_c(canvas->text, '\n');
}

static int run(const Invocation *invocation, GError **error)
{
    if (invocation->words[0] != NULL) {
        diag_set(error, "check takes no argument, but was given '%s'", invocation->words[0]);
        diag_next(error, "for another file, use --config FILE");
        return EXIT_BAD_INPUT;
    }
    request.config_file = invocation->config_file;
    g_autoptr(CheckResult) result = check_project(&request);
    cuts_check(result);
    g_autoptr(GString) out = g_string_new(NULL);
    Canvas canvas = {out, style_wants_color(invocation->color)};
    if (invocation->json)
        append_json(out, result);
    else if (result->settings != NULL && !invocation->quiet)
        append_summary(&canvas, result, invocation->verbose);
    if (!cli_print(out, error))
        return EXIT_UNTRUSTED;
    for (guint i = 0; i < result->problems->len; i++)
        cli_print_error(((const CheckRemark *)result->problems->pdata[i])->error);
    return result->problems->len > 0 ? EXIT_BAD_INPUT : EXIT_PASSED;
}

const CliCommand command_check = {
    .name = "check",
    .usage = "",
    .summary = "Validate the configuration, the tools that it needs, and its cuts",
    .options = options,
    .run = run,
};
