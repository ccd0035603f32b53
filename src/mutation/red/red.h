/* red.h: runs a branch's new and changed tests on its base's production code. Prints nothing.
 *
 * Call order: plan, then (from a keeper, unless only listing) carry out, then judge. */
#ifndef MUTATION_RED_RED_H
#define MUTATION_RED_RED_H

#include "model/filter.h"
#include "mutation/lab.h"
#include "source/discover.h"
#include "tree/changed_lines.h"

#include <glib.h>

/* Borrowed until the branch is freed. Any pointer may be NULL. */
typedef struct {
    SettingsRequest settings;
    LabOptions lab; /* The mode, the jobs, the patience and the viewer. */
    char *base;
    char **lanes;
    char **production, **support; /* Globs that overrule a file's side. */
    gboolean allows_empty, only_lists;
} RedRequest;

typedef enum {
    SIDE_PRODUCTION, /* Goes back to the base. */
    SIDE_TESTS,      /* Stays as it is. */
    SIDE_SHARED,     /* Rust: its test items stay, and the rest goes back. */
    SIDE_BUILD,      /* Stays, unless the base's code cannot be built with it. */
} Side;

/* A file that the branch changed. */
typedef struct {
    const ChangedFile *change;
    Side side;
    GPtrArray *tests; /* SourceTest *: all that it defines now. */
    SourceFile *head; /* NULL if it is deleted or too large; parsed only on demand. */
    GBytes *base;     /* NULL if it is new. */

    /* Of the tests' side, and shared: what the base is given. NULL if there is no `head`. */
    SourceFile *given;
    guint32 shift, line_shift; /* How much later the text of `head` comes in `given`. */
    GArray *splices;           /* In `given`: what was taken out, so that the rest compiles. */
    gboolean is_withdrawn;     /* It does not compile at all, so it goes back too. */
} BranchFile;

typedef enum {
    RED_PENDING,
    RED_FAILED,
    RED_NOT_BUILT,
    RED_GREEN,
    RED_EXCUSED,
    RED_SKIPPED,
    RED_UNMEASURED,
    RED_STATUS_COUNT,
} RedStatus;

typedef struct {
    BranchFile *file;
    const SourceTest *source; /* NULL for a file whose tests cannot be told apart. */
    char *name;
    guint line;
    char *excuse; /* NULL, or "characterization: …" or "refactor: …". */
    guint excuse_line;

    Filter *filter;   /* Selects its cases, and perhaps more. */
    GPtrArray *cases; /* Asked *, while the tests run. */
    RedStatus status;
    char *reason; /* NULL, or one line. */
} RedTest;

typedef struct {
    const RedRequest *request;
    Settings *settings;
    ChangedLines *changed;
    Discovery *discovery;
    GPtrArray *files;       /* BranchFile *, by path. */
    GPtrArray *tests;       /* RedTest *: the new and the changed. */
    guint moved;            /* Tests that were only moved, renamed or formatted. */
    gboolean reverts_build; /* SIDE_BUILD went back too. */
    MutationResult *result; /* The findings, the notes and the verdict. */
    GString *baseline_failures;
} Branch;

Branch *red_plan(const RedRequest *request, GError **error);
void branch_free(Branch *branch); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Branch, branch_free)

/* EXIT_PASSED, whatever it finds; or another code, with an error, if it could not begin. */
ExitCode red_carry_out(Branch *branch, GError **error);
/* Applies the excuses and sets the verdict. Returns the exit code. */
int red_judge(Branch *branch);

/* For the parts of this folder. Copies `reason`. */
void red_test_settle(RedTest *test, RedStatus status, const char *reason);

#endif
