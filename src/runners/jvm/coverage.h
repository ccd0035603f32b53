/* coverage.h: the coverage of Maven and Gradle tests, through JaCoCo. */
#ifndef RUNNERS_JVM_COVERAGE_H
#define RUNNERS_JVM_COVERAGE_H

#include "runners/collector.h"

extern const Collector maven_collector, gradle_collector;

#endif
