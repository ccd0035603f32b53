/* mutant.h: a mutant, the file that it changes, and the result of a mutation run, as plain data. */
#ifndef MODEL_MUTANT_H
#define MODEL_MUTANT_H

#include "model/result.h"

#include <glib.h>

typedef enum {
    MUTANT_PENDING, /* Not run, or only listed. */
    MUTANT_KILLED,
    MUTANT_HUNG,
    MUTANT_SURVIVED,
    MUTANT_UNREACHED,
    MUTANT_UNCOMPILABLE,
    MUTANT_SUPPRESSED,
    MUTANT_INACTIVE,
    MUTANT_UNMEASURED,
    MUTANT_STATUS_COUNT,
} MutantStatus;

typedef enum {
    OPERATOR_BOUNDARY,
    OPERATOR_NEGATION,
    OPERATOR_ARITHMETIC,
    OPERATOR_LOGIC,
    OPERATOR_CONDITION,
    OPERATOR_CONSTANT,
    OPERATOR_RETURN,
    OPERATOR_STATEMENT,
    OPERATOR_BODY,
    OPERATOR_ARRANGE, /* Removes a set-up statement of a test. */
    OPERATOR_COUNT,
} MutantOperator;

typedef enum {
    MUTANT_ENGINE_NONE,
    MUTANT_ENGINE_NAIVE,
    MUTANT_ENGINE_SCHEMATA,
    MUTANT_ENGINE_COUNT,
} MutantEngine;

/* From `start` up to `end`. Both 0: there is none. */
typedef struct {
    guint32 start, end;
} ByteRange;

/* From 1. A column counts characters. */
typedef struct {
    guint line, column;
} TextPlace;

/* Code that a build may leave out: a branch of `#if`, or what `#[cfg]` guards. */
typedef struct {
    char *condition; /* "#ifdef _WIN32" */
    guint line;
    /* Inserting `probe` at byte `probe_at` breaks exactly those builds that include the branch. */
    guint32 probe_at;
    const char *probe;
} MutantBranch;

typedef struct {
    char *path;           /* From the project's root, with "/". */
    const char *language; /* "c", "csharp", "python"… */
    GBytes *bytes;        /* As on disk, when the mutants were found. */
    const char *encoding; /* "UTF-16LE", "UTF-16BE", or NULL: `text` is then part of `bytes`. */
    char *text;           /* With no byte order mark, and the file's own line ends. */
    gsize text_length;
    const char *trap;    /* A statement that fails whatever test reaches it; see mutant_trap(). */
    GPtrArray *branches; /* MutantBranch * */
} MutantFile;

typedef struct {
    const MutantFile *file;
    /* Stays the same while the statement, its function's name and the file's path do. */
    char id[13];
    MutantOperator operator_;
    char *original, *replacement; /* A replacement keeps the numbers of the lines after it. */
    TextPlace from, to;           /* `to` is just past the end. */
    ByteRange in_text;            /* In `file->text`. */

    /* In `file->bytes`. */
    ByteRange range;
    ByteRange statement; /* The nearest one around it that stands directly in a block. */
    char *trap_ending;   /* NULL, or the line end and indent that a trap needs before it. */
    ByteRange function;
    char *function_name;        /* NULL outside a named function. */
    const MutantBranch *branch; /* The innermost; NULL if every build includes it. */

    /* From a MUTANT_SURVIVES comment: "equivalent: …" or "unreachable: …", and its line. */
    char *excuse;
    guint excuse_line;
    char *test; /* For OPERATOR_ARRANGE: the test's name, as `list` gives it. */

    MutantStatus status;
    GPtrArray *killed_by; /* NULL, or the names (char *) of the cases that failed. */
    char *reason;         /* NULL, or why it has its status, on one line. */
    gint64 duration_us;
    MutantEngine engine;   /* The one that gave it its status. */
    const char *why_naive; /* NULL, or static words for why the schemata engine left it. */
    gboolean is_reused;    /* Its status is that of an earlier run. */
} Mutant;

/* A fault that is no mutant's: in a comment, a file that cannot be parsed, or the baseline. */
typedef struct {
    const char *code; /* Static: "excuse-without-reason", "excuse-unused", "unparsed"… */
    Severity severity;
    char *file; /* NULL when it is about the whole run. */
    guint line;
    char *message, *hint;
} MutationFinding;

typedef struct {
    char *suite, *name;
    guint kills;
} MutationTest;

/* Owns all that it points to. */
typedef struct {
    char *scope; /* In words, to follow "in": "the lines changed since origin/main". */
    gboolean arrange;
    GPtrArray *files;    /* MutantFile *, by path: those that have a mutant. */
    GPtrArray *mutants;  /* Mutant *, by file and place. */
    GPtrArray *findings; /* MutationFinding * */
    GPtrArray *notes;    /* char *: things to say aloud that are no finding. */
    GPtrArray *tests;    /* MutationTest *: those that passed at baseline, under --by-test. */

    Verdict verdict;
    int signal; /* When interrupted. */
    gint64 duration_us;
    char *report; /* NULL, or the path of the HTML report. */
} MutationResult;

const char *mutant_status_name(MutantStatus status);
gboolean mutant_status_from_name(const char *name, MutantStatus *status);
const char *mutant_engine_name(MutantEngine engine);    /* NULL for none. */
MutantEngine mutant_engine_from_name(const char *name); /* Accepts NULL. */
const char *mutant_operator_name(MutantOperator operator_);

/* Whether no test noticed it, and no comment answers for that. */
static inline gboolean mutant_escaped(const Mutant *mutant)
{
    return mutant->status == MUTANT_SURVIVED || mutant->status == MUTANT_UNREACHED;
}

void mutant_add_killer(Mutant *mutant, const char *name);
void mutant_free(Mutant *mutant); /* Accepts NULL. */
void mutant_file_free(MutantFile *file);

/* The file's bytes with `range` replaced by `text`, which is put into the file's encoding. */
GBytes *mutant_file_splice(const MutantFile *file, ByteRange range, const char *text);
/* The file's bytes with the mutant in them. */
GBytes *mutant_apply(const Mutant *mutant);
/* The file's bytes with no mutant, but with the trap before the mutant's `statement`. NULL if it
 * has none. */
GBytes *mutant_trap(const Mutant *mutant);

MutationResult *mutation_result_new(void);
void mutation_result_free(MutationResult *result); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MutationResult, mutation_result_free)

/* Returns the finding, still owned by the result, so that the caller can give it a place. */
MutationFinding *mutation_result_add_finding(MutationResult *result, const char *code,
                                             Severity severity, const char *hint,
                                             const char *format, ...) G_GNUC_PRINTF(5, 6);
MutationTest *mutation_result_add_test(MutationResult *result, const char *suite, const char *name);
void mutation_result_count(const MutationResult *result, guint counts[MUTANT_STATUS_COUNT]);
int mutation_result_exit_code(const MutationResult *result);

#endif
