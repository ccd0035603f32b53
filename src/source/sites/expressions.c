/* Mutants of operators and constants. */
#include "source/sites/search.h"

#include <string.h>

typedef struct {
    const char *from, *to;
    MutantOperator operator_;
    const char *unless_right; /* A list of right operands with which it changes nothing. */
} Swap;

static const char ZERO[] = "0 0.0", ONE[] = "1 1.0 -1", ZERO_OR_ONE[] = "0 0.0 1 1.0 -1";

static const Swap swaps[] = {
    {"<", "<=", OPERATOR_BOUNDARY},
    {"<=", "<", OPERATOR_BOUNDARY},
    {">", ">=", OPERATOR_BOUNDARY},
    {">=", ">", OPERATOR_BOUNDARY},
    {"<", ">=", OPERATOR_NEGATION},
    {"<=", ">", OPERATOR_NEGATION},
    {">", "<=", OPERATOR_NEGATION},
    {">=", "<", OPERATOR_NEGATION},
    {"==", "!=", OPERATOR_NEGATION},
    {"!=", "==", OPERATOR_NEGATION},
    {"===", "!==", OPERATOR_NEGATION},
    {"!==", "===", OPERATOR_NEGATION},
    {"is", "is not", OPERATOR_NEGATION},
    {"is not", "is", OPERATOR_NEGATION},
    {"in", "not in", OPERATOR_NEGATION},
    {"not in", "in", OPERATOR_NEGATION},
    {"..=", "..", OPERATOR_BOUNDARY},
    {"&&", "||", OPERATOR_LOGIC},
    {"||", "&&", OPERATOR_LOGIC},
    {"and", "or", OPERATOR_LOGIC},
    {"or", "and", OPERATOR_LOGIC},
    {"+", "-", OPERATOR_ARITHMETIC, ZERO},
    {"-", "+", OPERATOR_ARITHMETIC, ZERO},
    {"*", "/", OPERATOR_ARITHMETIC, ZERO_OR_ONE},
    {"/", "*", OPERATOR_ARITHMETIC, ONE},
    {"%", "*", OPERATOR_ARITHMETIC},
    {"//", "*", OPERATOR_ARITHMETIC, ONE},
    {"~/", "*", OPERATOR_ARITHMETIC, ONE},
    {"**", "*", OPERATOR_ARITHMETIC, "1"},
    {"&", "|", OPERATOR_ARITHMETIC},
    {"|", "&", OPERATOR_ARITHMETIC},
    {"^", "&", OPERATOR_ARITHMETIC},
    {"<<", ">>", OPERATOR_ARITHMETIC, ZERO},
    {">>", "<<", OPERATOR_ARITHMETIC, ZERO},
    {">>>", "<<", OPERATOR_ARITHMETIC, ZERO},
    {"+=", "-=", OPERATOR_ARITHMETIC, ZERO},
    {"-=", "+=", OPERATOR_ARITHMETIC, ZERO},
    {"*=", "/=", OPERATOR_ARITHMETIC, ZERO_OR_ONE},
    {"/=", "*=", OPERATOR_ARITHMETIC, ONE},
    {"//=", "*=", OPERATOR_ARITHMETIC, ONE},
    {"%=", "*=", OPERATOR_ARITHMETIC},
    {"&=", "|=", OPERATOR_ARITHMETIC},
    {"|=", "&=", OPERATOR_ARITHMETIC},
    {"^=", "&=", OPERATOR_ARITHMETIC},
    {"<<=", ">>=", OPERATOR_ARITHMETIC, ZERO},
    {">>=", "<<=", OPERATOR_ARITHMETIC, ZERO},
    {"++", "--", OPERATOR_ARITHMETIC},
    {"--", "++", OPERATOR_ARITHMETIC},
};

enum {
    LONGEST_CHAIN = 64 /* How far to look along `a + b + c` for a sign of its type. */
};

static gboolean is_token(const FlatTree *tree, const Node *node)
{
    return !node->named || (flat_tree_is_in(tree, LANGUAGE_DART) && node_is(node, "%_operator"));
}

static gboolean is_spelt(const FlatTree *tree, const Node *node, const char *text)
{
    return tree->text[node->start] == text[0] && node->end - node->start == strlen(text) &&
           memcmp(tree->text + node->start, text, strlen(text)) == 0;
}

gboolean is_comparison(const FlatTree *tree, const Node *node)
{
    for (const Node *token = node_has(node, ROLE_OPERATOR) ? node->child : NULL; token != NULL;
         token = token->next) {
        if (is_token(tree, token) && node_says(tree, token, "< <= > >= == != === !== is% %in"))
            return TRUE;
    }
    return FALSE;
}

/* Whether an operand shows the operation to be on text, a list or a stream. */
static gboolean is_no_number(const Search *search, const Node *operand)
{
    for (int depth = 0; operand != NULL && depth < LONGEST_CHAIN; depth++) {
        operand = node_unwrap(operand);
        if (node_has(operand, ROLE_STRING) || node_has(operand, ROLE_TABLE) ||
            names_facts(search, operand) & NAME_TEXT ||
            (node_has(operand, ROLE_EFFECT) &&
             node_says(search->tree, node_field(operand, "name function"),
                       "%toString %ToString %.String str string %ubstring %Sprintf %.join %.Join")))
            return TRUE;
        if (!node_has(operand, ROLE_OPERATOR) || node_child(operand, "+ << >>") == NULL)
            return FALSE;
        const Node *right = node_unwrap(node_last_child(operand));
        if (node_has(right, ROLE_STRING) || names_facts(search, right) & NAME_TEXT)
            return TRUE;
        operand = operand->child;
    }
    return FALSE;
}

static gboolean is_arithmetic(const Search *search, const Node *token, const Swap *swap)
{
    const Node *left = token->previous, *right = token->next;
    if (left == NULL || right == NULL)
        return strlen(swap->from) == 2; /* ++ and --, but no sign or dereference. */
    if (is_no_number(search, left) || is_no_number(search, right) ||
        node_says(search->tree, right, swap->unless_right))
        return FALSE;
    /* Pointers have a difference but no sum, and a number has no pointer to subtract. */
    if (names_facts(search, right) & NAME_POINTER)
        return FALSE;
    gboolean may_be_stream = flat_tree_is_in(search->tree, LANGUAGE_CPP) && node_is(token, "<< >>");
    return !may_be_stream || node_has(left, ROLE_NUMBER) || node_has(right, ROLE_NUMBER);
}

static gboolean is_generic_call(const FlatTree *tree, const Node *angle)
{
    const char *rest = tree->text + angle->start + (tree->text[angle->start] == '<');
    while (g_ascii_isalnum(*rest) || (*rest != '\0' && strchr("_?, ", *rest) != NULL))
        rest++;
    return rest[0] == '>' && rest[1] == '(';
}

/* Dart's grammar nests `a && b && c` to the right, away from what `a` binds. */
static const Node *whole_chain(const FlatTree *tree, const Node *operation)
{
    for (int depth = 0; flat_tree_is_in(tree, LANGUAGE_DART) && depth < LONGEST_CHAIN &&
                        node_has(operation->parent, ROLE_OPERATOR);
         depth++)
        operation = operation->parent;
    return operation;
}

static gboolean applies(const Search *search, const Node *token, const Swap *swap)
{
    const FlatTree *tree = search->tree;
    const Node *operation = token->parent;
    if (g_ascii_isalpha(swap->from[0]) && !flat_tree_is_in(tree, LANGUAGE_PYTHON))
        return FALSE;
    /* After a cast, Rust takes "<" for the start of type arguments. */
    if (node_is(token->previous, "type_cast_expression") && flat_tree_is_in(tree, LANGUAGE_RUST) &&
        list_has("< <<", swap->to, strlen(swap->to)))
        return FALSE;
    /* Dart's grammar takes `f<T>(x)` for two comparisons. */
    if (flat_tree_is_in(tree, LANGUAGE_DART) && node_says(tree, token, "< >") &&
        is_generic_call(tree, token))
        return FALSE;
    switch (swap->operator_) {
    case OPERATOR_ARITHMETIC:
        return is_arithmetic(search, token, swap);
    case OPERATOR_BOUNDARY:
        return !picks_extreme(tree, operation);
    case OPERATOR_LOGIC:
        return binding_in(search, span_of(whole_chain(tree, operation))) == NULL;
    default:
        return binding_in(search, span_of(operation)) != operation;
    }
}

void search_operators(Search *search, const Node *node)
{
    for (const Node *token = node->child; token != NULL; token = token->next) {
        for (gsize i = 0; is_token(search->tree, token) && i < G_N_ELEMENTS(swaps); i++) {
            if (is_spelt(search->tree, token, swaps[i].from) && applies(search, token, &swaps[i]))
                search_add(search, swaps[i].operator_, span_of(token), swaps[i].to);
        }
    }
}

void search_prefix(Search *search, const Node *node)
{
    const FlatTree *tree = search->tree;
    Span operand = span_until(node->child != NULL ? node->child->next : NULL, NULL);
    gboolean is_not = node_says(tree, node->child, "! not");
    if (operand.first == NULL || (!is_not && !node_says(tree, node->child, "-")))
        return;
    /* Either half of `!!x` gives the same mutant, and a constant has its own. */
    if (is_not ? node_has(node->parent, ROLE_PREFIX) && node_says(tree, node->previous, "! not")
               : node_has(operand.first, ROLE_NUMBER))
        return;
    if (binding_in(search, operand) != NULL)
        return;
    g_autofree char *kept = span_text(tree, operand);
    search_add(search, is_not ? OPERATOR_NEGATION : OPERATOR_ARITHMETIC, span_of(node), kept);
}

/* A number next to `text` that fits wherever it does, with the same suffix. NULL if it is none. */
static char *neighbour_of(const char *text)
{
    gsize sign = strspn(text, "+-");
    const char *digits = text + sign;
    if (digits[0] == '0' && g_ascii_isalnum(digits[1]) && strchr("0123456789xXbBoO", digits[1])) {
        gboolean is_hex = g_ascii_tolower(digits[1]) == 'x';
        gsize last = 1 + strspn(digits + 2, is_hex ? "0123456789abcdefABCDEF_'" : "0123456789_'");
        while (!g_ascii_isxdigit(digits[last]) && last > 0)
            last--;
        const char *spelling =
            g_ascii_isupper(digits[last]) ? "0123456789ABCDEF" : "0123456789abcdef";
        char *flipped = g_strdup(text);
        flipped[sign + last] = spelling[g_ascii_xdigit_value(digits[last]) ^ 1];
        return flipped;
    }
    guint64 value = 0;
    const char *rest = digits;
    for (; g_ascii_isdigit(*rest) || *rest == '_' || *rest == '\''; rest++) {
        if (g_ascii_isdigit(*rest) &&
            (!g_uint64_checked_mul(&value, value, 10) ||
             !g_uint64_checked_add(&value, value, (guint64)(*rest - '0'))))
            return NULL;
    }
    if (rest == digits && *rest != '.')
        return NULL;
    /* The next one would not fit a type that this fills, as with 255 or -128. */
    gboolean fills_type =
        value >= 127 && ((value & (value + 1)) == 0 || (value & (value - 1)) == 0);
    gboolean is_whole = *rest != '.' && g_ascii_tolower(*rest) != 'e';
    value = is_whole && (value == 1 || fills_type) ? value - 1 : value + 1;
    return g_strdup_printf("%.*s%" G_GUINT64_FORMAT "%s", (int)sign, text, value, rest);
}

/* Whether the literal names something, so that another would clash or mean nothing. */
static gboolean is_label(const Node *node)
{
    while (node_has(node->parent, ROLE_PREFIX) ||
           node_is(node->parent, "expression_list literal_element negative_literal"))
        node = node->parent;
    return node_has(node->parent, ROLE_CASE) ||
           list_has("key field pattern", node->field, strlen(node->field));
}

static gboolean is_idiom(const FlatTree *tree, const Node *node)
{
    const Node *parent = node->parent;
    if (node_is(parent, "initializer_list") && node_says(tree, parent, "{0}"))
        return TRUE;
    /* `= 0` makes a method pure, and `void 0` is undefined. */
    if (node_is(parent->child, "void") ||
        (node_is(node->previous, "=") && node_is(node->previous->previous, "function_declarator")))
        return TRUE;
    while (node_is(parent, "parenthesized_expression condition_clause"))
        parent = parent->parent;
    return node_has(parent, ROLE_LOOP) && condition_of(parent).first == node;
}

void search_literal(Search *search, const Node *node)
{
    static const char *const opposites[] = {"true", "false", "True", "False", "TRUE", "FALSE"};
    if (is_label(node) || is_idiom(search->tree, node))
        return;
    g_autofree char *text = span_text(search->tree, span_of(node));
    g_autofree char *other = node_has(node, ROLE_NUMBER) ? neighbour_of(text) : NULL;
    for (gsize i = 0; other == NULL && i < G_N_ELEMENTS(opposites); i++) {
        if (strcmp(text, opposites[i]) == 0)
            other = g_strdup(opposites[i ^ 1]);
    }
    const Node *owner =
        node_is(node->parent, "expression_list") ? node->parent->parent : node->parent;
    if (other != NULL)
        search_add(search, node_has(owner, ROLE_RETURN) ? OPERATOR_RETURN : OPERATOR_CONSTANT,
                   span_of(node), other);
}

/* `#define LIMIT 10`. The grammar leaves a macro's text whole, so only a lone number is changed. */
void search_macro(Search *search, const Node *definition)
{
    const Node *value = node_field(definition, "value");
    if (value == NULL || node_says(search->tree, node_field(definition, "name"),
                                   "_% %_H %_H_ %_INCLUDED %VERSION %_MAJOR %_MINOR %_PATCH"))
        return;
    g_autofree char *text = span_text(search->tree, span_of(value));
    gsize open = strspn(text, "( -");
    gsize length = strspn(text + open, "0123456789abcdefABCDEFxXuUlL.");
    const char *rest = text + open + length + strspn(text + open + length, ") \t\r");
    if (!g_ascii_isdigit(text[open]) || (*rest != '\0' && !g_str_has_prefix(rest, "//")))
        return;
    g_autofree char *number = g_strndup(text + open, length);
    g_autofree char *other = neighbour_of(number);
    Node part = {.start = value->start + (guint32)open,
                 .end = value->start + (guint32)(open + length)};
    Site *site =
        other != NULL ? search_add(search, OPERATOR_CONSTANT, span_of(&part), other) : NULL;
    if (site != NULL)
        site->node = value;
}
