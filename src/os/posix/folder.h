/* folder.h: lists a folder that is open already. Private to os/. */
#ifndef OS_POSIX_FOLDER_H
#define OS_POSIX_FOLDER_H

#include "os/file.h"

/* As os_folder_list(). Takes over `fd`. */
int folder_visit_entries(int fd, OsFolderVisitor visit, void *data);

#endif
