/* view.h: a private, writable view of some folders at their usual paths. Commands that run in a
 * view share it, and nothing that they do to those folders reaches the real ones. */
#ifndef OS_VIEW_H
#define OS_VIEW_H

#include <stdbool.h>
#include <stddef.h>

/* Plain data, so that an OsCommand can carry it. All 0 is no view. */
typedef struct {
    int owner; /* The process that holds the handles. */
    int users, mounts, root;
} OsView;

/* Paths are absolute, with no link in them. */
typedef struct {
    const char *const *folders; /* Ends in NULL. None lies in another. */
    const char *passage;        /* NULL, or a folder in the first one that stays the real one. */
    const char *scratch;        /* An empty folder outside them all, for what is written. */
    bool in_memory;             /* In the view, `scratch` is a file system of its own. */
} OsViewPlan;

/* Gives 0, or an errno value: EXDEV if a file system is mounted inside one of the folders, which
 * the view could not show. Any thread. */
int os_view_open(const OsViewPlan *plan, OsView *view);
/* What to put before an absolute path, for this process and its children to reach into the view. */
void os_view_prefix(const OsView *view, char *prefix, size_t size);
/* Once no command runs in it. The scratch folder is the caller's to remove. */
void os_view_close(OsView *view);

#endif
