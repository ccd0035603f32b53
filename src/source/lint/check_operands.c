/* Assertions that hold because of how they are written. */
#include "source/lint/checks.h"

enum {
    LONGEST_ASSERTION = 600
};

static gboolean is(const LintFile *file, const char *section, SourceRange operand)
{
    return sketch_find(file->sketch, section, operand, NULL);
}

/* `assertTrue(true)` in a branch or a handler marks the path that is expected, beside a `fail`. */
static gboolean marks_a_path(const LintFile *file, const Chain *chain)
{
    SourceRange scope = lint_scope_at(file, chain->range.start);
    return innermost_at(file->sketch->branches, chain->range.start, scope.start) != NULL &&
           (sketch_has_chain(file->sketch, (SourceRange){scope.start, chain->range.start},
                             ROLE_ANY_CHECK) ||
            sketch_has_chain(file->sketch, (SourceRange){chain->range.end, scope.end},
                             ROLE_ANY_CHECK));
}

/* Among other assertions, comparing an object that the test made with itself tries its `equals`. */
static gboolean tries_own_object(const LintFile *file, const Chain *chain, SourceRange operand)
{
    SourceRange before = {lint_scope_at(file, chain->range.start).start, chain->range.start};
    return is(file, "constructed", lint_value_of(file, before, operand)) &&
           sketch_has_chain(file->sketch, before, ROLE_ASSERTION);
}

/* A test of an equality operator, which also tries values that differ. */
static gboolean tests_equality(const LintFile *file, const Chain *chain, SourceRange operand)
{
    if (lint_scope_says(file, chain->range.start, "about-equality") ||
        tries_own_object(file, chain, operand))
        return TRUE;
    SourceRange rest = lint_scope_at(file, chain->range.start);
    g_autofree char *text = code_copy(&file->sketch->code, operand);
    for (const Chain *other; (other = sketch_next_chain(file->sketch, &rest, ROLE_ASSERTION));) {
        if (g_strstr_len(file->sketch->code.text + other->range.start,
                         other->range.end - other->range.start, text) != NULL &&
            (is(file, "inequality", other->range) ||
             (other != chain && is(file, "own-operator", chain->range) &&
              is(file, "own-operator", other->range))))
            return TRUE;
    }
    return FALSE;
}

static const char *why_pair_is_constant(const LintFile *file, Phrase pair)
{
    if (code_equal(&file->sketch->code, pair.a, pair.b))
        return is(file, "literal", pair.a) ? "both sides of the assertion are the same constant"
                                           : NULL;
    return (is(file, "arithmetic", pair.a) && is(file, "literal", pair.b)) ||
                   (is(file, "arithmetic", pair.b) && is(file, "literal", pair.a))
               ? "both sides of the assertion are constants"
               : NULL;
}

static void check_assertion(LintFile *file, const Chain *chain, gboolean is_counted)
{
    const Sketch *sketch = file->sketch;
    Phrase condition;
    Phrase pair = {0};
    const char *constant = NULL;
    gboolean by_identity = sketch_find(sketch, "is-same", chain->range, &pair);
    if (sketch_find(sketch, "holds", chain->range, &condition)) {
        if (is(file, "always-true", condition.a))
            constant = "the assertion's condition is always true";
        else if (sketch_find(sketch, "comparison", condition.a, &pair))
            by_identity = sketch_find(sketch, "identity-operator", condition.a, NULL);
    } else if (sketch_find(sketch, "holds-not", chain->range, &condition)) {
        if (is(file, "always-false", condition.a))
            constant = "the condition that must be false always is";
    } else if (!by_identity) {
        sketch_find(sketch, "equals", chain->range, &pair);
    }
    if (constant == NULL)
        constant = why_pair_is_constant(file, pair);
    if (constant != NULL) {
        if (!is_counted && !marks_a_path(file, chain) && !sketch_calls_own(sketch, chain->range))
            lint_report(file, RULE_CONSTANT_ASSERTION, chain->range.start, "%s", constant);
    } else if (code_equal(&sketch->code, pair.a, pair.b) &&
               is(file, by_identity ? "variable" : "plain", pair.a) &&
               !tests_equality(file, chain, pair.a) && !sketch_calls_own(sketch, chain->range)) {
        g_autofree char *operand = code_copy(&sketch->code, pair.a);
        lint_report(file, RULE_SELF_COMPARISON, chain->range.start,
                    "`%.80s` is compared with itself", operand);
    }
}

void check_operands(LintFile *file)
{
    const Sketch *sketch = file->sketch;
    SourceRange rest = lint_test_code(file);
    /* By file, since a plan also counts what its test's helpers and subtests assert. */
    gboolean is_counted = is(file, "counts-assertions", rest);
    for (const Chain *chain;
         (chain = sketch_next_chain(sketch, &rest, ROLE_ASSERTION | ROLE_UNFINISHED)) != NULL;) {
        if ((chain->roles & ROLE_UNFINISHED) && sketch_is_statement(sketch, chain->range) &&
            !is(file, "complete", chain->range) && !sketch_calls_own(sketch, chain->range))
            lint_report(file, RULE_UNFINISHED_ASSERTION, chain->range.start,
                        "the assertion is never completed, so it checks nothing");
        else if (chain->range.end - chain->range.start <= LONGEST_ASSERTION)
            check_assertion(file, chain, is_counted);
    }
}
