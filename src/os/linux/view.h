/* view.h: entering a view, and the steps that a confinement shares. Private to os/. */
#ifndef OS_LINUX_VIEW_H
#define OS_LINUX_VIEW_H

#include "os/view.h"

/* Gives 0 or an errno value, and allocates nothing. The working folder becomes the root. */
int view_enter(const OsView *view);

/* Each gives 0 or an errno value. The first leaves this process with mounts of its own. */
int view_leave_namespace(bool *privileged);
/* Mounts an overlay on `folder`, whose upper layer is "upperPLACE" in the working folder. `between`
 * has open folders that go between the two, from the top, and ends with -1. `inner` is NULL, or as
 * in OsConfinement. */
int view_cover(const char *folder, const int *between, size_t place, bool privileged,
               const char *const *inner);
/* Before that: shows what the overlay will start from, as "firstPLACE" in the working folder. */
int view_mirror(const char *folder, const int *between, size_t place, bool privileged);
int view_write_setting(const char *path, const char *text);

bool view_hides_a_mount(const char *const *folders);

#endif
