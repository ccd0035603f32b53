#include "host/staging.h"

#include "base/diag.h"
#include "base/state_folder.h"
#include "journal/content.h"
#include "journal/record.h"

#include <glib/gstdio.h>

static gboolean stage_file(const JournalWrite *write, const char *digest, const char *staged_digest,
                           GPtrArray *notes, GError **error)
{
    g_autofree char *present = NULL;
    if (!content_digest_at(write->path, &present, error))
        return FALSE;
    if (g_strcmp0(present, digest) == 0)
        return TRUE;
    if (g_strcmp0(present, "") == 0) {
        diag_set(error, "%s is there already, and is no regular file", write->path);
        return diag_next(error, "name the file itself, or another place");
    }
    if (present != NULL && g_strcmp0(present, staged_digest) != 0) {
        g_autofree char *rescued = content_rescue(write->path, write->path, error);
        if (rescued == NULL)
            return FALSE;
        g_ptr_array_add(notes, g_strdup_printf("replaced %s, which proctor had not written; that "
                                               "version is in %s",
                                               write->path, rescued));
    }
    g_autofree char *parent = g_path_get_dirname(write->path);
    g_autofree char *draft = record_draft_path("staging", write->path);
    g_mkdir_with_parents(parent, 0777);
    g_unlink(draft);
    return content_replace(write->path, draft, write->content, write->mode, error);
}

/* A library that the build no longer makes must not be loaded from an earlier staging. */
static void remove_if_unchanged(gpointer path, gpointer staged_digest,
                                gpointer unused G_GNUC_UNUSED)
{
    g_autofree char *present = NULL;
    if (content_digest_at(path, &present, NULL) && g_strcmp0(present, staged_digest) == 0)
        g_unlink(path);
}

gboolean staging_update(const char *target, const JournalWrite *writes, guint count,
                        GPtrArray *notes, GError **error)
{
    g_autofree char *folder = state_folder_make("staged", error);
    if (folder == NULL)
        return FALSE;
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, target, -1);
    g_autofree char *memory = g_strdup_printf("%s/%.32s.json", folder, name);
    g_autoptr(Record) before = record_read(memory, NULL);
    g_autoptr(GHashTable) staged = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; before != NULL && i < before->files->len; i++) {
        const RecordedFile *file = &g_array_index(before->files, RecordedFile, i);
        g_hash_table_insert(staged, file->path, file->written);
    }

    g_autoptr(Record) now = record_new();
    gboolean is_news = FALSE;
    for (guint i = 0; i < count; i++) {
        RecordedFile file = {g_strdup(writes[i].path), content_digest(writes[i].content)};
        g_array_append_val(now->files, file);
        const char *staged_digest = g_hash_table_lookup(staged, file.path);
        is_news |= g_strcmp0(staged_digest, file.written) != 0;
        if (!stage_file(&writes[i], file.written, staged_digest, notes, error))
            return FALSE;
        g_hash_table_remove(staged, file.path);
    }
    g_hash_table_foreach(staged, remove_if_unchanged, NULL);
    return (!is_news && g_hash_table_size(staged) == 0) || record_write(now, memory, error);
}
