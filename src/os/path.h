/* path.h: what differs between systems in how a path is spelled. Inside proctor a path has "/"
 * between its folders everywhere, so on Windows it reads C:/work/app or //server/share/app. */
#ifndef OS_PATH_H
#define OS_PATH_H

#include <stdbool.h>
#include <stddef.h>

/* For what follows from the system as a whole, such as which tools can run on it. */
bool os_is_windows(void);

/* Respells, in place, a path from the user or a tool. Returns `path`, which may be NULL. */
char *os_path_respell(char *path);
/* The same for a glob, where a backslash before one of []{}, stays an escape. */
char *os_glob_respell(char *glob);

bool os_is_separator(char character);
/* Whether `path` starts with `length` bytes of `start`; on Windows, in any case and spelling. */
bool os_path_starts_with(const char *path, const char *start, size_t length);

#endif
