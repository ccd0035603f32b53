/* Catch2, versions 2 and 3. Its own XML reporter is read, and not its JUnit one, because that
 * writes as it goes and counts test cases rather than sections. */
#include "base/diag.h"
#include "base/text.h"
#include "runners/arguments.h"
#include "runners/cpp/build_folder.h"
#include "runners/cpp/catch2_report.h"
#include "runners/cpp/coverage.h"
#include "runners/cpp/test_program.h"
#include "runners/inherited.h"
#include "runners/picking.h"

#include <string.h>

enum {
    STATUS_NO_TESTS = 2,
    STATUS_UNMATCHED_SPEC = 3,
    STATUS_ALL_SKIPPED = 4,
};

static const char valued[] =
    "-o --out -r --reporter -n --name -x --abortx -w --warn -d --durations -D --min-duration -f "
    "--input-file -c --section -g --generator-index -p --path-filter -v --verbosity --order "
    "--rng-seed --use-colour --colour-mode --wait-for-keypress --benchmark-samples "
    "--benchmark-resamples --benchmark-confidence-interval --benchmark-warmup-time --shard-count "
    "--shard-index --premature-exit-guard-file";
static const char report_options[] = "-o --out -r --reporter";

/* With this set, Catch2 takes a filter and a shard from Bazel's other variables. */
static const char *const narrowing_variables[] = {"BAZEL_TEST", "TESTBRIDGE_TEST_ONLY",
                                                  "TEST_TOTAL_SHARDS", NULL};

static gboolean adopt(char *const *argv, Suite *suite)
{
    if (arguments_have(argv, valued, report_options) ||
        arguments_have(argv, valued, "-l --list-tests --list-tags -h --help"))
        return FALSE;
    return test_program_calls(argv[0], "_ZN5Catch", "7AutoRegC") &&
           arguments_adopt(argv, 1, 1, suite);
}

static gboolean validate(const Suite *suite, const char *root, GError **error)
{
    if (!arguments_have(suite->args, valued, report_options))
        return test_program_validate(suite, root, error);
    diag_set(error, "the runner catch2 chooses the reporter and its file");
    return diag_next(error, "take --reporter and --out from `args`, and use --report junit=PATH");
}

static gboolean build(RunnerJob *job, GError **error)
{
    inherited_note(job, narrowing_variables);
    return test_program_build(job, error);
}

/* `without` names options to leave out. With `choosing`, so is the user's own choice of tests,
 * since Catch2 would add it to the names. */
static Step *program_step(const RunnerJob *job, const char *without, gboolean choosing)
{
    Step *step = runner_job_step(job);
    gboolean may_be_a_value = FALSE;
    for (Argument arg = arguments_begin(job->args, valued); arguments_next(&arg);) {
        gboolean chooses = (arg.name_length == 0 && !may_be_a_value) ||
                           argument_is(&arg, "-f --input-file --shard-count --shard-index");
        if (!(choosing && chooses) && !argument_is(&arg, without))
            argument_add_to(&arg, step);
        /* A program may add options of its own. */
        may_be_a_value = arg.value == NULL &&
                         !argument_is(&arg, "-s --success -b --break -e --nothrow -i --invisibles "
                                            "-a --abort -# --filenames-as-tags --skip-benchmarks "
                                            "--benchmark-no-analysis --allow-running-no-tests");
    }
    inherited_remove(job, narrowing_variables, step);
    return step;
}

/* Version 2 exits with the number of tests, so only a listing that is missing is a failure. */
static char *ask(RunnerJob *job, char *const *words)
{
    g_autofree char *folder = runner_job_new_folder(job);
    g_autoptr(Step) step = program_step(job, "-v --verbosity --order --rng-seed", FALSE);
    step_add_all(step, words);
    step->stdout_file = g_build_filename(folder, "list.txt", NULL);
    step->quiet_stdout = TRUE;
    g_autoptr(StepEvidence) evidence = runner_job_run(job, step);
    char *text = NULL;
    if (evidence->ending == ENDING_EXITED)
        text = text_read_file(step->stdout_file, G_MAXINT, NULL, NULL);
    if (text == NULL)
        runner_job_give_up(job, g_steal_pointer(&evidence));
    return text;
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases, GError **error)
{
    g_autofree char *text =
        ask(job, (char *[]){"--list-tests", "--reporter", "xml", "--order", "decl", NULL});
    if (text == NULL)
        return FALSE;
    const char *xml = strstr(text, "<MatchingTests");
    if (xml != NULL) {
        if (!catch2_read_v3_listing(xml, cases, error))
            return FALSE;
    } else if (strstr(text, " test cases:") != NULL) {
        g_autofree char *names =
            ask(job, (char *[]){"--list-test-names-only", "--verbosity", "high", NULL});
        if (names == NULL)
            return FALSE;
        catch2_read_v2_listing(names, text, cases);
    } else {
        diag_set(error, "%s did not list its tests", job->program[0]);
        return diag_next(error, "check that it is a Catch2 program, and that it accepts `args`");
    }
    picking_keep_paths(job, paths, cases);
    return TRUE;
}

/* One test spec a line. A star at either end is a wildcard even when escaped, so a second one is
 * put outside it, and what that lets in is dropped from the report. */
static gboolean select_names(Step *step, const GPtrArray *names, const char *folder, GError **error)
{
    g_autoptr(GString) specs = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        gboolean open_start = name[0] == '*' || g_str_has_prefix(name, "exclude:");
        g_string_append(specs, open_start ? "\"*" : "\"");
        for (const char *c = name; *c != '\0'; c++) {
            if (strchr("\\\",", *c) != NULL)
                g_string_append_c(specs, '\\');
            g_string_append_c(specs, *c);
        }
        g_string_append(specs, g_str_has_suffix(name, "*") ? "*\"\n" : "\"\n");
    }
    g_autofree char *file = test_program_write_names(folder, specs, error);
    if (file == NULL)
        return FALSE;
    step_add(step, "--input-file", file, NULL);
    picking_remember(step, names);
    return TRUE;
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    g_autofree char *folder = runner_job_new_folder(job);
    gboolean shuffles = job->shuffle_seed != 0;
    Step *step =
        program_step(job, shuffles ? "-d --durations --order --rng-seed" : "-d --durations",
                     selection->names != NULL);
    g_ptr_array_add(steps, step);
    step->report_from = g_build_filename(folder, "catch2.xml", NULL);
    step_add(step, "--reporter", "xml", "--durations", "yes", "--out", step->report_from, NULL);
    if (shuffles) {
        step_add(step, "--order", "rand", "--rng-seed", NULL);
        step_add_printf(step, "%u", job->shuffle_seed);
    }
    return selection->names == NULL || select_names(step, selection->names, folder, error);
}

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    Report *report = evidence->report;
    g_autofree char *running = NULL;
    Catch2Outcome outcome = catch2_read_report(step->report_from, report, &running);
    Counts counts = report_counts(report);
    picking_drop_unasked(step, report);
    test_program_shorten_files(job, report);

    if (outcome == CATCH2_NO_REPORT) {
        evidence->report_missing = step_exited_with(evidence, 0);
    } else if (outcome == CATCH2_ENDED_EARLY) {
        test_program_ended_early(evidence, running);
    } else if (counts.total == 0) {
        evidence->ending_explained = step_exited_with(evidence, STATUS_NO_TESTS) ||
                                     step_exited_with(evidence, STATUS_UNMATCHED_SPEC);
    } else if (counts.skipped == counts.total) {
        evidence->ending_explained = step_exited_with(evidence, STATUS_ALL_SKIPPED);
    }
}

const Runner runner_catch2 = {
    .name = "catch2",
    .stop_early = (const char *const[]){"--abort", NULL},
    .summary = "A Catch2 program, of version 2 or 3",
    .how_to_install = "build the test program first, or give its build command under `build`",
    .keys = RUNNER_KEY_CONFIGURATION,
    .build_servers = build_folder_servers,
    .selects_names = TRUE,
    .built_apart = TRUE,
    .resumes = TRUE,
    .adopt = adopt,
    .validate = validate,
    .default_program = test_program_words,
    .build = build,
    .list = list,
    .plan = plan,
    .collector = &test_program_collector,
    .interpret = interpret,
};
