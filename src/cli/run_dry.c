#include "cli/run_dry.h"

#include "base/escape.h"
#include "base/json_writer.h"
#include "cli/command.h"
#include "engine/dry_run.h"

static void write_json(GString *out, const GPtrArray *rehearsals)
{
    JsonWriter json = {.out = out, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", 1);
    guint first = 0;
    if (rehearsals->len > 0 && ((const Rehearsal *)rehearsals->pdata[0])->suite == NULL)
        json_put_texts(&json, "build", ((const Rehearsal *)rehearsals->pdata[first++])->commands);
    json_open_array(&json, "suites");
    for (guint i = first; i < rehearsals->len; i++) {
        const Rehearsal *rehearsal = rehearsals->pdata[i];
        json_open_object(&json, NULL);
        json_put_text(&json, "name", rehearsal->suite->id);
        json_put_text(&json, "lane", rehearsal->suite->lane->name);
        json_put_texts(&json, "commands", rehearsal->commands);
        json_put_texts(&json, "notes", rehearsal->notes);
        json_close(&json);
    }
    json_close(&json);
    json_close(&json);
}

static void write_items(GString *out, const char *mark, const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++) {
        g_auto(GStrv) lines = g_strsplit(texts->pdata[i], "\n", -1);
        for (char **line = lines; *line != NULL; line++) {
            g_string_append_printf(out, "  %s ", line == lines ? mark : " ");
            escape_terminal(out, *line);
            g_string_append_c(out, '\n');
        }
    }
}

static void write_text(GString *out, const GPtrArray *rehearsals)
{
    for (guint i = 0; i < rehearsals->len; i++) {
        const Rehearsal *rehearsal = rehearsals->pdata[i];
        const Suite *suite = rehearsal->suite;
        g_autofree char *heading =
            suite != NULL ? g_strdup_printf("%s  (lane %s)", suite->id, suite->lane->name)
                          : g_strdup("build");
        escape_terminal(out, heading);
        g_string_append_c(out, '\n');
        write_items(out, "$", rehearsal->commands);
        write_items(out, "#", rehearsal->notes);
    }
    g_string_append(out, "\ndry run: nothing was run\n");
}

gboolean run_dry_print(const Run *run, gboolean json, GError **error)
{
    g_autoptr(GPtrArray) rehearsals =
        dry_run(run->settings, run->plan, &run->request->options, error);
    if (rehearsals == NULL)
        return FALSE;
    g_autoptr(GString) out = g_string_new(NULL);
    (json ? write_json : write_text)(out, rehearsals);
    return cli_print(out, error);
}
