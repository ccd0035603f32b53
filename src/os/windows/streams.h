/* streams.h: this process's standard output and error. Private to os/. */
#ifndef OS_WINDOWS_STREAMS_H
#define OS_WINDOWS_STREAMS_H

#include "os/terminal.h"
#include "os/windows/system.h"

HANDLE stream_handle(OsStream stream);
/* The width of the console that the stream is, or 0. */
int stream_width(OsStream stream);
/* Has a console read UTF-8 and escape sequences, until this process exits. */
void streams_prepare(void);
/* Closes all three streams, and puts NUL in their place. */
void streams_silence(void);

#endif
