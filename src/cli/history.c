#include "store/history.h"

#include "base/diag.h"
#include "base/json_writer.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/history_suggest.h"
#include "config/detect.h"
#include "drivers/accept_metrics.h"
#include "drivers/stored_runs.h"
#include "report/history_view.h"
#include "report/phrase.h"
#include "store/baseline.h"
#include "store/name_pattern.h"
#include "witness/unrun.h"

#include <string.h>

enum {
    USUAL_LIMIT = 20,
    EVERY_ENTRY = G_MAXINT32,
};

#define NO_RUN_RECORDED "no run is recorded in this project\n"

static gboolean failed, flaky, slowest, suggest;
static char *stale, *test_name, *metric_name, *limit;

static const GOptionEntry options[] = {
    {"failed", 0, 0, G_OPTION_ARG_NONE, &failed, "List the tests whose latest outcome is a failure",
     NULL},
    {"stale", 0, 0, G_OPTION_ARG_FILENAME, &stale, "List the tests not executed for DAYS", "DAYS"},
    {"flaky", 0, 0, G_OPTION_ARG_NONE, &flaky,
     "List the tests that passed on a retry, or both passed and failed on the same content", NULL},
    {"slowest", 0, 0, G_OPTION_ARG_NONE, &slowest, "List the slowest tests", NULL},
    {"test", 0, 0, G_OPTION_ARG_FILENAME, &test_name,
     "Plot the recent outcomes and times of a test or a suite", "NAME"},
    {"metric", 0, 0, G_OPTION_ARG_FILENAME, &metric_name,
     "Plot the recent values of a metric, or of all that a suite has", "NAME"},
    {"suggest", 0, 0, G_OPTION_ARG_NONE, &suggest,
     "Propose floors and memory budgets, to paste into proctor.yaml", NULL},
    {"limit", 0, 0, G_OPTION_ARG_FILENAME, &limit, "Show at most N entries", "N"},
    {0},
};

static int count_questions(void)
{
    return failed + flaky + slowest + suggest + (stale != NULL) + (test_name != NULL) +
           (metric_name != NULL);
}

static gboolean read_limit(HistoryView *view, GError **error)
{
    /* A list of what needs attention is of use only whole. */
    guint64 number = failed || flaky || stale != NULL ? EVERY_ENTRY : USUAL_LIMIT;
    if (limit != NULL && !g_ascii_string_to_unsigned(limit, 10, 1, EVERY_ENTRY, &number, NULL)) {
        diag_set(error, "--limit '%s' is not a number of entries", limit);
        return diag_next(error, "give a whole number from 1, such as 50");
    }
    view->limit = (guint)number;
    return TRUE;
}

static gboolean read_stale_age(gint64 *age_us, GError **error)
{
    gboolean is_bare = stale[strspn(stale, G_CSET_DIGITS ".,")] == '\0';
    g_autofree char *text = g_strconcat(stale, is_bare ? "d" : "", NULL);
    if (units_parse_duration(text, age_us, NULL))
        return TRUE;
    diag_set(error, "--stale '%s' is not a number of days", stale);
    return diag_next(error, "write it like 7, or with a unit like 36h");
}

static gboolean plot(HistoryView *view, const History *history, GError **error)
{
    g_autoptr(GArray) answers = history_named(history, test_name);
    if (answers->len > 0) {
        history_view_courses(view, history, answers);
        return TRUE;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint id = 0; id < history->tests->len; id++) {
        if (history_test(history, id) != NULL)
            g_ptr_array_add(names, (gpointer)history_test(history, id)->name);
    }
    g_ptr_array_add(names, NULL);
    diag_set(error, "the history has no test named '%s'", test_name);
    diag_next(error, "run it first");
    return diag_suggest(error, test_name, (const char *const *)names->pdata);
}

static gboolean plot_metrics(HistoryView *view, const char *root, GError **error)
{
    g_autoptr(GPtrArray) histories = metric_history_load_all(root);
    g_autoptr(NamePattern) pattern = name_pattern_new(metric_name);
    g_autoptr(GArray) trends = g_array_new(FALSE, FALSE, sizeof(MetricTrend));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < histories->len; i++) {
        const MetricHistory *history = histories->pdata[i];
        for (guint n = 0; n < history->series->len; n++) {
            MetricTrend trend = {history, history->series->pdata[n]};
            g_autofree char *title = g_strconcat(history->suite, ": ", trend.series->name, NULL);
            g_ptr_array_add(names, trend.series->name);
            if (name_pattern_matches(pattern, title))
                g_array_append_val(trends, trend);
        }
    }
    if (trends->len > 0) {
        history_view_trends(view, trends);
        return TRUE;
    }
    g_ptr_array_add(names, NULL);
    diag_set(error, "the history has no metric named '%s'", metric_name);
    diag_next(error, "name it under a suite's `metrics`, and run that");
    return diag_suggest(error, metric_name, (const char *const *)names->pdata);
}

static Settings *load_settings(const char *config_file, GError **error)
{
    SettingsRequest request = {config_file};
    g_autoptr(Settings) settings = settings_load(&request, error);
    if (settings == NULL || !settings_detect(settings, error))
        return NULL;
    return g_steal_pointer(&settings);
}

static gboolean propose(HistoryView *view, const History *history, const char *config_file,
                        GError **error)
{
    g_autoptr(Settings) settings = load_settings(config_file, error);
    if (settings == NULL)
        return FALSE;
    g_auto(Suggestions) suggestions = suggest_from_history(settings, history);
    if (view->json)
        suggestions_append_json(view->canvas.text, &suggestions);
    else
        suggestions_append_yaml(view->canvas.text, &suggestions, settings);
    return TRUE;
}

static void list(HistoryView *view, HistoryList kind, GArray *answers)
{
    history_view_list(view, kind, answers);
    g_array_unref(answers);
}

/* Those that only source knows come first, as the stalest. */
static void list_stale(HistoryView *view, const History *history, gint64 age_us,
                       const char *config_file)
{
    g_autoptr(GError) error = NULL;
    SettingsRequest request = {config_file};
    g_autoptr(Settings) settings = settings_load(&request, &error);
    g_autoptr(GError) none_found = NULL;
    if (settings != NULL)
        settings_detect(settings, &none_found);
    g_autoptr(Sources) sources = settings != NULL ? sources_new(settings) : NULL;
    g_autoptr(GArray) unrun = sources != NULL ? unrun_find(sources, history)
                                              : g_array_new(FALSE, FALSE, sizeof(UnrunTest));
    g_autofree HistoryTest *stand_ins = g_new0(HistoryTest, 2 * (gsize)unrun->len);
    g_autoptr(GArray) answers = g_array_new(FALSE, FALSE, sizeof(HistoryAnswer));
    for (gsize i = 0; i < unrun->len; i++) {
        const UnrunTest *entry = &g_array_index(unrun, UnrunTest, i);
        HistoryTest *suite = &stand_ins[2 * i], *test = suite + 1;
        *suite = (HistoryTest){
            .suite = suite, .name = entry->suite ? entry->suite->name : "", .params = ""};
        *test = (HistoryTest){.suite = suite, .name = entry->test->name};
        HistoryAnswer added = {test, .file = entry->test->file, .line = entry->test->line};
        g_array_append_val(answers, added);
    }
    g_autoptr(GArray) recorded = history_stale(history, g_get_real_time() - age_us);
    g_array_append_vals(answers, recorded->data, recorded->len);
    if (history->runs->len == 0 && !view->json)
        g_string_append(view->canvas.text, NO_RUN_RECORDED);
    if (history->runs->len > 0 || view->json || answers->len > 0)
        history_view_list(view, HISTORY_LIST_STALE, answers);
    if (error != NULL && !view->json) {
        canvas_put(&view->canvas, PAINT_DOUBT, "note: source was not searched: ");
        canvas_put(&view->canvas, PAINT_PLAIN, error->message);
        g_string_append_c(view->canvas.text, '\n');
    }
}

static gboolean answer(HistoryView *view, const char *root, const char *config_file, GError **error)
{
    if (count_questions() > 1) {
        diag_set(error, "history answers one question at a time");
        return diag_next(
            error,
            "give one of --failed, --stale, --flaky, --slowest, --test, --metric and --suggest");
    }
    gint64 age_us = 0;
    if (!read_limit(view, error) || (stale != NULL && !read_stale_age(&age_us, error)))
        return FALSE;
    if (metric_name != NULL)
        return plot_metrics(view, root, error);
    g_autoptr(History) history = history_load(root, error);
    if (history == NULL)
        return FALSE;
    if (test_name != NULL)
        return plot(view, history, error);
    if (suggest)
        return propose(view, history, config_file, error);
    if (stale != NULL)
        list_stale(view, history, age_us, config_file);
    else if (history->runs->len == 0 && !view->json)
        g_string_append(view->canvas.text, NO_RUN_RECORDED);
    else if (failed)
        list(view, HISTORY_LIST_FAILED, history_failed(history));
    else if (flaky)
        list(view, HISTORY_LIST_FLAKY, history_flaky(history));
    else if (slowest)
        list(view, HISTORY_LIST_SLOWEST, history_slowest(history));
    else
        history_view_runs(view, history);
    return TRUE;
}

static gboolean import(HistoryView *view, const char *root, char **bundles, GError **error)
{
    if (bundles[0] == NULL) {
        diag_set(error, "no bundle given");
        return diag_next(error, "name their folders, as in: proctor history import artifacts/*");
    }
    guint added;
    if (!stored_runs_import(root, bundles, &added, error))
        return FALSE;
    GString *out = view->canvas.text;
    if (view->json) {
        JsonWriter json = {.out = out, .line_depth = 1};
        json_open_object(&json, NULL);
        json_put_int(&json, "imported", added);
        json_close(&json);
    } else {
        g_string_append(out, "imported ");
        phrase_count(out, added, "new run");
        g_string_append_c(out, '\n');
    }
    return TRUE;
}

static gboolean accept_latest(HistoryView *view, const char *config_file, char **suites,
                              GError **error)
{
    g_autoptr(Settings) settings = load_settings(config_file, error);
    g_autoptr(GPtrArray) done = g_ptr_array_new_with_free_func(g_free);
    if (settings == NULL || !accept_metrics(settings, suites, done, error))
        return FALSE;
    if (view->json) {
        JsonWriter json = {.out = view->canvas.text, .line_depth = 2};
        json_open_object(&json, NULL);
        json_put_texts(&json, "done", done);
        json_close(&json);
    }
    for (guint i = 0; !view->json && i < done->len; i++) {
        canvas_put(&view->canvas, PAINT_PLAIN, done->pdata[i]);
        g_string_append_c(view->canvas.text, '\n');
    }
    return TRUE;
}

static gboolean act(HistoryView *view, const char *root, const char *config_file, char **words,
                    GError **error)
{
    static const char *const actions[] = {"import", "reset-baseline", "accept-metrics", NULL};
    if (!g_strv_contains(actions, words[0])) {
        diag_set(error, "history has no action '%s'", words[0]);
        return diag_suggest(error, words[0], actions);
    }
    gboolean imports = strcmp(words[0], "import") == 0;
    gboolean accepts = strcmp(words[0], "accept-metrics") == 0;
    if (count_questions() > 0 || limit != NULL || (!imports && !accepts && words[1] != NULL)) {
        const char *taken = accepts ? "only suites" : "nothing more";
        diag_set(error, "history %s takes %s", words[0], imports ? "only bundles" : taken);
        return diag_next(error, "see: proctor history --help");
    }
    if (accepts)
        return accept_latest(view, config_file, words + 1, error);
    if (imports)
        return import(view, root, words + 1, error);
    g_string_append(view->canvas.text,
                    view->json ? "{}\n" : "the next full run that passes is the new baseline\n");
    return baseline_forget_all(root, error);
}

static int run_history(const Invocation *invocation, GError **error)
{
    g_autofree char *root = settings_find_root(invocation->config_file);
    g_autoptr(GString) text = g_string_new(NULL);
    HistoryView view = {.canvas = {text, style_wants_color(invocation->color)},
                        .json = invocation->json};
    gboolean done = invocation->words[0] != NULL
                        ? act(&view, root, invocation->config_file, invocation->words, error)
                        : answer(&view, root, invocation->config_file, error);
    return done && cli_print(text, error) ? 0 : EXIT_BAD_INPUT;
}

const CliCommand command_history = {
    .name = "history",
    .usage = "[import BUNDLE... | reset-baseline | accept-metrics [SUITE...]]",
    .summary = "List past runs, or the tests that fail, flake, are slow or have not run",
    .options = options,
    .run = run_history,
};
