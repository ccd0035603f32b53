#include "os/terminal.h"

#include "os/windows/keeper.h"
#include "os/windows/streams.h"

BYTE *NTAPI RtlGetCurrentPeb(void);

enum {
    PROCESS_FLAGS_AT = 3,
    KNOWS_LONG_PATHS = 0x80,
};

/* A wildcard in an argument is for proctor, not for the C runtime. */
int _dowildcard = 0;

/* The manifest's longPathAware sets this bit only where an administrator has allowed long paths.
 * Go's runtime sets it like this for every program. */
static void allow_long_paths(void)
{
    RtlGetCurrentPeb()[PROCESS_FLAGS_AT] |= KNOWS_LONG_PATHS;
}

void os_terminal_prepare(void)
{
    allow_long_paths();
    /* Commands inherit it: a missing DLL or an empty drive must not open a dialog. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    keeper_prepare();
    streams_prepare();
}

int os_terminal_width(OsStream stream)
{
    int width = stream_width(stream);
    return width > 0 ? width : keeper_front_width(stream);
}
