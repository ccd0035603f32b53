/* mentions.h: whether any source file names the class or module of a reported case.
 *
 * This needs no parser, so it also sees the tests that discovery does not: those in other
 * languages, generated files, packages and macros. It stops at the first file that does. */
#ifndef SOURCE_MENTIONS_H
#define SOURCE_MENTIONS_H

#include "model/report.h"

/* Searches `folder` (absolute), but not its hidden folders, for a file whose name `pattern`
 * matches, and whose path and text hold every word of one fixture of `reports` (Report *). */
gboolean mentions_found(const char *folder, const char *pattern, const GPtrArray *reports);

#endif
