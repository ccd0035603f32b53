/* checks.h: the parts of a `test` script that judge the text of the source, or its coverage. They
 * would fail a mutant that no test notices. */
#ifndef RUNNERS_JAVASCRIPT_CHECKS_H
#define RUNNERS_JAVASCRIPT_CHECKS_H

#include <glib.h>

/* Takes them out of a list of ScriptCommand *. Says whether that changed its `shell` commands. */
gboolean checks_leave_out(GPtrArray *commands);

#endif
