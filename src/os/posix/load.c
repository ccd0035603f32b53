#include "os/load.h"

#include "os/posix/family.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static bool exempts_none(const Process *process, const void *data)
{
    (void)process;
    (void)data;
    return false;
}

bool os_load_measure(OsLoad *load)
{
    struct rusage ended;
    (void)getrusage(RUSAGE_CHILDREN, &ended);
    *load = (OsLoad){.cpu_us = (ended.ru_utime.tv_sec + ended.ru_stime.tv_sec) * INT64_C(1000000) +
                               ended.ru_utime.tv_usec + ended.ru_stime.tv_usec};
    pid_t self = getpid();
    Family family = family_find(exempts_none, NULL);
    for (size_t i = 0; i < family.count; i++) {
        const Process *member = &family.members[i];
        load->cpu_us += member->reaped_us;
        /* Our own children are the slots. */
        if (member->parent == self)
            continue;
        load->cpu_us += member->own_us;
        load->memory_bytes += process_private_bytes(member->pid);
        load->tasks += member->threads;
        load->is_busy = load->is_busy || process_is_at_work(member);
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
