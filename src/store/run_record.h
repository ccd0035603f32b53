/* run_record.h: what history keeps of one run, packed so that writing it costs little more than
 * copying the names. A file of this format is whole, or it is not read at all. */
#ifndef STORE_RUN_RECORD_H
#define STORE_RUN_RECORD_H

#include "model/result.h"

#include <glib.h>

/* Bits, stored as one byte. Cases that share a name have the union of theirs. */
typedef enum {
    OUTCOME_PASSED = 1 << 0,
    OUTCOME_FAILED = 1 << 1,
    OUTCOME_UNDECIDED = 1 << 2, /* Skipped, inconclusive, untrusted or never started. */
    OUTCOME_FLAKY = 1 << 3,
    /* Of a suite only. */
    OUTCOME_BROKE = 1 << 4,    /* Something went wrong outside its cases. */
    OUTCOME_COMPLETE = 1 << 5, /* It reported every case that it has. */
    OUTCOME_PARTIAL = 1 << 6,  /* A filter applied. */

    OUTCOME_EXECUTED = OUTCOME_PASSED | OUTCOME_FAILED,
} Outcome;

/* Durations are stored in 32 bits, in this unit. */
enum {
    RECORD_TICK_US = 10
};

typedef struct {
    const char *name, *params, *lane;
    guint8 outcome;
    guint32 ticks;
    guint32 peak_kib;

    guint32 case_count;
    const char *names;      /* Each ends in NUL. */
    const guint8 *outcomes; /* One for each case. */
    const guint8 *times;    /* See suite_record_case_ticks(). */
} SuiteRecord;

/* Text is never NULL. */
typedef struct {
    gint64 started_at_us; /* Identifies the run. */
    gint64 duration_us;
    const char *verdict, *label, *branch, *fingerprint, *bundle;
    gboolean full;
    gint64 passed, failed;
} RunFacts;

typedef struct {
    RunFacts facts;
    GArray *suites; /* SuiteRecord */
    char *bytes;    /* What the rest points into. */
} RunRecord;

/* What identifies a suite from run to run: "api", or "api[year=2024]". */
char *suite_key(const char *name, const char *params);
/* The bits that the suite's own entry gets. */
guint8 suite_outcome(const SuiteResult *suite);

/* Gives the size of the file, or 0 and an error. */
gint64 run_record_write(const RunResult *run, const char *path, GError **error);
/* NULL if the file is missing, damaged, or of a later release. */
RunRecord *run_record_read(const char *path);
void run_record_free(RunRecord *record); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunRecord, run_record_free)

guint32 suite_record_case_ticks(const SuiteRecord *suite, guint32 index);

/* Every stored number is little-endian. */
void record_put_number(GString *out, guint32 number);
guint32 record_number_at(const guint8 *numbers, gsize index);

#endif
