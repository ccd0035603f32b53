#include "model/step.h"

#include "model/finding.h"

Step *step_new(void)
{
    Step *step = g_new0(Step, 1);
    step->argv = g_ptr_array_new_with_free_func(g_free);
    return step;
}

void step_free(Step *step)
{
    if (step == NULL)
        return;
    g_free(step->label);
    g_ptr_array_unref(step->argv);
    g_free(step->shell_text);
    g_free(step->cwd);
    g_strfreev(step->env);
    g_free(step->report_from);
    g_free(step->report_format);
    g_free(step->stdout_file);
    g_free(step->log_file);
    g_free(step->held_file);
    g_free(step->coverage_from);
    g_clear_pointer(&step->after, g_ptr_array_unref);
    g_clear_pointer(&step->needs, g_ptr_array_unref);
    g_strfreev(step->required_files);
    g_strfreev(step->locks);
    if (step->data_free != NULL)
        step->data_free(step->data);
    g_free(step);
}

void step_add(Step *step, const char *word, ...)
{
    va_list words;
    va_start(words, word);
    for (; word != NULL; word = va_arg(words, const char *))
        g_ptr_array_add(step->argv, g_strdup(word));
    va_end(words);
}

void step_insert(Step *step, guint place, const char *word, ...)
{
    va_list words;
    va_start(words, word);
    for (; word != NULL; word = va_arg(words, const char *))
        g_ptr_array_insert(step->argv, (gint)place++, g_strdup(word));
    va_end(words);
}

void step_add_printf(Step *step, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(step->argv, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void step_add_all(Step *step, char *const *words)
{
    for (; words != NULL && *words != NULL; words++)
        g_ptr_array_add(step->argv, g_strdup(*words));
}

void step_set_env(Step *step, const char *name, const char *value)
{
    guint count = step->env != NULL ? g_strv_length(step->env) : 0;
    step->env = g_renew(char *, step->env, count + 2);
    step->env[count] = value != NULL ? g_strconcat(name, "=", value, NULL) : g_strdup(name);
    step->env[count + 1] = NULL;
}

StepEvidence *step_evidence_new(void)
{
    StepEvidence *evidence = g_new0(StepEvidence, 1);
    evidence->report = report_new();
    evidence->findings = findings_new();
    return evidence;
}

void step_evidence_free(StepEvidence *evidence)
{
    if (evidence == NULL)
        return;
    g_free(evidence->label);
    g_free(evidence->command);
    g_free(evidence->why_not_started);
    g_free(evidence->next_step);
    report_free(evidence->report);
    g_strfreev(evidence->stale_files);
    g_free(evidence->log_match);
    g_free(evidence->log_tail);
    g_free(evidence->output);
    g_ptr_array_unref(evidence->findings);
    g_free(evidence);
}

char **step_apply_env(const Step *step, char **env)
{
    for (char **entry = step->env; entry != NULL && *entry != NULL; entry++) {
        g_auto(GStrv) pair = g_strsplit(*entry, "=", 2);
        env = pair[1] != NULL ? g_environ_setenv(env, pair[0], pair[1], TRUE)
                              : g_environ_unsetenv(env, pair[0]);
    }
    return env;
}
