#include "workspace/findings.h"

#include "base/diag.h"
#include "workspace/paths.h"

#include <string.h>

enum {
    MOST_LISTED = 200,
};

/* Takes `changes`. Adds nothing if there are none. */
static void report_list(const WorkspaceReport *report, FindingCode code, GPtrArray *changes,
                        const char *what, const char *hint)
{
    const char *top = report->bounds->top;
    if (changes->len > 0) {
        g_autofree char *summary = changes_summarize(changes, top);
        Finding *finding = findings_add(report->findings, code, hint, "%s: %s", what, summary);
        finding->tentative = report->tentative;
        if (changes->len > CHANGES_IN_A_SUMMARY)
            finding->detail = changes_list(changes, top, MOST_LISTED);
    }
    g_ptr_array_unref(changes);
}

static gboolean is_untracked(const Change *change)
{
    return change->untracked;
}

static gboolean is_tracked(const Change *change)
{
    return !change->untracked;
}

void report_changed(const WorkspaceReport *report, const GPtrArray *changes, const char *during)
{
    GPtrArray *tracked = changes_select(changes, is_tracked);
    /* A tool keeps its own lock file up to date, tracked or not. */
    for (guint i = tracked->len; i-- > 0;) {
        const Change *change = tracked->pdata[i];
        if (change->kind == CHANGE_MODIFIED && strchr(path_name(change->path), '.') != NULL &&
            bounds_is_cache(report->bounds, change->path))
            g_ptr_array_remove_index(tracked, i);
    }
    g_autofree char *what = g_strconcat("the workspace changed during ", during, NULL);
    report_list(report, FINDING_WORKSPACE_CHANGED, tracked, what,
                "if that was not you, list the paths under `workspace.writable`, or protect them "
                "with `workspace.mode`");
}

void report_litter(const WorkspaceReport *report, const GPtrArray *changes)
{
    g_autoptr(GHashTable) staged = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        if (change->kind == CHANGE_STAGED)
            g_hash_table_add(staged, change->path);
    }
    g_autoptr(GPtrArray) untracked = changes_select(changes, is_untracked);
    GPtrArray *litter = g_ptr_array_new();
    for (guint i = 0; i < untracked->len; i++) {
        if (!g_hash_table_contains(staged, ((const Change *)untracked->pdata[i])->path))
            g_ptr_array_add(litter, untracked->pdata[i]);
    }
    report_list(report, FINDING_WORKSPACE_LITTER, litter, "untracked files changed during the run",
                "have the tests write to $PROCTOR_OUT, or have git ignore these files");
}

static Finding *report_error(GPtrArray *findings, FindingCode code, const char *what,
                             const GError *error)
{
    Finding *finding = findings_add_error(findings, code, error);
    g_autofree char *cause = finding->message;
    finding->message = g_strconcat(what, ": ", cause, NULL);
    return finding;
}

void report_unaudited(const WorkspaceReport *report, const GError *error)
{
    report_error(report->findings, FINDING_WORKSPACE_CHANGED,
                 "cannot tell whether the workspace changed", error)
        ->tentative = report->tentative;
}

static gboolean is_commit(const Change *change)
{
    return change->kind == CHANGE_COMMIT;
}

static gboolean is_ref(const Change *change)
{
    return change->kind == CHANGE_REF;
}

void report_leaks(const WorkspaceReport *report, const Restoration *done)
{
    report_list(report, FINDING_WORKSPACE_CHANGED, changes_select(done->changes, is_commit),
                "a commit leaked, and was taken off the branch",
                "have the tests commit in a repository of their own, or use the mode `copy` or, on "
                "Linux, `isolate`");
    report_list(
        report, FINDING_WORKSPACE_LITTER, changes_select(done->changes, is_ref),
        "other refs changed, and were left so",
        "`git update-ref NAME COMMIT` puts one back, and `git update-ref -d NAME` removes one");
}

void report_unrestored(GPtrArray *findings, const GError *error)
{
    Finding *finding = report_error(findings, FINDING_RESTORE_FAILED,
                                    "the workspace is not fully restored", error);
    g_free(finding->hint);
    finding->hint = g_strconcat("the snapshot is kept: ",
                                diag_next_step(error) ? diag_next_step(error) : "remove the cause",
                                ", then run `proctor recover`", NULL);
}
