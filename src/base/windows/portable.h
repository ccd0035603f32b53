/* portable.h: the Windows build reads this before every file outside os/. It replaces those of
 * GLib's calls that would otherwise need care at each use: paths come back in proctor's spelling
 * (os/path.h), and files are opened, replaced and removed as on POSIX (os/windows/calls.h). */
#ifndef BASE_WINDOWS_PORTABLE_H
#define BASE_WINDOWS_PORTABLE_H

#include "os/path.h"

#include <errno.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <stdio.h>

#ifndef EDQUOT
#define EDQUOT ENOSPC
#endif
/* What os_keeper_wait() gives for a killed front. */
#define SIGKILL 9

char *portable_canonicalize_filename(const char *path, const char *relative_to);
char *portable_get_current_dir(void);
const char *portable_get_home_dir(void);
const char *portable_get_tmp_dir(void);
const char *portable_get_user_config_dir(void);
char *portable_find_program_in_path(const char *program);
gboolean portable_file_test(const char *path, GFileTest test);
char *portable_file_read_link(const char *path, GError **error);
gboolean portable_file_set_contents(const char *path, const char *contents, gssize length,
                                    GFileSetContentsFlags flags, int mode, GError **error);
GBytes *portable_mapped_file_new(const char *path, gboolean writable, GError **error);
FILE *portable_fopen(const char *path, const char *mode);
int portable_rename(const char *from, const char *to);
int portable_unlink(const char *path);
int portable_rmdir(const char *path);
int portable_remove(const char *path);
int portable_chmod(const char *path, int mode);
const char *portable_strerror(int code);
gint64 portable_get_real_time(void);

#undef G_DIR_SEPARATOR
#undef G_DIR_SEPARATOR_S
#define G_DIR_SEPARATOR '/'
#define G_DIR_SEPARATOR_S "/"
#define g_build_filename(...) g_build_path("/", __VA_ARGS__)
#define g_build_filenamev(parts) g_build_pathv("/", parts)
#define g_dir_make_tmp(...) os_path_respell(g_dir_make_tmp(__VA_ARGS__))
#define g_canonicalize_filename(...) portable_canonicalize_filename(__VA_ARGS__)
#define g_get_current_dir() portable_get_current_dir()
#define g_get_home_dir() portable_get_home_dir()
#define g_get_tmp_dir() portable_get_tmp_dir()
#define g_get_user_config_dir() portable_get_user_config_dir()
#define g_find_program_in_path(...) portable_find_program_in_path(__VA_ARGS__)
#define g_file_test(...) portable_file_test(__VA_ARGS__)
#define g_file_read_link(...) portable_file_read_link(__VA_ARGS__)
#define g_file_set_contents_full(...) portable_file_set_contents(__VA_ARGS__)
#define g_file_set_contents(path, contents, length, error)                                         \
    portable_file_set_contents(path, contents, length,                                             \
                               G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, \
                               0666, error)
#define g_fopen portable_fopen
#define g_rename portable_rename
#define g_unlink portable_unlink
#define g_rmdir portable_rmdir
#define g_remove portable_remove
#define g_chmod portable_chmod
#define g_strerror(...) portable_strerror(__VA_ARGS__)
#define g_get_real_time() portable_get_real_time()

/* A mapped file could be neither replaced nor removed, so it is read instead. */
#define GMappedFile GBytes
#define g_mapped_file_new portable_mapped_file_new
#define g_mapped_file_ref g_bytes_ref
#define g_mapped_file_unref g_bytes_unref
#define g_mapped_file_get_bytes g_bytes_ref
#define g_mapped_file_get_length g_bytes_get_size
#define g_mapped_file_get_contents(file) ((char *)g_bytes_get_data(file, NULL))

#endif
