#include "workspace/compare.h"

#include "base/parallel.h"
#include "os/disk.h"
#include "workspace/ignore.h"
#include "workspace/paths.h"

#include <errno.h>
#include <string.h>

enum {
    FOLDERS_WORTH_A_THREAD = 8,
    OWNER_MAY_RUN = 0100,
};

typedef struct {
    Entry *before;
    char *path;
    OsFileInfo now;
} Visit;

typedef struct {
    Survey *survey;
    const Area *area;
    gboolean exact; /* Otherwise only what git would notice counts. */
    gint64 started_us;
    GArray *visits; /* Visit: being read now. */

    GMutex lock; /* Over the rest. */
    GArray *next_visits;
    GArray *newcomers;  /* IgnoreQuestion */
    GPtrArray *doubted; /* Change *: touched files whose contents only git can check. */
    GPtrArray *changes;
} Comparison;

static GitPart part_of(const Comparison *comparison, const char *path)
{
    const Area *area = comparison->area;
    if (area->roles == 0 || strcmp(area->path, path) == 0)
        return GIT_PART_STATE;
    return git_part_of(path_below(area->path, path), area->roles);
}

static Change *add_change(Comparison *comparison, GPtrArray *list, ChangeKind kind,
                          const Entry *before, const char *path)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&comparison->lock);
    Change *change = changes_add(list, kind, path);
    change->before = before;
    change->untracked =
        comparison->area->roles == 0 && (before == NULL || !(before->flags & ENTRY_TRACKED));
    change->quiet = part_of(comparison, path) != GIT_PART_STATE ||
                    (before != NULL && before->flags & ENTRY_CACHE);
    return change;
}

static Change *note_change(Comparison *comparison, ChangeKind kind, const Entry *before,
                           const char *path)
{
    return add_change(comparison, comparison->changes, kind, before, path);
}

static void note_deleted(Entry *before, const char *path, gpointer data)
{
    Comparison *comparison = data;
    Change *change = note_change(comparison, CHANGE_DELETED, before, path);
    change->quiet |= entry_is_folder(before) && (before->child_count > 0 || !comparison->exact);
}

static void note_gone(Comparison *comparison, Entry *before, const char *path, gboolean replaced)
{
    if (replaced)
        note_change(comparison, CHANGE_REPLACED, before, path);
    else
        note_deleted(before, path, comparison);
    entry_walk(before, path, note_deleted, comparison);
}

static Change *note_mode(Comparison *comparison, const Entry *before, const char *path,
                         guint32 mode)
{
    Change *change = note_change(comparison, CHANGE_MODE, before, path);
    change->detail = g_strdup_printf("%o to %o", before->info.mode, mode);
    return change;
}

static gboolean mode_differs(const Comparison *comparison, const Entry *before, guint32 mode)
{
    guint32 flipped = before->info.mode ^ mode;
    if (before->info.kind == OS_FILE_LINK)
        return FALSE;
    if (comparison->exact)
        return flipped != 0;
    return !entry_is_folder(before) && before->flags & ENTRY_TRACKED && flipped & OWNER_MAY_RUN;
}

typedef enum {
    CONTENTS_SAME,
    CONTENTS_DIFFER,
    CONTENTS_IN_DOUBT,
} Contents;

static Contents compare_contents(const Entry *before, Entry *now, const char *path)
{
    if (before->info.size != now->info.size && before->info.kind != OS_FILE_LINK)
        return CONTENTS_DIFFER;
    if (before->flags & ENTRY_DIGESTED) {
        gboolean same = entry_read(now, path, TRUE, NULL, NULL) == 0 &&
                        digest_equal(before->digest, now->digest);
        return same ? CONTENTS_SAME : CONTENTS_DIFFER;
    }
    if (before->flags & ENTRY_AS_STAGED)
        return CONTENTS_IN_DOUBT;
    return before->info.modified_ns == now->info.modified_ns ? CONTENTS_SAME : CONTENTS_DIFFER;
}

static void compare_file(Comparison *comparison, Entry *before, Entry *now, const char *path)
{
    Contents contents = compare_contents(before, now, path);
    if (contents == CONTENTS_DIFFER) {
        Change *change = note_change(comparison, CHANGE_MODIFIED, before, path);
        /* Nothing was in it to lose, and it is what `| tee run.log` looks like. */
        change->quiet |= !comparison->exact && change->untracked && before->info.size == 0;
    } else if (mode_differs(comparison, before, now->info.mode)) {
        note_mode(comparison, before, path, now->info.mode);
    } else if (contents == CONTENTS_IN_DOUBT) {
        add_change(comparison, comparison->doubted, CHANGE_MODIFIED, before, path);
    } else if (comparison->area->roles == 0 &&
               !file_info_recent(&now->info, comparison->started_us)) {
        /* So that the next comparison need not read it again. */
        before->info = now->info;
        before->flags &= ~(guint32)ENTRY_RECENT;
    }
}

static void compare_entry(Comparison *comparison, Entry *before, Entry *now, const char *path)
{
    if (part_of(comparison, path) == GIT_PART_OTHER)
        return;
    if (now == NULL || now->info.kind != before->info.kind) {
        note_gone(comparison, before, path, now != NULL);
    } else if (entry_is_folder(before)) {
        Visit visit = {before, g_strdup(path), now->info};
        g_autoptr(GMutexLocker) held = g_mutex_locker_new(&comparison->lock);
        g_array_append_val(comparison->next_visits, visit);
    } else {
        compare_file(comparison, before, now, path);
    }
}

static void meet_newcomer(Comparison *comparison, const Entry *now, const char *path);

/* A new repository, or a folder that cannot be read, counts as one thing. */
static Change *note_added(Comparison *comparison, const char *path, gboolean is_folder)
{
    Change *change = note_change(comparison, CHANGE_ADDED, NULL, path);
    g_auto(Entry) folder = {0};
    if (!is_folder || entry_list(&folder, path) != 0 || entry_child(&folder, ".git") != NULL)
        return change;
    change->if_empty = TRUE;
    change->quiet = folder.child_count > 0 || !comparison->exact;
    for (guint32 i = 0; i < folder.child_count; i++) {
        g_autofree char *child = path_join(path, folder.children[i].name);
        meet_newcomer(comparison, &folder.children[i], child);
    }
    return change;
}

/* A tracked path is missing from a survey if it was deleted, or outside a sparse checkout. */
static gboolean is_tracked(const Repository *repository, const char *path)
{
    if (repository == NULL)
        return FALSE;
    IndexRange staged = index_whole(&repository->index);
    const char *inside = path_below(repository->top, path);
    return index_find(staged, inside) != NULL || index_folder(staged, inside).count > 0;
}

static void meet_newcomer(Comparison *comparison, const Entry *now, const char *path)
{
    const Survey *survey = comparison->survey;
    if (comparison->area->roles != 0) {
        GitPart part = part_of(comparison, path);
        /* A new "info" may hold what other worktrees need. */
        if (part == GIT_PART_STATE || (part == GIT_PART_TRACE && !entry_is_folder(now)))
            note_change(comparison, CHANGE_ADDED, NULL, path);
        return;
    }
    if (strcmp(now->name, ".git") == 0 && patterns_count(&survey->bounds->only) == 0) {
        note_change(comparison, CHANGE_ADDED, NULL, path);
        return;
    }
    if (survey_exempts(survey, now, path) ||
        (now->info.kind == OS_FILE_OTHER && !comparison->exact))
        return;
    IgnoreQuestion question = {survey_repository_of(survey, path), NULL, entry_is_folder(now)};
    if (is_tracked(question.repository, path)) {
        note_added(comparison, path, question.is_folder)->untracked = FALSE;
        return;
    }
    if (bounds_is_cache(survey->bounds, path))
        return;
    question.path = g_strdup(path);
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&comparison->lock);
    g_array_append_val(comparison->newcomers, question);
}

static void compare_child(Comparison *comparison, const Visit *visit, Entry *before, Entry *now)
{
    if (now != NULL && !entry_is_folder(before) && !(before->flags & ENTRY_RECENT) &&
        file_info_same(&before->info, &now->info))
        return;
    g_autofree char *path = path_join(visit->path, before->name);
    compare_entry(comparison, before, now, path);
}

/* A folder that is untouched has the names that it had. Some file systems do not keep a folder's
 * time, so a working tree that is to be restored is always listed. */
static gboolean compare_known_names(Comparison *comparison, const Visit *visit)
{
    const Entry *old = visit->before;
    if ((comparison->exact && comparison->area->roles == 0) || old->flags & ENTRY_RECENT ||
        !file_info_same(&old->info, &visit->now))
        return FALSE;
    g_autofree const char **names = g_new(const char *, old->child_count);
    g_autofree OsFileInfo *infos = g_new(OsFileInfo, old->child_count);
    gsize count = 0;
    for (guint32 i = 0; i < old->child_count; i++) {
        if (!(old->children[i].flags & ENTRY_LEFT_ALONE))
            names[count++] = old->children[i].name;
    }
    if (os_folder_inspect(visit->path, names, count, infos) != 0)
        return FALSE;
    for (guint32 i = 0, j = 0; i < old->child_count; i++) {
        Entry *before = &old->children[i];
        if (!(before->flags & ENTRY_LEFT_ALONE))
            compare_child(comparison, visit, before, &(Entry){.info = infos[j++]});
    }
    return TRUE;
}

static void compare_folder(guint index, gpointer data)
{
    Comparison *comparison = data;
    const Visit *visit = &g_array_index(comparison->visits, Visit, index);
    const Entry *old = visit->before;
    if (compare_known_names(comparison, visit))
        return;
    g_auto(Entry) fresh = {0};
    gboolean unreadable = entry_list(&fresh, visit->path) != 0;
    if (unreadable || mode_differs(comparison, old, visit->now.mode))
        note_mode(comparison, old, visit->path, visit->now.mode)->hides_more = unreadable;
    if (unreadable)
        return;
    for (guint32 i = 0, j = 0; i < old->child_count || j < fresh.child_count;) {
        int order = i == old->child_count ? 1 : -1;
        if (i < old->child_count && j < fresh.child_count)
            order = strcmp(old->children[i].name, fresh.children[j].name);
        Entry *before = order <= 0 ? &old->children[i++] : NULL;
        Entry *now = order >= 0 ? &fresh.children[j++] : NULL;
        if (before != NULL && !(before->flags & ENTRY_LEFT_ALONE)) {
            compare_child(comparison, visit, before, now);
        } else if (before == NULL && now != NULL && !(old->flags & ENTRY_CACHE)) {
            g_autofree char *path = path_join(visit->path, now->name);
            meet_newcomer(comparison, now, path);
        }
    }
}

static void compare_known_folders(Comparison *comparison)
{
    while (comparison->next_visits->len > 0) {
        g_autoptr(GArray) visits = comparison->next_visits;
        comparison->visits = visits;
        comparison->next_visits = g_array_new(FALSE, FALSE, sizeof(Visit));
        parallel_for(visits->len, FOLDERS_WORTH_A_THREAD, compare_folder, comparison);
        for (guint i = 0; i < visits->len; i++)
            g_free(g_array_index(visits, Visit, i).path);
    }
}

static gboolean sort_out_newcomers(Comparison *comparison, GError **error)
{
    while (comparison->newcomers->len > 0) {
        g_autoptr(GArray) questions = comparison->newcomers;
        comparison->newcomers = ignore_questions_new();
        if (!(comparison->exact ? ignore_ask_as_remembered : ignore_ask)(questions, error))
            return FALSE;
        for (guint i = 0; i < questions->len; i++) {
            const IgnoreQuestion *question = &g_array_index(questions, IgnoreQuestion, i);
            if (!question->ignored)
                note_added(comparison, question->path, question->is_folder);
        }
    }
    return TRUE;
}

static void append_quoted_line(GString *out, const char *path)
{
    g_autofree char *escaped = g_strescape(path, NULL);
    g_string_append_printf(out, "\"%s\"\n", escaped);
}

/* Removes from `files` those that hash to what the index had for them. */
static gboolean drop_unchanged(const Repository *repository, GPtrArray *files, const char *filters,
                               GError **error)
{
    if (files->len == 0)
        return TRUE;
    g_autoptr(GString) input = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++)
        append_quoted_line(input, path_below(repository->top, ((Change *)files->pdata[i])->path));
    GitCall call = {.args = GIT_ARGS("hash-object", filters, "--stdin-paths"), .input = input};
    g_autoptr(GString) output = repository_call(repository, call, error);
    if (output == NULL)
        return FALSE;
    g_auto(GStrv) objects = g_strsplit(output->str, "\n", -1);
    for (guint i = MIN(files->len, g_strv_length(objects)); i-- > 0;) {
        const char *path = path_below(repository->top, ((Change *)files->pdata[i])->path);
        const IndexEntry *staged = index_find(index_whole(&repository->index), path);
        if (staged != NULL && index_entry_holds(staged, objects[i]))
            g_ptr_array_remove_index_fast(files, i);
    }
    return TRUE;
}

static gboolean settle_doubts(Comparison *comparison, GError **error)
{
    const Survey *survey = comparison->survey;
    for (guint r = 0; comparison->doubted->len > 0 && r < survey->repositories->len; r++) {
        const Repository *repository = survey->repositories->pdata[r];
        g_autoptr(GPtrArray) files = g_ptr_array_new();
        for (guint i = 0; i < comparison->doubted->len; i++) {
            Change *doubt = comparison->doubted->pdata[i];
            if (survey_repository_of(survey, doubt->path) == repository)
                g_ptr_array_add(files, doubt);
        }
        /* A file may have been staged as it is, or through a filter or line-end conversion. */
        if (!drop_unchanged(repository, files, "--no-filters", error) ||
            !drop_unchanged(repository, files, "--filters", error))
            return FALSE;
        for (guint i = 0; i < files->len; i++) {
            const Change *doubt = files->pdata[i];
            note_change(comparison, CHANGE_MODIFIED, doubt->before, doubt->path);
        }
    }
    return TRUE;
}

static void compare_root(Comparison *comparison, Area *area)
{
    Entry now = {.name = ""};
    gboolean exists = os_file_info(area->path, false, &now.info) == 0;
    if (area->roles == 0 || git_folder_is_same(&area->root, area->path, area->roles)) {
        compare_entry(comparison, &area->root, exists ? &now : NULL, area->path);
        return;
    }
    guint first = comparison->changes->len;
    note_gone(comparison, &area->root, area->path, exists);
    for (guint i = first; i < comparison->changes->len; i++)
        ((Change *)comparison->changes->pdata[i])->quiet = i > first;
}

gboolean compare_area(Survey *survey, Area *area, GPtrArray *changes, GError **error)
{
    if (area->root.flags & ENTRY_LEFT_ALONE)
        return TRUE;
    Comparison comparison = {
        .survey = survey,
        .area = area,
        .exact = survey->purpose == SURVEY_TO_RESTORE,
        .started_us = g_get_real_time(),
        .next_visits = g_array_new(FALSE, FALSE, sizeof(Visit)),
        .newcomers = ignore_questions_new(),
        .doubted = changes_new(),
        .changes = changes,
    };
    compare_root(&comparison, area);
    compare_known_folders(&comparison);
    gboolean ok = settle_doubts(&comparison, error) && sort_out_newcomers(&comparison, error);
    g_array_unref(comparison.next_visits);
    g_array_unref(comparison.newcomers);
    g_ptr_array_unref(comparison.doubted);
    g_mutex_clear(&comparison.lock);
    return ok;
}
