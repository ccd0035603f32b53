/* excuses.h: the comments of a file that answer a finding: MUTANT_SURVIVES and GREEN_ON_BASE. */
#ifndef SOURCE_SITES_EXCUSES_H
#define SOURCE_SITES_EXCUSES_H

#include "model/mutant.h"
#include "source/sites/flat_tree.h"

typedef struct {
    guint line;
    SourceRange covered; /* Empty if nothing follows the comment. */
    char *reason;        /* "equivalent: …"; NULL if the comment lacks its kind or its reason. */
    gboolean in_scope, used;
} Excuse;

/* An array of Excuse, in order. `kinds` has a "|" between its words. */
GArray *excuses_find(const FlatTree *tree, const char *word, const char *kinds);
/* As Excuse.reason, from the comment's text between `mark` and `end`. */
char *excuses_read_reason(const char *mark, const char *end, const char *kinds);
/* The innermost that covers `offset` and gives a reason, or NULL. */
Excuse *excuses_at(const GArray *excuses, guint32 offset);
/* For MUTANT_SURVIVES: adds a finding for each that is in scope, and has no reason or was not used.
 */
void excuses_report(const GArray *excuses, const char *path, MutationResult *result);

#endif
