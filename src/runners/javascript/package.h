/* package.h: what surrounds a package.json. Folders are absolute. */
#ifndef RUNNERS_JAVASCRIPT_PACKAGE_H
#define RUNNERS_JAVASCRIPT_PACKAGE_H

#include "base/json.h"

#include <glib.h>

/* NULL if the folder has none that can be read. */
Json *package_read(const char *folder);
gboolean package_depends_on(const Json *package, const char *name);
/* NULL if there is none, or it only echoes and exits, as npm's placeholder does. */
const char *package_script(const Json *package, const char *name);

/* "npm", "pnpm", "yarn" or "bun", by the nearest lock file. */
const char *package_manager(const char *folder);
/* Whether `name` is in `folder` or one above it. */
gboolean package_sees(const char *folder, const char *name);
/* `search_path`, which may be NULL, after the commands of the installed packages. */
char *package_search_path(const char *folder, const char *search_path);

#endif
