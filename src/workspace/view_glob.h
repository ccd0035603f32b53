/* view_glob.h: finds what a suite wrote in its view by a glob. */
#ifndef WORKSPACE_VIEW_GLOB_H
#define WORKSPACE_VIEW_GLOB_H

#include "workspace/view.h"

/* As view_reach(), for an absolute glob. Links in it may lead to names that need escaping. */
char *view_reach_glob(const View *view, const char *pattern);

#endif
