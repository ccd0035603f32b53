/* coverage.h: the coverage of C and C++ tests, through gcov or llvm-cov. */
#ifndef RUNNERS_CPP_COVERAGE_H
#define RUNNERS_CPP_COVERAGE_H

#include "runners/collector.h"

extern const Collector imported_collector, test_program_collector;

#endif
