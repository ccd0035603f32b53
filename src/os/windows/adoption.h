/* adoption.h: the Windows processes of steps that run under WSL. WSL starts them, not proctor, so
 * they are found by the mark in their environment and then put into a Job Object, which holds all
 * that they start. No process without the mark is ever adopted. One thread. Private to os/. */
#ifndef OS_WINDOWS_ADOPTION_H
#define OS_WINDOWS_ADOPTION_H

#include "os/wsl_wire.h"

typedef struct Brood Brood;

/* Of `command`, the build servers and the memory settings count. */
void brood_begin(const char *mark, const OsCommand *command);
/* NULL if there is none. */
Brood *brood_find(const char *mark);
void brood_describe(Brood *brood, WslReply *reply);
void brood_kill(Brood *brood, bool are_leftovers);
/* What is left dies, but for build servers that are alone. */
void brood_close(Brood *brood);

/* Unless it `is_thorough`, this looks only at young processes, and not too often. */
void broods_adopt(bool is_thorough);
void broods_close(void);

#endif
