#include "os/windows/job.h"

#include "os/windows/process.h"

#include <winternl.h>

NTSTATUS NTAPI NtSuspendProcess(HANDLE process);
NTSTATUS NTAPI NtResumeProcess(HANDLE process);

enum {
    MEMBER_LIMIT = 4096,
};

typedef struct {
    HANDLE handle; /* Keeps the id from being reused. */
    DWORD pid, parent;
    char *name;
    bool spared;
} Member;

static SRWLOCK open_jobs_lock = SRWLOCK_INIT;
static Job *open_jobs;
static int64_t closed_jobs_cpu_us;

static bool set_limits(HANDLE job, DWORD flags)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags = flags};
    return SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

int job_open(Job *job, const OsCommand *command)
{
    *job = (Job){.spared = allocated(calloc(command->spared_count + 1, sizeof *job->spared))};
    for (; job->spared_count < command->spared_count; job->spared_count++) {
        const OsProcessPattern *pattern = &command->spared[job->spared_count];
        job->spared[job->spared_count] =
            (Server){joined(pattern->program, NULL), joined(pattern->argument, NULL)};
    }
    job->handle = CreateJobObjectW(NULL, NULL);
    if (job->handle == NULL)
        return errno_of_last_error();
    AcquireSRWLockExclusive(&open_jobs_lock);
    job->next = open_jobs;
    open_jobs = job;
    ReleaseSRWLockExclusive(&open_jobs_lock);
    /* The second flag: a crash must end the process, not open a dialog. */
    DWORD flags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    return code_of(set_limits(job->handle, flags));
}

void job_let_go(const Job *job)
{
    set_limits(job->handle, 0);
}

void job_close(Job *job)
{
    if (job->handle != NULL) {
        if (job->spared_count > 0 && job_visit(job, NULL, NULL) == 0)
            job_let_go(job);
        AcquireSRWLockExclusive(&open_jobs_lock);
        Job **link = &open_jobs;
        while (*link != job)
            link = &(*link)->next;
        *link = job->next;
        closed_jobs_cpu_us += job_cpu_us(job);
        ReleaseSRWLockExclusive(&open_jobs_lock);
        CloseHandle(job->handle);
    }
    for (size_t i = 0; i < job->spared_count; i++) {
        free(job->spared[i].program);
        free(job->spared[i].argument);
    }
    free(job->spared);
    *job = (Job){0};
}

static bool holds(const Job *job, HANDLE process)
{
    BOOL is_inside = FALSE;
    return IsProcessInJob(process, job->handle, &is_inside) && is_inside;
}

bool jobs_hold(HANDLE process)
{
    AcquireSRWLockShared(&open_jobs_lock);
    const Job *job = open_jobs;
    while (job != NULL && !holds(job, process))
        job = job->next;
    ReleaseSRWLockShared(&open_jobs_lock);
    return job != NULL;
}

int64_t jobs_visit(void (*visit)(const Job *job, void *data), void *data)
{
    AcquireSRWLockShared(&open_jobs_lock);
    for (const Job *job = open_jobs; job != NULL; job = job->next)
        visit(job, data);
    int64_t cpu_us = closed_jobs_cpu_us;
    ReleaseSRWLockShared(&open_jobs_lock);
    return cpu_us;
}

static bool has_argument(const Member *member, const char *part)
{
    Text arguments = process_arguments(member->handle);
    size_t part_length = strlen(part);
    bool found = false;
    for (size_t at = 0, length; at < arguments.length && !found; at += length + 1) {
        const char *word = arguments.bytes + at;
        length = strlen(word);
        found = length >= part_length && (strncmp(word, part, part_length) == 0 ||
                                          strcmp(word + length - part_length, part) == 0);
    }
    free(arguments.bytes);
    return found;
}

static bool is_server(const Job *job, const Member *member)
{
    for (const Server *server = job->spared; server < job->spared + job->spared_count; server++) {
        if (_stricmp(member->name, server->program) == 0 &&
            (server->argument == NULL || has_argument(member, server->argument)))
            return true;
    }
    return false;
}

static char *name_of(HANDLE process)
{
    char *path = process_path(process);
    const char *slash = strrchr(path, '/');
    char *name = joined(slash != NULL ? slash + 1 : path, NULL);
    free(path);
    char *suffix = strrchr(name, '.');
    if (suffix != NULL && _stricmp(suffix, ".exe") == 0)
        *suffix = '\0';
    return name;
}

/* Windows's own helpers, and the compiler's, which outlive whoever needed them first. */
static bool is_shared_helper(const char *name)
{
    return _stricmp(name, "conhost") == 0 || _stricmp(name, "mspdbsrv") == 0 ||
           _stricmp(name, "vctip") == 0;
}

static bool member_open(const Job *job, DWORD pid, Member *member)
{
    HANDLE process = OpenProcess(PROCESS_ALL_ACCESS, FALSE, pid);
    /* Some programs close themselves to debuggers. */
    if (process == NULL)
        process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_TERMINATE | SYNCHRONIZE,
                              FALSE, pid);
    if (process == NULL || !holds(job, process) ||
        WaitForSingleObject(process, 0) != WAIT_TIMEOUT) {
        close_if_open(process);
        return false;
    }
    *member = (Member){process, pid, process_parent(process), name_of(process)};
    member->spared =
        pid != job->leader && (is_shared_helper(member->name) || is_server(job, member));
    return true;
}

static void spare_descendants(Member *members, size_t count, DWORD parent)
{
    for (Member *member = members; member < members + count; member++) {
        if (!member->spared && member->parent == parent) {
            member->spared = true;
            spare_descendants(members, count, member->pid);
        }
    }
}

int job_visit(const Job *job, JobVisitor visit, void *data)
{
    struct {
        JOBOBJECT_BASIC_PROCESS_ID_LIST list;
        ULONG_PTR room[MEMBER_LIMIT];
    } ids = {0};
    QueryInformationJobObject(job->handle, JobObjectBasicProcessIdList, &ids.list, sizeof ids,
                              NULL);
    const ULONG_PTR *pids = ids.list.ProcessIdList;
    Member *members = allocated(calloc(ids.list.NumberOfProcessIdsInList + 1, sizeof *members));
    size_t count = 0;
    for (DWORD i = 0; i < ids.list.NumberOfProcessIdsInList; i++)
        count += member_open(job, (DWORD)pids[i], &members[count]);
    for (size_t i = 0; i < count; i++) {
        if (members[i].spared)
            spare_descendants(members, count, members[i].pid);
    }

    int visited = 0;
    for (const Member *member = members; member < members + count; member++) {
        if (!member->spared && visit != NULL)
            visit(member->handle, member->name, data);
        visited += !member->spared;
        CloseHandle(member->handle);
        free(member->name);
    }
    free(members);
    return visited;
}

static void kill_member(HANDLE process, const char *name, void *data)
{
    (void)name;
    (void)data;
    TerminateProcess(process, KILLED_STATUS);
}

void job_kill(const Job *job)
{
    if (job->spared_count == 0)
        TerminateJobObject(job->handle, KILLED_STATUS);
    else
        job_visit(job, kill_member, NULL);
}

static void suspend_member(HANDLE process, const char *name, void *data)
{
    (void)name;
    const bool *suspended = data;
    (*suspended ? NtSuspendProcess : NtResumeProcess)(process);
}

void job_suspend(const Job *job, bool suspended)
{
    job_visit(job, suspend_member, &suspended);
}

int64_t job_cpu_us(const Job *job)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION time = {0};
    QueryInformationJobObject(job->handle, JobObjectBasicAccountingInformation, &time, sizeof time,
                              NULL);
    return (time.TotalUserTime.QuadPart + time.TotalKernelTime.QuadPart) / 10;
}
