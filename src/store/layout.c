#include "store/layout.h"

#include "base/diag.h"
#include "base/escape.h"
#include "base/out_file.h"
#include "base/state_folder.h"
#include "os/file.h"
#include "tree/path.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <xxhash.h>

enum {
    LONGEST_LABEL = 40,
    MAY_WRITE = 2, /* W_OK, on every system. */
};

static const char STATE_FOLDER[] = ".proctor";

/* Where the state goes if the project has no room for it; otherwise NULL. */
static char *stand_in_for(const char *root, const char *own)
{
    int code = g_access(own, MAY_WRITE) == 0 ? 0 : errno;
    if (code == ENOENT)
        code = g_access(root, MAY_WRITE) == 0 ? 0 : errno;
    if (code != EACCES && code != EROFS && code != EPERM)
        return NULL;
    g_autofree char *name = escape_file_name(path_name(root));
    g_autofree char *part = g_strdup_printf("projects/%.40s-%016" G_GINT64_MODIFIER "x", name,
                                            (guint64)XXH3_64bits(root, strlen(root)));
    return state_folder_path(part);
}

char *layout_path(const char *root, const char *part)
{
    g_autofree char *own = g_build_filename(root, STATE_FOLDER, NULL);
    g_autofree char *stand_in = stand_in_for(root, own);
    /* Another user's runs can be looked at, until this one has some. */
    gboolean uses_own = stand_in == NULL || (g_file_test(own, G_FILE_TEST_IS_DIR) &&
                                             !g_file_test(stand_in, G_FILE_TEST_IS_DIR));
    return g_build_filename(uses_own ? own : stand_in, part, NULL);
}

static gboolean ignore_in_git(const char *root, GError **error)
{
    g_autofree char *path = layout_path(root, ".gitignore");
    OsFileInfo info;
    if (os_file_info(path, false, &info) == 0 && info.size > 0)
        return TRUE;
    OutFile *file = out_file_open(path);
    g_string_append(file->text, "*\n");
    return out_file_close(file, error);
}

char *layout_make(const char *root, const char *part, GError **error)
{
    g_autofree char *own = g_build_filename(root, STATE_FOLDER, NULL);
    g_autofree char *stand_in = stand_in_for(root, own);
    if (stand_in != NULL)
        (void)g_mkdir_with_parents(stand_in, 0700);
    g_autofree char *path = layout_path(root, part);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR) && g_mkdir_with_parents(path, 0777) != 0) {
        diag_set_errno(error, errno, "cannot make the folder %s", path);
        diag_next(error, "make the project's folder writable, or choose another with --bundle");
        return NULL;
    }
    return ignore_in_git(root, error) ? g_steal_pointer(&path) : NULL;
}

char *layout_run_name(gint64 microseconds_since_1970, const char *label)
{
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_utc(microseconds_since_1970 / G_USEC_PER_SEC);
    g_autofree char *plain = g_strndup(label != NULL ? label : "run", LONGEST_LABEL);
    g_autofree char *safe =
        escape_file_name(g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._", '-'));
    return g_strdup_printf("%04d%02d%02d-%02d%02d%02d.%03d-%s", g_date_time_get_year(time),
                           g_date_time_get_month(time), g_date_time_get_day_of_month(time),
                           g_date_time_get_hour(time), g_date_time_get_minute(time),
                           g_date_time_get_second(time),
                           (int)(microseconds_since_1970 / 1000 % 1000), safe);
}

static bool collect_run(const char *name, OsFileKind kind, void *names)
{
    (void)kind;
    static const char shape[] = "00000000-000000.000-";
    for (gsize i = 0; shape[i] != '\0'; i++) {
        if (shape[i] == '0' ? !g_ascii_isdigit(name[i]) : name[i] != shape[i])
            return true;
    }
    g_ptr_array_add(names, g_strdup(name));
    return true;
}

static int latest_first(gconstpointer left, gconstpointer right)
{
    return strcmp(*(char *const *)right, *(char *const *)left);
}

GPtrArray *layout_list_runs(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    (void)os_folder_list(folder, collect_run, names);
    g_ptr_array_sort(names, latest_first);
    return names;
}
