/* report.html: the files of page/ around the run as JSON. page/run.js describes that data. */
#include "report/formats.h"

#include "embedded/report/page/charts.js.h"
#include "embedded/report/page/comparison.js.h"
#include "embedded/report/page/failures.js.h"
#include "embedded/report/page/lists.js.h"
#include "embedded/report/page/main.js.h"
#include "embedded/report/page/run.js.h"
#include "embedded/report/page/verdict.js.h"
#include "report/page_frame.h"
#include "report/phrase.h"
#include "store/metric_history.h"
#include "store/past.h"
#include "store/result_json.h"

#include <string.h>

enum {
    PAGE_SCHEMA = 1,
    LONGEST_TEXT = 16 * 1024,
    /* Once failures have brought this much text, later ones get a short message and no detail. */
    TEXT_BUDGET = 16 << 20,
    SHORT_TEXT = 300,
    PASS_ON_BYTES = 16 * 1024,
};

static const char *const scripts[] = {
    embedded_run_js,   embedded_comparison_js, embedded_verdict_js, embedded_charts_js,
    embedded_lists_js, embedded_failures_js,   embedded_main_js,    NULL,
};

typedef struct {
    OutFile *file;
    const RunResult *run;
    JsonWriter json;
    gsize text_bytes;
} Page;

static void pass_on(Page *page, gsize least)
{
    if (page->json.out->len >= least)
        page_pass_data(page->file, page->json.out);
}

static void put_bounded(Page *page, const char *key, const char *text)
{
    if (text == NULL)
        return;
    g_autofree char *kept =
        phrase_abridged(text, page->text_bytes < TEXT_BUDGET ? LONGEST_TEXT : SHORT_TEXT);
    page->text_bytes += strlen(kept);
    json_put_optional_text(&page->json, key, kept);
}

static void put_trend(Page *page, const SuiteResult *suite)
{
    const Past *past = page->run->past;
    g_autoptr(GArray) points = past != NULL ? trends_until(past->trends, page->run, suite) : NULL;
    if (points == NULL)
        return;
    JsonWriter *json = &page->json;
    json_open_array(json, "trend");
    for (guint i = 0; i < points->len; i++) {
        const TrendPoint *point = &g_array_index(points, TrendPoint, i);
        json_open_object(json, NULL);
        json_put_int(json, "at_us", point->started_at_us);
        json_put_int(json, "us", point->duration_us);
        json_put_int(json, "bytes", point->peak_memory_bytes);
        json_put_int(json, "passed", point->passed);
        json_put_int(json, "failed", point->failed);
        json_put_text(json, "verdict", verdict_name(point->verdict));
        json_close(json);
    }
    json_close(json);
}

/* For each of the suite's metrics, its earlier values on this machine. */
static void put_metric_trends(Page *page, const SuiteResult *suite)
{
    if (suite->measurements == NULL || page->run->past == NULL)
        return;
    g_autoptr(MetricHistory) history = metric_history_load(
        page->run->root, suite->name, suite->params, suite->measurements->machine);
    JsonWriter *json = &page->json;
    json_open_array(json, "metric_trends");
    for (guint i = 0; i < suite->measurements->metrics->len; i++) {
        const Metric *metric = &g_array_index(suite->measurements->metrics, Metric, i);
        const MetricSeries *series = g_hash_table_lookup(history->by_name, metric->name);
        gboolean compares = series != NULL && (series->unit == NULL) == (metric->unit == NULL);
        json_open_array(json, NULL);
        for (guint k = 0; compares && k < series->points->len; k++) {
            const MetricPoint *point = &g_array_index(series->points, MetricPoint, k);
            if (point->at_us >= page->run->started_at_us)
                break;
            json_open_object(json, NULL);
            json_put_int(json, "at_us", point->at_us);
            json_put_double(json, "value",
                            metric_convert(point->value, series->unit, metric->unit));
            json_put_text(json, "outcome", metric_status_name(point->status));
            json_close(json);
        }
        json_close(json);
    }
    json_close(json);
}

static const char *status_word(const TestCase *test)
{
    if (test->status == CASE_SKIPPED && test->quarantined)
        return "quarantined";
    return test->status == CASE_PASSED && test->flaky ? "flaky" : case_status_name(test->status);
}

static void put_cases(Page *page, const Report *report)
{
    JsonWriter *json = &page->json;
    json_open_array(json, "cases");
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        json_open_array(json, NULL);
        json_put_text(json, NULL, test->name);
        json_put_int(json, NULL, test_case_microseconds(test));
        if (test->status != CASE_PASSED || test->flaky)
            json_put_text(json, NULL, status_word(test));
        if ((test->status == CASE_SKIPPED || test->status == CASE_INCONCLUSIVE) &&
            test->message != NULL) {
            g_autofree char *reason = phrase_abridged(test->message, SHORT_TEXT);
            json_put_text(json, NULL, reason);
        }
        json_close(json);
        pass_on(page, PASS_ON_BYTES);
    }
    json_close(json);
}

static void put_suites(Page *page)
{
    JsonWriter *json = &page->json;
    json_open_array(json, "suites");
    for (guint i = 0; i < page->run->suites->len; i++) {
        const SuiteResult *suite = page->run->suites->pdata[i];
        json_open_object(json, NULL);
        result_json_put_suite(json, suite);
        put_trend(page, suite);
        put_metric_trends(page, suite);
        put_cases(page, suite->report);
        json_close(json);
    }
    json_close(json);
}

static void put_age(JsonWriter *json, const CasePast *past)
{
    if (past == NULL)
        return;
    g_autofree char *age = phrase_age(past);
    json_put_text(json, "age", age);
    json_put_bool(json, "is_new", past->failing_runs == 0);
    json_put_text(json, "outcomes", past->outcomes);
}

static void put_failure(Page *page, const Failure *failure)
{
    JsonWriter *json = &page->json;
    g_autofree char *place = failure_place(failure);
    g_autofree char *rerun = failure_rerun(failure);
    GHashTable *excerpts = failure->suite->excerpts;
    const Excerpt *excerpt = excerpts != NULL ? g_hash_table_lookup(excerpts, failure->test) : NULL;
    gboolean has_room = page->text_bytes < TEXT_BUDGET;
    json_open_object(json, NULL);
    json_put_int(json, "number", failure->number);
    put_bounded(page, "message", failure->test->message);
    if (has_room)
        put_bounded(page, "detail", failure->test->detail);
    else if (failure->test->detail != NULL)
        json_put_bool(json, "lacks_detail", TRUE);
    json_put_optional_text(json, "place", place);
    json_put_optional_text(json, "rerun", rerun);
    if (excerpt != NULL && has_room) {
        json_open_object(json, "source");
        json_put_int(json, "first", excerpt->first_line);
        json_put_int(json, "line", failure->test->line);
        put_bounded(page, "text", excerpt->text);
        json_close(json);
    }
    put_age(json, failure->past);
    json_close(json);
    pass_on(page, PASS_ON_BYTES);
}

/* The failures that stand for a cause come first, so that repeats cannot use up their room. */
static void put_failures(Page *page)
{
    JsonWriter *json = &page->json;
    g_autoptr(GArray) failures = failures_collect(page->run);
    json_open_array(json, "failures");
    for (int repeats = FALSE; repeats <= TRUE; repeats++) {
        for (guint i = 0; i < failures->len; i++) {
            if (g_array_index(failures, Failure, i).is_repeat == repeats)
                put_failure(page, &g_array_index(failures, Failure, i));
        }
    }
    json_close(json);
    json_open_array(json, "causes");
    for (guint i = 0; i < failures->len; i++) {
        const Failure *failure = &g_array_index(failures, Failure, i);
        if (failure->is_repeat)
            continue;
        json_open_array(json, NULL);
        for (; failure != NULL; failure = failure->next_alike)
            json_put_int(json, NULL, failure->number);
        json_close(json);
    }
    json_close(json);
}

static void put_data(OutFile *file, gconstpointer subject)
{
    const RunResult *run = subject;
    g_autoptr(GString) data = g_string_new(NULL);
    Page page = {file, run, {.out = data}};
    JsonWriter *json = &page.json;
    g_autoptr(GPtrArray) findings = failures_findings(run, SEVERITY_WARNING);
    g_autoptr(GPtrArray) notes = phrase_notes(run);
    g_autofree char *tally = phrase_tally(run);
    json_open_object(json, NULL);
    json_put_int(json, "schema", PAGE_SCHEMA);
    json_put_text(json, "verdict", verdict_name(run->verdict));
    json_put_int(json, "exit_code", run_result_exit_code(run));
    json_put_text(json, "tally", tally);
    g_autofree char *coverage = phrase_coverage(run);
    json_put_optional_text(json, "coverage", coverage);
    json_put_optional_text(json, "label", run->typed != NULL ? run->typed : run->label);
    json_put_optional_text(json, "branch", run->branch);
    json_put_optional_text(json, "triage_note", run->triage_note);
    json_put_int(json, "started_at_us", run->started_at_us);
    json_put_int(json, "duration_us", run->duration_us);
    result_json_put_findings(json, findings);
    json_put_texts(json, "notes", notes);
    put_trend(&page, NULL);
    put_suites(&page);
    put_failures(&page);
    json_close(json);
    pass_on(&page, 0);
}

void html_write(OutFile *file, const RunResult *run)
{
    g_autofree char *verdict = phrase_verdict(run->verdict);
    g_autofree char *tally = phrase_tally(run);
    g_autofree char *headline = g_strconcat(verdict, ": ", tally, NULL);
    page_write(file, &(PageParts){headline, NULL, scripts, put_data, run});
}
