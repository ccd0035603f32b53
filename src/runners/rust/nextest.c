/* cargo-nextest. A configuration file of proctor's own, which ranks below the project's, asks for
 * the JUnit report. */
#include "base/diag.h"
#include "base/escape.h"
#include "base/glob.h"
#include "base/json.h"
#include "base/out_file.h"
#include "base/xml.h"
#include "runners/arguments.h"
#include "runners/picking.h"
#include "runners/rust/cargo.h"
#include "tree/contains.h"
#include "tree/find.h"

#include <string.h>

enum {
    STATUS_NO_TESTS = 4
};

#define RUN_OPTIONS                                                                               \
    "-j --jobs --test-threads --retries --max-fail --no-tests --failure-output --success-output " \
    "--status-level --final-status-level --show-progress --message-format"
#define RUN_SWITCHES "--no-capture --nocapture --no-fail-fast --fail-fast --hide-progress-bar"

static const char valued[] = RUN_OPTIONS " -P --profile -E --filterset --filter-expr";

static gboolean adopt(char *const *argv, Suite *suite)
{
    guint command = cargo_find_command(argv);
    return command != 0 && g_strcmp0(argv[command], "nextest") == 0 &&
           (g_strcmp0(argv[command + 1], "run") == 0 || g_strcmp0(argv[command + 1], "r") == 0) &&
           !arguments_have(argv, valued, "--no-run -h --help") &&
           arguments_adopt(argv, command, command + 2, suite);
}

/* Cargo finds its subcommands there, whatever PATH says. */
static gboolean is_in_cargo_home(const RunnerJob *job)
{
    const char *home = runner_job_getenv(job, "CARGO_HOME");
    g_autofree char *path =
        g_build_filename(home != NULL ? home : g_get_home_dir(), home != NULL ? "" : ".cargo",
                         "bin", "cargo-nextest", NULL);
    g_autofree char *found = g_find_program_in_path(path);
    return found != NULL;
}

Step *nextest_build_step(RunnerJob *job)
{
    Step *step = runner_job_step(job);
    step_add(step, "nextest", "list", "--list-type=binaries-only", NULL);
    arguments_add_except(job->args, valued, RUN_OPTIONS " " RUN_SWITCHES, step);
    return step;
}

static gboolean build(RunnerJob *job, GError **error)
{
    g_autofree char *plugin = runner_job_find_program(job, "cargo-nextest");
    if (plugin == NULL && !is_in_cargo_home(job)) {
        diag_set(error, "cargo-nextest is not installed");
        return diag_next(error, "install it with: cargo install cargo-nextest --locked");
    }
    g_autoptr(Step) step = nextest_build_step(job);
    return runner_job_build(job, step);
}

static void add_listed(Report *cases, const char *binary, Json *tests)
{
    json_object_object_foreach(tests, test_name, test)
    {
        if (!json_text_is(json_member(test, "filter-match"), "status", "matches"))
            continue;
        g_autofree char *name = g_strjoin(".", binary, test_name, NULL);
        TestCase *added = report_add_case(cases, name, CASE_SKIPPED);
        added->fixture = report_shared_text(cases, binary);
        added->short_name = report_text(cases, test_name);
    }
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases, GError **error)
{
    g_autoptr(Step) step = runner_job_step(job);
    step_add(step, "nextest", "list", "--message-format=json", NULL);
    arguments_add_except(job->args, valued, RUN_OPTIONS " " RUN_SWITCHES, step);
    g_autofree char *answer = runner_job_query(job, step);
    g_autoptr(Json) listing =
        answer != NULL ? json_read_bytes(answer, strlen(answer), "nextest's list", error) : NULL;
    Json *binaries = json_member(listing, "rust-suites");
    if (!json_object_is_type(binaries, json_type_object))
        return listing != NULL;
    json_object_object_foreach(binaries, id, binary)
    {
        if (json_object_is_type(json_member(binary, "testcases"), json_type_object))
            add_listed(cases, id, json_member(binary, "testcases"));
    }
    picking_keep_paths(job, paths, cases);
    return TRUE;
}

/* Writes the configuration, and sets where the step's report will be. */
static char *configure(RunnerJob *job, Step *step, GError **error)
{
    const char *profile = arguments_value(job->args, valued, "-P --profile");
    if (profile == NULL)
        profile = runner_job_getenv(job, "NEXTEST_PROFILE");
    if (profile == NULL)
        profile = "default";
    g_autofree char *folder = runner_job_new_folder(job);
    g_autofree char *xml = g_build_filename(folder, "nextest.xml", NULL);
    g_autoptr(GString) text = g_string_new("[profile.\"");
    escape_json(text, profile);
    g_string_append(text, "\"]\njunit.store-success-output = true\njunit.path = \"");
    escape_json(text, xml);
    g_string_append(text, "\"\n");
    if (job->suite->case_timeout_us != 0)
        g_string_append_printf(
            text, "slow-timeout = { period = \"%" G_GINT64_FORMAT "us\", terminate-after = 1 }\n",
            job->suite->case_timeout_us);

    g_autofree char *own = g_build_filename(job->cwd, ".config", "nextest.toml", NULL);
    g_autofree char *section = g_strdup_printf("profile.%s.junit", profile);
    g_autofree char *store = g_build_filename(job->cwd, "target", "nextest", profile, NULL);
    gboolean has_own_report = tree_file_contains(own, section);
    g_autofree char *place = glob_escape(has_own_report ? store : xml);
    step->report_from = g_strconcat(place, has_own_report ? "/**/*.xml" : NULL, NULL);
    step->report_need = REPORT_REQUIRED;
    step->report_format = g_strdup("junit");

    g_autofree char *file = g_build_filename(folder, "nextest.toml", NULL);
    if (!out_file_put_whole(file, text->str, -1, 0666, error))
        return NULL;
    return g_steal_pointer(&file);
}

static void add_filterset(Step *step, const char *name)
{
    const char *dot = strchr(name, '.');
    g_autoptr(GString) set = g_string_new("binary_id(=");
    for (const char *c = name; *c != '\0'; c++) {
        if (c == dot)
            g_string_append(set, ") & test(=");
        else
            g_string_append_printf(set, "%s%c", strchr("\\,)", *c) != NULL ? "\\" : "", *c);
    }
    step_add(step, "-E", g_string_append_c(set, ')')->str, NULL);
}

static gboolean add_run(RunnerJob *job, const GPtrArray *names, GPtrArray *steps, GError **error)
{
    Step *step = runner_job_step(job);
    g_ptr_array_add(steps, step);
    g_autofree char *file = configure(job, step, error);
    if (file == NULL)
        return FALSE;
    step_add(step, "nextest", "run", NULL);
    step_add_printf(step, "--tool-config-file=proctor:%s", file);
    if (!arguments_have(job->args, valued, "--no-fail-fast --fail-fast --max-fail"))
        step_add(step, "--no-fail-fast", NULL);
    for (guint i = 0; names != NULL && i < names->len; i++)
        add_filterset(step, names->pdata[i]);
    arguments_add_except(job->args, valued, names != NULL ? "-E --filterset --filter-expr" : "",
                         step);
    step->locks = g_strdupv((char *[]){"nextest", NULL});
    return TRUE;
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    if (selection->names == NULL)
        return add_run(job, NULL, steps, error);
    g_autoptr(GPtrArray) batches = picking_batches(selection->names);
    for (guint i = 0; i < batches->len; i++) {
        if (!add_run(job, batches->pdata[i], steps, error))
            return FALSE;
    }
    return TRUE;
}

/* nextest passes any test whose process exits with 0, even before the harness's closing line. */
typedef struct {
    GHashTable *left_early; /* A set of names. */
    char *name;
    GString *text;
} ExitScan;

static void on_start(gpointer data, const char *element, XmlAttributes attributes)
{
    ExitScan *scan = data;
    g_string_truncate(scan->text, 0);
    if (strcmp(element, "testcase") != 0)
        return;
    g_free(scan->name);
    scan->name = g_strjoin(".", xml_attribute(attributes, "classname"),
                           xml_attribute(attributes, "name"), NULL);
}

static void on_end(gpointer data, const char *element)
{
    ExitScan *scan = data;
    if (strcmp(element, "system-out") != 0 || scan->name == NULL)
        return;
    /* The last output is that of the last try. */
    if (strstr(scan->text->str, "running 1 test\n") && !strstr(scan->text->str, "test result: "))
        g_hash_table_add(scan->left_early, g_strdup(scan->name));
    else
        g_hash_table_remove(scan->left_early, scan->name);
}

static void on_text(gpointer data, const char *text, gsize length)
{
    g_string_append_len(((ExitScan *)data)->text, text, (gssize)length);
}

static void find_early_exits(const char *xml, Report *report)
{
    g_autoptr(TextSource) source = text_open(xml, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    ExitScan scan = {.left_early = names, .text = text};
    if (source != NULL)
        xml_stream(source, &(XmlHandlers){on_start, on_end, on_text}, &scan, NULL);
    g_free(scan.name);
    for (guint i = report->cases->len; i-- > 0;) {
        const TestCase *test = report_case(report, i);
        if (test->status == CASE_PASSED && g_hash_table_contains(names, test->name)) {
            report_set_defect(report, "%s left early with status 0", test->name);
            report_add_unfinished(report, test->name);
            g_array_remove_index(report->cases, i);
        }
    }
}

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    if (step_exited_with(evidence, STATUS_NO_TESTS)) {
        evidence->ending_explained = TRUE;
        evidence->report_missing = FALSE;
    }
    g_autoptr(GPtrArray) files = tree_find(job->cwd, step->report_from);
    for (guint i = 0; i < files->len; i++)
        find_early_exits(files->pdata[i], evidence->report);
}

const Runner runner_nextest = {
    .name = "nextest",
    .summary = "Rust tests, run by cargo-nextest",
    .how_to_install = "install Rust, and then: cargo install cargo-nextest --locked",
    .keys = RUNNER_KEY_CASE_TIMEOUT,
    .build_servers = cargo_servers,
    .caches = cargo_caches,
    .graph = &cargo_graph,
    .selects_names = TRUE,
    .adopt = adopt,
    .default_program = cargo_default_program,
    .build = build,
    .list = list,
    .plan = plan,
    .collector = &nextest_collector,
    .interpret = interpret,
};
