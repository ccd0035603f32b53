#include "os/board.h"

#include "os/posix/folder.h"
#include "os/posix/held_locks.h"
#include "os/posix/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct OsBoard {
    int folder;
};

struct OsNotice {
    int folder, file;
    OsFileLock *lock; /* Owns `file`. */
    char name[NAME_MAX + 1];
};

const char *os_board_default_path(void)
{
    return "/tmp/proctor-locks";
}

int os_board_open(const char *path, bool create, OsBoard **board)
{
    const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    int folder = open(path, flags);
    if (folder < 0 && errno == ENOENT && create) {
        bool made = mkdir(path, 01777) == 0;
        if (!made && errno != EEXIST)
            return errno;
        folder = open(path, flags);
        if (made && folder >= 0)
            (void)fchmod(folder, 01777);
    }
    if (folder < 0)
        return errno;
    *board = malloc(sizeof **board);
    if (*board == NULL) {
        close(folder);
        return ENOMEM;
    }
    (*board)->folder = folder;
    return 0;
}

void os_board_close(OsBoard *board)
{
    if (board != NULL)
        close(board->folder);
    free(board);
}

int os_board_list(OsBoard *board, OsFolderVisitor visit, void *data)
{
    int own = openat(board->folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return own < 0 ? errno : folder_visit_entries(own, visit, data);
}

typedef enum {
    NOTICE_ABSENT,
    NOTICE_DEAD,
    NOTICE_LIVE,
} NoticeState;

static NoticeState look_at(const OsBoard *board, const char *name, char *text, size_t size)
{
    if (size > 0)
        text[0] = '\0';
    int file = openat(board->folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    /* Running out of descriptors says nothing about the notice. */
    if (file < 0)
        return errno == EMFILE || errno == ENFILE || errno == ENOMEM ? NOTICE_LIVE : NOTICE_ABSENT;
    /* Only a write lock counts, since anyone who can read the file can take a read lock. */
    struct flock whole = {.l_type = F_RDLCK};
    bool is_live = fcntl(file, F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
    ssize_t length = is_live && size > 0 ? pread(file, text, size - 1, 0) : 0;
    if (length > 0)
        text[length] = '\0';
    close(file);
    return is_live ? NOTICE_LIVE : NOTICE_DEAD;
}

bool os_board_is_live(OsBoard *board, const char *name)
{
    return look_at(board, name, NULL, 0) == NOTICE_LIVE;
}

bool os_board_read(OsBoard *board, const char *name, char *text, size_t size)
{
    NoticeState state = look_at(board, name, text, size);
    if (state == NOTICE_DEAD)
        (void)unlinkat(board->folder, name, 0);
    return state == NOTICE_LIVE;
}

int os_notice_post(OsBoard *board, const char *name, OsNotice **notice)
{
    OsNotice *made = calloc(1, sizeof *made);
    if (made == NULL)
        return ENOMEM;
    made->folder = board->folder;
    (void)snprintf(made->name, sizeof made->name, "%s", name);
    made->file = openat(board->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int error = made->file < 0 ? errno : held_locks_take(made->file, &made->lock);
    if (error != 0) {
        free(made);
        return error;
    }
    (void)fchmod(made->file, 0644);
    *notice = made;
    return 0;
}

int os_notice_append(OsNotice *notice, const char *text)
{
    size_t length = strlen(text);
    ssize_t written = write(notice->file, text, length);
    if (written < 0)
        return errno;
    return (size_t)written == length ? 0 : ENOSPC;
}

int os_notice_rename(OsNotice *notice, const char *name)
{
    if (renameat(notice->folder, notice->name, notice->folder, name) != 0)
        return errno;
    (void)snprintf(notice->name, sizeof notice->name, "%s", name);
    return 0;
}

void os_notice_take_down(OsNotice *notice)
{
    if (notice == NULL)
        return;
    (void)unlinkat(notice->folder, notice->name, 0);
    os_file_lock_release(notice->lock);
    free(notice);
}
