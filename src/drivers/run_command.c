#include "drivers/run_command.h"

#include "base/diag.h"
#include "base/escape.h"
#include "results/results.h"
#include "runners/runner.h"
#include "tree/path.h"

static Suite *new_suite(const char *name)
{
    Suite *suite = suite_new(name);
    suite->origin = SUITE_COMMAND_LINE;
    suite->cwd = g_get_current_dir();
    return suite;
}

static Suite *adopted_suite(char **argv)
{
    for (const Runner *const *runner = runner_all(); *runner != NULL; runner++) {
        g_autoptr(Suite) suite = new_suite((*runner)->name);
        if ((*runner)->adopt != NULL && (*runner)->adopt(argv, suite)) {
            if (suite->runner == NULL)
                suite->runner = g_strdup((*runner)->name);
            return g_steal_pointer(&suite);
        }
    }
    return NULL;
}

static Suite *plain_suite(char **argv, const char *format)
{
    Suite *suite = new_suite(path_name(argv[0])[0] != '\0' ? path_name(argv[0]) : "command");
    suite->run.argv = g_strdupv(argv);
    suite->results.required = format != NULL;
    suite->results.format = g_strdup(format);
    return suite;
}

Settings *run_command_settings(char **argv, const char *format, GError **error)
{
    if (argv[0] == NULL) {
        diag_set(error, "no command follows '--'");
        diag_next(error, "name one, as in: proctor run -- pytest -x");
        return NULL;
    }
    g_autofree char *known_format = format != NULL ? g_ascii_strdown(format, -1) : NULL;
    if (format != NULL && !g_strv_contains(results_format_names(), known_format)) {
        diag_set(error, "unknown format '%s'", format);
        diag_suggest(error, format, results_format_names());
        return NULL;
    }
    g_autoptr(Suite) suite = format == NULL ? adopted_suite(argv) : NULL;
    if (suite == NULL)
        suite = plain_suite(argv, known_format);
    g_autofree char *root = settings_find_root(NULL);
    const Runner *runner = runner_find(suite->runner, NULL);
    if (runner->validate != NULL && !runner->validate(suite, root, error))
        return NULL;

    /* From the root, so that it moves with the suite to a copy of the workspace. */
    if (path_below(root, suite->cwd) != NULL) {
        g_autofree char *absolute = suite->cwd;
        suite->cwd = g_strdup(path_below(root, absolute));
    }
    g_autofree char *command = escape_command((const char *const *)argv);
    suite->typed = format != NULL ? g_strdup_printf("--format %s -- %s", known_format, command)
                                  : g_strconcat("-- ", command, NULL);
    Settings *settings = settings_new(root);
    settings_add_suite(settings, g_steal_pointer(&suite));
    return settings;
}
