/* terminal.h: the program's own standard output and standard error. */
#ifndef OS_TERMINAL_H
#define OS_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    OS_STDOUT,
    OS_STDERR,
} OsStream;

/* Call once at start-up. A closed pipe or a file-size limit becomes a write error, not a signal,
 * and a standard stream that was closed cannot be taken by a file opened later. */
void os_terminal_prepare(void);

/* The width in columns, or 0 when the stream is not a terminal. */
int os_terminal_width(OsStream stream);

/* Writes until done, or until the reader has taken nothing for `patience_ms` (negative: no limit).
 * Sets `*written` either way. Returns 0, ETIMEDOUT, or another errno value. */
int os_terminal_write(OsStream stream, const char *bytes, size_t length, int patience_ms,
                      size_t *written);

#endif
