/* rollback.h: reads a compiler's errors about the woven files, and takes out the strands at fault.
 */
#ifndef MUTATION_SCHEMATA_ROLLBACK_H
#define MUTATION_SCHEMATA_ROLLBACK_H

#include "mutation/schemata/fabric.h"

#include <glib.h>

/* `trial` did not build. With `by_file`, a file loses all its strands for one error. FALSE if
 * nothing can be blamed. */
gboolean rollback(Fabric *fabric, const Trial *trial, gboolean by_file);

#endif
