/* For systems with no private mounts, where nothing is confined. */
#include "os/confine.h"

#include <errno.h>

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

bool os_confine_has_orphans(size_t *seen)
{
    *seen = 0;
    return false;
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

const char *os_account_home(void)
{
    return NULL;
}

bool os_confine_is_foreign(const char *path)
{
    (void)path;
    return false;
}
