#include "cli/command.h"

#include "base/diag.h"
#include "base/json_writer.h"
#include "report/explanations.h"
#include "source/lint/rules.h"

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

typedef struct {
    FindingKind kind;
    const Explanation *explanation;
} Entry;

/* Those of any run, and then those of mutation runs. */
static GArray *list_findings(void)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (FindingCode code = 0; code < FINDING_CODE_COUNT; code++) {
        Entry entry = {*finding_kind(code), explanation_of(code)};
        g_array_append_val(entries, entry);
    }
    for (const MutationExplanation *row = MUTATION_EXPLANATIONS; row->code != NULL; row++) {
        Entry entry = {{row->code, row->severity}, &row->explanation};
        g_array_append_val(entries, entry);
    }
    return entries;
}

static void put_explanation(GString *out, const Entry *entry)
{
    const FindingKind *kind = &entry->kind;
    g_string_append_printf(out, "%s (%s)\n", kind->name, severity_name(kind->severity));
    put_paragraph(out, entry->explanation->meaning);
    put_paragraph(out, entry->explanation->advice);
    if (kind->adjustable)
        g_string_append_printf(out, "\nTo weigh it otherwise: policy: {%s: allow|warn|fail}\n",
                               kind->name);
}

static void put_json(JsonWriter *json, const Entry *entry)
{
    const FindingKind *kind = &entry->kind;
    json_open_object(json, NULL);
    json_put_text(json, "code", kind->name);
    json_put_text(json, "severity", severity_name(kind->severity));
    json_put_bool(json, "adjustable", kind->adjustable);
    json_put_text(json, "meaning", entry->explanation->meaning);
    json_put_text(json, "advice", entry->explanation->advice);
    json_close(json);
}

static void put_rule(GString *out, const Rule *rule)
{
    g_string_append_printf(out, "%s (%s)\n", rule->code, rule->opt_in ? "lint, opt-in" : "lint");
    put_paragraph(out, rule->meaning);
    g_autofree char *advice = g_strdup_printf("What to do: %s.", rule->advice);
    put_paragraph(out, advice);
    g_autofree char *languages = rule_opt_in_languages(rule);
    if (languages[0] != '\0')
        g_string_append_printf(out, "\nTo turn it on for %s: lint: {enable: [%s]}", languages,
                               rule->code);
    g_string_append_printf(out, "\nTo turn it %s: lint: {%s: [%s]}\n", rule->opt_in ? "on" : "off",
                           rule->opt_in ? "enable" : "disable", rule->code);
}

static void put_rule_json(JsonWriter *json, const Rule *rule)
{
    json_open_object(json, NULL);
    json_put_text(json, "code", rule->code);
    json_put_bool(json, "opt_in", rule->opt_in);
    json_put_text(json, "meaning", rule->meaning);
    json_put_text(json, "advice", rule->advice);
    json_close(json);
}

static void put_all(GString *out, const GArray *findings, gboolean as_json)
{
    JsonWriter json = {.out = out, .line_depth = 2};
    if (as_json) {
        json_open_object(&json, NULL);
        json_open_array(&json, "findings");
    }
    for (guint i = 0; i < findings->len; i++) {
        const Entry *entry = &g_array_index(findings, Entry, i);
        if (as_json && i == FINDING_CODE_COUNT) {
            json_close(&json);
            json_open_array(&json, "mutation_findings");
        }
        if (as_json)
            put_json(&json, entry);
        else
            g_string_append_printf(out, "%-23s%-11s%s\n", entry->kind.name,
                                   severity_name(entry->kind.severity),
                                   entry->explanation->meaning);
    }
    if (as_json) {
        json_close(&json);
        json_open_array(&json, "lint_rules");
    }
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        const Rule *rule = rule_get(id);
        if (as_json)
            put_rule_json(&json, rule);
        else
            g_string_append_printf(out, "%-23s%-11s%s\n", rule->code, "lint", rule->meaning);
    }
    while (json.depth > 0)
        json_close(&json);
}

static const Entry *find_entry(const GArray *findings, char *const *words, GError **error)
{
    if (words[1] != NULL) {
        diag_set(error, "explain takes one code");
        diag_next(error, "with none, it lists them all");
        return NULL;
    }
    g_autofree const char **known = g_new0(const char *, findings->len + RULE_COUNT + 1);
    for (guint i = 0; i < findings->len; i++) {
        const Entry *entry = &g_array_index(findings, Entry, i);
        if (g_ascii_strcasecmp(entry->kind.name, words[0]) == 0)
            return entry;
        known[i] = entry->kind.name;
    }
    for (RuleId id = 0; id < RULE_COUNT; id++)
        known[findings->len + id] = rule_get(id)->code;
    diag_set(error, "unknown finding '%s'", words[0]);
    diag_suggest(error, words[0], known);
    return NULL;
}

static int run(const Invocation *invocation, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GArray) findings = list_findings();
    const Entry *entry = NULL;
    RuleId id = 0;
    gboolean is_rule =
        g_strv_length(invocation->words) == 1 && rule_find(invocation->words[0], &id, NULL);
    if (invocation->words[0] == NULL)
        put_all(out, findings, invocation->json);
    else if (is_rule && invocation->json)
        put_rule_json(&(JsonWriter){.out = out, .line_depth = 1}, rule_get(id));
    else if (is_rule)
        put_rule(out, rule_get(id));
    else if ((entry = find_entry(findings, invocation->words, error)) == NULL)
        return EXIT_BAD_INPUT;
    else if (invocation->json)
        put_json(&(JsonWriter){.out = out, .line_depth = 1}, entry);
    else
        put_explanation(out, entry);
    return cli_print(out, error) ? EXIT_PASSED : EXIT_UNTRUSTED;
}

const CliCommand command_explain = {
    .name = "explain",
    .usage = "[CODE]",
    .summary = "Say what a finding means, and what to do about it",
    .run = run,
};
