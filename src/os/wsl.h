/* wsl.h: the Linux side of the Windows Subsystem for Linux. A Windows program that is started there
 * runs on Windows, and Linux sees only a stand-in that relays its streams. */
#ifndef OS_WSL_H
#define OS_WSL_H

#include <stdbool.h>
#include <stddef.h>

/* Costs one look at a file. */
bool os_is_wsl(void);

/* Whether a stand-in runs now that has `entry`, as NAME=VALUE, in its environment. */
bool os_wsl_has_stand_in(const char *entry);

/* Becomes the program, which is looked for on PATH. Returns only with an errno value. */
int os_wsl_become(char *const *argv);

/* The streams of a program that runs beside this one. One thread at a time. */
typedef struct OsWslChannel OsWslChannel;
/* argv[0] is a path. NULL if it cannot start. */
OsWslChannel *os_wsl_channel_open(const char *const *argv);
/* Each moves all of `length`, or gives false. */
bool os_wsl_channel_send(OsWslChannel *channel, const void *bytes, size_t length);
bool os_wsl_channel_receive(OsWslChannel *channel, void *bytes, size_t length, int patience_ms);
/* Ends the program. Accepts NULL. */
void os_wsl_channel_close(OsWslChannel *channel);

#endif
