#include "runners/inherited.h"

const char *inherited_value(const RunnerJob *job, const char *name)
{
    return g_environ_getenv(job->suite->env, name) == NULL ? runner_job_getenv(job, name) : NULL;
}

void inherited_remove(const RunnerJob *job, const char *const *names, Step *step)
{
    for (; *names != NULL; names++) {
        if (inherited_value(job, *names) != NULL)
            step_set_env(step, *names, NULL);
    }
}

void inherited_note(RunnerJob *job, const char *const *names)
{
    for (; *names != NULL; names++) {
        if (inherited_value(job, *names) != NULL)
            runner_job_note(job, "ignored the inherited %s; set it under `env` if it is meant",
                            *names);
    }
}
