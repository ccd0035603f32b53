/* handle.h: files by their handles. Private to os/. Functions that return int give 0, or an errno
 * value. */
#ifndef OS_WINDOWS_HANDLE_H
#define OS_WINDOWS_HANDLE_H

#include "os/file.h"
#include "os/windows/system.h"

#define AS_ITSELF (FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT)

/* Shares the file with everyone, and outwaits a program that briefly does not. */
int handle_open(const char *path, DWORD access, DWORD creation, DWORD flags, HANDLE *handle);
int handle_info(HANDLE handle, OsFileInfo *info);
/* Where the link leads, to be freed; NULL if it is no link. */
char *handle_link_target(HANDLE handle);

/* Pauses before another try, or says that it is time to give up. `*waited_ms` starts at 0. */
bool may_try_again(int *waited_ms);

OsFileKind kind_of(DWORD attributes, DWORD reparse_tag);
int64_t nanoseconds_of(int64_t file_time);
int64_t file_time_of(int64_t nanoseconds);

typedef bool (*ListingVisitor)(const char *name, const FILE_ID_BOTH_DIR_INFO *entry, void *data);
int folder_visit(const char *path, ListingVisitor visit, void *data);

#endif
