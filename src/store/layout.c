#include "store/layout.h"

#include "base/diag.h"
#include "base/escape.h"
#include "base/out_file.h"
#include "os/file.h"

#include <errno.h>
#include <string.h>

enum {
    LONGEST_LABEL = 40
};

static const char STATE_FOLDER[] = ".proctor";

char *layout_path(const char *root, const char *part)
{
    return g_build_filename(root, STATE_FOLDER, part, NULL);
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
