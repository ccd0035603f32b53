#include "workspace/rescue.h"

#include "base/escape.h"
#include "base/state_folder.h"
#include "os/disk.h"
#include "workspace/clone.h"
#include "workspace/paths.h"

#include <errno.h>
#include <glib/gstdio.h>

void rescue_clear(Rescue *rescue)
{
    g_clear_pointer(&rescue->folder, g_free);
}

gboolean rescue_open(Rescue *rescue, GError **error)
{
    if (rescue->folder == NULL) {
        g_autofree char *name = g_strjoin("-", path_name(rescue->top), rescue->label, NULL);
        rescue->folder = state_folder_make_dated("saved", name, error);
    }
    return rescue->folder != NULL;
}

char *rescue_place_for(const Rescue *rescue, const char *part, const char *path)
{
    g_autofree char *folder = path_join(rescue->folder, part);
    char *inside = path_moved(path, rescue->top, folder);
    return inside != NULL ? inside : g_build_filename(folder, g_path_skip_root(path), NULL);
}

static gboolean move_between_disks(const char *path, const char *place, const char *parent,
                                   GError **error)
{
    if (!clone_path(path, place, &(CloneOptions){.unlocks = TRUE}, error)) {
        (void)os_remove_tree(place);
        return FALSE;
    }
    OsFile file = -1;
    OsFileInfo info;
    int code =
        os_file_open(place, &file, &info) == 0 ? os_file_close(file, true) : os_disk_flush(parent);
    if (code != 0)
        return path_fail(error, code, "write", place);
    code = os_remove_tree(path);
    return code == 0 || path_fail(error, code, "remove", path);
}

gboolean rescue_take(Rescue *rescue, const char *part, const char *path, GError **error)
{
    OsFileInfo info;
    if (os_file_info(path, false, &info) == ENOENT)
        return TRUE;
    if (!rescue_open(rescue, error))
        return FALSE;
    g_autofree char *usual = rescue_place_for(rescue, part, path);
    g_autofree char *place = g_strdup(usual);
    for (guint number = 2; path_is_taken(place); number++) {
        g_free(place);
        place = g_strdup_printf("%s.%u", usual, number);
    }
    g_autofree char *parent = g_path_get_dirname(place);
    if (g_mkdir_with_parents(parent, 0755) != 0)
        return path_fail(error, errno, "create", parent);
    /* Moving a folder rewrites its "..". */
    if (info.kind == OS_FILE_FOLDER && ~info.mode & 0700)
        (void)g_chmod(path, (int)(info.mode | 0700));
    if (g_rename(path, place) == 0)
        return TRUE;
    if (errno != EXDEV)
        return path_fail(error, errno, "move aside", path);
    return move_between_disks(path, place, parent, error);
}

char *rescue_describe(const Rescue *rescue)
{
    if (rescue->folder == NULL)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *files = path_join(rescue->folder, RESCUE_FILES "/.");
    if (path_is_taken(files)) {
        /* It asks first: what it would overwrite may be the only copy of uncommitted work. */
        g_autofree char *command =
            escape_command((const char *const[]){"cp", "-RPi", files, rescue->top, NULL});
        g_string_printf(text, "what was there is saved; to get it back: %s", command);
    } else {
        g_string_printf(text, "what was there is saved in %s", rescue->folder);
    }
    return path_display(text->str);
}
