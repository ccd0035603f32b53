#include "model/suite.h"

#include "model/metric.h"

static const gint64 DEFAULT_TIMEOUT_US = 30 * G_TIME_SPAN_MINUTE;

const char *const suite_run_variables[] = {
    "PROCTOR_RUN",  "PROCTOR_OUT",    "PROCTOR_RESULTS",  "PROCTOR_ATTEMPT",
    "PROCTOR_SLOT", "PROCTOR_FILTER", "PROCTOR_COVERAGE", NULL};

Suite *suite_new(const char *name)
{
    Suite *suite = g_new0(Suite, 1);
    suite->id = g_strdup(name);
    suite->name = g_strdup(name);
    suite->group = g_strdup(name);
    suite->timeout_us = DEFAULT_TIMEOUT_US;
    suite->keep_output = TRUE;
    return suite;
}

void suite_free(Suite *suite)
{
    if (suite == NULL)
        return;
    g_free(suite->id);
    g_free(suite->name);
    g_free(suite->group);
    g_free(suite->place);
    g_free(suite->description);
    g_free(suite->typed);
    g_clear_error(&suite->unready);
    g_free(suite->params);
    g_strfreev(suite->param_choices);
    g_strfreev(suite->param_env);
    g_free(suite->each);
    g_free(suite->path);
    g_free(suite->cwd);
    g_strfreev(suite->env);
    g_strfreev(suite->args);
    g_strfreev(suite->locks);
    g_clear_pointer(&suite->conflicts, g_array_unref);
    command_clear(&suite->run);
    command_clear(&suite->setup);
    command_clear(&suite->teardown);
    g_free(suite->results.format);
    g_free(suite->results.from);
    g_free(suite->coverage.from);
    g_free(suite->log);
    g_clear_pointer(&suite->artifacts, g_ptr_array_unref);
    g_strfreev(suite->fail_on_log);
    metrics_setting_free(suite->metrics);
    g_strfreev(suite->regenerates);
    g_clear_pointer(&suite->files, g_array_unref);
    g_strfreev(suite->inputs);
    g_strfreev(suite->needs);
    g_strfreev(suite->requires_env);
    g_free(suite->optional.filter);
    g_strfreev(suite->optional.requires_env);
    g_strfreev(suite->allow);
    g_free(suite->runner);
    g_strfreev(suite->program);
    g_free(suite->filter);
    g_free(suite->configuration);
    g_free(suite->framework);
    g_free(suite->runsettings);
    g_free(suite->platform);
    g_free(suite);
}

static gboolean lacks_any(char *const *names)
{
    for (; names != NULL && *names != NULL; names++) {
        const char *value = g_getenv(*names);
        if (value == NULL || *value == '\0')
            return TRUE;
    }
    return FALSE;
}

gboolean suite_lacks_variables(const Suite *suite)
{
    return lacks_any(suite->requires_env) ||
           (suite->optional.filter == NULL && lacks_any(suite->optional.requires_env));
}

gboolean suite_is_for_coverage(const Suite *suite)
{
    gboolean only_generates = suite->regenerates != NULL && suite->runner == NULL &&
                              !suite->results.required && suite->coverage.from == NULL;
    return !suite->coverage.is_off && !suite_only_checks_artifacts(suite) && !only_generates;
}

Lane *lane_new(const char *name)
{
    Lane *lane = g_new0(Lane, 1);
    lane->name = g_strdup(name);
    return lane;
}

void lane_free(Lane *lane)
{
    if (lane == NULL)
        return;
    g_free(lane->name);
    g_free(lane);
}

void command_clear(Command *command)
{
    g_clear_pointer(&command->shell, g_free);
    g_clear_pointer(&command->argv, g_strfreev);
}
