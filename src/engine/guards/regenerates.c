/* Fails a generator that changes the files that it is said to have written, and puts them back. */
#include "engine/guard.h"

#include "engine/guards/turn.h"
#include "engine/guards/workspace.h"
#include "workspace/compare.h"
#include "workspace/findings.h"
#include "workspace/paths.h"
#include "workspace/text_diff.h"
#include "workspace/view.h"

enum {
    MOST_DIFF_LINES = 400,
};

typedef struct {
    OsFileLock *turn; /* NULL in a view, which no other run sees. */
    Snapshot *snapshot;
} Generation;

static gboolean enter_suite(GuardedSuite *suite, GuardState *state)
{
    char *const *patterns = suite->planned->suite->regenerates;
    if (patterns == NULL || patterns[0] == NULL)
        return TRUE;
    const GuardedWorkspace *workspace = suite->run->workspace;
    const Bounds *whole = workspace->bounds;
    const View *view = suite->view;
    Generation *generation = state->suite = g_new0(Generation, 1);
    if (view == NULL)
        generation->turn = turn_wait(suite->run, suite->result->findings, suite->result->notes);
    if (view == NULL && generation->turn == NULL)
        return FALSE;
    g_autoptr(Bounds) bounds = bounds_new(view != NULL ? view->reached : whole->top);
    g_autofree char *root = path_moved(whole->root, whole->top, bounds->top);
    patterns_add_all(&bounds->only, root, patterns);
    patterns_add_path(&bounds->exempt, suite->run->bundle_folder);
    g_autoptr(GError) error = NULL;
    generation->snapshot = snapshot_take(bounds, view != NULL ? view->stack : workspace->stack,
                                         SNAPSHOT_OF_RUN, &error);
    if (error != NULL)
        findings_add_error(suite->result->findings, FINDING_NOT_STARTED, error);
    return error == NULL;
}

typedef struct {
    Patterns glob;
    gboolean found;
} Search;

/* A link that the glob names outright was not followed, so what it leads to was not compared. */
static void look_for_match(Entry *entry, const char *path, gpointer data)
{
    Search *search = data;
    if (search->found || entry_is_folder(entry) || entry->flags & ENTRY_LEFT_ALONE)
        return;
    gboolean is_named_link = entry->info.kind == OS_FILE_LINK &&
                             !glob_has_wildcard(search->glob.texts->pdata[0]) &&
                             patterns_match(&search->glob, path);
    search->found = !is_named_link && patterns_cover(&search->glob, path);
}

static const char *find_idle_glob(const GuardedSuite *suite, const Survey *survey)
{
    const Bounds *whole = suite->run->workspace->bounds;
    g_autofree char *root = path_moved(whole->root, whole->top, survey->bounds->top);
    for (char *const *glob = suite->planned->suite->regenerates; *glob != NULL; glob++) {
        Search search = {0};
        patterns_add(&search.glob, root, *glob);
        entry_walk(&survey_tree(survey)->root, survey->bounds->top, look_for_match, &search);
        patterns_clear(&search.glob);
        if (!search.found)
            return *glob;
    }
    return NULL;
}

static gboolean is_of_a_file(const Change *change)
{
    return !change->if_empty && (change->before == NULL || !entry_is_folder(change->before));
}

static void examine(const GuardedSuite *suite, const Snapshot *snapshot)
{
    GPtrArray *findings = suite->result->findings;
    Survey *survey = snapshot->survey;
    g_autoptr(GPtrArray) changes = changes_new();
    g_autoptr(GError) error = NULL;
    if (!compare_workspace(survey, changes, &error))
        findings_add_error(findings, FINDING_EVIDENCE_LOST, error);
    g_autoptr(GPtrArray) files = changes_select(changes, is_of_a_file);
    const char *idle = files->len == 0 ? find_idle_glob(suite, survey) : NULL;
    if (files->len > 0) {
        g_autofree char *summary = changes_summarize(files, survey->bounds->top);
        findings_add(findings, FINDING_OUT_OF_DATE, "run the generator, and commit what it writes",
                     "the generated files are out of date: %s", summary)
            ->detail = text_diff(snapshot, files, MOST_DIFF_LINES);
    } else if (idle != NULL) {
        findings_add(findings, FINDING_OUT_OF_DATE,
                     "correct the glob, which starts at the project root and follows no link",
                     "'%s' in `regenerates` matches no file, so nothing was compared", idle);
    }
}

static void conclude(GuardedSuite *suite, Snapshot *snapshot)
{
    /* What a generator wrote before it was cut short is no evidence. */
    if (!guard_is_interrupted(suite->run))
        examine(suite, snapshot);
    g_auto(Restoration) done = {0};
    g_autoptr(GError) error = NULL;
    if (suite->view == NULL) {
        restore_snapshot(snapshot, suite->result->name, &done, &error);
        restoration_describe(&done, suite->result->notes);
    }
    if (error != NULL)
        report_unrestored(suite->result->findings, error);
    else
        snapshot_discard(snapshot->folder);
}

static void leave_suite(GuardedSuite *suite, GuardState *state)
{
    g_autofree Generation *generation = state->suite;
    if (generation == NULL)
        return;
    if (generation->snapshot != NULL)
        conclude(suite, generation->snapshot);
    snapshot_free(generation->snapshot);
    os_file_lock_release(generation->turn);
}

const Guard guard_regenerates = {.enter_suite = enter_suite, .leave_suite = leave_suite};
