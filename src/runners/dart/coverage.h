/* coverage.h: the coverage of Dart and Flutter tests. */
#ifndef RUNNERS_DART_COVERAGE_H
#define RUNNERS_DART_COVERAGE_H

#include "runners/collector.h"

extern const Collector dart_collector;

#endif
