#include "workspace/restore.h"

#include "base/diag.h"
#include "workspace/compare.h"
#include "workspace/paths.h"
#include "workspace/undo.h"

#include <string.h>

#define REFLOG_NOTE "proctor: restore"

enum {
    /* Each pass opens one more level of folders that were made unreadable. */
    MOST_PASSES = 100,
};

void restoration_clear(Restoration *restoration)
{
    g_clear_pointer(&restoration->changes, g_ptr_array_unref);
    g_clear_pointer(&restoration->kept_refs, g_ptr_array_unref);
    rescue_clear(&restoration->rescue);
}

static gboolean restore_area(Snapshot *snapshot, Area *area, Restoration *done, GError **error)
{
    for (guint pass = 0; pass < MOST_PASSES; pass++) {
        GPtrArray *changes = changes_new();
        gboolean ok = compare_area(snapshot->survey, area, changes, error);
        ok = undo_changes(snapshot, area, changes, &done->rescue, ok ? error : NULL) && ok;
        gboolean is_complete = TRUE;
        for (guint i = 0; i < changes->len; i++) {
            Change *change = changes->pdata[i];
            is_complete = is_complete && !change->hides_more;
            /* It only looks like a cache, so the user must hear that it was put back. */
            if (change->before != NULL && change->before->flags & ENTRY_CACHE)
                change->quiet = entry_is_folder(change->before);
        }
        g_ptr_array_extend_and_steal(done->changes, changes);
        if (is_complete && area->roles != 0)
            undo_lost_permissions(snapshot->survey, area);
        if (!ok || is_complete)
            return ok;
    }
    return diag_set(error, "some folders of %s stay unreadable", area->path);
}

static gboolean has_value(gpointer key G_GNUC_UNUSED, gpointer value, gpointer wanted)
{
    return strcmp(value, wanted) == 0;
}

/* Gives it a ref of its own, so that git never prunes it. */
static gboolean keep_object(const Repository *repository, const char *object, Restoration *done,
                            GError **error)
{
    gboolean missing = FALSE;
    GitCall call = {.args = GIT_ARGS("cat-file", "-e", object), .said_no = &missing};
    g_autoptr(GString) output = repository_call(repository, call, error);
    if (output == NULL || missing)
        return output != NULL;
    g_autofree char *name = g_strdup_printf(SAVED_REFS "%.16s", object);
    if (!repository_run(repository, GIT_ARGS("update-ref", name, object), error))
        return FALSE;
    const char *where = path_seen_from(done->rescue.top, repository->top);
    g_ptr_array_add(done->kept_refs, strcmp(where, ".") == 0
                                         ? g_steal_pointer(&name)
                                         : g_strdup_printf("%s in %s", name, where));
    return TRUE;
}

static gboolean keep_commit(const Repository *repository, const char *commit, Restoration *done,
                            GError **error)
{
    return commit == NULL || g_strcmp0(commit, repository->head.commit) == 0 ||
           g_hash_table_find(repository->refs, has_value, (gpointer)commit) != NULL ||
           keep_object(repository, commit, done, error);
}

static gboolean set_branch(const Repository *repository, GError **error)
{
    const Head *head = &repository->head;
    if (head->commit == NULL)
        return repository_run(repository, GIT_ARGS("update-ref", "-d", head->branch), error);
    return repository_run(
        repository, GIT_ARGS("update-ref", "-m", REFLOG_NOTE, head->branch, head->commit), error);
}

/* Git will not write over a branch's file that is garbled, or that a killed git left locked. */
static gboolean put_back_branch(const Repository *repository, Rescue *rescue, GError **error)
{
    if (set_branch(repository, NULL))
        return TRUE;
    g_autofree char *file = path_join(repository->common_folder, repository->head.branch);
    g_autofree char *lock = g_strconcat(file, ".lock", NULL);
    g_autofree char *commit = NULL;
    gboolean garbled = repository_read_ref(repository, repository->head.branch, &commit, NULL) &&
                       commit == NULL && g_file_test(file, G_FILE_TEST_IS_REGULAR);
    return (!path_is_taken(lock) || rescue_take(rescue, RESCUE_GIT, lock, error)) &&
           (!garbled || rescue_take(rescue, RESCUE_GIT, file, error)) &&
           set_branch(repository, error);
}

static gboolean put_back_head(const Repository *repository, const Head *now, GError **error)
{
    const Head *head = &repository->head;
    if (head->branch != NULL)
        return g_strcmp0(head->branch, now->branch) == 0 ||
               repository_run(repository,
                              GIT_ARGS("symbolic-ref", "-m", REFLOG_NOTE, "HEAD", head->branch),
                              error);
    return (now->branch == NULL && g_strcmp0(head->commit, now->commit) == 0) ||
           repository_run(
               repository,
               GIT_ARGS("update-ref", "--no-deref", "-m", REFLOG_NOTE, "HEAD", head->commit),
               error);
}

static gboolean restore_position(const Snapshot *snapshot, const Repository *repository,
                                 Restoration *done, GError **error)
{
    g_auto(Position) now = {0};
    if (!position_read(&now, repository, NULL)) {
        const Area *area = survey_find_area(snapshot->survey, repository->git_folder);
        g_autofree char *file = path_join(area->path, "HEAD");
        changes_add(done->changes, CHANGE_MODIFIED, file);
        if (!undo_file(snapshot, area, "HEAD", &done->rescue, error) ||
            !position_read(&now, repository, error))
            return FALSE;
    }
    const Head *head = &repository->head;
    gboolean branch_moved = head->branch != NULL && g_strcmp0(head->commit, now.branch_commit) != 0;
    gboolean head_is_apart = g_strcmp0(now.head.commit, now.branch_commit) != 0;
    return compare_position(repository, &now, done->changes, error) &&
           keep_commit(repository, now.branch_commit, done, error) &&
           (!head_is_apart || keep_commit(repository, now.head.commit, done, error)) &&
           (!branch_moved || put_back_branch(repository, &done->rescue, error)) &&
           put_back_head(repository, &now.head, error);
}

/* The index is saved too, but git prunes what only it refers to. A path that was unstaged, or is
 * in conflict, makes git say no, and the others are still written. */
static void save_staged_contents(const Repository *repository, const GPtrArray *staged,
                                 Rescue *rescue)
{
    if (staged->len == 0 || !rescue_open(rescue, NULL))
        return;
    g_autoptr(GString) paths = g_string_new(NULL);
    for (guint i = 0; i < staged->len; i++) {
        const char *path = path_below(repository->top, ((const Change *)staged->pdata[i])->path);
        g_string_append_len(paths, path, (gssize)strlen(path) + 1);
    }
    g_autofree char *place = rescue_place_for(rescue, RESCUE_STAGED, repository->top);
    g_autofree char *prefix = g_strconcat("--prefix=", place, "/", NULL);
    GitCall call = {
        .args = GIT_ARGS("checkout-index", "--quiet", prefix, "-z", "--stdin"),
        .input = paths,
    };
    g_autoptr(GString) output G_GNUC_UNUSED = repository_call(repository, call, NULL);
}

static gboolean restore_index(const Snapshot *snapshot, const Repository *repository,
                              Restoration *done, GError **error)
{
    const Area *area = survey_find_area(snapshot->survey, repository->git_folder);
    GPtrArray *staged = changes_new();
    gboolean differs = FALSE;
    gboolean is_readable = compare_index(snapshot->survey, repository, staged, &differs, NULL);
    save_staged_contents(repository, staged, &done->rescue);
    g_ptr_array_extend_and_steal(done->changes, staged);
    if (!is_readable) {
        g_autofree char *file = path_join(area->path, "index");
        changes_add(done->changes, CHANGE_MODIFIED, file);
    }
    gboolean was_there = entry_child(&area->root, "index") != NULL;
    return (is_readable && !differs && was_there) ||
           undo_file(snapshot, area, "index", &done->rescue, error);
}

/* Other refs stay as they are, but what they led to is kept. They are reported once. */
static gboolean accept_other_refs(Repository *repository, Restoration *done, GError **error)
{
    guint first = done->changes->len;
    gboolean ok = compare_refs(repository, done->changes, error);
    for (guint i = first; ok && i < done->changes->len; i++) {
        const Change *change = done->changes->pdata[i];
        ok = change->object == NULL || keep_object(repository, change->object, done, error);
    }
    if (!ok || done->changes->len == first)
        return ok;
    GHashTable *now = repository_read_refs(repository, error);
    if (now != NULL) {
        g_hash_table_unref(repository->refs);
        repository->refs = now;
    }
    return now != NULL;
}

static gboolean restore_repository(const Snapshot *snapshot, Repository *repository,
                                   Restoration *done, GError **error)
{
    g_autofree char *real = path_resolve(repository->git_folder);
    if (strcmp(real, repository->git_folder) != 0)
        return diag_set(error, "%s now leads elsewhere through a link", repository->git_folder);
    gboolean ok = restore_position(snapshot, repository, done, error);
    ok = restore_index(snapshot, repository, done, ok ? error : NULL) && ok;
    return ok && accept_other_refs(repository, done, error);
}

gboolean restore_snapshot(Snapshot *snapshot, const char *label, Restoration *done, GError **error)
{
    const Survey *survey = snapshot->survey;
    *done = (Restoration){
        .changes = changes_new(),
        .rescue = {survey->bounds->top, label},
        .kept_refs = g_ptr_array_new_with_free_func(g_free),
    };
    /* In this order, each part is looked at only once the way to it is as it was. */
    gboolean ok = TRUE;
    for (guint i = 0; i < survey->areas->len; i++)
        ok = restore_area(snapshot, survey->areas->pdata[i], done, ok ? error : NULL) && ok;
    for (guint i = 0; i < survey->repositories->len; i++)
        ok =
            restore_repository(snapshot, survey->repositories->pdata[i], done, ok ? error : NULL) &&
            ok;
    done->has_failed = !ok;
    return ok;
}

static gboolean was_put_back(const Change *change)
{
    return change->kind != CHANGE_REF && change->kind != CHANGE_COMMIT;
}

void restoration_describe(const Restoration *done, GPtrArray *lines)
{
    g_autoptr(GPtrArray) undone = changes_select(done->changes, was_put_back);
    if (undone->len > 0) {
        g_autofree char *summary = changes_summarize(undone, done->rescue.top);
        const char *verb = done->has_failed ? "could not undo all of: " : "undid: ";
        g_ptr_array_add(lines, g_strconcat(verb, summary, NULL));
    }
    if (undone->len > 0 && done->rescue.folder != NULL)
        g_ptr_array_add(lines, rescue_describe(&done->rescue));
    for (guint i = 0; i < done->kept_refs->len; i++) {
        g_autofree char *name = path_display(done->kept_refs->pdata[i]);
        g_ptr_array_add(
            lines, g_strconcat("a commit is kept, for git branch or cherry-pick, as ", name, NULL));
    }
}
