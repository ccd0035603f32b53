/* view.h: a workspace of a suite's own: a private view at the usual path, or a copy at another. */
#ifndef WORKSPACE_VIEW_H
#define WORKSPACE_VIEW_H

#include "os/file.h"
#include "os/view.h"
#include "workspace/rescue.h"
#include "workspace/survey.h"

#include <glib.h>

typedef struct {
    const Bounds *bounds;
    const char *bundle;    /* Stays the real folder. */
    char *const *writable; /* Relative to `bounds->root`; may be NULL. */
    gboolean is_copy;
} ViewRequest;

typedef struct {
    char *top;     /* The workspace as the suite sees it, */
    char *reached; /* and as proctor reaches the same files. */
    char *stack;   /* For the snapshots that are taken in it, and end with it. */
    OsView os;     /* All 0 for a copy. */

    char *real_top;
    char *bundle;
    char *scratch;
    OsFileLock *lock;
    gint64 opened_us;
    Survey *writable; /* NULL if nothing is. */
} View;

View *view_open(const ViewRequest *request, GError **error);
/* Brings the changes under the `writable` patterns to the real workspace. What that deletes, and
 * what was also changed there meanwhile, goes to `rescue`. */
gboolean view_keep_writable(View *view, Rescue *rescue, GError **error);
/* Everything else that was written in it is gone. Accepts NULL. */
void view_close(View *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_close)

/* The path, or glob, by which proctor reaches what a suite in `view` knows as `path`. A NULL view
 * gives a copy. */
char *view_reach(const View *view, const char *path);

/* Removes what killed runs left of their views. */
void view_sweep(void);

/* Marks a scratch folder as in use, until the lock is released. */
gboolean view_lock_scratch(const char *scratch, OsFileLock **lock, GError **error);
/* Removes the folders so marked, with `prefix` in `parent`, that are in use no more. */
void view_sweep_scratch(const char *parent, const char *prefix);

#endif
