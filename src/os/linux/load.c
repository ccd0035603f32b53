#include "os/load.h"

#include "os/linux/family.h"
#include "os/linux/procfs.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static bool exempts_none(const Process *process, const void *data)
{
    (void)process;
    (void)data;
    return false;
}

static bool is_at_work(const Process *process)
{
    return process->state == 'R' || process->state == 'D';
}

static bool has_thread_at_work(const Process *process)
{
    if (is_at_work(process) || process->threads <= 1)
        return is_at_work(process);
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/task", process->pid);
    DIR *tasks = opendir(path);
    if (tasks == NULL)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(tasks)) != NULL;) {
        Process thread = {0};
        (void)process_read((pid_t)strtol(entry->d_name, NULL, 10), &thread);
        found = is_at_work(&thread);
    }
    closedir(tasks);
    return found;
}

static int64_t private_bytes(pid_t pid)
{
    char text[128] = "";
    (void)procfs_read(pid, "statm", text, sizeof text);
    char *rest = text;
    (void)strtoll(rest, &rest, 10);
    int64_t resident = strtoll(rest, &rest, 10);
    return (resident - strtoll(rest, NULL, 10)) * sysconf(_SC_PAGESIZE);
}

bool os_load_measure(OsLoad *load)
{
    struct rusage ended;
    (void)getrusage(RUSAGE_CHILDREN, &ended);
    *load = (OsLoad){.cpu_us = (ended.ru_utime.tv_sec + ended.ru_stime.tv_sec) * INT64_C(1000000) +
                               ended.ru_utime.tv_usec + ended.ru_stime.tv_usec};
    int64_t tick_us = 1000000 / sysconf(_SC_CLK_TCK);
    pid_t self = getpid();
    Family family = family_find(exempts_none, NULL);
    for (size_t i = 0; i < family.count; i++) {
        const Process *member = &family.members[i];
        load->cpu_us += (int64_t)member->reaped_ticks * tick_us;
        /* Our own children are the slots. */
        if (member->parent == self)
            continue;
        load->cpu_us += (int64_t)member->own_ticks * tick_us;
        load->memory_bytes += private_bytes(member->pid);
        load->tasks += member->threads;
        load->is_busy = load->is_busy || has_thread_at_work(member);
    }
    family_clear(&family);
    return true;
}

static bool is_slot_group(const Family *family, pid_t group)
{
    pid_t self = getpid();
    for (size_t i = 0; i < family->count && family->members[i].parent == self; i++) {
        if (family->members[i].group == group)
            return true;
    }
    return group == getpgrp();
}

void os_load_kill(void)
{
    /* Whole groups, to outrun what forks without end. A keeper leads a session, so the groups of
     * its descendants hold no stranger. */
    if (getsid(0) != getpid())
        return;
    Family family = family_find(exempts_none, NULL);
    pid_t last_killed = 0;
    for (size_t i = 0; i < family.count; i++) {
        pid_t group = family.members[i].group;
        if (group > 1 && group != last_killed && !is_slot_group(&family, group)) {
            (void)kill(-group, SIGKILL);
            last_killed = group;
        }
    }
    family_clear(&family);
}
