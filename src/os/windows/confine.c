#include "os/confine.h"

#include "os/load.h"

#include <windows.h>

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
