/* locate.h: turns the names in one report into paths of the project. The answer depends on that
 * report and the project alone, never on other reports. */
#ifndef COVERAGE_LOCATE_H
#define COVERAGE_LOCATE_H

#include "coverage/project.h"
#include "coverage/reading.h"

/* Sets `path`, `in_project` and `found` of each file. Two may end with the same path. */
void locate_files(Project *project, const CoverageInput *input, Reading *reading);

#endif
