#include "mutation/inquiry_view.h"

#include "base/escape.h"
#include "base/units.h"
#include "report/github.h"
#include "report/mutation.h"
#include "report/phrase.h"

enum {
    INQUIRY_SCHEMA = 1,
    LONGEST_SUMMARY_BYTES = 200000,
};

void inquiry_put_verdict(Canvas *canvas, const MutationResult *result, const char *tally)
{
    mutation_put_remarks(canvas, result);
    g_autofree char *verdict = g_ascii_strup(verdict_name(result->verdict), -1);
    g_autofree char *duration = units_format_duration(result->duration_us);
    canvas_put(canvas, style_of_verdict(result->verdict), verdict);
    g_string_append(canvas->text, "  ");
    canvas_put(canvas, PAINT_PLAIN, tally);
    if (result->duration_us > 0)
        g_string_append_printf(canvas->text, " in %s", duration);
    g_string_append_c(canvas->text, '\n');
}

void inquiry_open_json(JsonWriter *json, const MutationResult *result, int exit_code)
{
    json_open_object(json, NULL);
    json_put_int(json, "schema", INQUIRY_SCHEMA);
    if (exit_code >= 0) {
        json_put_text(json, "verdict", verdict_name(result->verdict));
        json_put_int(json, "exit_code", exit_code);
        json_put_seconds(json, "duration_s", result->duration_us);
    }
    mutation_json_remarks(json, result);
}

void inquiry_annotate(GString *out, const char *command, const char *root,
                      const MutationResult *result, const MutationResult *faults, const char *text)
{
    guint first = MIN(result->findings->len, GITHUB_MOST_OF_A_LEVEL);
    mutation_annotate_findings(out, result, root, first);
    mutation_annotate_findings(out, faults, root, GITHUB_MOST_OF_A_LEVEL - first);
    g_autofree char *verdict = phrase_verdict(result->verdict);
    g_autofree char *abridged = phrase_abridged(text, LONGEST_SUMMARY_BYTES);
    g_autoptr(GString) page = g_string_new(NULL);
    g_string_append_printf(page, "## proctor %s: %s\n\n", command, verdict);
    escape_markdown_block(page, abridged);
    /* The terminal says the same, so a failure loses nothing. */
    github_add_summary(page, NULL);
}
