/* draft.h: a case while it is being read. One draft serves case after case. */
#ifndef RESULTS_DRAFT_H
#define RESULTS_DRAFT_H

#include "model/report.h"
#include "results/excerpt.h"
#include "results/short_name.h"

#include <glib.h>

typedef struct {
    Report *report;
    gboolean open; /* Between draft_begin() and draft_commit(). */
    TestCase test; /* Readers set its numbers and flags; the functions below set its text. */
    Excerpt message;
    Excerpt detail;
    Excerpt output; /* Captured output, which follows the detail. */

    GString *name, *traits;
    const char *last_fixture, *last_file; /* Neighbours mostly share them. */
} Draft;

void draft_init(Draft *draft, Report *report);
void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

/* Starts a passed case named `fixture`, `separator` and `name`. With a NULL separator `name` is
 * the full name already. The other two may be NULL as well. */
void draft_begin(Draft *draft, const char *fixture, const char *separator, const char *name);
void draft_set_file(Draft *draft, const char *file); /* Accepts NULL. */
void draft_add_trait(Draft *draft, const char *name, const char *value);
/* Adds the case to the report. */
TestCase *draft_commit(Draft *draft);
/* Gives the collected text to `test`, a case of the report that was added earlier. */
void draft_explain(Draft *draft, TestCase *test);
/* The collected text under the line `heading`, for an error outside any case. Empties the draft. */
char *draft_take_error(Draft *draft, const char *heading);
/* The same, added to the report's errors. */
void draft_commit_error(Draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends a line NAME=VALUE, unless either is NULL. */
void traits_append(GString *traits, const char *name, const char *value);
/* Appends a .NET test's display name. So that a filter can select the case, one that does not
 * start with `method` (which may be NULL) follows the method, in brackets. */
void name_append_displayed(GString *out, const char *method, const char *displayed);
/* "1.5", "1,5", "1,234.5", "1e-3" or "00:01:02.5". NULL or anything else is 0. */
float seconds_from_text(const char *text);
/* NULL, a negative number or anything else is 0. */
guint32 count_from_text(const char *text);

#endif
