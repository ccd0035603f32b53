/* faulty_disk.h: the real disk, with the faults that a test cannot bring about: no space, a second
 * file system, death at a given step. test_journal.link sends the calls here. */
#ifndef TESTS_UNIT_FAULTY_DISK_H
#define TESTS_UNIT_FAULTY_DISK_H

#include "os/disk.h"

#include <errno.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DIED_AT_STEP = 9 /* An exit code. */
};

static struct {
    /* The errno value that each call gives, if not 0. */
    int add_name, clone, write, close, chmod, rename, mkdir, set_contents;
    const char *busy_lock; /* The end of the path of a lock that never comes free. */
    OsFileLock *held;      /* Released during the next sleep. */
    guint steps_to_live;   /* 0: for ever. */

    /* What was asked for. Nothing is really flushed or slept, which would take too long. */
    guint flushes, owners_matched;
    gulong slept_us;
} disk;

static int step(int fault)
{
    if (disk.steps_to_live > 0 && --disk.steps_to_live == 0)
        _exit(DIED_AT_STEP);
    if (fault != 0)
        errno = fault;
    return fault;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
#define WRAP(type, name, parameters)                         \
    type __real_##name parameters, __wrap_##name parameters; \
    type __wrap_##name parameters

WRAP(int, os_file_add_name, (const char *existing, const char *path))
{
    return step(disk.add_name) != 0 ? disk.add_name : __real_os_file_add_name(existing, path);
}

WRAP(int, os_file_clone, (const char *from, const char *to))
{
    return step(disk.clone) != 0 ? disk.clone : __real_os_file_clone(from, to);
}

WRAP(int, os_file_write_at, (OsFile file, const char *bytes, size_t length, int64_t offset))
{
    return step(disk.write) != 0 ? disk.write
                                 : __real_os_file_write_at(file, bytes, length, offset);
}

WRAP(int, os_file_close, (OsFile file, bool durable))
{
    disk.flushes += durable;
    g_assert_cmpint(__real_os_file_close(file, false), ==, 0);
    return disk.close;
}

WRAP(int, chmod, (const char *path, mode_t mode))
{
    return step(disk.chmod) != 0 ? -1 : __real_chmod(path, mode);
}

WRAP(int, rename, (const char *from, const char *to))
{
    return step(disk.rename) != 0 ? -1 : __real_rename(from, to);
}

WRAP(int, mkdir, (const char *path, mode_t mode))
{
    return step(access(path, F_OK) != 0 ? disk.mkdir : 0) != 0 ? -1 : __real_mkdir(path, mode);
}

WRAP(int, g_unlink, (const char *path))
{
    step(0);
    return __real_g_unlink(path);
}

WRAP(gboolean, g_file_set_contents_full,
     (const char *path, const char *bytes, gssize length, GFileSetContentsFlags flags, int mode,
      GError **error))
{
    g_assert_cmpint(flags, ==, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE);
    if (step(disk.set_contents) == 0)
        return __real_g_file_set_contents_full(path, bytes, length, 0, mode, error);
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, g_strerror(disk.set_contents));
    return FALSE;
}

WRAP(void, os_file_match_owner_of, (const char *path, const char *folder))
{
    g_autofree char *parent = g_path_get_dirname(path);
    disk.owners_matched += g_str_equal(parent, folder) && g_file_test(path, G_FILE_TEST_EXISTS);
    __real_os_file_match_owner_of(path, folder);
}

WRAP(int, os_file_lock_try, (const char *path, OsFileLock **lock))
{
    if (disk.busy_lock != NULL && g_str_has_suffix(path, disk.busy_lock))
        return EWOULDBLOCK;
    return __real_os_file_lock_try(path, lock);
}

WRAP(void, g_usleep, (gulong microseconds))
{
    /* Where no lock is kept busy, a second wait is one for the process's own lock. */
    g_assert_true(disk.held != NULL || disk.busy_lock != NULL);
    os_file_lock_release(g_steal_pointer(&disk.held));
    disk.slept_us += microseconds;
    g_assert_cmpuint(disk.slept_us, <, 100UL * G_USEC_PER_SEC);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#endif
