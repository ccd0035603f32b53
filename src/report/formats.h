/* formats.h: each function writes a judged run as one document. outputs.c has their table. */
#ifndef REPORT_FORMATS_H
#define REPORT_FORMATS_H

#include "base/json_writer.h"
#include "base/out_file.h"
#include "report/failures.h"

typedef void (*FormatWriter)(OutFile *file, const RunResult *run);

void summary_json_write(OutFile *file, const RunResult *run);
/* The summary with only these failures (Failure), each with its detail. */
void summary_json_write_in_detail(OutFile *file, const RunResult *run, const GArray *failures);
void summary_json_put_counts(JsonWriter *json, const Counts *counts);
void diagnostics_json_write(OutFile *file, const RunResult *run);
void junit_xml_write(OutFile *file, const RunResult *run);
void ctrf_json_write(OutFile *file, const RunResult *run);
void html_write(OutFile *file, const RunResult *run);
/* Stands alone, as in a pull request. */
void markdown_write_summary(OutFile *file, const RunResult *run);
/* failures.md, which links to the pages. */
void markdown_write_digest(OutFile *file, const RunResult *run);
void markdown_write_page(OutFile *file, const Failure *failure);

#endif
