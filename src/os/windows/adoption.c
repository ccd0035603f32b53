#include "os/windows/adoption.h"

#include "os/leftovers.h"
#include "os/windows/process.h"
#include "os/windows/sampler.h"

#include <psapi.h>
#include <stdio.h>

enum {
    MOST_PROCESSES = 16384,
    MOST_JOBS = 64,
    REST_MS = 25,
    /* In units of 100 ns. While a process starts, its environment moves and may be unreadable. */
    YOUTH = 2 * 1000 * 1000 * 10,
};

struct Brood {
    Brood *next;
    char mark[WSL_MARK_SIZE];
    uint64_t began;
    /* A process that is in somebody's job already can join only an empty one, or one of its line.
     */
    Job jobs[MOST_JOBS];
    int job_count;
    Sampler sampler;
    HANDLE first; /* NULL, or the first process that Linux started. */
    bool has_seen;
    OsExit exit;
};

typedef struct {
    int64_t private_bytes;
    int started_by_linux;
} Census;

static Brood *broods;

static uint64_t as_number(FILETIME time)
{
    return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

static uint64_t time_now(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return as_number(now);
}

void brood_begin(const char *mark, const OsCommand *command)
{
    Brood *brood = allocated(calloc(1, sizeof *brood));
    (void)snprintf(brood->mark, sizeof brood->mark, "%s", mark);
    brood->began = time_now();
    brood->exit.kind = OS_LOST;
    (void)job_open(&brood->jobs[brood->job_count++], command);
    sampler_begin(&brood->sampler, command);
    brood->next = broods;
    broods = brood;
}

Brood *brood_find(const char *mark)
{
    Brood *brood = broods;
    while (brood != NULL && strcmp(brood->mark, mark) != 0)
        brood = brood->next;
    return brood;
}

static bool open_another_job(Brood *brood)
{
    const Job *model = &brood->jobs[0];
    if (brood->job_count == MOST_JOBS)
        return false;
    OsProcessPattern *spared = allocated(calloc(model->spared_count + 1, sizeof *spared));
    for (size_t i = 0; i < model->spared_count; i++)
        spared[i] = (OsProcessPattern){model->spared[i].program, model->spared[i].argument};
    int code = job_open(&brood->jobs[brood->job_count++],
                        &(OsCommand){.spared = spared, .spared_count = model->spared_count});
    free(spared);
    return code == 0;
}

/* WSL's server started it, as it did this program. Should there be another server, a living parent
 * that is not ours shows that. */
static bool was_started_by_linux(HANDLE process)
{
    DWORD pid = process_parent(process);
    if (pid == process_parent(GetCurrentProcess()))
        return true;
    HANDLE parent = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, pid);
    bool is_outside =
        parent != NULL && WaitForSingleObject(parent, 0) == WAIT_TIMEOUT && !jobs_hold(parent);
    close_if_open(parent);
    return is_outside;
}

static void adopt(Brood *brood, HANDLE process)
{
    brood->has_seen = true;
    sampler_add(&brood->sampler, process);
    if (brood->first == NULL && process_parent(process) == process_parent(GetCurrentProcess()))
        DuplicateHandle(GetCurrentProcess(), process, GetCurrentProcess(), &brood->first, 0, FALSE,
                        DUPLICATE_SAME_ACCESS);
    for (int i = 0; i < brood->job_count; i++) {
        if (AssignProcessToJobObject(brood->jobs[i].handle, process))
            return;
    }
    if (WaitForSingleObject(process, 0) == WAIT_TIMEOUT && open_another_job(brood))
        AssignProcessToJobObject(brood->jobs[brood->job_count - 1].handle, process);
}

/* The memory of an older process is never read. */
static bool is_candidate(DWORD pid, uint64_t since)
{
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
    FILETIME began;
    FILETIME unused;
    bool is = process != NULL && GetProcessTimes(process, &began, &unused, &unused, &unused) &&
              as_number(began) + YOUTH >= since;
    close_if_open(process);
    return is;
}

static void adopt_if_marked(DWORD pid)
{
    HANDLE process = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ | PROCESS_SET_QUOTA |
                                     PROCESS_TERMINATE | SYNCHRONIZE,
                                 FALSE, pid);
    char *mark = process != NULL && !jobs_hold(process)
                     ? process_variable(process, L"" WSL_MARK_VARIABLE)
                     : NULL;
    Brood *brood = mark != NULL ? brood_find(mark) : NULL;
    if (brood != NULL)
        adopt(brood, process);
    free(mark);
    close_if_open(process);
}

void broods_adopt(bool is_thorough)
{
    static ULONGLONG rest_until;
    static uint64_t last_look = UINT64_MAX;
    static DWORD pids[MOST_PROCESSES];
    if (broods == NULL || (!is_thorough && GetTickCount64() < rest_until))
        return;
    uint64_t since = last_look;
    is_thorough = is_thorough || last_look == UINT64_MAX;
    for (const Brood *brood = broods; is_thorough && brood != NULL; brood = brood->next)
        since = min(since, brood->began);
    last_look = time_now();
    DWORD size = 0;
    K32EnumProcesses(pids, sizeof pids, &size);
    for (size_t i = 0; i < size / sizeof pids[0]; i++) {
        if (is_candidate(pids[i], since))
            adopt_if_marked(pids[i]);
    }
    rest_until = GetTickCount64() + REST_MS;
}

static void count(HANDLE process, const char *name, void *data)
{
    (void)name;
    Census *census = data;
    PROCESS_MEMORY_COUNTERS memory = {0};
    K32GetProcessMemoryInfo(process, &memory, sizeof memory);
    census->private_bytes += (int64_t)memory.PagefileUsage;
    census->started_by_linux += was_started_by_linux(process);
}

void brood_describe(Brood *brood, WslReply *reply)
{
    Census census = {0};
    OsExit *exit = &brood->exit;
    exit->cpu_us = 0;
    for (const Job *job = brood->jobs; job < brood->jobs + brood->job_count; job++) {
        brood->sampler.next_look = 0;
        if (sampler_is_over_limit(&brood->sampler, job, exit))
            exit->over_memory_limit = true;
        reply->alive += job_visit(job, count, &census);
        exit->cpu_us += job_cpu_us(job);
    }
    /* A job's own peak lacks the other jobs, and perhaps what was taken before the adoption. */
    int64_t *tree = &exit->peak_bytes[OS_MEMORY_TREE];
    *tree = max(*tree, max(census.private_bytes, exit->peak_bytes[OS_MEMORY_PRIVATE]));
    DWORD status;
    if (brood->first != NULL && WaitForSingleObject(brood->first, 0) == WAIT_OBJECT_0 &&
        GetExitCodeProcess(brood->first, &status)) {
        exit->kind = OS_EXITED;
        exit->code = (int)status;
    }
    reply->has_seen = brood->has_seen;
    reply->are_orphans = reply->alive > 0 && census.started_by_linux == 0;
    reply->exit = *exit;
}

static void name_leftover(HANDLE process, const char *name, void *exit)
{
    leftovers_add(exit, name, (long)GetProcessId(process));
}

void brood_kill(Brood *brood, bool are_leftovers)
{
    for (const Job *job = brood->jobs; job < brood->jobs + brood->job_count; job++) {
        if (are_leftovers)
            job_visit(job, name_leftover, &brood->exit);
        job_kill(job);
    }
}

void brood_close(Brood *brood)
{
    Brood **link = &broods;
    while (*link != brood)
        link = &(*link)->next;
    *link = brood->next;
    for (int i = 0; i < brood->job_count; i++)
        job_close(&brood->jobs[i]);
    sampler_end(&brood->sampler);
    close_if_open(brood->first);
    free(brood);
}

void broods_close(void)
{
    while (broods != NULL) {
        brood_kill(broods, false);
        brood_close(broods);
    }
}
