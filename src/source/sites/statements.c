/* Statements removed. */
#include "source/sites/search.h"

#include <string.h>

const Node *block_first(const Node *block)
{
    const Node *first = node_named(block->child);
    if (node_is(first, "statement_list"))
        first = node_named(first->child);
    if (node_has(first, ROLE_SIMPLE) && node_has(first->child, ROLE_STRING))
        first = node_named(first->next);
    return first;
}

/* Without it a name would have no value, which any compiler or any run shows at once. */
static gboolean gives_first_value(const Search *search, const Node *statement)
{
    const Node *assignment = statement->child;
    if (flat_tree_is_in(search->tree, LANGUAGE_PYTHON))
        return node_has(assignment, ROLE_ASSIGNMENT) &&
               (node_field(assignment, "right") == NULL ||
                node_is(assignment->child, "pattern_list tuple_pattern") ||
                names_is_first(search, assignment->child));
    if (!search->dialect->rejects_unassigned)
        return FALSE;
    for (const Node *node = statement; node < statement->after;) {
        if (node_has(node, ROLE_ASSIGNMENT) && node_child(node, "=") != NULL &&
            (names_facts(search, node->child) & NAME_NEEDS_VALUE ||
             node_is(node->child, "tuple_expression declaration_expression")))
            return TRUE;
        if (!node->named && node_is(node, "out") && !node_says(search->tree, node->next, "_"))
            return TRUE;
        node = node_has(node, ROLE_FUNCTION) ? node->after : node + 1;
    }
    return FALSE;
}

gboolean is_removable(const Search *search, const Node *statement)
{
    /* Some grammars have statements in the head of a loop, and as the value of a case. */
    if (!node_has(statement, ROLE_SIMPLE) ||
        node_is(statement->parent, "switch_rule for_clause init_statement communication_case") ||
        list_has("initializer condition", statement->field, strlen(statement->field)))
        return FALSE;
    /* `class EXPORT A { A(); }` reads as a function that calls A. */
    if (node_is(node_field(statement->function, "declarator"), "identifier"))
        return FALSE;
    gboolean has_effect = node_has(statement, ROLE_EFFECT);
    for (const Node *part = statement->child; part != NULL; part = part->next)
        has_effect |= node_has(part, ROLE_EFFECT);
    return has_effect && !gives_first_value(search, statement);
}

Site *search_removal(Search *search, const Node *statement, MutantOperator operator_)
{
    if (search->dialect->nothing != NULL)
        return search_add(search, operator_, span_of(statement), search->dialect->nothing);
    g_autofree char *text = span_text(search->tree, span_of(statement));
    g_autofree char *disabled = g_strconcat("if false { ", text, " }", NULL);
    return search_add(search, operator_, span_of(statement), disabled);
}
