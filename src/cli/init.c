#include "cli/command.h"

#include "base/diag.h"
#include "base/json_writer.h"
#include "drivers/init.h"

static char **exclude_projects;

static const GOptionEntry options[] = {
    {"exclude-projects", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &exclude_projects,
     "Leave out the folders that GLOB names", "GLOB"},
    {0},
};

static void append_json(GString *out, const Settings *settings)
{
    JsonWriter json = {.out = out, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_text(&json, "file", settings->file);
    json_open_array(&json, "suites");
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        json_open_object(&json, NULL);
        json_put_text(&json, "name", suite->name);
        json_put_text(&json, "runner", suite->runner);
        json_put_optional_text(&json, "path", suite->path != NULL ? suite->path : suite->cwd);
        json_close(&json);
    }
    json_close(&json);
    json_put_texts(&json, "notes", settings->notes);
    json_close(&json);
}

static void append_words(GString *out, const Settings *settings)
{
    Canvas canvas = {.text = out};
    g_string_append(out, "wrote ");
    canvas_put(&canvas, PAINT_PLAIN, settings->file);
    g_string_append_printf(out, " with %u suite%s:", settings->suites->len,
                           settings->suites->len == 1 ? "" : "s");
    for (guint i = 0; i < settings->suites->len; i++) {
        g_string_append(out, i > 0 ? ", " : " ");
        canvas_put(&canvas, PAINT_PLAIN, ((const Suite *)settings->suites->pdata[i])->name);
    }
    for (guint i = 0; i < settings->notes->len; i++) {
        g_string_append(out, "\nnote: ");
        canvas_put(&canvas, PAINT_PLAIN, settings->notes->pdata[i]);
    }
    g_string_append(out, "\nnext: proctor run\n");
}

static int run(const Invocation *invocation, GError **error)
{
    if (invocation->words[0] != NULL) {
        diag_set(error, "init takes no argument, but was given '%s'", invocation->words[0]);
        diag_next(error, "for another folder, use -C DIR");
        return EXIT_BAD_INPUT;
    }
    g_autoptr(Settings) settings = init_project(invocation->config_file, exclude_projects, error);
    if (settings == NULL)
        return EXIT_BAD_INPUT;
    g_autoptr(GString) out = g_string_new(NULL);
    if (invocation->json)
        append_json(out, settings);
    else if (!invocation->quiet)
        append_words(out, settings);
    return cli_print(out, error) ? EXIT_PASSED : EXIT_UNTRUSTED;
}

const CliCommand command_init = {
    .name = "init",
    .usage = "",
    .summary = "Detect the project's suites, and write proctor.yaml",
    .options = options,
    .run = run,
};
