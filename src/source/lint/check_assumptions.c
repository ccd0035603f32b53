/* Assumptions about what the code under test did. */
#include "source/lint/checks.h"

static gboolean is_asserted(const Sketch *sketch, SourceRange within, SourceRange variable)
{
    for (const Chain *chain; (chain = sketch_next_chain(sketch, &within, ROLE_ANY_CHECK));) {
        if (!range_is_empty(code_find_word(&sketch->code, chain->range, variable)))
            return TRUE;
    }
    return FALSE;
}

/* Whether a statement in `within` calls one of the variable's methods, for its effect. */
static gboolean is_acted_on(const Sketch *sketch, SourceRange within, SourceRange variable)
{
    for (guint i = first_from(sketch->statements, within.start); i < sketch->statements->len; i++) {
        SourceRange statement = g_array_index(sketch->statements, SourceRange, i);
        Phrase act;
        if (statement.start >= within.end)
            break;
        if (sketch_find(sketch, "acts", statement, &act) &&
            code_equal(&sketch->code, act.a, variable))
            return TRUE;
    }
    return FALSE;
}

typedef struct {
    SourceRange condition;
    SourceRange head;          /* With the test's parameters. */
    SourceRange before, after; /* The rest of its body. */
    gboolean is_assumption;    /* Otherwise an `if` around an inconclusive end. */
} Gate;

/* Follows `value` back through the variables that it starts with. */
static gboolean comes_from_set_up(const LintFile *file, const Gate *gate, SourceRange value)
{
    for (SourceRange first; !range_is_empty(value);) {
        if (sketch_find(file->sketch, "environment", value, NULL) ||
            sketch_calls_own(file->sketch, value))
            return TRUE;
        SourceRange earlier = {gate->before.start, value.start - 1};
        code_next_word(&file->sketch->code, &value, &first);
        value = lint_value_of(file, earlier, first);
    }
    return FALSE;
}

/* The test asserts on it afterwards, or made it. */
static gboolean is_subject(const LintFile *file, const Gate *gate, SourceRange variable)
{
    return is_asserted(file->sketch, gate->after, variable) ||
           sketch_find(file->sketch, "constructed", lint_value_of(file, gate->before, variable),
                       NULL);
}

/* The class that the fixture is named for, a field, or an object that the test made. */
static gboolean is_own_receiver(const LintFile *file, const Gate *gate, SourceRange receiver)
{
    const Code *code = &file->sketch->code;
    g_autofree char *name = code_copy(code, receiver);
    const char *fixture = lint_test_at(file, receiver.start)->source->fixture;
    if (g_ascii_isupper(*name))
        return fixture != NULL && strstr(fixture, name) != NULL;
    SourceRange value = lint_value_of(file, gate->before, receiver);
    return code->text[receiver.end] == '.' &&
           range_is_empty(code_find_word(code, gate->head, receiver)) &&
           (range_is_empty(value) || sketch_find(file->sketch, "constructed", value, NULL));
}

static gboolean is_under_test(const LintFile *file, const Gate *gate, SourceRange variable)
{
    const Sketch *sketch = file->sketch;
    SourceRange value = lint_value_of(file, gate->before, variable);
    if (comes_from_set_up(file, gate, value) ||
        !range_is_empty(code_find_word(&sketch->code, gate->head, variable)))
        return FALSE;
    if (is_acted_on(sketch, gate->before, variable))
        return gate->is_assumption || is_subject(file, gate, variable);
    if (sketch_find(sketch, "computed", value, NULL)) {
        SourceRange receiver;
        code_next_word(&sketch->code, &value, &receiver);
        return is_own_receiver(file, gate, receiver) &&
               (is_subject(file, gate, variable) || is_subject(file, gate, receiver));
    }
    return sketch_find(sketch, "acts", (SourceRange){variable.start, gate->condition.end}, NULL) &&
           is_subject(file, gate, variable);
}

/* If the test acts before it asserts, the gate was about the state that it starts from. */
static gboolean comes_before_the_act(const Sketch *sketch, SourceRange after)
{
    SourceRange rest = after;
    const Chain *next = sketch_next_chain(sketch, &rest, ROLE_ANY_CHECK);
    guint32 end = next != NULL ? next->range.start : after.end;
    for (guint i = first_from(sketch->statements, after.start); i < sketch->statements->len; i++) {
        SourceRange statement = g_array_index(sketch->statements, SourceRange, i);
        if (statement.end > end)
            break;
        if (!sketch_has_chain(sketch, statement, ROLE_ASSUMPTION) &&
            (sketch_find(sketch, "acts", statement, NULL) ||
             sketch_find(sketch, "plain-call", statement, NULL)))
            return TRUE;
    }
    return FALSE;
}

static void check_gate(LintFile *file, const Chain *chain, const Gate *gate)
{
    const Code *code = &file->sketch->code;
    if (sketch_find(file->sketch, "environment", gate->condition, NULL) ||
        comes_before_the_act(file->sketch, gate->after))
        return;
    SourceRange rest = gate->condition;
    for (SourceRange word; code_next_word(code, &rest, &word);) {
        if (code_is_member(code, word.start) || g_ascii_isupper(code->text[word.start]) ||
            !is_under_test(file, gate, word))
            continue;
        g_autofree char *name = code_copy(code, word);
        lint_report(file, RULE_GATING_ASSUMPTION, chain->range.start,
                    "if `%.80s` comes out wrong, the test is skipped and does not fail", name);
        return;
    }
}

void check_assumptions(LintFile *file)
{
    const Sketch *sketch = file->sketch;
    SourceRange rest = lint_test_code(file);
    for (const Chain *chain;
         (chain = sketch_next_chain(sketch, &rest, ROLE_ASSUMPTION | ROLE_SKIP)) != NULL;) {
        const LintTest *test = lint_test_at(file, chain->range.start);
        if (test == NULL)
            continue;
        Gate gate = {.is_assumption = (chain->roles & ROLE_ASSUMPTION) != 0};
        const Block *branch = innermost_at(sketch->branches, chain->range.start, test->range.start);
        Phrase assumed;
        if (gate.is_assumption && sketch_find(sketch, "assumed", chain->range, &assumed))
            gate.condition = assumed.a;
        else if (branch != NULL && sketch_find(sketch, "inconclusive", chain->range, NULL))
            gate.condition = (SourceRange){branch->range.start, branch->body.start};
        gate.head = (SourceRange){test->range.start, test->body.start};
        gate.before = (SourceRange){test->body.start, gate.condition.start};
        gate.after = (SourceRange){chain->range.end, test->range.end};
        check_gate(file, chain, &gate);
    }
}
