/* report.h: test cases, and what else a test tool said about their run. Plain data. */
#ifndef MODEL_REPORT_H
#define MODEL_REPORT_H

#include <glib.h>

typedef enum {
    CASE_PASSED,
    CASE_FAILED,
    CASE_SKIPPED,
    CASE_INCONCLUSIVE,
} CaseStatus;

/* Text is valid UTF-8 and belongs to the report. Only `name` is never NULL. */
typedef struct {
    const char *name;       /* The full name, which identifies the case within its suite. */
    const char *fixture;    /* The class, group or file that holds it. */
    const char *short_name; /* The name without the fixture. */
    const char *message;    /* Why it failed, or was skipped. */
    const char *detail;     /* Stack trace and captured output; kept unless it passed. */
    const char *file;
    const char *traits; /* Lines of NAME=VALUE, such as Category=Slow. */
    float seconds;
    guint32 line;                /* From 1; 0 when unknown. */
    guint8 status;               /* CaseStatus */
    guint8 flaky : 1;            /* Passed after it had failed. */
    guint8 expected_failure : 1; /* Skipped, as a TAP TODO or a pytest xfail is. */
    guint8 quarantined : 1;      /* It ran in quarantine: skipped then means that it failed. */
    guint8 artifact_check : 1;   /* proctor's own check of a file. */
} TestCase;

typedef struct {
    gint64 total, passed, failed, skipped, inconclusive, flaky;
} Counts;

typedef struct {
    GArray *cases;         /* TestCase, in the order reported; names may repeat. */
    GPtrArray *errors;     /* Text of each error outside any case: the first line says what. */
    GPtrArray *unfinished; /* Names of cases that began and never ended. */
    const char *defect;    /* Why the report is incomplete; NULL when it is whole. */
    GStringChunk *strings;
} Report;

Report *report_new(void);
void report_free(Report *report); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* A copy that lives as long as the report, made valid UTF-8. NULL gives NULL. */
const char *report_text(Report *report, const char *text);
/* The same for text that many cases repeat, such as a fixture: it is stored once. */
const char *report_shared_text(Report *report, const char *text);

/* Copies `name`. The pointer is good until the next case is added. */
TestCase *report_add_case(Report *report, const char *name, CaseStatus status);
/* Copies a case of another report, with its text. */
TestCase *report_copy_case(Report *report, const TestCase *original);
void report_add_error(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
void report_add_unfinished(Report *report, const char *name);
/* The first defect stands: later ones usually follow from it. */
void report_set_defect(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Moves all that `from` holds to the end of `into`, and leaves `from` empty. Its files get
 * proctor's spelling of paths. */
void report_absorb(Report *into, Report *from);

static inline TestCase *report_case(const Report *report, guint index)
{
    g_assert(index < report->cases->len);
    return &g_array_index(report->cases, TestCase, index);
}

/* 0 for a time that makes no sense. */
/* Whether a secret may have been hidden in it, so that it no longer selects its case. */
static inline gboolean test_name_is_masked(const char *name)
{
    return g_strstr_len(name, -1, "******") != NULL;
}

static inline gint64 test_case_microseconds(const TestCase *test)
{
    return test->seconds > 0 && test->seconds < 1e9F ? (gint64)(test->seconds * 1e6 + 0.5) : 0;
}

Counts report_counts(const Report *report);
void counts_add(Counts *sum, const Counts *more);
/* Passed or failed: only these count toward a floor. */
gint64 counts_executed(const Counts *counts);

const char *case_status_name(CaseStatus status);

#endif
