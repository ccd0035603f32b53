/* editing.h: the content of a template, or of a file with one replacement made.
 *
 * All else keeps its bytes: the encoding, a byte order mark and the line ends. Values of variables
 * are escaped if the file is JSON or XML, as its name `path` or its first character shows. */
#ifndef HOST_EDITING_H
#define HOST_EDITING_H

#include "model/placement.h"

#include <glib.h>

GBytes *editing_apply(const Placement *placement, const char *path, GBytes *original,
                      const char *const *env, GError **error);

#endif
