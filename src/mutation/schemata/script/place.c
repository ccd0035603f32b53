/* Finds the code around a mutant that can be switched, and refuses wherever the choice would not
 * mean what the edited text does. */
#include "mutation/schemata/script/script.h"

#include "base/regex.h"

#include <string.h>

enum {
    LONGEST_COPY = 16 << 10, /* Bytes. Each operator of a chain copies all of it. */
    FARTHEST = 500,          /* How many nodes to climb, which keeps a chain's cost linear. */
};

static const char OPERATIONS[] = "binary_expression unary_expression await_expression";
/* These bind tighter than an operation, or take a type. */
static const char SUFFIXED[] = "member_expression subscript_expression call_expression "
                               "non_null_expression instantiation_expression update_expression "
                               "as_expression satisfies_expression";
/* A line that starts with one of these continues the one before, if it can. */
static const char CONTINUATIONS[] = "([`+-/";

static gboolean is_operand(const Node *node)
{
    return node_is(node->parent, OPERATIONS);
}

static gboolean has_suffix(const Node *node)
{
    return node_is(node->parent, SUFFIXED) && node->previous == NULL;
}

static const char *operator_of(const Node *node)
{
    return node_is(node, "binary_expression") ? node_field(node, "operator")->type : "";
}

/* The grammars read `!a!.b` as `(!a)!.b`, and may read `f<T>(x)` as two comparisons. */
static gboolean may_be_misread(const Node *node)
{
    return (node_is(node, OPERATIONS) && has_suffix(node)) ||
           (strcmp(operator_of(node), "<") == 0 && operator_of(node->parent)[0] == '>');
}

static gboolean changes_precedence(const Mutant *mutant, const Node *node)
{
    return node_is(node, "binary_expression") &&
           (mutant->operator_ == OPERATOR_LOGIC ||
            list_has("& | ^ **", mutant->original, strlen(mutant->original)));
}

/* The least expression around `node` that parentheses leave as it is, with the mutant and without.
 * NULL if it is too far. */
static const Node *enclosable(const Node *node, gboolean takes_chain)
{
    if (node->child == NULL)
        return node;
    const Node *top = node;
    for (int depth = 0; is_operand(top) || has_suffix(top); depth++, top = top->parent) {
        if (depth == FARTHEST)
            return NULL;
    }
    if (top != node && top->end - top->start > LONGEST_COPY)
        return NULL;
    for (const Node *part = top; top != node && !takes_chain && part < top->after; part++)
        takes_chain = part->child != NULL && may_be_misread(part);
    return takes_chain ? top : node;
}

static const Node *statement_led_by(const Node *node)
{
    const Node *top = node;
    while (top->parent != NULL && top->parent->start == node->start &&
           !node_is(top, "expression_statement"))
        top = top->parent;
    return node_is(top, "expression_statement") ? top : NULL;
}

static gboolean is_continuation(const char *text)
{
    return text[0] != '\0' && strchr(CONTINUATIONS, text[0]) != NULL &&
           !g_str_has_prefix(text, "++") && !g_str_has_prefix(text, "--");
}

/* After `a++`, a line that starts with a parenthesis is a new statement. After `(a++)` it is not.
 */
static gboolean would_run_on(const FlatTree *tree, const Node *node)
{
    const Node *top = node;
    while (top->next == NULL && top->parent != NULL)
        top = top->parent;
    if (top->next != NULL && top->next->start == top->next->end)
        return TRUE; /* The parser had to supply a token. */
    return top->next != NULL &&
           node_is(top->parent, "program class_body statement_block switch_%") &&
           is_continuation(tree->text + top->next->start);
}

/* The grammars may miss that, and take the two for one. */
static gboolean hides_statement_end(const Node *node)
{
    for (const Node *part = node; part < node->after;) {
        if (part->child != NULL && node_is(part, "update_expression arrow_function") &&
            has_suffix(part))
            return TRUE;
        part = node_has(part, ROLE_FUNCTION) ? part->after : part + 1;
    }
    return FALSE;
}

static gboolean ends_in_type(const Node *node)
{
    while (node_is(node, OPERATIONS))
        node = node_last_child(node);
    return node_is(node, "as_expression satisfies_expression");
}

/* Whether the edited text is more than the same expression with one part changed. */
static gboolean reads_otherwise(const FlatTree *tree, const Mutant *mutant, const Node *changed)
{
    const char *text = mutant->replacement + strspn(mutant->replacement, " ");
    if (!changed->named && ends_in_type(changed->previous))
        return list_has("< << & |", text, strcspn(text, " "));
    /* Without its "!", a function gets a name, or is a declaration. */
    if (node_has(changed, ROLE_PREFIX) && mutant->operator_ != OPERATOR_CONDITION &&
        regex_finds("^(?:(?:function|class|async)\\b|\\{)", text))
        return TRUE;
    return statement_led_by(changed) != NULL && is_continuation(text) &&
           text[0] != tree->text[changed->start];
}

/* Node, bundlers and test tools read these calls as text, before any code runs. */
static gboolean is_read_as_text(const FlatTree *tree, const Node *node)
{
    for (int depth = 0; node != NULL && !node_has(node, ROLE_FUNCTION) && depth < FARTHEST;
         depth++, node = node->parent) {
        if (node_is(node, "call_expression") &&
            node_says(tree, node,
                      "import.meta.glob% require.context(% Object.defineProperty(exports,% "
                      "Object.defineProperty(module.exports,%"))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_hoisted(const FlatTree *tree, const Node *statement)
{
    return node_says(tree, statement,
                     "vi.mock(% vi.unmock(% vi.hoisted(% jest.mock(% jest.unmock(% "
                     "jest.deepUnmock(% %.enableAutomock(); %.disableAutomock();");
}

/* Other files are checked against such a type, and only the mutant's own build can say how. */
static gboolean gives_literal_type(const FlatTree *tree, const Node *literal)
{
    if (flat_tree_is_in(tree, LANGUAGE_JAVASCRIPT))
        return FALSE;
    const Node *node = literal->parent;
    while (node_is(node, "unary_expression parenthesized_expression"))
        node = node->parent;
    if (node_is(node, "public_field_definition"))
        return node_child(node, "readonly") != NULL && node_field(node, "type") == NULL &&
               !node_says(tree, node_child(node, "accessibility_modifier"), "private");
    if (node_is(node, "variable_declarator"))
        return node_is(node->parent->parent, "export_statement") &&
               node_is(node->parent->child, "const") && node_field(node, "type") == NULL;
    while (node_is(node, "pair object array parenthesized_expression"))
        node = node->parent;
    return node_is(node, "as_expression") && node_is(node_last_child(node), "const");
}

static const char *find_expression(const FlatTree *tree, const Mutant *mutant, const Node *changed,
                                   ScriptPlace *place)
{
    const Node *node = changed->named ? changed : changed->parent;
    if (list_has("name key property", node->field, strlen(node->field)))
        return "it is a name, and no expression";
    if (reads_otherwise(tree, mutant, changed))
        return "it changes how the code around it is read";
    if (is_read_as_text(tree, node))
        return "a tool reads it before the code runs";
    if ((node_has(node, ROLE_NUMBER) || node_has(node, ROLE_BOOLEAN)) &&
        gives_literal_type(tree, node))
        return "its value is part of a type";
    node = enclosable(node, !changed->named && changes_precedence(mutant, node));
    if (node == NULL || node->end - node->start > LONGEST_COPY)
        return "its expression is too long to copy";
    if (node->broken || node->parent->broken)
        return "it is beside code that proctor cannot parse";
    if (would_run_on(tree, node) || hides_statement_end(node))
        return "a parenthesis after it would join two statements";
    *place = (ScriptPlace){SCRIPT_EXPRESSION, node, statement_led_by(node)};
    return NULL;
}

const char *script_place_find(const Splice *splice, const Mutant *mutant, ScriptPlace *place)
{
    const FlatTree *tree = splice_tree(splice);
    const Node *node = splice_node_at(splice, mutant->in_text);
    if (node->start != mutant->in_text.start || node->end != mutant->in_text.end)
        return "it is no whole expression or statement";
    if (mutant->operator_ == OPERATOR_BODY) {
        *place = (ScriptPlace){SCRIPT_BODY, node};
        return node_is(node, "statement_block") ? NULL : "its function has no block";
    }
    if (mutant->operator_ != OPERATOR_STATEMENT && mutant->operator_ != OPERATOR_ARRANGE)
        return find_expression(tree, mutant, node, place);
    *place = (ScriptPlace){SCRIPT_STATEMENT, statement_led_by(node)};
    if (place->node == NULL || place->node->end != node->end || hides_statement_end(place->node))
        return "it is no whole expression or statement";
    return is_hoisted(tree, place->node) ? "a tool reads it before the code runs" : NULL;
}
