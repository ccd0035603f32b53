/* Tuples that an old NUnit compares with their own Equals(). */
#include "source/lint/checks.h"

#include "source/lint/platform.h"

/* What a variable was given before the assertion; anything else stands for itself. */
static SourceRange resolve(const LintFile *file, const Chain *chain, SourceRange operand)
{
    if (!sketch_find(file->sketch, "variable", operand, NULL))
        return operand;
    SourceRange before = {lint_scope_at(file, chain->range.start).start, chain->range.start};
    return lint_value_of(file, before, operand);
}

static gboolean holds_collection(const LintFile *file, const Chain *chain, SourceRange parts)
{
    for (Phrase part; sketch_find(file->sketch, "tuple-part", parts, &part);) {
        if (sketch_find(file->sketch, "collection", resolve(file, chain, part.a), NULL))
            return TRUE;
        parts.start = part.whole.end;
    }
    return FALSE;
}

static void check_assertion(LintFile *file, const Chain *chain, Phrase compared)
{
    gboolean has_tuple = FALSE;
    gboolean has_collection = FALSE;
    SourceRange operands[] = {compared.a, compared.b};
    for (gsize i = 0; i < G_N_ELEMENTS(operands); i++) {
        Phrase tuple;
        if (sketch_find(file->sketch, "tuple", resolve(file, chain, operands[i]), &tuple)) {
            has_tuple = TRUE;
            has_collection |= holds_collection(file, chain, tuple.a);
        }
    }
    gboolean has_tolerance =
        has_tuple && sketch_find(file->sketch, "tolerance", chain->range, NULL);
    if ((!has_tolerance && !has_collection) || platform_has_recent_nunit(file))
        return;
    if (has_tolerance)
        lint_report(file, RULE_TUPLE_TOLERANCE, chain->range.start,
                    "the tolerance does not reach the parts of the tuple");
    if (has_collection)
        lint_report(file, RULE_TUPLE_COLLECTION, chain->range.start,
                    "the collection inside the tuple is compared by reference");
}

void check_tuples(LintFile *file)
{
    if (!lint_file_uses(file, "nunit") && !lint_file_uses(file, "unity"))
        return;
    SourceRange rest = lint_test_code(file);
    for (const Chain *chain; (chain = sketch_next_chain(file->sketch, &rest, ROLE_ASSERTION));) {
        Phrase compared;
        if (sketch_find(file->sketch, "nunit-equality", chain->range, &compared))
            check_assertion(file, chain, compared);
    }
}
