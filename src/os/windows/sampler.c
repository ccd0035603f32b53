#include "os/windows/sampler.h"

#include <psapi.h>
#include <stdio.h>

enum {
    LOOK_MS = 30,
};

struct Sampled {
    Sampled *next;
    HANDLE handle;
    DWORD pid;
    char name[sizeof((OsExit *)NULL)->largest_process];
};

void sampler_begin(Sampler *sampler, const OsCommand *command)
{
    *sampler = (Sampler){.figure = command->memory_figure, .limit = command->memory_limit};
}

static void add_named(HANDLE process, const char *name, void *data)
{
    Sampler *sampler = data;
    DWORD pid = GetProcessId(process);
    Sampled *known = sampler->processes;
    while (known != NULL && known->pid != pid)
        known = known->next;
    if (known == NULL) {
        known = allocated(calloc(1, sizeof *known));
        *known = (Sampled){.next = sampler->processes, .pid = pid};
        DuplicateHandle(GetCurrentProcess(), process, GetCurrentProcess(), &known->handle, 0, FALSE,
                        DUPLICATE_SAME_ACCESS);
        sampler->processes = known;
    }
    (void)snprintf(known->name, sizeof known->name, "%s", name);
}

void sampler_add(Sampler *sampler, HANDLE process)
{
    add_named(process, "", sampler);
}

static bool raise_peak(OsExit *exit, OsMemoryFigure figure, SIZE_T bytes)
{
    bool is_higher = (int64_t)bytes > exit->peak_bytes[figure];
    if (is_higher)
        exit->peak_bytes[figure] = (int64_t)bytes;
    return is_higher;
}

static void drop(Sampled **link)
{
    Sampled *process = *link;
    *link = process->next;
    close_if_open(process->handle);
    free(process);
}

void sampler_read(Sampler *sampler, const Job *job, OsExit *exit)
{
    for (Sampled **link = &sampler->processes; *link != NULL;) {
        const Sampled *process = *link;
        bool is_over = WaitForSingleObject(process->handle, 0) != WAIT_TIMEOUT;
        PROCESS_MEMORY_COUNTERS memory = {0};
        K32GetProcessMemoryInfo(process->handle, &memory, sizeof memory);
        if (raise_peak(exit, OS_MEMORY_PROCESS, memory.PeakWorkingSetSize))
            memcpy(exit->largest_process, process->name, sizeof process->name);
        raise_peak(exit, OS_MEMORY_PRIVATE, memory.PeakPagefileUsage);
        if (is_over)
            drop(link);
        else
            link = &(*link)->next;
    }
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION all = {0};
    QueryInformationJobObject(job->handle, JobObjectExtendedLimitInformation, &all, sizeof all,
                              NULL);
    raise_peak(exit, OS_MEMORY_PRIVATE, all.PeakProcessMemoryUsed);
    raise_peak(exit, OS_MEMORY_TREE, all.PeakJobMemoryUsed);
}

bool sampler_is_over_limit(Sampler *sampler, const Job *job, OsExit *exit)
{
    ULONGLONG now = GetTickCount64();
    if (now < sampler->next_look)
        return false;
    sampler->next_look = now + LOOK_MS;
    job_visit(job, add_named, sampler);
    sampler_read(sampler, job, exit);
    return sampler->limit > 0 && exit->peak_bytes[sampler->figure] > sampler->limit;
}

void sampler_end(Sampler *sampler)
{
    while (sampler->processes != NULL)
        drop(&sampler->processes);
}
