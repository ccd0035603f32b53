#include "store/result_json.h"

#include "model/metric.h"

#include <math.h>
#include <string.h>

/* A name that a later release added must not read as a pass. */
static Severity take_severity(const Json *json)
{
    for (Severity severity = 0; severity <= SEVERITY_FAILED; severity++) {
        if (json_text_is(json, "severity", severity_name(severity)))
            return severity;
    }
    return SEVERITY_UNTRUSTED;
}

static CaseStatus take_status(const Json *json)
{
    for (CaseStatus status = 0; status <= CASE_INCONCLUSIVE; status++) {
        if (json_text_is(json, "status", case_status_name(status)))
            return status;
    }
    return json_member(json, "status") == NULL ? CASE_PASSED : CASE_INCONCLUSIVE;
}

/* Bounded, so that sums of them cannot overflow. */
static gint64 take_amount(const Json *json, const char *key)
{
    return CLAMP(json_integer(json, key, 0), 0, (gint64)1 << 54);
}

static void take_text(const Json *json, const char *key, char **text)
{
    g_free(*text);
    *text = g_strdup(json_text(json, key));
}

static void put_flag(JsonWriter *json, const char *key, gboolean value)
{
    if (value)
        json_put_bool(json, key, TRUE);
}

static void put_notes(JsonWriter *json, const GPtrArray *notes)
{
    if (notes->len > 0)
        json_put_texts(json, "notes", notes);
}

static void take_notes(const Json *json, GPtrArray *notes)
{
    g_autofree char **texts = json_texts(json, "notes");
    g_ptr_array_set_size(notes, 0);
    for (char **text = texts; *text != NULL; text++)
        g_ptr_array_add(notes, *text);
}

void result_json_put_findings(JsonWriter *json, const GPtrArray *findings)
{
    json_open_array(json, "findings");
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        json_open_object(json, NULL);
        json_put_text(json, "code", finding_kind(finding->code)->name);
        json_put_text(json, "severity", severity_name(finding->severity));
        json_put_text(json, "suite", finding->suite);
        json_put_text(json, "message", finding->message);
        json_put_text(json, "hint", finding->hint);
        json_put_optional_text(json, "detail", finding->detail);
        json_close(json);
    }
    json_close(json);
}

static void take_findings(const Json *json, GPtrArray *findings)
{
    const Json *items = json_member(json, "findings");
    g_ptr_array_set_size(findings, 0);
    for (gsize i = 0; i < json_length(items); i++) {
        const Json *item = json_item(items, i);
        FindingCode code;
        if (!finding_code_from_name(json_text_or_empty(item, "code"), &code))
            code = FINDING_RUN_ERROR;
        Finding *finding = findings_add(findings, code, json_text(item, "hint"), "%s",
                                        json_text_or_empty(item, "message"));
        finding->severity = take_severity(item);
        take_text(item, "suite", &finding->suite);
        take_text(item, "detail", &finding->detail);
    }
}

static gboolean differs(const char *a, const char *b)
{
    return a != b && g_strcmp0(a, b) != 0;
}

static void put_case_extras(JsonWriter *json, const TestCase *test, const TestCase *previous)
{
    json_open_object(json, NULL);
    if (differs(test->fixture, previous->fixture))
        json_put_text(json, "fixture", test->fixture != NULL ? test->fixture : "");
    put_flag(json, "flaky", test->flaky);
    put_flag(json, "quarantined", test->quarantined);
    put_flag(json, "check", test->artifact_check);
    if (test->status != CASE_PASSED) {
        json_put_text(json, "status", case_status_name(test->status));
        json_put_optional_text(json, "message", test->message);
        json_put_optional_text(json, "detail", test->detail);
        json_put_optional_text(json, "file", test->file);
        if (test->line > 0)
            json_put_int(json, "line", test->line);
        put_flag(json, "expected_failure", test->expected_failure);
    }
    json_close(json);
}

/* A case is [name, microseconds], then an object unless it simply passed in the fixture of the
 * case before it. */
void result_json_put_cases(JsonWriter *json, const Report *report, guint first, guint count)
{
    static const TestCase none = {0};
    const TestCase *previous = &none;
    json_open_array(json, "cases");
    for (guint i = first; i < first + count; i++) {
        const TestCase *test = report_case(report, i);
        json_open_array(json, NULL);
        json_put_text(json, NULL, test->name);
        json_put_int(json, NULL, test_case_microseconds(test));
        if (test->status != CASE_PASSED || test->flaky || test->quarantined ||
            test->artifact_check || differs(test->fixture, previous->fixture))
            put_case_extras(json, test, previous);
        json_close(json);
        previous = test;
    }
    json_close(json);
}

void result_json_take_cases(const Json *json, Report *report)
{
    const Json *items = json_member(json, "cases");
    const char *fixture = NULL;
    for (gsize i = 0; i < json_length(items); i++) {
        const Json *item = json_item(items, i);
        const Json *extras = json_item(item, 2);
        const char *new_fixture = json_text(extras, "fixture");
        if (new_fixture != NULL)
            fixture = *new_fixture != '\0' ? report_shared_text(report, new_fixture) : NULL;
        TestCase *test = report_add_case(report, json_text_or_empty(json_item(item, 0), NULL),
                                         take_status(extras));
        test->seconds = (float)((double)take_amount(json_item(item, 1), NULL) / G_USEC_PER_SEC);
        test->fixture = fixture;
        test->message = report_text(report, json_text(extras, "message"));
        test->detail = report_text(report, json_text(extras, "detail"));
        test->file = report_shared_text(report, json_text(extras, "file"));
        test->line = (guint32)take_amount(extras, "line");
        test->flaky = json_is_true(extras, "flaky");
        test->quarantined = json_is_true(extras, "quarantined");
        test->artifact_check = json_is_true(extras, "check");
        test->expected_failure = json_is_true(extras, "expected_failure");
    }
}

static void put_log_spans(JsonWriter *json, const GArray *spans)
{
    if (spans->len == 0)
        return;
    json_open_array(json, "log");
    for (guint i = 0; i < spans->len; i++) {
        json_open_array(json, NULL);
        json_put_int(json, NULL, g_array_index(spans, LogSpan, i).offset);
        json_put_int(json, NULL, g_array_index(spans, LogSpan, i).length);
        json_close(json);
    }
    json_close(json);
}

static void take_log_spans(const Json *json, GArray *spans)
{
    const Json *items = json_member(json, "log");
    for (gsize i = 0; i < json_length(items); i++) {
        const Json *item = json_item(items, i);
        LogSpan span = {take_amount(json_item(item, 0), NULL),
                        take_amount(json_item(item, 1), NULL)};
        g_array_append_val(spans, span);
    }
}

void result_json_put_metrics(JsonWriter *json, const SuiteResult *suite)
{
    if (suite->measurements == NULL)
        return;
    json_put_text(json, "machine", suite->measurements->machine);
    put_flag(json, "metrics_incomplete", suite->measurements->lacks_values);
    json_open_array(json, "metrics");
    for (guint i = 0; i < suite->measurements->metrics->len; i++) {
        const Metric *metric = &g_array_index(suite->measurements->metrics, Metric, i);
        json_open_object(json, NULL);
        json_put_text(json, "name", metric->name);
        json_put_double(json, "value", metric->value);
        json_put_optional_text(json, "unit", metric->unit);
        json_put_text(json, "status", metric_status_name(metric->status));
        if (!isnan(metric->baseline))
            json_put_double(json, "baseline", metric->baseline);
        if (metric->baselines > 0)
            json_put_int(json, "baselines", metric->baselines);
        json_close(json);
    }
    json_close(json);
}

static void take_metrics(const Json *json, SuiteResult *suite)
{
    const Json *items = json_member(json, "metrics");
    if (items == NULL)
        return;
    suite->measurements = measurements_new(json_text_or_empty(json, "machine"));
    suite->measurements->lacks_values = json_is_true(json, "metrics_incomplete");
    for (gsize i = 0; i < json_length(items); i++) {
        const Json *item = json_item(items, i);
        double value = json_number(item, "value", NAN);
        if (!isfinite(value))
            continue;
        Metric *metric = measurements_add(suite->measurements, json_text_or_empty(item, "name"),
                                          metric_unit_find(json_text(item, "unit")), value);
        metric->status = metric_status_from_name(json_text(item, "status"));
        metric->baseline = json_number(item, "baseline", NAN);
        metric->baselines = (guint)take_amount(item, "baselines");
    }
}

static void put_case_share(JsonWriter *json, const CaseShare *share)
{
    if (!share->is_known)
        return;
    json_open_object(json, "share");
    json_put_int(json, "listed", share->listed);
    json_put_int(json, "taken", share->taken);
    json_put_int(json, "listed_sum", (gint64)share->listed_sum);
    json_put_int(json, "taken_sum", (gint64)share->taken_sum);
    json_close(json);
}

static CaseShare take_case_share(const Json *json)
{
    return (CaseShare){
        json != NULL, (guint)take_amount(json, "listed"), (guint)take_amount(json, "taken"),
        (guint64)json_integer(json, "listed_sum", 0), (guint64)json_integer(json, "taken_sum", 0)};
}

void result_json_put_suite(JsonWriter *json, const SuiteResult *suite)
{
    json_put_text(json, "id", suite->id);
    if (differs(suite->name, suite->id))
        json_put_optional_text(json, "name", suite->name);
    json_put_optional_text(json, "params", suite->params);
    json_put_optional_text(json, "lane", suite->lane);
    json_put_optional_text(json, "runner", suite->runner);
    json_put_optional_text(json, "command", suite->command);
    json_put_optional_text(json, "rerun", suite->rerun);
    put_flag(json, "selects_cases", suite->selects_cases);
    put_flag(json, "partial", suite->partial);
    put_flag(json, "left_out", suite->left_out);
    put_flag(json, "supporting", suite->supporting);
    put_flag(json, "interrupted", suite->interrupted);
    put_flag(json, "splits", suite->splits);
    put_case_share(json, &suite->share);
    if (suite->report->unfinished->len > 0)
        json_put_texts(json, "unfinished", suite->report->unfinished);
    put_flag(json, "instrumented", suite->instrumented);
    put_flag(json, "has_coverage", suite->has_coverage);
    json_put_text(json, "verdict", verdict_name(suite->verdict));
    if (suite->findings->len > 0)
        result_json_put_findings(json, suite->findings);
    put_notes(json, suite->notes);
    json_put_int(json, "started_us", suite->started_us);
    json_put_int(json, "duration_us", suite->duration_us);
    json_put_int(json, "cpu_us", suite->cpu_us);
    json_put_int(json, "peak_bytes", suite->peak_memory_bytes);
    json_put_int(json, "private_bytes", suite->peak_private_bytes);
    json_put_int(json, "tree_bytes", suite->peak_tree_bytes);
    if (suite->memory_warn_bytes > 0 || suite->memory_fail_bytes > 0) {
        json_put_int(json, "warn_bytes", suite->memory_warn_bytes);
        json_put_int(json, "fail_bytes", suite->memory_fail_bytes);
        json_put_int(json, "budget_figure", suite->memory_figure);
    }
    json_put_optional_text(json, "largest_process", suite->largest_process);
    json_put_optional_text(json, "framework", suite->framework);
    json_put_int(json, "slot", suite->slot);
    json_put_int(json, "attempts", suite->attempts);
    result_json_put_metrics(json, suite);
    put_log_spans(json, suite->log);
}

void result_json_take_suite(const Json *json, SuiteResult *suite)
{
    g_free(suite->id);
    suite->id = g_strdup(json_text_or_empty(json, "id"));
    suite->name =
        g_strdup(json_text_or_empty(json, json_text(json, "name") != NULL ? "name" : "id"));
    suite->params = g_strdup(json_text_or_empty(json, "params"));
    take_text(json, "lane", &suite->lane);
    take_text(json, "runner", &suite->runner);
    take_text(json, "command", &suite->command);
    take_text(json, "rerun", &suite->rerun);
    suite->selects_cases = json_is_true(json, "selects_cases");
    suite->partial = json_is_true(json, "partial");
    suite->left_out = json_is_true(json, "left_out");
    suite->supporting = json_is_true(json, "supporting");
    suite->interrupted = json_is_true(json, "interrupted");
    suite->instrumented = json_is_true(json, "instrumented");
    suite->has_coverage = json_is_true(json, "has_coverage");
    suite->splits = json_is_true(json, "splits");
    suite->share = take_case_share(json_member(json, "share"));
    const Json *unfinished = json_member(json, "unfinished");
    for (gsize i = 0; i < json_length(unfinished); i++)
        report_add_unfinished(suite->report, json_text_or_empty(json_item(unfinished, i), NULL));
    suite->verdict = verdict_from_name(json_text(json, "verdict"));
    suite->reused = suite->verdict == VERDICT_REUSED;
    suite->counts = report_counts(suite->report);
    take_findings(json, suite->findings);
    take_notes(json, suite->notes);
    suite->started_us = take_amount(json, "started_us");
    suite->duration_us = take_amount(json, "duration_us");
    suite->cpu_us = take_amount(json, "cpu_us");
    suite->peak_memory_bytes = take_amount(json, "peak_bytes");
    suite->peak_private_bytes = take_amount(json, "private_bytes");
    suite->peak_tree_bytes = take_amount(json, "tree_bytes");
    suite->memory_warn_bytes = take_amount(json, "warn_bytes");
    suite->memory_fail_bytes = take_amount(json, "fail_bytes");
    suite->memory_figure = (OsMemoryFigure)MIN(take_amount(json, "budget_figure"), OS_MEMORY_TREE);
    take_text(json, "largest_process", &suite->largest_process);
    take_text(json, "framework", &suite->framework);
    suite->slot = (guint)take_amount(json, "slot");
    suite->attempts = (guint)take_amount(json, "attempts");
    take_metrics(json, suite);
    take_log_spans(json, suite->log);
}

void result_json_put_opening(JsonWriter *json, const RunResult *run)
{
    json_put_int(json, "started_at_us", run->started_at_us);
    json_put_optional_text(json, "label", run->label);
    json_put_optional_text(json, "typed", run->typed);
    json_put_optional_text(json, "root", run->root);
    json_put_optional_text(json, "branch", run->branch);
    json_put_optional_text(json, "triage_note", run->triage_note);
}

void result_json_take_opening(const Json *json, RunResult *run)
{
    run->started_at_us = take_amount(json, "started_at_us");
    take_text(json, "label", &run->label);
    take_text(json, "typed", &run->typed);
    take_text(json, "root", &run->root);
    take_text(json, "branch", &run->branch);
    take_text(json, "triage_note", &run->triage_note);
}

static void put_share(JsonWriter *json, const char *key, gint64 covered, gint64 total)
{
    json_open_object(json, key);
    json_put_int(json, "covered", covered);
    json_put_int(json, "total", total);
    json_close(json);
}

void result_json_put_coverage(JsonWriter *json, const RunCoverage *coverage)
{
    if (!coverage->is_asked)
        return;
    json_open_object(json, "coverage");
    json_put_bool(json, "measured", coverage->is_measured);
    json_put_int(json, "files", coverage->files);
    put_share(json, "lines", coverage->lines_covered, coverage->lines);
    put_share(json, "branches", coverage->branches_covered, coverage->branches);
    json_close(json);
}

static RunCoverage take_coverage(const Json *json)
{
    const Json *lines = json_member(json, "lines");
    const Json *branches = json_member(json, "branches");
    return (RunCoverage){
        .is_asked = json != NULL,
        .is_measured = json_is_true(json, "measured"),
        .files = take_amount(json, "files"),
        .lines = take_amount(lines, "total"),
        .lines_covered = take_amount(lines, "covered"),
        .branches = take_amount(branches, "total"),
        .branches_covered = take_amount(branches, "covered"),
    };
}

void result_json_put_ending(JsonWriter *json, const RunResult *run)
{
    json_put_text(json, "verdict", verdict_name(run->verdict));
    if (run->signal != 0)
        json_put_int(json, "signal", run->signal);
    json_put_int(json, "duration_us", run->duration_us);
    put_flag(json, "full", run->full);
    result_json_put_coverage(json, &run->coverage);
    json_put_optional_text(json, "fingerprint", run->fingerprint);
    result_json_put_findings(json, run->findings);
    put_notes(json, run->notes);
}

void result_json_take_ending(const Json *json, RunResult *run)
{
    run->verdict = verdict_from_name(json_text(json, "verdict"));
    run->signal = (int)MIN(take_amount(json, "signal"), G_MAXINT8);
    run->duration_us = take_amount(json, "duration_us");
    run->full = json_is_true(json, "full");
    run->coverage = take_coverage(json_member(json, "coverage"));
    take_text(json, "fingerprint", &run->fingerprint);
    take_findings(json, run->findings);
    take_notes(json, run->notes);
}
