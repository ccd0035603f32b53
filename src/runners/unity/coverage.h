/* coverage.h: the coverage of tests in the Unity editor. */
#ifndef RUNNERS_UNITY_COVERAGE_H
#define RUNNERS_UNITY_COVERAGE_H

#include "runners/collector.h"

extern const Collector unity_collector;

#endif
