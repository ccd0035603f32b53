/* Walks a workspace, on all cores, and sorts what it finds into tracked, untracked and left alone.
 */
#include "workspace/survey.h"

#include "base/diag.h"
#include "base/parallel.h"
#include "os/disk.h"
#include "workspace/ignore.h"
#include "workspace/paths.h"

#include <errno.h>
#include <string.h>

enum {
    FOLDERS_WORTH_A_THREAD = 8,
    /* An audit reads this much of the untracked files; it judges the rest by size and time. */
    UNTRACKED_FILES_READ = 1000,
    UNTRACKED_FILE_BYTES = 64 << 10,
};

/* A folder that is yet to be read. */
typedef struct {
    Entry *folder;
    char *path;
    const Area *area;
    Repository *repository;
    IndexRange tracked;
} Visit;

typedef struct {
    Survey *survey;
    gint64 started_us;
    GArray *visits; /* Visit: being read now. */
    gint untracked_read;

    GMutex lock; /* Over the rest, and the survey's repositories. */
    GArray *next_visits;
    GArray *questions; /* IgnoreQuestion, whose data is the Entry. */
    GError *error;
} Surveyor;

/* Takes `error`. */
static void give_up(Surveyor *surveyor, GError *error)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&surveyor->lock);
    if (surveyor->error == NULL)
        surveyor->error = error;
    else
        g_error_free(error);
}

static void plan_visit(Surveyor *surveyor, Visit visit)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&surveyor->lock);
    g_array_append_val(surveyor->next_visits, visit);
}

static void leave_alone(Entry *entry)
{
    entry_clear(entry);
    entry->flags |= ENTRY_LEFT_ALONE;
}

/* An audit keeps a digest of what git cannot vouch for. A file that cannot be read goes without. */
static void digest_for_audit(Surveyor *surveyor, Entry *entry, const char *path)
{
    if (surveyor->survey->purpose != SURVEY_TO_AUDIT || entry->flags & ENTRY_AS_STAGED)
        return;
    if (entry->flags & ENTRY_TRACKED ||
        (entry->info.size <= UNTRACKED_FILE_BYTES &&
         g_atomic_int_add(&surveyor->untracked_read, 1) < UNTRACKED_FILES_READ))
        (void)entry_read(entry, path, TRUE, NULL, NULL);
}

static gboolean is_other_worktree(const Repository *outer, const Repository *inner)
{
    return outer != NULL && strcmp(outer->common_folder, inner->common_folder) == 0;
}

typedef struct {
    const char *top;
    GError **error;
    gint is_over;
} Opening;

static gpointer open_repository(gpointer data)
{
    Opening *opening = data;
    Repository *repository = repository_open(opening->top, opening->error);
    g_atomic_int_set(&opening->is_over, TRUE);
    return repository;
}

static void read_ahead(const Entry *folder, const char *path, Opening *opening)
{
    for (guint32 i = 0; i < folder->child_count && !g_atomic_int_get(&opening->is_over); i++) {
        Entry *child = &folder->children[i];
        if (!entry_is_folder(child) || child->name[0] == '.')
            continue;
        g_autofree char *child_path = path_join(path, child->name);
        if (entry_list(child, child_path) == 0)
            read_ahead(child, child_path, opening);
    }
}

/* Git takes a while to list a large index, and nothing can be sorted out before. So the top's
 * folders are listed meanwhile, on the chance that they are wanted. */
static Repository *open_reading_ahead(const Visit *visit, GError **error)
{
    Opening opening = {visit->path, error};
    GThread *thread = visit->folder == &visit->area->root
                          ? g_thread_try_new("index", open_repository, &opening, NULL)
                          : NULL;
    if (thread == NULL)
        return open_repository(&opening);
    read_ahead(visit->folder, visit->path, &opening);
    return g_thread_join(thread);
}

/* FALSE if the folder is not to be surveyed after all. */
static gboolean enter_repository(Surveyor *surveyor, Visit *visit)
{
    GError *error = NULL;
    g_autoptr(Repository) repository = open_reading_ahead(visit, &error);
    if (repository != NULL && is_other_worktree(visit->repository, repository))
        return FALSE;
    if (repository != NULL && surveyor->survey->purpose == SURVEY_TO_RESTORE &&
        ignore_remember_settings(repository, &error))
        repository->refs = repository_read_refs(repository, &error);
    if (error != NULL) {
        give_up(surveyor, error);
        return FALSE;
    }
    /* Files that the outer repository tracks stay its own. */
    if (visit->tracked.count == 0) {
        visit->repository = repository;
        visit->tracked = index_whole(&repository->index);
    }
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&surveyor->lock);
    g_ptr_array_add(surveyor->survey->repositories, g_steal_pointer(&repository));
    return TRUE;
}

static gboolean enter_folder(Surveyor *surveyor, Visit *visit)
{
    const Survey *survey = surveyor->survey;
    if (patterns_count(&survey->bounds->only) > 0)
        return TRUE;
    if (bounds_is_marked(survey->bounds, visit->folder, visit->path)) {
        visit->folder->flags |= ENTRY_MARKED;
        return FALSE;
    }
    /* At the top, a broken repository is an error; below, it is some test's fixture. */
    gboolean at_top = visit->folder == &visit->area->root;
    if (entry_child(visit->folder, ".git") != NULL && (at_top || repository_is_at(visit->path)) &&
        !enter_repository(surveyor, visit))
        return FALSE;
    if (survey->purpose == SURVEY_TO_RESTORE && visit->repository != NULL &&
        entry_child(visit->folder, ".gitignore") != NULL) {
        g_autoptr(GMutexLocker) held = g_mutex_locker_new(&surveyor->lock);
        ignore_remember_folder(visit->repository, visit->path);
    }
    return TRUE;
}

static void sort_out_child(Surveyor *surveyor, const Visit *visit, Entry *child, const char *path)
{
    const IndexEntry *staged = index_find(visit->tracked, child->name);
    IndexRange below =
        entry_is_folder(child) ? index_folder(visit->tracked, child->name) : (IndexRange){0};
    if (staged == NULL && below.count == 0 && strcmp(child->name, ".git") != 0) {
        IgnoreQuestion question = {visit->repository, g_strdup(path), entry_is_folder(child),
                                   child};
        child->flags |= visit->folder->flags & ENTRY_CACHE;
        g_autoptr(GMutexLocker) held = g_mutex_locker_new(&surveyor->lock);
        g_array_append_val(surveyor->questions, question);
        return;
    }
    child->flags |= ENTRY_TRACKED;
    if (entry_is_folder(child)) {
        plan_visit(surveyor, (Visit){child, g_strdup(path), visit->area, visit->repository, below});
        return;
    }
    if (staged != NULL && index_vouches_for(&visit->repository->index, staged, &child->info))
        child->flags |= ENTRY_AS_STAGED;
    digest_for_audit(surveyor, child, path);
}

static gboolean is_outside_git_area(const Survey *survey, const Area *area, const Entry *entry,
                                    const char *path)
{
    return git_file_is_passing(path_below(area->path, path)) ||
           (entry_is_folder(entry) && survey_find_area(survey, path) != NULL);
}

static void read_children(Surveyor *surveyor, const Visit *visit)
{
    const Survey *survey = surveyor->survey;
    /* Most folders are out of every pattern's reach, which spares a match for each file. */
    gboolean within_reach =
        visit->area->roles == 0 && (patterns_reach(&survey->bounds->exempt, visit->path) ||
                                    patterns_count(&survey->bounds->only) > 0);
    g_autoptr(GString) path = g_string_append_c(g_string_new(visit->path), '/');
    gsize length = path->len;
    for (guint32 i = 0; i < visit->folder->child_count; i++) {
        Entry *child = &visit->folder->children[i];
        g_string_append(g_string_truncate(path, length), child->name);
        if (file_info_recent(&child->info, surveyor->started_us))
            child->flags |= ENTRY_RECENT;
        if (child->info.kind == OS_FILE_OTHER) {
            leave_alone(child);
        } else if (visit->area->roles != 0) {
            if (is_outside_git_area(survey, visit->area, child, path->str))
                leave_alone(child);
            else if (entry_is_folder(child))
                plan_visit(surveyor, (Visit){child, g_strdup(path->str), visit->area});
        } else if (survey_exempts_by_name(child) || os_file_is_own_output(&child->info) ||
                   (within_reach && survey_exempts(survey, child, path->str))) {
            leave_alone(child);
        } else {
            sort_out_child(surveyor, visit, child, path->str);
        }
    }
}

static void read_folder(guint index, gpointer data)
{
    Surveyor *surveyor = data;
    Visit *visit = &g_array_index(surveyor->visits, Visit, index);
    int code = visit->folder->children != NULL ? 0 : entry_list(visit->folder, visit->path);
    if (code == 0 && (visit->area->roles != 0 || enter_folder(surveyor, visit))) {
        read_children(surveyor, visit);
        return;
    }
    leave_alone(visit->folder);
    gboolean needed = surveyor->survey->purpose == SURVEY_TO_RESTORE && code != ENOENT;
    if (code != 0 && (needed || visit->folder == &visit->area->root)) {
        GError *error = NULL;
        path_fail(&error, code, "read the folder", visit->path);
        give_up(surveyor, error);
    }
}

static void visit_clear(gpointer data)
{
    g_free(((Visit *)data)->path);
}

static GArray *visits_new(void)
{
    GArray *visits = g_array_new(FALSE, FALSE, sizeof(Visit));
    g_array_set_clear_func(visits, visit_clear);
    return visits;
}

static void sort_out_untracked(Surveyor *surveyor)
{
    const Survey *survey = surveyor->survey;
    if (!ignore_ask(surveyor->questions, &surveyor->error))
        return;
    for (guint i = 0; i < surveyor->questions->len; i++) {
        IgnoreQuestion *question = &g_array_index(surveyor->questions, IgnoreQuestion, i);
        Entry *entry = question->data;
        if (!question->ignored && bounds_is_cache(survey->bounds, question->path))
            entry->flags |= ENTRY_CACHE;
        if (question->ignored || (entry->flags & ENTRY_CACHE && survey->purpose == SURVEY_TO_AUDIT))
            leave_alone(entry);
        else if (question->is_folder)
            plan_visit(surveyor, (Visit){entry, g_steal_pointer(&question->path),
                                         survey_tree(survey), (Repository *)question->repository});
        else
            digest_for_audit(surveyor, entry, question->path);
    }
    g_array_set_size(surveyor->questions, 0);
}

/* Reads level by level, and turns to git only when nothing is left that is known to be wanted. */
static void read_planned(Surveyor *surveyor)
{
    while (surveyor->error == NULL && surveyor->next_visits->len > 0) {
        g_autoptr(GArray) visits = surveyor->next_visits;
        surveyor->visits = visits;
        surveyor->next_visits = visits_new();
        parallel_for(visits->len, FOLDERS_WORTH_A_THREAD, read_folder, surveyor);
        if (surveyor->error == NULL && surveyor->next_visits->len == 0)
            sort_out_untracked(surveyor);
    }
}

static void plan_area(Surveyor *surveyor, Area *area)
{
    (void)os_file_info(area->path, false, &area->root.info);
    area->root.flags |= ENTRY_RECENT;
    plan_visit(surveyor, (Visit){&area->root, g_strdup(area->path), area});
}

static int by_top(gconstpointer a, gconstpointer b)
{
    return strcmp((*(Repository *const *)a)->top, (*(Repository *const *)b)->top);
}

static int tree_then_by_path(gconstpointer a, gconstpointer b)
{
    const Area *first = *(Area *const *)a;
    const Area *second = *(Area *const *)b;
    if (first->roles == 0 || second->roles == 0)
        return first->roles == 0 ? -1 : 1;
    return strcmp(first->path, second->path);
}

/* A git folder may lie in the working tree under another name than ".git". */
static void separate_from_tree(Survey *survey, const char *git_folder)
{
    const char *inside = path_below(survey->bounds->top, git_folder);
    Entry *entry = inside != NULL ? entry_below(&survey_tree(survey)->root, inside) : NULL;
    if (entry != NULL)
        leave_alone(entry);
}

static void plan_git_folders(Surveyor *surveyor)
{
    Survey *survey = surveyor->survey;
    for (guint i = 0; i < survey->repositories->len; i++) {
        const Repository *repository = survey->repositories->pdata[i];
        separate_from_tree(survey, repository->common_folder);
        if (survey->purpose == SURVEY_TO_RESTORE) {
            survey_add_area(survey, repository->git_folder, GIT_FOLDER_OWN);
            survey_add_area(survey, repository->common_folder, GIT_FOLDER_COMMON);
        }
    }
    g_ptr_array_sort(survey->areas, tree_then_by_path);
    for (guint i = 1; i < survey->areas->len; i++)
        plan_area(surveyor, survey->areas->pdata[i]);
}

Survey *survey_take(const Bounds *bounds, SurveyPurpose purpose, GError **error)
{
    g_autoptr(Survey) survey = survey_new_empty(bounds_copy(bounds), purpose);
    Surveyor surveyor = {
        .survey = survey,
        .started_us = g_get_real_time(),
        .next_visits = visits_new(),
        .questions = ignore_questions_new(),
    };
    Area *tree = survey_add_area(survey, bounds->top, 0);
    if (patterns_match(&bounds->exempt, bounds->top))
        leave_alone(&tree->root);
    else
        plan_area(&surveyor, tree);
    read_planned(&surveyor);
    g_ptr_array_sort(survey->repositories, by_top);
    plan_git_folders(&surveyor);
    read_planned(&surveyor);

    g_array_unref(surveyor.next_visits);
    g_array_unref(surveyor.questions);
    g_mutex_clear(&surveyor.lock);
    if (surveyor.error == NULL)
        return g_steal_pointer(&survey);
    g_propagate_error(error, surveyor.error);
    return NULL;
}
