/* file.h: what GLib cannot say or do portably about files. Paths are borrowed. Functions that
 * return int give 0, or an errno value. No descriptor opened here is inherited by a child. */
#ifndef OS_FILE_H
#define OS_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    OS_FILE_REGULAR,
    OS_FILE_FOLDER,
    OS_FILE_LINK,
    OS_FILE_OTHER,
} OsFileKind;

typedef struct {
    OsFileKind kind;
    uint32_t mode; /* Permission bits. */
    int64_t size;
    int64_t modified_ns; /* Since 1970. */
    int64_t changed_ns;
    uint64_t device;
    uint64_t inode;
} OsFileInfo;

int os_file_info(const char *path, bool follow_links, OsFileInfo *info);

/* Visits each entry but "." and "..", in no order, until `visit` returns false. */
typedef bool (*OsFolderVisitor)(const char *name, OsFileKind kind, void *data);
int os_folder_list(const char *path, OsFolderVisitor visit, void *data);

/* Removes a file, or a folder with all below it, read-only parts included. Never follows a link.
 * A path that is already gone is no error. */
int os_remove_tree(const char *path);

/* Held by the operating system: it lasts until released, or until its holder has died and the
 * commands that it started meanwhile have been ended. */
typedef struct OsFileLock OsFileLock;
/* Creates `path` if needed. Gives EWOULDBLOCK at once if the lock is held, even by this process. */
int os_file_lock_try(const char *path, OsFileLock **lock);
/* From now on it ends with its holder, whatever that has started. */
void os_file_lock_keep_to_self(OsFileLock *lock);
/* Creates nothing, and never makes another process's os_file_lock_try() fail. */
bool os_file_lock_is_held(const char *path);
void os_file_lock_release(OsFileLock *lock); /* Accepts NULL. */

#endif
