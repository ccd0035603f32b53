/* Conditions forced true and false. */
#include "source/sites/search.h"

Span condition_of(const Node *node)
{
    const Node *condition = node_field(node, "condition");
    if (node_is(condition, "condition_clause"))
        return span_of(node_field(condition, "value"));
    if (node_is(condition, "parenthesized_expression"))
        return span_until(condition->child->next, ")");
    if (node_is(condition, "expression_statement"))
        return span_of(condition->child);
    if (condition != NULL && node_is(node, "for_loop_parts"))
        return span_until(condition, ";");
    if (condition != NULL)
        return span_of(node_is(condition, "empty_statement ;") ? NULL : condition);

    /* The grammars of Python, Dart and Go give some conditions no name. */
    const Node *keyword = node_child(node, "if");
    if (keyword != NULL && node_is(keyword->next, "("))
        return span_until(keyword->next->next, ")");
    if (keyword != NULL)
        return span_until(keyword->next, "else");
    if (node_child(node, "?") != NULL)
        return span_until(node->child, "?");
    const Node *first = node_named(node->child);
    gboolean is_plain_loop = node_is(node->child, "for") && !node_is(node->child->next, "( await");
    return is_plain_loop && !node_is(first, "%_clause block") ? span_of(first) : (Span){0};
}

static gboolean binds(const Search *search, const Node *node)
{
    if (node_has(node, ROLE_BINDING))
        return !node_is(node, "instanceof_expression recursive_pattern") ||
               node_field(node, "name pattern") != NULL;
    return search->dialect->narrows_null && node_has(node, ROLE_OPERATOR) &&
           node_is(node->child, "identifier") && node->child->next != NULL &&
           node_says(search->tree, node->child->next, "== !=") &&
           node_is(node->child->next->next, "null_literal");
}

/* Looking no further keeps a chain of any length linear. */
enum {
    MOST_NODES_SEARCHED = 500
};

static const Node *search_end(Span span)
{
    return span.last->after - span.first > MOST_NODES_SEARCHED ? span.first + MOST_NODES_SEARCHED
                                                               : span.last->after;
}

const Node *binding_in(const Search *search, Span span)
{
    if (search->dialect->roles[ROLE_BINDING] == NULL)
        return NULL;
    for (const Node *node = span.first; node < search_end(span);) {
        if (binds(search, node))
            return node;
        /* `a && TryGet(out var b)` gives b a value only if a holds. */
        if (node->type[0] == 'o' && node_is(node, "out") && node->parent->parent->parent != NULL &&
            node->parent->parent->parent->start > span.first->start + 1)
            return node;
        node = node_has(node, ROLE_FUNCTION) ? node->after : node + 1;
    }
    return NULL;
}

/* Whether the name that `binding` gives is usable where `condition` is false. */
static gboolean binds_when_false(const FlatTree *tree, const Node *binding, Span condition)
{
    gboolean inverted =
        node_has(binding, ROLE_OPERATOR) && node_says(tree, binding->child->next, "==");
    inverted ^= node_says(tree, binding, "is!%");
    for (const Node *node = binding->parent; node >= condition.first; node = node->parent)
        inverted ^= node_says(tree, node->child, "! not");
    return inverted;
}

static gboolean gives_values(Span condition)
{
    for (const Node *node = condition.first; node < search_end(condition); node++) {
        if (node_has(node, ROLE_ASSIGNMENT) || (!node->named && node_is(node, "out")))
            return TRUE;
    }
    return FALSE;
}

static void force(Search *search, Span condition, gboolean outcome, gboolean keeps, gboolean runs)
{
    const char *constant = search->dialect->truth[!outcome];
    gboolean in_words = flat_tree_is_in(search->tree, LANGUAGE_PYTHON);
    const char *joint = in_words ? (outcome ? "or" : "and") : (outcome ? "||" : "&&");
    g_autofree char *text = span_text(search->tree, condition);
    g_autofree char *forced = runs    ? g_strdup_printf("(%s) %s %s", text, joint, constant)
                              : keeps ? g_strdup_printf("%s %s (%s)", constant, joint, text)
                                      : g_strdup(constant);
    search_add(search, OPERATOR_CONDITION, condition, forced);
}

void search_condition(Search *search, const Node *node)
{
    Span condition = condition_of(node);
    if (condition.first == NULL || node_has(condition.first, ROLE_BOOLEAN) ||
        (node_has(condition.first, ROLE_NUMBER) && condition.first == condition.last) ||
        node_child(node, "constexpr") != NULL)
        return;
    for (const Node *part = condition.first; part != condition.last->next; part = part->next) {
        if (part->broken || node_is(part, "declaration let_% case%"))
            return;
    }
    gboolean is_loop = node_has(node, ROLE_LOOP);
    const Node *binding = binding_in(search, condition);
    gboolean keeps =
        search->dialect->rejects_unused || (is_loop && search->dialect->rejects_unreachable);
    gboolean runs = binding != NULL || gives_values(condition);
    /* Only the side that does not use the name can be forced. */
    gboolean only = binding != NULL && binds_when_false(search->tree, binding, condition);
    /* A loop that never ends shows nothing about the tests. */
    if (!is_loop && (binding == NULL || only))
        force(search, condition, TRUE, keeps, runs);
    if (!only)
        force(search, condition, FALSE, keeps, runs);
}
