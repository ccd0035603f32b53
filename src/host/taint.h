/* taint.h: a mark that a project's build output may be a mutant's, after edits in place. */
#ifndef HOST_TAINT_H
#define HOST_TAINT_H

#include "os/file.h"

#include <glib.h>

/* Sets the mark, which outlasts the process. While the lock is held, no build takes it away. */
OsFileLock *taint_begin(const char *root, GError **error);
/* The output is sound again. Takes `lock`. */
void taint_end(const char *root, OsFileLock *lock);

gboolean taint_is_set(const char *root);
/* Everything was built from the present source. */
void taint_clear(const char *root);

#endif
