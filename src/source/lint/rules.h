/* rules.h: the table of lint's rules. */
#ifndef SOURCE_LINT_RULES_H
#define SOURCE_LINT_RULES_H

#include <glib.h>

typedef enum {
    RULE_NO_ASSERTION,
    RULE_ONLY_MOCK_CALLED,
    RULE_ONLY_MOCK_ASSERTIONS,
    RULE_OWN_CLASS_MOCKED,
    RULE_GATING_ASSUMPTION,
    RULE_CONSTANT_ASSERTION,
    RULE_SELF_COMPARISON,
    RULE_UNFINISHED_ASSERTION,
    RULE_SWALLOWED_ASSERTION,
    RULE_UNAWAITED_ASSERTION,
    RULE_TUPLE_TOLERANCE,
    RULE_TUPLE_COLLECTION,
    RULE_NO_ALLOCATION_CANARY,
    RULE_BLIND_ALLOCATION_CHECK,
    RULE_FOCUSED_TEST,
    RULE_SKIP_WITHOUT_REASON,
    RULE_SHADOWED_TEST,
    RULE_UNCOLLECTED_TEST,
    RULE_UNMARKED_TEST,
    RULE_BAD_SUPPRESSION,
    RULE_UNUSED_SUPPRESSION,
    RULE_COUNT,
} RuleId;

typedef guint32 RuleSet; /* A bit for each RuleId. */

static inline gboolean rule_set_has(RuleSet rules, RuleId id)
{
    return (rules >> id) & 1;
}

typedef struct LintFile LintFile;
typedef struct LintProject LintProject;

typedef struct {
    const char *code;
    const char *meaning; /* One sentence. */
    const char *advice;  /* The next step, as an error gives it. */
    /* Rules may share a check, which then runs once. Files are checked on several threads. */
    void (*check_file)(LintFile *file);
    void (*check_project)(LintProject *project);
    gboolean opt_in;
    guint opt_in_languages; /* A bit for each LanguageId in which it is wrong too often. */
} Rule;

const Rule *rule_get(RuleId id);
/* The error suggests the nearest code. */
gboolean rule_find(const char *code, RuleId *id, GError **error);
RuleSet rules_on_by_default(void);
/* Such as "C#, Dart"; empty if there are none. */
char *rule_opt_in_languages(const Rule *rule);
/* `codes` ends in NULL, and may be NULL. */
gboolean rules_named(char *const *codes, RuleSet *rules, GError **error);

#endif
