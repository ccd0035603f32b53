/* file_info.h: shared by the files of this folder that call stat(). */
#ifndef OS_POSIX_FILE_INFO_H
#define OS_POSIX_FILE_INFO_H

#include "os/file.h"

#include <sys/stat.h>

OsFileInfo file_info_from(const struct stat *status);

#endif
