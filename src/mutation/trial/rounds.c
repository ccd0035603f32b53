#include "mutation/trial/rounds.h"

#include "config/detect.h"
#include "engine/engine.h"
#include "mutation/trial/broom.h"
#include "mutation/trial/meter.h"
#include "mutation/trial/recorder.h"
#include "os/file.h"
#include "store/layout.h"
#include "verdict/verdict.h"

enum {
    PATIENCE_FACTOR = 20,
    FILE_CLOCK_TICK_US = 10000,
};

typedef struct {
    const TrialOrder *order;
    Trial *trial;
    Meter meter;
    Settings *settings;
    Filter *filter;
    Bundle *bundle;
    Recorder *recorder;
    gboolean builds_apart;
    gint64 tests_began_ns; /* 0, unless this is the first baseline. */
} Rounds;

static gboolean is_first_baseline(const TrialOrder *order)
{
    return order->confinement.folders != NULL && order->confinement.keeps &&
           !order->request.weave.lays;
}

/* Build tools and runners write to such folders in every run. */
static gboolean has_left_files(const Rounds *rounds)
{
    static const char tools[] =
        "target|obj|bin|Testing|meson-logs|\\.[^/]+|"
        "build/(classes|generated|jacoco|kotlin|reports|resources|test-results|tmp)";
    g_autofree char *state = layout_path(rounds->settings->root, NULL);
    g_autofree char *root = g_regex_escape_string(rounds->settings->root, -1);
    g_autofree char *own = g_regex_escape_string(state, -1);
    g_autofree char *pattern =
        g_strdup_printf("\\A(%s|%s/build)/(?!(.*/)?(%s)/)", root, own, tools);
    return broom_last_change(&rounds->order->confinement, pattern) > rounds->tests_began_ns;
}

static void follow(const Event *event, gpointer data)
{
    Rounds *rounds = data;
    if (event->kind == EVENT_SUITE_STARTED && rounds->tests_began_ns == 0 &&
        is_first_baseline(rounds->order)) {
        rounds->tests_began_ns = g_get_real_time() * 1000;
        g_usleep(FILE_CLOCK_TICK_US); /* So that what is written from now on has a later time. */
    }
    meter_follow(event, &rounds->meter);
    recorder_follow(rounds->recorder, event);
}

static gboolean is_built(const Rounds *rounds)
{
    return rounds->order->request.weave.mutants != NULL;
}

/* The meter ends a trial by CPU time, which a busy machine does not change. The clock is left only
 * as a last resort. */
static void replace_time_limits(Suite *suite, const TrialLimits *limits)
{
    if (limits->cpu_us == 0)
        return;
    suite->timeout_us = PATIENCE_FACTOR * (limits->cpu_us + limits->idle_us);
    suite->case_timeout_us = 0;
}

/* The build may make what `each` or detection finds, must run once for both rounds, and is not
 * undone with the tests. Otherwise one run of the engine does both, which is quicker. */
static gboolean must_build_apart(const Settings *settings, const TrialRequest *request)
{
    gboolean must = !settings->declares_suites || request->first_suite != NULL ||
                    settings->workspace.mode != WORKSPACE_OFF;
    for (guint i = 0; i < settings->suites->len; i++)
        must |= ((const Suite *)settings->suites->pdata[i])->each != NULL;
    return must && command_is_set(&settings->build.run);
}

static gboolean load_settings(Rounds *rounds, gboolean before_build, GError **error)
{
    const TrialOrder *order = rounds->order;
    SettingsRequest wanted = {.config_file = order->config_file,
                              .params = (char **)order->request.selection->params,
                              .before_build = before_build};
    settings_free(rounds->settings);
    Settings *settings = rounds->settings = settings_load(&wanted, error);
    if (settings == NULL)
        return FALSE;

    WorkspaceSetting *workspace = &settings->workspace;
    workspace->require_clean = workspace->require_pushed = workspace->backup = FALSE;
    /* A snapshot of the real tree would hold the edits, and `recover` would bring them back. */
    gboolean keeps_mode = workspace->mode == WORKSPACE_ISOLATE ||
                          (workspace->mode >= WORKSPACE_RESTORE && !order->is_in_place);
    if (!keeps_mode)
        workspace->mode = WORKSPACE_OFF;
    rounds->builds_apart = before_build && must_build_apart(settings, &order->request);
    if (rounds->builds_apart)
        workspace->mode = WORKSPACE_OFF;
    else if (!settings->declares_suites && !settings_detect_all(settings, error))
        return FALSE;
    for (guint i = 0; i < settings->suites->len; i++)
        replace_time_limits(settings->suites->pdata[i], &order->limits);
    return TRUE;
}

static RunResult *carry_out(Rounds *rounds, const Plan *plan, gboolean only_builds)
{
    const TrialOrder *order = rounds->order;
    RunOptions options = {.share = order->jobs,
                          .retries = -1,
                          .repeat = 1,
                          .lock_wait_us = order->lock_wait_us,
                          .fail_fast = order->request.stops_early,
                          .no_build = is_built(rounds)};
    EngineTask task = {.settings = rounds->settings,
                       .plan = plan,
                       .options = &options,
                       .bundle = rounds->bundle,
                       .sink = &(EventSink){follow, rounds},
                       .only_builds = only_builds,
                       .is_cancelled = &rounds->meter.is_cancelled,
                       .watcher = recorder_watcher(rounds->recorder)};
    run_result_free(rounds->trial->run);
    RunResult *result = rounds->trial->run = run_result_new();
    g_free(engine_run(&task, result));
    meter_settle(&rounds->meter);
    return result;
}

static gboolean goes_on(const Rounds *rounds)
{
    return rounds->trial->run->verdict == VERDICT_PASSED &&
           rounds->meter.ending->excess == EXCESS_NONE;
}

static void build_project(Rounds *rounds)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint));
    Plan plan = {.suites = none, .order = order, .whole_lanes = none};
    verdict_judge_builds(carry_out(rounds, &plan, TRUE), &rounds->settings->policy);
}

static void choose_first(Plan *plan, const TrialRequest *request)
{
    plan->filtered = TRUE;
    for (guint i = 0; i < plan->suites->len; i++) {
        PlannedSuite *planned = plan_suite(plan, i);
        planned->chosen = g_str_equal(planned->suite->id, request->first_suite);
        for (guint n = 0; planned->chosen && n < request->first_cases->len; n++) {
            if (planned->names == NULL)
                planned->names = g_ptr_array_new_with_free_func(g_free);
            g_ptr_array_add(planned->names, g_strdup(request->first_cases->pdata[n]));
        }
    }
}

static void put_in_order(Plan *plan, const GPtrArray *ids)
{
    for (guint rank = ids->len; rank-- > 0;) {
        for (guint i = 0; i < plan->order->len; i++) {
            guint place = g_array_index(plan->order, guint, i);
            if (g_str_equal(plan_suite(plan, place)->suite->id, ids->pdata[rank])) {
                g_array_remove_index(plan->order, i);
                g_array_prepend_val(plan->order, place);
                break;
            }
        }
    }
}

/* A failure that may yet be retried or excused must not stop the tool. */
static void stop_tools_early(Plan *plan, const Settings *settings)
{
    for (guint i = 0; settings->quarantine == NULL && i < plan->suites->len; i++) {
        PlannedSuite *planned = plan_suite(plan, i);
        if (planned->suite->retries == 0)
            planned->runner_args = (char **)planned->runner->stop_early;
    }
}

static void drop_quarantined(Report *report)
{
    guint kept = 0;
    for (guint i = 0; i < report->cases->len; i++) {
        if (!report_case(report, i)->quarantined)
            *report_case(report, kept++) = *report_case(report, i);
    }
    g_array_set_size(report->cases, kept);
}

static gboolean test(Rounds *rounds, gboolean is_first, GError **error)
{
    const TrialRequest *request = &rounds->order->request;
    char *no_words[] = {NULL};
    char **words = (char **)request->selection->words;
    PlanRequest wanted = {
        .words = words != NULL ? words : no_words, .filter = rounds->filter, .one_at_a_time = TRUE};
    g_autoptr(Plan) plan = plan_new(rounds->settings, &wanted, error);
    if (plan == NULL)
        return FALSE;
    if (is_first)
        choose_first(plan, request);
    /* With `jobs: 1` the suites run as configured, and may rely on that. */
    if (request->suite_order != NULL && rounds->settings->jobs != 1)
        put_in_order(plan, request->suite_order);
    if (request->stops_early)
        stop_tools_early(plan, rounds->settings);

    RunResult *result = carry_out(rounds, plan, FALSE);
    g_autoptr(GPtrArray) suites = g_ptr_array_new();
    for (guint i = 0; i < plan->suites->len; i++)
        g_ptr_array_add(suites, (gpointer)plan_suite(plan, i)->suite);
    verdict_judge_run(result, &(RunTerms){suites, plan->whole_lanes, &rounds->settings->policy,
                                          plan->filtered || request->stops_early});
    for (guint i = 0; i < result->suites->len; i++)
        drop_quarantined(((SuiteResult *)result->suites->pdata[i])->report);
    rounds->trial->by_first = is_first;
    return TRUE;
}

static gboolean build_and_test(Rounds *rounds, GError **error)
{
    const TrialRequest *request = &rounds->order->request;
    if (!load_settings(rounds, !is_built(rounds), error))
        return FALSE;
    if (rounds->builds_apart) {
        build_project(rounds);
        if (!goes_on(rounds))
            return TRUE;
        if (!load_settings(rounds, FALSE, error))
            return FALSE;
    }
    if (rounds->builds_apart || is_built(rounds)) {
        command_clear(&rounds->settings->build.run);
        g_clear_pointer(&rounds->settings->build.inputs, g_strfreev);
    }
    if (request->first_suite == NULL)
        return test(rounds, FALSE, error);
    return test(rounds, TRUE, error) &&
           (request->only_first || !goes_on(rounds) || test(rounds, FALSE, error));
}

gboolean rounds_run(const TrialOrder *order, Trial *trial, TrialEnding *ending, GError **error)
{
    const char *filter_text = order->request.selection->filter;
    g_autoptr(Filter) filter = filter_text != NULL ? filter_parse(filter_text, NULL) : NULL;
    g_autofree char *folder = g_dir_make_tmp("trial-XXXXXX", error);
    g_autoptr(Bundle) bundle = folder != NULL ? bundle_create(NULL, NULL, folder, error) : NULL;
    if (bundle == NULL)
        return FALSE;
    const char *room = order->confinement.folders != NULL ? order->confinement.room : NULL;
    Rounds rounds = {order,
                     trial,
                     {&order->limits, room, &trial->cost, ending},
                     NULL,
                     filter,
                     bundle,
                     recorder_begin(order, trial)};
    gboolean ran = build_and_test(&rounds, error);
    trial->has_left_files = ran && rounds.tests_began_ns != 0 && has_left_files(&rounds);
    recorder_end(rounds.recorder);
    settings_free(rounds.settings);
    /* Hosts have their files there. */
    if (order->confinement.keeps && !order->request.weave.lays)
        (void)os_remove_tree(folder);
    return ran;
}
