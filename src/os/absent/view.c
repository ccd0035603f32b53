/* For systems with no private mounts. */
#include "os/view.h"

#include <errno.h>

int os_view_open(const OsViewPlan *plan, OsView *view)
{
    (void)plan;
    (void)view;
    return ENOSYS;
}

void os_view_prefix(const OsView *view, char *prefix, size_t size)
{
    (void)view;
    (void)size;
    prefix[0] = '\0';
}

void os_view_close(OsView *view)
{
    (void)view;
}
