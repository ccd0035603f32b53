/* inline_tests.h: Rust keeps unit tests in the file that they test. */
#ifndef COVERAGE_INLINE_TESTS_H
#define COVERAGE_INLINE_TESTS_H

#include "coverage/coverage.h"

/* Takes their lines and branches out of a settled file of the project. */
void coverage_drop_inline_tests(const char *root, CoverageFile *file);

#endif
