#include "journal/journal.h"

#include "base/diag.h"
#include "base/state_folder.h"
#include "journal/content.h"
#include "journal/record.h"
#include "journal/undo.h"
#include "os/disk.h"
#include "tree/find.h"
#include "tree/path.h"

#include <errno.h>
#include <glib/gstdio.h>

#define JOURNALS "journals"

enum {
    TURN_POLL_US = 2000,
    MOST_TURN_POLLS = 60 * G_USEC_PER_SEC / TURN_POLL_US,
};

struct Journal {
    char *folder;
    OsFileLock *life;
    guint records;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OsFileLock, os_file_lock_release)

/* Journals begin, end and are recovered in turns, so that each sees the others' claims whole. */
static OsFileLock *take_turn(GError **error)
{
    g_autofree char *state = state_folder_make(NULL, error);
    if (state == NULL)
        return NULL;
    g_autofree char *path = g_build_filename(state, JOURNALS ".lock", NULL);
    OsFileLock *lock = NULL;
    int failure = os_file_lock_try(path, &lock);
    for (guint polls = 0; failure == EWOULDBLOCK && polls < MOST_TURN_POLLS; polls++) {
        g_usleep(TURN_POLL_US);
        failure = os_file_lock_try(path, &lock);
    }
    if (failure == 0)
        return lock;
    diag_set_errno(error, failure, "cannot lock %s", path);
    diag_next(error, "look for a proctor that is stopped, and let it go on");
    return NULL;
}

static char *life_path(const char *folder)
{
    return g_build_filename(folder, "live", NULL);
}

static gboolean is_live(const char *folder)
{
    g_autofree char *path = life_path(folder);
    return os_file_lock_is_held(path);
}

static bool add_folder(const char *name, OsFileKind kind, void *folders)
{
    if (kind == OS_FILE_FOLDER) {
        g_autofree char *part = g_build_filename(JOURNALS, name, NULL);
        g_ptr_array_add(folders, state_folder_path(part));
    }
    return true;
}

/* The oldest first. */
static GPtrArray *list_journals(void)
{
    g_autofree char *parent = state_folder_path(JOURNALS);
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    os_folder_list(parent, add_folder, folders);
    tree_sort_paths(folders);
    return folders;
}

static gboolean recover_one(const char *folder, gboolean only_look, GPtrArray *notes,
                            GError **error)
{
    g_autofree char *run = NULL;
    g_auto(GStrv) paths = record_read_claim(folder, &run, error);
    if (paths == NULL)
        return FALSE;
    g_autofree char *first_record = record_path(folder, 1);
    gboolean has_written = g_file_test(first_record, G_FILE_TEST_EXISTS);
    if (!only_look && !undo_journal(folder, UNDO_LATER, notes, error))
        return FALSE;
    g_autofree char *list = g_strjoinv(", ", paths);
    if (has_written)
        g_ptr_array_add(notes, g_strdup_printf("%s what the run %s left in place: %s",
                                               only_look ? "would undo" : "undid", run, list));
    if (!only_look)
        os_remove_tree(folder);
    return TRUE;
}

gboolean journal_recover(gboolean only_look, GPtrArray *notes, GError **error)
{
    g_autoptr(GPtrArray) folders = list_journals();
    g_autoptr(OsFileLock) turn = NULL;
    gboolean whole = TRUE;
    for (guint i = folders->len; i-- > 0;) {
        const char *folder = folders->pdata[i];
        if (turn == NULL && !is_live(folder) && (turn = take_turn(error)) == NULL)
            return FALSE;
        if (turn != NULL && !is_live(folder))
            whole &= recover_one(folder, only_look, notes, whole ? error : NULL);
    }
    return whole;
}

static const char *find_overlap(char *const *these, char *const *those)
{
    for (; *these != NULL; these++) {
        for (char *const *other = those; *other != NULL; other++) {
            if (path_below(*these, *other) != NULL || path_below(*other, *these) != NULL)
                return *these;
        }
    }
    return NULL;
}

/* Whether the journal in `folder` leaves the way clear, once it is recovered if need be. */
static gboolean gives_way(const char *folder, const JournalClaim *claim, GPtrArray *notes,
                          char **holder, GError **error)
{
    g_autofree char *run = NULL;
    g_auto(GStrv) paths = record_read_claim(folder, &run, error);
    if (paths == NULL)
        return FALSE;
    const char *shared = find_overlap(claim->paths, paths);
    if (shared == NULL)
        return TRUE;
    if (!is_live(folder))
        return recover_one(folder, FALSE, notes, error);
    if (claim->outer_run != NULL && g_strcmp0(run, claim->outer_run) == 0)
        return TRUE;
    *holder = g_strdup_printf("%s, which the run %s has changed", shared, run);
    return FALSE;
}

Journal *journal_open(const JournalClaim *claim, GPtrArray *notes, char **holder, GError **error)
{
    g_autoptr(OsFileLock) turn = take_turn(error);
    if (turn == NULL)
        return NULL;
    g_autoptr(GPtrArray) folders = list_journals();
    for (guint i = folders->len; i-- > 0;) {
        if (!gives_way(folders->pdata[i], claim, notes, holder, error))
            return NULL;
    }
    g_autofree char *parent = state_folder_make(JOURNALS, error);
    if (parent == NULL)
        return NULL;
    /* Named by the time, since a nested run's changes must be undone before its parent's. */
    g_autofree char *folder = g_strdup_printf("%s/%" G_GINT64_FORMAT, parent, g_get_real_time());
    g_autofree char *lock_path = life_path(folder);
    g_autoptr(OsFileLock) life = NULL;
    int failure = g_mkdir(folder, 0700) == 0 ? os_file_lock_try(lock_path, &life) : errno;
    if (failure != 0) {
        diag_set_errno(error, failure, "cannot begin a journal in %s", parent);
        diag_next(error, "free some space there, or move the state folder with $PROCTOR_HOME");
        return NULL;
    }
    if (!record_write_claim(folder, claim->run, claim->paths, error))
        return NULL;
    Journal *journal = g_new0(Journal, 1);
    journal->folder = g_steal_pointer(&folder);
    journal->life = g_steal_pointer(&life);
    return journal;
}

static void note_missing_folders(Record *record, GHashTable *noted, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_hash_table_contains(noted, parent) || g_file_test(parent, G_FILE_TEST_EXISTS))
        return;
    note_missing_folders(record, noted, parent);
    g_hash_table_add(noted, parent);
    g_ptr_array_add(record->folders, g_steal_pointer(&parent));
}

static gboolean prepare(const Journal *journal, Record *record, const JournalWrite *write,
                        GError **error)
{
    g_autofree char *original = NULL;
    if (!content_digest_at(write->path, &original, error))
        return FALSE;
    if (g_strcmp0(original, "") == 0) {
        diag_set(error, "%s is there already, and is no regular file", write->path);
        return diag_next(error, "name the file itself, or another place");
    }
    g_autofree char *saved =
        record_saved_path(journal->folder, journal->records + 1, record->files->len);
    /* A batch that failed before it was recorded may have left one. */
    g_unlink(saved);
    if (original != NULL && !content_keep(write->path, saved, error))
        return FALSE;
    RecordedFile file = {g_strdup(write->path),
                         write->content != NULL ? content_digest(write->content) : NULL,
                         g_steal_pointer(&original)};
    g_array_append_val(record->files, file);
    return TRUE;
}

gboolean journal_write(Journal *journal, const JournalWrite *writes, guint count, GError **error)
{
    g_autoptr(Record) record = record_new();
    g_autoptr(GHashTable) noted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++) {
        if (!prepare(journal, record, &writes[i], error))
            return FALSE;
        if (writes[i].content != NULL)
            note_missing_folders(record, noted, writes[i].path);
    }
    g_autofree char *path = record_path(journal->folder, journal->records + 1);
    if (!record_write(record, path, error))
        return FALSE;
    /* Only now: undoing stops at a gap in the numbers. */
    journal->records++;
    for (guint i = 0; i < record->folders->len; i++)
        g_mkdir(record->folders->pdata[i], 0777);
    for (guint i = 0; i < count; i++) {
        g_autofree char *draft = record_draft_path(journal->folder, writes[i].path);
        if (writes[i].content == NULL
                ? !content_remove(writes[i].path, error)
                : !content_replace(writes[i].path, draft, writes[i].content, writes[i].mode, error))
            return FALSE;
    }
    return TRUE;
}

gboolean journal_close(Journal *journal, GPtrArray *notes, GError **error)
{
    if (journal == NULL)
        return TRUE;
    gboolean undone = undo_journal(journal->folder, UNDO_AT_ONCE, notes, error);
    g_autoptr(OsFileLock) turn = undone ? take_turn(NULL) : NULL;
    if (turn != NULL)
        os_remove_tree(journal->folder);
    os_file_lock_release(journal->life);
    g_free(journal->folder);
    g_free(journal);
    return undone;
}
