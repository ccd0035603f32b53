/* source_problems.h: the files that `list` and `lint` could not read whole. */
#ifndef REPORT_SOURCE_PROBLEMS_H
#define REPORT_SOURCE_PROBLEMS_H

#include "base/json_writer.h"

#include <glib.h>

/* The member "problems", from an array of SourceProblem. */
void source_problems_put_json(JsonWriter *json, const GArray *problems);

#endif
