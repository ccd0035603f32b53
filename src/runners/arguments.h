/* arguments.h: reads another tool's command line, one option at a time.
 *
 *     for (Argument arg = arguments_begin(args, "-j --parallel"); arguments_next(&arg);)
 *
 * A list of names is one string with spaces between them. Everything is borrowed. */
#ifndef RUNNERS_ARGUMENTS_H
#define RUNNERS_ARGUMENTS_H

#include "model/step.h"
#include "model/suite.h"

#include <glib.h>

typedef struct {
    char *const *words; /* The one or two that it takes up, and then those that follow. */
    guint count;
    gsize name_length; /* 0 for a word that is no option. */
    const char *value; /* Of "-x v", "-xv" or "--x=v"; the word itself if it is no option. */
    const char *valued;
} Argument;

/* `valued` names the options whose value may be the next word; with "?" after the name, only if
 * that word is no option. `words` may be NULL. */
Argument arguments_begin(char *const *words, const char *valued);
gboolean arguments_next(Argument *argument);

gboolean argument_is(const Argument *argument, const char *names);
void argument_add_to(const Argument *argument, Step *step);

gboolean arguments_have(char *const *words, const char *valued, const char *names);
/* The value of the last of `names`, or NULL. */
const char *arguments_value(char *const *words, const char *valued, const char *names);
void arguments_add_except(char *const *words, const char *valued, const char *names, Step *step);

/* Whether `word` starts the program `name`, from any folder and with or without ".exe". */
gboolean arguments_name_program(const char *word, const char *name);
/* For `adopt`: the first `program_count` words become `program`, and those from `first_arg` on
 * become `args`. Returns TRUE. */
gboolean arguments_adopt(char *const *argv, guint program_count, guint first_arg, Suite *suite);

#endif
