#include "workspace/snapshot.h"

#include "base/diag.h"
#include "base/state_folder.h"
#include "os/disk.h"
#include "workspace/pack.h"
#include "workspace/paths.h"
#include "workspace/survey_file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <xxhash.h>

/* A snapshot's folder counts only once this file is in it. */
#define SURVEY_FILE "survey"
#define USE_FILE "in-use"
#define SEEDS "snapshot-seeds"
#define TOP_VARIABLE "PROCTOR_WORKSPACE"
#define STACK_VARIABLE "PROCTOR_SNAPSHOTS"

enum {
    /* A smaller workspace is copied afresh each time, and nothing of it is kept. */
    WORTH_A_SEED_BYTES = 4 << 20,
    UNUSED_DAYS = 7,
};

static char *key_of(const char *top)
{
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", (guint64)XXH3_64bits(top, strlen(top)));
}

static char *state_path_for(const char *part, const char *top)
{
    g_autofree char *folder = state_folder_path(part);
    g_autofree char *key = key_of(top);
    return path_join(folder, key);
}

char *snapshot_stack_of(const char *top)
{
    const char *inherited = g_getenv(STACK_VARIABLE);
    if (inherited != NULL && g_strcmp0(g_getenv(TOP_VARIABLE), top) == 0)
        return g_strdup(inherited);
    return state_path_for("snapshots", top);
}

char **snapshot_lend_stack(char **env, const char *top, const char *stack)
{
    return g_environ_setenv(g_environ_setenv(env, TOP_VARIABLE, top, TRUE), STACK_VARIABLE, stack,
                            TRUE);
}

/* Names start with the time, so their order is that of the stack. */
GPtrArray *snapshot_list(const char *stack, const char *owner)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_auto(Entry) listing = {0};
    (void)entry_list(&listing, stack);
    for (guint32 i = 0; i < listing.child_count; i++) {
        const char *name = listing.children[i].name;
        const char *dash = strchr(name, '-');
        g_autofree char *survey = g_build_filename(stack, name, SURVEY_FILE, NULL);
        if (dash != NULL && (owner == NULL || strcmp(dash + 1, owner) == 0) &&
            path_is_taken(survey))
            g_ptr_array_add(folders, path_join(stack, name));
    }
    return folders;
}

GPtrArray *snapshot_list_nearest(const char *folder, const char *owner, char **stack)
{
    g_autofree char *top = path_resolve(folder);
    for (;;) {
        *stack = snapshot_stack_of(top);
        g_autoptr(GPtrArray) folders = snapshot_list(*stack, owner);
        g_autofree char *child = top;
        top = g_path_get_dirname(child);
        if (folders->len > 0 || strcmp(top, child) == 0)
            return g_steal_pointer(&folders);
        g_free(*stack);
    }
}

static gint64 microseconds_of(const char *folder)
{
    return g_ascii_strtoll(path_name(folder), NULL, 10);
}

char *snapshot_describe_time(const char *folder)
{
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_local(microseconds_of(folder) / G_USEC_PER_SEC);
    return time != NULL ? g_date_time_format(time, "%F %H:%M") : g_strdup("an unknown time");
}

static gboolean make_stack(const char *stack, GError **error)
{
    g_autofree char *state = state_folder_make(NULL, error);
    return state != NULL &&
           (g_mkdir_with_parents(stack, 0700) == 0 || path_fail(error, errno, "create", stack));
}

OsFileLock *snapshot_lock_try(const char *stack, GError **error)
{
    if (!make_stack(stack, error))
        return NULL;
    g_autofree char *path = path_join(stack, "lock");
    OsFileLock *lock = NULL;
    int code = os_file_lock_try(path, &lock);
    if (code != 0 && code != EWOULDBLOCK)
        path_fail(error, code, "lock", path);
    return lock;
}

gboolean snapshot_is_in_use(const char *folder)
{
    g_autofree char *path = path_join(folder, USE_FILE);
    return os_file_lock_is_held(path);
}

/* Later than all on the stack, even if the clock was set back. */
static char *push_folder(const char *stack, const char *owner, GError **error)
{
    g_autoptr(GPtrArray) below = snapshot_list(stack, NULL);
    gint64 time = g_get_real_time();
    if (below->len > 0)
        time = MAX(time, microseconds_of(below->pdata[below->len - 1]) + 1);
    for (;; time++) {
        g_autofree char *folder =
            g_strdup_printf("%s/%017" G_GINT64_FORMAT "-%s", stack, time, owner);
        if (g_mkdir(folder, 0700) == 0)
            return g_steal_pointer(&folder);
        if (errno != EEXIST) {
            path_fail(error, errno, "create", folder);
            return NULL;
        }
    }
}

/* Removes the folders in `parent` that have long been unused, unless they hold `precious`. */
static void remove_unused(const char *parent, const char *precious)
{
    gint64 limit_ns = (g_get_real_time() - UNUSED_DAYS * G_TIME_SPAN_DAY) * 1000;
    g_auto(Entry) listing = {0};
    (void)entry_list(&listing, parent);
    for (guint32 i = 0; i < listing.child_count; i++) {
        const Entry *entry = &listing.children[i];
        g_autofree char *path = path_join(parent, entry->name);
        g_autofree char *sign = precious != NULL ? path_join(path, precious) : NULL;
        if (entry_is_folder(entry) && entry->info.modified_ns < limit_ns &&
            (sign == NULL || !path_is_taken(sign)))
            (void)os_remove_tree(path);
    }
}

/* A seed is second names for the files of the latest snapshot, from which the next one starts.
 * Only speed depends on it, so any failure here is passed over. */
static void sow_seed(const char *folder, const char *seed)
{
    g_autofree char *seeds = g_path_get_dirname(seed);
    remove_unused(seeds, NULL);
    (void)os_remove_tree(seed);
    g_auto(Entry) listing = {0};
    if (g_mkdir_with_parents(seed, 0700) != 0 || entry_list(&listing, folder) != 0)
        return;
    for (guint32 i = 0; i < listing.child_count; i++) {
        g_autofree char *from = path_join(folder, listing.children[i].name);
        g_autofree char *to = path_join(seed, listing.children[i].name);
        (void)os_file_add_name(from, to);
    }
}

static gboolean store(Snapshot *snapshot, GError **error)
{
    const Bounds *bounds = snapshot->survey->bounds;
    gboolean is_whole_workspace = patterns_count(&bounds->only) == 0;
    g_autofree char *seed = state_path_for(SEEDS, bounds->top);
    g_autofree char *seed_file = path_join(seed, SURVEY_FILE);
    g_autoptr(Survey) earlier = is_whole_workspace ? survey_load(seed_file, NULL) : NULL;
    g_autofree char *file = path_join(snapshot->folder, SURVEY_FILE);
    gint64 bytes = 0;
    if (!pack_store(snapshot->survey, snapshot->folder, earlier, seed, &bytes, error))
        return FALSE;
    if (!survey_save(snapshot->survey, file, error))
        return diag_next(error, "free some disk space, or set PROCTOR_HOME to a disk that has it");
    if (is_whole_workspace && bytes >= WORTH_A_SEED_BYTES)
        sow_seed(snapshot->folder, seed);
    return TRUE;
}

Snapshot *snapshot_take(const Bounds *bounds, const char *stack, const char *owner, GError **error)
{
    if (patterns_count(&bounds->only) == 0 && !bounds_check_outside(bounds, stack, error))
        return NULL;
    if (!make_stack(stack, error))
        return NULL;
    g_autoptr(Snapshot) snapshot = g_new0(Snapshot, 1);
    snapshot->survey = survey_take(bounds, SURVEY_TO_RESTORE, error);
    if (snapshot->survey == NULL)
        return NULL;
    remove_unused(stack, SURVEY_FILE);
    snapshot->folder = push_folder(stack, owner, error);
    if (snapshot->folder == NULL)
        return NULL;
    g_autofree char *use = path_join(snapshot->folder, USE_FILE);
    int code = os_file_lock_try(use, &snapshot->use);
    if (code == 0 ? store(snapshot, error) : path_fail(error, code, "lock", use))
        return g_steal_pointer(&snapshot);
    snapshot_discard(snapshot->folder);
    return NULL;
}

Snapshot *snapshot_load(const char *folder, GError **error)
{
    g_autofree char *file = path_join(folder, SURVEY_FILE);
    Survey *survey = survey_load(file, error);
    if (survey == NULL)
        return NULL;
    Snapshot *snapshot = g_new0(Snapshot, 1);
    *snapshot = (Snapshot){g_strdup(folder), survey};
    return snapshot;
}

void snapshot_discard(const char *folder)
{
    /* First, so that a kill cannot leave a snapshot without its contents. */
    g_autofree char *file = path_join(folder, SURVEY_FILE);
    (void)g_remove(file);
    (void)os_remove_tree(folder);
}

void snapshot_free(Snapshot *snapshot)
{
    if (snapshot == NULL)
        return;
    g_free(snapshot->folder);
    survey_free(snapshot->survey);
    os_file_lock_release(snapshot->use);
    g_free(snapshot);
}
