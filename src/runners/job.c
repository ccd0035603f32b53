#include "runners/job.h"

#include "base/diag.h"
#include "base/vars.h"

#include <string.h>

Step *runner_job_step(const RunnerJob *job)
{
    Step *step = step_new();
    step_add_all(step, job->program);
    return step;
}

/* The user's shell has expanded these words already, but could not know these paths. The word
 * after an option such as -c is a script, which finds them in its environment. */
static void add_typed_words(const RunnerJob *job, Step *step, char *const *words)
{
    static const char *const paths[] = {"$PROCTOR_RESULTS", "$PROCTOR_OUT", "$PROCTOR_COVERAGE"};
    for (const char *previous = ""; *words != NULL; previous = *words++) {
        gboolean is_script = previous[0] == '-' && previous[1] != '-' &&
                             (g_str_has_suffix(previous, "c") || g_str_has_suffix(previous, "e"));
        GString *word = g_string_new(*words);
        for (gsize i = 0; !is_script && i < G_N_ELEMENTS(paths); i++)
            g_string_replace(word, paths[i], runner_job_getenv(job, paths[i] + 1), 0);
        g_ptr_array_add(step->argv, g_string_free(word, FALSE));
    }
}

Step *runner_job_command_step(const RunnerJob *job, const Command *command, GError **error)
{
    g_autoptr(Step) step = step_new();
    if (command->shell != NULL) {
        step_add_all(step, (char *const *)os_shell_prefix());
        step_add(step, command->shell, NULL);
        step->shell_text = g_strdup(command->shell);
    } else if (job->suite->origin == SUITE_COMMAND_LINE) {
        add_typed_words(job, step, command->argv);
    } else {
        g_auto(GStrv) words = vars_expand_all(command->argv, job->env, error);
        if (words == NULL)
            return NULL;
        step_add_all(step, words);
    }
    return g_steal_pointer(&step);
}

gboolean runner_job_build(RunnerJob *job, const Step *step)
{
    return job->no_build || job->services->build(job, step);
}

StepEvidence *runner_job_run(RunnerJob *job, const Step *step)
{
    return job->services->run(job, step);
}

void runner_job_give_up(RunnerJob *job, StepEvidence *evidence)
{
    job->services->give_up(job, evidence);
}

char *runner_job_query(RunnerJob *job, Step *step)
{
    g_autofree char *folder = runner_job_new_folder(job);
    g_free(step->stdout_file);
    step->stdout_file = g_build_filename(folder, "answer", NULL);
    step->quiet_stdout = TRUE;
    g_autoptr(StepEvidence) evidence = runner_job_run(job, step);

    g_autoptr(GError) error = NULL;
    char *answer = NULL;
    if (step_exited_with(evidence, 0) && evidence->findings->len == 0 &&
        g_file_get_contents(step->stdout_file, &answer, NULL, &error))
        return answer;
    if (error != NULL)
        findings_add_error(evidence->findings, FINDING_EVIDENCE_LOST, error);
    runner_job_give_up(job, g_steal_pointer(&evidence));
    return NULL;
}

char *runner_job_new_folder(RunnerJob *job)
{
    return job->services->new_folder(job);
}

void runner_job_note(RunnerJob *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    job->services->note(job, text);
}

char *runner_job_reach(const RunnerJob *job, const char *path)
{
    return job->services->reach != NULL ? job->services->reach(job, path) : g_strdup(path);
}

gboolean runner_job_is_isolated(const RunnerJob *job)
{
    g_autofree char *reached = runner_job_reach(job, job->root);
    return strcmp(reached, job->root) != 0;
}

const char *runner_job_getenv(const RunnerJob *job, const char *name)
{
    return g_environ_getenv((char **)job->env, name);
}

static char *program_in(const char *folder, const char *name, const char *cwd)
{
    g_autofree char *relative = g_build_filename(folder, name, NULL);
    g_autofree char *absolute = g_canonicalize_filename(relative, cwd);
    return g_find_program_in_path(absolute);
}

char *runner_job_find_program(const RunnerJob *job, const char *name)
{
    if (strchr(name, '/') != NULL)
        return program_in("", name, job->cwd);
    const char *path = runner_job_getenv(job, "PATH");
    g_auto(GStrv) folders = g_strsplit(path != NULL ? path : "", G_SEARCHPATH_SEPARATOR_S, -1);
    for (char **folder = folders; *folder != NULL; folder++) {
        char *found = program_in(*folder, name, job->cwd);
        if (found != NULL)
            return found;
    }
    return NULL;
}
