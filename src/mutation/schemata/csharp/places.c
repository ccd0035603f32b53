#include "mutation/schemata/csharp/places.h"

#include <string.h>

enum {
    LONG_COPY = 300 /* Bytes. */
};

static const char DESIGNATIONS[] =
    "declaration_expression %_pattern parenthesized_variable_designation variable_declarator";

/* The next node in which a name could be declared that `whole`'s neighbours see. */
static const Node *next_in_scope(const Node *node, const Node *whole)
{
    gboolean has_own_scope = node_has(node, ROLE_FUNCTION) ||
                             node_is(node, "%_statement block switch_body switch_expression_arm");
    return node != whole && has_own_scope ? node->after : node + 1;
}

static gboolean is_declared_name(const Node *node)
{
    return strcmp(node->field, "name") == 0 && node_is(node->parent, DESIGNATIONS);
}

static gboolean declares(const Node *expression)
{
    for (const Node *node = expression; node < expression->after;
         node = next_in_scope(node, expression)) {
        if (is_declared_name(node))
            return TRUE;
    }
    return FALSE;
}

const Node *csharp_find(const Node *node, const char *types)
{
    for (const Node *below = node + 1; below < node->after;
         below = node_has(below, ROLE_FUNCTION) ? below->after : below + 1) {
        if (node_is(below, types))
            return below;
    }
    return NULL;
}

static gboolean mentions(const FlatTree *tree, const Node *from, const Node *to, const Node *name)
{
    guint32 length = name->end - name->start;
    for (const Node *node = from; node < to; node++) {
        if (node->end - node->start == length &&
            memcmp(tree->text + node->start, tree->text + name->start, length) == 0)
            return TRUE;
    }
    return FALSE;
}

/* Whether braces around it would hide a name from the statements that follow. */
static gboolean declares_for_others(const FlatTree *tree, const Node *statement)
{
    if (node_is(statement, "local_% labeled_statement"))
        return TRUE;
    const Node *scope = statement->parent;
    while (scope != NULL &&
           node_is(scope, "preproc_% labeled_statement switch_section global_statement"))
        scope = scope->parent;
    if (scope == NULL || !node_is(scope, "block switch_body compilation_unit") ||
        !node_is(statement, "if_statement expression_statement switch_statement lock_statement"))
        return FALSE;
    for (const Node *node = statement; node < statement->after;
         node = next_in_scope(node, statement)) {
        if (is_declared_name(node) && mentions(tree, statement->after, scope->after, node))
            return TRUE;
    }
    return FALSE;
}

static gboolean assigns(const Node *node)
{
    if (!node->named)
        return node_is(node, "out") && !node_is(node->next, "declaration_expression");
    return node_has(node, ROLE_ASSIGNMENT) && !node_is(node->parent, "initializer_expression");
}

/* `a && Parse(out n)`: whether `n` has a value afterwards depends on the operators. */
static gboolean assigns_on_one_side(const Node *statement)
{
    const Node *choice_end = statement;
    for (const Node *node = statement; node < statement->after;
         node = next_in_scope(node, statement)) {
        if (node < choice_end && assigns(node))
            return TRUE;
        if (node >= choice_end && node_child(node, "&& || ?") != NULL)
            choice_end = node->after;
    }
    return FALSE;
}

static gboolean is_in_struct_constructor(const Node *node)
{
    if (!node_is(node->function, "constructor_declaration"))
        return FALSE;
    while (node != NULL && !node_is(node, "%struct_declaration class_declaration record_%"))
        node = node->parent;
    return node_child(node, "struct") != NULL;
}

/* Whether it assigns to a variable that was declared with no value, as by a pattern. */
static gboolean may_give_first_value(const FlatTree *tree, const Node *statement)
{
    const Node *function = statement->function;
    if (function == NULL || !node_has(statement->child, ROLE_ASSIGNMENT))
        return FALSE;
    for (const Node *node = function; node < statement; node++) {
        if (!is_declared_name(node) || node_is(node->next, "="))
            continue;
        for (const Node *part = statement; part < statement->after; part++) {
            if (node_has(part, ROLE_ASSIGNMENT) && node_child(part, "=") != NULL &&
                mentions(tree, part->child, part->child->after, node))
                return TRUE;
        }
    }
    return FALSE;
}

/* Whether the mutant may leave a variable without a value. The compiler would say so somewhere
 * after the statement. */
static gboolean changes_flow(const FlatTree *tree, const Node *statement, MutantOperator operator_)
{
    if (operator_ == OPERATOR_STATEMENT || operator_ == OPERATOR_ARRANGE)
        return is_in_struct_constructor(statement) || may_give_first_value(tree, statement);
    return assigns_on_one_side(statement);
}

static gboolean is_statement(const Node *node)
{
    return node_is(node, "%_statement block") && !node_is(node, "global_statement");
}

static gboolean is_plain_condition(const Node *node)
{
    return strcmp(node->field, "condition") == 0 && is_statement(node->parent) && !declares(node) &&
           !assigns_on_one_side(node->parent);
}

static gboolean has_modifier(const FlatTree *tree, const Node *declaration, const char *word)
{
    for (const Node *part = declaration->child; part != NULL; part = part->next) {
        if (node_is(part, "modifier") && node_says(tree, part, word))
            return TRUE;
    }
    return FALSE;
}

/* `value` follows the `=` of a variable, a field or a property. */
static Place initializer_place(const FlatTree *tree, const Node *value, gboolean may_change_type)
{
    const Node *declarator = value->parent;
    gboolean is_property = node_is(declarator, "property_declaration");
    const Node *declaration = is_property ? declarator : declarator->parent;
    if (declaration == NULL)
        return (Place){0};
    const Node *type = node_field(declaration, "type");
    const Node *owner = is_property ? declarator : declaration->parent;
    const Node *inner = node_unwrap(value);
    if (type == NULL || owner == NULL || node_field(declarator, "name") == NULL ||
        declares(value) || has_modifier(tree, owner, "const") ||
        node_is(owner, "fixed_statement") || node_is(type, "ref_type scoped_type") ||
        csharp_find(declarator, "stackalloc") != NULL)
        return (Place){0};
    if (node_is(type, "implicit_type"))
        return (Place){may_change_type || node_has(inner, ROLE_FUNCTION) ? NULL : value,
                       FORM_VALUE};
    /* Only a cast would turn 1 into an enumeration, as 0 is without one. */
    if (node_says(tree, inner, "0") && !node_is(type, "predefined_type"))
        return (Place){0};
    if (node_is(value, "initializer_expression") && !node_is(type, "array_type"))
        return (Place){0};
    return (Place){value, FORM_VALUE, type};
}

/* An argument of `: base(…)` or `: this(…)`. Under `?:` a constant is one no more, and could go to
 * another overload; what has no type of its own could too. */
static Place constructor_argument_place(const FlatTree *tree, const Node *argument)
{
    const Node *value = node_unwrap(node_last_child(argument));
    gboolean keeps_type = node_is(value, "boolean_literal invocation_expression "
                                         "object_creation_expression array_creation_expression");
    const Node *parameters = node_field(argument->function, "parameters");
    if (parameters != NULL && node_is(value, "binary_expression prefix_unary_expression")) {
        for (const Node *each = parameters->child; each != NULL; each = each->next) {
            const Node *name = node_field(each, "name");
            keeps_type |= name != NULL && mentions(tree, value, value->after, name);
        }
    }
    gboolean fits = keeps_type && !declares(argument) && node_child(argument, "ref out in") == NULL;
    return (Place){fits ? value : NULL, FORM_VALUE};
}

static gboolean is_body(const Node *node)
{
    return node_is(node, "block") && node->parent == node->function;
}

static Place whole_place(const FlatTree *tree, const Node *node, MutantOperator operator_)
{
    gboolean may_change_type = operator_ == OPERATOR_ARITHMETIC, needs_body = FALSE;
    gboolean is_first_statement = TRUE;
    for (; node != NULL && node->parent != NULL; node = node->parent) {
        Place place = {0};
        may_change_type &= !node_is(node, "argument");
        if (node_is(node, "arrow_expression_clause"))
            return (Place){node, FORM_ARROW};
        if (is_body(node))
            return (Place){node, FORM_STATEMENT};
        if (is_statement(node)) {
            needs_body |= is_first_statement && changes_flow(tree, node, operator_);
            is_first_statement = FALSE;
            if (!needs_body && !declares_for_others(tree, node))
                return (Place){node, FORM_STATEMENT};
        } else if (is_plain_condition(node)) {
            place = (Place){node, FORM_CONDITION};
        } else if (node_is(node->previous, "=") &&
                   node_is(node->parent, "variable_declarator property_declaration") &&
                   !assigns_on_one_side(node)) {
            place = initializer_place(tree, node, may_change_type);
        } else if (node_is(node, "argument") &&
                   node_is(node->parent->parent, "constructor_initializer")) {
            place = constructor_argument_place(tree, node);
        }
        if (place.node != NULL && !needs_body)
            return place;
    }
    return (Place){0};
}

/* The innermost operand of `&&` or `||` that can stand for `whole`, or NULL. To copy a long chain
 * for each of its mutants would take the square of its length. */
static const Node *operand_in(const FlatTree *tree, const Node *whole, const Node *node,
                              MutantOperator operator_)
{
    const Node *operand = NULL;
    for (; node != whole && node != NULL; node = node->parent) {
        /* It may be an expression tree, or have to be constant. */
        if (node_has(node, ROLE_FUNCTION) || node_is(node, "query_expression %_pattern") ||
            has_modifier(tree, node, "const"))
            return NULL;
        /* Another logical operator binds its neighbours in another way. */
        gboolean is_closed = node_is(node, "parenthesized_expression") ||
                             (node_is(node, "binary_expression") && operator_ != OPERATOR_LOGIC);
        if (operand == NULL && is_closed && node_child(node->parent, "&& ||") != NULL)
            operand = node;
    }
    return operand != NULL && !declares(operand) &&
                   csharp_find(operand, "assignment_expression out") == NULL
               ? operand
               : NULL;
}

Place csharp_place(const FlatTree *tree, const Node *node, MutantOperator operator_)
{
    /* The mutant of `void F() => G();` replaces the semicolon too. */
    if (node_child(node, "arrow_expression_clause") != NULL)
        node = node_child(node, "arrow_expression_clause");
    /* A directive, which numbers a copy's lines, cannot stand in a string. */
    for (const Node *above = node; above != NULL; above = above->parent)
        node = node_is(above, "interpolated_string_expression") ? above : node;
    Place place = whole_place(tree, node, operator_);
    const Node *operand = place.node != NULL && place.node->end - place.node->start > LONG_COPY
                              ? operand_in(tree, place.node, node, operator_)
                              : NULL;
    return operand != NULL ? (Place){operand, FORM_VALUE} : place;
}

gboolean csharp_returns_value(const FlatTree *tree, const Node *function)
{
    if (node_is(function, "accessor_declaration"))
        return node_is(node_field(function, "name"), "get");
    const Node *type = node_field(function, "returns type");
    if (type == NULL || node_says(tree, type, "void"))
        return FALSE;
    return !has_modifier(tree, function, "async") || tree->text[type->end - 1] == '>';
}
