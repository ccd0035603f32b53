#include "report/formats.h"

#include "report/phrase.h"
#include "store/result_json.h"

enum {
    SUMMARY_SCHEMA = 1
};

void summary_json_put_counts(JsonWriter *json, const Counts *counts)
{
    json_open_object(json, "counts");
    json_put_int(json, "total", counts->total);
    json_put_int(json, "passed", counts->passed);
    json_put_int(json, "failed", counts->failed);
    json_put_int(json, "skipped", counts->skipped);
    json_put_int(json, "inconclusive", counts->inconclusive);
    json_put_int(json, "flaky", counts->flaky);
    json_close(json);
}

static void put_failure(JsonWriter *json, const Failure *failure, gboolean has_pages,
                        gboolean in_detail)
{
    const TestCase *test = failure->test;
    g_autofree char *page = has_pages ? failure_page(failure) : NULL;
    g_autofree char *rerun = failure_rerun(failure);
    json_open_object(json, NULL);
    json_put_text(json, "suite", failure->suite->id);
    json_put_text(json, "name", test->name);
    json_put_text(json, "message", test->message != NULL ? test->message : "");
    json_put_text(json, "report", page);
    json_put_optional_text(json, "file", test->file);
    if (test->line > 0)
        json_put_int(json, "line", test->line);
    json_put_optional_text(json, "rerun", rerun);
    if (in_detail)
        json_put_optional_text(json, "detail", test->detail);
    json_close(json);
}

static void put_suite(JsonWriter *json, const SuiteResult *suite)
{
    json_open_object(json, NULL);
    json_put_text(json, "name", suite->id);
    json_put_text(json, "lane", suite->lane);
    json_put_text(json, "verdict", verdict_name(suite->verdict));
    summary_json_put_counts(json, &suite->counts);
    json_put_seconds(json, "duration_s", suite->duration_us);
    json_put_int(json, "peak_memory_bytes", suite->peak_memory_bytes);
    json_put_int(json, "peak_private_bytes", suite->peak_private_bytes);
    json_put_int(json, "peak_tree_bytes", suite->peak_tree_bytes);
    json_put_int(json, "attempts", suite->attempts);
    json_put_optional_text(json, "params", suite->params);
    json_put_optional_text(json, "runner", suite->runner);
    json_put_optional_text(json, "command", suite->command);
    result_json_put_metrics(json, suite);
    if (suite->notes->len > 0)
        json_put_texts(json, "notes", suite->notes);
    json_close(json);
}

static void put_summary(OutFile *file, const RunResult *run, const GArray *failures,
                        gboolean in_detail)
{
    g_autoptr(GPtrArray) findings = run_result_all_findings(run);
    g_autofree char *started_at = phrase_timestamp(run->started_at_us);

    JsonWriter json = {.out = file->text, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", SUMMARY_SCHEMA);
    json_put_text(&json, "verdict", verdict_name(run->verdict));
    json_put_int(&json, "exit_code", run_result_exit_code(run));
    json_put_seconds(&json, "duration_s", run->duration_us);
    json_put_text(&json, "bundle", run->bundle);
    json_put_text(&json, "started_at", started_at);
    json_put_optional_text(&json, "label", run->label);
    json_put_optional_text(&json, "branch", run->branch);
    summary_json_put_counts(&json, &run->counts);
    result_json_put_coverage(&json, &run->coverage);
    result_json_put_findings(&json, findings);
    json_put_texts(&json, "notes", run->notes);

    json_open_array(&json, "failed");
    for (guint i = 0; i < failures->len; i++) {
        put_failure(&json, &g_array_index(failures, Failure, i), run->bundle != NULL, in_detail);
        out_file_spill(file);
    }
    json_close(&json);

    json_open_array(&json, "suites");
    for (guint i = 0; i < run->suites->len; i++) {
        put_suite(&json, run->suites->pdata[i]);
        out_file_spill(file);
    }
    json_close(&json);
    json_close(&json);
}

void summary_json_write(OutFile *file, const RunResult *run)
{
    g_autoptr(GArray) failures = failures_collect(run);
    put_summary(file, run, failures, FALSE);
}

void summary_json_write_in_detail(OutFile *file, const RunResult *run, const GArray *failures)
{
    put_summary(file, run, failures, TRUE);
}
