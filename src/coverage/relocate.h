/* relocate.h: finds the project's files in a report that was made under another root, or that
 * names them by package.
 *
 * A name and a path that end alike suggest a move: what is below one folder there is below another
 * here. The move that most of the report's names suggest is believed first. */
#ifndef COVERAGE_RELOCATE_H
#define COVERAGE_RELOCATE_H

#include "coverage/project.h"
#include "coverage/reading.h"

/* `strays` are the ReadFile * of `reading` that are not `in_project` yet; those that it places
 * become so. `near` is the folder that the report is likeliest to be about. */
void relocate_files(Project *project, const Reading *reading, const GPtrArray *strays,
                    const char *near);

#endif
