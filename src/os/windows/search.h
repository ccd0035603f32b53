/* search.h: what runs for a command's first word. Private to os/. CreateProcess() would search this
 * process's folders and not the command's, and knows neither PATHEXT nor scripts. */
#ifndef OS_WINDOWS_SEARCH_H
#define OS_WINDOWS_SEARCH_H

#include "os/windows/system.h"

typedef enum {
    PROGRAM_NATIVE,
    PROGRAM_MSYS, /* Or Cygwin: it reads its command line by other rules. */
    PROGRAM_BATCH,
} ProgramKind;

typedef struct {
    char *path;
    ProgramKind kind;
    /* For a script, the words that go before the command's arguments, each ending in NUL: those of
     * its #! line after the interpreter, and the script itself. */
    Text leading;
} Program;

/* `cwd` may be NULL. Gives 0, or an errno value; program_clear() is due either way. */
int program_find(const char *name, const char *const *env, const char *cwd, Program *program);
void program_clear(Program *program);

#endif
