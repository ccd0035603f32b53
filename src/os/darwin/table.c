#include "os/darwin/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/proc.h>
#include <sys/sysctl.h>
#include <unistd.h>

enum {
    LISTING_TRIES = 8,
};

static uint64_t start_of(const struct kinfo_proc *row)
{
    struct timeval start = row->kp_proc.p_starttime;
    return (uint64_t)start.tv_sec * 1000000 + (uint64_t)start.tv_usec;
}

/* The table may grow between asking for its size and reading it. */
static struct kinfo_proc *read_rows(size_t *count)
{
    int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_ALL};
    size_t size = 0;
    for (int try = 0; try < LISTING_TRIES && sysctl(name, 3, NULL, &size, NULL, 0) == 0; try++) {
        size += size / 4;
        struct kinfo_proc *rows = malloc(size);
        if (rows != NULL && sysctl(name, 3, rows, &size, NULL, 0) == 0) {
            *count = size / sizeof *rows;
            return rows;
        }
        free(rows);
    }
    return NULL;
}

PidList table_list(uint64_t since)
{
    size_t count = 0;
    struct kinfo_proc *rows = read_rows(&count);
    PidList list = {.pids = calloc(count + 1, sizeof(pid_t))};
    for (size_t i = 0; list.pids != NULL && i < count; i++) {
        if (rows[i].kp_proc.p_pid > 0 && start_of(&rows[i]) >= since)
            list.pids[list.count++] = rows[i].kp_proc.p_pid;
    }
    free(rows);
    return list;
}

bool table_read(pid_t pid, Process *process)
{
    int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_PID, pid};
    struct kinfo_proc row;
    size_t size = sizeof row;
    if (sysctl(name, 4, &row, &size, NULL, 0) != 0 || size != sizeof row)
        return false;
    pid_t session = getsid(pid);
    *process = (Process){
        .pid = pid,
        .parent = row.kp_eproc.e_ppid,
        .group = row.kp_eproc.e_pgid,
        /* When in doubt ours, since the groups of another session are killed whole. */
        .session = session > 0 ? session : getsid(0),
        .started = start_of(&row),
        .state = 'S',
    };
    if (row.kp_proc.p_stat == SZOMB || row.kp_proc.p_stat == SSTOP)
        process->state = row.kp_proc.p_stat == SZOMB ? 'Z' : 'T';
    (void)snprintf(process->name, sizeof process->name, "%.15s", row.kp_proc.p_comm);
    return true;
}

/* The block holds a count, the executable's path, padding, the arguments and the environment. */
bool table_read_start_block(pid_t pid, StartBlock *block)
{
    int name[] = {CTL_KERN, KERN_PROCARGS2, pid};
    size_t size = (size_t)sysconf(_SC_ARG_MAX);
    char *storage = malloc(size + 1);
    int count;
    if (storage == NULL || sysctl(name, 3, storage, &size, NULL, 0) != 0 || size < sizeof count) {
        free(storage);
        return false;
    }
    storage[size] = '\0';
    memcpy(&count, storage, sizeof count);
    const char *end = storage + size;
    const char *at = storage + sizeof count;
    at += strlen(at);
    while (at < end && *at == '\0')
        at++;
    *block = (StartBlock){.storage = storage, .arguments = at, .end = end};
    for (; count > 0 && at < end; count--)
        at += strlen(at) + 1;
    block->environment = at < end ? at : end;
    return true;
}
