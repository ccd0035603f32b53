/* passes.h: for each suite, how its latest run ended and all that went into it, as digests. A file
 * that is missing, damaged or of another version holds no pass. */
#ifndef CHANGES_PASSES_H
#define CHANGES_PASSES_H

#include "model/report.h"

#include <glib.h>

typedef enum {
    PASS_STANDS,
    PASS_FAILED,   /* Or anything else that is no clean pass. */
    PASS_OUTDATED, /* An input changed while it ran. */
} PassState;

typedef struct {
    guint64 state; /* PassState */
    guint64 day;   /* Since 1970. */
    guint64 settings, environment, tools, inputs;
    guint64 tree; /* The identity of an inventory that gives those `inputs`, and that built. */
} PassTerms;

typedef struct {
    PassTerms terms;
    GBytes *cases;
} Pass;

/* From a suite's key to its Pass *. */
GHashTable *passes_read(const char *root);
GHashTable *passes_new(void);
/* Takes `cases`, which may be NULL. */
void passes_set(GHashTable *passes, const char *key, const PassTerms *terms, GBytes *cases);
/* Stores `news` over what is there by now. Nothing is written if nothing differs. */
void passes_update(const char *root, GHashTable *news);

GBytes *passes_pack_cases(const Report *report);
void passes_unpack_cases(GBytes *cases, Report *report);

#endif
