/* unloaded.h: product files that are in no report. The collectors of Python, JavaScript, Go and
 * Dart can be silent about a file that no test loads, so that untested code would raise no figure's
 * denominator. */
#ifndef COVERAGE_UNLOADED_H
#define COVERAGE_UNLOADED_H

#include "coverage/coverage.h"
#include "tree/exclusions.h"

/* The files in those languages that `setting` admits and `measured` lacks, each with the lines
 * where its statements start, none covered. */
Coverage *unloaded_find(const Coverage *measured, const CoverageSetting *setting,
                        const Exclusions *exclusions);
/* Keeps those that `measured` lacks, and that its collectors would have reported once loaded. With
 * `only_near`, they must be in or below a folder with a measured file, other than the root. */
void unloaded_narrow(Coverage *unloaded, const Coverage *measured, gboolean only_near);

#endif
