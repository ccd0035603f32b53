#include "os/linux/procfs.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t procfs_read(pid_t pid, const char *name, char *text, size_t size)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return procfs_read_path(path, text, size);
}

size_t procfs_read_path(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? 0 : read(fd, text, size - 1);
    if (fd >= 0)
        close(fd);
    size_t length = count > 0 ? (size_t)count : 0;
    text[length] = '\0';
    return length;
}

int64_t procfs_number(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)) != NULL; at++) {
        if (at == text || at[-1] == '\n') {
            char *unit;
            int64_t number = strtoll(at + strlen(name), &unit, 10);
            return strncmp(unit, " kB", strlen(" kB")) == 0 ? number * 1024 : number;
        }
    }
    return 0;
}

pid_t procfs_last_pid(void)
{
    char text[128];
    (void)procfs_read_path("/proc/loadavg", text, sizeof text);
    const char *last_word = strrchr(text, ' ');
    return last_word != NULL ? (pid_t)strtol(last_word, NULL, 10) : 0;
}
