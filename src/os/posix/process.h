/* process.h: the machine's processes, as each system shows them. Private to os/. */
#ifndef OS_POSIX_PROCESS_H
#define OS_POSIX_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t pid, parent, group, session;
    uint64_t started; /* In the system's own unit. With the pid, it identifies the process. */
    char state;       /* As ps shows it, but 'Z' only once every thread is gone. */
    uint64_t faults;  /* Page faults so far. */
    int64_t own_us, reaped_us; /* CPU time: its own, and that of children it has reaped. */
    int threads;
    bool only_forked; /* It still runs its parent's program. */
    char name[16];
} Process;

typedef struct {
    pid_t *pids; /* The caller frees it. */
    size_t count;
} PidList;

PidList process_list(void);
/* May leave out those that cannot descend from this one. */
PidList process_list_candidates(void);

/* False if there is no such process, as for the id of a thread. An orphan's parent is the process
 * that adopted it. */
bool process_read(pid_t pid, Process *process);
/* Its arguments, each ending in NUL, as far as they fit. Gives their length: 0 if it is gone. */
size_t process_words(pid_t pid, char *words, size_t size);
/* Empty if that is not known. */
void process_executable(pid_t pid, char *path, size_t size);
/* Resident, without mapped files. */
int64_t process_private_bytes(pid_t pid);
/* Whether any of its threads runs, or waits only for a processor or the disk. */
bool process_is_at_work(const Process *process);

/* Does nothing if the pid has since passed to another process. */
void process_signal(const Process *process, int signal_number);

/* Makes this process the parent of its descendants' orphans. */
void process_adopt_orphans(void);
/* Whether it has adopted a process that wait() does not know of. */
bool process_has_wards(void);

#endif
