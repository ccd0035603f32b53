#include "cli/command.h"

#include "base/diag.h"
#include "base/json_writer.h"
#include "report/explanations.h"

#include <string.h>

enum {
    WIDTH = 80
};

static void put_paragraph(GString *out, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    gsize column = 0;
    for (char **word = words; *word != NULL; word++) {
        gboolean starts_line = column == 0 || column + 1 + strlen(*word) > WIDTH;
        g_string_append_printf(out, "%s%s", starts_line ? "\n" : " ", *word);
        column = (starts_line ? 0 : column + 1) + strlen(*word);
    }
    g_string_append_c(out, '\n');
}

static void put_explanation(GString *out, FindingCode code)
{
    const FindingKind *kind = finding_kind(code);
    g_string_append_printf(out, "%s (%s)\n", kind->name, severity_name(kind->severity));
    put_paragraph(out, explanation_of(code)->meaning);
    put_paragraph(out, explanation_of(code)->advice);
    if (kind->adjustable)
        g_string_append_printf(out, "\nTo weigh it otherwise: policy: {%s: allow|warn|fail}\n",
                               kind->name);
}

static void put_json(JsonWriter *json, FindingCode code)
{
    const FindingKind *kind = finding_kind(code);
    json_open_object(json, NULL);
    json_put_text(json, "code", kind->name);
    json_put_text(json, "severity", severity_name(kind->severity));
    json_put_bool(json, "adjustable", kind->adjustable);
    json_put_text(json, "meaning", explanation_of(code)->meaning);
    json_put_text(json, "advice", explanation_of(code)->advice);
    json_close(json);
}

static void put_all(GString *out, gboolean as_json)
{
    JsonWriter json = {.out = out, .line_depth = 2};
    if (as_json) {
        json_open_object(&json, NULL);
        json_open_array(&json, "findings");
    }
    for (FindingCode code = 0; code < FINDING_CODE_COUNT; code++) {
        const FindingKind *kind = finding_kind(code);
        if (as_json)
            put_json(&json, code);
        else
            g_string_append_printf(out, "%-23s%-11s%s\n", kind->name, severity_name(kind->severity),
                                   explanation_of(code)->meaning);
    }
    while (json.depth > 0)
        json_close(&json);
}

static gboolean find_code(char *const *words, FindingCode *code, GError **error)
{
    if (words[1] != NULL) {
        diag_set(error, "explain takes one code");
        return diag_next(error, "with none, it lists them all");
    }
    if (finding_code_from_name(words[0], code))
        return TRUE;
    const char *known[FINDING_CODE_COUNT + 1] = {NULL};
    for (FindingCode each = 0; each < FINDING_CODE_COUNT; each++)
        known[each] = finding_kind(each)->name;
    diag_set(error, "unknown finding '%s'", words[0]);
    return diag_suggest(error, words[0], known);
}

static int run(const Invocation *invocation, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    FindingCode code = 0;
    if (invocation->words[0] == NULL)
        put_all(out, invocation->json);
    else if (!find_code(invocation->words, &code, error))
        return EXIT_BAD_INPUT;
    else if (invocation->json)
        put_json(&(JsonWriter){.out = out, .line_depth = 1}, code);
    else
        put_explanation(out, code);
    return cli_print(out, error) ? EXIT_PASSED : EXIT_UNTRUSTED;
}

const CliCommand command_explain = {
    .name = "explain",
    .usage = "[CODE]",
    .summary = "Say what a finding means, and what to do about it",
    .run = run,
};
