/* Asynchronous assertions that nothing waits for. */
#include "source/lint/checks.h"

#include "source/lint/reach.h"

static void check_promises(LintFile *file)
{
    const Sketch *sketch = file->sketch;
    gboolean is_nunit = lint_file_uses(file, "nunit") || lint_file_uses(file, "unity");
    SourceRange rest = lint_test_code(file);
    for (const Chain *chain; (chain = sketch_next_chain(sketch, &rest, ROLE_ASYNC_ASSERTION));) {
        if (sketch_is_statement(sketch, chain->range) &&
            !(is_nunit && sketch_find(sketch, "waits-in-nunit", chain->range, NULL)))
            lint_report(file, RULE_UNAWAITED_ASSERTION, chain->range.start,
                        "the assertion is asynchronous, and is not awaited");
    }
}

/* Whether a test goes on long enough, for all that its code shows, for `started` to finish. */
static gboolean may_be_waited_for(const LintFile *file, SourceRange started)
{
    const LintTest *test = lint_test_at(file, started.start);
    return test == NULL || sketch_find(file->sketch, "waits", test->range, NULL) ||
           sketch_find(file->sketch, "awaits", (SourceRange){started.end, test->range.end}, NULL);
}

static void check_callbacks(LintFile *file)
{
    const Sketch *sketch = file->sketch;
    SourceRange rest = lint_test_code(file);
    for (const Chain *chain; (chain = sketch_next_chain(sketch, &rest, ROLE_DEFERRED)) != NULL;) {
        SourceRange inside = {chain->range.start + 1, chain->range.end};
        if (!sketch_is_statement(sketch, chain->range) ||
            !sketch_find(sketch, "calls-later", chain->range, NULL) ||
            !sketch_has_chain(sketch, inside, ROLE_ANY_CHECK) ||
            may_be_waited_for(file, chain->range))
            continue;
        lint_report(file, RULE_UNAWAITED_ASSERTION, chain->range.start,
                    "the test can end before the assertions in this callback run");
        rest.start = chain->range.end;
    }
}

/* The names (a set) whose every definition in the file is asynchronous and asserts. A decorator
 * may turn one into a function that waits. */
static GHashTable *find_async_helpers(const Sketch *sketch)
{
    GHashTable *helpers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < sketch->definitions->len; i++) {
        const Definition *definition = &g_array_index(sketch->definitions, Definition, i);
        char *name = code_copy(&sketch->code, reach_short_name(&sketch->code, definition));
        if (sketch_find(sketch, "async-function", definition->range, NULL) &&
            !sketch_is_marked(sketch, definition) &&
            sketch_has_chain(sketch, definition->range, ROLE_ANY_CHECK))
            g_hash_table_add(helpers, name);
        else
            g_ptr_array_add(others, name);
    }
    for (guint i = 0; i < others->len; i++)
        g_hash_table_remove(helpers, others->pdata[i]);
    return helpers;
}

static void check_helpers(LintFile *file)
{
    const Sketch *sketch = file->sketch;
    if (!sketch_find(sketch, "is-async", sketch_whole(sketch), NULL))
        return;
    g_autoptr(GHashTable) helpers = find_async_helpers(sketch);
    for (guint i = 0; g_hash_table_size(helpers) > 0 && i < sketch->statements->len; i++) {
        SourceRange statement = g_array_index(sketch->statements, SourceRange, i);
        Phrase call;
        if (!sketch_find(sketch, "plain-call", statement, &call))
            continue;
        g_autofree char *name = code_copy(&sketch->code, call.a);
        if (g_hash_table_contains(helpers, name) &&
            !(vocabulary_has(sketch->words, "waits") && may_be_waited_for(file, statement)))
            lint_report(file, RULE_UNAWAITED_ASSERTION, statement.start,
                        "`%.80s` is asynchronous and asserts, and is not awaited", name);
    }
}

void check_waiting(LintFile *file)
{
    check_promises(file);
    check_callbacks(file);
    check_helpers(file);
}
