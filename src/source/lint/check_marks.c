/* Tests that do not run: for a focus on another, a skip, or how they are declared. */
#include "source/lint/checks.h"

/* On these lines, or between them and the code before. */
static gboolean has_remark(const Sketch *sketch, guint first, guint last)
{
    guint32 start = code_of_lines(&sketch->code, first, first).start;
    guint after_code = start > 0 ? code_line(&sketch->code, start - 1) + 1 : first - 1;
    return sketch_has_comment(sketch, MIN(after_code, first), last, "remark");
}

/* A mark on a group is reported once, under the group's name. */
static void report_mark(LintFile *file, RuleId rule, const SourceTest *test, const char *what)
{
    gboolean is_on_group = test->mark_line < test->first_line;
    LintFinding *finding = lint_report_line(file, rule, is_on_group ? NULL : test, test->mark_line,
                                            "the %s is %s", is_on_group ? "group" : "test", what);
    if (is_on_group)
        finding->test = g_strdup(test->fixture);
}

static void check_mark(LintFile *file, const SourceTest *test)
{
    guint line = test->mark_line;
    gboolean is_on_group = line < test->first_line;
    if (test->flags & TEST_FOCUSED)
        report_mark(file, RULE_FOCUSED_TEST, test, "focused, so the others do not run");
    else if ((test->flags & TEST_SKIPPED) && test->skip_reason == NULL &&
             !range_is_empty(test->body) && !(test->flags & TEST_CONDITIONAL) &&
             !sketch_has_comment(file->sketch, line, test->end_line, "reason") &&
             !vocabulary_matches(file->words, "fault", test->short_name) &&
             !has_remark(file->sketch, is_on_group ? line : test->first_line,
                         (is_on_group ? line : MAX(line, test->line)) + 1))
        report_mark(file, RULE_SKIP_WITHOUT_REASON, test, "skipped with no reason");
}

/* Under a condition, that is the reason. */
static void check_skip_calls(LintFile *file, GHashTable *marked_lines)
{
    const Sketch *sketch = file->sketch;
    SourceRange rest = lint_test_code(file);
    for (const Chain *chain; (chain = sketch_next_chain(sketch, &rest, ROLE_SKIP)) != NULL;) {
        const LintTest *test = lint_test_at(file, chain->range.start);
        guint line = code_line(&sketch->code, chain->range.start);
        SourceRange with_end = {chain->range.start, MIN(chain->range.end + 1, sketch->code.length)};
        if (test != NULL && !g_hash_table_contains(marked_lines, GUINT_TO_POINTER(line)) &&
            sketch_find(sketch, "bare-skip", with_end, NULL) &&
            innermost_at(sketch->branches, chain->range.start, test->range.start) == NULL &&
            !has_remark(sketch, line, line))
            lint_report(file, RULE_SKIP_WITHOUT_REASON, chain->range.start,
                        "the test is skipped with no reason");
    }
}

static void report_shadowed(LintFile *file, guint index)
{
    const SourceTest *test = g_array_index(file->tests, LintTest, index).source;
    for (guint i = index + 1; i < file->tests->len; i++) {
        const SourceTest *later = g_array_index(file->tests, LintTest, i).source;
        if (g_str_equal(later->name, test->name)) {
            lint_report_line(file, RULE_SHADOWED_TEST, test, test->line,
                             "the test never runs: the one on line %u has the same name",
                             later->line)
                ->other_line = later->line;
            return;
        }
    }
    lint_report_line(file, RULE_SHADOWED_TEST, test, test->line,
                     "the test never runs: a later definition takes its name, or its class's")
        ->last_line = G_MAXUINT;
}

void check_marks(LintFile *file)
{
    g_autoptr(GHashTable) marked_lines = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < file->tests->len; i++) {
        const SourceTest *test = g_array_index(file->tests, LintTest, i).source;
        if (test->flags & TEST_SHADOWED)
            report_shadowed(file, i);
        else if (test->not_collected != NULL)
            lint_report_line(file, RULE_UNCOLLECTED_TEST, test, test->line,
                             "the test never runs: %s", test->not_collected);
        else if (test->mark_line != 0 &&
                 g_hash_table_add(marked_lines, GUINT_TO_POINTER(test->mark_line)))
            check_mark(file, test);
    }
    check_skip_calls(file, marked_lines);
}
