/* The set-up statements of a test: those that act, and come before its last check. */
#include "source/sites/search.h"

#include "base/regex.h"

#include <string.h>

/* Both are matched against a statement up to its first argument, block or line end. */
static const char CHECK[] =
    "(?i:assert|expect|should|verify|\\brequire[._]|^(require|check)(_\\w+|that)?\\s*$|\\bfail|"
    "raises|\\.received|musthavehappened)|^(t|b|tb)\\.(Error|Fatal|Fail)|^panic";
static const char CEREMONY[] = "^(defer\\b|(t|b|tb)\\.(Parallel|Helper|Log|Skip|Cleanup)|done$|"
                               "this\\.(skip|timeout|slow|retries)$|print|fmt\\.Print|"
                               "Console\\.Write|System\\.out|pytest\\.(skip|importorskip))";

typedef struct {
    const char *pattern;
    GRegex *compiled;
} Sign;

static gboolean shows(Sign *sign, const FlatTree *tree, const Node *statement, const char *stops)
{
    if (g_once_init_enter(&sign->compiled))
        g_once_init_leave(&sign->compiled, regex_new(sign->pattern, 0, NULL));
    const char *text = tree->text + statement->start;
    gsize length = MIN(strcspn(text, stops), statement->end - statement->start);
    return g_regex_match_full(sign->compiled, text, (gssize)length, 0, 0, NULL, NULL);
}

static gboolean is_check(const FlatTree *tree, const Node *node)
{
    static Sign check = {CHECK};
    static Sign chained = {"\\.(?i:should|expect|verify|received)\\w*[.(]"};
    if (!node->named || node->comment || !node_has(node->parent, ROLE_BLOCK) ||
        node_has(node, ROLE_BLOCK))
        return FALSE;
    /* `error = Assert.Throws(…)` checks, and `expected = 1` does not. */
    const Node *head = node;
    for (const Node *part = node; part < node->after && !node_has(part, ROLE_BLOCK); part++) {
        if (node_is(part, "argument_list arguments selector token_tree"))
            break;
        if (!part->named && node_is(part, "= :=") && part->next != NULL)
            head = part->next;
    }
    if (head != node && span_find(span_until(head, NULL), ROLE_EFFECT) == NULL)
        return FALSE;
    return (!node_has(node, ROLE_BRANCH) && shows(&check, tree, head, "({\"'\n")) ||
           (node_has(node, ROLE_SIMPLE) && span_find(span_of(node), ROLE_FUNCTION) == NULL &&
            shows(&chained, tree, node, ";{"));
}

static const Node *first_node_from(const FlatTree *tree, guint32 offset)
{
    const Node *low = tree->nodes, *high = tree->end;
    while (low < high) {
        const Node *middle = low + (high - low) / 2;
        if (middle->start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static gboolean holds_check(const FlatTree *tree, const Node *statement)
{
    for (const Node *node = statement; node < statement->after; node++) {
        if (is_check(tree, node))
            return TRUE;
    }
    return FALSE;
}

void search_arrangement(Search *search, SourceRange body, const char *test)
{
    static Sign ceremony = {CEREMONY};
    const FlatTree *tree = search->tree;
    const Node *first = first_node_from(tree, body.start);
    const Node *end = first_node_from(tree, body.end);
    /* With no check in sight, the last statement stands for one: it may be a helper's. */
    const Node *last_check = NULL, *last_statement = first;
    for (const Node *node = first; node < end; node++) {
        last_check = is_check(tree, node) ? node : last_check;
        last_statement = node_has(node, ROLE_SIMPLE) ? node : last_statement;
    }
    for (const Node *node = first; node < (last_check != NULL ? last_check : last_statement);) {
        if (!node->named || is_check(tree, node) || is_left_out(search, node) ||
            (node_has(node, ROLE_SIMPLE) && shows(&ceremony, tree, node, "({\n"))) {
            node = node->after;
        } else if (!node->broken && is_removable(search, node) && !holds_check(tree, node)) {
            Site *site = search_removal(search, node, OPERATOR_ARRANGE);
            if (site != NULL)
                site->test = test;
            node = node->after;
        } else {
            /* A mock's or a callback's body is no step of the test. */
            gboolean is_aside = node_has(node, ROLE_FUNCTION) && !holds_check(tree, node) &&
                                node->start > body.start;
            node = is_aside ? node->after : node + 1;
        }
    }
}
