/* Finds the files that our own output ends in: by redirection, or through pipes, as with tee. Only
 * a system with /proc shows the latter. */
#include "os/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_OUTPUTS = 32,
    LONGEST_NAME = 300,
};

static struct stat outputs[MOST_OUTPUTS];
static size_t output_count;

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

static void add_output(const struct stat *file)
{
    for (size_t i = 0; i < output_count; i++) {
        if (is_same(&outputs[i], file))
            return;
    }
    if (output_count < MOST_OUTPUTS && (S_ISREG(file->st_mode) || S_ISFIFO(file->st_mode)))
        outputs[output_count++] = *file;
}

static void add_outputs_of(const char *pid)
{
    char path[LONGEST_NAME];
    (void)snprintf(path, sizeof path, "/proc/%s/fd", pid);
    DIR *files = opendir(path);
    if (files == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(files)) != NULL;) {
        /* The link's own mode says how the file was opened. */
        struct stat link;
        struct stat file;
        if (fstatat(dirfd(files), entry->d_name, &link, AT_SYMLINK_NOFOLLOW) == 0 &&
            link.st_mode & S_IWUSR && fstatat(dirfd(files), entry->d_name, &file, 0) == 0)
            add_output(&file);
    }
    closedir(files);
}

static void follow_pipe(const struct stat *pipe)
{
    DIR *processes = opendir("/proc");
    if (processes == NULL)
        return;
    /* By the link's text, since looking at another process's input could hang on a dead server. */
    char wanted[LONGEST_NAME];
    (void)snprintf(wanted, sizeof wanted, "pipe:[%llu]", (unsigned long long)pipe->st_ino);
    for (const struct dirent *entry; (entry = readdir(processes)) != NULL;) {
        char path[LONGEST_NAME];
        char input[LONGEST_NAME] = "";
        (void)snprintf(path, sizeof path, "%s/fd/0", entry->d_name);
        if (readlinkat(dirfd(processes), path, input, sizeof input - 1) > 0 &&
            strcmp(input, wanted) == 0)
            add_outputs_of(entry->d_name);
    }
    closedir(processes);
}

static void find_outputs(void)
{
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        struct stat file;
        if (fstat(descriptor, &file) == 0)
            add_output(&file);
    }
    for (size_t i = 0; i < output_count; i++) {
        if (S_ISFIFO(outputs[i].st_mode))
            follow_pipe(&outputs[i]);
    }
}

bool os_file_is_own_output(const OsFileInfo *info)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_outputs);
    for (size_t i = 0; i < output_count; i++) {
        if (S_ISREG(outputs[i].st_mode) && outputs[i].st_ino == info->inode &&
            (uint64_t)outputs[i].st_dev == info->device)
            return true;
    }
    return false;
}
