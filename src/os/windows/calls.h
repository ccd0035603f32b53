/* calls.h: calls that behave on Windows as they do on POSIX, for base/windows/portable.h to put in
 * the place of GLib's. Functions that return int give 0, or an errno value: EBUSY if another
 * program kept the file open for longer than a virus scanner would. Results are to be freed. */
#ifndef OS_WINDOWS_CALLS_H
#define OS_WINDOWS_CALLS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* As fopen(), but always binary and never inherited; others may rename or remove the file. */
int windows_open_stream(const char *path, const char *mode, FILE **stream);
/* Replaces a file at `to`, read-only or not. */
int windows_rename(const char *from, const char *to);

typedef enum {
    REMOVE_FILE = 1 << 0, /* Or a link of any kind. */
    REMOVE_FOLDER = 1 << 1,
} Removable;
int windows_remove(const char *path, Removable kinds);

/* Of the mode, only whether the owner may write a file is kept. */
int windows_set_mode(const char *path, int mode);
/* Where a symbolic link or junction leads; NULL if `path` is neither. */
char *windows_read_link(const char *path);
/* The file that a command of this name would run; NULL if there is none. */
char *windows_find_program(const char *name, const char *search_path, const char *cwd);
int64_t windows_now_us(void);

#endif
