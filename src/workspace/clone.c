#include "workspace/clone.h"

#include "base/parallel.h"
#include "os/disk.h"
#include "workspace/paths.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    FILES_WORTH_A_THREAD = 64,
};

typedef struct {
    char *from, *to;
    OsFileInfo info;
    int code;
} Copy;

typedef struct {
    const char *from, *to;
    const CloneOptions *options;
    GArray *copies; /* Copy, parents first. Folders are made as they are found. */
} Cloning;

static void copy_clear(gpointer data)
{
    g_free(((Copy *)data)->from);
    g_free(((Copy *)data)->to);
}

static gboolean plan_copies(Cloning *cloning, Entry *entry, const char *from, const char *to,
                            GError **error)
{
    const CloneOptions *options = cloning->options;
    guint32 needed = entry_is_folder(entry) ? 0700 : 0400;
    if (options->unlocks && entry->info.kind != OS_FILE_LINK && ~entry->info.mode & needed)
        (void)g_chmod(from, (int)(entry->info.mode | needed));
    int code = entry_is_folder(entry) ? entry_list(entry, from) : 0;
    if (code == ENOENT || (options->wants != NULL && !options->wants(entry, from, options->data)))
        return TRUE;
    if (code != 0)
        return path_fail(error, code, "read the folder", from);
    if (entry_is_folder(entry) && g_mkdir(to, 0700) != 0)
        return path_fail(error, errno, "create", to);
    Copy copy = {g_strdup(from), g_strdup(to), entry->info};
    g_array_append_val(cloning->copies, copy);
    for (guint32 i = 0; i < entry->child_count; i++) {
        g_autofree char *child_from = path_join(from, entry->children[i].name);
        g_autofree char *child_to = path_join(to, entry->children[i].name);
        if (!plan_copies(cloning, &entry->children[i], child_from, child_to, error))
            return FALSE;
    }
    entry_clear(entry);
    return TRUE;
}

static int copy_link(const Cloning *cloning, const Copy *copy)
{
    g_autofree char *target = g_file_read_link(copy->from, NULL);
    if (target == NULL)
        return ENOENT;
    if (!cloning->options->redirects_links)
        return os_link_create(target, copy->to);
    g_autofree char *folder = g_path_get_dirname(copy->from);
    g_autofree char *absolute = g_canonicalize_filename(target, folder);
    g_autofree char *moved = path_moved(absolute, cloning->from, cloning->to);
    if (moved == NULL)
        return os_link_create(absolute, copy->to);
    return os_link_create(g_path_is_absolute(target) ? moved : target, copy->to);
}

static void copy_contents(guint index, gpointer data)
{
    const Cloning *cloning = data;
    Copy *copy = &g_array_index(cloning->copies, Copy, index);
    if (copy->info.kind == OS_FILE_REGULAR)
        copy->code = os_file_clone(copy->from, copy->to);
    else if (copy->info.kind == OS_FILE_LINK)
        copy->code = copy_link(cloning, copy);
}

gboolean clone_path(const char *from, const char *to, const CloneOptions *options, GError **error)
{
    g_auto(Entry) root = {.name = path_name(from)};
    int code = os_file_info(from, false, &root.info);
    if (code != 0)
        return path_fail(error, code, "read", from);
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(Copy));
    g_array_set_clear_func(copies, copy_clear);
    Cloning cloning = {from, to, options, copies};
    if (!plan_copies(&cloning, &root, from, to, error))
        return FALSE;
    parallel_for(copies->len, FILES_WORTH_A_THREAD, copy_contents, &cloning);
    for (guint i = copies->len; i-- > 0;) {
        const Copy *copy = &g_array_index(copies, Copy, i);
        if (copy->code != 0 && path_is_taken(copy->from))
            return path_fail(error, copy->code, "copy", copy->from);
        if (copy->info.kind == OS_FILE_FOLDER) {
            (void)os_file_set_modified(copy->to, copy->info.modified_ns);
            (void)g_chmod(copy->to, (int)copy->info.mode);
        }
    }
    return TRUE;
}
