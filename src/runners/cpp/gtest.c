/* GoogleTest. One process runs all the cases. Its XML report is written only at the end, so after
 * a crash the cases come from what it printed. */
#include "runners/cpp/gtest.h"

#include "base/glob.h"
#include "base/regex.h"
#include "base/text.h"
#include "os/file.h"
#include "results/results.h"
#include "runners/arguments.h"
#include "runners/cpp/build_folder.h"
#include "runners/cpp/coverage.h"
#include "runners/cpp/test_program.h"
#include "runners/inherited.h"
#include "runners/picking.h"

#include <stdlib.h>
#include <string.h>

enum {
    INLINE_FILTER_BYTES = 8000,
    DETAIL_BYTES = 64 << 10,
    LARGEST_SEED = 99999,
    TAG_LENGTH = sizeof "[ RUN      ] " - 1,
};

const char *const gtest_narrowing_variables[] = {
    "GTEST_FILTER",
    "GTEST_TOTAL_SHARDS",
    "GTEST_SHARD_INDEX",
    "GTEST_FAIL_FAST",
    "GTEST_REPEAT",
    "GTEST_FLAGFILE",
    "TESTBRIDGE_TEST_ONLY",
    "TESTBRIDGE_TEST_RUNNER_FAIL_FAST",
    NULL,
};

static gboolean adopt(char *const *argv, Suite *suite)
{
    /* The user wants that listing or that file, and a program writes only one report. */
    if (arguments_have(argv, "", "--gtest_list_tests --gtest_output --help -h"))
        return FALSE;
    return test_program_calls(argv[0], "_ZN7testing8internal", "23MakeAndRegisterTestInfo") &&
           arguments_adopt(argv, 1, 1, suite);
}

static gboolean build(RunnerJob *job, GError **error)
{
    inherited_note(job, gtest_narrowing_variables);
    return test_program_build(job, error);
}

static Step *program_step(const RunnerJob *job)
{
    Step *step = runner_job_step(job);
    arguments_add_except(job->args, "", "--gtest_brief", step);
    step_add(step, "--gtest_color=no", NULL);
    step_set_env(step, "GTEST_BRIEF", NULL);
    inherited_remove(job, gtest_narrowing_variables, step);
    return step;
}

static void split_name(Report *report, TestCase *test)
{
    const char *dot = strchr(test->name, '.');
    if (dot == NULL)
        return;
    g_autofree char *fixture = g_strndup(test->name, (gsize)(dot - test->name));
    test->fixture = report_shared_text(report, fixture);
    test->short_name = dot + 1;
}

/* "Fixture." on a line, then "  Name" for each case; either may have a comment after it. */
static void read_listing(char *text, Report *cases)
{
    const char *fixture = NULL;
    for (char *line = text, *next; *line != '\0'; line = next) {
        gsize length = strcspn(line, "\r\n");
        next = line + length + strspn(line + length, "\r\n");
        line[length] = '\0';
        char *comment = strstr(line, "  # ");
        if (comment != NULL)
            *comment = '\0';
        if (!g_str_has_prefix(line, "  ")) {
            fixture = g_str_has_suffix(line, ".") ? line : NULL;
        } else if (fixture != NULL) {
            g_autofree char *name = g_strconcat(fixture, line + 2, NULL);
            split_name(cases, report_add_case(cases, name, CASE_SKIPPED));
        }
    }
}

static void add_source_files(const char *xml, Report *cases)
{
    g_autoptr(Report) placed = results_read_file(xml, "junit", NULL);
    if (placed == NULL || placed->cases->len != cases->cases->len)
        return;
    for (guint i = 0; i < cases->cases->len; i++)
        report_case(cases, i)->file = report_shared_text(cases, report_case(placed, i)->file);
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases, GError **error)
{
    (void)error;
    g_autoptr(Step) step = program_step(job);
    step_add(step, "--gtest_list_tests", NULL);
    g_autofree char *xml = NULL;
    if (paths != NULL) {
        g_autofree char *folder = runner_job_new_folder(job);
        xml = g_build_filename(folder, "list.xml", NULL);
        step_add_printf(step, "--gtest_output=xml:%s", xml);
    }
    g_autofree char *text = runner_job_query(job, step);
    if (text == NULL)
        return FALSE;
    read_listing(text, cases);
    if (xml != NULL)
        add_source_files(xml, cases);
    picking_keep_paths(job, paths, cases);
    return TRUE;
}

static gboolean select_names(Step *step, const GPtrArray *names, const char *folder, GError **error)
{
    g_autoptr(GString) flag = g_string_new("--gtest_filter=");
    for (guint i = 0; i < names->len; i++) {
        if (i > 0)
            g_string_append_c(flag, ':');
        gsize start = flag->len;
        g_string_append(flag, names->pdata[i]);
        /* A filter has no escapes, so its own signs become "any one character". */
        g_strdelimit(flag->str + start, ":-*", '?');
    }
    if (strchr(flag->str, '?') != NULL)
        picking_remember(step, names);
    if (flag->len <= INLINE_FILTER_BYTES) {
        step_add(step, flag->str, NULL);
        return TRUE;
    }
    g_autofree char *file = test_program_write_names(folder, flag, error);
    if (file != NULL)
        step_add_printf(step, "--gtest_flagfile=%s", file);
    return file != NULL;
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    g_autofree char *folder = runner_job_new_folder(job);
    g_autofree char *xml = g_build_filename(folder, "gtest.xml", NULL);
    Step *step = program_step(job);
    g_ptr_array_add(steps, step);
    step_add_printf(step, "--gtest_output=xml:%s", xml);
    step->report_need = REPORT_REQUIRED;
    step->report_format = g_strdup("junit");
    step->report_from = glob_escape(xml);
    step->stdout_file = g_build_filename(folder, "stdout.txt", NULL);
    if (job->shuffle_seed != 0) {
        step_add(step, "--gtest_shuffle", NULL);
        step_add_printf(step, "--gtest_random_seed=%u", (job->shuffle_seed - 1) % LARGEST_SEED + 1);
    }
    return selection->names == NULL || select_names(step, selection->names, folder, error);
}

/* What the program printed. */
typedef struct {
    Report *report;
    char *running;
    GString *output; /* Since the last line of GoogleTest's own. */
    gboolean announced;
    gboolean started_any;
} Transcript;

/* A failure is "FILE:LINE: Failure", then its message. */
static void describe(Report *report, TestCase *test, const char *output)
{
    test->detail = report_text(report, *output != '\0' ? output : NULL);
    g_autoptr(GRegex) failure = regex_new("^(?:(.+):(\\d+)|unknown file): (?:Failure|Skipped)\\n"
                                          "((?:.*\\n)*?)(?=.*: Failure$|\\z)",
                                          G_REGEX_MULTILINE, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(failure, output, 0, &match))
        return;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    test->file = report_shared_text(report, *parts[1] != '\0' ? parts[1] : NULL);
    test->line = (guint32)strtoul(parts[2], NULL, 10);
    test->message = report_text(report, g_strchomp(parts[3]));
}

/* The closing line follows the case's own output, which need not end in a line end. */
static gboolean read_case_end(Transcript *transcript, const char *line)
{
    static const char *const tags[] = {
        [CASE_PASSED] = "[       OK ] ",
        [CASE_FAILED] = "[  FAILED  ] ",
        [CASE_SKIPPED] = "[  SKIPPED ] ",
    };
    for (guint status = 0; status < G_N_ELEMENTS(tags); status++) {
        const char *tag = g_strrstr(line, tags[status]);
        if (tag == NULL || !g_str_has_prefix(tag + TAG_LENGTH, transcript->running))
            continue;
        const char *rest = tag + TAG_LENGTH + strlen(transcript->running);
        if (strchr(" ,", *rest) == NULL)
            continue;
        TestCase *test = report_add_case(transcript->report, transcript->running, status);
        const char *time = strrchr(rest, '(');
        test->seconds = time != NULL ? (float)strtol(time + 1, NULL, 10) / 1000 : 0;
        g_string_append_len(transcript->output, line, tag - line);
        if (status != CASE_PASSED)
            describe(transcript->report, test, transcript->output->str);
        g_clear_pointer(&transcript->running, g_free);
        return TRUE;
    }
    return FALSE;
}

static gboolean read_between_cases(Transcript *transcript, const char *line)
{
    const char *start = strstr(line, "[ RUN      ] ");
    if (start == NULL && strstr(line, "[----------] ") == NULL &&
        strstr(line, "[==========] ") == NULL)
        return FALSE;
    if (strstr(transcript->output->str, ": Failure\n") != NULL)
        report_add_error(transcript->report,
                         "a fixture's or an environment's set-up or "
                         "tear-down failed\n%s",
                         transcript->output->str);
    transcript->announced |= strstr(line, "[==========] Running ") != NULL;
    transcript->started_any |= start != NULL;
    transcript->running = start != NULL ? g_strdup(start + TAG_LENGTH) : NULL;
    return TRUE;
}

static void read_transcript(const char *path, Transcript *transcript)
{
    g_autoptr(TextSource) source = text_open(path, NULL);
    for (TextLine line; source != NULL && text_next_line(source, &line);) {
        if (transcript->running != NULL ? read_case_end(transcript, line.text)
                                        : read_between_cases(transcript, line.text)) {
            g_string_truncate(transcript->output, 0);
            continue;
        }
        if (transcript->output->len > 2 * DETAIL_BYTES)
            g_string_erase(transcript->output, 0, (gssize)transcript->output->len - DETAIL_BYTES);
        g_string_append_c(g_string_append(transcript->output, line.text), '\n');
    }
}

/* The XML has the statuses, and the transcript has the rest. */
static void complete_report(Report *report, const Transcript *transcript)
{
    g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < transcript->report->cases->len; i++) {
        TestCase *test = report_case(transcript->report, i);
        if (test->status != CASE_PASSED)
            g_hash_table_insert(printed, (gpointer)test->name, test);
    }
    for (guint i = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        /* The reader takes TEST(Same, Same) for a name that holds its class. */
        gboolean is_doubled = g_strcmp0(test->name, test->fixture) == 0;
        if (is_doubled) {
            g_autofree char *name = g_strjoin(".", test->name, test->name, NULL);
            test->name = report_text(report, name);
        }
        const TestCase *seen = g_hash_table_lookup(printed, test->name);
        /* Newer versions write a fixture's own failure or skip as a case with no name. */
        if (is_doubled && seen == NULL && test->status != CASE_PASSED && test->message != NULL &&
            transcript->announced &&
            (test->status == CASE_SKIPPED || transcript->report->errors->len > 0)) {
            g_array_remove_index(report->cases, i--);
            continue;
        }
        /* When an environment's set-up skips or fails, the XML calls every case completed. */
        if (transcript->announced && !transcript->started_any && test->status == CASE_PASSED) {
            test->status = CASE_SKIPPED;
            test->message = report_shared_text(report, "the environment's set-up ended the run");
        }
        if (seen == NULL || seen->message == NULL)
            continue;
        /* With --gtest_repeat the XML has only the last round. */
        if (seen->status == CASE_FAILED)
            test->status = CASE_FAILED;
        test->message = report_text(report, seen->message);
        test->detail = report_text(report, seen->detail);
        if (seen->file != NULL) {
            test->file = report_shared_text(report, seen->file);
            test->line = seen->line;
        }
    }
}

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    g_autoptr(Report) printed = report_new();
    g_autoptr(GString) output = g_string_new(NULL);
    Transcript transcript = {.report = printed, .output = output};
    read_transcript(step->stdout_file, &transcript);
    g_autofree char *running = transcript.running;
    os_remove_tree(step->stdout_file);

    Report *report = evidence->report;
    if (evidence->report_count > 0) {
        complete_report(report, &transcript);
        /* Tests of GoogleTest extensions print failures that are meant. */
        for (guint i = 0; i < printed->errors->len && !step_exited_with(evidence, 0); i++)
            report_add_error(report, "%s", (const char *)printed->errors->pdata[i]);
    } else if (transcript.announced) {
        report_absorb(report, printed);
        test_program_ended_early(evidence, running);
    }
    for (guint i = 0; i < report->cases->len; i++)
        split_name(report, report_case(report, i));
    picking_drop_unasked(step, report);
    test_program_shorten_files(job, report);
}

const Runner runner_gtest = {
    .name = "gtest",
    .stop_early = (const char *const[]){"--gtest_fail_fast", NULL},
    .summary = "A GoogleTest program",
    .how_to_install = "build the test program first, or give its build command under `build`",
    .keys = RUNNER_KEY_CONFIGURATION,
    .build_servers = build_folder_servers,
    .selects_names = TRUE,
    .built_apart = TRUE,
    .resumes = TRUE,
    .adopt = adopt,
    .validate = test_program_validate,
    .default_program = test_program_words,
    .build = build,
    .list = list,
    .plan = plan,
    .collector = &test_program_collector,
    .interpret = interpret,
};
