/* file_role.h: tells tests and generated files from a project's product, by the habits of each
 * language. Paths are from the project's root. Touches no file. */
#ifndef TREE_FILE_ROLE_H
#define TREE_FILE_ROLE_H

#include <glib.h>

/* Tests, benchmarks and their helpers. */
gboolean file_is_test(const char *path);
/* Build scripts and the settings of tools, which no test loads. */
gboolean file_is_tooling(const char *path);
gboolean file_is_generated(const char *path);
/* Whether a comment at its top says so, or it is minified. */
gboolean file_text_is_generated(const char *text, gsize length);

#endif
