#include "cli/manual.h"

#include "cli/command.h"
#include "config/keys.h"
#include "report/explanations.h"
#include "runners/runner.h"
#include "source/lint/rules.h"

static const char *const statuses[][2] = {
    {"0", "Passed. There may be warnings."},
    {"1", "Failed: there is evidence that something is wrong."},
    {"2", "A bad command line, configuration or input file."},
    {"3", "Untrusted: nothing failed, but the evidence for a pass is missing."},
    {"4", "Refused: a precondition did not hold, so no test ran."},
    {"75", "The wait ended while the run goes on."},
    {"128+n", "Interrupted by signal n, after cleaning up."},
};

/* The leading escape keeps a dot or a quote from starting a request. */
static void put_line(GString *out, const char *text)
{
    g_autoptr(GString) line = g_string_new(text);
    g_string_replace(line, "\\", "\\e", 0);
    g_string_replace(line, "-", "\\-", 0);
    g_string_replace(line, "`", "", 0);
    g_string_append_printf(out, "\\&%s\n", line->str);
}

static void put_item(GString *out, const char *term, const char *text)
{
    g_string_append(out, ".TP\n.B\n");
    put_line(out, term);
    put_line(out, text);
}

static void put_options(GString *out, const GOptionEntry *entry)
{
    for (; entry != NULL && entry->long_name != NULL; entry++) {
        g_autoptr(GString) term = g_string_new(NULL);
        if (entry->short_name != '\0')
            g_string_printf(term, "-%c, ", entry->short_name);
        g_string_append_printf(term, "--%s", entry->long_name);
        if (entry->arg_description != NULL)
            g_string_append_printf(term, " %s", entry->arg_description);
        if (!(entry->flags & G_OPTION_FLAG_HIDDEN))
            put_item(out, term->str, entry->description);
    }
}

static void put_keys(GString *out, const char *heading, const Key *key)
{
    g_string_append_printf(out, ".SS %s\n", heading);
    for (; key->name != NULL; key++)
        put_item(out, key->name, key->description);
}

void manual_write(GString *out)
{
    g_string_append(out, ".TH PROCTOR 1 \"\" \"proctor " PROCTOR_VERSION "\"\n.ad l\n.nh\n"
                         ".SH NAME\n"
                         "proctor \\- run test suites, and give a verdict that can be trusted\n"
                         ".SH SYNOPSIS\n.B proctor\n.RI [ OPTION ...]\n.I COMMAND\n.SH OPTIONS\n");
    put_options(out, cli_global_options());
    g_string_append(out, ".SH COMMANDS\n");
    for (const CliCommand *const *command = cli_commands(); *command != NULL; command++) {
        g_autofree char *usage = g_strconcat((*command)->name, " ", (*command)->usage, NULL);
        g_string_append(out, ".SS\n");
        put_line(out, usage);
        put_line(out, (*command)->summary);
        put_options(out, (*command)->options);
    }
    g_string_append(out, ".SH CONFIGURATION\nproctor looks for proctor.yaml here and above.\n");
    put_keys(out, "At the top", top_keys);
    put_keys(out, "On a lane", lane_keys);
    put_keys(out, "On a suite, a lane or the defaults", suite_keys);
    g_string_append(out, ".SH RUNNERS\n");
    for (const Runner *const *runner = runner_all(); *runner != NULL; runner++)
        put_item(out, (*runner)->name, (*runner)->summary);
    g_string_append(out, ".SH FINDINGS\n");
    for (FindingCode code = 0; code < FINDING_CODE_COUNT; code++)
        put_item(out, finding_kind(code)->name, explanation_of(code)->meaning);
    for (const MutationExplanation *row = MUTATION_EXPLANATIONS; row->code != NULL; row++)
        put_item(out, row->code, row->explanation.meaning);
    g_string_append(out, ".SH LINT RULES\n");
    for (RuleId id = 0; id < RULE_COUNT; id++)
        put_item(out, rule_get(id)->code, rule_get(id)->meaning);
    g_string_append(out, ".SH EXIT STATUS\n");
    for (gsize i = 0; i < G_N_ELEMENTS(statuses); i++)
        put_item(out, statuses[i][0], statuses[i][1]);
}
