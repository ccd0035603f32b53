/* Microsoft's collector, which Microsoft.NET.Test.Sdk and MSTest bring with them, or coverlet where
 * the project asks for it or has nothing else. */
#include "runners/dotnet/coverage.h"

#include "base/diag.h"
#include "base/glob.h"
#include "base/regex.h"
#include "runners/arguments.h"
#include "runners/dotnet/build.h"
#include "runners/dotnet/runsettings.h"
#include "runners/dotnet/session.h"
#include "tree/path.h"

#include <string.h>

/* Coverlet rewrites the assemblies for the length of a run, so two runs must not overlap. */
static void take_turns(const DotnetModule *module, Step *step)
{
    step->locks = g_strdupv((char *[]){module->folder, NULL});
}

static void drop_option(Step *step, const char *name)
{
    guint place = 0;
    if (g_ptr_array_find_with_equal_func(step->argv, name, g_str_equal, &place))
        g_ptr_array_remove_range(step->argv, place, MIN(2, step->argv->len - place));
}

static char *results_folder(const RunnerJob *job, const DotnetSession *session, const Step *step)
{
    const DotnetSuite *suite = job->state;
    const char *asked = arguments_value(dotnet_test_args(&suite->options), DOTNET_VALUED_OPTIONS,
                                        "--results-directory");
    if (asked == NULL && !session->module->uses_mtp)
        asked = runsettings_get(session->settings, "RunConfiguration", "ResultsDirectory");
    g_autofree char *folder = g_canonicalize_filename(asked != NULL ? asked : session->folder,
                                                      step->cwd != NULL ? step->cwd : job->cwd);
    return glob_escape(folder);
}

static void add_flag(Step *step, const char *flag)
{
    if (!g_ptr_array_find_with_equal_func(step->argv, flag, g_str_equal, NULL))
        step_add(step, flag, NULL);
}

static gboolean equip_platform(RunnerJob *job, Step *step, const char *folder, GError **error)
{
    const DotnetSession *session = step->data;
    const DotnetModule *module = session->module;
    if (dotnet_module_has_beside(module, "Microsoft.Testing.Extensions.CodeCoverage.dll")) {
        g_autofree char *report = collector_expect_report(step, folder, "cobertura.xml");
        drop_option(step, "--coverage-output");
        drop_option(step, "--coverage-output-format");
        add_flag(step, "--coverage");
        step_add(step, "--coverage-output-format", "cobertura", "--coverage-output", report, NULL);
        return TRUE;
    }
    if (dotnet_module_has_beside(module, "coverlet.MTP.dll")) {
        g_autofree char *results = results_folder(job, session, step);
        drop_option(step, "--coverlet-output-format");
        add_flag(step, "--coverlet");
        step_add(step, "--coverlet-output-format", "cobertura", NULL);
        step->coverage_from = g_strconcat(results, "/*cobertura*.xml", NULL);
        take_turns(module, step);
        return TRUE;
    }
    const char *project = module->project != NULL ? path_below(job->root, module->project) : NULL;
    diag_set(error, "%s has no coverage extension", path_name(module->assembly));
    return diag_next(error,
                     "add it: dotnet add %s package Microsoft.Testing.Extensions.CodeCoverage",
                     project != NULL ? project : "PROJECT");
}

static gboolean asks_for_coverlet(const RunnerJob *job, const DotnetSession *session)
{
    const DotnetSuite *suite = job->state;
    g_autofree char *settings = runsettings_format(session->settings);
    g_autofree char *args = g_strjoinv(" ", (char **)dotnet_test_args(&suite->options));
    return regex_finds("(?i)XPlat Code Coverage", args) ||
           regex_finds("(?i)<DataCollector(?![^>]*enabled=\"false\")[^>]*XPlat Code Coverage",
                       settings);
}

/* A project tells VSTest where the collector is. For an assembly, it is in the package that has
 * the version of its test host. */
static char *find_collector(const RunnerJob *job, const DotnetModule *module)
{
    static const char host[] = "\"microsoft.testplatform.testhost/";
    g_autofree char *path = dotnet_module_file(module, ".deps.json");
    g_autofree char *text = text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    const char *found = text != NULL ? strstr(text, host) : NULL;
    if (found == NULL)
        return NULL;
    g_autofree char *version = g_strndup(found + strlen(host), strcspn(found + strlen(host), "\""));
    g_autofree char *usual = g_build_filename(g_get_home_dir(), ".nuget", "packages", NULL);
    const char *chosen = runner_job_getenv(job, "NUGET_PACKAGES");
    g_autofree char *folder = g_build_filename(chosen != NULL ? chosen : usual,
                                               "microsoft.codecoverage", version, "build", NULL);
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&folder) : NULL;
}

static void equip_vstest(RunnerJob *job, Step *step)
{
    const DotnetSession *session = step->data;
    g_autofree char *results = results_folder(job, session, step);
    if (asks_for_coverlet(job, session)) {
        step->coverage_from =
            g_strconcat(results, "/*/coverage.{cobertura.xml,opencover.xml,info}", NULL);
        take_turns(session->module, step);
        return;
    }
    guint place = step->argv->len;
    g_ptr_array_find_with_equal_func(step->argv, "--", g_str_equal, &place);
    step_insert(step, place, "--collect", "Code Coverage;Format=cobertura", NULL);
    g_autofree char *collector =
        session->module->project == NULL ? find_collector(job, session->module) : NULL;
    if (collector != NULL)
        step_insert(step, place, "--test-adapter-path", collector, NULL);
    step->coverage_from = g_strconcat(results, "/*/*.cobertura.xml", NULL);
}

static gboolean equip(RunnerJob *job, Step *step, const char *folder, GError **error)
{
    if (((const DotnetSession *)step->data)->module->uses_mtp)
        return equip_platform(job, step, folder, error);
    equip_vstest(job, step);
    return TRUE;
}

const Collector dotnet_collector = {
    .next_step = "check that the tests load an assembly of the project, built with its .pdb, and "
                 "that under VSTest they have the package Microsoft.NET.Test.Sdk 17.1 or later, "
                 "or coverlet.collector if they ask for that",
    .equip = equip,
};
