#include "os/disk.h"

#include "os/posix/file_info.h"
#include "os/posix/folder.h"
#include "os/posix/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NANOSECONDS = 1000000000,
};

static int code_of(int result)
{
    return result < 0 ? errno : 0;
}

int os_folder_scan(const char *path, OsEntryVisitor visit, void *data)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return errno;
    int error = 0;
    DIR *folder = folder_open(fd, &error);
    if (folder == NULL)
        return error;
    for (const struct dirent *entry; error == 0 && (entry = folder_next(folder, &error)) != NULL;) {
        struct stat status;
        if (fstatat(fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            OsFileInfo info = file_info_from(&status);
            visit(entry->d_name, &info, data);
        } else if (errno != ENOENT) {
            error = errno;
        }
    }
    closedir(folder);
    return error;
}

int os_folder_inspect(const char *path, const char *const *names, size_t count, OsFileInfo *infos)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return errno;
    int error = 0;
    for (size_t i = 0; i < count && error == 0; i++) {
        struct stat status;
        error = code_of(fstatat(fd, names[i], &status, AT_SYMLINK_NOFOLLOW));
        if (error == 0)
            infos[i] = file_info_from(&status);
    }
    close(fd);
    return error;
}

int os_file_open(const char *path, OsFile *file, OsFileInfo *info)
{
    /* Without O_NONBLOCK, a pipe that took the file's place would hold the call for ever. */
    *file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (*file < 0)
        return errno;
    struct stat status;
    int error = code_of(fstat(*file, &status));
    if (error == 0 && !S_ISREG(status.st_mode))
        error = EINVAL;
    if (error == 0)
        *info = file_info_from(&status);
    else
        close(*file);
    return error;
}

int os_file_create(const char *path, OsFile *file)
{
    *file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return code_of(*file);
}

int os_file_read_at(OsFile file, char *bytes, size_t length, int64_t offset)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = pread(file, bytes + done, length - done, offset + (int64_t)done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return count == 0 ? EIO : errno;
    }
    return 0;
}

int os_file_write_at(OsFile file, const char *bytes, size_t length, int64_t offset)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = pwrite(file, bytes + done, length - done, offset + (int64_t)done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

int os_file_close(OsFile file, bool durable)
{
    int error = durable ? code_of(system_flush_file(file)) : 0;
    int closing = code_of(close(file));
    return error != 0 ? error : closing;
}

static int copy_contents(OsFile from, OsFile to, int64_t size)
{
    int64_t done = system_copy_start(from, to, size);
    char buffer[65536];
    for (;;) {
        ssize_t count = pread(from, buffer, sizeof buffer, done);
        if (count <= 0)
            return code_of((int)count);
        int error = os_file_write_at(to, buffer, (size_t)count, done);
        if (error != 0)
            return error;
        done += count;
    }
}

static void times_for(int64_t modified_ns, struct timespec times[2])
{
    int64_t fraction = ((modified_ns % NANOSECONDS) + NANOSECONDS) % NANOSECONDS;
    times[0] = (struct timespec){.tv_nsec = UTIME_OMIT};
    times[1] = (struct timespec){(modified_ns - fraction) / NANOSECONDS, fraction};
}

int os_file_clone(const char *from, const char *to)
{
    OsFile source = -1;
    OsFile target = -1;
    OsFileInfo info = {0};
    int error = os_file_open(from, &source, &info);
    if (error != 0)
        return error;
    if (system_clone(source, to)) {
        close(source);
        return os_file_set_modified(to, info.modified_ns);
    }
    error = os_file_create(to, &target);
    if (error == 0) {
        struct timespec times[2];
        times_for(info.modified_ns, times);
        error = copy_contents(source, target, info.size);
        if (error == 0)
            error = code_of(fchmod(target, info.mode));
        if (error == 0)
            error = code_of(futimens(target, times));
        int closing = os_file_close(target, false);
        error = error != 0 ? error : closing;
    }
    close(source);
    return error;
}

int os_file_add_name(const char *existing, const char *path)
{
    return code_of(link(existing, path));
}

int os_link_create(const char *target, const char *path)
{
    return code_of(symlink(target, path));
}

int os_file_set_modified(const char *path, int64_t modified_ns)
{
    struct timespec times[2];
    times_for(modified_ns, times);
    return code_of(utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW));
}

void os_file_match_owner_of(const char *path, const char *folder)
{
    struct stat status;
    if (geteuid() == 0 && stat(folder, &status) == 0 && status.st_uid != 0)
        (void)code_of(lchown(path, status.st_uid, status.st_gid));
}

int os_disk_flush(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    int error = code_of(system_flush_disk(fd));
    close(fd);
    return error;
}

char *os_real_path(const char *path)
{
    return realpath(path, NULL);
}
