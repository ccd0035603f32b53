#include "source/lint/rules.h"

#include "base/diag.h"
#include "source/lint/checks.h"

G_STATIC_ASSERT(RULE_COUNT <= 32);

/* Each also has a section in docs/reference/lint-rules.md, whose examples are tested. */
static const Rule rules[RULE_COUNT] = {
    [RULE_NO_ASSERTION] =
        {"no-assertion",
         "Neither the test nor a helper that it calls asserts anything, so it passes whatever the "
         "code returns.",
         "assert on the result; if a library's function does, name it in `lint.assertions`",
         .check_project = check_evidence,
         .opt_in_languages = 1 << LANGUAGE_CSHARP | 1 << LANGUAGE_DART | 1 << LANGUAGE_JAVASCRIPT |
                             1 << LANGUAGE_TYPESCRIPT | 1 << LANGUAGE_TSX},
    [RULE_ONLY_MOCK_CALLED] =
        {"only-mock-called",
         "The test checks that a mock was called, and neither with what nor to what effect.",
         "assert on the result, or on the arguments that the mock was given",
         .check_project = check_evidence},
    [RULE_ONLY_MOCK_ASSERTIONS] = {"only-mock-assertions",
                                   "Every assertion is about calls to mocks, so the test repeats "
                                   "how the code works and not what it does.",
                                   "assert on the result or on the state that follows",
                                   .check_project = check_evidence, .opt_in = TRUE},
    [RULE_OWN_CLASS_MOCKED] = {"own-class-mocked",
                               "A class of this project is replaced by a mock, so the test goes on "
                               "passing when that class changes.",
                               "use the real class, and mock only what lies outside the project",
                               .check_project = check_mocks, .opt_in = TRUE},
    [RULE_GATING_ASSUMPTION] = {"gating-assumption",
                                "An assumption depends on what the code under test did, so a fault "
                                "there skips the test and does not fail it.",
                                "make it an assertion", check_assumptions},
    [RULE_CONSTANT_ASSERTION] = {"constant-assertion",
                                 "The assertion holds whatever the code does.",
                                 "assert on a value that the code under test produced",
                                 check_operands},
    [RULE_SELF_COMPARISON] = {"self-comparison", "The assertion compares a value with itself.",
                              "compare the result with what it should be", check_operands},
    [RULE_UNFINISHED_ASSERTION] =
        {"unfinished-assertion",
         "An assertion is begun and never made: it lacks its matcher, or is not called.",
         "add the matcher, or the brackets that call it", check_operands},
    [RULE_SWALLOWED_ASSERTION] =
        {"swallowed-assertion",
         "A handler catches the assertion's failure and does nothing about it.",
         "move the assertion out of the `try`, or catch only what the code under test throws",
         check_handlers},
    [RULE_UNAWAITED_ASSERTION] =
        {"unawaited-assertion",
         "Nothing waits for an asynchronous assertion, so the test can end before it fails.",
         "await it, or return it", check_waiting},
    [RULE_TUPLE_TOLERANCE] =
        {"tuple-tolerance",
         "NUnit before 3.9, which Unity has, ignores a tolerance when it compares tuples.",
         "compare each part, with its own tolerance", check_tuples},
    [RULE_TUPLE_COLLECTION] =
        {"tuple-collection",
         "NUnit before 3.9, which Unity has, compares a collection inside a tuple by reference.",
         "compare the collection by itself", check_tuples},
    [RULE_NO_ALLOCATION_CANARY] =
        {"no-allocation-canary",
         "A test expects no allocations, and nothing in its file shows that the instrument can see "
         "one.",
         "add a test that allocates, and expects the same instrument to notice",
         .check_project = check_allocations},
    [RULE_BLIND_ALLOCATION_CHECK] =
        {"blind-allocation-check",
         "A Unity test expects no allocations from an instrument that misses them under Unity.",
         "use Is.Not.AllocatingGCMemory(), or the GC.Alloc recorder",
         .check_project = check_allocations},
    [RULE_FOCUSED_TEST] = {"focused-test", "A test or group is focused, so the others do not run.",
                           "remove the mark", check_marks},
    [RULE_SKIP_WITHOUT_REASON] = {"skip-without-reason",
                                  "A test is always skipped, and nothing says why or until when.",
                                  "give the reason in the skip, or in a comment beside it",
                                  check_marks},
    [RULE_SHADOWED_TEST] = {"shadowed-test",
                            "A later definition has the same name, and replaces this test.",
                            "rename one of them", check_marks},
    [RULE_UNCOLLECTED_TEST] = {"uncollected-test",
                               "The test is written in a way that its framework passes over.",
                               "declare it as the framework requires", check_marks},
    [RULE_UNMARKED_TEST] = {"unmarked-test",
                            "A function among tests asserts, but it is not marked, named or "
                            "registered as a test, and nothing calls it.",
                            "make it a test, or remove it", .check_project = check_unmarked},
    [RULE_BAD_SUPPRESSION] =
        {"bad-suppression",
         "A LINT_ALLOW comment names no known rule or gives no reason, and so excuses nothing.",
         "write it as LINT_ALLOW(CODE): reason"},
    [RULE_UNUSED_SUPPRESSION] = {"unused-suppression",
                                 "A LINT_ALLOW comment has nothing left to excuse.", "remove it"},
};

const Rule *rule_get(RuleId id)
{
    return &rules[id];
}

gboolean rule_find(const char *code, RuleId *id, GError **error)
{
    const char *known[RULE_COUNT + 1] = {NULL};
    for (RuleId each = 0; each < RULE_COUNT; each++) {
        known[each] = rules[each].code;
        if (g_ascii_strcasecmp(code, known[each]) == 0) {
            *id = each;
            return TRUE;
        }
    }
    diag_set(error, "unknown lint rule '%.80s'", code);
    return diag_suggest(error, code, known);
}

RuleSet rules_on_by_default(void)
{
    RuleSet set = 0;
    for (RuleId id = 0; id < RULE_COUNT; id++)
        set |= (RuleSet)!rules[id].opt_in << id;
    return set;
}

char *rule_opt_in_languages(const Rule *rule)
{
    GString *names = g_string_new(NULL);
    for (LanguageId id = 0; id < LANGUAGE_COUNT; id++) {
        if (rule->opt_in_languages >> id & 1)
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                                   language_get(id)->name);
    }
    return g_string_free(names, FALSE);
}

gboolean rules_named(char *const *codes, RuleSet *set, GError **error)
{
    *set = 0;
    for (RuleId id = 0; codes != NULL && *codes != NULL; codes++) {
        if (!rule_find(*codes, &id, error))
            return FALSE;
        *set |= 1U << id;
    }
    return TRUE;
}
