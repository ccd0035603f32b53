/* The warm host of a .NET test assembly: host/, compiled with the user's own compiler against the
 * runtime and the test framework that the assembly runs with. Nothing is fetched. */
#include "mutation/schemata/csharp/csharp.h"

#include "runners/arguments.h"
#include "runners/dotnet/build.h"
#include "runners/dotnet/runsettings.h"
#include "runners/dotnet/session.h"
#include "tree/find.h"
#include "tree/path.h"
#include "workspace/paths.h"

#include <string.h>

enum {
    OLDEST_RUNTIME = 6
};

typedef struct {
    DotnetFramework framework;
    const char *source;
    const char *const references[4]; /* Beside the tests. */
} Driver;

static const Driver drivers[] = {
    {DOTNET_XUNIT,
     "Xunit2Driver.cs",
     {"xunit.abstractions.dll", "xunit.core.dll", "xunit.execution.dotnet.dll"}},
    {DOTNET_XUNIT, "Xunit3Driver.cs", {"xunit.v3.common.dll", "xunit.v3.core.dll"}},
    {DOTNET_NUNIT, "NUnitDriver.cs", {"nunit.framework.dll"}},
    {DOTNET_MSTEST, "MSTestDriver.cs", {"Microsoft.VisualStudio.TestPlatform.ObjectModel.dll"}},
};

static const char RUNTIME_REFERENCES[] =
    "{netstandard,System.{Collections,ComponentModel.Primitives,Console,Diagnostics.Process,"
    "Diagnostics.TraceSource,Linq,Private.CoreLib,Private.Uri,Private.Xml,Private.Xml.Linq,"
    "Reflection,Runtime,Threading,Threading.Tasks.Extensions}}.dll";

static const Driver *driver_for(const DotnetModule *module)
{
    for (const Driver *driver = drivers; driver < drivers + G_N_ELEMENTS(drivers); driver++) {
        gboolean fits = driver->framework == module->framework;
        for (const char *const *name = driver->references; fits && *name != NULL; name++)
            fits = dotnet_module_has_beside(module, *name);
        if (fits)
            return driver;
    }
    return NULL;
}

static char *installation_of(const RunnerJob *job, const DotnetModule *module)
{
    if (dotnet_fact(module, "dotnet-root")[0] != '\0')
        return g_strdup(dotnet_fact(module, "dotnet-root"));
    g_autofree char *program = runner_job_find_program(job, job->program[0]);
    g_autofree char *real = path_resolve(program != NULL ? program : job->program[0]);
    return g_path_get_dirname(real);
}

/* Of the folders in `parent` that are named after a version from `least` on, the oldest or the
 * newest. NULL if there is none. */
static char *choose_version(const char *parent, gint64 least, gboolean newest)
{
    g_autoptr(GPtrArray) names = tree_find(parent, "[0-9]*");
    const char *best = NULL;
    for (guint i = 0; i < names->len; i++) {
        gint64 major = g_ascii_strtoll(names->pdata[i], NULL, 10);
        if (major >= least &&
            (best == NULL || (major >= g_ascii_strtoll(best, NULL, 10)) == newest))
            best = names->pdata[i];
    }
    return best != NULL ? path_join(parent, best) : NULL;
}

/* A path that ends up in a list is quoted, since it may have a comma. */
static void add_reference(Step *step, const char *folder, const char *name)
{
    step_add_printf(step, "-reference:\"%s/%s\"", folder, name);
}

/* NULL if there is no SDK or runtime for it. */
static Step *compiler_step(const Loom *loom, RunnerJob *job, const DotnetModule *module,
                           const Driver *driver, const char *output)
{
    static const char moniker[] = ".NETCoreApp,Version=v";
    const char *target = dotnet_fact(module, "moniker");
    gint64 version =
        g_str_has_prefix(target, moniker) ? g_ascii_strtoll(target + strlen(moniker), NULL, 10) : 0;
    g_autofree char *installation = installation_of(job, module);
    g_autofree char *sdks = path_join(installation, "sdk");
    g_autofree char *runtimes = path_join(installation, "shared/Microsoft.NETCore.App");
    g_autofree char *sdk = choose_version(sdks, OLDEST_RUNTIME, TRUE);
    g_autofree char *runtime = choose_version(runtimes, version, FALSE);
    if (version < OLDEST_RUNTIME || sdk == NULL || runtime == NULL)
        return NULL;

    Step *step = runner_job_step(job);
    step_add_printf(step, "%s/Roslyn/bincore/csc.dll", sdk);
    /* The build has just left its compiler server warm. */
    const char *server = runner_job_getenv(job, "SharedCompilationId");
    step_add_printf(step, "-shared%s%s", server != NULL ? ":" : "", server != NULL ? server : "");
    step_add(step, "-noconfig", "-nostdlib", "-target:library", "-optimize", "-warn:0", NULL);
    step_add_printf(step, "-out:\"%s\"", output);
    g_autoptr(GPtrArray) names = tree_find(runtime, RUNTIME_REFERENCES);
    for (guint i = 0; i < names->len; i++)
        add_reference(step, runtime, names->pdata[i]);
    for (const char *const *name = driver->references; *name != NULL; name++)
        add_reference(step, module->folder, *name);
    step_add(step, driver->source, "Driver.cs", "FreshContext.cs", "Host.cs", "Order.cs",
             "ProcessState.cs", "StartupHook.cs", NULL);
    step->cwd = g_strdup(loom->runtime_folder);
    return step;
}

static void set_environment(const RunnerJob *job, const Step *planned, Step *host, const char *hook)
{
    DotnetSession *session = planned->data;
    const char *others = runner_job_getenv(job, "DOTNET_STARTUP_HOOKS");
    g_autofree char *hooks = others != NULL && others[0] != '\0'
                                 ? g_strconcat(others, G_SEARCHPATH_SEPARATOR_S, hook, NULL)
                                 : g_strdup(hook);
    host->env = g_strdupv(planned->env);
    step_set_env(host, "DOTNET_STARTUP_HOOKS", hooks);
    step_set_env(host, "PROCTOR_OTHER_HOOKS", others);
    step_set_env(host, "PROCTOR_ASSEMBLY", session->module->assembly);
    step_set_env(host, "PROCTOR_RUNSETTINGS", session->settings_file);
    /* Only an adapter knows what a filter means, so the host is told which cases it let through. */
    if (session->is_narrowed || session->filter_text != NULL || session->filter != NULL ||
        session->settings_file != NULL)
        session->names_file = session_file(session, "cases.txt");
    step_set_env(host, "PROCTOR_CASES", session->names_file);
    /* An order's time goes mostly to compiling the project's code again, which these two slow. */
    step_set_env(host, "DOTNET_EnableWriteXorExecute", "0");
    step_set_env(host, "DOTNET_TieredPGO", "0");
    step_set_env(host, "DOTNET_DbgEnableMiniDump", NULL);
}

static gboolean needs_more_than_a_process(const RunnerJob *job, const DotnetSession *session)
{
    g_autoptr(XmlNode) settings = runsettings_read(session->settings_file, NULL);
    char *const *args = dotnet_test_args(&((const DotnetSuite *)job->state)->options);
    return job->program[1] != NULL || settings == NULL || runsettings_need_console(settings) ||
           g_strv_contains((const char *const *)args, "--") ||
           arguments_have(args, DOTNET_VALUED_OPTIONS, "-e --environment");
}

gboolean csharp_host(const Loom *loom, RunnerJob *job, const Step *planned, GPtrArray *hosts)
{
    if (planned->data_free != (GDestroyNotify)session_free)
        return FALSE;
    const DotnetSession *session = planned->data;
    const DotnetModule *module = session->module;
    const Driver *driver = driver_for(module);
    if (driver == NULL || needs_more_than_a_process(job, session))
        return FALSE;
    g_autofree char *folder = runner_job_new_folder(job);
    g_autofree char *hook = path_join(folder, "proctor-host.dll");
    g_autoptr(Step) compiler = compiler_step(loom, job, module, driver, hook);
    if (compiler == NULL)
        return FALSE;
    g_autoptr(StepEvidence) evidence = runner_job_run(job, compiler);
    /* As a host it fails again, and the engine then tells the user its last words. */
    if (!step_exited_with(evidence, 0)) {
        g_ptr_array_add(hosts, g_steal_pointer(&compiler));
        return TRUE;
    }

    Step *host = runner_job_step(job);
    g_autofree char *runtime = dotnet_module_file(module, ".runtimeconfig.json");
    g_autofree char *dependencies = dotnet_module_file(module, ".deps.json");
    g_autofree char *test_host = path_join(module->folder, "testhost.dll");
    step_add(host, "exec", "--runtimeconfig", runtime, "--depsfile", dependencies,
             module->uses_mtp ? module->assembly : test_host, NULL);
    host->cwd = g_strdup(module->uses_mtp ? planned->cwd : module->folder);
    set_environment(job, planned, host, hook);
    g_ptr_array_add(hosts, host);
    return TRUE;
}
