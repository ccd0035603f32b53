/* values.h: what the arguments of an attribute, a decorator or a call say, from their text. */
#ifndef SOURCE_DISCOVERY_VALUES_H
#define SOURCE_DISCOVERY_VALUES_H

#include "source/language.h"

#include <glib.h>

/* The texts (char *) of the arguments called `key`, or of the unnamed ones for NULL. `arguments`
 * is what stands between the brackets, and may be NULL. */
GPtrArray *values_of(const char *arguments, LanguageId language, const char *key);
/* The same, but a list gives each of its items. */
GPtrArray *values_listed(const char *arguments, LanguageId language, const char *key);
/* NULL if there are not that many. */
char *value_at(const char *arguments, LanguageId language, const char *key, guint index);

/* Gives the value of a dotted name, or NULL. */
typedef char *(*ValueResolver)(const char *name, gpointer data);

/* What strings, numbers and constants, perhaps joined by "+", come to. NULL for anything else.
 * `expression` and `resolve` may be NULL. */
char *value_evaluate(const char *expression, LanguageId language, ValueResolver resolve,
                     gpointer data);

/* What follows the last dot. */
const char *name_last_part(const char *name);

#endif
