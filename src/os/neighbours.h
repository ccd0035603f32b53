/* neighbours.h: looks at the machine's other processes. Nothing here signals one. */
#ifndef OS_NEIGHBOURS_H
#define OS_NEIGHBOURS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    long pid;
    /* Its executable, what it was started as, and the script that the system started it for. Each
     * is a path or a name, and empty if unknown. */
    const char *names[3];
    const char *arguments; /* Those after the first, each ending in NUL. */
    size_t arguments_length;
    long parent; /* 0 if unknown. */
} OsNeighbour;

/* Visits each process that this user can see, until `visit` returns false. Any thread. */
typedef bool (*OsNeighbourVisitor)(const OsNeighbour *neighbour, void *data);
void os_neighbours_visit(OsNeighbourVisitor visit, void *data);

/* Whether it still runs, and is neither this process, an ancestor nor a descendant. */
bool os_neighbour_is_foreign(long pid);

/* Whether some process has locked the file, in any of the system's ways. */
bool os_neighbour_locks_file(const char *path);

long os_own_pid(void);

#endif
