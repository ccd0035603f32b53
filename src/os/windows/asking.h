/* asking.h: asks a command to end, by a Ctrl-C on its hidden console. Only a process on that
 * console can send one, and it gets it too; so this program is started again to do it. Private to
 * os/. */
#ifndef OS_WINDOWS_ASKING_H
#define OS_WINDOWS_ASKING_H

#include "os/windows/job.h"

/* Does not wait. False if nobody could be asked. */
bool ask_to_end(const Job *job);
/* Never returns in the process that ask_to_end() started. */
void asking_serve_if_asked(int argc, char **argv);

#endif
