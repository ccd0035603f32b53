#include "os/leftovers.h"

#include <stdio.h>
#include <string.h>

void leftovers_add(OsExit *exit, const char *name, long pid)
{
    exit->leftover_count++;
    size_t used = strlen(exit->leftovers);
    char *end = exit->leftovers + used;
    size_t room = sizeof exit->leftovers - used;
    if ((size_t)snprintf(end, room, "%s%s (pid %ld)", used > 0 ? ", " : "", name, pid) >= room)
        *end = '\0';
}
