/* findings.h: says what a list of changes amounts to. Weighing that is the verdict's job. */
#ifndef WORKSPACE_FINDINGS_H
#define WORKSPACE_FINDINGS_H

#include "model/finding.h"
#include "workspace/bounds.h"
#include "workspace/change.h"
#include "workspace/restore.h"

#include <glib.h>

typedef struct {
    GPtrArray *findings;
    const Bounds *bounds;
    gboolean tentative; /* The user may well be editing, so a change may be no test's doing. */
} WorkspaceReport;

/* Of an audit. `during` is such as "the run". */
void report_changed(const WorkspaceReport *report, const GPtrArray *changes, const char *during);
void report_litter(const WorkspaceReport *report, const GPtrArray *changes);
void report_unaudited(const WorkspaceReport *report, const GError *error);

/* What a restoration could not make as if it had never been: commits, and other refs. */
void report_leaks(const WorkspaceReport *report, const Restoration *done);
void report_unrestored(GPtrArray *findings, const GError *error);

#endif
