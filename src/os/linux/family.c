#include "os/linux/family.h"

#include "os/linux/procfs.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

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
    process->own_ticks = (uint64_t)(fields[FIELD_OWN_TICKS] + fields[FIELD_OWN_TICKS + 1]);
    process->reaped_ticks = (uint64_t)(fields[FIELD_REAPED_TICKS] + fields[FIELD_REAPED_TICKS + 1]);
    process->threads = (int)fields[FIELD_THREADS];
    process->only_forked = (fields[FIELD_FLAGS] & FLAG_FORK_NO_EXEC) != 0;
    if (process->state == 'Z' && fields[FIELD_THREADS] > 1)
        process->state = 'S';
    return fields[FIELD_EXIT_SIGNAL] >= 0;
}

static int by_parent(const void *left, const void *right)
{
    const Process *a = left;
    const Process *b = right;
    return a->parent != b->parent ? a->parent - b->parent : a->pid - b->pid;
}

static size_t first_child_of(pid_t parent, const Process *sorted, size_t count)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (sorted[middle].parent < parent)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Reads the processes that `pids` names, and keeps those that descend from this one. */
static Family family_among(const PidList *pids, FamilyExemption is_exempt, const void *data)
{
    Process *all = calloc(pids->count + 1, sizeof *all);
    Family family = {.members = calloc(pids->count + 1, sizeof *all)};
    if (all == NULL || family.members == NULL) {
        free(all);
        return family;
    }
    const Process self = {.pid = getpid()};
    size_t count = 0;
    for (size_t i = 0; i < pids->count; i++)
        count += pids->pids[i] != self.pid && process_read(pids->pids[i], &all[count]);
    qsort(all, count, sizeof *all, by_parent);

    for (size_t next = 0; next <= family.count; next++) {
        const Process *parent = next == 0 ? &self : &family.members[next - 1];
        for (size_t i = first_child_of(parent->pid, all, count);
             i < count && all[i].parent == parent->pid; i++) {
            /* Older than its parent: the parent's pid was reused while we were reading. */
            if (all[i].started < parent->started)
                continue;
            if (is_exempt(&all[i], data))
                family.some_exempt = true;
            else
                family.members[family.count++] = all[i];
        }
    }
    free(all);
    return family;
}

Family family_find(FamilyExemption is_exempt, const void *data)
{
    PidList pids = procfs_list();
    Family family = family_among(&pids, is_exempt, data);
    free(pids.pids);
    return family;
}

Family family_find_again(const Family *known, pid_t after, pid_t last, FamilyExemption is_exempt,
                         const void *data)
{
    PidList pids = {.pids = calloc(known->count + (size_t)(last - after) + 1, sizeof(pid_t))};
    if (pids.pids == NULL)
        return (Family){0};
    for (size_t i = 0; i < known->count; i++) {
        if (known->members[i].pid <= after || known->members[i].pid > last)
            pids.pids[pids.count++] = known->members[i].pid;
    }
    for (pid_t pid = after + 1; pid <= last; pid++)
        pids.pids[pids.count++] = pid;
    Family family = family_among(&pids, is_exempt, data);
    free(pids.pids);
    return family;
}

void family_clear(Family *family)
{
    free(family->members);
    *family = (Family){0};
}

bool family_exists(void)
{
    siginfo_t child;
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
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

void family_signal(const Family *family, int signal_number)
{
    /* Parents are stopped first and continued last, so that none sees its child stopped. */
    for (size_t i = 0; i < family->count; i++) {
        size_t index = signal_number == SIGCONT ? family->count - 1 - i : i;
        process_signal(&family->members[index], signal_number);
    }
}

void family_ask_to_end(const Family *family)
{
    family_signal(family, SIGTERM);
    family_signal(family, SIGCONT);
}

void family_kill(const Family *family, pid_t own_group)
{
    /* Only a signal to a whole group outruns processes that fork faster than /proc can be read.
     * An unreaped child keeps its group's id from being reused, and a session other than ours was
     * made by a descendant, so it holds no stranger. */
    pid_t self = getpid();
    pid_t own_session = getsid(0);
    pid_t last_killed = 0;
    for (size_t i = 0; i < family->count && !family->some_exempt; i++) {
        const Process *member = &family->members[i];
        bool ours = member->session != own_session || member->group == own_group;
        if (member->parent == self && ours && member->group > 1 && member->group != last_killed) {
            (void)kill(-member->group, SIGKILL);
            last_killed = member->group;
        }
    }
    family_signal(family, SIGKILL);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

static bool starts_or_ends_with(const char *word, const char *part)
{
    size_t length = strlen(word);
    size_t part_length = strlen(part);
    return length >= part_length &&
           (memcmp(word, part, part_length) == 0 || strcmp(word + length - part_length, part) == 0);
}

static bool has_argument(const char *words, size_t length, const char *part)
{
    for (size_t at = strlen(words) + 1; at < length; at += strlen(words + at) + 1) {
        if (starts_or_ends_with(words + at, part))
            return true;
    }
    return false;
}

bool process_matches(const Process *process, const OsProcessPattern *patterns, size_t count)
{
    if (count == 0)
        return false;
    char words[128 * 1024]; /* A JVM's class path comes before its main class. */
    size_t length = procfs_read(process->pid, "cmdline", words, sizeof words);
    char link[64];
    char executable[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/%d/exe", process->pid);
    if (readlink(link, executable, sizeof executable - 1) < 0 && length == 0)
        return false;

    for (size_t i = 0; i < count; i++) {
        const char *program = patterns[i].program;
        /* The three differ for a link such as python3, and for a script. */
        bool named = strcmp(base_name(executable), program) == 0 ||
                     strcmp(base_name(words), program) == 0 || strcmp(process->name, program) == 0;
        if (named &&
            (patterns[i].argument == NULL || has_argument(words, length, patterns[i].argument)))
            return true;
    }
    return false;
}
