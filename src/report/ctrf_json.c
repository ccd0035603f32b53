#include "report/formats.h"

#include "report/alarms.h"
#include "report/phrase.h"

static void put_test(JsonWriter *json, const char *suite_id, const TestCase *test)
{
    gboolean inconclusive = test->status == CASE_INCONCLUSIVE;
    json_open_object(json, NULL);
    json_put_text(json, "name", test->name);
    json_put_text(json, "status", inconclusive ? "other" : case_status_name(test->status));
    json_put_int(json, "duration", (test_case_microseconds(test) + 500) / 1000);
    json_open_array(json, "suite");
    json_put_text(json, NULL, suite_id);
    json_close(json);
    if (inconclusive)
        json_put_text(json, "rawStatus", case_status_name(test->status));
    json_put_optional_text(json, "message", test->message);
    json_put_optional_text(json, "trace", test->detail);
    json_put_optional_text(json, "filePath", test->file);
    if (test->line > 0)
        json_put_int(json, "line", test->line);
    if (test->flaky)
        json_put_bool(json, "flaky", TRUE);
    json_close(json);
}

static void put_tests(OutFile *file, JsonWriter *json, const char *suite_id, const Report *report,
                      Counts *sum)
{
    if (report == NULL)
        return;
    for (guint i = 0; i < report->cases->len; i++) {
        put_test(json, suite_id, report_case(report, i));
        out_file_spill(file);
    }
    Counts counts = report_counts(report);
    counts_add(sum, &counts);
}

static void put_summary(JsonWriter *json, const RunResult *run, const Counts *counts)
{
    json_open_object(json, "summary");
    json_put_int(json, "tests", counts->total);
    json_put_int(json, "passed", counts->passed);
    json_put_int(json, "failed", counts->failed);
    json_put_int(json, "skipped", counts->skipped);
    json_put_int(json, "pending", 0);
    json_put_int(json, "other", counts->inconclusive);
    json_put_int(json, "suites", run->suites->len);
    json_put_int(json, "start", run->started_at_us / 1000);
    json_put_int(json, "stop", (run->started_at_us + run->duration_us) / 1000);
    json_close(json);
}

void ctrf_json_write(OutFile *file, const RunResult *run)
{
    g_autofree char *timestamp = phrase_timestamp(run->started_at_us + run->duration_us);
    JsonWriter json = {.out = file->text, .line_depth = 3};
    json_open_object(&json, NULL);
    json_put_text(&json, "reportFormat", "CTRF");
    json_put_text(&json, "specVersion", "0.0.0");
    json_put_text(&json, "timestamp", timestamp);
    json_open_object(&json, "results");
    json_open_object(&json, "tool");
    json_put_text(&json, "name", "proctor");
    json_put_text(&json, "version", PROCTOR_VERSION);
    json_close(&json);

    Counts counts = {0};
    json_open_array(&json, "tests");
    for (guint i = 0; i < run->suites->len; i++) {
        const SuiteResult *suite = run->suites->pdata[i];
        g_autoptr(Report) alarms = alarms_collect(run, suite);
        put_tests(file, &json, suite->id, suite->report, &counts);
        put_tests(file, &json, suite->id, alarms, &counts);
    }
    g_autoptr(Report) run_alarms = alarms_collect(run, NULL);
    put_tests(file, &json, ALARMS_RUN_SUITE, run_alarms, &counts);
    json_close(&json);

    put_summary(&json, run, &counts);
    json_close(&json);
    json_close(&json);
}
