#include "host/placing.h"

#include "base/diag.h"
#include "host/editing.h"
#include "host/staging.h"
#include "os/file.h"

#include <errno.h>

enum {
    DEEPEST_FOLDER = 40, /* Links are followed, and may lead in a circle. */
};

static void write_clear(gpointer data)
{
    JournalWrite *write = data;
    g_free(write->path);
    g_bytes_unref(write->content);
}

static gboolean refuse_source(const char *source, int code, GError **error)
{
    diag_set_errno(error, code, "cannot read %s", source);
    return diag_next(error,
                     "correct the path, which starts at the project root, or build it first");
}

static bool add_name(const char *name, OsFileKind kind G_GNUC_UNUSED, void *names)
{
    g_ptr_array_add(names, g_strdup(name));
    return true;
}

static gboolean gather_file(GArray *writes, const char *source, const char *target, guint mode,
                            GError **error)
{
    char *bytes;
    gsize length;
    if (!g_file_get_contents(source, &bytes, &length, error))
        return diag_next(error, "check its rights");
    JournalWrite write = {g_strdup(target), g_bytes_new_take(bytes, length), mode};
    g_array_append_val(writes, write);
    return TRUE;
}

/* `depth_left` is 0 where only a file will do. */
static gboolean gather(GArray *writes, const char *source, const char *target, guint depth_left,
                       GError **error)
{
    OsFileInfo info;
    int failure = os_file_info(source, true, &info);
    if (failure == 0 && info.kind == OS_FILE_REGULAR)
        return gather_file(writes, source, target, info.mode, error);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (failure == 0)
        failure = depth_left > 0 ? os_folder_list(source, add_name, names) : EISDIR;
    if (failure != 0)
        return refuse_source(source, failure, error);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *from = g_build_filename(source, names->pdata[i], NULL);
        g_autofree char *to = g_build_filename(target, names->pdata[i], NULL);
        if (!gather(writes, from, to, depth_left - 1, error))
            return FALSE;
    }
    return TRUE;
}

gboolean placing_apply(const Placing *placing, Journal *journal, const char *const *env,
                       GPtrArray *notes, GError **error)
{
    gboolean copies = placing->placement->from != NULL;
    g_autoptr(GArray) writes = g_array_new(FALSE, FALSE, sizeof(JournalWrite));
    g_array_set_clear_func(writes, write_clear);
    if (!gather(writes, placing->source, placing->target, copies ? DEEPEST_FOLDER : 0, error))
        return FALSE;
    JournalWrite *first = &g_array_index(writes, JournalWrite, 0);
    if (!copies) {
        g_autoptr(GBytes) plain = first->content;
        first->content = editing_apply(placing, plain, env, error);
        if (first->content == NULL)
            return FALSE;
    }
    return placing->stays ? staging_update(placing->target, first, writes->len, notes, error)
                          : journal_write(journal, first, writes->len, error);
}
