#include "os/posix/process.h"

#include "os/file.h"
#include "os/linux/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LIST_GROWTH = 1024,
};

static bool add_pid(const char *name, OsFileKind kind, void *data)
{
    (void)kind;
    PidList *list = data;
    pid_t pid = (pid_t)strtol(name, NULL, 10);
    if (pid <= 0)
        return true;
    if (list->count % LIST_GROWTH == 0) {
        pid_t *larger = reallocarray(list->pids, list->count + LIST_GROWTH, sizeof *larger);
        if (larger == NULL)
            return false;
        list->pids = larger;
    }
    list->pids[list->count++] = pid;
    return true;
}

PidList process_list(void)
{
    PidList list = {0};
    (void)os_folder_list("/proc", add_pid, &list);
    return list;
}

PidList process_list_candidates(void)
{
    return process_list();
}

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    FIELD_PARENT = 4,
    FIELD_GROUP = 5,
    FIELD_SESSION = 6,
    FIELD_FLAGS = 9,
    FIELD_FAULTS = 10,
    FIELD_OWN_TICKS = 14, /* Each of these two is a pair: user, then system. */
    FIELD_REAPED_TICKS = 16,
    FIELD_THREADS = 20,
    FIELD_STARTED = 22,
    FIELD_EXIT_SIGNAL = 38, /* -1 for a thread, which /proc answers for but does not list. */
};

enum {
    FLAG_FORK_NO_EXEC = 0x40,
};

bool process_read(pid_t pid, Process *process)
{
    char text[1024];
    if (procfs_read(pid, "stat", text, sizeof text) == 0)
        return false;
    /* The name may hold spaces and parentheses itself. */
    const char *name = strchr(text, '(');
    char *rest = strrchr(text, ')');
    if (name == NULL || rest == NULL || strlen(rest) < 4)
        return false;
    *process = (Process){.pid = pid, .state = rest[2]};
    (void)snprintf(process->name, sizeof process->name, "%.*s", (int)(rest - name - 1), name + 1);

    long long fields[FIELD_EXIT_SIGNAL + 1];
    rest += 3;
    for (int field = FIELD_PARENT; field <= FIELD_EXIT_SIGNAL; field++)
        fields[field] = strtoll(rest, &rest, 10);
    process->parent = (pid_t)fields[FIELD_PARENT];
    process->group = (pid_t)fields[FIELD_GROUP];
    process->session = (pid_t)fields[FIELD_SESSION];
    process->started = (uint64_t)fields[FIELD_STARTED];
    process->faults = (uint64_t)fields[FIELD_FAULTS];
    int64_t tick_us = 1000000 / sysconf(_SC_CLK_TCK);
    process->own_us = (fields[FIELD_OWN_TICKS] + fields[FIELD_OWN_TICKS + 1]) * tick_us;
    process->reaped_us = (fields[FIELD_REAPED_TICKS] + fields[FIELD_REAPED_TICKS + 1]) * tick_us;
    process->threads = (int)fields[FIELD_THREADS];
    process->only_forked = (fields[FIELD_FLAGS] & FLAG_FORK_NO_EXEC) != 0;
    if (process->state == 'Z' && fields[FIELD_THREADS] > 1)
        process->state = 'S';
    return fields[FIELD_EXIT_SIGNAL] >= 0;
}

size_t process_words(pid_t pid, char *words, size_t size)
{
    return procfs_read(pid, "cmdline", words, size);
}

void process_executable(pid_t pid, char *path, size_t size)
{
    char link[64];
    (void)snprintf(link, sizeof link, "/proc/%d/exe", pid);
    ssize_t length = readlink(link, path, size - 1);
    path[length > 0 ? length : 0] = '\0';
}

static bool is_at_work(const Process *process)
{
    return process->state == 'R' || process->state == 'D';
}

bool process_is_at_work(const Process *process)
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

int64_t process_private_bytes(pid_t pid)
{
    char text[128] = "";
    (void)procfs_read(pid, "statm", text, sizeof text);
    char *rest = text;
    (void)strtoll(rest, &rest, 10);
    int64_t resident = strtoll(rest, &rest, 10);
    return (resident - strtoll(rest, NULL, 10)) * sysconf(_SC_PAGESIZE);
}

void process_signal(const Process *process, int signal_number)
{
    /* The descriptor pins the process, so what is checked next is what gets the signal. Old
     * kernels and some containers have no such descriptors; there the check alone must do. */
    int handle = (int)syscall(SYS_pidfd_open, process->pid, 0);
    Process now;
    if (process_read(process->pid, &now) && now.started == process->started) {
        if (handle < 0 ||
            (syscall(SYS_pidfd_send_signal, handle, signal_number, NULL, 0) != 0 && errno != ESRCH))
            (void)kill(process->pid, signal_number);
    }
    if (handle >= 0)
        close(handle);
}

void process_adopt_orphans(void)
{
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
}

bool process_has_wards(void)
{
    return false;
}
