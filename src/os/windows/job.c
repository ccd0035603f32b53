#include "os/windows/job.h"

#include "os/windows/launch.h"

#include <shellapi.h>
#include <stdlib.h>
#include <wchar.h>
#include <winternl.h>

NTSTATUS NTAPI NtSuspendProcess(HANDLE process);
NTSTATUS NTAPI NtResumeProcess(HANDLE process);

enum {
    MEMBER_LIMIT = 4096,
    KILLED_STATUS = 1,
};

typedef struct {
    HANDLE handle; /* Keeps the id from being reused. */
    PROCESS_BASIC_INFORMATION facts;
    wchar_t name[MAX_PATH];
    bool spared;
} Member;

static bool set_limits(HANDLE job, DWORD flags)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags = flags};
    return SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

int job_open(Job *job, const OsCommand *command)
{
    *job = (Job){.spared = calloc(command->spared_count + 1, sizeof *job->spared)};
    for (; job->spared != NULL && job->spared_count < command->spared_count; job->spared_count++) {
        const OsProcessPattern *pattern = &command->spared[job->spared_count];
        job->spared[job->spared_count] = (Server){
            wide_text(pattern->program),
            pattern->argument != NULL ? wide_text(pattern->argument) : NULL,
        };
    }
    job->handle = CreateJobObjectW(NULL, NULL);
    /* The second flag: a crash must end the process, not open a dialog. */
    DWORD flags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    return job->handle != NULL && set_limits(job->handle, flags) ? 0 : errno_of_last_error();
}

void job_close(Job *job)
{
    if (job->handle != NULL) {
        if (job->spared_count > 0 && job_visit(job, NULL, NULL) == 0)
            set_limits(job->handle, 0);
        CloseHandle(job->handle);
    }
    for (size_t i = 0; i < job->spared_count; i++) {
        free(job->spared[i].program);
        free(job->spared[i].argument);
    }
    free(job->spared);
    *job = (Job){0};
}

/* The caller frees it. Gives NULL if the process is going away. */
static wchar_t *read_command_line(const Member *member)
{
    PEB block;
    RTL_USER_PROCESS_PARAMETERS parameters;
    HANDLE process = member->handle;
    if (!ReadProcessMemory(process, member->facts.PebBaseAddress, &block, sizeof block, NULL) ||
        !ReadProcessMemory(process, block.ProcessParameters, &parameters, sizeof parameters, NULL))
        return NULL;
    const UNICODE_STRING *remote = &parameters.CommandLine;
    wchar_t *line = calloc(remote->Length + sizeof *line, 1);
    if (line != NULL && ReadProcessMemory(process, remote->Buffer, line, remote->Length, NULL))
        return line;
    free(line);
    return NULL;
}

static bool has_argument(const Member *member, const wchar_t *part)
{
    wchar_t *line = read_command_line(member);
    int count = 0;
    wchar_t **words = line != NULL ? CommandLineToArgvW(line, &count) : NULL;
    size_t part_length = wcslen(part);
    bool found = false;
    for (int i = 1; words != NULL && i < count && !found; i++) {
        size_t length = wcslen(words[i]);
        found = length >= part_length && (wcsncmp(words[i], part, part_length) == 0 ||
                                          wcscmp(words[i] + length - part_length, part) == 0);
    }
    LocalFree(words);
    free(line);
    return found;
}

static bool is_server(const Job *job, const Member *member)
{
    for (const Server *server = job->spared; server < job->spared + job->spared_count; server++) {
        if (_wcsicmp(member->name, server->program) == 0 &&
            (server->argument == NULL || has_argument(member, server->argument)))
            return true;
    }
    return false;
}

static void read_name(Member *member)
{
    wchar_t path[4 * MAX_PATH] = L"";
    DWORD size = 4 * MAX_PATH;
    QueryFullProcessImageNameW(member->handle, 0, path, &size);
    const wchar_t *slash = wcsrchr(path, L'\\');
    lstrcpynW(member->name, slash != NULL ? slash + 1 : path, MAX_PATH);
    wchar_t *suffix = wcsrchr(member->name, L'.');
    if (suffix != NULL && _wcsicmp(suffix, L".exe") == 0)
        *suffix = L'\0';
}

static bool member_open(const Job *job, DWORD pid, Member *member)
{
    *member = (Member){.handle = OpenProcess(PROCESS_ALL_ACCESS, FALSE, pid)};
    if (member->handle == NULL)
        return false;
    BOOL ours = FALSE;
    if (!IsProcessInJob(member->handle, job->handle, &ours) || !ours ||
        WaitForSingleObject(member->handle, 0) != WAIT_TIMEOUT) {
        CloseHandle(member->handle);
        return false;
    }
    NtQueryInformationProcess(member->handle, ProcessBasicInformation, &member->facts,
                              sizeof member->facts, NULL);
    read_name(member);
    /* A console's host leaves by itself, with the last process that uses it. */
    member->spared =
        _wcsicmp(member->name, L"conhost") == 0 || (pid != job->leader && is_server(job, member));
    return true;
}

static void spare_descendants(Member *members, size_t count, ULONG_PTR parent)
{
    for (Member *member = members; member < members + count; member++) {
        if (!member->spared && member->facts.InheritedFromUniqueProcessId == parent) {
            member->spared = true;
            spare_descendants(members, count, member->facts.UniqueProcessId);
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
    Member *members = calloc(ids.list.NumberOfProcessIdsInList + 1, sizeof *members);
    if (members == NULL)
        abort();
    size_t count = 0;
    for (DWORD i = 0; i < ids.list.NumberOfProcessIdsInList; i++)
        count += member_open(job, (DWORD)pids[i], &members[count]);
    for (size_t i = 0; i < count; i++) {
        if (members[i].spared)
            spare_descendants(members, count, members[i].facts.UniqueProcessId);
    }

    int visited = 0;
    for (const Member *member = members; member < members + count; member++) {
        char name[3 * MAX_PATH];
        WideCharToMultiByte(CP_UTF8, 0, member->name, -1, name, sizeof name, NULL, NULL);
        if (!member->spared && visit != NULL)
            visit(member->handle, name, data);
        visited += !member->spared;
        CloseHandle(member->handle);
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

void job_measure(const Job *job, OsExit *exit)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION time = {0};
    QueryInformationJobObject(job->handle, JobObjectBasicAccountingInformation, &time, sizeof time,
                              NULL);
    exit->cpu_us = (time.TotalUserTime.QuadPart + time.TotalKernelTime.QuadPart) / 10;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION memory = {0};
    QueryInformationJobObject(job->handle, JobObjectExtendedLimitInformation, &memory,
                              sizeof memory, NULL);
    /* A job counts committed memory, and nothing resident. */
    exit->peak_bytes[OS_MEMORY_PRIVATE] = (int64_t)memory.PeakProcessMemoryUsed;
}
