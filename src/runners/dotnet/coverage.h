/* coverage.h: the coverage of .NET tests, under VSTest and under the testing platform. */
#ifndef RUNNERS_DOTNET_COVERAGE_H
#define RUNNERS_DOTNET_COVERAGE_H

#include "runners/collector.h"

extern const Collector dotnet_collector;

#endif
