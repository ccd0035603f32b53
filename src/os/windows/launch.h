/* launch.h: starts Windows processes. Private to os/. Functions give 0, or an errno value. */
#ifndef OS_WINDOWS_LAUNCH_H
#define OS_WINDOWS_LAUNCH_H

#include "os/scope.h"
#include "os/windows/system.h"

enum {
    STREAM_COUNT = 3,
    MOST_GIFTS = 4,
};

typedef struct {
    const wchar_t *program;
    wchar_t *line;
    wchar_t *environment; /* NULL for this process's. */
    const wchar_t *folder;
    DWORD flags;
    /* The process inherits these and no other handle. Any may be NULL. They may be left
     * inheritable. */
    HANDLE streams[STREAM_COUNT];
    HANDLE gifts[MOST_GIFTS];
} Launch;

int launch(const Launch *what, PROCESS_INFORMATION *process);
/* Unless it is attached, the command gets a console of its own that nobody sees. */
int launch_suspended(const OsCommand *command, HANDLE streams[STREAM_COUNT],
                     PROCESS_INFORMATION *process);

#endif
