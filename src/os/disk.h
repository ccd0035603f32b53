/* disk.h: reads, writes and copies files exactly, for snapshots of a workspace. Nothing here
 * follows a link at the end of a path. Functions that return int give 0, or an errno value. */
#ifndef OS_DISK_H
#define OS_DISK_H

#include "os/file.h"

/* Visits each entry but "." and "..", in no order. One that vanishes meanwhile is left out. */
typedef void (*OsEntryVisitor)(const char *name, const OsFileInfo *info, void *data);
int os_folder_scan(const char *path, OsEntryVisitor visit, void *data);

/* Fills `infos` for `count` entries of a folder whose names are known, which spares listing it. */
int os_folder_inspect(const char *path, const char *const *names, size_t count, OsFileInfo *infos);

/* An open regular file, which threads may share and no child inherits. */
typedef int OsFile;

int os_file_open(const char *path, OsFile *file, OsFileInfo *info);
/* A new file that only its owner can read; EEXIST if anything is at `path`. */
int os_file_create(const char *path, OsFile *file);
/* All `length` bytes, or a failure: a file that ends first gives EIO. */
int os_file_read_at(OsFile file, char *bytes, size_t length, int64_t offset);
int os_file_write_at(OsFile file, const char *bytes, size_t length, int64_t offset);
/* With `durable`, first waits until the contents are on the disk. */
int os_file_close(OsFile file, bool durable);

/* A new file with the same contents, mode and time; blocks are shared where the disk can. */
int os_file_clone(const char *from, const char *to);
/* A second name for the same file. */
int os_file_add_name(const char *existing, const char *path);
int os_link_create(const char *target, const char *path);
int os_file_set_modified(const char *path, int64_t modified_ns);
/* What an administrator creates in a user's folder is given to that user. Best effort. */
void os_file_match_owner_of(const char *path, const char *folder);

/* Waits until all that was written to the file system of the folder `path` is on the disk. */
int os_disk_flush(const char *path);

/* `path` with every link resolved, to be freed with free(); NULL if it does not exist. */
char *os_real_path(const char *path);

/* Whether this process's standard output or error is redirected to the file that `info` is of. */
bool os_file_is_own_output(const OsFileInfo *info);

#endif
