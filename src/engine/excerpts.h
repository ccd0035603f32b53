/* excerpts.h: the source around a suite's failures, read while it is as the tests saw it. */
#ifndef ENGINE_EXCERPTS_H
#define ENGINE_EXCERPTS_H

#include "model/result.h"

/* Fills `result->excerpts`. A relative file is looked for under `root`, then under `cwd`, which may
 * be NULL. A report can name any file, so only text inside `root` is read, and nothing hidden. */
void excerpts_collect(SuiteResult *result, const char *root, const char *cwd);

#endif
