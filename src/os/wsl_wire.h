/* wsl_wire.h: what proctor under WSL and its agent, `proctor.exe --serve-wsl`, say to each other on
 * the agent's standard streams. Both run on one processor, and these structures have one layout on
 * both systems. The agent speaks first, with WSL_GREETING. At the end of its input it kills all
 * that it has adopted, and exits. */
#ifndef OS_WSL_WIRE_H
#define OS_WSL_WIRE_H

#include "os/scope.h"

#define WSL_AGENT_WORD "--serve-wsl"
#define WSL_GREETING "proctor wsl 001\n"
/* A step's Windows processes inherit this, with a value that no other process has. */
#define WSL_MARK_VARIABLE "PROCTOR_WINDOWS_MARK"

enum {
    WSL_MARK_SIZE = 40,
    WSL_LONGEST_TEXT = 16 << 20,
};

typedef enum {
    WSL_BEGIN, /* `value` is the memory limit. The text is a program and an argument for each build
                * server. */
    WSL_LOOK,  /* With a `value`, no process that runs now is overlooked. */
    WSL_KILL,  /* With a `value`, those that run are named as leftovers. */
    WSL_CLOSE,
    /* The reply's text has, for each process of Windows: its id, path, name and count of arguments,
     * and then those. */
    WSL_LIST,
    WSL_ASK_FOREIGN, /* `value` is a process. The reply's `alive` is 1 if it is foreign. */
} WslRequestKind;

/* Each is followed by `length` bytes of text, as words that end in NUL. */
typedef struct {
    int32_t kind;
    int32_t length;
    int32_t memory_figure;
    int64_t value;
    char mark[WSL_MARK_SIZE];
} WslRequest;

typedef struct {
    int32_t length;
    int32_t has_seen; /* Some process, at some time. */
    int32_t alive;
    int32_t are_orphans; /* Nothing that Linux started is among those alive. */
    OsExit exit;         /* OS_EXITED has the whole status of the first that Linux started. */
} WslReply;

_Static_assert(sizeof(WslRequest) == 64 && sizeof(WslReply) == 336,
               "a new layout needs a new WSL_GREETING");

#endif
