/* source_text.h: the one way from a report's file to text that proctor may publish. */
#ifndef COVERAGE_SOURCE_TEXT_H
#define COVERAGE_SOURCE_TEXT_H

#include "coverage/coverage.h"

/* The size of the text that coverage_source_text() may give; 0 if it will give none. */
gsize coverage_source_size(const Coverage *coverage, const CoverageFile *file);

/* With LF for line ends. NULL, with the reason in `why_not`, for a file that is outside the project
 * (also by way of a link), hidden, missing, too large or not text. */
char *coverage_source_text(const Coverage *coverage, const CoverageFile *file,
                           const char **why_not);

#endif
