/* view.h: how a command that is being started enters a view. Private to os/. */
#ifndef OS_LINUX_VIEW_H
#define OS_LINUX_VIEW_H

#include "os/view.h"

/* Gives 0 or an errno value, and allocates nothing. The working folder becomes the root. */
int view_enter(const OsView *view);

#endif
