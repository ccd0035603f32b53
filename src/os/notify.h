/* notify.h: hears of changes to the entries of folders. Functions that return int give 0, or an
 * errno value. */
#ifndef OS_NOTIFY_H
#define OS_NOTIFY_H

#include <stdbool.h>

typedef struct OsNotifier OsNotifier;

int os_notifier_open(OsNotifier **watch);
void os_notifier_close(OsNotifier *watch); /* Accepts NULL. */

/* Not the folders below it. Adding one again is harmless. ENOSPC means that the system allows no
 * more. Any thread. */
int os_notifier_add(OsNotifier *watch, const char *folder);

/* Waits for files to be saved, added, moved or removed, and names each. A NULL path means that
 * some were missed. False if the time ran out, or os_notifier_wake() was called. A negative timeout
 * is no limit. One thread at a time. */
typedef void (*OsChangeVisitor)(const char *path, void *data);
bool os_notifier_wait(OsNotifier *watch, int timeout_ms, OsChangeVisitor visit, void *data);
/* Ends the present wait, or else the next. Any thread. */
void os_notifier_wake(OsNotifier *watch);

#endif
