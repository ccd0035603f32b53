/* completion.h: the words that could come next on a command line. Each shell's script only asks. */
#ifndef CLI_COMPLETION_H
#define CLI_COMPLETION_H

#include <glib.h>

/* `words` follow the program's name, and the last is the one being typed. Appends a line for each
 * candidate; with none, a shell offers files. */
void completion_write(GString *out, char *const *words);

#endif
