/* names.h: what macOS spells otherwise, or lacks. Include os/posix/system.h. Private to os/. */
#ifndef OS_DARWIN_NAMES_H
#define OS_DARWIN_NAMES_H

#include <errno.h>
#include <fcntl.h>

#define WAIT_FOR_ANY_KIND 0
#define RECEIVE_PRIVATELY 0
/* Another thread may be between making a descriptor and marking it. */
#define SPAWN_PRIVATELY POSIX_SPAWN_CLOEXEC_DEFAULT
#define RESIDENT_UNIT 1

#define st_mtim st_mtimespec
#define st_ctim st_ctimespec

/* The kernel had these for years before the headers did. */
#ifndef F_OFD_SETLK
#define F_OFD_SETLK 90
#define F_OFD_GETLK 92
#endif

#define TEMP_FAILURE_RETRY(call)               \
    __extension__({                            \
        long outcome;                          \
        do                                     \
            outcome = (call);                  \
        while (outcome < 0 && errno == EINTR); \
        outcome;                               \
    })

extern char **environ;

#endif
