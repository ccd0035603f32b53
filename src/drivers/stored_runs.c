#include "drivers/stored_runs.h"

#include "base/json.h"
#include "store/bundle.h"
#include "store/history.h"
#include "store/name_pattern.h"
#include "tree/path.h"
#include "verdict/weight.h"
#include "verdict/wording.h"

static char *list_ids(const GPtrArray *ids)
{
    return wording_list((const char *const *)ids->pdata, ids->len);
}

static char *describe_progress(const StoredRun *stored)
{
    GString *text = g_string_new(NULL);
    guint planned = MAX(stored->planned->len, stored->run->suites->len);
    g_string_printf(text, "%u of %u suite%s finished", stored->run->suites->len, planned,
                    wording_plural(planned));
    if (stored->begun->len > 0) {
        g_autofree char *begun = list_ids(stored->begun);
        g_string_append_printf(text, ", and %s under way", begun);
    }
    return g_string_free(text, FALSE);
}

static void judge_unfinished(StoredRun *stored, gboolean is_live)
{
    RunResult *run = stored->run;
    g_autofree char *progress = describe_progress(stored);
    if (is_live) {
        run->verdict = VERDICT_RUNNING;
        run->duration_us = run->started_at_us > 0 ? g_get_real_time() - run->started_at_us : 0;
        g_ptr_array_add(run->notes, g_strconcat("still running, with ", progress, NULL));
        return;
    }
    for (guint i = 0; i < run->suites->len; i++) {
        const SuiteResult *suite = run->suites->pdata[i];
        run->duration_us = MAX(run->duration_us, suite->started_us + suite->duration_us);
    }
    findings_add(run->findings, FINDING_INCOMPLETE_RESULTS,
                 "it was killed outright, or its bundle is damaged: run it again",
                 "the run's record ends early, with %s", progress);
    g_autoptr(GPtrArray) findings = run_result_all_findings(run);
    run->verdict = weight_verdict(weight_heaviest(findings));
}

static gboolean summary_says_passed(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, BUNDLE_SUMMARY, NULL);
    g_autoptr(Json) summary = json_read_file(path, NULL);
    return json_text_is(summary, "verdict", verdict_name(VERDICT_PASSED));
}

StoredRun *stored_runs_open(const char *root, const char *folder, GError **error)
{
    /* Asked first: a run that ends in between is then read to its end. */
    gboolean is_live = bundle_has_keeper(folder);
    g_autofree char *events = g_build_filename(folder, BUNDLE_EVENTS, NULL);
    StoredRun *stored = event_log_read(events, error);
    if (stored == NULL)
        return NULL;
    /* The bundle may have been moved, or come from another machine. */
    RunResult *run = stored->run;
    g_free(run->root);
    run->root = g_strdup(root);
    const char *inside = path_below(root, folder);
    run->bundle = g_strdup(inside != NULL ? inside : folder);
    /* The summary is written last: until then a full disk can still cost the pass. */
    if (!stored->finished || (run->verdict == VERDICT_PASSED && !summary_says_passed(folder)))
        judge_unfinished(stored, is_live);
    return stored;
}

void stored_runs_replay(const StoredRun *stored, const EventSink *sink)
{
    const RunResult *run = stored->run;
    event_send(sink, &(Event){.kind = EVENT_RUN_STARTED, .run = run, .planned = stored->planned});
    for (guint i = 0; i < stored->arrivals->len; i++) {
        const SuiteResult *suite = stored->arrivals->pdata[i];
        event_send(sink,
                   &(Event){.kind = EVENT_SUITE_FINISHED, .suite_id = suite->id, .suite = suite});
    }
    event_send(sink, &(Event){.kind = EVENT_RUN_FINISHED, .run = run});
}

void past_failure_free(PastFailure *past)
{
    if (past == NULL)
        return;
    g_array_unref(past->failures);
    g_ptr_array_unref(past->findings);
    stored_run_free(past->stored);
    g_free(past);
}

/* Takes `stored`. Gives NULL unless a failure matches. */
static PastFailure *match_failures(StoredRun *stored, const NamePattern *pattern)
{
    g_autoptr(PastFailure) past = g_new(PastFailure, 1);
    past->stored = stored;
    past->failures = g_array_new(FALSE, FALSE, sizeof(Failure));
    past->findings = g_ptr_array_new();

    g_autoptr(GArray) failures = failures_collect(stored->run);
    for (guint i = 0; i < failures->len; i++) {
        const Failure *failure = &g_array_index(failures, Failure, i);
        g_autofree char *title = failure_title(failure);
        Failure alone = {.suite = failure->suite, .test = failure->test, .number = failure->number};
        if (name_pattern_matches(pattern, title))
            g_array_append_val(past->failures, alone);
    }
    gboolean has_failed = past->failures->len > 0;
    g_autoptr(GPtrArray) findings = failures_findings(stored->run, SEVERITY_UNTRUSTED);
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        if (name_pattern_matches(pattern, finding->message) ||
            (finding->suite != NULL && name_pattern_matches(pattern, finding->suite))) {
            g_ptr_array_add(past->findings, finding);
            has_failed |= finding->severity == SEVERITY_FAILED;
        }
    }
    return has_failed ? g_steal_pointer(&past) : NULL;
}

PastFailure *stored_runs_find_failure(const char *root, const char *pattern)
{
    g_autoptr(NamePattern) wanted = name_pattern_new(pattern != NULL ? pattern : "");
    g_autoptr(GPtrArray) folders = bundle_list(root);
    PastFailure *past = NULL;
    for (guint i = 0; i < folders->len && past == NULL; i++) {
        const char *folder = folders->pdata[i];
        StoredRun *stored =
            summary_says_passed(folder) ? NULL : stored_runs_open(root, folder, NULL);
        past = stored != NULL ? match_failures(stored, wanted) : NULL;
    }
    return past;
}

static gboolean history_has(const History *history, const RunResult *run)
{
    for (guint i = 0; i < history->runs->len; i++) {
        if (((const HistoryRun *)history->runs->pdata[i])->facts.started_at_us ==
            run->started_at_us)
            return TRUE;
    }
    return FALSE;
}

gboolean stored_runs_import(const char *root, char *const *names, guint *added, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (; *names != NULL; names++) {
        g_autofree char *folder = bundle_find(root, *names, error);
        if (folder == NULL)
            return FALSE;
        if (!g_ptr_array_find_with_equal_func(folders, folder, g_str_equal, NULL))
            g_ptr_array_add(folders, g_steal_pointer(&folder));
    }
    g_autoptr(History) before = history_load(root, error);
    *added = 0;
    for (guint i = 0; before != NULL && i < folders->len; i++) {
        g_autoptr(StoredRun) stored = stored_runs_open(root, folders->pdata[i], error);
        if (stored == NULL)
            return FALSE;
        const RunResult *run = stored->run;
        if (run->verdict == VERDICT_RUNNING || run->started_at_us == 0 || history_has(before, run))
            continue;
        if (!history_add(root, run, error))
            return FALSE;
        ++*added;
    }
    return before != NULL;
}
