/* Return values replaced, and bodies removed. Both need the type that a function names. */
#include "source/sites/search.h"

#include <string.h>

/* Where its name and type are written. Dart has them beside the function, and C# above it. */
static const Node *head_of(const Node *function)
{
    if (node_is(function, "accessor_declaration"))
        return function->function != NULL ? function->function : function;
    if (!node_is(function, "function_body") || function->previous == NULL)
        return function;
    const Node *inner = node_child(function->previous, "%_signature");
    return inner != NULL ? inner : function->previous;
}

static const Node *name_of(const Node *function)
{
    const Node *name = node_field(head_of(function), "name declarator");
    while (node_is(name, "%_declarator"))
        name = node_field(name, "declarator") ? node_field(name, "declarator")
                                              : node_named(name->child);
    if (name == NULL &&
        node_is(function->parent, "variable_declarator assignment% pair %_definition"))
        name = node_field(function->parent, "name left key property");
    return node_is(name, "parameter_list") ? NULL : name;
}

char *function_name(const FlatTree *tree, const Node *function)
{
    for (; function != NULL; function = function->function) {
        const Node *name = name_of(function);
        if (name != NULL)
            return text_squeezed(tree->text + name->start, name->end - name->start);
    }
    return NULL;
}

static char *squeezed(const FlatTree *tree, Span span)
{
    return text_squeezed(tree->text + span.first->start, span.last->end - span.first->start);
}

/* As written, without blanks. NULL if it names none. */
static char *written_type(const FlatTree *tree, const Node *function)
{
    const Node *head = head_of(function);
    if (node_is(node_field(function, "name"), "set init add remove") ||
        node_is(head, "setter_signature"))
        return g_strdup("void");
    if (node_is(head, "function_signature getter_signature")) {
        const Node *name =
            node_is(head, "getter_signature") ? node_child(head, "get") : name_of(function);
        return name != NULL && name->previous != NULL
                   ? squeezed(tree, (Span){head->child, name->previous})
                   : NULL;
    }
    const Node *type = node_field(head, "type returns return_type result");
    if (type == NULL)
        return NULL;
    if (node_is(type, "%_annotation"))
        type = node_last_child(type);
    const Node *declarator = node_field(function, "declarator");
    /* `API(int) f()` exports a function that returns int. */
    if (node_is(type, "macro_type_specifier") && node_field(type, "type") != NULL)
        type = node_field(type, "type");
    g_autofree char *text = node_is(type, "sized_type_specifier") ? g_strdup("int")
                            : node_is(type, "%_specifier")        ? span_text(tree, span_of(type))
                                                                  : squeezed(tree, span_of(type));
    return g_strconcat(text,
                       node_is(declarator, "pointer_declarator")     ? "*"
                       : node_is(declarator, "reference_declarator") ? "&"
                                                                     : "",
                       NULL);
}

/* The type of what its `return` statements give. */
static char *result_type(const Search *search, const Node *function)
{
    g_autofree char *type = written_type(search->tree, function);
    gboolean is_async = FALSE;
    for (const Node *word = function->child; word != NULL; word = word->next)
        is_async |= node_says(search->tree, word, "async");
    gsize outer = type != NULL ? strcspn(type, "<") : 0;
    if (type == NULL || !is_async || !list_has(search->dialect->promises, type, outer))
        return g_steal_pointer(&type);
    return type[outer] == '\0' ? g_strdup("void")
                               : g_strndup(type + outer + 1, strlen(type) - outer - 2);
}

/* The first or second value for `type`; NULL if there is no such. */
static char *value_for(const Search *search, const char *type, int which)
{
    for (const TypeValues *row = search->dialect->values; row != NULL && row->types != NULL;
         row++) {
        if (!list_has(row->types, type, strlen(type)))
            continue;
        if (row->values[which] == NULL)
            return NULL;
        GString *value = g_string_new(row->values[which]);
        g_string_replace(value, "%", type, 1);
        return g_string_free(value, FALSE);
    }
    return NULL;
}

static char *result_value(const Search *search, const Node *function, int which)
{
    g_autofree char *type = result_type(search, function);
    if (type != NULL)
        return value_for(search, type, which);
    const char *untyped = search->dialect->untyped;
    gboolean is_unknown = untyped != NULL && *untyped == '\0' && node_has(function, ROLE_LAMBDA);
    return which == 0 && !is_unknown ? g_strdup(untyped) : NULL;
}

static gboolean is_in_capitals(const FlatTree *tree, const Node *name)
{
    for (guint32 at = name->start; at < name->end; at++) {
        if (g_ascii_islower(tree->text[at]))
            return FALSE;
    }
    return name->end - name->start > 1;
}

/* Whether `value` names a constant, which may be the very zero that `other` spells. */
static gboolean may_be_equal(const Search *search, const Node *value, const char *other)
{
    const FlatTree *tree = search->tree;
    if (value == NULL || !list_has("0 default *new(% %){0}", other, strlen(other)))
        return FALSE;
    if (node_is(value, "identifier"))
        return is_in_capitals(tree, value) ||
               (flat_tree_is_in(tree, LANGUAGE_GO) && names_owner(search, value) != NAME_LOCAL);
    /* Colour::Red, Colour.Red */
    return node_is(value, "qualified_identifier") ||
           (node_is(value, "member_access_expression field_access") &&
            g_ascii_isupper(tree->text[value->start]) && node_is(value->child, "identifier") &&
            names_owner(search, value->child) == NAME_UNKNOWN);
}

/* The types (char *) of a Go function's results. */
static GPtrArray *go_result_types(const FlatTree *tree, const Node *function)
{
    GPtrArray *types = g_ptr_array_new_with_free_func(g_free);
    const Node *result = node_field(function, "result");
    if (result != NULL && !node_is(result, "parameter_list")) {
        g_ptr_array_add(types, span_text(tree, span_of(result)));
        return types;
    }
    for (const Node *entry = result ? node_named(result->child) : NULL; entry != NULL;
         entry = node_named(entry->next)) {
        const Node *type = node_field(entry, "type");
        for (const Node *part = entry->child; type != NULL && part != NULL; part = part->next) {
            if (part == type || node_is(part, ","))
                g_ptr_array_add(types, span_text(tree, span_of(type)));
        }
    }
    return types;
}

static char *go_zero_results(const Search *search, const GPtrArray *types, int which)
{
    g_autoptr(GString) values = g_string_new(NULL);
    for (guint i = 0; i < types->len; i++) {
        g_autofree char *value = value_for(search, types->pdata[i], which);
        if (value == NULL)
            return NULL;
        g_string_append_printf(values, "%s%s", i > 0 ? ", " : "", value);
    }
    return which > 0 && types->len == 0 ? NULL : g_strdup(values->str);
}

/* The old statement stays after the new one, which keeps its names in use. */
static void go_return_first(Search *search, const Node *statement, const char *values)
{
    g_autofree char *first = g_strconcat("return ", values, "; return", NULL);
    if (strchr(values, '\n') == NULL)
        search_add(search, OPERATOR_RETURN, span_of(statement->child), first);
}

static void search_go_return(Search *search, const Node *statement, const Node *list)
{
    const FlatTree *tree = search->tree;
    g_autoptr(GPtrArray) types = go_result_types(tree, statement->function);
    if (types->len > 1 && node_child(list, ",") == NULL) {
        g_autofree char *zeros = go_zero_results(search, types, 0);
        go_return_first(search, statement, zeros);
        return;
    }
    const Node *value = node_named(list->child);
    for (guint i = 0; value != NULL && i < types->len; i++, value = node_named(value->next)) {
        if (node_has(value, ROLE_NUMBER) || node_has(value, ROLE_BOOLEAN) ||
            node_says(tree, value, "nil \"\" %{}"))
            continue;
        for (int which = 0; which < 2; which++) {
            g_autofree char *other = value_for(search, types->pdata[i], which);
            if (other == NULL || may_be_equal(search, value, other))
                continue;
            g_autofree char *values = g_strdup_printf(
                "%.*s%s%.*s", (int)(value->start - list->start), tree->text + list->start, other,
                (int)(list->end - value->end), tree->text + value->end);
            go_return_first(search, statement, values);
        }
    }
}

static void search_result(Search *search, const Node *function, Span value)
{
    const FlatTree *tree = search->tree;
    const Node *sole = value.first == value.last ? node_unwrap(value.first) : NULL;
    /* A constant has its own mutant, and what is nothing already can be no less. */
    if (node_has(sole, ROLE_NUMBER) || node_has(sole, ROLE_BOOLEAN) || node_has(sole, ROLE_INERT) ||
        (node_has(sole, ROLE_PREFIX) && node_has(sole->child->next, ROLE_NUMBER)) ||
        node_says(tree, sole, "null NULL nullptr None undefined default string.Empty"))
        return;
    for (const Node *node = value.first; node < value.last->after; node++) {
        if (!node->named && node_is(node, "out") && !node_is(node->next, "declaration_expression"))
            return;
    }
    gboolean is_text = node_has(sole, ROLE_STRING) && !node_says(tree, sole, "b% L% u% %u8");
    gboolean is_truth = is_comparison(tree, sole) && !flat_tree_is_in(tree, LANGUAGE_CPP);
    for (int which = 0; which < 2; which++) {
        g_autofree char *other = result_value(search, function, which);
        if (other != NULL && is_text && !g_str_has_suffix(other, " any")) {
            g_free(other);
            other = g_strdup(sole->end - sole->start > 2 ? "\"\"" : "\"mutant\"");
        }
        if (other != NULL && may_be_equal(search, sole, other)) {
            g_autofree char *name = span_text(tree, value);
            g_free(other);
            other = flat_tree_is_in(tree, LANGUAGE_C) ? g_strconcat("!", name, NULL) : NULL;
        }
        const char *replacement = is_truth ? search->dialect->truth[which] : other;
        if (replacement != NULL && *replacement != '\0')
            search_add(search, OPERATOR_RETURN, value, replacement);
    }
}

void search_return(Search *search, const Node *node)
{
    Span value = span_until(node->child != NULL ? node->child->next : NULL, ";");
    if (value.first == NULL || node->function == NULL)
        return;
    if (flat_tree_is_in(search->tree, LANGUAGE_GO))
        search_go_return(search, node, value.first);
    else
        search_result(search, node->function, value);
}

/* `Item *item = data;`. In C++, a declaration may run a constructor. */
static gboolean only_names_a_value(const FlatTree *tree, const Node *statement)
{
    return flat_tree_is_in(tree, LANGUAGE_C) && node_is(statement, "declaration") &&
           span_find(span_of(statement), ROLE_EFFECT) == NULL;
}

static gboolean is_worth_removing(const Search *search, const Node *block)
{
    const Node *sole = NULL;
    for (const Node *statement = block_first(block); statement != NULL;
         statement = node_named(statement->next)) {
        if (is_left_out(search, statement) || node_says(search->tree, statement, "... (void)%") ||
            only_names_a_value(search->tree, statement))
            continue;
        if (sole != NULL)
            return TRUE;
        sole = statement;
    }
    /* A body of one simple statement would give that statement's mutant again. */
    return sole != NULL && !is_removable(search, sole) && !node_has(sole, ROLE_RETURN) &&
           !node_has(sole, ROLE_INERT) && !node_has(sole->child, ROLE_INERT) &&
           !(node_has(sole, ROLE_SIMPLE) && node_has(sole->child, ROLE_RETURN));
}

static gboolean returns_value(const Node *block)
{
    for (const Node *node = block; node < block->after;) {
        if (node_has(node, ROLE_RETURN) && node_named(node->child) != NULL)
            return TRUE;
        node = node_has(node, ROLE_FUNCTION) ? node->after : node + 1;
    }
    return FALSE;
}

/* Constructors, iterators and the functions that must fill an `out` parameter cannot be empty. */
static gboolean can_be_emptied(const Search *search, const Node *function, const Node *block)
{
    const Node *parameters = node_field(function, "parameters");
    for (const Node *node = parameters; node != NULL && node < parameters->after; node++) {
        if (node_says(search->tree, node, "out") && !node_is(node, "identifier"))
            return FALSE;
    }
    return span_find(span_of(block), ROLE_YIELD) == NULL &&
           !node_says(search->tree, node_field(function, "name"), "constructor");
}

static void remove_body(Search *search, const Node *block, const char *value)
{
    const FlatTree *tree = search->tree;
    Span span = span_of(block);
    const char *gap = *value != '\0' ? " " : "";
    g_autofree char *text = NULL;
    if (flat_tree_is_in(tree, LANGUAGE_PYTHON)) {
        span = span_until(block_first(block), NULL);
        text = g_strconcat("return", gap, value, NULL);
    } else if (search->dialect->rejects_unused) {
        span = span_of(block->child);
        text = g_strconcat("{ return", gap, value, ";", NULL);
    } else if (*value == '\0') {
        text = g_strdup("{}");
    } else {
        text = g_strdup_printf(flat_tree_is_in(tree, LANGUAGE_RUST) ? "{ %s }" : "{ return %s; }",
                               value);
    }
    Site *site = search_add(search, OPERATOR_BODY, span, text);
    if (site != NULL)
        site->node = block;
}

static void search_block_body(Search *search, const Node *function, const Node *block)
{
    if (!is_worth_removing(search, block) || !can_be_emptied(search, function, block))
        return;
    gboolean is_go = flat_tree_is_in(search->tree, LANGUAGE_GO);
    g_autoptr(GPtrArray) types = is_go ? go_result_types(search->tree, function) : NULL;
    g_autofree char *type = result_type(search, function);
    for (int which = 0; which < 2; which++) {
        g_autofree char *value =
            is_go ? go_zero_results(search, types, which) : result_value(search, function, which);
        if (value != NULL)
            remove_body(search, block, type == NULL && !returns_value(block) ? "" : value);
    }
}

/* `f() => expression` */
static void search_arrow_body(Search *search, const Node *function, const Node *arrow, Span value)
{
    g_autofree char *type = result_type(search, function);
    if (value.first == NULL || starts_quietly(search->tree, value))
        return;
    if (g_strcmp0(type, "void") != 0)
        search_result(search, function, value);
    else if (arrow != NULL && span_find(value, ROLE_INERT) == NULL)
        search_add(search, OPERATOR_BODY, (Span){arrow, node_last_child(function)}, "{}");
}

void search_body(Search *search, const Node *function)
{
    const Node *body = node_field(function, "body");
    const Node *clause = node_child(function, "arrow_expression_clause");
    const Node *arrow = node_child(clause != NULL ? clause : body == NULL ? function : NULL, "=>");
    if (body == NULL)
        body = node_child(function, "block");
    if (node_has(body, ROLE_BLOCK))
        search_block_body(search, function, body);
    else if (arrow != NULL)
        search_arrow_body(search, function, arrow, span_until(arrow->next, ";"));
    else if (!node_is(body, "try_statement"))
        search_arrow_body(search, function, NULL, span_of(body));
}
