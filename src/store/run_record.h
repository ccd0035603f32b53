/* run_record.h: what history keeps of one run, packed. Cases go by the hash of their name, so the
 * names can be left out. A file of this format is whole, or it is not read at all. */
#ifndef STORE_RUN_RECORD_H
#define STORE_RUN_RECORD_H

#include "model/result.h"

#include <glib.h>
#include <string.h>

/* Bits, stored as one byte. Cases that share a name have the union of theirs. */
typedef enum {
    OUTCOME_PASSED = 1 << 0,
    OUTCOME_FAILED = 1 << 1,
    OUTCOME_UNDECIDED = 1 << 2, /* Skipped, inconclusive, untrusted or never started. */
    OUTCOME_FLAKY = 1 << 3,
    /* Of a suite only. */
    OUTCOME_BROKE = 1 << 4,        /* Something went wrong outside its cases. */
    OUTCOME_COMPLETE = 1 << 5,     /* It reported every case that it has. */
    OUTCOME_PARTIAL = 1 << 6,      /* A filter applied. */
    OUTCOME_INSTRUMENTED = 1 << 7, /* It ran under --coverage. */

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
    guint64 digest;                /* See names_digest(). */
    const char *names, *names_end; /* Each name ends in NUL. Empty if they were left out. */
    const guint8 *outcomes;        /* One for each case. */
    const guint8 *times, *hashes;  /* See record_number_at() and record_wide_at(). */
} SuiteRecord;

/* Text is never NULL. */
typedef struct {
    gint64 started_at_us; /* Identifies the run. */
    gint64 duration_us;
    const char *verdict, *label, *branch, *fingerprint, *bundle, *typed;
    gboolean full;
    gint64 passed, failed;
} RunFacts;

typedef struct {
    RunFacts facts;
    GArray *suites;    /* SuiteRecord */
    GMappedFile *file; /* What the rest points into. */
} RunRecord;

/* What identifies a suite from run to run: "api", or "api[year=2024]". */
char *suite_key(const char *name, const char *params);
/* The bits that the suite's own entry gets. */
guint8 suite_outcome(const SuiteResult *suite);

guint64 name_hash(const char *name);
/* The same for reports that have the same names, in whatever order. */
guint64 names_digest(const Report *report);

typedef enum {
    RECORD_WITH_NAMES,
    RECORD_WITHOUT_NAMES,
} RecordForm;

/* Gives the size of the file, or 0 and an error. */
gint64 run_record_write(const RunResult *run, RecordForm form, const char *path, GError **error);
/* NULL if the file is missing, damaged, or of a later release. */
RunRecord *run_record_read(const char *path);
void run_record_free(RunRecord *record); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunRecord, run_record_free)

/* Every stored number is little-endian. */
static inline void record_set_number(guint8 *numbers, gsize index, guint32 number)
{
    guint32 stored = GUINT32_TO_LE(number);
    memcpy(numbers + index * sizeof stored, &stored, sizeof stored);
}

static inline guint32 record_number_at(const guint8 *numbers, gsize index)
{
    guint32 stored;
    memcpy(&stored, numbers + index * sizeof stored, sizeof stored);
    return GUINT32_FROM_LE(stored);
}

static inline guint64 record_wide_at(const guint8 *numbers, gsize index)
{
    return record_number_at(numbers, 2 * index) | (guint64)record_number_at(numbers, 2 * index + 1)
                                                      << 32;
}

void record_put_number(GString *out, guint32 number);

#endif
