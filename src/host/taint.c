#include "host/taint.h"

#include "base/diag.h"

#include <glib/gstdio.h>

static char *mark_of(const char *root)
{
    return g_build_filename(root, ".proctor", "builds", "mutated", NULL);
}

OsFileLock *taint_begin(const char *root, GError **error)
{
    g_autofree char *mark = mark_of(root);
    OsFileLock *lock = NULL;
    int code = os_file_lock_try(mark, &lock);
    if (code != 0) {
        diag_set_errno(error, code, "cannot create %s", mark);
        diag_next(error, "check its folder's rights, or leave out --in-place");
    }
    return lock;
}

void taint_end(const char *root, OsFileLock *lock)
{
    os_file_lock_release(lock);
    g_autofree char *mark = mark_of(root);
    (void)g_unlink(mark);
}

gboolean taint_is_set(const char *root)
{
    g_autofree char *mark = mark_of(root);
    return g_file_test(mark, G_FILE_TEST_EXISTS);
}

void taint_clear(const char *root)
{
    g_autofree char *mark = mark_of(root);
    if (taint_is_set(root) && !os_file_lock_is_held(mark))
        (void)g_unlink(mark);
}
