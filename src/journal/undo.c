#include "journal/undo.h"

#include "base/diag.h"
#include "journal/content.h"
#include "journal/record.h"
#include "os/disk.h"

#include <glib/gstdio.h>

static gboolean save_original(const RecordedFile *file, const char *saved, GPtrArray *notes,
                              GError **error)
{
    g_autofree char *rescued =
        file->original != NULL ? content_rescue(saved, file->path, error) : NULL;
    if (rescued != NULL)
        g_ptr_array_add(notes,
                        g_strdup_printf("%s has changed since proctor wrote it, and stays as "
                                        "it is; the version from before is in %s",
                                        file->path, rescued));
    else if (file->original == NULL)
        g_ptr_array_add(
            notes, g_strdup_printf("%s has changed since proctor made it, and stays", file->path));
    return rescued != NULL || file->original == NULL;
}

static gboolean save_changed(const RecordedFile *file, GPtrArray *notes, GError **error)
{
    g_autofree char *rescued = content_rescue(file->path, file->path, error);
    if (rescued != NULL)
        g_ptr_array_add(notes, g_strdup_printf("%s changed while it was in place; that version is "
                                               "in %s",
                                               file->path, rescued));
    return rescued != NULL;
}

static gboolean undo_file(const RecordedFile *file, const char *saved, const char *draft,
                          UndoTime time, GPtrArray *notes, GError **error)
{
    g_unlink(draft);
    g_autofree char *present = NULL;
    if (!content_digest_at(file->path, &present, error))
        return FALSE;
    gboolean is_ours = g_strcmp0(present, file->written) == 0;
    if (!is_ours && g_strcmp0(present, file->original) == 0)
        return TRUE;
    if (!is_ours && time == UNDO_LATER)
        return save_original(file, saved, notes, error);
    if (!is_ours && present != NULL && !save_changed(file, notes, error))
        return FALSE;
    if (file->original == NULL)
        return content_remove(file->path, error);
    g_autofree char *parent = g_path_get_dirname(file->path);
    g_mkdir_with_parents(parent, 0777);
    return content_put_back(file->path, draft, saved, error);
}

static gboolean undo_record(const char *folder, guint number, UndoTime time, GPtrArray *notes,
                            GError **error)
{
    g_autofree char *path = record_path(folder, number);
    g_autoptr(Record) record = record_read(path, error);
    if (record == NULL)
        return FALSE;
    gboolean whole = TRUE;
    for (guint i = 0; i < record->files->len; i++) {
        const RecordedFile *file = &g_array_index(record->files, RecordedFile, i);
        g_autofree char *saved = record_saved_path(folder, number, i);
        g_autofree char *draft = record_draft_path(folder, file->path);
        whole &= undo_file(file, saved, draft, time, notes, whole ? error : NULL);
    }
    /* One that has gained other files stays. */
    for (guint i = record->folders->len; i-- > 0;)
        g_rmdir(record->folders->pdata[i]);
    /* An earlier record of the same file must not be undone while this one stands. */
    return whole && content_remove(path, error);
}

gboolean undo_journal(const char *folder, UndoTime time, GPtrArray *notes, GError **error)
{
    guint count = 0;
    for (;; count++) {
        g_autofree char *path = record_path(folder, count + 1);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            break;
    }
    for (guint number = count; number > 0; number--) {
        if (!undo_record(folder, number, time, notes, error))
            return FALSE;
    }
    return TRUE;
}
