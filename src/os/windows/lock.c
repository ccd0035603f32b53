/* A lock on Windows bars reading and writing, so it lies on bytes that no file has. It cannot be
 * asked about, only tried, so there are two: rivals try the first, and onlookers the second. */
#include "os/windows/lock.h"

enum {
    FOR_RIVALS,
    FOR_ONLOOKERS,
};

struct OsFileLock {
    HANDLE file;
};

static OVERLAPPED place_of(DWORD byte)
{
    return (OVERLAPPED){.Offset = byte, .OffsetHigh = 0x7FFFFFFE};
}

static bool lock_byte(HANDLE file, DWORD byte, DWORD flags)
{
    OVERLAPPED place = place_of(byte);
    return LockFileEx(file, flags, 0, 1, 0, &place);
}

static void unlock_byte(HANDLE file, DWORD byte)
{
    OVERLAPPED place = place_of(byte);
    UnlockFileEx(file, 0, 1, 0, &place);
}

int lock_take(HANDLE file, OsFileLock **lock)
{
    if (!lock_byte(file, FOR_RIVALS, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY) ||
        !lock_byte(file, FOR_ONLOOKERS, LOCKFILE_EXCLUSIVE_LOCK)) {
        int code = errno_of_last_error() == EBUSY ? EWOULDBLOCK : ENOLCK;
        CloseHandle(file);
        return code;
    }
    *lock = allocated(malloc(sizeof **lock));
    (*lock)->file = file;
    return 0;
}

bool lock_is_on(HANDLE file)
{
    if (!lock_byte(file, FOR_ONLOOKERS, LOCKFILE_FAIL_IMMEDIATELY))
        return errno_of_last_error() == EBUSY;
    unlock_byte(file, FOR_ONLOOKERS);
    return false;
}

int os_file_lock_try(const char *path, OsFileLock **lock)
{
    *lock = NULL;
    HANDLE file;
    int code = handle_open(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS, 0, &file);
    return code != 0 ? code : lock_take(file, lock);
}

/* Windows kills a holder's commands as it frees the locks, so all locks end with their holder. */
void os_file_lock_keep_to_self(OsFileLock *lock)
{
    (void)lock;
}

bool os_file_lock_is_held(const char *path)
{
    HANDLE file;
    bool is_held =
        handle_open(path, GENERIC_READ, OPEN_EXISTING, 0, &file) == 0 && lock_is_on(file);
    close_if_open(file);
    return is_held;
}

void os_file_lock_release(OsFileLock *lock)
{
    if (lock == NULL)
        return;
    /* Closing alone would free them only some time later. */
    unlock_byte(lock->file, FOR_ONLOOKERS);
    unlock_byte(lock->file, FOR_RIVALS);
    CloseHandle(lock->file);
    free(lock);
}
