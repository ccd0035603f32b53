#include "mutation/trial/edits.h"

#include "journal/content.h"
#include "os/disk.h"

enum {
    NEW_FILE_MODE = 0644,
};

#define SECOND_NS G_GINT64_CONSTANT(1000000000)

static gint64 second_of(const char *path)
{
    OsFileInfo info;
    return os_file_info(path, false, &info) == 0 ? info.modified_ns / SECOND_NS : 0;
}

static gboolean write_for_good(const JournalWrite *write, GError **error)
{
    if (write->content == NULL)
        return content_remove(write->path, error);
    g_autofree char *folder = g_path_get_dirname(write->path);
    g_autofree char *draft = g_strconcat(write->path, ".proctor-draft", NULL);
    (void)g_mkdir_with_parents(folder, 0777);
    return content_replace(write->path, draft, write->content, write->mode, error);
}

gboolean edits_apply(const TrialEdit *edits, guint count, Journal *journal, GError **error)
{
    g_autofree JournalWrite *writes = g_new(JournalWrite, count);
    g_autofree gint64 *seconds = g_new(gint64, count);
    for (guint i = 0; i < count; i++) {
        writes[i] = (JournalWrite){(char *)edits[i].path, edits[i].content, NEW_FILE_MODE};
        seconds[i] = second_of(edits[i].path);
    }
    if (journal != NULL && !journal_write(journal, writes, count, error))
        return FALSE;
    for (guint i = 0; i < count; i++) {
        if (journal == NULL && !write_for_good(&writes[i], error))
            return FALSE;
        /* Python takes a file of the same size and second for the one that it has compiled. */
        if (seconds[i] != 0 && second_of(edits[i].path) == seconds[i])
            (void)os_file_set_modified(edits[i].path, (seconds[i] + 1) * SECOND_NS);
    }
    return TRUE;
}
