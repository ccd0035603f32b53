/* The keys of a suite and of a lane. */
#include "config/keys.h"

#include "base/diag.h"
#include "config/host_keys.h"
#include "model/suite.h"
#include "results/results.h"
#include "runners/runner.h"

#include <string.h>

static gboolean read_env(Node *node, gpointer field, GError **error)
{
    if (!node_expect_map(node, error))
        return FALSE;
    char ***env = field;
    if (*env == NULL)
        *env = g_new0(char *, 1);
    for (guint i = 0; i < node->count; i++) {
        const Node *entry = node->children[i];
        if (entry->name[0] == '\0' || strchr(entry->name, '=') != NULL) {
            diag_set(error, "'%.80s' is not the name of a variable", entry->name);
            diag_next(error, "write NAME: VALUE");
            return node_blame_name(entry, error);
        }
        if (entry->kind != NODE_TEXT)
            return node_expect_text(entry, "text", error) != NULL;
        if (node_is_null(entry)) {
            *env = g_environ_unsetenv(*env, entry->name);
            continue;
        }
        gsize length = g_strv_length(*env);
        *env = g_renew(char *, *env, length + 2);
        (*env)[length] = g_strconcat(entry->name, "=", entry->text, NULL);
        (*env)[length + 1] = NULL;
    }
    return TRUE;
}

static gboolean read_runner(Node *node, gpointer field, GError **error)
{
    const char *name = node_expect_text(node, "the name of a runner", error);
    const Runner *runner = name != NULL ? runner_find(name, error) : NULL;
    if (runner == NULL)
        return node_blame(node, error);
    *(char **)field = g_strdup(runner->name);
    return TRUE;
}

static gboolean read_format(Node *node, gpointer field, GError **error)
{
    int choice = node_expect_choice(node, results_format_names(), error);
    if (choice >= 0)
        *(char **)field = g_strdup(results_format_names()[choice]);
    return choice >= 0;
}

static gboolean read_filter_by(Node *node, gpointer field, GError **error)
{
    static const char *const choices[] = {"runner", "env", "source", NULL};
    int choice = node_expect_choice(node, choices, error);
    *(FilterBy *)field = choice >= 0 ? (FilterBy)choice : FILTER_BY_RUNNER;
    return choice >= 0;
}

static const KeyType type_format = {"{\"type\": \"string\"}", .read = read_format};

static const Key results_keys[] = {
    {"format", &type_format, offsetof(ResultsSetting, format),
     "The report's format; by default what its content shows."},
    {"from", &type_text, offsetof(ResultsSetting, from),
     "stdout, a path or a glob; by default $PROCTOR_RESULTS."},
    {NULL},
};

static gboolean read_results(Node *node, gpointer field, GError **error)
{
    ((ResultsSetting *)field)->required = TRUE;
    if (keys_read(results_keys, node, field, error))
        return TRUE;
    return node->kind != NODE_MAP && diag_next(error, "write results: {format: tap, from: stdout}");
}

static const Key suite_coverage_keys[] = {
    {"from", &type_text, offsetof(SuiteCoverage, from),
     "A path or a glob: the coverage reports that the suite writes by itself."},
    {NULL},
};

static gboolean read_suite_coverage(Node *node, gpointer field, GError **error)
{
    gboolean is_on = TRUE;
    if (node->kind == NODE_MAP)
        return keys_read(suite_coverage_keys, node, field, error);
    if (!type_flag.read(node, &is_on, error))
        return diag_next(error, "write coverage: false, or coverage: {from: lcov.info}");
    ((SuiteCoverage *)field)->is_off = !is_on;
    return TRUE;
}

static const Key optional_keys[] = {
    {"filter", &type_filter, offsetof(OptionalSetting, filter),
     "The tests that need the variables; by default all."},
    {"requires-env", &type_variables, offsetof(OptionalSetting, requires_env),
     "The variables that those tests need."},
    {NULL},
};

static gboolean read_optional(Node *node, gpointer field, GError **error)
{
    return keys_read(optional_keys, node, field, error) &&
           node_expect_key(node, "requires-env", error);
}

extern const KeyType type_metrics; /* MetricsSetting * */

static const KeyType type_env = {.values = &type_text, .read = read_env, .accumulates = TRUE};
static const KeyType type_runner = {"{\"type\": \"string\"}", .read = read_runner};
static const KeyType type_filter_by = {"{\"enum\": [\"runner\", \"env\", \"source\"]}",
                                       .read = read_filter_by};
static const KeyType type_results = {.keys = results_keys, .read = read_results};
static const KeyType type_suite_coverage = {"{\"type\": \"boolean\"}", .keys = suite_coverage_keys,
                                            .read = read_suite_coverage};
static const KeyType type_optional = {.keys = optional_keys, .read = read_optional};
static const KeyType type_override = {.keys = suite_keys};
static const KeyType type_overrides = {.values = &type_override};

#define FIELD(name) offsetof(Suite, name)

const Key suite_keys[] = {
    {"run", &type_command, FIELD(run), "The command: text for the shell, or a list of words."},
    {"runner", &type_runner, FIELD(runner), "The test framework that proctor drives."},
    {"path", &type_text, FIELD(path), "The project, folder or file that holds the tests."},
    {"each", &type_text, FIELD(each), "A glob or a solution: one suite for each match."},
    {"overrides", &type_overrides, KEY_READ_LATER, "Other settings for some matches of each."},
    {"lane", &type_text, KEY_READ_LATER, "The lane that the suite is in."},
    {"description", &type_text, FIELD(description), "What the suite is for."},
    {"cwd", &type_text, FIELD(cwd), "The working folder."},
    {"env", &type_env, FIELD(env), "Environment variables to set."},
    {"args", &type_words, FIELD(args), "Arguments added to the command."},
    {"params", &type_texts, KEY_READ_LATER, "The parameters that it uses; by default all."},
    {"results", &type_results, FIELD(results), "The report that the command must write."},
    {"coverage", &type_suite_coverage, FIELD(coverage),
     "Under --coverage: false to stand aside, or where its own reports are."},
    {"log", &type_text, FIELD(log), "A log file that the command writes."},
    {"fail-on-log", &type_patterns, FIELD(fail_on_log),
     "Regular expressions that must not match a line of the output or the log."},
    {"artifacts", &type_artifacts, FIELD(artifacts), "Built files to check; each check is a case."},
    {"min-tests", &type_count, FIELD(min_tests), "The fewest tests that must execute."},
    {"timeout", &type_duration, FIELD(timeout_us), "The limit for one attempt; by default 30m."},
    {"case-timeout", &type_duration, FIELD(case_timeout_us), "The limit for one case."},
    {"memory", &type_memory, FIELD(memory), "Budgets for its peak memory."},
    {"metrics", &type_metrics, FIELD(metrics), "Gates on the numbers in a JSON report."},
    {"forbid", &type_forbid, FIELD(forbid),
     "What the tests must not do: spawn, network, listen, database."},
    {"allow", &type_allow, FIELD(allow), "Exceptions to forbid: programs, addresses and files."},
    {"keep-output", &type_flag, FIELD(keep_output),
     "Whether its output, messages and raw reports go into the bundle; by default true."},
    {"retries", &type_count, FIELD(retries), "How often a failure is tried again."},
    {"inputs", &type_texts, FIELD(inputs), "Globs of the files that it reads, for --changed."},
    {"needs", &type_texts, FIELD(needs), "Suites or lanes that must pass first."},
    {"setup", &type_command, FIELD(setup), "A command to run before the suite."},
    {"teardown", &type_command, FIELD(teardown), "A command to run after it, however it ended."},
    {"files", &type_files, FIELD(files), "Files that are in place while the suite runs."},
    {"exclusive", &type_exclusive, FIELD(exclusive),
     "Nothing else of this run runs at the same time; with 'machine', nothing of any run."},
    {"locks", &type_texts, FIELD(locks), "Names that one suite on the machine holds at a time."},
    {"conflicts", &type_conflicts, FIELD(conflicts), "Foreign processes to wait out."},
    {"regenerates", &type_texts, FIELD(regenerates),
     "Globs of files that the command must leave as they are."},
    {"split", &type_flag, FIELD(split), "Spread the cases over the job slots."},
    {"requires-env", &type_variables, FIELD(requires_env),
     "Variables without which the suite is skipped."},
    {"optional", &type_optional, FIELD(optional), "Tests that run only when variables are set."},
    {"policy", &type_policy, FIELD(policy), "The weight of findings: allow, warn or fail."},
    {"filter", &type_filter, FIELD(filter), "A filter that always applies."},
    {"filter-by", &type_filter_by, FIELD(filter_by),
     "Who applies filters: the runner; the command, which reads $PROCTOR_FILTER; or proctor, to "
     "the tests in source, for a tool that takes only names."},
    {"program", &type_program, FIELD(program), "The words that start the runner's tool."},
    {"configuration", &type_text, FIELD(configuration), "The build configuration."},
    {"framework", &type_text, FIELD(framework), "The target framework."},
    {"runsettings", &type_text, FIELD(runsettings), "A .runsettings file."},
    {"platform", &type_text, FIELD(platform), "The platform that the tests run on."},
    {NULL},
};

const Key lane_keys[] = {
    {"jobs", &type_positive, offsetof(Lane, jobs), "The most suites of the lane that run at once."},
    {"min-tests", &type_count, offsetof(Lane, min_tests),
     "The fewest tests that the whole lane must execute."},
    {"opt-in", &type_flag, offsetof(Lane, opt_in), "The lane runs only when it is named."},
    {NULL},
};
