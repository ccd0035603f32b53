/* result_json.h: the parts of a result as JSON, each writer beside the reader that undoes it. The
 * fields go into, or come from, an object that the caller has. Readers accept any JSON. */
#ifndef STORE_RESULT_JSON_H
#define STORE_RESULT_JSON_H

#include "base/json.h"
#include "base/json_writer.h"
#include "model/result.h"

void result_json_put_findings(JsonWriter *json, const GPtrArray *findings);

/* Nothing for a suite with no `metrics`. */
void result_json_put_metrics(JsonWriter *json, const SuiteResult *suite);

void result_json_put_cases(JsonWriter *json, const Report *report, guint first, guint count);
void result_json_take_cases(const Json *json, Report *report);

/* All but the cases, which `suite->report` must hold before the suite is taken. */
void result_json_put_suite(JsonWriter *json, const SuiteResult *suite);
void result_json_take_suite(const Json *json, SuiteResult *suite);

/* What is known when a run starts. */
void result_json_put_opening(JsonWriter *json, const RunResult *run);
void result_json_take_opening(const Json *json, RunResult *run);

/* What its end adds, besides the suites. Taking it again replaces it. */
void result_json_put_ending(JsonWriter *json, const RunResult *run);
void result_json_take_ending(const Json *json, RunResult *run);
/* Nothing, unless it was asked for. */
void result_json_put_coverage(JsonWriter *json, const RunCoverage *coverage);

#endif
