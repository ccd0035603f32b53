#include "report/history_view.h"

#include "base/json_writer.h"
#include "base/units.h"
#include "report/phrase.h"

#include <math.h>
#include <string.h>

enum {
    POINTS_PLOTTED = 60,
    TIME_WIDTH = 8,
    VERDICT_WIDTH = 11,
};

static char *local_time(gint64 microseconds_since_1970)
{
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_local(microseconds_since_1970 / G_USEC_PER_SEC);
    return time != NULL ? g_date_time_format(time, "%Y-%m-%d %H:%M") : g_strdup("?");
}

/* Most cases take well under the tenth of a second that suites are measured in. */
static char *fine_duration(gint64 microseconds)
{
    if (microseconds >= G_USEC_PER_SEC)
        return units_format_duration(microseconds);
    return g_strdup_printf("%dms", (int)((microseconds + 500) / 1000));
}

static void put_timestamp(JsonWriter *json, const char *key, const HistoryRun *run)
{
    g_autofree char *time = run != NULL ? phrase_timestamp(run->facts.started_at_us) : NULL;
    json_put_text(json, key, time);
}

static JsonWriter open_document(HistoryView *view, const char *key, guint total)
{
    JsonWriter json = {.out = view->canvas.text, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", 1);
    json_put_int(&json, "total", total);
    json_open_array(&json, key);
    return json;
}

static void close_document(JsonWriter *json)
{
    json_close(json);
    json_close(json);
}

static void put_remainder(HistoryView *view, guint total, const char *noun)
{
    if (total <= view->limit)
        return;
    g_string_append(view->canvas.text, "  ... and ");
    phrase_count(view->canvas.text, total - view->limit, noun);
    g_string_append(view->canvas.text, "; --limit shows more\n");
}

static void put_run_json(JsonWriter *json, const HistoryRun *run)
{
    const RunFacts *facts = &run->facts;
    json_open_object(json, NULL);
    put_timestamp(json, "started_at", run);
    json_put_text(json, "verdict", facts->verdict);
    json_put_int(json, "passed", facts->passed);
    json_put_int(json, "failed", facts->failed);
    json_put_seconds(json, "duration_s", facts->duration_us);
    json_put_text(json, "label", facts->label);
    json_put_optional_text(json, "branch", facts->branch);
    json_put_text(json, "bundle", facts->bundle);
    json_close(json);
}

static void put_run_line(Canvas *canvas, const RunFacts *facts, int counts_width)
{
    Verdict verdict = verdict_from_name(facts->verdict);
    g_autofree char *when = local_time(facts->started_at_us);
    g_autofree char *word = phrase_verdict(verdict);
    g_autofree char *duration = units_format_duration(facts->duration_us);
    g_autofree char *name = g_path_get_basename(facts->bundle);
    g_autoptr(GString) counts = g_string_new(NULL);
    phrase_counts(counts, &(Counts){.passed = facts->passed, .failed = facts->failed});

    g_string_append_printf(canvas->text, "  %s  ", when);
    canvas_put_padded(canvas, style_of_verdict(verdict), word, VERDICT_WIDTH);
    g_string_append_printf(canvas->text, " %-*s%*s  ", counts_width, counts->str, TIME_WIDTH,
                           duration);
    canvas_put(canvas, PAINT_PLAIN,
               g_str_has_prefix(facts->bundle, ".proctor") ? name : facts->bundle);
    if (*facts->branch != '\0') {
        g_string_append(canvas->text, "  ");
        canvas_put(canvas, PAINT_FAINT, facts->branch);
    }
    g_string_append_c(canvas->text, '\n');
}

static const RunFacts *facts_at(const History *history, guint index)
{
    return &((const HistoryRun *)history->runs->pdata[index])->facts;
}

void history_view_runs(HistoryView *view, const History *history)
{
    guint shown = MIN(history->runs->len, view->limit);
    if (view->json) {
        JsonWriter json = open_document(view, "runs", history->runs->len);
        for (guint i = 0; i < shown; i++)
            put_run_json(&json, history->runs->pdata[i]);
        close_document(&json);
        return;
    }
    gsize counts_width = 0;
    for (guint i = 0; i < shown; i++) {
        const RunFacts *facts = facts_at(history, i);
        g_autoptr(GString) counts = g_string_new(NULL);
        phrase_counts(counts, &(Counts){.passed = facts->passed, .failed = facts->failed});
        counts_width = MAX(counts_width, counts->len);
    }
    for (guint i = 0; i < shown; i++)
        put_run_line(&view->canvas, facts_at(history, i), (int)counts_width);
    put_remainder(view, history->runs->len, "earlier run");
}

static void put_identity(JsonWriter *json, const HistoryTest *test)
{
    json_put_text(json, "suite", test->suite->name[0] != '\0' ? test->suite->name : NULL);
    json_put_text(json, "name", test->name);
    json_put_optional_text(json, "params", test->suite->params);
    if (history_test_is_suite(test))
        json_put_bool(json, "whole_suite", TRUE);
}

static void put_title(Canvas *canvas, const HistoryTest *test, Paint paint)
{
    g_autofree char *suite = suite_key(test->suite->name, test->suite->params);
    gboolean names_case = strcmp(test->name, test->suite->name) != 0;
    canvas_put(canvas, names_case ? PAINT_PLAIN : paint, suite[0] != '\0' ? suite : "(no suite)");
    if (names_case) {
        g_string_append(canvas->text, ": ");
        canvas_put(canvas, paint, test->name);
    }
}

static char *lead_with_date(const HistoryAnswer *answer)
{
    return answer->run != NULL
               ? local_time(answer->run->facts.started_at_us)
               : g_strdup_printf("%-16s", answer->file != NULL ? "not run" : "never");
}

static char *lead_with_count(const HistoryAnswer *answer)
{
    g_autofree char *date = lead_with_date(answer);
    return g_strdup_printf("%4dx, last %s", (int)answer->amount, date);
}

static char *lead_with_duration(const HistoryAnswer *answer)
{
    g_autofree char *duration = fine_duration(answer->amount);
    return g_strdup_printf("%*s", TIME_WIDTH, duration);
}

static const struct {
    const char *when_empty;
    char *(*lead)(const HistoryAnswer *answer);
    const char *time_key;
    const char *amount_key;
    void (*put_amount)(JsonWriter *json, const char *key, gint64 amount);
} lists[] = {
    [HISTORY_LIST_FAILED] = {"no test is failing", lead_with_date, "failed_at"},
    [HISTORY_LIST_STALE] = {"no test is stale", lead_with_date, "executed_at"},
    [HISTORY_LIST_FLAKY] = {"no test is known to be flaky", lead_with_count, "flaked_at", "times",
                            json_put_int},
    [HISTORY_LIST_SLOWEST] = {"no test was executed", lead_with_duration, "executed_at",
                              "duration_s", json_put_seconds},
};

static void put_list_json(HistoryView *view, HistoryList list, const GArray *answers)
{
    JsonWriter json = open_document(view, "tests", answers->len);
    for (guint i = 0; i < MIN(answers->len, view->limit); i++) {
        const HistoryAnswer *answer = &g_array_index(answers, HistoryAnswer, i);
        json_open_object(&json, NULL);
        put_identity(&json, answer->test);
        put_timestamp(&json, lists[list].time_key, answer->run);
        if (answer->file != NULL) {
            json_put_text(&json, "file", answer->file);
            json_put_int(&json, "line", answer->line);
        }
        if (lists[list].amount_key != NULL)
            lists[list].put_amount(&json, lists[list].amount_key, answer->amount);
        json_close(&json);
    }
    close_document(&json);
}

void history_view_list(HistoryView *view, HistoryList list, const GArray *answers)
{
    if (view->json) {
        put_list_json(view, list, answers);
        return;
    }
    GString *out = view->canvas.text;
    if (answers->len == 0)
        g_string_append_printf(out, "%s\n", lists[list].when_empty);
    g_autofree char *lead = NULL;
    for (guint i = 0; i < MIN(answers->len, view->limit); i++) {
        const HistoryAnswer *answer = &g_array_index(answers, HistoryAnswer, i);
        /* A local time is slow to make, and long lists repeat it. */
        if (i == 0 || answer->run != answer[-1].run || answer->amount != answer[-1].amount ||
            answer->file != answer[-1].file) {
            g_free(lead);
            lead = lists[list].lead(answer);
        }
        g_string_append_printf(out, "  %s  ", lead);
        put_title(&view->canvas, answer->test, PAINT_STRONG);
        if (answer->file != NULL) {
            g_autofree char *place = g_strdup_printf("  (%s:%u)", answer->file, answer->line);
            canvas_put(&view->canvas, PAINT_FAINT, place);
        }
        g_string_append(out, history_test_is_suite(answer->test) ? "  (the whole suite)\n" : "\n");
    }
    put_remainder(view, answers->len, "more test");
}

typedef struct {
    const char *word;
    const char *mark;
    Paint paint;
} Look;

static Look look_of(guint8 outcome)
{
    if (outcome & OUTCOME_FAILED)
        return (Look){"failed", "F", PAINT_BAD};
    if (outcome & OUTCOME_FLAKY)
        return (Look){"flaky", "~", PAINT_DOUBT};
    if (outcome & OUTCOME_PASSED)
        return (Look){"passed", ".", PAINT_GOOD};
    return (Look){"undecided", "-", PAINT_FAINT};
}

static void put_course_json(JsonWriter *json, const HistoryTest *test, const GArray *points)
{
    json_open_object(json, NULL);
    put_identity(json, test);
    json_open_array(json, "runs");
    for (guint i = 0; i < points->len; i++) {
        const HistoryPoint *point = &g_array_index(points, HistoryPoint, i);
        json_open_object(json, NULL);
        put_timestamp(json, "started_at", point->run);
        json_put_text(json, "outcome", look_of(point->outcome).word);
        json_put_seconds(json, "duration_s", point->duration_us);
        if (history_test_is_suite(test))
            json_put_int(json, "peak_memory_bytes", point->peak_memory_bytes);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

/* `height` is from 0 to 1. */
static const char *bar_of(double height)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    return bars[lround(fmin(fmax(height, 0), 1) * (double)(G_N_ELEMENTS(bars) - 1))];
}

/* `field` is the offset of a gint64 in HistoryPoint. Bars start at zero. */
static void put_bars(GString *out, const char *label, const GArray *points, gsize field,
                     char *(*format)(gint64))
{
    gint64 highest = 0;
    for (guint i = 0; i < points->len; i++)
        highest =
            MAX(highest, G_STRUCT_MEMBER(gint64, &g_array_index(points, HistoryPoint, i), field));
    if (highest == 0)
        return;
    g_string_append(out, label);
    gint64 value = 0;
    for (guint i = 0; i < points->len; i++) {
        value = G_STRUCT_MEMBER(gint64, &g_array_index(points, HistoryPoint, i), field);
        g_string_append(out, bar_of((double)value / (double)highest));
    }
    g_autofree char *last = format(value);
    g_autofree char *most = format(highest);
    g_string_append_printf(out, "  last %s, most %s\n", last, most);
}

static void put_course(Canvas *canvas, const HistoryTest *test, const GArray *points)
{
    GString *out = canvas->text;
    g_string_append(out, "  ");
    put_title(canvas, test, PAINT_STRONG);
    g_string_append(out, "\n    outcome  ");
    Counts counts = {0};
    for (guint i = 0; i < points->len; i++) {
        guint8 outcome = g_array_index(points, HistoryPoint, i).outcome;
        Look look = look_of(outcome);
        canvas_put(canvas, look.paint, look.mark);
        counts.passed += (outcome & OUTCOME_EXECUTED) == OUTCOME_PASSED;
        counts.failed += (outcome & OUTCOME_FAILED) != 0;
        counts.flaky += (outcome & OUTCOME_FLAKY) != 0;
    }
    g_string_append(out, "  ");
    phrase_counts(out, &counts);
    if (points->len > 0) {
        g_autofree char *since =
            local_time(g_array_index(points, HistoryPoint, 0).run->facts.started_at_us);
        g_string_append_printf(out, " since %s", since);
    }
    g_string_append_c(out, '\n');
    put_bars(out, "    time     ", points, offsetof(HistoryPoint, duration_us), fine_duration);
    put_bars(out, "    memory   ", points, offsetof(HistoryPoint, peak_memory_bytes),
             units_format_size);
}

void history_view_courses(HistoryView *view, const History *history, const GArray *answers)
{
    JsonWriter json = view->json ? open_document(view, "tests", answers->len) : (JsonWriter){0};
    for (guint i = 0; i < MIN(answers->len, view->limit); i++) {
        const HistoryTest *test = g_array_index(answers, HistoryAnswer, i).test;
        g_autoptr(GArray) points = history_course(history, test, POINTS_PLOTTED);
        if (view->json)
            put_course_json(&json, test, points);
        else
            put_course(&view->canvas, test, points);
    }
    if (view->json)
        close_document(&json);
    else
        put_remainder(view, answers->len, "more test");
}

static void put_trend_json(JsonWriter *json, const MetricTrend *trend)
{
    const MetricSeries *series = trend->series;
    json_open_object(json, NULL);
    json_put_text(json, "suite", trend->history->suite);
    json_put_text(json, "name", series->name);
    json_put_optional_text(json, "params", trend->history->params);
    json_put_text(json, "machine", trend->history->machine);
    json_put_optional_text(json, "unit", series->unit);
    json_open_array(json, "runs");
    for (guint i = 0; i < series->points->len; i++) {
        const MetricPoint *point = &g_array_index(series->points, MetricPoint, i);
        g_autofree char *time = phrase_timestamp(point->at_us);
        json_open_object(json, NULL);
        json_put_text(json, "started_at", time);
        json_put_double(json, "value", point->value);
        json_put_text(json, "status", metric_status_name(point->status));
        json_put_bool(json, "sound", point->is_sound);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static Look look_of_point(const MetricPoint *point)
{
    if (point->status >= METRIC_REGRESSED)
        return look_of(OUTCOME_FAILED);
    if (!point->is_sound)
        return look_of(OUTCOME_UNDECIDED);
    return look_of(point->status == METRIC_NOISY ? OUTCOME_FLAKY : OUTCOME_PASSED);
}

/* Bars span the least value to the most, since a change of a tenth matters here. */
static void put_trend(Canvas *canvas, const MetricTrend *trend)
{
    const MetricSeries *series = trend->series;
    guint count = MIN(series->points->len, POINTS_PLOTTED);
    const MetricPoint *points =
        &g_array_index(series->points, MetricPoint, series->points->len - count);
    g_autofree char *suite = suite_key(trend->history->suite, trend->history->params);
    g_autofree char *since = local_time(points[0].at_us);
    GString *out = canvas->text;
    g_string_append(out, "  ");
    canvas_put(canvas, PAINT_PLAIN, suite);
    g_string_append(out, ": ");
    canvas_put(canvas, PAINT_STRONG, series->name);
    g_string_append(out, "\n    gate     ");
    double lowest = points[0].value;
    double highest = lowest;
    for (guint i = 0; i < count; i++) {
        Look look = look_of_point(&points[i]);
        canvas_put(canvas, look.paint, look.mark);
        lowest = fmin(lowest, points[i].value);
        highest = fmax(highest, points[i].value);
    }
    g_string_append_printf(out, "  since %s, on ", since);
    canvas_put(canvas, PAINT_PLAIN, trend->history->machine);
    g_string_append(out, "\n    value    ");
    for (guint i = 0; i < count; i++)
        g_string_append(
            out, bar_of(highest > lowest ? (points[i].value - lowest) / (highest - lowest) : 0));
    g_autofree char *last = metric_format(points[count - 1].value, series->unit);
    g_autofree char *least = metric_format(lowest, series->unit);
    g_autofree char *most = metric_format(highest, series->unit);
    g_string_append_printf(out, "  last %s, least %s, most %s\n", last, least, most);
}

void history_view_trends(HistoryView *view, const GArray *trends)
{
    JsonWriter json = view->json ? open_document(view, "metrics", trends->len) : (JsonWriter){0};
    for (guint i = 0; i < MIN(trends->len, view->limit); i++) {
        if (view->json)
            put_trend_json(&json, &g_array_index(trends, MetricTrend, i));
        else
            put_trend(&view->canvas, &g_array_index(trends, MetricTrend, i));
    }
    if (view->json)
        close_document(&json);
    else
        put_remainder(view, trends->len, "more metric");
}
