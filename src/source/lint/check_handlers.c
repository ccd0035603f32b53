/* Assertions whose failure is caught and dropped. */
#include "source/lint/checks.h"

static void check_try(LintFile *file, const Block *try, GHashTable *reported)
{
    const Sketch *sketch = file->sketch;
    if (!sketch_has_chain(sketch, try->body, ROLE_ANY_CHECK) ||
        !sketch_find(sketch, "swallows", (SourceRange){try->body.end, try->range.end}, NULL) ||
        sketch_find(sketch, "leaves-try", try->body, NULL))
        return;
    SourceRange rest = try->body;
    for (const Chain *chain; (chain = sketch_next_chain(sketch, &rest, ROLE_ANY_CHECK)) != NULL;) {
        if (sketch_find(sketch, "uncatchable", chain->range, NULL))
            continue;
        if (!g_hash_table_add(reported, (gpointer)chain))
            return;
        lint_report(file, RULE_SWALLOWED_ASSERTION, chain->range.start,
                    "if this assertion fails, a handler of the `try` on line %u drops the failure",
                    code_line(&sketch->code, try->range.start));
        return;
    }
}

void check_handlers(LintFile *file)
{
    g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
    const GArray *tries = file->sketch->tries;
    for (guint i = first_from(tries, file->test_code_from); i < tries->len; i++)
        check_try(file, &g_array_index(tries, Block, i), reported);
}
