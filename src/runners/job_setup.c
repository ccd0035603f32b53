#include "runners/job_setup.h"

#include "base/vars.h"

#include <string.h>

void job_setup_folders(RunnerJob *job)
{
    const Suite *suite = job->suite;
    char *path = suite->path != NULL ? g_canonicalize_filename(suite->path, job->root) : NULL;
    if (suite->cwd != NULL)
        job->cwd = g_canonicalize_filename(suite->cwd, job->root);
    else if (suite->runner == NULL || path == NULL)
        job->cwd = g_strdup(job->root);
    else if (g_file_test(path, G_FILE_TEST_IS_DIR))
        job->cwd = g_strdup(path);
    else
        job->cwd = g_path_get_dirname(path);
    job->path = path != NULL ? path : g_strdup(job->cwd);
}

/* Good from the suite's working folder, also as the first word of a command. */
static char *path_variable(const RunnerJob *job)
{
    const char *path = job->suite->path;
    if (path == NULL)
        return NULL;
    if (strcmp(job->cwd, job->root) != 0)
        return g_strdup(job->path);
    return strchr(path, '/') != NULL ? g_strdup(path) : g_strconcat("./", path, NULL);
}

static void set(char ***env, const char *name, const char *value)
{
    *env =
        value != NULL ? g_environ_setenv(*env, name, value, TRUE) : g_environ_unsetenv(*env, name);
}

static void set_entry(char ***env, const char *entry, const char *value)
{
    g_autofree char *name = g_strndup(entry, strcspn(entry, "="));
    set(env, name, value);
}

gboolean job_setup_environment(RunnerJob *job, char ***env, GError **error)
{
    const Suite *suite = job->suite;
    g_autofree char *path = path_variable(job);
    set(env, "PWD", job->cwd);
    set(env, "PROCTOR_ROOT", job->root);
    set(env, "PROCTOR_SUITE", suite->name);
    set(env, "PROCTOR_PATH", path);
    for (char **entry = suite->param_env; entry != NULL && *entry != NULL; entry++)
        set_entry(env, *entry, strchr(*entry, '=') + 1);
    for (char **entry = suite->env; entry != NULL && *entry != NULL; entry++) {
        g_autofree char *value =
            vars_expand(strchr(*entry, '=') + 1, (const char *const *)*env, error);
        if (value == NULL)
            return FALSE;
        set_entry(env, *entry, value);
    }
    job->env = (const char *const *)*env;
    return TRUE;
}

static char **expand_words(const RunnerJob *job, char **words, GError **error)
{
    if (words != NULL && job->suite->origin == SUITE_COMMAND_LINE)
        return g_strdupv(words);
    return vars_expand_all(words, job->env, error);
}

gboolean job_expand_path(const RunnerJob *job, const char *text, const char *folder, char **path,
                         GError **error)
{
    if (text == NULL)
        return TRUE;
    g_autofree char *expanded = vars_expand(text, job->env, error);
    if (expanded != NULL)
        *path = g_canonicalize_filename(expanded, folder);
    return expanded != NULL;
}

gboolean job_setup_words(RunnerJob *job, const Runner *runner, char **more_args, GError **error)
{
    const Suite *suite = job->suite;
    g_auto(GStrv) args = expand_words(job, suite->args, error);
    if (args == NULL)
        return FALSE;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)args);
    if (more_args != NULL)
        g_strv_builder_addv(builder, (const char **)more_args);
    job->args = g_strv_builder_end(builder);

    if (!job_expand_path(job, suite->runsettings, job->root, &job->runsettings, error))
        return FALSE;
    if (suite->program != NULL)
        job->program = expand_words(job, suite->program, error);
    else if (runner->default_program != NULL)
        job->program = runner->default_program(job, error);
    return *error == NULL;
}

void job_setup_clear(RunnerJob *job)
{
    g_clear_pointer(&job->path, g_free);
    g_clear_pointer(&job->cwd, g_free);
    g_clear_pointer(&job->program, g_strfreev);
    g_clear_pointer(&job->args, g_strfreev);
    g_clear_pointer(&job->runsettings, g_free);
    job->env = NULL;
}
