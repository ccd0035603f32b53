/* child.h: the parts that the scope's test program plays as its own child, and the few things that
 * it needs from the platform. */
#ifndef CHILD_H
#define CHILD_H

#include <stdbool.h>

/* Plays the part that argv[1] names, and returns the exit status. */
int child_play(int argc, char **argv);

const char *own_path(void);
const char *const *own_environment(void);
bool process_is_alive(long pid);
void process_kill(long pid);
void pause_ms(int milliseconds);

#endif
