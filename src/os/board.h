/* board.h: a folder that all users of the machine share, and the notices that live processes keep
 * in it. Nothing here follows a link, or writes to a file that it did not create. Names are plain
 * file names. Functions that return int give 0, or an errno value. */
#ifndef OS_BOARD_H
#define OS_BOARD_H

#include "os/file.h"

typedef struct OsBoard OsBoard;
typedef struct OsNotice OsNotice;

/* The same for every user, whatever their environment says. */
const char *os_board_default_path(void);

/* With `create`, a missing folder is made, open to all. */
int os_board_open(const char *path, bool create, OsBoard **board);
void os_board_close(OsBoard *board); /* Accepts NULL. */

int os_board_list(OsBoard *board, OsFolderVisitor visit, void *data);
/* Whether the notice is kept by a live process, or by what such a process had started. */
bool os_board_is_live(OsBoard *board, const char *name);
/* The same, and reads as much of a live one as fits, ended with NUL. A dead one is taken down, if
 * this user may. */
bool os_board_read(OsBoard *board, const char *name, char *text, size_t size);

/* The notice is live as an OsFileLock is held. Its board must outlast it. It may be taken for dead
 * while it is being posted, and then the first os_notice_rename() gives ENOENT. */
int os_notice_post(OsBoard *board, const char *name, OsNotice **notice);
int os_notice_append(OsNotice *notice, const char *text);
int os_notice_rename(OsNotice *notice, const char *name);
void os_notice_take_down(OsNotice *notice); /* Accepts NULL. */

#endif
