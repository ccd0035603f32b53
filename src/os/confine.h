/* confine.h: shuts this process in with all that it will start. Some folders become private views
 * at their usual paths, the rest of the disk is read-only, and no other process can be seen. */
#ifndef OS_CONFINE_H
#define OS_CONFINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Paths are absolute, with no link in them. */
typedef struct {
    const char *const *folders; /* Ends in NULL. None lies in another, or has a mount inside. */
    size_t required;            /* Any after this many stays read-only if it cannot be viewed. */
    /* Ends in NULL. Folders in those, to be written even if those between are another user's. */
    const char *const *inner;
    /* Two folders outside those. What one `keeps` confinement writes is put in `kept`, and the
     * later ones with the same folders start from it. `room` is empty, and stays so outside. */
    const char *kept, *room;
    bool keeps;
    /* 0, or the number of a second layer in `kept`: written on top of the first if it `keeps`, and
     * otherwise started from as well. */
    int layer;
    /* Many runs will follow each other inside. So no port stays taken after its socket is closed,
     * and `room` has "firstN", which shows the N-th folder as it was at the start, beside "upperN",
     * which has an entry for each that has changed since. "shm" there is /dev/shm. */
    bool is_reused;
    int64_t room_bytes; /* The most that may be written, unless it `keeps`. */
    int most_tasks;     /* Processes and threads; 0 is no limit. Not every kernel can hold it. */
    bool own_network;   /* It has only a loopback of its own, and none of the system's sockets. */
} OsConfinement;

/* Call before any thread exists. Gives 0 in a new process, which ends everything inside when it
 * exits; the calling process then exits with the same status. Otherwise gives an errno value, and
 * `*what` (static) names the step. The process is then fit only to report that. */
int os_confine(const OsConfinement *plan, const char **what);

/* Inside: the bytes of `room_bytes` that are taken. */
int64_t os_confine_room_used(const char *room);

/* Inside, with one command running: whether a process has outlived its parent. `*seen` starts as 0,
 * and lets most calls return at once. */
bool os_confine_has_orphans(size_t *seen);

/* A folder on a disk, as a rule outside the home and temporary folders; NULL if there is none. */
const char *os_confine_scratch(void);
/* The home folder in the user's account, which Java prefers to $HOME. Static; NULL if unknown. */
const char *os_account_home(void);
/* Whether a view of this user's could not change it: it has another owner, or another group. */
bool os_confine_is_foreign(const char *path);
bool os_has_mount_inside(const char *folder);

#endif
