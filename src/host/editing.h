/* editing.h: the content of a template, or of a file with one replacement made.
 *
 * All else keeps its bytes: the encoding, a byte order mark and the line ends. Values of variables
 * are escaped if the file is JSON or XML, as its name or its first character shows. */
#ifndef HOST_EDITING_H
#define HOST_EDITING_H

#include "host/placing.h"

#include <glib.h>

GBytes *editing_apply(const Placing *placing, GBytes *original, const char *const *env,
                      GError **error);

#endif
