/* What a test asserts, with its helpers: nothing, or only things about mocks. */
#include "source/lint/checks.h"

#include "base/glob.h"
#include "source/lint/libraries.h"
#include "tree/path.h"

#include <string.h>

enum {
    MOCK_WAS_CALLED = 1 << 0,
    MOCK_GOT_ARGUMENTS = 1 << 1,
    BEHAVIOUR = 1 << 2,
};

enum {
    LONGEST_CALL = 400
};

static guint weigh_assertion(const Sketch *sketch, const Chain *chain)
{
    if (!(chain->roles & ROLE_MOCK_CHECK) ||
        sketch_find(sketch, "negative-mock-check", chain->range, NULL))
        return BEHAVIOUR;
    return sketch_find(sketch, "bare-mock-check", chain->range, NULL) &&
                   !sketch_find(sketch, "counted-mock-check", chain->range, NULL) &&
                   !sketch_find(sketch, "callback-check", chain->range, NULL)
               ? MOCK_WAS_CALLED
               : MOCK_GOT_ARGUMENTS;
}

static guint look(const LintFile *file, SourceRange range)
{
    const Sketch *sketch = file->sketch;
    guint bits = 0;
    SourceRange rest = range;
    for (const Chain *chain;
         !(bits & BEHAVIOUR) && (chain = sketch_next_chain(sketch, &rest, ROLE_ANY_CHECK)) != NULL;)
        bits |= weigh_assertion(sketch, chain);
    for (guint i = first_from(sketch->throws, range.start);
         !(bits & BEHAVIOUR) && i < sketch->throws->len; i++) {
        SourceRange throw = g_array_index(sketch->throws, SourceRange, i);
        if (throw.start >= range.end)
            break;
        bits |= sketch_find(sketch, "stub", throw, NULL) ? 0 : BEHAVIOUR;
    }
    if (sketch_has_chain(sketch, range, ROLE_SCRIPT) ||
        (bits == 0 && sketch_find(sketch, "type-check", range, NULL)))
        return BEHAVIOUR;
    return bits;
}

/* Matches the name alone, and with each of the receivers before it. */
static gboolean is_declared_assertion(const LintFile *file, SourceRange call)
{
    char *const *globs = file->project->request->setting->assertions;
    g_autofree char *name = code_copy(&file->sketch->code, call);
    for (const char *at = name; globs != NULL && *at != '\0'; at += strspn(at, ".:")) {
        if (glob_match_any(globs, at))
            return TRUE;
        at += strcspn(at, ".:");
    }
    return FALSE;
}

static guint look_at_call(const LintFile *file, SourceRange name)
{
    const Sketch *sketch = file->sketch;
    const char *text = sketch->code.text;
    SourceRange call = name;
    while (call.start > 0 && name.start - call.start < LONGEST_CALL &&
           (code_is_word_byte(text[call.start - 1]) || text[call.start - 1] == '.' ||
            (call.start > 1 && text[call.start - 1] == ':' &&
             (text[call.start - 2] == ':' || text[call.start] == ':'))))
        call.start--;
    if (is_declared_assertion(file, call))
        return BEHAVIOUR;
    const Chain *around =
        innermost_at(sketch->chains, name.start, name.start - MIN(name.start, LONGEST_CALL));
    if (around != NULL && (around->roles & ROLE_MOCK_CHECK))
        return 0;
    SourceRange opened = {call.start, name.end + 1};
    SourceRange whole = {name.start, MIN(name.end + LONGEST_CALL, sketch->code.length)};
    return sketch_find(sketch, "likely-check", opened, NULL) ||
                   sketch_find(sketch, "hands-over", whole, NULL)
               ? BEHAVIOUR
               : 0;
}

static const Probe probe = {look, look_at_call, BEHAVIOUR};

static guint bits_of_teardown(const LintFile *file)
{
    const Sketch *sketch = file->sketch;
    SourceRange rest = sketch_whole(sketch);
    guint bits = sketch_find(sketch, "file-check", rest, NULL) ? BEHAVIOUR : 0;
    for (const Chain *chain; (chain = sketch_next_chain(sketch, &rest, ROLE_TEARDOWN)) != NULL;)
        bits |= look(file, chain->range);
    for (guint i = 0; i < sketch->definitions->len; i++) {
        const Definition *definition = &g_array_index(sketch->definitions, Definition, i);
        SourceRange head = {definition->range.start, definition->name.end + 1};
        if (!definition->is_class && sketch_find(sketch, "teardown", head, NULL))
            bits |= look(file, definition->range);
    }
    return bits;
}

static gboolean is_exempt(const LintFile *file, const LintTest *test)
{
    const SourceTest *source = test->source;
    const GArray *errors = file->sketch->errors;
    return first_from(errors, test->body.start) != first_from(errors, test->body.end) ||
           (source->flags & (TEST_SKIPPED | TEST_SHADOWED | TEST_EXPLICIT)) ||
           source->not_collected != NULL || range_is_empty(source->body) ||
           (source->first_line <= file->broken_line && file->broken_line <= source->end_line) ||
           sketch_find(file->sketch, "implicit-check", test->range, NULL);
}

static gboolean needs_no_assertion(const LintFile *file, const LintTest *test)
{
    return lint_scope_says(file, test->range.start, "runs-through") ||
           vocabulary_matches(file->words, "about-types", test->source->short_name) ||
           vocabulary_matches(file->words, "about-types", path_name(file->path)) ||
           vocabulary_matches(file->words, "runs-through", path_name(file->path)) ||
           sketch_has_chain(file->sketch, test->range, ROLE_SKIP);
}

static void add_doubtful_tests(LintFile *file, GArray *doubtful)
{
    guint teardown = G_MAXUINT;
    for (guint i = 0; i < file->tests->len; i++) {
        const LintTest *test = &g_array_index(file->tests, LintTest, i);
        guint bits = look(file, test->range);
        if ((bits & BEHAVIOUR) || is_exempt(file, test))
            continue;
        if (bits == 0 && needs_no_assertion(file, test))
            continue;
        if (teardown == G_MAXUINT)
            teardown = bits_of_teardown(file);
        if (teardown == 0)
            g_array_append_vals(doubtful, &(Reached){file, test}, 1);
    }
}

static void report(const Reached *reached)
{
    LintFile *file = reached->file;
    const SourceTest *test = reached->test->source;
    if (reached->bits == 0)
        lint_report_line(file, RULE_NO_ASSERTION, test, test->line, "the test asserts nothing");
    else if (reached->bits == MOCK_WAS_CALLED &&
             rule_set_has(file->project->request->rules, RULE_ONLY_MOCK_CALLED))
        lint_report_line(file, RULE_ONLY_MOCK_CALLED, test, test->line,
                         "the test asserts only that a mock was called");
    else if (!(reached->bits & BEHAVIOUR))
        lint_report_line(file, RULE_ONLY_MOCK_ASSERTIONS, test, test->line,
                         "all of the test's assertions are about calls to mocks");
}

void check_evidence(LintProject *project)
{
    g_autoptr(GPtrArray) vocabularies = lint_project_vocabularies(project);
    for (guint k = 0; k < vocabularies->len; k++) {
        g_autoptr(GArray) doubtful = g_array_new(FALSE, FALSE, sizeof(Reached));
        for (guint i = 0; i < project->checked->len; i++) {
            LintFile *file = project->checked->pdata[i];
            if (file->words == vocabularies->pdata[k])
                add_doubtful_tests(file, doubtful);
        }
        reach_trace(project, vocabularies->pdata[k], &probe, doubtful);
        libraries_credit(project, doubtful, BEHAVIOUR);
        for (guint i = 0; i < doubtful->len; i++)
            report(&g_array_index(doubtful, Reached, i));
    }
}
