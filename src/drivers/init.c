#include "drivers/init.h"

#include "base/diag.h"
#include "config/compose.h"
#include "config/detect.h"
#include "config/root.h"
#include "os/file.h"
#include "tree/path.h"

#include <errno.h>
#include <glib/gstdio.h>

static gboolean refuse_existing(const char *file, GError **error)
{
    diag_set(error, "%s is there already", file);
    return diag_next(error, "edit it, and test it with 'proctor check'; or remove it first");
}

static char *choose_file(const char *config_file, GError **error)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *root = root_find_project(here);
    g_autofree char *file = config_file != NULL ? g_canonicalize_filename(config_file, here)
                                                : g_build_filename(root, SETTINGS_FILE_NAME, NULL);
    /* A file above the project's start belongs to a larger project. */
    g_autofree char *nearest = config_file == NULL ? root_find_file(here) : NULL;
    OsFileInfo info;
    if (nearest != NULL && path_below(root, nearest) != NULL)
        refuse_existing(nearest, error);
    else if (os_file_info(file, false, &info) == 0)
        refuse_existing(file, error);
    else
        return g_steal_pointer(&file);
    return NULL;
}

static gboolean write_new_file(const char *path, const char *text, GError **error)
{
    FILE *file = g_fopen(path, "wx");
    int failure = file == NULL ? errno : 0;
    if (file != NULL) {
        failure = fputs(text, file) < 0 ? errno : 0;
        failure = fclose(file) != 0 ? errno : failure;
        if (failure != 0)
            g_remove(path);
    }
    if (failure == 0)
        return TRUE;
    diag_set_errno(error, failure, "cannot write %s", path);
    return diag_next(error, "check the folder's permissions and free space");
}

Settings *init_project(const char *config_file, char **exclude_projects, GError **error)
{
    g_autofree char *file = choose_file(config_file, error);
    if (file == NULL)
        return NULL;
    g_autofree char *root = g_path_get_dirname(file);
    g_autoptr(Settings) settings = settings_new(root);
    settings->file = g_steal_pointer(&file);
    settings->exclusions.projects = g_strdupv(exclude_projects);
    if (!settings_detect_all(settings, error))
        return NULL;
    g_autofree char *text = settings_compose(settings);
    return write_new_file(settings->file, text, error) ? g_steal_pointer(&settings) : NULL;
}
