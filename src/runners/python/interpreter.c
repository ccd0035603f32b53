/* Which Python runs a project's tests. */
#include "runners/python/python.h"

#include "base/diag.h"
#include "base/regex.h"
#include "base/text.h"
#include "runners/arguments.h"
#include "tree/contains.h"

#include <string.h>

static gboolean is_installed(const RunnerJob *job, const char *program)
{
    g_autofree char *found = runner_job_find_program(job, program);
    return found != NULL;
}

static gboolean add_environment(GStrvBuilder *words, const char *folder)
{
    static const char *const places[] = {"bin/python", "Scripts/python.exe"};
    for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *python = g_build_filename(folder, places[i], NULL);
        if (g_file_test(python, G_FILE_TEST_IS_EXECUTABLE)) {
            g_strv_builder_add(words, python);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean add_python_of_folder(GStrvBuilder *words, const RunnerJob *job, const char *folder)
{
    if (tree_has_file(folder, "uv.lock") && is_installed(job, "uv")) {
        /* Without --frozen, uv may rewrite the lock file. */
        g_strv_builder_add_many(words, "uv", "run", "--frozen", "python", NULL);
        return TRUE;
    }
    static const char *const names[] = {".venv", "venv", "env", ".env"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *environment = g_build_filename(folder, names[i], NULL);
        if (tree_has_file(environment, "pyvenv.cfg") && add_environment(words, environment))
            return TRUE;
    }
    if (tree_has_file(folder, "poetry.lock") && is_installed(job, "poetry")) {
        g_strv_builder_add_many(words, "poetry", "run", "python", NULL);
        return TRUE;
    }
    return FALSE;
}

/* The active environment, or else the nearest one from the suite's folder up to the root. */
static gboolean add_python_of_project(GStrvBuilder *words, const RunnerJob *job)
{
    const char *active = runner_job_getenv(job, "VIRTUAL_ENV");
    if (active != NULL && *active != '\0' && add_environment(words, active))
        return TRUE;
    g_autofree char *folder = g_strdup(job->cwd);
    while (!add_python_of_folder(words, job, folder)) {
        if (strlen(folder) <= strlen(job->root) || !g_str_has_prefix(folder, job->root))
            return FALSE;
        char *parent = g_path_get_dirname(folder);
        g_free(folder);
        folder = parent;
    }
    return TRUE;
}

/* A module's command on PATH names a Python that has the module; the first python3 may not. */
static gboolean add_python_of_command(GStrvBuilder *words, const RunnerJob *job, const char *name)
{
    g_autofree char *script = runner_job_find_program(job, name);
    g_autoptr(TextSource) source = script != NULL ? text_open(script, NULL) : NULL;
    TextLine line;
    if (source == NULL || !text_next_line(source, &line) || !g_str_has_prefix(line.text, "#!"))
        return FALSE;
    g_auto(GStrv) command = g_strsplit(g_strstrip(line.text + 2), " ", 2);
    if (command[0] == NULL || strstr(command[0], "/python") == NULL ||
        !g_file_test(command[0], G_FILE_TEST_IS_EXECUTABLE))
        return FALSE;
    g_strv_builder_add(words, command[0]);
    return TRUE;
}

static gboolean add_python_on_path(GStrvBuilder *words, const RunnerJob *job)
{
    static const char *const names[] = {"python3", "python", "py"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        if (is_installed(job, names[i])) {
            g_strv_builder_add(words, names[i]);
            return TRUE;
        }
    }
    return FALSE;
}

char **python_default_program(const RunnerJob *job, const char *module, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (!add_python_of_project(words, job) && !add_python_of_command(words, job, module) &&
        !add_python_on_path(words, job)) {
        diag_set(error, "there is no python3 on PATH, and no virtual environment in the project");
        diag_next(error, "install Python 3 (Debian: apt-get install python3), or set `program`");
        return NULL;
    }
    g_strv_builder_add_many(words, "-m", module, NULL);
    return g_strv_builder_end(words);
}

void python_activate(const RunnerJob *job, Step *step)
{
    if (job->suite->program != NULL || !g_path_is_absolute(job->program[0]))
        return;
    g_autofree char *commands = g_path_get_dirname(job->program[0]);
    g_autofree char *environment = g_path_get_dirname(commands);
    if (!tree_has_file(environment, "pyvenv.cfg") ||
        g_strcmp0(environment, runner_job_getenv(job, "VIRTUAL_ENV")) == 0)
        return;
    g_autofree char *path =
        g_strjoin(G_SEARCHPATH_SEPARATOR_S, commands, runner_job_getenv(job, "PATH"), NULL);
    step_set_env(step, "PATH", path);
    step_set_env(step, "VIRTUAL_ENV", environment);
}

static gboolean is_command(const char *word, const char *names)
{
    g_autofree char *base = g_path_get_basename(word);
    g_autofree char *pattern = g_strdup_printf("^(%s)(-?[0-9][0-9.]*t?)?(\\.exe)?$", names);
    return regex_finds(pattern, base);
}

/* With -I or -E, Python would not see the PYTHONPATH that brings proctor's modules. */
static gboolean ignores_environment(const char *word)
{
    return regex_finds("^-[bBdOPqsSuv]*[EI]", word);
}

/* How many words start the module; 0 if they do not. */
static guint program_length(char *const *argv, const char *module, gboolean has_script)
{
    gboolean launcher = is_command(argv[0], "uv|poetry|pdm|pipenv|hatch|pixi|rye|coverage") &&
                        g_strcmp0(argv[1], "run") == 0;
    if (has_script && is_command(argv[0], module))
        return 1;
    if (!launcher && !is_command(argv[0], "python|pypy|py"))
        return 0;
    gboolean in_python = !launcher;
    for (guint i = 1; argv[i] != NULL; i++) {
        const char *word = argv[i], *before = argv[i - 1];
        if (strcmp(word, module) == 0 && strcmp(before, "-m") == 0)
            return i + 1;
        if (g_str_has_prefix(word, "-m") && strcmp(word + 2, module) == 0)
            return i + 1;
        if (!in_python && has_script && strcmp(word, module) == 0 && strcmp(before, "--with") != 0)
            return i + 1;
        if (in_python && (ignores_environment(word) || strcmp(word, "-c") == 0))
            return 0;
        if (strcmp(before, "-m") == 0 && strcmp(word, "coverage") == 0)
            in_python = FALSE;
        else if (in_python && word[0] != '-' && !regex_finds("^-[WX]$", before))
            return 0; /* A script or another module, whose arguments follow. */
        else if (is_command(word, "python|pypy") && before[0] != '-')
            in_python = TRUE;
    }
    return 0;
}

gboolean python_adopt(char *const *argv, const char *module, gboolean has_script, Suite *suite)
{
    guint length = program_length(argv, module, has_script);
    return length > 0 && arguments_adopt(argv, length, length, suite);
}
