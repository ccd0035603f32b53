#include "os/neighbours.h"

#include "os/file.h"
#include "os/windows/job.h"
#include "os/windows/process.h"

#include <tlhelp32.h>

enum {
    DEEPEST_DESCENT = 4096,
};

/* Another user's process shows its name alone. */
static HANDLE open_to_look(DWORD pid)
{
    DWORD access = PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE;
    HANDLE process = OpenProcess(access | PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, pid);
    return process != NULL ? process : OpenProcess(access, FALSE, pid);
}

void os_neighbours_visit(OsNeighbourVisitor visit, void *data)
{
    HANDLE list = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    for (bool goes_on = Process32FirstW(list, &entry); goes_on;) {
        HANDLE process = open_to_look(entry.th32ProcessID);
        char *name = narrow_text(entry.szExeFile, -1);
        char *path = process_path(process);
        Text arguments = process_arguments(process);
        close_if_open(process);
        OsNeighbour neighbour = {(long)entry.th32ProcessID,
                                 {path, name, ""},
                                 arguments.bytes,
                                 arguments.length,
                                 (long)entry.th32ParentProcessID};
        goes_on = visit(&neighbour, data) && Process32NextW(list, &entry);
        free(arguments.bytes);
        free(path);
        free(name);
    }
    close_if_open(list);
}

/* A process that began after its supposed child has only taken the parent's id. */
static bool descends(DWORD pid, DWORD ancestor)
{
    FILETIME child_began = {MAXDWORD, MAXLONG};
    for (int depth = 0; depth < DEEPEST_DESCENT; depth++) {
        HANDLE process = open_to_look(pid);
        FILETIME began;
        FILETIME unused;
        bool is_older = process != NULL &&
                        GetProcessTimes(process, &began, &unused, &unused, &unused) &&
                        CompareFileTime(&began, &child_began) <= 0;
        DWORD parent = is_older ? process_parent(process) : 0;
        close_if_open(process);
        if (!is_older || pid == ancestor)
            return is_older;
        child_began = began;
        pid = parent;
    }
    return false;
}

bool os_neighbour_is_foreign(long pid)
{
    HANDLE process = open_to_look((DWORD)pid);
    bool runs_elsewhere =
        process != NULL ? !jobs_hold(process) && WaitForSingleObject(process, 0) == WAIT_TIMEOUT
                        : GetLastError() == ERROR_ACCESS_DENIED;
    close_if_open(process);
    return runs_elsewhere && !descends((DWORD)pid, GetCurrentProcessId()) &&
           !descends(GetCurrentProcessId(), (DWORD)pid);
}

/* Here the usual way is to keep it open, and not to share it. */
bool os_neighbour_locks_file(const char *path)
{
    wchar_t *wide = wide_path(path);
    HANDLE file =
        CreateFileW(wide, GENERIC_READ | GENERIC_WRITE, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    bool is_locked = code_of(file != INVALID_HANDLE_VALUE) == EBUSY;
    close_if_open(file);
    free(wide);
    return is_locked || os_file_lock_is_held(path);
}

long os_own_pid(void)
{
    return (long)GetCurrentProcessId();
}
