#include "cli/completion.h"

#include "cli/command.h"
#include "cli/options.h"
#include "config/detect.h"
#include "report/explanations.h"
#include "results/results.h"
#include "runners/runner.h"
#include "source/lint/rules.h"
#include "store/bundle.h"
#include "tree/path.h"

#include <glib/gstdio.h>
#include <string.h>

typedef struct {
    GString *out;
    const char *typed;
    GHashTable *offered;
    const CliCommand *command;
    const GOptionEntry *awaiting; /* NULL, or the option whose value is being typed. */
    SettingsRequest request;
} Completion;

static void offer(Completion *completion, const char *word)
{
    if (g_str_has_prefix(word, completion->typed) && strchr(word, '\n') == NULL &&
        g_hash_table_add(completion->offered, g_strdup(word)))
        g_string_append_printf(completion->out, "%s\n", word);
}

static void offer_all(Completion *completion, const char *const *words)
{
    for (; *words != NULL; words++)
        offer(completion, *words);
}

static void offer_options(Completion *completion, const GOptionEntry *entry)
{
    for (; entry != NULL && entry->long_name != NULL; entry++) {
        g_autofree char *option = g_strconcat("--", entry->long_name, NULL);
        if (!(entry->flags & G_OPTION_FLAG_HIDDEN))
            offer(completion, option);
    }
}

static void offer_suites(Completion *completion)
{
    g_autoptr(Settings) settings = settings_load(&completion->request, NULL);
    if (settings == NULL || !settings_detect(settings, NULL))
        return;
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        offer(completion, suite->lane->name);
        offer(completion, suite->group);
        offer(completion, suite->name);
    }
}

static void offer_selections(Completion *completion)
{
    g_autoptr(Settings) settings = settings_load(&completion->request, NULL);
    if (settings == NULL)
        return;
    g_autofree gpointer *names = g_hash_table_get_keys_as_array(settings->selections, NULL);
    offer_all(completion, (const char *const *)names);
}

static void offer_runs(Completion *completion)
{
    g_autofree char *root = settings_find_root(completion->request.config_file);
    g_autoptr(GPtrArray) folders = bundle_list(root);
    offer(completion, "latest");
    for (guint i = 0; i < folders->len; i++)
        offer(completion, path_name(folders->pdata[i]));
}

static void offer_rules(Completion *completion)
{
    for (RuleId id = 0; id < RULE_COUNT; id++)
        offer(completion, rule_get(id)->code);
}

static void offer_findings(Completion *completion)
{
    offer_rules(completion);
    for (FindingCode code = 0; code < FINDING_CODE_COUNT; code++)
        offer(completion, finding_kind(code)->name);
    for (const MutationExplanation *row = MUTATION_EXPLANATIONS; row->code != NULL; row++)
        offer(completion, row->code);
}

static void offer_runners(Completion *completion)
{
    for (const Runner *const *runner = runner_all(); *runner != NULL; runner++)
        offer(completion, (*runner)->name);
}

static void offer_formats(Completion *completion)
{
    offer_all(completion, results_format_names());
}

static void offer_modes(Completion *completion)
{
    offer_all(completion, WORKSPACE_MODE_NAMES);
}

static void offer_colors(Completion *completion)
{
    offer_all(completion, (const char *const[]){"auto", "always", "never", NULL});
}

typedef struct {
    const char *name;
    void (*offer)(Completion *completion);
} Source;

static const Source option_values[] = {
    {"color", offer_colors},    {"format", offer_formats},    {"runner", offer_runners},
    {"workspace", offer_modes}, {"select", offer_selections}, {"rule", offer_rules},
    {"enable", offer_rules},    {"disable", offer_rules},     {NULL},
};

/* By the word that stands for them in a command's usage. */
static const Source placeholders[] = {
    {"SUITE", offer_suites},
    {"RUN", offer_runs},
    {"CODE", offer_findings},
    {NULL},
};

static void offer_from(Completion *completion, const Source *source, const char *name)
{
    for (; source->name != NULL; source++) {
        if (strcmp(source->name, name) == 0)
            source->offer(completion);
    }
}

/* In a usage, a word in lower case stands for itself. */
static void offer_arguments(Completion *completion)
{
    g_auto(GStrv) words = g_strsplit_set(completion->command->usage, " []|.", -1);
    for (char **word = words; *word != NULL; word++) {
        if (g_ascii_islower(**word))
            offer(completion, *word);
        else
            offer_from(completion, placeholders, *word);
    }
}

static const GOptionEntry *option_before_value(const Completion *completion, const char *word)
{
    const GOptionEntry *own = completion->command != NULL ? completion->command->options : NULL;
    const GOptionEntry *entry = own != NULL ? options_awaiting_value(own, word) : NULL;
    return entry != NULL ? entry : options_awaiting_value(cli_global_options(), word);
}

static void follow(Completion *completion, const char *word)
{
    const GOptionEntry *option = g_steal_pointer(&completion->awaiting);
    if (option == NULL && word[0] == '-')
        completion->awaiting = option_before_value(completion, word);
    else if (option == NULL && completion->command == NULL)
        completion->command = cli_find_command(word, NULL);
    else if (option != NULL && strcmp(option->long_name, "config") == 0)
        completion->request.config_file = word;
    else if (option != NULL && option->short_name == 'C')
        (void)g_chdir(word);
}

void completion_write(GString *out, char *const *words)
{
    g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Completion completion = {.out = out, .offered = offered};
    for (; words[0] != NULL && words[1] != NULL; words++) {
        if (strcmp(*words, "--") == 0)
            return;
        follow(&completion, *words);
    }
    completion.typed = *words != NULL ? *words : "";
    if (completion.awaiting != NULL) {
        offer_from(&completion, option_values, completion.awaiting->long_name);
    } else if (completion.typed[0] == '-') {
        offer_options(&completion, completion.command != NULL ? completion.command->options : NULL);
        offer_options(&completion, cli_global_options());
    } else if (completion.command != NULL) {
        offer_arguments(&completion);
    } else {
        for (const CliCommand *const *command = cli_commands(); *command != NULL; command++)
            offer(&completion, (*command)->name);
    }
}
