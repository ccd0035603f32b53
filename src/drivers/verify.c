#include "drivers/verify.h"

#include "base/diag.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "engine/capture.h"
#include "engine/log_scan.h"
#include "os/file.h"
#include "report/outputs.h"
#include "results/results.h"
#include "runners/runner.h"
#include "tree/find.h"
#include "verdict/verdict.h"
#include "witness/testimony.h"

#include <string.h>

enum {
    LOG_TAIL_BYTES = 16 << 10,
    /* File times come from a clock that lags the one people read by up to a tick. */
    FILE_CLOCK_LAG_US = 20000,
};

typedef struct {
    char *path;
    const char *format;
    StepEvidence *evidence;
    GError *error;
} Input;

static void free_input(gpointer data)
{
    Input *input = data;
    g_free(input->path);
    step_evidence_free(input->evidence);
    g_clear_error(&input->error);
    g_free(input);
}

static Input *add_input(GPtrArray *inputs, const char *path, const char *format)
{
    Input *input = g_new0(Input, 1);
    *input = (Input){.path = g_strdup(path), .format = format, .evidence = step_evidence_new()};
    input->evidence->ending = ENDING_UNKNOWN;
    g_ptr_array_add(inputs, input);
    return input;
}

static gboolean parse_clock_time(const char *text, gint64 *microseconds)
{
    g_autoptr(GTimeZone) local = g_time_zone_new_local();
    g_autofree char *midnight = g_strconcat(text, "T00:00:00", NULL);
    g_autofree char *full_minute = g_strconcat(text, ":00", NULL);
    const char *const spellings[] = {text, midnight, full_minute};
    for (gsize i = 0; i < G_N_ELEMENTS(spellings) && strchr(text, '-') != NULL; i++) {
        g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(spellings[i], local);
        if (time != NULL) {
            *microseconds =
                g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time);
            return TRUE;
        }
    }
    /* A small number is more likely a duration without its unit, and would let every file pass. */
    char *end = NULL;
    double seconds = g_ascii_strtod(text + (text[0] == '@'), &end);
    if (*end != '\0' || !(seconds >= 1e9 && seconds < 1e10))
        return FALSE;
    *microseconds = (gint64)(seconds * G_USEC_PER_SEC);
    return TRUE;
}

static gboolean parse_since(const char *text, gint64 *microseconds, GError **error)
{
    OsFileInfo marker;
    if (text == NULL) {
        *microseconds = G_MININT64;
    } else if (os_file_info(text, true, &marker) == 0) {
        *microseconds = marker.modified_ns / 1000;
    } else if (parse_clock_time(text, microseconds)) {
        *microseconds -= FILE_CLOCK_LAG_US;
    } else if (units_parse_duration(text, microseconds, NULL)) {
        *microseconds = g_get_real_time() - *microseconds;
    } else {
        diag_set(error, "--since '%s' is neither a file, a time nor a duration", text);
        return diag_next(error, "give a file touched when the run began, a time such as "
                                "2027-01-02T17:15:00Z, seconds since 1970, or an age such as 10m");
    }
    return TRUE;
}

static gboolean inspect(const char *path, const char *what, OsFileInfo *info, GError **error)
{
    int failure = os_file_info(path, true, info);
    if (failure != 0) {
        diag_set_errno(error, failure, "cannot open the %s", what);
        diag_next(error, "check the path, and that the tests ran and wrote it");
    } else if (info->kind == OS_FILE_FOLDER) {
        diag_set(error, "the %s is a folder", what);
        diag_next(error, "name the files in it");
    } else {
        return TRUE;
    }
    return diag_at(error, "%s", path);
}

static char *identity_of(const OsFileInfo *info)
{
    return g_strdup_printf("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT, (guint64)info->device,
                           (guint64)info->inode);
}

static gboolean spares_inputs(char *const *outputs, GHashTable *inputs, GError **error)
{
    for (; outputs != NULL && *outputs != NULL; outputs++) {
        const char *path = strchr(*outputs, '=') + 1;
        OsFileInfo info;
        g_autofree char *identity =
            os_file_info(path, true, &info) == 0 ? identity_of(&info) : NULL;
        if (identity != NULL && g_hash_table_contains(inputs, identity)) {
            diag_set(error, "--report would overwrite one of the files to be judged");
            diag_at(error, "%s", path);
            return diag_next(error, "write it to another path, or leave that file out");
        }
    }
    return TRUE;
}

/* Each file once, however it is named. Those older than `--since` go to `stale` instead. */
static gboolean gather(const VerifyRequest *request, GPtrArray *inputs, GStrvBuilder *stale,
                       GError **error)
{
    gint64 since_us = 0;
    if (!parse_since(request->since, &since_us, error))
        return FALSE;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) paths = tree_expand_words(request->files);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        OsFileInfo info;
        if (!inspect(path, "report", &info, error))
            return FALSE;
        if (!g_hash_table_add(seen, identity_of(&info)))
            continue;
        if (info.modified_ns / 1000 < since_us)
            g_strv_builder_add(stale, path);
        else
            add_input(inputs, path, request->format);
    }
    return spares_inputs(request->outputs, seen, error);
}

static void read_input(guint index, gpointer inputs)
{
    Input *input = ((GPtrArray *)inputs)->pdata[index];
    g_autoptr(Report) report = results_read_file(input->path, input->format, &input->error);
    if (report != NULL)
        report_absorb(input->evidence->report, report);
}

static gboolean read_inputs(GPtrArray *inputs, GError **error)
{
    parallel_for(inputs->len, 1, read_input, inputs);
    for (guint i = 0; i < inputs->len; i++) {
        Input *input = inputs->pdata[i];
        if (input->error != NULL) {
            g_propagate_error(error, g_steal_pointer(&input->error));
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean check_patterns(char *const *patterns, GError **error)
{
    for (; patterns != NULL && *patterns != NULL; patterns++) {
        g_autoptr(GRegex) regex = g_regex_new(*patterns, 0, 0, error);
        if (regex == NULL)
            return diag_next(error, "give --fail-on-log a regular expression");
    }
    return TRUE;
}

static gboolean read_log(const VerifyRequest *request, StepEvidence *evidence, GError **error)
{
    OsFileInfo info;
    if (!check_patterns(request->fail_on_log, error) || !inspect(request->log, "log", &info, error))
        return FALSE;
    g_autoptr(TextSource) source = text_open(request->log, error);
    if (source == NULL)
        return FALSE;
    g_autoptr(GPtrArray) patterns = log_scan_compile(request->fail_on_log);
    LogScan scan = {.patterns = patterns};
    g_autoptr(GString) tail = g_string_new(NULL);
    for (gsize length = 1; length > 0; text_skip(source, length)) {
        const char *text = text_peek(source, 1, &length);
        log_scan_add(&scan, text, length);
        g_string_append_len(tail, text, (gssize)length);
        g_string_erase(tail, 0, (gssize)(tail->len - MIN(tail->len, LOG_TAIL_BYTES)));
    }
    log_scan_finish(&scan);
    evidence->log_match = g_steal_pointer(&scan.match);
    evidence->log_tail = capture_last_lines(&(Capture){.tail = tail});
    if (evidence->log_match == NULL && scan.failure != NULL)
        findings_add_error(evidence->findings, FINDING_EVIDENCE_LOST, scan.failure);
    log_scan_clear(&scan);
    return text_check(source, error);
}

static gint64 time_in_cases(const Report *report)
{
    double seconds = 0;
    for (guint i = 0; i < report->cases->len; i++)
        seconds += report_case(report, i)->seconds;
    return (gint64)(MIN(seconds, G_MAXINT32) * G_USEC_PER_SEC);
}

static void judge_input(RunResult *run, GPtrArray *suites, const Input *input, const Lane *lane,
                        SuiteOrigin origin)
{
    g_autofree char *name = g_filename_display_name(input->path);
    Suite *suite = suite_new(name);
    suite->origin = origin;
    suite->lane = lane;
    suite->policy = lane->policy;
    g_ptr_array_add(suites, suite);

    SuiteResult *result = suite_result_new(name);
    result->name = g_strdup(name);
    result->params = g_strdup("");
    result->lane = g_strdup(lane->name);
    verdict_take_step(result, input->evidence);
    result->duration_us = time_in_cases(result->report);
    verdict_judge_suite(result, suite);
    g_ptr_array_add(run->suites, result);
}

static void judge_and_write(RunResult *run, const VerifyRequest *request, const GPtrArray *inputs)
{
    Lane lane = {.name = "default", .min_tests = request->min_tests, .policy = request->policy};
    g_autoptr(GPtrArray) lanes = g_ptr_array_new();
    g_ptr_array_add(lanes, &lane);
    /* Tools write a file for each class or project, and some of those hold no test. */
    SuiteOrigin origin = inputs->len > 1 ? SUITE_MEMBER : SUITE_DECLARED;
    g_autoptr(GPtrArray) suites = g_ptr_array_new_with_free_func((GDestroyNotify)suite_free);
    for (guint i = 0; i < inputs->len; i++)
        judge_input(run, suites, inputs->pdata[i], &lane, origin);
    RunTerms terms = {.suites = suites, .whole_lanes = lanes, .policy = &request->policy};
    verdict_judge_run(run, &terms);
    run->duration_us = g_get_real_time() - run->started_at_us;

    g_autoptr(GError) lost = NULL;
    if (outputs_write_requests(run, request->outputs, &lost))
        return;
    findings_add_error(run->findings, FINDING_EVIDENCE_LOST, lost);
    verdict_judge_run(run, &terms);
}

/* The log and the stale files are evidence on the whole run, so only the first suite gets them. */
static gboolean collect_evidence(const VerifyRequest *request, GPtrArray *inputs, GError **error)
{
    g_autoptr(GStrvBuilder) stale_builder = g_strv_builder_new();
    if (!gather(request, inputs, stale_builder, error) || !read_inputs(inputs, error))
        return FALSE;
    if (inputs->len == 0)
        add_input(inputs, request->files[0], NULL)->evidence->report_missing = TRUE;
    StepEvidence *first = ((Input *)inputs->pdata[0])->evidence;
    g_auto(GStrv) stale = g_strv_builder_end(stale_builder);
    if (stale[0] != NULL)
        first->stale_files = g_steal_pointer(&stale);
    return request->log == NULL || read_log(request, first, error);
}

/* With --runner alone the framework is known, and the project is the one around, if there is one.
 */
static gboolean find_source(const VerifyRequest *request, char **root, GError **error)
{
    static const char *const signs[] = {SETTINGS_FILE_NAME, ".git", "ProjectSettings", NULL};
    if (request->source != NULL) {
        *root = g_canonicalize_filename(request->source, NULL);
        if (g_file_test(*root, G_FILE_TEST_IS_DIR))
            return TRUE;
        diag_set(error, "--source '%s' is not a folder", request->source);
        return diag_next(error, "name the project whose tests were run");
    }
    g_autofree char *around = request->runner != NULL ? settings_find_root(NULL) : NULL;
    for (const char *const *sign = signs; around != NULL && *sign != NULL; sign++) {
        g_autofree char *path = g_build_filename(around, *sign, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            *root = g_steal_pointer(&around);
    }
    return TRUE;
}

static gboolean call_witness(const VerifyRequest *request, const GPtrArray *inputs, RunResult *run,
                             GError **error)
{
    g_autofree char *root = NULL;
    if (!find_source(request, &root, error))
        return FALSE;
    if (root == NULL)
        return TRUE;
    g_autoptr(Settings) settings = settings_new(root);
    Suite *suite = suite_new("verify");
    /* No tool ran here, so the reports of any other can be foreign too: names tell their kind. */
    if (testimony_doubts_runner(request->runner))
        suite->runner = g_strdup(request->runner);
    settings_add_suite(settings, suite);
    g_autoptr(Sources) sources = sources_new(settings);
    g_autoptr(GPtrArray) reports = g_ptr_array_new();
    for (guint i = 0; i < inputs->len; i++) {
        g_ptr_array_add(reports, ((Input *)inputs->pdata[i])->evidence->report);
        testify_to_positions(sources, suite, reports->pdata[i]);
    }
    testify_to_origin(sources, suite, reports, run->findings);
    return TRUE;
}

RunResult *verify_reports(const VerifyRequest *request, GError **error)
{
    g_autoptr(RunResult) run = run_result_new();
    run->label = g_strdup("verify");
    run->started_at_us = g_get_real_time();
    const Runner *runner = runner_find(request->runner, error);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(free_input);
    if (runner == NULL || !collect_evidence(request, inputs, error))
        return NULL;

    for (guint i = 0; runner->review != NULL && i < inputs->len; i++)
        runner->review(((Input *)inputs->pdata[i])->evidence, i == 0 ? request->log : NULL);
    if (request->log != NULL && runner->review == NULL && request->fail_on_log == NULL)
        g_ptr_array_add(run->notes,
                        g_strdup("the log was not searched: give --fail-on-log, or a --runner "
                                 "that knows what to look for"));
    if (!call_witness(request, inputs, run, error))
        return NULL;
    judge_and_write(run, request, inputs);
    return g_steal_pointer(&run);
}
