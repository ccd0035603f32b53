/* Windows has no private mounts, so nothing is confined there. */
#include "os/confine.h"

#include "os/load.h"

#include <errno.h>
#include <windows.h>

int os_confine(const OsConfinement *plan, const char **what)
{
    (void)plan;
    *what = "private mounts";
    return ENOSYS;
}

int64_t os_confine_room_used(const char *room)
{
    (void)room;
    return 0;
}

const char *os_confine_scratch(void)
{
    return NULL;
}

bool os_has_mount_inside(const char *folder)
{
    (void)folder;
    return false;
}

const char *os_own_program(void)
{
    static char path[4 * MAX_PATH];
    wchar_t wide[MAX_PATH];
    if (path[0] == '\0' && GetModuleFileNameW(NULL, wide, MAX_PATH) > 0)
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, sizeof path, NULL, NULL);
    return path;
}

bool os_load_measure(OsLoad *load)
{
    *load = (OsLoad){.is_busy = true};
    return false;
}

void os_load_kill(void)
{
}
