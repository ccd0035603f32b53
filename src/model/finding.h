/* finding.h: one reason for a verdict, and the table of all such reasons. */
#ifndef MODEL_FINDING_H
#define MODEL_FINDING_H

#include <glib.h>

typedef enum {
    FINDING_TEST_FAILED,
    FINDING_EXIT_STATUS,
    FINDING_CRASHED,
    FINDING_TIMEOUT,
    FINDING_RUN_ERROR,
    FINDING_LOG_MATCH,
    FINDING_SETUP_FAILED,
    FINDING_BUILD_FAILED,
    FINDING_ARTIFACT,
    FINDING_NOT_STARTED,
    FINDING_NO_RESULTS,
    FINDING_STALE_RESULTS,
    FINDING_INCOMPLETE_RESULTS,
    FINDING_FOREIGN_RESULTS,
    FINDING_EVIDENCE_LOST,
    FINDING_NO_TESTS,
    FINDING_TOO_FEW_TESTS,
    FINDING_INCONCLUSIVE,
    FINDING_FLAKY,
    FINDING_QUARANTINED,
    FINDING_ORPHANS,
    FINDING_TESTS_VANISHED,
    FINDING_MEMORY_LIMIT,
    FINDING_MEMORY_WARNING,
    FINDING_BOUNDARY,
    FINDING_METRIC,
    FINDING_UNMEASURED,
    FINDING_CONTENDED,
    FINDING_SHARD_MISMATCH,
    FINDING_STALE_BUILD,
    FINDING_WORKSPACE_CHANGED,
    FINDING_WORKSPACE_LITTER,
    FINDING_DIRTY_WORKSPACE,
    FINDING_WORKSPACE_UNPROTECTED,
    FINDING_RESTORE_FAILED,
    FINDING_OUT_OF_DATE,
    FINDING_LOCK_BUSY,
    FINDING_CODE_COUNT,
} FindingCode;

/* In rising order: the heaviest finding decides the verdict. */
typedef enum {
    SEVERITY_ALLOWED,
    SEVERITY_WARNING,
    SEVERITY_UNTRUSTED,
    SEVERITY_REFUSED,
    SEVERITY_FAILED,
} Severity;

typedef struct {
    const char *name;
    Severity severity;   /* Unless a policy says otherwise. */
    gboolean adjustable; /* By a policy. */
} FindingKind;

typedef enum {
    POLICY_UNSET,
    POLICY_ALLOW,
    POLICY_WARN,
    POLICY_FAIL,
} PolicyChoice;

typedef struct {
    guint8 choices[FINDING_CODE_COUNT]; /* PolicyChoice */
} Policy;

typedef struct {
    FindingCode code;
    Severity severity;        /* Set by verdict/, and by nothing else. */
    char *suite;              /* NULL when it is about the whole run. */
    char *message;            /* The cause, on one line, starting in lower case. */
    char *hint;               /* The next step. */
    char *detail;             /* NULL, or lines of evidence such as the end of the log. */
    gboolean tentative;       /* It may be the user's own doing, so by default it only warns. */
    gboolean follows_failure; /* Beside a failed case it is to be expected, and only a note. */
} Finding;

const FindingKind *finding_kind(FindingCode code);
gboolean finding_code_from_name(const char *name, FindingCode *code);
const char *severity_name(Severity severity);

/* A list of Finding *, which it owns. */
GPtrArray *findings_new(void);
/* Returns the finding, still owned by the list, so that the caller can give it a `detail`. */
Finding *findings_add(GPtrArray *findings, FindingCode code, const char *hint, const char *format,
                      ...) G_GNUC_PRINTF(4, 5);
/* Takes cause, place and next step from `error`. */
Finding *findings_add_error(GPtrArray *findings, FindingCode code, const GError *error);
/* Moves every finding of `from` to the end of `into`. */
void findings_absorb(GPtrArray *into, GPtrArray *from);
gboolean findings_contain(const GPtrArray *findings, FindingCode code);

/* Sets the choice for the finding named `code` to "allow", "warn" or "fail". Errors have no place.
 */
gboolean policy_set(Policy *policy, const char *code, const char *choice, GError **error);

#endif
