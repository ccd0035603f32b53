/* Runs the cuts. Fixtures that run the same way share a stage, which has one baseline, and on it a
 * cut is built once for all of them. */
#include "mutation/cuts/cuts.h"

#include "config/detect.h"
#include "config/node.h"
#include "mutation/inquiry.h"
#include "mutation/rewrite.h"

#include <string.h>

typedef struct {
    const PlacedCut *placed;
    GPtrArray *cases; /* Asked *, each owned by a Pairing. */
} Task;

typedef struct {
    Sweep *sweep;
    const char *platform; /* May be NULL. */
    const char *suite;    /* NULL, or a suite that is named as a fixture, and so runs whole. */
    GPtrArray *pairings;  /* Borrowed, by cut. */
    GArray *tasks;
    Inquiry *inquiry;
} Stage;

static const char *suite_named_by(const Settings *settings, const CutFixture *fixture)
{
    for (guint i = 0; fixture->filter_text == NULL && i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        if (g_str_equal(suite->name, fixture->name) || g_str_equal(suite->group, fixture->name))
            return fixture->name;
    }
    return NULL;
}

static gboolean belongs_on(const Stage *stage, const CutFixture *fixture)
{
    return g_strcmp0(fixture->platform, stage->platform) == 0 &&
           g_strcmp0(suite_named_by(stage->sweep->settings, fixture), stage->suite) == 0;
}

static gboolean has_platform_parameter(const Settings *settings)
{
    g_autoptr(NodeTree) tree = node_tree_read(settings->file, NULL);
    return tree != NULL && node_get(node_get(node_tree_root(tree), "params"), "platform") != NULL;
}

static char **params_for(const Stage *stage)
{
    gboolean sets = stage->platform != NULL && has_platform_parameter(stage->sweep->settings);
    g_autoptr(GStrvBuilder) params = g_strv_builder_new();
    for (char **given = stage->sweep->request->settings.params; given && *given != NULL; given++) {
        if (!sets || !g_str_has_prefix(*given, "platform="))
            g_strv_builder_add(params, *given);
    }
    g_autofree char *own = g_strconcat("platform=", stage->platform, NULL);
    if (sets)
        g_strv_builder_add(params, own);
    return g_strv_builder_end(params);
}

static char **words_for(const Stage *stage, const Settings *settings)
{
    const Sweep *sweep = stage->sweep;
    char **lanes = sweep->request->lanes != NULL ? sweep->request->lanes : sweep->map->lanes;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (stage->suite != NULL)
        g_strv_builder_add(words, stage->suite);
    else if (lanes != NULL)
        return g_strdupv(lanes);
    for (guint i = 0; stage->suite == NULL && stage->platform && i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        if (suite->platform != NULL && g_ascii_strcasecmp(suite->platform, stage->platform) == 0)
            g_strv_builder_add(words, suite->name);
    }
    return g_strv_builder_end(words);
}

static Filter *filter_for(const Stage *stage)
{
    Filter *filter = NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; stage->suite == NULL && i < stage->pairings->len; i++) {
        const CutFixture *fixture = ((const Pairing *)stage->pairings->pdata[i])->fixture;
        if (g_hash_table_add(seen, (gpointer)fixture))
            filter = filter_join(FILTER_OR, filter, filter_copy(fixture->filter));
    }
    return filter;
}

/* The empty lines offend a formatter among the tests, which would seem to notice every cut. */
static GArray *harmless_edits(const Stage *stage)
{
    GArray *edits = trial_edits_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < stage->pairings->len; i++) {
        const GArray *files = ((const Pairing *)stage->pairings->pdata[i])->placed->files;
        for (guint n = 0; n < files->len; n++) {
            const SourceFile *source = g_array_index(files, CutFile, n).source;
            if (source->language == NULL || !g_hash_table_add(seen, (gpointer)source))
                continue;
            g_autoptr(GArray) splices = splices_new();
            splices_add(splices, source, (SourceRange){source->length, source->length},
                        g_strdup("\n\n"));
            g_autoptr(GBytes) longer = rewrite_apply(source, splices);
            trial_edits_add(edits, source->path, rewrite_lenient(source, longer));
        }
    }
    return edits;
}

/* Returns how many of the fixture's cases passed, in scope or not. */
static guint gather_cases(const Stage *stage, Pairing *pairing, GPtrArray *cases)
{
    const RunResult *baseline = inquiry_baseline(stage->inquiry);
    const Filter *group = stage->suite == NULL ? pairing->fixture->filter : NULL;
    guint passed = 0;
    for (guint i = 0; i < baseline->suites->len; i++) {
        const SuiteResult *suite = baseline->suites->pdata[i];
        g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint n = 0; !suite->supporting && n < suite->report->cases->len; n++) {
            const TestCase *test = report_case(suite->report, n);
            if (test->status != CASE_PASSED || test->artifact_check ||
                !filter_matches(group, test) || !g_hash_table_add(seen, (gpointer)test->name))
                continue;
            passed++;
            if (!cut_fixture_has_in_scope(pairing->fixture, pairing->placed->cut, test->short_name))
                continue;
            pairing->in_scope++;
            g_ptr_array_add(cases, g_memdup2(&(Asked){suite, test, group, pairing}, sizeof(Asked)));
        }
    }
    return passed;
}

static const char EMPTY_HINT[] =
    "see what `proctor run --fixture NAME` runs; for an opt-in lane, use --lane";

static void make_tasks(Stage *stage)
{
    g_autoptr(GHashTable) empty = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < stage->pairings->len; i++) {
        Pairing *pairing = stage->pairings->pdata[i];
        const CutFixture *fixture = pairing->fixture;
        GArray *tasks = stage->tasks;
        if (tasks->len == 0 || g_array_index(tasks, Task, tasks->len - 1).placed != pairing->placed)
            g_array_append_vals(
                tasks, &(Task){pairing->placed, g_ptr_array_new_with_free_func(asked_free)}, 1);
        guint passed =
            gather_cases(stage, pairing, g_array_index(tasks, Task, tasks->len - 1).cases);
        if (passed == 0 && g_hash_table_add(empty, (gpointer)fixture))
            sweep_report(stage->sweep, fixture->line, "fixture-empty", SEVERITY_UNTRUSTED,
                         EMPTY_HINT, g_strdup_printf("no case of %s ran", fixture->name));
        else if (passed > 0 && pairing->in_scope == 0)
            sweep_report(stage->sweep, fixture->line, "fixture-empty", SEVERITY_UNTRUSTED,
                         "correct the pattern, which is matched against short names",
                         g_strdup_printf("'caseScopes' leaves the cut %s no case of %s",
                                         pairing->placed->cut->name, fixture->name));
    }
}

/* Whether some file has a version that the warnings which failed `trial` would not stop. */
static gboolean relax(const PlacedCut *placed, GArray *edits, const Trial *trial)
{
    gboolean changed = FALSE;
    for (guint i = 0; i < edits->len; i++) {
        TrialEdit *edit = &g_array_index(edits, TrialEdit, i);
        GBytes *other = rewrite_lenient_after(g_array_index(placed->files, CutFile, i).source,
                                              edit->content, trial);
        if (other != NULL) {
            g_bytes_unref(edit->content);
            edit->content = other;
            changed = TRUE;
        }
    }
    return changed;
}

static void try_cut(Lab *lab G_GNUC_UNUSED, guint worker, guint item, gpointer data)
{
    const Stage *stage = data;
    const Task *task = &g_array_index(stage->tasks, Task, item);
    if (task->cases->len == 0)
        return;
    g_autoptr(GArray) edits = trial_edits_new();
    for (guint i = 0; i < task->placed->files->len; i++) {
        const CutFile *file = &g_array_index(task->placed->files, CutFile, i);
        g_autoptr(GBytes) content = rewrite_apply(file->source, file->splices);
        trial_edits_add(edits, file->source->path, rewrite_lenient(file->source, content));
    }
    g_autoptr(GPtrArray) trials = inquiry_ask(stage->inquiry, worker, edits, task->cases);
    if (relax(task->placed, edits, trials->pdata[0]))
        g_ptr_array_unref(inquiry_ask(stage->inquiry, worker, edits, task->cases));
}

static int compare_holes(gconstpointer a, gconstpointer b)
{
    return strcmp((*(const Hole *const *)a)->name, (*(const Hole *const *)b)->name);
}

static void record_pairing(Sweep *sweep, Pairing *pairing, const Task *task)
{
    static const char *const results[ANSWER_FAILED + 1] = {[ANSWER_PASSED] = "passed",
                                                           [ANSWER_SKIPPED] = "skipped",
                                                           [ANSWER_INCONCLUSIVE] = "inconclusive"};
    const Asked *open = NULL;
    for (guint i = 0; i < task->cases->len; i++) {
        const Asked *asked = task->cases->pdata[i];
        if (asked->owner != pairing)
            continue;
        pairing->caught += asked->answer == ANSWER_FAILED;
        if (results[asked->answer] != NULL) {
            Hole hole = {g_strdup(asked->suite->id), g_strdup(asked->test->name),
                         g_strdup(asked->test->short_name), results[asked->answer]};
            g_ptr_array_add(pairing->holes, g_memdup2(&hole, sizeof hole));
        } else if (asked->answer != ANSWER_FAILED && open == NULL) {
            open = asked;
        }
    }
    g_ptr_array_sort(pairing->holes, compare_holes);
    pairing->is_measured = open == NULL && pairing->in_scope > 0;
    if (open == NULL || open->reason == NULL || sweep->result->signal != 0)
        return;
    const Cut *cut = pairing->placed->cut;
    gboolean is_whole = pairing->caught + pairing->holes->len == 0;
    sweep_report(
        sweep, cut->line,
        is_whole && open->answer != ANSWER_UNMEASURED ? "fixture-empty" : "unmeasured",
        SEVERITY_UNTRUSTED, "make the cut's edits by hand, and run the fixture to see more",
        g_strdup_printf("under the cut %s, %s gave no result: %s", cut->name,
                        is_whole ? pairing->fixture->name : open->test->name, open->reason));
}

static void record_task(const Stage *stage, const Task *task)
{
    const Cut *cut = task->placed->cut;
    for (guint i = 0; i < task->cases->len; i++) {
        const Asked *asked = task->cases->pdata[i];
        if (asked->answer == ANSWER_NOT_BUILT) {
            sweep_report(
                stage->sweep, cut->line, "cut-not-built", SEVERITY_UNTRUSTED,
                "correct its edits: a cut that does not compile says nothing about the tests",
                g_strdup_printf("the cut %s does not compile: %s", cut->name, asked->reason));
            return;
        }
    }
    for (guint i = 0; i < stage->pairings->len; i++) {
        Pairing *pairing = stage->pairings->pdata[i];
        if (pairing->placed == task->placed)
            record_pairing(stage->sweep, pairing, task);
    }
}

static void ask_cuts(Stage *stage)
{
    g_autoptr(GArray) tasks = stage->tasks = g_array_new(FALSE, FALSE, sizeof(Task));
    make_tasks(stage);
    inquiry_each(stage->inquiry, &(LabBatch){"cuts", tasks->len, try_cut, .data = stage});
    for (guint i = 0; i < tasks->len; i++) {
        record_task(stage, &g_array_index(tasks, Task, i));
        g_ptr_array_unref(g_array_index(tasks, Task, i).cases);
    }
    stage->tasks = NULL;
}

static ExitCode run_stage(Stage *stage, GError **error)
{
    Sweep *sweep = stage->sweep;
    g_auto(GStrv) params = params_for(stage);
    SettingsRequest wanted = {sweep->request->settings.config_file, params, .before_build = TRUE};
    g_autoptr(Settings) settings = settings_load(&wanted, error);
    if (settings == NULL || (!settings->declares_suites && !settings_detect_all(settings, error)))
        return EXIT_BAD_INPUT;
    g_auto(GStrv) words = words_for(stage, settings);
    g_autoptr(Filter) filter = filter_for(stage);
    g_autoptr(GArray) harmless = harmless_edits(stage);
    InquiryOptions options = {sweep->request->lab, filter, harmless, sweep->placed->len,
                              EMPTY_HINT};
    options.lab.settings = settings;
    options.lab.selection = (TrialSelection){words, params};
    options.lab.result = sweep->result;
    ExitCode code = EXIT_PASSED;
    stage->inquiry = inquiry_open(&options, &code, error);
    if (stage->inquiry == NULL)
        return code;
    if (inquiry_baseline(stage->inquiry) != NULL)
        ask_cuts(stage);
    else
        inquiry_explain(stage->inquiry, sweep->baseline_failures);
    gboolean stands = inquiry_close(stage->inquiry);
    for (guint i = 0; !stands && i < stage->pairings->len; i++) {
        Pairing *pairing = stage->pairings->pdata[i];
        pairing->is_measured = FALSE;
        pairing->caught = 0;
        g_ptr_array_set_size(pairing->holes, 0);
    }
    return EXIT_PASSED;
}

ExitCode cuts_carry_out(Sweep *sweep, GError **error)
{
    gint64 began_us = g_get_monotonic_time();
    if (!sweep->settings->declares_suites && !settings_detect_all(sweep->settings, error))
        return EXIT_BAD_INPUT;
    g_autoptr(GHashTable) staged = g_hash_table_new(NULL, NULL);
    ExitCode code = EXIT_PASSED;
    for (guint i = 0; code == EXIT_PASSED && sweep->result->signal == 0 && i < sweep->pairings->len;
         i++) {
        if (g_hash_table_contains(staged, sweep->pairings->pdata[i]))
            continue;
        const CutFixture *first = ((const Pairing *)sweep->pairings->pdata[i])->fixture;
        g_autoptr(GPtrArray) pairings = g_ptr_array_new();
        Stage stage = {sweep, first->platform, suite_named_by(sweep->settings, first), pairings};
        for (guint n = i; n < sweep->pairings->len; n++) {
            Pairing *pairing = sweep->pairings->pdata[n];
            if (belongs_on(&stage, pairing->fixture) && g_hash_table_add(staged, pairing))
                g_ptr_array_add(pairings, pairing);
        }
        code = run_stage(&stage, error);
    }
    sweep->result->duration_us = g_get_monotonic_time() - began_us;
    return code;
}
