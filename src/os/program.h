/* program.h: runs a short, trusted helper program such as git, and waits for it. Users' commands
 * run in a scope instead; see scope.h. Safe to call from several threads at once. */
#ifndef OS_PROGRAM_H
#define OS_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *const *argv; /* argv[0] is looked up in this process's PATH. */
    const char *const *env;  /* The whole environment, as NAME=VALUE. */
    const char *input;       /* Its standard input; NULL is an empty one. */
    size_t input_length;
    int timeout_ms;
    void (*on_output)(bool is_stderr, const char *bytes, size_t length, void *data);
    void *data;
} OsProgram;

/* Gives 0 and the exit status (128+n after signal n), or an errno value. After ETIMEDOUT the
 * program and what it started have been killed. */
int os_program_run(const OsProgram *program, int *status);

#endif
