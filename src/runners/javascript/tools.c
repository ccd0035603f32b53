/* The four runners: how each tool is made to load proctor's module, and never to watch. */
#include "runners/javascript/javascript.h"

#include "runners/arguments.h"

#include <string.h>

static void add_jest_arguments(const RunnerJob *job, char *const *args, const char *modules,
                               Step *step)
{
    const char *users = g_environ_getenv(step->env, "NODE_OPTIONS");
    if (users == NULL)
        users = runner_job_getenv(job, "NODE_OPTIONS");
    g_autoptr(GString) folder = g_string_new(modules);
    g_string_replace(folder, "\\", "\\\\", 0);
    g_string_replace(folder, "\"", "\\\"", 0);
    g_autofree char *options =
        g_strdup_printf("%s%s--require \"%s/jest_preload.cjs\"", users != NULL ? users : "",
                        users != NULL ? " " : "", folder->str);
    step_set_env(step, "NODE_OPTIONS", options);
    step_add_all(step, args);
}

static void add_vitest_arguments(const RunnerJob *job, char *const *args, const char *modules,
                                 Step *step)
{
    static const char *const modes[] = {"run", "watch", "dev", NULL};
    if (args[0] != NULL && g_strv_contains(modes, args[0]))
        args++;
    arguments_add_except(args, "", "-w --watch --no-watch --run --ui --standalone", step);
    step_add(step, "--run", NULL);
    step_add_printf(step, "--reporter=%s/vitest_reporter.mjs", modules);
    if (job->shuffle_seed != 0 && !arguments_have(args, "", "--sequence.shuffle --sequence.seed")) {
        step_add(step, "--sequence.shuffle", NULL);
        step_add_printf(step, "--sequence.seed=%u", job->shuffle_seed);
    }
}

static void add_mocha_arguments(const RunnerJob *job, char *const *args, const char *modules,
                                Step *step)
{
    static const char timeouts[] = "-t --timeout --timeouts";
    gint64 limit_ms = job->attached ? 0 : (job->suite->case_timeout_us + 999) / 1000;
    step_add_printf(step, "--require=%s/mocha_plugin.cjs", modules);
    step_add(step, "--watch=false", NULL); /* It would hand "--no-watch" to a second Node. */
    if (limit_ms > 0)
        step_add_printf(step, "--timeout=%" G_GINT64_FORMAT, limit_ms);
    for (Argument arg = arguments_begin(args, timeouts); arguments_next(&arg);) {
        if (!argument_is(&arg, "-w --watch") && !(limit_ms > 0 && argument_is(&arg, timeouts)))
            argument_add_to(&arg, step);
    }
}

static void add_node_arguments(const RunnerJob *job, char *const *args, const char *modules,
                               Step *step)
{
    (void)job;
    /* Inherited from a test above proctor, it makes Node run no file. */
    step_set_env(step, "NODE_TEST_CONTEXT", NULL);
    step_add_printf(step, "--require=%s/node_preload.cjs", modules);
    step_add(step, "--test", NULL);
    arguments_add_except(args, "--watch-path --test-rerun-failures",
                         "--test --watch --watch-path --test-rerun-failures", step);
}

const JavascriptTool *javascript_tool(const char *name)
{
    static const JavascriptTool tools[] = {
        {"jest", add_jest_arguments},
        {"vitest", add_vitest_arguments, "No test files found"},
        {"mocha", add_mocha_arguments, "Error: No test files found"},
        {"node", add_node_arguments, .reports_files = TRUE},
    };
    const JavascriptTool *tool = tools;
    while (g_ascii_strcasecmp(tool->name, name) != 0)
        tool++;
    return tool;
}

static const char *const caches[] = {
    "node_modules/{.cache,.vite,.vite-temp}",
    "coverage/{tmp,.tmp,lcov-report,lcov.info,clover.xml,coverage-final.json}",
    ".nyc_output",
    ".eslintcache",
    "*.tsbuildinfo",
    NULL};

static const StackRequest stacks = {{.program = "node"}, OS_REQUEST_USER2};

#define DEFINE_RUNNER(tool, what, package, measure, bail)                         \
    static gboolean detect_##tool(const ProjectFolder *folder, GPtrArray *suites) \
    {                                                                             \
        return javascript_detect(#tool, folder, suites);                          \
    }                                                                             \
    static gboolean adopt_##tool(char *const *argv, Suite *suite)                 \
    {                                                                             \
        return javascript_adopt(#tool, argv, suite);                              \
    }                                                                             \
    const Runner runner_##tool = {                                                \
        .name = #tool,                                                            \
        .summary = what ", for JavaScript and TypeScript",                        \
        .how_to_install = "install Node.js" package,                              \
        .keys = RUNNER_KEY_CASE_TIMEOUT,                                          \
        .caches = caches,                                                         \
        .stop_early = (const char *const[]){bail, NULL},                          \
        .stacks = &stacks,                                                        \
        .collector = &(measure),                                                  \
        .selects_names = TRUE,                                                    \
        .detect = detect_##tool,                                                  \
        .adopt = adopt_##tool,                                                    \
        .default_program = javascript_default_program,                            \
        .build = javascript_build,                                                \
        .list = javascript_list,                                                  \
        .plan = javascript_plan,                                                  \
        .can_select = javascript_can_select,                                      \
        .interpret = javascript_interpret,                                        \
    }

DEFINE_RUNNER(jest, "Jest", ", and then Jest: npm install -D jest", jest_collector, "--bail=1");
DEFINE_RUNNER(vitest, "Vitest", ", and then Vitest: npm install -D vitest", vitest_collector,
              "--bail=1");
DEFINE_RUNNER(mocha, "Mocha", ", and then Mocha: npm install -D mocha", v8_collector, "--bail");
DEFINE_RUNNER(node, "node:test", " 20 or later", v8_collector, NULL);
