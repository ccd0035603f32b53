#include "engine/wsl_spelling.h"

#include "base/escape.h"
#include "base/regex.h"
#include "base/vars.h"
#include "base/wsl_path.h"
#include "os/machine.h"
#include "os/wsl.h"
#include "os/wsl_wire.h"
#include "runners/job_setup.h"

#include <stdlib.h>
#include <string.h>

#define TRANSLATOR_WORD "--start-on-windows"

enum {
    STATUS_CANNOT_RUN = 126, /* As from a shell. */
};

gboolean wsl_suite_starts_windows(const GuardedSuite *suite)
{
    if (!os_is_wsl())
        return FALSE;
    const Suite *settings = suite->planned->suite;
    RunnerJob job = {.suite = settings, .root = suite->root};
    job_setup_folders(&job);
    g_autofree char *folder = (char *)job.cwd;
    g_free((char *)job.path);
    if (settings->run.shell != NULL)
        return wsl_script_starts_windows(settings->run.shell, suite->env, folder);
    char **words = settings->run.argv != NULL ? settings->run.argv : settings->program;
    g_autofree char *name = words != NULL ? vars_expand(words[0], suite->env, NULL) : NULL;
    return name != NULL && wsl_is_windows_program(name, suite->env, folder);
}

static gboolean is_listed(const char *list, const char *name)
{
    gsize length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)) != NULL; at += length) {
        if ((at == list || at[-1] == ':') && strchr(":/", at[length]) != NULL)
            return TRUE;
    }
    return FALSE;
}

/* WSL translates a value that is listed with /p. What the user has listed stays as it is. */
static void share(GString *list, char **env, const char *entry)
{
    /* Windows has its own of these, which its programs depend on. */
    static const char *const kept_apart[] = {"PATH",   "HOME",         "TMP", "TEMP", "TMPDIR",
                                             "WSLENV", "PROCTOR_HOME", "",    NULL};
    g_autofree char *name = g_strndup(entry, strcspn(entry, "="));
    const char *value = g_environ_getenv(env, name);
    if (value == NULL || g_strv_contains(kept_apart, name) || is_listed(list->str, name))
        return;
    g_string_append_printf(list, "%s%s%s", list->len > 0 ? ":" : "", name,
                           wsl_is_linux_path(value) ? "/p" : "");
}

static void share_all(GString *list, char **env, char *const *entries)
{
    for (; entries != NULL && *entries != NULL; entries++)
        share(list, env, *entries);
}

char **wsl_environment(const GuardedStep *step, const char *mark)
{
    char **env =
        g_environ_setenv(g_strdupv((char **)step->command->env), WSL_MARK_VARIABLE, mark, TRUE);
    g_autoptr(GString) list = g_string_new(g_environ_getenv(env, "WSLENV"));
    for (char **entry = env; *entry != NULL; entry++) {
        if (g_str_has_prefix(*entry, "PROCTOR_") || g_str_has_prefix(*entry, "PARAM_"))
            share(list, env, *entry);
    }
    share_all(list, env, step->settings->env);
    share_all(list, env, step->settings->requires_env);
    share_all(list, env, step->step->env);
    return g_environ_setenv(env, "WSLENV", list->str, TRUE);
}

char **wsl_arguments(const char *const *argv, GError **error)
{
    g_auto(GStrv) words = g_new0(char *, g_strv_length((char **)argv) + 1);
    words[0] = g_strdup(argv[0]);
    for (gsize i = 1; argv[i] != NULL; i++) {
        words[i] = wsl_word_for_windows(argv[i], error);
        if (words[i] == NULL)
            return NULL;
    }
    return g_steal_pointer(&words);
}

/* Words, with any redirections, and no assignment before them. */
static gboolean is_one_command(const char *text)
{
    return regex_finds("(?s)^(?!\\w+=)(?:[^'\"\\\\|&;()`\\n]|\\\\.|(?<=[<>])&|'[^']*+'|\"(?:[^"
                       "\"\\\\]|\\\\.)*+\")*+\\s*$",
                       text);
}

char **wsl_arguments_for_shell(const char *const *argv, const char *text)
{
    const char *command = text + strspn(text, " \t\n");
    command += g_str_has_prefix(command, "exec ") ? strlen("exec ") : 0;
    char *own = is_one_command(command) ? os_machine_own_program() : NULL;
    if (own == NULL)
        return NULL;
    g_autoptr(GString) script = g_string_new("exec ");
    escape_shell(script, own);
    g_string_append_printf(script, " " TRANSLATOR_WORD " %s", command);
    free(own);
    char **words = g_new0(char *, g_strv_length((char **)argv) + 1);
    for (gsize i = 0; argv[i] != NULL; i++)
        words[i] = g_strdup(strcmp(argv[i], text) == 0 ? script->str : argv[i]);
    return words;
}

void wsl_translate_if_asked(int argc, char **argv)
{
    if (argc < 3 || strcmp(argv[1], TRANSLATOR_WORD) != 0)
        return;
    GError *error = NULL;
    char **words = wsl_arguments((const char *const *)argv + 2, &error);
    g_printerr("%s: %s\n", argv[2],
               words != NULL ? g_strerror(os_wsl_become(words)) : error->message);
    _Exit(STATUS_CANNOT_RUN);
}

static const char *respell_file(Report *report, const char *file, const char *root)
{
    g_autofree char *ours = wsl_text_for_linux(file, root);
    gboolean is_relative = file[0] != '\\' && strchr(file, ':') == NULL;
    if (ours == NULL && is_relative)
        ours = g_strdelimit(g_strdup(file), "\\", '/');
    return ours != NULL ? report_shared_text(report, ours) : file;
}

void wsl_respell_report(Report *report, const char *root)
{
    const char *last = NULL;
    const char *last_respelled = NULL;
    for (guint i = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        if (test->file != NULL && test->file != last) {
            last = test->file;
            last_respelled = respell_file(report, last, root);
        }
        if (test->file != NULL)
            test->file = last_respelled;
        g_autofree char *detail =
            test->detail != NULL ? wsl_text_for_linux(test->detail, root) : NULL;
        if (detail != NULL)
            test->detail = report_text(report, detail);
    }
}
