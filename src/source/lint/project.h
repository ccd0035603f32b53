/* project.h: the files that the checks look at, and where they put what they find. */
#ifndef SOURCE_LINT_PROJECT_H
#define SOURCE_LINT_PROJECT_H

#include "source/discover.h"
#include "source/lint/lint.h"
#include "source/lint/sketch.h"

/* One definition of a test, however many classes inherit it. Ranges are in the sketch's code. */
typedef struct {
    SourceRange range, body;
    const SourceTest *source;
} LintTest;

struct LintFile {
    LintProject *project;
    const char *path;
    Vocabulary *words;
    GPtrArray *sources; /* SourceTest * defined here, uncollected ones too. NULL if none is. */
    gboolean is_checked;
    guint broken_line; /* Of its first syntax error, or 0. */

    Sketch *sketch; /* NULL until it is loaded, and if that failed. */
    GError *error;
    GArray *tests;          /* LintTest, by start. */
    guint32 test_code_from; /* What comes before is the product's own code. */
    GPtrArray *findings;    /* LintFinding * */
};

struct LintProject {
    const LintRequest *request;
    GPtrArray *files; /* LintFile *: each source file. */
    GHashTable *by_path;
    GPtrArray *checked; /* LintFile *: those whose findings are wanted, all loaded. */
};

LintProject *lint_project_new(const LintRequest *request);
void lint_project_free(LintProject *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LintProject, lint_project_free)

typedef enum {
    LOAD_CHECKED,
    LOAD_TEST_CODE, /* Tests, and what serves them. */
    LOAD_ALL,
} LoadChoice;

/* The chosen files (LintFile *) of one vocabulary, or with NULL of all, that could be loaded. */
GPtrArray *lint_project_load(LintProject *project, const Vocabulary *words, LoadChoice choice);
/* Whether the rule is on for the file's language. */
gboolean lint_file_has_rule(const LintFile *file, RuleId id);
/* The vocabularies of the checked files, each once. */
GPtrArray *lint_project_vocabularies(const LintProject *project);

/* The test around `offset`, or NULL. */
const LintTest *lint_test_at(const LintFile *file, guint32 offset);
/* The test around `offset`, or else the function; empty if there is neither. */
SourceRange lint_scope_at(const LintFile *file, guint32 offset);
/* Whether the name of the test or function at `offset`, or a comment in it, matches a section. */
gboolean lint_scope_says(const LintFile *file, guint32 offset, const char *section);
/* What `variable` is last given in `within`; empty if it is not. */
SourceRange lint_value_of(const LintFile *file, SourceRange within, SourceRange variable);
SourceRange lint_test_code(const LintFile *file);
gboolean lint_file_uses(const LintFile *file, const char *framework);

/* Both add a finding to `file`; the first finds its line and its test. `test` may be NULL. */
LintFinding *lint_report(LintFile *file, RuleId rule, guint32 offset, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
LintFinding *lint_report_line(LintFile *file, RuleId rule, const SourceTest *test, guint line,
                              const char *format, ...) G_GNUC_PRINTF(5, 6);
void lint_finding_free(gpointer finding);

#endif
