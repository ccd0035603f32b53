/* inquiry_view.h: the parts that the reports of `cuts` and `red` share. */
#ifndef MUTATION_INQUIRY_VIEW_H
#define MUTATION_INQUIRY_VIEW_H

#include "base/json_writer.h"
#include "model/mutant.h"
#include "report/style.h"

#include <glib.h>

/* The findings, the notes, and the line with the verdict and `tally`. */
void inquiry_put_verdict(Canvas *canvas, const MutationResult *result, const char *tally);
/* Opens the document, with the members that both commands have. A negative code: no verdict. */
void inquiry_open_json(JsonWriter *json, const MutationResult *result, int exit_code);
/* For GitHub Actions: appends annotations for the findings of `result` and then of `faults`, and
 * puts `text` on the step's summary page. */
void inquiry_annotate(GString *out, const char *command, const char *root,
                      const MutationResult *result, const MutationResult *faults, const char *text);

#endif
