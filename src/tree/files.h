/* files.h: the files that are a project's own: those to search for tests. */
#ifndef TREE_FILES_H
#define TREE_FILES_H

#include "tree/exclusions.h"

#include <glib.h>

/* Sorted paths (char *), relative to `root`. Inside git, its ignore rules apply. Left out with all
 * below them are hidden, vendored, build-output, test-data and example folders, and those that
 * `exclusions` names. No link to a folder is followed.
 *
 * Submodules and other repositories inside are searched too. If `repositories` is given, it gets
 * the paths (char *, to be freed) of those whose origin has another owner than the root's, and
 * those are not. */
GPtrArray *tree_list_files(const char *root, const Exclusions *exclusions, GPtrArray *repositories);

#endif
