#include "runners/dotnet/mtp.h"

#include "base/diag.h"
#include "base/regex.h"
#include "runners/dotnet/build.h"
#include "runners/dotnet/names.h"
#include "runners/dotnet/projects.h"
#include "tree/find.h"

#include <string.h>

gboolean mtp_takes_vstest_options(const DotnetModule *module)
{
    return module->framework == DOTNET_NUNIT || module->framework == DOTNET_MSTEST;
}

/* `dotnet test` applies the first profile that starts the project itself. */
static void apply_launch_profile(const DotnetModule *module, Step *step)
{
    g_autofree char *path =
        g_canonicalize_filename("../Properties/launchSettings.json", module->project);
    g_autoptr(Json) settings = json_read_file(path, NULL);
    Json *profiles = json_member(settings, "profiles");
    if (!json_object_is_type(profiles, json_type_object))
        return;
    json_object_object_foreach(profiles, profile_name, profile)
    {
        (void)profile_name;
        Json *variables = json_member(profile, "environmentVariables");
        if (!json_text_is(profile, "commandName", "Project"))
            continue;
        if (json_object_is_type(variables, json_type_object)) {
            json_object_object_foreach(variables, name, value)
                step_set_env(step, name, json_text(value, NULL));
        }
        return;
    }
}

static gboolean add_user_arguments(const RunnerJob *job, const DotnetModule *module, Step *step,
                                   GError **error)
{
    const DotnetSuite *suite = job->state;
    const char *line = dotnet_fact(module, "mtp-arguments");
    g_auto(GStrv) words = NULL;
    if (line[strspn(line, " ")] != '\0' && !g_shell_parse_argv(line, NULL, &words, error))
        return diag_at(error, "TestingPlatformCommandLineArguments of %s", module->project);
    step_add_all(step, words);
    for (char *const *word = dotnet_test_args(&suite->options); *word != NULL; word++) {
        if (strcmp(*word, "--") != 0)
            step_add(step, *word, NULL);
    }
    return TRUE;
}

static gboolean has_option(const Step *step, const char *name)
{
    for (guint i = 0; i < step->argv->len; i++) {
        if (g_str_has_prefix(step->argv->pdata[i], name))
            return TRUE;
    }
    return FALSE;
}

static gboolean add_settings(const DotnetSession *session, Step *step, GError **error)
{
    if (session->module->framework == DOTNET_NUNIT) {
        g_autofree char *file = session_write_settings(session, error);
        step_add(step, "--settings", file, NULL);
        return file != NULL;
    }
    if (session->settings_file != NULL && mtp_takes_vstest_options(session->module))
        step_add(step, "--settings", session->settings_file, NULL);
    return TRUE;
}

/* NULL if the version, which decides the name, is unknown. */
static const char *synchronous_log_option(const DotnetModule *module)
{
    g_autofree char *path = dotnet_module_file(module, ".deps.json");
    g_autofree char *packages = text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    if (packages == NULL)
        return NULL;
    return strstr(packages, "\"Microsoft.Testing.Platform/1.") != NULL
               ? "--diagnostic-filelogger-synchronouswrite"
               : "--diagnostic-synchronous-write";
}

gboolean mtp_prepare(const RunnerJob *job, DotnetSession *session, Step *step, GError **error)
{
    const DotnetModule *module = session->module;
    if (g_str_has_suffix(module->assembly, ".exe"))
        g_ptr_array_set_size(step->argv, 0);
    step_add(step, module->assembly, NULL);
    int port = 0;
    if (!add_user_arguments(job, module, step, error) || !add_settings(session, step, error) ||
        !session_listen(session, mtp_converse, &port, error))
        return FALSE;
    if (!has_option(step, "--results-directory"))
        step_add(step, "--results-directory", session->folder, NULL);
    if (!has_option(step, "--diagnostic"))
        step_add(step, "--diagnostic", "--diagnostic-output-directory", session->folder,
                 synchronous_log_option(module), NULL);
    if (session->filter_text != NULL)
        step_add(step, "--filter", session->filter_text, NULL);
    step_add(step, "--server", "--client-host", "127.0.0.1", "--client-port", NULL);
    step_add_printf(step, "%d", port);
    step_set_env(step, "TESTINGPLATFORM_EXITCODE_IGNORE", NULL);
    if (module->project != NULL)
        apply_launch_profile(module, step);
    const char *solution = ((const DotnetSuite *)job->state)->solution;
    const char *folder = dotnet_fact(module, "working-folder");
    if (module->project != NULL && folder[0] != '\0') {
        g_autofree char *project_folder = g_path_get_dirname(module->project);
        step->cwd = dotnet_resolve(project_folder, folder);
    } else if (job->suite->cwd == NULL && solution != NULL) {
        step->cwd = g_path_get_dirname(solution); /* Where `dotnet test` would be typed. */
    }
    return TRUE;
}

static void take_progress_line(DotnetSession *session, const GRegex *update, const char *line,
                               GHashTable *begun)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_str_has_prefix(line, "TestNodeUpdateMessage") || !g_regex_match(update, line, 0, &match))
        return;
    g_autofree char *uid = g_match_info_fetch_named(match, "uid");
    g_autofree char *display = g_match_info_fetch_named(match, "display");
    g_autofree char *method = g_match_info_fetch_named(match, "method");
    DotnetFramework framework = session->module->framework;
    if (method == NULL || method[0] == '\0' || strstr(line, "InProgressTestNodeState") == NULL) {
        g_hash_table_remove(begun, uid);
        return;
    }
    g_autofree char *qualified = g_match_info_expand_references(
        match,
        framework == DOTNET_NUNIT ? "\\g<space>.\\g<type>.\\g<display>"
                                  : "\\g<space>.\\g<type>.\\g<method>",
        NULL);
    g_hash_table_insert(begun, g_steal_pointer(&uid),
                        dotnet_case_name(framework, qualified + (qualified[0] == '.'), display));
}

void mtp_read_progress(DotnetSession *session)
{
    g_autoptr(GRegex) update = regex_new(
        "Uid = TestNodeUid \\{ Value = (?<uid>.*?) \\}, DisplayName = (?<display>.*?), Properties "
        "= "
        "(.*? Namespace = (?<space>.*?), TypeName = (?<type>.*?), MethodName = (?<method>[^,]*))?",
        0, NULL);
    g_autoptr(GHashTable) begun = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) logs = tree_find(session->folder, "*.diag");
    for (guint i = 0; i < logs->len; i++) {
        g_autofree char *path = session_file(session, logs->pdata[i]);
        g_autoptr(TextSource) log = text_open(path, NULL);
        for (TextLine line; log != NULL && text_next_line(log, &line);)
            take_progress_line(session, update, line.text, begun);
    }
    if (g_hash_table_size(begun) > 0)
        g_hash_table_remove_all(session->running);
    g_autoptr(GList) names = g_hash_table_get_values(begun);
    for (const GList *name = names; name != NULL; name = name->next)
        session_case_began(session, name->data);
}

static void check_minimum(const Step *step, StepEvidence *evidence)
{
    const DotnetSession *session = step->data;
    guint at = 0;
    if (session->is_narrowed ||
        !g_ptr_array_find_with_equal_func(step->argv, "--minimum-expected-tests", g_str_equal, &at))
        return;
    gint64 minimum = g_ascii_strtoll(step->argv->pdata[at + 1], NULL, 10);
    Counts counts = report_counts(evidence->report);
    if (counts_executed(&counts) < minimum)
        findings_add(evidence->findings, FINDING_TOO_FEW_TESTS,
                     "find the tests that are missing, or lower the minimum",
                     "executed %" G_GINT64_FORMAT " tests, but --minimum-expected-tests is "
                     "%" G_GINT64_FORMAT,
                     counts_executed(&counts), minimum);
}

void mtp_interpret(const Step *step, StepEvidence *evidence)
{
    static const char *const meanings[] = {
        [3] = "the test session was aborted: look for the cause in its log",
        [4] = "an extension of the testing platform is set up wrongly: see its log",
        [5] = "the test program rejects an argument: correct the suite's `args`",
        [7] = "the test host crashed: look for the cause at the end of its log",
        [10] = "the test framework failed outside any test: see its log",
        [11] = "the test program ended because a process that it depends on did",
        [12] = "the test program needs a newer protocol: report this to proctor's makers",
        [13] = "it stopped at --maximum-failed-tests",
    };
    enum {
        BAD_ARGUMENTS = 5,
        NO_TESTS = 8,
        TOO_FEW_TESTS = 9
    };
    const DotnetSession *session = step->data;
    if (session->is_complete)
        check_minimum(step, evidence);
    if (evidence->ending != ENDING_EXITED || evidence->code < 0)
        return;
    /* The reason comes first, and then the whole help. */
    if (evidence->code == BAD_ARGUMENTS && evidence->output != NULL) {
        g_free(evidence->log_tail);
        evidence->log_tail = g_strndup(evidence->output, strcspn(evidence->output, "\n"));
    }
    if (session->is_complete && (evidence->code == NO_TESTS || evidence->code == TOO_FEW_TESTS))
        evidence->ending_explained = TRUE;
    else if (evidence->next_step == NULL && (gsize)evidence->code < G_N_ELEMENTS(meanings))
        evidence->next_step = g_strdup(meanings[evidence->code]);
}
