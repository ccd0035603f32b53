/* secrets.h: hides the values of the variables that optional tests require.
 *
 * A value is overwritten with as many asterisks, so text and files keep their length and change
 * in place. Threads may share one Secrets, and every function accepts NULL, which hides nothing. */
#ifndef ENGINE_SECRETS_H
#define ENGINE_SECRETS_H

#include "model/result.h"

#include <glib.h>

typedef struct Secrets Secrets;

/* NULL when none of the variables that `suites` (Suite *) require is set in `env`. */
Secrets *secrets_new(const GPtrArray *suites, char **env);
void secrets_free(Secrets *secrets);

/* Returns how many bytes at the end could be the start of a value: a stream holds those back. */
gsize secrets_mask(const Secrets *secrets, char *bytes, gsize length);

void secrets_mask_findings(const Secrets *secrets, GPtrArray *findings);
void secrets_mask_result(const Secrets *secrets, SuiteResult *result);

/* Every regular file at or below `path`. A file that cannot be masked is removed. */
void secrets_mask_files(const Secrets *secrets, const char *path);

#endif
