#include "os/file.h"

#include "os/posix/file_info.h"
#include "os/posix/folder.h"
#include "os/posix/held_locks.h"
#include "os/posix/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static OsFileKind kind_of(mode_t mode)
{
    if (S_ISREG(mode))
        return OS_FILE_REGULAR;
    if (S_ISDIR(mode))
        return OS_FILE_FOLDER;
    return S_ISLNK(mode) ? OS_FILE_LINK : OS_FILE_OTHER;
}

static int64_t nanoseconds(struct timespec time)
{
    /* File systems store years that 64 bits of nanoseconds cannot: those wrap around. */
    return (int64_t)((uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec);
}

OsFileInfo file_info_from(const struct stat *status)
{
    return (OsFileInfo){
        .kind = kind_of(status->st_mode),
        .mode = status->st_mode & 07777,
        .size = status->st_size,
        .modified_ns = nanoseconds(status->st_mtim),
        .changed_ns = nanoseconds(status->st_ctim),
        .device = status->st_dev,
        .inode = status->st_ino,
    };
}

int os_file_info(const char *path, bool follow_links, OsFileInfo *info)
{
    struct stat status;
    if (fstatat(AT_FDCWD, path, &status, follow_links ? 0 : AT_SYMLINK_NOFOLLOW) != 0)
        return errno;
    *info = file_info_from(&status);
    return 0;
}

DIR *folder_open(int fd, int *error)
{
    DIR *folder = fdopendir(fd);
    if (folder == NULL) {
        *error = errno;
        close(fd);
    }
    return folder;
}

const struct dirent *folder_next(DIR *folder, int *error)
{
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(folder);
    } while (entry != NULL &&
             (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0));
    if (entry == NULL)
        *error = errno;
    return entry;
}

int folder_visit_entries(int fd, OsFolderVisitor visit, void *data)
{
    int error = 0;
    DIR *folder = folder_open(fd, &error);
    if (folder == NULL)
        return error;
    for (const struct dirent *entry; (entry = folder_next(folder, &error)) != NULL;) {
        struct stat status = {.st_mode = DTTOIF(entry->d_type)};
        if (entry->d_type == DT_UNKNOWN &&
            fstatat(fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (!visit(entry->d_name, kind_of(status.st_mode), data))
            break;
    }
    closedir(folder);
    return error;
}

int os_folder_list(const char *path, OsFolderVisitor visit, void *data)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 ? errno : folder_visit_entries(fd, visit, data);
}

typedef struct {
    int folder;
    int first_error;
} Removal;

static int remove_at(int parent, const char *name);

static bool remove_entry(const char *name, OsFileKind kind, void *data)
{
    (void)kind;
    Removal *removal = data;
    int error = remove_at(removal->folder, name);
    if (removal->first_error == 0)
        removal->first_error = error;
    return true;
}

static int empty_folder(int parent, const char *name, mode_t mode)
{
    if ((mode & S_IRWXU) != S_IRWXU)
        (void)fchmodat(parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW);
    Removal removal = {openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), 0};
    if (removal.folder < 0)
        return errno == ENOENT ? 0 : errno;
    int error = folder_visit_entries(removal.folder, remove_entry, &removal);
    return error != 0 ? error : removal.first_error;
}

static int remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
        return 0;
    int error = errno;
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode))
        return error;
    error = empty_folder(parent, name, status.st_mode);
    if (unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno == ENOENT)
        return 0;
    return error != 0 ? error : errno;
}

int os_remove_tree(const char *path)
{
    char *name = strdup(path);
    if (name == NULL)
        return ENOMEM;
    /* A trailing slash would make the kernel follow a link. */
    for (size_t length = strlen(name); length > 1 && name[length - 1] == '/'; length--)
        name[length - 1] = '\0';
    int error = remove_at(AT_FDCWD, name);
    free(name);
    return error;
}

/* Locks belong to the open file, not to the process. Unlike flock(), they can be queried. */
struct OsFileLock {
    int fd;
    bool is_shared; /* With the slots. */
    OsFileLock *next;
};

static pthread_mutex_t held_mutex = PTHREAD_MUTEX_INITIALIZER;
static OsFileLock *held_locks;

int held_locks_copy(int *descriptors, int limit)
{
    int count = 0;
    pthread_mutex_lock(&held_mutex);
    for (const OsFileLock *lock = held_locks; lock != NULL && count < limit; lock = lock->next) {
        descriptors[count] = lock->is_shared ? fcntl(lock->fd, F_DUPFD_CLOEXEC, 0) : -1;
        count += descriptors[count] >= 0;
    }
    pthread_mutex_unlock(&held_mutex);
    return count;
}

static int open_lock_file(const char *path)
{
    /* In a shared sticky folder, O_CREAT is refused on another user's file. */
    const int flags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;
    for (;;) {
        int fd = open(path, flags);
        if (fd >= 0 || errno != ENOENT)
            return fd;
        fd = open(path, flags | O_CREAT | O_EXCL, 0666);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
}

int os_file_lock_try(const char *path, OsFileLock **lock)
{
    *lock = NULL;
    int fd = open_lock_file(path);
    return fd < 0 ? errno : held_locks_take(fd, lock);
}

void os_file_lock_keep_to_self(OsFileLock *lock)
{
    pthread_mutex_lock(&held_mutex);
    lock->is_shared = false;
    pthread_mutex_unlock(&held_mutex);
}

int held_locks_take(int fd, OsFileLock **lock)
{
    struct flock whole = {.l_type = F_WRLCK};
    if (fcntl(fd, F_OFD_SETLK, &whole) != 0 || (*lock = malloc(sizeof **lock)) == NULL) {
        int error = errno == EACCES ? EWOULDBLOCK : errno;
        close(fd);
        return error;
    }
    pthread_mutex_lock(&held_mutex);
    **lock = (OsFileLock){fd, true, held_locks};
    held_locks = *lock;
    pthread_mutex_unlock(&held_mutex);
    return 0;
}

bool os_file_lock_is_held(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct flock whole = {.l_type = F_WRLCK};
    bool held = fcntl(fd, F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
    close(fd);
    return held;
}

void os_file_lock_release(OsFileLock *lock)
{
    if (lock == NULL)
        return;
    pthread_mutex_lock(&held_mutex);
    OsFileLock **link = &held_locks;
    while (*link != lock)
        link = &(*link)->next;
    *link = lock->next;
    pthread_mutex_unlock(&held_mutex);
    /* Closing is not enough while a slot has a copy. */
    struct flock whole = {.l_type = F_UNLCK};
    (void)fcntl(lock->fd, F_OFD_SETLK, &whole);
    close(lock->fd);
    free(lock);
}
