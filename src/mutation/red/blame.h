/* blame.h: one test that does not compile on the base keeps all the others from running. This reads
 * the errors, settles the tests that they are in, and takes out as little as it can. */
#ifndef MUTATION_RED_BLAME_H
#define MUTATION_RED_BLAME_H

#include "mutation/red/red.h"

/* Whether it took anything more out, so that another trial may get further. */
gboolean blame_errors(Branch *branch, const GPtrArray *trials);

#endif
