/* machine.h: facts about the machine that proctor runs on. */
#ifndef OS_MACHINE_H
#define OS_MACHINE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char system[65];       /* "Linux" */
    char release[65];      /* "6.1.0-18-amd64" */
    char architecture[65]; /* "x86_64" */
} OsMachine;

void os_machine_describe(OsMachine *machine);

/* The processor's model, or "" if that is not known. */
void os_machine_processor(char *model, size_t size);

/* What starts this program again, as the first word of an OsCommand. Static. */
const char *os_own_program(void);

/* The absolute path of the running program, to be freed with free(); NULL if it is not known. */
char *os_machine_own_program(void);

/* The bytes that new processes can take without swapping, within a container's limit. INT64_MAX if
 * that is not known. */
int64_t os_memory_available(void);

/* The bytes that a block from malloc() has, which may be more than were asked for. 0 for NULL. */
size_t os_memory_block_size(void *block);

#endif
