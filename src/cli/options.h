/* options.h: takes the options out of a command line, and describes them. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <glib.h>

typedef struct Options Options;

/* Both tables are borrowed; `own` may be NULL. `usage` and `summary` head the help. */
Options *options_new(const GOptionEntry *global, const GOptionEntry *own, const char *usage,
                     const char *summary);
void options_free(Options *options); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

/* The option `word`, if the next word is its value; otherwise NULL. */
const GOptionEntry *options_awaiting_value(const GOptionEntry *entries, const char *word);

/* Sets the tables' variables from the first `count` words, and returns the other words. */
char **options_parse(Options *options, char **words, guint count, GError **error);
char *options_help(Options *options);

#endif
