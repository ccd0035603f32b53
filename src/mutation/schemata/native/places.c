#include "mutation/schemata/native/places.h"

#include "source/sites/search.h"

#include <string.h>

enum {
    DEEPEST_CONDITIONAL = 64
};

static gboolean is_in_capitals(const FlatTree *tree, const Node *name)
{
    gboolean any = FALSE;
    for (guint32 at = name->start; at < name->end; at++) {
        if (g_ascii_islower(tree->text[at]))
            return FALSE;
        any |= g_ascii_isupper(tree->text[at]);
    }
    return any;
}

static const Node *plain_callee(const Node *node)
{
    return node_is(node, "call_expression") && node_is(node->child, "identifier") ? node->child
                                                                                  : NULL;
}

gboolean place_is_macro_call(const FlatTree *tree, const Node *node)
{
    const Node *callee = plain_callee(node);
    return callee != NULL && is_in_capitals(tree, callee);
}

LineUse place_line_use(const FlatTree *tree, const Node *node)
{
    for (const Node *part = node; part < node->after; part++) {
        if (node_is(part, "compound_statement preproc_%") || place_is_macro_call(tree, part) ||
            node_says(tree, part, "__LINE__"))
            return LINES_KEPT;
    }
    return LINES_MAYBE_SEEN;
}

const char *place_directive(const FlatTree *tree, const Node *node)
{
    const char *text = tree->text + node->start;
    if (*text != '#' || node->child != NULL || node->end == node->start ||
        node_is(node, "%_content character preproc_arg"))
        return NULL;
    return text + 1 + strspn(text + 1, " \t");
}

static gboolean holds(const Node *node, const char *types)
{
    for (const Node *part = node; part < node->after; part++) {
        if (node_is(part, types))
            return TRUE;
    }
    return FALSE;
}

/* NOLINTBEGIN(clang-analyzer-core.NullDereference): a node in a function has parents up to it. */

/* The statement, with the labels and the directives that it stands first under. */
static const Node *with_heads(const Node *statement)
{
    while (node_is(statement->parent, "labeled_statement preproc_if% preproc_el%") &&
           !node_is(statement->previous, "%_statement declaration"))
        statement = statement->parent;
    return statement;
}

gboolean place_stands_in_block(const Node *statement)
{
    statement = with_heads(statement);
    return node_is(statement->parent, "compound_statement case_statement preproc_%") &&
           !node_is(statement->previous, "preproc_call");
}

/* `LIST(int) items = 3;` reads as a call that lacks its semicolon, and then an assignment. */
static gboolean is_whole_statement(const FlatTree *tree, const Node *statement)
{
    const Node *head = with_heads(statement), *before = head->previous;
    return !head->parent->error && !node_is(head->parent, "init_statement") &&
           (before == NULL || !before->broken || head->field[0] != '\0' ||
            strchr(";}", tree->text[before->end - 1]) != NULL);
}

static gboolean is_condition(const Node *node)
{
    const Node *owner = node->parent;
    if (node_is(owner, "parenthesized_expression condition_clause"))
        owner = owner->parent;
    if (!node_is(owner, "if_statement while_statement do_statement for_statement") ||
        node_child(owner, "constexpr") != NULL || node_is(node, "declaration"))
        return FALSE;
    Span condition = condition_of(owner);
    return condition.first == node && condition.last == node;
}

/* Only a prefix that is taken away can change it. */
static gboolean keeps_type(const Node *mutated, const Mutant *mutant)
{
    if (!node_has(mutated, ROLE_PREFIX) || mutant->operator_ == OPERATOR_CONDITION)
        return TRUE;
    while (node_is(mutated->parent, "parenthesized_expression"))
        mutated = mutated->parent;
    return strcmp(mutated->field, "condition") == 0 || node_child(mutated->parent, "&& ||") != NULL;
}

static gboolean is_parameter(const FlatTree *tree, const Node *name)
{
    const Node *head = node_field(name->function, "declarator");
    g_autofree char *word = span_text(tree, span_of(name));
    for (const Node *part = head; head != NULL && part < head->after; part++) {
        if (node_is(part, "identifier") && node_is(part->parent, "%_declarator %_declaration") &&
            !node_is(part->parent, "function_declarator") && node_says(tree, part, word))
            return TRUE;
    }
    return FALSE;
}

static gboolean may_be_constant(const FlatTree *tree, const Node *value)
{
    for (const Node *part = value; part < value->after;) {
        if (node_is(part, "-> this") || (node_is(part, "identifier") && is_parameter(tree, part)))
            return FALSE;
        part = node_has(part, ROLE_OPAQUE) ? part->after : part + 1;
    }
    return TRUE;
}

/* Whether the variable gets its value each time that its declaration is reached, and is no
 * constant that an array's size or a template could use. */
static gboolean is_set_at_run_time(const FlatTree *tree, const Node *initial)
{
    const Node *declarator = initial->parent;
    const Node *declaration =
        node_is(declarator, "init_declarator") ? declarator->parent : declarator;
    if (!node_is(declaration, "declaration") || declaration->broken ||
        strcmp(initial->field, "value") != 0)
        return FALSE;
    for (const Node *word = declaration->child; word != NULL; word = word->next) {
        if ((node_is(word, "storage_class_specifier") && !node_says(tree, word, "register")) ||
            node_says(tree, word, "constexpr constinit decltype%"))
            return FALSE;
        if (node_says(tree, word, "const") && !node_is(declarator->child, "pointer_declarator") &&
            may_be_constant(tree, initial))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_plain_value(const FlatTree *tree, const Node *node)
{
    if (!node->named || node_is(node, "%_list initializer_pair %_pack_expansion") ||
        holds(node, "compound_statement"))
        return FALSE;
    if (node_is(node->parent->parent, "switch_statement") &&
        strcmp(node->parent->field, "condition") == 0)
        return !node_is(node, "declaration init_statement");
    /* Between the braces of C++, only a constant may narrow. */
    const char *lists =
        flat_tree_is_in(tree, LANGUAGE_C) ? "initializer_list initializer_pair" : "argument_list";
    const Node *initial = node;
    if (node_has(node, ROLE_BOOLEAN) && node_is(node->parent, "initializer_list"))
        initial = node->parent;
    while (node_is(initial->parent, lists))
        initial = initial->parent;
    return node_is(initial->parent, "field_initializer") || is_set_at_run_time(tree, initial);
}

/* FORM_BODY if `node` is none of the smaller places. */
static Form form_of(const FlatTree *tree, const Node *node)
{
    if (node->broken)
        return FORM_BODY;
    if (node_is(node, "expression_statement return_statement throw_statement"))
        return !is_whole_statement(tree, node)     ? FORM_BODY
               : plain_callee(node->child) != NULL ? FORM_CALL
                                                   : FORM_STATEMENT;
    if (is_condition(node))
        return FORM_TRUTH;
    if (node_is(node->parent, "for_statement") && !node_is(node, "declaration") &&
        list_has("initializer update", node->field, strlen(node->field)))
        return FORM_EFFECT;
    return is_plain_value(tree, node) ? FORM_VALUE : FORM_BODY;
}

/* `class EXPORT Name {…}` reads as a function too. */
static gboolean is_function(const Node *function)
{
    return !node_is(node_field(function, "declarator"), "identifier qualified_identifier");
}

static gboolean says_constexpr(const FlatTree *tree, guint32 start, guint32 end)
{
    for (const char *at = tree->text + start; at < tree->text + end; at++) {
        if (g_ascii_strncasecmp(at, "constexpr", strlen("constexpr")) == 0 ||
            g_ascii_strncasecmp(at, "consteval", strlen("consteval")) == 0)
            return TRUE;
    }
    return FALSE;
}

/* By its text, since the word is often a macro. */
static gboolean may_run_in_compiler(const FlatTree *tree, const Node *function)
{
    for (const Node *node = function; node != NULL; node = node->parent) {
        const Node *end = node_has(node, ROLE_FUNCTION) ? node_field(node, "body")
                          : node_is(node, "declaration field_declaration") ? function
                                                                           : NULL;
        if (end != NULL && says_constexpr(tree, node->start, end->start))
            return TRUE;
    }
    return FALSE;
}

/* The parser may have guessed where a body with errors ends. */
static gboolean is_balanced(const FlatTree *tree, const Node *body)
{
    int depth = 0, at_if[DEEPEST_CONDITIONAL], open = 0;
    for (const Node *node = body; body->broken && node < body->after; node++) {
        const char *word = place_directive(tree, node);
        if (word != NULL && g_str_has_prefix(word, "if")) {
            if (open == DEEPEST_CONDITIONAL)
                return FALSE;
            at_if[open++] = depth;
        } else if (word != NULL && *word == 'e' && !g_str_has_prefix(word, "error")) {
            if (open == 0 || at_if[open - 1] != depth)
                return FALSE;
            open -= g_str_has_prefix(word, "endif");
        } else if (node->end > node->start && node_is(node, "{ }")) {
            depth += node_is(node, "{") ? 1 : -1;
            if (depth == 0)
                return open == 0 && node->end == body->end;
        }
    }
    return !body->broken;
}

/* What a directive or an assembler's label does cannot be done twice. */
static gboolean can_be_repeated(const FlatTree *tree, const Node *place)
{
    for (const Node *node = place; node < place->after; node++) {
        const char *word = place_directive(tree, node);
        if (node_is(node, "gnu_asm_expression") ||
            (word != NULL && (*word == 'd' || *word == 'u' || g_str_has_prefix(word, "in"))))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_block_in_expression(const Node *node)
{
    return node_is(node, "compound_statement") &&
           node_is(node->parent, "parenthesized_expression argument_list");
}

/* The innermost place from `node` up, that no expression inside `function` holds. */
static Place innermost_place(const FlatTree *tree, const Node *node, const Node *function)
{
    Place place = {FORM_BODY};
    for (; node != function; node = node->parent) {
        if (is_block_in_expression(node))
            place.form = FORM_BODY;
        else if (place.form == FORM_BODY)
            place = (Place){form_of(tree, node), node};
    }
    return place;
}

/* `T *p = 0`, where no other number compiles. */
static gboolean is_null_pointer(const Node *node)
{
    return node_has(node, ROLE_NUMBER) && node_is(node->parent, "init_declarator") &&
           node_is(node->parent->child, "pointer_declarator");
}

const char *place_find(const Splice *splice, const Mutant *mutant, Place *place)
{
    const FlatTree *tree = splice_tree(splice);
    const Node *mutated = splice_node_at(splice, mutant->in_text), *start = mutated;
    /* A macro may turn its arguments into text, so nothing is woven into them. */
    for (const Node *node = mutated; node != NULL; node = node->parent) {
        if (node_is(node, "preproc_def"))
            return "it is in a macro";
        if (place_is_macro_call(tree, node))
            start = node;
    }
    const Node *function = start->function;
    if (function == NULL || !is_function(function))
        return "it is outside any function";
    if (may_run_in_compiler(tree, function))
        return "the compiler may evaluate it";
    if (is_null_pointer(mutated))
        return "it changes a null pointer";

    const Node *body = node_field(function, "body");
    *place = start == body ? (Place){FORM_BODY} : innermost_place(tree, start, function);
    if (place->form == FORM_VALUE && !keeps_type(mutated, mutant))
        place->form = FORM_BODY;
    if (place->form == FORM_BODY) {
        if (!node_is(body, "compound_statement") || start->start < body->start)
            return "it is outside its function's body";
        if (!is_balanced(tree, body))
            return "its function could not be parsed";
        place->node = body;
    }
    gboolean is_copied = mutated != place->node || place->form != FORM_BODY;
    return is_copied && !can_be_repeated(tree, place->node)
               ? "it is beside a directive or assembler code"
               : NULL;
}

/* NOLINTEND(clang-analyzer-core.NullDereference) */
