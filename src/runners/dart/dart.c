/* Dart's package:test, and Flutter, which wraps it. */
#include "runners/runner.h"

#include "base/glob.h"
#include "base/regex.h"
#include "results/format.h"
#include "runners/arguments.h"
#include "runners/dart/coverage.h"
#include "runners/dart/evidence.h"
#include "runners/dart/filter.h"
#include "runners/picking.h"
#include "tree/contains.h"
#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

static const char valued[] =
    "-n --name -N --plain-name -t --tags -x --exclude-tags -p --platform -c --compiler -P --preset "
    "-j --concurrency --total-shards --shard-index --timeout --suite-load-timeout --coverage-path "
    "--coverage-package --test-randomize-ordering-seed -r --reporter --file-reporter "
    "--configuration -d --device-id -D --dart-define --dart-define-from-file --flavor "
    "--enable-experiment";

static gboolean detect(const ProjectFolder *folder, GPtrArray *suites)
{
    if (!g_hash_table_contains(folder->entries, "pubspec.yaml"))
        return FALSE;
    for (guint i = 0; i < folder->files->len; i++) {
        const char *file = folder->files->pdata[i];
        if (g_str_has_prefix(file, "test/") && g_str_has_suffix(file, "_test.dart")) {
            runner_add_suite(suites, "dart", folder);
            break;
        }
    }
    return FALSE;
}

/* The program includes the word "test", since more may come before it than the tool's name. */
static gboolean adopt(char *const *argv, Suite *suite)
{
    guint count = arguments_name_program(argv[0], "fvm") ? 1 : 0;
    g_autofree char *tool = argv[count] != NULL ? g_path_get_basename(argv[count]) : NULL;
    if (tool == NULL || !glob_match("{dart,flutter}{,.exe,.bat}", tool))
        return FALSE;
    for (count++; text_is(argv[count], "pub") || text_is(argv[count], "run");)
        count++;
    return text_is(argv[count], "test") &&
           !arguments_have(argv + count, valued, "-h --help --version --machine") &&
           arguments_adopt(argv, count + 1, count + 1, suite);
}

static char **default_program(const RunnerJob *job, GError **error G_GNUC_UNUSED)
{
    g_autofree char *pubspec = tree_read_file(job->cwd, "pubspec.yaml");
    gboolean is_flutter =
        pubspec != NULL && regex_finds("(?m)^[^#\n]*\\bsdk[\"']?:\\h*[\"']?flutter\\b", pubspec);
    return g_strdupv((char *[]){is_flutter ? "flutter" : "dart", "test", NULL});
}

static gboolean can_select(RunnerJob *job G_GNUC_UNUSED, const Selection *selection)
{
    return dart_filter_is_expressible(selection->filter);
}

/* Dart's --coverage takes a folder, and Flutter's takes nothing. */
static gboolean is_place(const RunnerJob *job, const Argument *argument)
{
    if (argument->name_length > 0)
        return FALSE;
    return argument->words == job->args || !text_is(argument->words[-1], "--coverage") ||
           g_strv_contains((const char *const *)job->program, "flutter");
}

static void add_files(const RunnerJob *job, const char *place, GPtrArray *files)
{
    g_autofree char *plain = g_strndup(place, strcspn(place, "?"));
    g_autofree char *path = g_canonicalize_filename(plain, job->cwd);
    const char *inside = path_below(job->cwd, path);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            g_ptr_array_add(files, g_strdup(inside != NULL ? inside : path));
        return;
    }
    g_autofree char *folder = glob_escape(inside != NULL ? inside : path);
    g_autofree char *pattern = g_strconcat(folder, "/**/*_test.dart", NULL);
    g_ptr_array_extend_and_steal(
        files, tree_find(job->cwd, text_is(inside, ".") ? "**/*_test.dart" : pattern));
}

/* The files that would run with no selection, relative to the package. */
static GPtrArray *test_files(const RunnerJob *job)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    gboolean has_places = FALSE;
    for (Argument arg = arguments_begin(job->args, valued); arguments_next(&arg);) {
        has_places |= is_place(job, &arg);
        if (is_place(job, &arg))
            add_files(job, arg.value, files);
    }
    if (!has_places)
        add_files(job, text_is(job->path, job->cwd) ? "test" : job->path, files);
    return files;
}

static void add_name(GString *pattern, const char *name, const char *ending)
{
    g_string_append(pattern, pattern->len > 0 ? "|" : "(?=");
    dart_append_literal(pattern, name, FALSE);
    g_string_append(pattern, ending);
}

/* Like dart_filter_names(), for a selection's names or paths. A path may name a group. */
static char *chosen_in(const RunnerJob *job, const Selection *selection, const char *file)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    g_autofree char *prefix = g_strconcat(file, "::", NULL);
    g_autofree char *absolute = g_canonicalize_filename(file, job->cwd);
    for (guint i = 0; selection->names != NULL && i < selection->names->len; i++) {
        const char *name = text_after(selection->names->pdata[i], prefix);
        if (name != NULL)
            add_name(pattern, name, "$");
    }
    for (char *const *each = selection->paths; each != NULL && *each != NULL; each++) {
        g_auto(PickedPath) path = picked_path_parse(*each);
        if (path_below(path.place, absolute) == NULL)
            continue;
        if (path.name == NULL)
            return g_strdup(DART_ALL);
        add_name(pattern, path.name, "(?: |$)");
    }
    if (pattern->len > 0)
        return g_strconcat(pattern->str, ")", NULL);
    return g_strdup(selection->names != NULL || selection->paths != NULL ? DART_NONE : DART_ALL);
}

static Step *add_step(RunnerJob *job, const Filter *filter, gboolean with_places, GPtrArray *steps)
{
    g_autofree char *folder = runner_job_new_folder(job);
    g_autofree char *report = g_build_filename(folder, "dart-test.json", NULL);
    Step *step = runner_job_step(job);
    if (step->argv->len == 1)
        step_add(step, "test", NULL);
    for (Argument arg = arguments_begin(job->args, valued); arguments_next(&arg);) {
        if ((with_places || !is_place(job, &arg)) && !argument_is(&arg, "--file-reporter"))
            argument_add_to(&arg, step);
    }
    step_add_printf(step, "--file-reporter=json:%s", report);
    if (!arguments_have(job->args, valued, "-r --reporter"))
        step_add(step, "--reporter=expanded", NULL);
    if (job->shuffle_seed != 0)
        step_add_printf(step, "--test-randomize-ordering-seed=%u", job->shuffle_seed);
    if (job->suite->case_timeout_us > 0 && !job->attached)
        step_add_printf(step, "--timeout=%" G_GINT64_FORMAT "ms",
                        MAX(job->suite->case_timeout_us / 1000, 1));
    g_autofree char *tags = dart_filter_tags(filter);
    if (tags != NULL)
        step_add(step, "--tags", tags, NULL);
    step->report_need = REPORT_REQUIRED;
    step->report_from = glob_escape(report);
    step->report_format = g_strdup("dart");
    step->locks = g_strdupv((char *[]){"dart", NULL});
    g_ptr_array_add(steps, step);
    return step;
}

/* Dart reads each path as a URI, whose query may give a pattern for the names in that file. */
static char *target_for(const RunnerJob *job, const Selection *selection, const char *file)
{
    g_autofree char *filtered = dart_filter_names(selection->filter, file);
    g_autofree char *chosen = chosen_in(job, selection, file);
    if (text_is(filtered, DART_NONE) || text_is(chosen, DART_NONE))
        return NULL;
    g_autofree char *pattern = g_strconcat("^", filtered, chosen, NULL);
    GString *target = g_string_new(NULL);
    g_string_append_uri_escaped(target, file, "/", FALSE);
    if (pattern[1] != '\0')
        g_string_append_uri_escaped(g_string_append(target, "?name="), pattern, NULL, FALSE);
    return g_string_free(target, FALSE);
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps,
                     GError **error G_GNUC_UNUSED)
{
    if (selection->filter == NULL && selection->paths == NULL && selection->names == NULL) {
        Step *step = add_step(job, NULL, TRUE, steps);
        if (!text_is(job->path, job->cwd))
            step_add(step, job->path, NULL);
        return TRUE;
    }
    g_autoptr(GPtrArray) files = test_files(job);
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < files->len; i++) {
        char *target = target_for(job, selection, files->pdata[i]);
        if (target != NULL)
            g_ptr_array_add(targets, target);
    }
    g_autoptr(GPtrArray) batches = picking_batches(targets);
    for (guint b = 0; b < batches->len; b++) {
        const GPtrArray *batch = batches->pdata[b];
        Step *step = add_step(job, selection->filter, FALSE, steps);
        for (guint i = 0; i < batch->len; i++)
            step_add(step, batch->pdata[i], NULL);
    }
    return TRUE;
}

static void interpret(RunnerJob *job, const Step *step G_GNUC_UNUSED, StepEvidence *evidence)
{
    Report *report = evidence->report;
    dart_review_report(evidence, job->cwd);
    for (guint i = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        g_autofree char *file = g_canonicalize_filename(test->fixture, job->cwd);
        test->file = report_shared_text(report, path_below(job->root, file));
    }
    dart_explain_status(evidence);
}

static void review(StepEvidence *evidence, const char *log_file G_GNUC_UNUSED)
{
    dart_review_report(evidence, NULL);
}

const Runner runner_dart = {
    .name = "dart",
    .summary = "The tests of a Dart or Flutter package",
    .how_to_install = "install the Dart SDK, or Flutter for a Flutter package, and put it on PATH",
    .keys = RUNNER_KEY_CASE_TIMEOUT,
    .caches = (const char *const[]){"{.dart_tool,.flutter-plugins,.flutter-plugins-dependencies}",
                                    "build/{unit_test_assets,test_cache,native_assets}", NULL},
    .selects_names = TRUE,
    .detect = detect,
    .adopt = adopt,
    .default_program = default_program,
    .plan = plan,
    .can_select = can_select,
    .collector = &dart_collector,
    .interpret = interpret,
    .review = review,
};
