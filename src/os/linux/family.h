/* family.h: the descendants of this process, as /proc shows them at one moment. Every signal that
 * proctor sends to a command's processes goes through here. Private to os/. */
#ifndef OS_LINUX_FAMILY_H
#define OS_LINUX_FAMILY_H

#include "os/scope.h"

#include <sys/types.h>

typedef struct {
    pid_t pid, parent, group, session;
    uint64_t started; /* Clock ticks since boot. With the pid, it identifies the process. */
    char state;       /* As ps shows it, but 'Z' only once every thread is gone. */
    uint64_t faults;  /* Page faults so far. */
    uint64_t own_ticks, reaped_ticks; /* CPU time: its own, and that of children it has reaped. */
    int threads;
    bool only_forked; /* It still runs its parent's program. */
    char name[16];
} Process;

/* Says that a process and all below it are to be left alone. */
typedef bool (*FamilyExemption)(const Process *process, const void *data);

typedef struct {
    Process *members; /* Parents come before their children. */
    size_t count;
    bool some_exempt;
} Family;

/* Reads every process of the machine, so ask family_exists() first. Release with family_clear(). */
Family family_find(FamilyExemption is_exempt, const void *data);
/* Cheaper: looks only at the members of `known`, and at the pids in (`after`, `last`]. */
Family family_find_again(const Family *known, pid_t after, pid_t last, FamilyExemption is_exempt,
                         const void *data);
void family_clear(Family *family);

/* Whether this process has any child, dead or alive. One system call. */
bool family_exists(void);

void family_signal(const Family *family, int signal_number);
/* SIGTERM, and SIGCONT so that the stopped ones see it. */
void family_ask_to_end(const Family *family);
/* SIGKILL. No child may be reaped between family_find() and this. `own_group` is 0, or a process
 * group that was made for the family. Repeat until the family is empty. */
void family_kill(const Family *family, pid_t own_group);

/* False if there is no such process, as for the id of a thread. */
bool process_read(pid_t pid, Process *process);
/* Does nothing if the pid has since passed to another process. */
void process_signal(const Process *process, int signal_number);
bool process_matches(const Process *process, const OsProcessPattern *patterns, size_t count);

#endif
