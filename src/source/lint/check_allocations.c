/* Checks for no allocations whose instrument may never move. */
#include "source/lint/checks.h"

#include "source/lint/platform.h"
#include "source/lint/reach.h"

enum {
    MEASURES = 1 << 0,
    MEASURES_BLINDLY = 1 << 1,
    EXPECTS_NONE = 1 << 2,
    EXPECTS_SOME = 1 << 3,
};

static guint look(const LintFile *file, SourceRange range)
{
    const Sketch *sketch = file->sketch;
    guint bits = sketch_find(sketch, "allocation-instrument", range, NULL) ? MEASURES : 0;
    bits |= sketch_find(sketch, "blind-instrument", range, NULL) ? MEASURES_BLINDLY : 0;
    for (const Chain *chain; (chain = sketch_next_chain(sketch, &range, ROLE_ASSERTION));) {
        if (!sketch_find(sketch, "about-allocation", chain->range, NULL))
            continue;
        if (sketch_find(sketch, "canary", chain->range, NULL))
            bits |= EXPECTS_SOME;
        else if (sketch_find(sketch, "no-allocation", chain->range, NULL))
            bits |= EXPECTS_NONE;
    }
    return bits;
}

static gboolean has_all(const Reached *reached, guint bits)
{
    return (reached->bits & bits) == bits;
}

static void report(const GArray *tests)
{
    g_autoptr(GHashTable) with_canary = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < tests->len; i++) {
        const Reached *reached = &g_array_index(tests, Reached, i);
        if (has_all(reached, MEASURES | EXPECTS_SOME))
            g_hash_table_add(with_canary, reached->file);
    }
    for (guint i = 0; i < tests->len; i++) {
        const Reached *reached = &g_array_index(tests, Reached, i);
        const SourceTest *test = reached->test->source;
        if (!has_all(reached, MEASURES | EXPECTS_NONE))
            continue;
        if (has_all(reached, MEASURES_BLINDLY) && platform_is_unity(reached->file))
            lint_report_line(reached->file, RULE_BLIND_ALLOCATION_CHECK, test, test->line,
                             "the test reads a counter of GC that misses allocations under Unity");
        else if (!g_hash_table_contains(with_canary, reached->file))
            lint_report_line(reached->file, RULE_NO_ALLOCATION_CANARY, test, test->line,
                             "no test in this file shows that the instrument sees an allocation");
    }
}

void check_allocations(LintProject *project)
{
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(Reached));
    for (guint i = 0; i < project->checked->len; i++) {
        LintFile *file = project->checked->pdata[i];
        if (!sketch_find(file->sketch, "may-measure", sketch_whole(file->sketch), NULL))
            continue;
        for (guint k = 0; k < file->tests->len; k++) {
            Reached reached = {file, &g_array_index(file->tests, LintTest, k)};
            g_array_append_val(tests, reached);
        }
    }
    if (tests->len == 0)
        return;
    /* Only one vocabulary has these sections. */
    reach_trace(project, g_array_index(tests, Reached, 0).file->words,
                &(Probe){look, NULL, G_MAXUINT}, tests);
    report(tests);
}
