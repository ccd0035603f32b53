/* vars.h: expands $NAME and ${NAME} from an environment; $$ is a dollar.
 * ${NAME:windows} is a path as Windows spells it, where there is a Windows, and ${NAME:plain} is
 * never respelled. */
#ifndef BASE_VARS_H
#define BASE_VARS_H

#include <glib.h>

/* `env` holds NAME=VALUE entries and ends in NULL. A dollar that no name follows stays as it is.
 * An unset name gives NULL, and an error with no place. */
char *vars_expand(const char *text, const char *const *env, GError **error);

/* Expands each entry of `texts`; NULL counts as an empty list. */
char **vars_expand_all(char *const *texts, const char *const *env, GError **error);

/* The same, with each value passed through `append`, which may escape it for the text around it. */
typedef void (*VarsAppend)(GString *out, const char *value);
char *vars_expand_escaped(const char *text, const char *const *env, VarsAppend append,
                          GError **error);
/* The same for text that a Windows program reads: under WSL, each path is respelled unasked. */
char *vars_expand_for_windows(const char *text, const char *const *env, VarsAppend append,
                              GError **error);

#endif
