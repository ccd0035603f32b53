/* folder.h: lists a folder that is open already. Private to os/. */
#ifndef OS_POSIX_FOLDER_H
#define OS_POSIX_FOLDER_H

#include "os/file.h"

#include <dirent.h>

/* Takes over `fd`. NULL, with `*error` set, if it cannot be read. */
DIR *folder_open(int fd, int *error);
/* The next entry other than "." and "..". NULL at the end, or with `*error` set. */
const struct dirent *folder_next(DIR *folder, int *error);

/* As os_folder_list(). Takes over `fd`. */
int folder_visit_entries(int fd, OsFolderVisitor visit, void *data);

#endif
