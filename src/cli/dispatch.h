/* dispatch.h: from the command line to a command, and from its error to the user. */
#ifndef CLI_DISPATCH_H
#define CLI_DISPATCH_H

/* `words` follow the program's name, and end in NULL. Returns the exit code. */
int cli_dispatch(char **words);

#endif
