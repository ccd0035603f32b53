/* lint.h: finds the tests that cannot fail or do not run. Prints nothing, and uses all cores. */
#ifndef SOURCE_LINT_LINT_H
#define SOURCE_LINT_LINT_H

#include "model/result.h"
#include "source/discover.h"
#include "source/lint/rules.h"
#include "source/lint/setting.h"
#include "tree/changed_lines.h"

typedef struct {
    const char *root;
    const GPtrArray *files;   /* As for discover_tests(), */
    const char *const *scope; /* and so is this. */
    const LintSetting *setting;
    RuleSet rules;
    RuleSet asked;               /* Those of them that the user named. */
    const ChangedLines *changed; /* If set, only the tests that it touches count. */
} LintRequest;

typedef struct {
    RuleId rule;
    char *file;
    guint line;
    char *test; /* NULL outside any test. */
    char *message;
    char *excuse; /* The reason of the comment that suppresses it, or NULL. */
    /* It is new if one of these lines changed: its test's, or `other_line` if that is not 0. */
    guint first_line, last_line, other_line;
} LintFinding;

typedef struct {
    Verdict verdict; /* Untrusted if no test was found, or a file could not be read. */
    ExitCode exit_code;
    char *root;
    RuleSet rules;
    GPtrArray *findings;           /* LintFinding *, by file and line. */
    GPtrArray *suppressed;         /* The same, each with its excuse. */
    GArray *problems;              /* SourceProblem */
    guint files_unread;            /* The problems that have no line. */
    guint tests, files;            /* Those that were checked. */
    guint tests_found;             /* Unchanged ones too. */
    guint not_checked[RULE_COUNT]; /* Tests in a language for which the rule is opt-in. */
    char *base;                    /* What `changed` was compared with, or NULL. */
} LintResult;

LintResult *lint_tests(const LintRequest *request);
void lint_result_free(LintResult *result); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LintResult, lint_result_free)

#endif
