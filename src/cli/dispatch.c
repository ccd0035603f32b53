#include "cli/dispatch.h"

#include "base/diag.h"
#include "base/escape.h"
#include "cli/command.h"
#include "cli/options.h"
#include "journal/journal.h"
#include "model/result.h"
#include "os/terminal.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

static Invocation invocation;
static char *folder;
static char *color;
static gboolean wants_help;
static gboolean wants_version;

static const GOptionEntry global_options[] = {
    {"directory", 'C', 0, G_OPTION_ARG_FILENAME, &folder, "Work as if started in DIR", "DIR"},
    {"config", 0, 0, G_OPTION_ARG_FILENAME, &invocation.config_file,
     "Read FILE instead of proctor.yaml", "FILE"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &invocation.json, "Print the result as one JSON document"},
    {"verbose", 'v', 0, G_OPTION_ARG_NONE, &invocation.verbose, "Stream the suites' output"},
    {"quiet", 'q', 0, G_OPTION_ARG_NONE, &invocation.quiet, "Print only what needs attention"},
    {"color", 0, 0, G_OPTION_ARG_STRING, &color, "Use colour: auto, always or never", "WHEN"},
    {"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this help"},
    {"version", 0, 0, G_OPTION_ARG_NONE, &wants_version, "Show the version"},
    {0},
};

const GOptionEntry *cli_global_options(void)
{
    return global_options;
}

gboolean cli_print(const GString *text, GError **error)
{
    size_t written;
    int failure = os_terminal_write(OS_STDOUT, text->str, text->len, -1, &written);
    if (failure == 0)
        return TRUE;
    diag_set_errno(error, failure, "cannot write to standard output");
    return diag_next(error, "free some space, or let the reader of the pipe take all of it");
}

static void append_error_line(GString *out, const char *label, const char *text)
{
    if (text == NULL)
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_string_append_printf(out, "%6s ", line == lines ? label : "");
        escape_terminal(out, *line);
        g_string_append_c(out, '\n');
    }
}

void cli_print_error(const GError *error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    append_error_line(out, "error:", error->message);
    append_error_line(out, "at:", diag_place(error));
    append_error_line(out, "next:", diag_next_step(error));
    size_t written;
    os_terminal_write(OS_STDERR, out->str, out->len, 5000, &written);
}

void cli_recover_journals(void)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    if (!journal_recover(FALSE, notes, &error))
        cli_print_error(error);
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < notes->len; i++)
        append_error_line(out, "note:", notes->pdata[i]);
    size_t written;
    os_terminal_write(OS_STDERR, out->str, out->len, 5000, &written);
}

const CliCommand *cli_find_command(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const CliCommand *const *command = cli_commands(); *command != NULL; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        g_ptr_array_add(names, (gpointer)(*command)->name);
    }
    g_ptr_array_add(names, NULL);
    diag_set(error, "unknown command '%s'", name);
    diag_suggest(error, name, (const char *const *)names->pdata);
    return NULL;
}

static char *describe_program(void)
{
    GString *text = g_string_new("Runs test suites, and gives a verdict that can be trusted.\n\n"
                                 "Commands (add --help to one for its options):");
    for (const CliCommand *const *command = cli_commands(); *command != NULL; command++)
        g_string_append_printf(text, "\n  %-12s%s", (*command)->name, (*command)->summary);
    return g_string_free(text, FALSE);
}

static Options *options_for(const CliCommand *command)
{
    if (command == NULL) {
        g_autofree char *summary = describe_program();
        g_set_prgname("proctor");
        return options_new(global_options, NULL, "COMMAND", summary);
    }
    g_autofree char *name = g_strconcat("proctor ", command->name, NULL);
    g_set_prgname(name);
    return options_new(global_options, command->options, command->usage, command->summary);
}

static int print_about(Options *options, GError **error)
{
    g_autofree char *help = wants_version ? NULL : options_help(options);
    g_autoptr(GString) text = g_string_new(help != NULL ? help : "proctor " PROCTOR_VERSION "\n");
    g_string_replace(text, "Application Options:", "Options:", 1);
    return cli_print(text, error) ? EXIT_PASSED : EXIT_UNTRUSTED;
}

static gboolean apply_global_options(GError **error)
{
    static const char *const choices[] = {
        [COLOR_AUTO] = "auto", [COLOR_ALWAYS] = "always", [COLOR_NEVER] = "never", NULL};
    while (color != NULL && g_ascii_strcasecmp(choices[invocation.color], color) != 0) {
        if (choices[++invocation.color] == NULL) {
            diag_set(error, "unknown value '%s' for --color", color);
            return diag_suggest(error, color, choices);
        }
    }
    if (folder == NULL)
        return TRUE;
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    if (g_chdir(folder) != 0) {
        diag_set_errno(error, errno, "cannot enter '%s'", folder);
        return diag_next(error, "give -C a folder that exists");
    }
    g_setenv("PWD", absolute, TRUE);
    return TRUE;
}

/* Takes the first word that is no option, nor the value of one, out of `words`. */
static const char *take_command_word(char **words)
{
    for (; *words != NULL && strcmp(*words, "--") != 0; words++) {
        const char *word = *words;
        if (word[0] != '-') {
            memmove(words, words + 1, g_strv_length(words) * sizeof *words);
            return word;
        }
        if (options_awaiting_value(global_options, word) != NULL && words[1] != NULL)
            words++;
    }
    return NULL;
}

static void take_dashes(const CliCommand *command, char **rest)
{
    if (command->takes_dashes) {
        invocation.after_dashes = rest;
        return;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)invocation.words);
    g_strv_builder_addv(builder, (const char **)rest);
    g_strfreev(invocation.words);
    invocation.words = g_strv_builder_end(builder);
}

static int dispatch(char **words, GError **error)
{
    const char *name = take_command_word(words);
    if (g_strcmp0(name, "help") == 0) {
        wants_help = TRUE;
        name = take_command_word(words);
    }
    const CliCommand *command = name != NULL ? cli_find_command(name, error) : NULL;
    if (name != NULL && command == NULL)
        return EXIT_BAD_INPUT;

    guint count = 0;
    while (words[count] != NULL && strcmp(words[count], "--") != 0)
        count++;
    g_autoptr(Options) options = options_for(command);
    invocation.words = options_parse(options, words, count, error);
    if (invocation.words == NULL)
        return EXIT_BAD_INPUT;
    if (wants_help || wants_version)
        return print_about(options, error);
    if (command == NULL) {
        diag_set(error, "no command given");
        diag_next(error, "try 'proctor run', or 'proctor --help' for the others");
        return EXIT_BAD_INPUT;
    }
    if (words[count] != NULL)
        take_dashes(command, words + count + 1);
    if (!command->recovers_itself)
        cli_recover_journals();
    return apply_global_options(error) ? command->run(&invocation, error) : EXIT_BAD_INPUT;
}

/* A container often runs as a number that no user has, which does no harm. */
static void log_warning(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (!g_str_has_prefix(message, "getpwuid_r()") && strstr(message, "home directory") == NULL)
        g_log_default_handler(domain, level, message, data);
}

int cli_dispatch(char **words)
{
    g_log_set_handler("GLib", G_LOG_LEVEL_WARNING, log_warning, NULL);
    g_autoptr(GError) error = NULL;
    int code = dispatch(words, &error);
    if (error != NULL)
        cli_print_error(error);
    return code;
}
