#include "os/posix/process.h"

#include "os/darwin/table.h"
#include "os/darwin/wards.h"

#include <libproc.h>
#include <mach/mach_time.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    LAUNCHD = 1,
};

static uint64_t own_start(void)
{
    Process self = {0};
    (void)table_read(getpid(), &self);
    return self.started;
}

PidList process_list(void)
{
    return table_list(0);
}

PidList process_list_candidates(void)
{
    return table_list(own_start());
}

static int64_t microseconds(uint64_t ticks)
{
    mach_timebase_info_data_t unit = {1, 1};
    (void)mach_timebase_info(&unit);
    return (int64_t)(ticks / 1000 * unit.numer / unit.denom);
}

static struct rusage_info_v2 usage_of(pid_t pid)
{
    struct rusage_info_v2 usage = {0};
    (void)proc_pid_rusage(pid, RUSAGE_INFO_V2, (rusage_info_t *)&usage);
    return usage;
}

static void read_activity(Process *process)
{
    struct proc_taskinfo task;
    if (proc_pidinfo(process->pid, PROC_PIDTASKINFO, 0, &task, sizeof task) != sizeof task)
        return;
    if (process->state == 'S' && task.pti_numrunning > 0)
        process->state = 'R';
    process->threads = task.pti_threadnum;
    struct rusage_info_v2 usage = usage_of(process->pid);
    process->own_us = microseconds(usage.ri_user_time + usage.ri_system_time);
    process->reaped_us = microseconds(usage.ri_child_user_time + usage.ri_child_system_time);
}

bool process_read(pid_t pid, Process *process)
{
    if (!table_read(pid, process))
        return false;
    read_activity(process);
    if (process->parent == LAUNCHD && process->state != 'Z' && process->started >= own_start()) {
        pid_t guardian = wards_guardian_of(process);
        process->parent = guardian != 0 ? guardian : LAUNCHD;
    }
    return true;
}

size_t process_words(pid_t pid, char *words, size_t size)
{
    StartBlock block;
    size_t length = 0;
    if (table_read_start_block(pid, &block)) {
        length = MIN((size_t)(block.environment - block.arguments), size - 1);
        memcpy(words, block.arguments, length);
        free(block.storage);
    }
    words[length] = '\0';
    return length;
}

void process_executable(pid_t pid, char *path, size_t size)
{
    if (proc_pidpath(pid, path, (uint32_t)size) <= 0)
        path[0] = '\0';
}

int64_t process_private_bytes(pid_t pid)
{
    return (int64_t)usage_of(pid).ri_phys_footprint;
}

bool process_is_at_work(const Process *process)
{
    return process->state == 'R';
}

void process_signal(const Process *process, int signal_number)
{
    Process now;
    if (table_read(process->pid, &now) && now.started == process->started)
        (void)kill(process->pid, signal_number);
}

/* The slots name their guardians to each command: see wards.h. */
void process_adopt_orphans(void)
{
}

bool process_has_wards(void)
{
    PidList list = process_list_candidates();
    bool found = false;
    for (size_t i = 0; i < list.count && !found; i++) {
        Process process;
        found = table_read(list.pids[i], &process) && process.parent == LAUNCHD &&
                process.state != 'Z' && wards_guardian_of(&process) == getpid();
    }
    free(list.pids);
    return found;
}
