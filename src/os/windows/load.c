/* Threads are not looked at: `tasks` counts processes, and they always count as busy. So a command
 * that waits for ever is left to its timeout. */
#include "os/load.h"

#include "os/windows/job.h"

#include <psapi.h>

static void add_process(HANDLE process, const char *name, void *load)
{
    (void)name;
    PROCESS_MEMORY_COUNTERS memory = {0};
    K32GetProcessMemoryInfo(process, &memory, sizeof memory);
    ((OsLoad *)load)->memory_bytes += (int64_t)memory.PagefileUsage;
}

static void add_job(const Job *job, void *data)
{
    OsLoad *load = data;
    load->cpu_us += job_cpu_us(job);
    load->tasks += job_visit(job, add_process, load);
}

bool os_load_measure(OsLoad *load)
{
    *load = (OsLoad){.is_busy = true};
    int64_t ended_cpu_us = jobs_visit(add_job, load);
    load->cpu_us += ended_cpu_us;
    return true;
}

static void kill_job(const Job *job, void *data)
{
    (void)data;
    TerminateJobObject(job->handle, KILLED_STATUS);
}

void os_load_kill(void)
{
    jobs_visit(kill_job, NULL);
}
