#include "runners/javascript/script.h"

#include "base/regex.h"
#include "runners/arguments.h"
#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

enum {
    MOST_SCRIPTS = 100 /* Ends a script that calls itself. */
};

#define QUOTED "'[^']*'|\"(?:[^\"\\\\]|\\\\.)*\"|\\\\."

typedef struct {
    const char *folder;
    const Json *package;
    const char *tool; /* NULL: every command is left to the shell. */
    GPtrArray *commands;
    guint scripts;
    const char *script; /* The one being read. */
} Reader;

static gboolean is_one_of(const char *word, const char *const *names)
{
    return word != NULL && g_strv_contains(names, word);
}
#define IS_ONE_OF(word, ...) is_one_of(word, (const char *const[]){__VA_ARGS__, NULL})

const char *script_asked_for(char *const *words, guint *count)
{
    if (words[0] == NULL || !IS_ONE_OF(path_name(words[0]), "npm", "pnpm", "yarn", "bun"))
        return NULL;
    const char *manager = path_name(words[0]);
    guint at = 1;
    while (IS_ONE_OF(words[at], "-s", "--silent"))
        at++;
    gboolean says_run = IS_ONE_OF(words[at], "run", "run-script");
    at += says_run;
    while (IS_ONE_OF(words[at], "-s", "--silent"))
        at++;
    const char *name = words[at++];
    gboolean is_npm = strcmp(manager, "npm") == 0;
    if (!says_run && IS_ONE_OF(name, "t"))
        name = "test";
    /* "bun test" is bun's own runner. */
    if (name == NULL || name[0] == '-' ||
        (!says_run && (strcmp(manager, "bun") == 0 || (is_npm && strcmp(name, "test") != 0))))
        return NULL;
    while (is_npm && IS_ONE_OF(words[at], "-s", "--silent"))
        at++;
    if (IS_ONE_OF(words[at], "--"))
        at++;
    else if (is_npm && words[at] != NULL)
        return NULL;
    *count = at;
    return name;
}

static const char *tool_named(const char *word)
{
    static const char *const tools[] = {"jest", "vitest", "mocha"};
    for (gsize i = 0; i < G_N_ELEMENTS(tools); i++) {
        const char *name = path_name(word) + (path_name(word)[0] == '_');
        if (word[0] != '-' && g_str_has_prefix(name, tools[i]) &&
            IS_ONE_OF(name + strlen(tools[i]), "", ".js", ".mjs", ".cjs", ".cmd"))
            return tools[i];
    }
    return NULL;
}

static gboolean is_node(const char *word)
{
    return arguments_name_program(word, "node") || arguments_name_program(word, "tsx");
}

/* The installed command is found without these, and they would download one that is missing. */
static char *const *skip_launcher(char *const *words)
{
    char *const *rest = words + 1;
    if (IS_ONE_OF(words[0], "npm", "pnpm", "yarn") && IS_ONE_OF(*rest, "exec"))
        rest++;
    else if (IS_ONE_OF(words[0], "pnpm", "yarn"))
        return *rest != NULL && tool_named(*rest) != NULL ? rest : words;
    else if (!IS_ONE_OF(words[0], "npx", "bunx"))
        return words;
    while (IS_ONE_OF(*rest, "--", "-y", "--yes", "--no", "--no-install", "--offline"))
        rest++;
    return *rest != NULL && **rest != '-' ? rest : words;
}

static gboolean runs_tests(const char *tool, char *const *args)
{
    if (arguments_have(args, "", "--help --version --init --listTests --showConfig --clearCache"))
        return FALSE;
    if (strcmp(tool, "node") == 0) {
        static const char isolation[] = "--test-isolation --experimental-test-isolation";
        return g_strcmp0(arguments_value(args, isolation, isolation), "none") != 0;
    }
    return !IS_ONE_OF(args[0], "init") &&
           !(strcmp(tool, "vitest") == 0 && IS_ONE_OF(args[0], "bench", "list", "typecheck"));
}

/* Sets `*count` to the number of words up to and with the one that names it. */
static const char *find_tool(char *const *words, guint *count)
{
    for (guint i = 0; words[i] != NULL; i++) {
        *count = i + 1;
        if (tool_named(words[i]) != NULL)
            return tool_named(words[i]);
        if (i == 0 && IS_ONE_OF(words[0], "react-scripts") && IS_ONE_OF(words[1], "test")) {
            *count = 2;
            return "jest";
        }
        if (is_node(words[i]) && g_strv_contains((const char *const *)words + i, "--test"))
            return "node";
        /* These run the command that follows their own options. */
        if (!is_node(words[0]) && !IS_ONE_OF(path_name(words[0]), "c8", "nyc", "dotenv"))
            break;
        if (IS_ONE_OF(words[i], "npm", "pnpm", "yarn", "npx") ||
            (is_node(words[0]) && i > 0 && words[i][0] != '-' && words[i - 1][0] != '-'))
            break;
    }
    return NULL;
}

ScriptCommand *script_command_new(char *const *words)
{
    ScriptCommand *command = g_new0(ScriptCommand, 1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *(words = skip_launcher(words)) != NULL; words++) {
        if (strchr(*words, '=') != NULL && regex_finds("\\A\\w+=", *words))
            g_strv_builder_add(builder, *words);
        else if (!IS_ONE_OF(*words, "cross-env", "env") || words[1] == NULL || words[1][0] == '-')
            break;
    }
    command->env = g_strv_builder_end(builder);

    guint count = 0;
    const char *tool = find_tool(words, &count);
    if (tool == NULL)
        count = g_strv_length((char **)words);
    command->program = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        command->program[i] = g_strdup(words[i]);
    command->args = g_strdupv((char **)words + count);
    command->tool = tool != NULL && runs_tests(tool, command->args) ? tool : NULL;
    return command;
}

void script_command_free(ScriptCommand *command)
{
    if (command == NULL)
        return;
    g_free(command->shell);
    g_free(command->script);
    g_strfreev(command->env);
    g_strfreev(command->program);
    g_strfreev(command->args);
    g_free(command);
}

/* As sh does it, where a double star is a single one and no wildcard matches a leading dot. */
static gboolean add_matches(GStrvBuilder *words, const char *folder, const char *word)
{
    g_autoptr(GString) pattern = g_string_new(g_str_has_prefix(word, "./") ? word + 2 : word);
    while (g_string_replace(pattern, "**", "*", 0) > 0)
        continue;
    g_string_replace(pattern, "{", "\\{", 0);
    g_autoptr(GPtrArray) found = tree_find(folder, pattern->str);
    gboolean wants_hidden = regex_finds("(\\A|/)\\.[^./]", pattern->str), has_any = FALSE;
    for (guint i = 0; i < found->len; i++) {
        if (wants_hidden || !regex_finds("(\\A|/)\\.[^./]", found->pdata[i])) {
            g_strv_builder_add(words, found->pdata[i]);
            has_any = TRUE;
        }
    }
    return has_any;
}

/* Splits at what matches `separator` outside quotes. */
static char **split(const char *text, const char *separator)
{
    g_autofree char *pattern = g_strdup_printf("(?:" QUOTED ")(*SKIP)(*FAIL)|%s", separator);
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    return regex_split(pattern, trimmed);
}

static gboolean has_unquoted(const char *text, const char *what)
{
    g_autofree char *pattern = g_strdup_printf("(?:" QUOTED ")(*SKIP)(*FAIL)|%s", what);
    return regex_finds(pattern, text);
}

/* NULL if only a shell can tell them. */
static char **words_of(const char *text, const char *folder)
{
    if (has_unquoted(text, "[<>#]|(?<!\\S)~") ||
        regex_finds("'[^']*'(*SKIP)(*FAIL)|`|\\$[\\w{(@*]", text))
        return NULL;
    g_auto(GStrv) quoted = split(text, "\\s+");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char **each = quoted; *each != NULL; each++) {
        g_autofree char *word = g_shell_unquote(*each, NULL);
        if (word == NULL)
            return NULL;
        if (strpbrk(*each, "*?[") == NULL || !has_unquoted(*each, "[*?[]") ||
            !add_matches(words, folder, word))
            g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

/* Tests that hid in such a command would go uncounted. */
static gboolean add_shell_command(Reader *reader, const char *text)
{
    ScriptCommand *command = g_new0(ScriptCommand, 1);
    command->shell = g_strdup(text);
    command->script = g_strdup(reader->script);
    g_ptr_array_add(reader->commands, command);
    return reader->tool == NULL ||
           !regex_finds("(?<![\\w.-])(jest|vitest|_?mocha|--test)(\\.[cm]?js)?(?![\\w./-])", text);
}

static gboolean read_script(Reader *reader, const char *name, char *const *more_words);

static gboolean read_command(Reader *reader, const char *text)
{
    g_auto(GStrv) words = words_of(text, reader->folder);
    if (words == NULL)
        return add_shell_command(reader, text);
    guint count = 0;
    const char *called = script_asked_for(words, &count);
    if (called != NULL && json_text(json_member(reader->package, "scripts"), called) != NULL)
        return read_script(reader, called, words + count);
    g_autoptr(ScriptCommand) command = script_command_new(words);
    if (command->tool == NULL || reader->tool == NULL)
        return add_shell_command(reader, text);
    gboolean is_ours = strcmp(command->tool, reader->tool) == 0;
    g_ptr_array_add(reader->commands, g_steal_pointer(&command));
    return is_ours;
}

static gboolean read_text(Reader *reader, const char *text)
{
    if (has_unquoted(text, "&&(*SKIP)(*FAIL)|[|;&()\\n]") ||
        regex_finds("(\\A|&&)\\s*((cd|export|source|set|unset|\\.)\\s|\\w+=\\S*\\s*&&)", text))
        return add_shell_command(reader, text);
    g_auto(GStrv) commands = split(text, "\\s*&&\\s*");
    for (char **command = commands; *command != NULL; command++) {
        if (!read_command(reader, *command))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_hook(Reader *reader, const char *prefix, const char *name)
{
    g_autofree char *hook = g_strconcat(prefix, name, NULL);
    const char *text = json_text(json_member(reader->package, "scripts"), hook);
    return text == NULL || read_text(reader, text);
}

static gboolean read_script(Reader *reader, const char *name, char *const *more_words)
{
    g_autoptr(GString) text =
        g_string_new(json_text(json_member(reader->package, "scripts"), name));
    for (; more_words != NULL && *more_words != NULL; more_words++) {
        g_autofree char *quoted = g_shell_quote(*more_words);
        g_string_append_printf(text, " %s", quoted);
    }
    const char *caller = reader->script;
    reader->script = name;
    gboolean is_plain = reader->scripts++ < MOST_SCRIPTS && read_hook(reader, "pre", name) &&
                        read_text(reader, text->str) && read_hook(reader, "post", name);
    reader->script = caller;
    return is_plain;
}

GPtrArray *script_read(const char *folder, const Json *package, const char *name, const char *tool)
{
    g_autoptr(GPtrArray) commands =
        g_ptr_array_new_with_free_func((GDestroyNotify)script_command_free);
    Reader reader = {folder, package, tool, commands};
    if (!read_script(&reader, name, NULL))
        return NULL;
    for (guint i = 0; i < commands->len; i++) {
        if (tool == NULL || ((const ScriptCommand *)commands->pdata[i])->tool != NULL)
            return g_steal_pointer(&commands);
    }
    return NULL;
}

gboolean script_prints_tap(const char *folder, const Json *package, const char *name)
{
    g_autoptr(GPtrArray) commands =
        g_ptr_array_new_with_free_func((GDestroyNotify)script_command_free);
    Reader reader = {folder, package, "tape", commands};
    if (!read_script(&reader, name, NULL))
        return FALSE;
    guint plain = 0, possible = 0;
    for (guint i = 0; i < commands->len; i++) {
        const char *text = ((const ScriptCommand *)commands->pdata[i])->shell;
        plain += regex_finds("\\A((\\w+=\\S*|cross-env|npx|nyc|c8|--\\S+)\\s+)*tape\\s[^|;&<>]*\\z",
                             text);
        possible +=
            regex_finds("\\b(node|tape?|ava|test\\w*|sh|bash|make|(np|pnp)m\\s+run)\\b", text);
    }
    return plain == 1 && possible == 1;
}
