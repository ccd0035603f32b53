/* A name in parentheses is GLib's own function. */
#include "base/windows/portable.h"

#include "os/disk.h"
#include "os/windows/calls.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Stands for a glob's escapes while GLib works on it. No file's name can hold it. */
    HIDDEN_ESCAPE = '\1',
    WRITE_TRIES = 8,
    FIRST_PAUSE_US = 10000,
};

static char *take(char *text)
{
    char *own = g_strdup(text);
    free(text);
    return own;
}

static int result_of(int code)
{
    errno = code;
    return code == 0 ? 0 : -1;
}

static char *hide_escapes(const char *path)
{
    return g_strdelimit(os_glob_respell(g_strdup(path)), "\\", HIDDEN_ESCAPE);
}

char *portable_get_current_dir(void)
{
    g_autofree char *typed = (g_get_current_dir)();
    char *real = take(os_real_path(typed));
    return real != NULL ? real : os_path_respell(g_steal_pointer(&typed));
}

char *portable_canonicalize_filename(const char *path, const char *relative_to)
{
    g_autofree char *current = relative_to == NULL ? portable_get_current_dir() : NULL;
    g_autofree char *base = hide_escapes(relative_to != NULL ? relative_to : current);
    g_autofree char *rest = hide_escapes(path);
    gboolean lacks_drive = rest[0] == '/' && rest[1] != '/' && base[0] != '\0' && base[1] == ':';
    g_autofree char *whole = g_strdup_printf("%.*s%s", lacks_drive ? 2 : 0, base, rest);
    char *canonical = os_path_respell((g_canonicalize_filename)(whole, base));
    return g_strdelimit(canonical, (char[]){HIDDEN_ESCAPE, '\0'}, '\\');
}

/* TEMP often holds a short name, such as RUNNER~1. */
static const char *settle_folder(const char *folder, gsize *settled)
{
    if (g_once_init_enter(settled)) {
        char *real = take(os_real_path(folder));
        g_once_init_leave(settled,
                          (gsize)(real != NULL ? real : os_path_respell(g_strdup(folder))));
    }
    return (const char *)*settled;
}

const char *portable_get_home_dir(void)
{
    static gsize folder;
    return settle_folder((g_get_home_dir)(), &folder);
}

const char *portable_get_tmp_dir(void)
{
    static gsize folder;
    return settle_folder((g_get_tmp_dir)(), &folder);
}

/* Where git looks, which is not where Windows programs do. */
const char *portable_get_user_config_dir(void)
{
    static gsize folder;
    const char *chosen = g_getenv("XDG_CONFIG_HOME");
    g_autofree char *usual = g_build_filename(g_get_home_dir(), ".config", NULL);
    return settle_folder(chosen != NULL && *chosen != '\0' ? chosen : usual, &folder);
}

char *portable_find_program_in_path(const char *program)
{
    const char *search_path = g_getenv("PATH");
    return take(windows_find_program(program, search_path != NULL ? search_path : "", NULL));
}

gboolean portable_file_test(const char *path, GFileTest test)
{
    OsFileInfo info;
    return (test & G_FILE_TEST_IS_SYMLINK && os_file_info(path, false, &info) == 0 &&
            info.kind == OS_FILE_LINK) ||
           (g_file_test)(path, test);
}

static void set_file_error(GError **error, int code, const char *path)
{
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code), "cannot read %s: %s", path,
                portable_strerror(code));
}

char *portable_file_read_link(const char *path, GError **error)
{
    char *target = take(windows_read_link(path));
    if (target == NULL)
        set_file_error(error, EINVAL, path);
    return target;
}

/* Its rename fails while anyone reads the file. */
gboolean portable_file_set_contents(const char *path, const char *contents, gssize length,
                                    GFileSetContentsFlags flags, int mode, GError **error)
{
    for (int tries = 1;; tries++) {
        g_autoptr(GError) failure = NULL;
        if ((g_file_set_contents_full)(path, contents, length, flags, mode | 0200, &failure))
            return TRUE;
        if (tries == WRITE_TRIES || failure->code != G_FILE_ERROR_ACCES ||
            !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        g_usleep(FIRST_PAUSE_US << (tries - 1));
    }
}

GBytes *portable_mapped_file_new(const char *path, gboolean writable, GError **error)
{
    (void)writable;
    g_autofree char *real = take(os_real_path(path));
    OsFile file;
    OsFileInfo info;
    int code = os_file_open(real != NULL ? real : path, &file, &info);
    if (code != 0) {
        set_file_error(error, code, path);
        return NULL;
    }
    g_autofree char *bytes = g_try_malloc((gsize)info.size + 1);
    code = bytes != NULL ? os_file_read_at(file, bytes, (size_t)info.size, 0) : ENOMEM;
    os_file_close(file, false);
    if (code != 0) {
        set_file_error(error, code, path);
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&bytes), (gsize)info.size);
}

FILE *portable_fopen(const char *path, const char *mode)
{
    FILE *stream = NULL;
    return result_of(windows_open_stream(path, mode, &stream)) == 0 ? stream : NULL;
}

int portable_rename(const char *from, const char *to)
{
    return result_of(windows_rename(from, to));
}

int portable_unlink(const char *path)
{
    return result_of(windows_remove(path, REMOVE_FILE));
}

int portable_rmdir(const char *path)
{
    return result_of(windows_remove(path, REMOVE_FOLDER));
}

int portable_remove(const char *path)
{
    return result_of(windows_remove(path, REMOVE_FILE | REMOVE_FOLDER));
}

int portable_chmod(const char *path, int mode)
{
    return result_of(windows_set_mode(path, mode));
}

const char *portable_strerror(int code)
{
    switch (code) {
    case EBUSY:
        return "Another program has it open";
    case ENOSYS:
        return "Not possible on Windows, or on this disk";
    case ETIMEDOUT:
        return "Timed out";
    case EWOULDBLOCK:
        return "Locked by another process";
    case EXDEV:
        return "On another disk";
    default:
        return (g_strerror)(code);
    }
}

/* GLib's moves in steps of 16 ms, and journals and tickets are named by it. */
gint64 portable_get_real_time(void)
{
    return windows_now_us();
}
