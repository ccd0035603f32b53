/* mutation.h: shows mutants and the result of a mutation run. */
#ifndef REPORT_MUTATION_H
#define REPORT_MUTATION_H

#include "base/json_writer.h"
#include "model/mutant.h"
#include "report/style.h"

#include <glib.h>

typedef struct {
    gboolean colour;
    gboolean verbose; /* Every survivor however many, and the mutants of other statuses too. */
    gboolean by_test; /* Lists those of `result->tests` that killed nothing. */
} MutationView;

/* For the terminal: one line for each mutant, then their number. */
void mutation_list_text(GString *out, const MutationResult *result, const MutationView *view);
/* For the terminal: each survivor as a diff, the findings, the notes and the tally. */
void mutation_summary_text(GString *out, const MutationResult *result, const MutationView *view);
/* What --json prints. With `listed` it has no verdict. */
void mutation_json(GString *out, const MutationResult *result, gboolean listed);

/* Writes report.html, mutants.json (as --json) and mutation-report.json (for Stryker's viewers)
 * into `folder`, which it makes. */
gboolean mutation_write_reports(const MutationResult *result, const char *folder, GError **error);
/* Under GitHub Actions, adds annotations to `out` and writes the step summary. */
void mutation_annotate(GString *out, const MutationResult *result, const char *root);

/* The findings and the notes alone, for the other commands that run trials. */
void mutation_put_remarks(Canvas *canvas, const MutationResult *result);
void mutation_json_remarks(JsonWriter *json, const MutationResult *result);
void mutation_annotate_findings(GString *out, const MutationResult *result, const char *root,
                                guint most);

#endif
