#include "runners/dotnet/vstest.h"

#include "base/glob.h"
#include "runners/arguments.h"
#include "runners/dotnet/build.h"
#include "runners/dotnet/names.h"
#include "runners/dotnet/projects.h"
#include "runners/dotnet/runsettings.h"

#include <string.h>

gboolean vstest_needs_console(const RunnerJob *job, const DotnetSession *session)
{
    const DotnetModule *module = session->module;
    const DotnetSuite *suite = job->state;
    return dotnet_test_args(&suite->options)[0] != NULL || job->program[1] != NULL ||
           !arguments_name_program(job->program[0], "dotnet") ||
           runsettings_need_console(session->settings) ||
           dotnet_fact(module, "vstest-options")[0] != '\0' ||
           !glob_match("{,AnyCPU,anycpu}", dotnet_fact(module, "processor")) ||
           !g_str_has_prefix(dotnet_fact(module, "moniker"), ".NETCoreApp") ||
           !dotnet_module_has_beside(module, "testhost.dll") || module->adapters->len == 0 ||
           module->framework == DOTNET_OTHER;
}

static gboolean prepare_host(DotnetSession *session, Step *step, GError **error)
{
    const DotnetModule *module = session->module;
    XmlNode *settings = session->settings;
    runsettings_set(settings, "RunConfiguration", "TargetFrameworkVersion",
                    dotnet_fact(module, "moniker"));
    runsettings_set(settings, "RunConfiguration", "ResultsDirectory", session->folder);
    runsettings_set(settings, "RunConfiguration", "DesignMode", "False");
    if (runsettings_get(settings, "RunConfiguration", "CollectSourceInformation") == NULL)
        runsettings_set(settings, "RunConfiguration", "CollectSourceInformation", "False");
    int port = 0;
    if (!session_listen(session, vstest_converse, &port, error))
        return FALSE;

    g_autofree char *runtime = dotnet_module_file(module, ".runtimeconfig.json");
    g_autofree char *dependencies = dotnet_module_file(module, ".deps.json");
    g_autofree char *host = g_build_filename(module->folder, "testhost.dll", NULL);
    g_autofree char *log = session_file(session, VSTEST_LOG_NAME);
    g_autofree char *port_text = g_strdup_printf("%d", port);
    g_autofree char *endpoint = g_strdup_printf("127.0.0.1:%d", port);
    g_autofree char *owner = g_strdup_printf("%ld", os_loopback_owner());
    step_add(step, "exec", "--runtimeconfig", runtime, "--depsfile", dependencies, host, "--port",
             port_text, "--endpoint", endpoint, "--role", "client", "--parentprocessid", owner,
             "--telemetryoptedin", "false", "--diag", log, "--tracelevel", "3", NULL);
    step->cwd = g_strdup(module->folder);
    return TRUE;
}

static void add_target(const DotnetSuite *suite, const DotnetModule *module, Step *step)
{
    if (module->project == NULL) {
        step_add(step, "test", module->assembly, NULL);
        return;
    }
    step_add(step, "test", module->project, "--no-build", "--configuration",
             dotnet_fact(module, "configuration"), NULL);
    if (dotnet_fact(module, "framework")[0] != '\0')
        step_add(step, "--framework", dotnet_fact(module, "framework"), NULL);
    step_add_all(step, (char *const *)suite->options.build_args->pdata);
    /* A module that can run either way would refuse, though VSTest is what was chosen. */
    step_add(step, "-p:IsTestingPlatformApplication=false", NULL);
    if (suite->solution != NULL) {
        g_autofree char *folder = g_path_get_dirname(suite->solution);
        g_autofree char *escaped = g_uri_escape_string(folder, " /\\:", TRUE);
        step_add_printf(step, "-p:SolutionDir=%s/", escaped);
        step_add_printf(step, "-p:Platform=%s", dotnet_fact(module, "platform"));
    }
}

static gboolean asks_for_trx(char *const *args)
{
    for (Argument arg = arguments_begin(args, DOTNET_VALUED_OPTIONS); arguments_next(&arg);) {
        if (argument_is(&arg, "-l --logger") && arg.value != NULL &&
            g_ascii_strncasecmp(arg.value + (arg.value[0] == ':'), "trx", 3) == 0)
            return TRUE;
    }
    return FALSE;
}

/* The settings move to another folder, and VSTest reads these relative to their file. */
static void anchor_paths(XmlNode *settings, const char *name, const char *file)
{
    const char *value = runsettings_get(settings, "RunConfiguration", name);
    if (value == NULL || file == NULL)
        return;
    g_autofree char *folder = g_path_get_dirname(file);
    g_auto(GStrv) paths = g_strsplit(value, ";", -1);
    for (char **path = paths; *path != NULL; path++) {
        g_autofree char *written = *path;
        *path = written[0] == '%' ? g_strdup(written) : dotnet_resolve(folder, written);
    }
    g_autofree char *anchored = g_strjoinv(";", paths);
    runsettings_set(settings, "RunConfiguration", name, anchored);
}

/* Not --blame-hang: given an assembly, `dotnet test` writes a whole memory dump whatever it is
 * told. */
static void limit_cases(XmlNode *settings, gint64 limit_us)
{
    g_autofree char *collector = g_strdup_printf(
        "<DataCollector friendlyName='blame' enabled='True'><Configuration>"
        "<CollectDumpOnTestSessionHang TestTimeout='%" G_GINT64_FORMAT "ms' HangDumpType='None'/>"
        "</Configuration></DataCollector>",
        limit_us / 1000);
    runsettings_add_collector(settings, collector);
}

static gboolean prepare_console(const RunnerJob *job, DotnetSession *session, Step *step,
                                GError **error)
{
    const DotnetSuite *suite = job->state;
    XmlNode *settings = session->settings;
    anchor_paths(settings, "TestAdaptersPaths", session->settings_file);
    anchor_paths(settings, "ResultsDirectory", session->settings_file);
    gboolean has_folder = runsettings_get(settings, "RunConfiguration", "ResultsDirectory") != NULL;
    /* vstest.console takes the file's own path for XML, and the paths in it a second time. */
    gboolean fits_in_file = strpbrk(session->folder, "&<") == NULL;
    if (!fits_in_file)
        session->plain_folder = g_dir_make_tmp("proctor-XXXXXX", NULL);
    if (!has_folder && fits_in_file)
        runsettings_set(settings, "RunConfiguration", "ResultsDirectory", session->folder);
    runsettings_set(settings, "RunConfiguration", "BatchSize", "1");
    if (session->case_limit_us > 0)
        limit_cases(settings, session->case_limit_us);
    /* In the file, since a command line has no room for thousands of names. */
    if (session->filter_text != NULL) {
        const char *own = runsettings_get(settings, "RunConfiguration", "TestCaseFilter");
        g_autofree char *both = dotnet_filter_texts_joined(own, session->filter_text);
        runsettings_set(settings, "RunConfiguration", "TestCaseFilter", both);
    }
    g_autofree char *file = session_write_settings(session, error);
    if (file == NULL)
        return FALSE;

    char *const *args = dotnet_test_args(&suite->options);
    g_autofree char *log = session_file(session, VSTEST_LOG_NAME);
    add_target(suite, session->module, step);
    step_add(step, "--settings", file, "--diag", log, NULL);
    if (!has_folder && !fits_in_file && !arguments_have(args, "", "--results-directory"))
        step_add(step, "--results-directory", session->folder, NULL);
    if (session->lists)
        step_add(step, "--list-tests", NULL);
    else if (!asks_for_trx(args))
        step_add(step, "--logger", "trx;LogFileName=" VSTEST_TRX_NAME, NULL);
    step_add_all(step, args);
    return TRUE;
}

gboolean vstest_prepare(const RunnerJob *job, DotnetSession *session, Step *step, GError **error)
{
    return session->through_console ? prepare_console(job, session, step, error)
                                    : prepare_host(session, step, error);
}
