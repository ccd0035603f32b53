#include "os/linux/cgroup.h"

#include "os/linux/procfs.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MOUNT_POINT "/sys/fs/cgroup"
/* A group with controllers for its children may hold no process, so proctor's own go here. */
#define SUPERVISORS "proctor"

typedef struct {
    char text[PATH_MAX];
} Path;

static Path slot_group; /* Empty outside one. */

static Path below(const Path *folder, const char *name)
{
    Path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder->text, name) >= PATH_MAX)
        path.text[0] = '\0';
    return path;
}

static bool current_group(Path *group)
{
    char text[PATH_MAX / 2] = "\n";
    (void)procfs_read_path("/proc/self/cgroup", text + 1, sizeof text - 1);
    const char *line = strstr(text, "\n0::");
    if (line == NULL)
        return false;
    line += strlen("\n0::");
    (void)snprintf(group->text, PATH_MAX, MOUNT_POINT "%.*s", (int)strcspn(line, "\n"), line);
    return true;
}

static bool go_up(Path *group)
{
    char *slash = strrchr(group->text + strlen(MOUNT_POINT), '/');
    if (slash != NULL)
        *slash = '\0';
    return slash != NULL;
}

static size_t read_in(const Path *group, const char *name, char *text, size_t size)
{
    Path path = below(group, name);
    return procfs_read_path(path.text, text, size);
}

static bool write_in(const Path *group, const char *name, const char *text)
{
    Path path = below(group, name);
    int fd = open(path.text, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool written = write(fd, text, strlen(text)) > 0;
    close(fd);
    return written;
}

static bool move_into(const Path *group)
{
    (void)mkdir(group->text, 0755);
    return write_in(group, "cgroup.procs", "0");
}

/* As systemd marks it. Being allowed to write to a group does not make it ours. */
static bool is_delegated(const Path *group)
{
    char mark = '0';
    return getxattr(group->text, "user.delegate", &mark, 1) == 1 && mark == '1';
}

void cgroup_claim(void)
{
    Path group;
    if (!current_group(&group) || !is_delegated(&group))
        return;
    char controllers[256];
    char members[64];
    char only_self[32];
    (void)read_in(&group, "cgroup.controllers", controllers, sizeof controllers);
    (void)read_in(&group, "cgroup.procs", members, sizeof members);
    (void)snprintf(only_self, sizeof only_self, "%d\n", getpid());
    if (strstr(controllers, "memory") == NULL || strcmp(members, only_self) != 0)
        return;
    Path supervisors = below(&group, SUPERVISORS);
    if (move_into(&supervisors))
        (void)write_in(&group, "cgroup.subtree_control", "+memory");
}

void cgroup_enter_own(void)
{
    Path group;
    if (!current_group(&group) || strcmp(strrchr(group.text, '/'), "/" SUPERVISORS) != 0 ||
        !go_up(&group) || !is_delegated(&group))
        return;
    char name[32];
    (void)snprintf(name, sizeof name, "slot-%d", getpid());
    slot_group = below(&group, name);
    if (!move_into(&slot_group))
        slot_group.text[0] = '\0';
}

void cgroup_leave_own(void)
{
    Path group = slot_group;
    if (group.text[0] == '\0' || !go_up(&group))
        return;
    Path supervisors = below(&group, SUPERVISORS);
    if (move_into(&supervisors))
        (void)rmdir(slot_group.text);
}

bool cgroup_read_own(CgroupUsage *usage)
{
    char text[4096];
    if (slot_group.text[0] == '\0' || read_in(&slot_group, "memory.stat", text, sizeof text) == 0)
        return false;
    *usage = (CgroupUsage){procfs_number(text, "anon "), procfs_number(text, "file_mapped ")};
    return true;
}

int64_t cgroup_memory_left(void)
{
    int64_t left = INT64_MAX;
    Path group;
    for (bool more = current_group(&group); more; more = go_up(&group)) {
        char text[4096];
        (void)read_in(&group, "memory.max", text, sizeof text);
        int64_t limit = strtoll(text, NULL, 10); /* 0 for "max". */
        if (limit > 0 && read_in(&group, "memory.stat", text, sizeof text) > 0) {
            int64_t held = procfs_number(text, "anon ") + procfs_number(text, "shmem ");
            left = MIN(left, MAX(limit - held, 0));
        }
    }
    return left;
}
