/* family.h: the descendants of this process, at one moment. Every signal that
 * proctor sends to a command's processes goes through here. Private to os/. */
#ifndef OS_POSIX_FAMILY_H
#define OS_POSIX_FAMILY_H

#include "os/posix/process.h"
#include "os/scope.h"

#include <sys/types.h>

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

/* Whether this process has any child, dead or alive. */
bool family_exists(void);

void family_signal(const Family *family, int signal_number);
/* SIGTERM, and SIGCONT so that the stopped ones see it. */
void family_ask_to_end(const Family *family);
/* SIGKILL. No child may be reaped between family_find() and this. `own_group` is 0, or a process
 * group that was made for the family. Repeat until the family is empty. */
void family_kill(const Family *family, pid_t own_group);

bool process_matches(const Process *process, const OsProcessPattern *patterns, size_t count);

#endif
