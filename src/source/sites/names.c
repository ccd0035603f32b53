/* What declarations tell of names. There are no scopes within a function: a wrong guess only costs
 * one mutant, or one failed build. */
#include "source/sites/search.h"

#include <string.h>

typedef struct {
    const Node *function;
    const char *text;
    guint32 length;
    const Node *first;
    NameFacts facts;
} Name;

static guint name_hash(gconstpointer key)
{
    const Name *name = key;
    guint hash = g_direct_hash(name->function);
    for (guint32 i = 0; i < name->length; i++)
        hash = hash * 31 + (guchar)name->text[i];
    return hash;
}

static gboolean name_equal(gconstpointer left, gconstpointer right)
{
    const Name *a = left, *b = right;
    return a->function == b->function && a->length == b->length &&
           memcmp(a->text, b->text, a->length) == 0;
}

static Name key_of(const Search *search, const Node *function, const Node *identifier)
{
    return (Name){function, search->tree->text + identifier->start,
                  identifier->end - identifier->start, identifier};
}

static gboolean has_modifier(const FlatTree *tree, const Node *node, const char *words)
{
    const Node *list = node_child(node, "modifiers");
    for (const Node *child = (list != NULL ? list : node)->child; child; child = child->next) {
        if (node_says(tree, child, words))
            return TRUE;
    }
    return FALSE;
}

static gboolean needs_value(const Search *search, const Node *declarator)
{
    const FlatTree *tree = search->tree;
    if (!search->dialect->rejects_unassigned || node_child(declarator, "=") != NULL)
        return FALSE;
    if (node_is(declarator, "%parameter"))
        return has_modifier(tree, declarator, "out");
    if (declarator->function == NULL)
        return has_modifier(tree, declarator->parent, "final");
    return !node_has(declarator, ROLE_FUNCTION) && !node_is(declarator, "%_statement");
}

static NameFacts facts_of(const Search *search, const Node *declarator)
{
    static const char text_types[] = "%string string? String";
    const Node *type = node_field(declarator, "type");
    if (type == NULL && node_is(declarator, "%_declarator"))
        type = node_field(declarator->parent, "type");
    const Node *value = node_unwrap(node_last_child(declarator));
    NameFacts facts = needs_value(search, declarator) ? NAME_NEEDS_VALUE : 0;
    if (node_says(search->tree, type, text_types) ||
        (node_has(value, ROLE_STRING) && !flat_tree_is_in(search->tree, LANGUAGE_C)))
        facts |= NAME_TEXT;
    if (node_is(declarator, "pointer_declarator array_declarator"))
        facts |= NAME_POINTER;
    return facts;
}

static void declare(Search *search, const Node *declarator, const Node *identifier)
{
    Name key = key_of(search, declarator->function, identifier);
    Name *name = g_hash_table_lookup(search->names, &key);
    if (name == NULL) {
        name = g_memdup2(&key, sizeof key);
        g_hash_table_add(search->names, name);
    }
    name->facts |= facts_of(search, declarator);
}

void names_collect(Search *search)
{
    search->names = g_hash_table_new_full(name_hash, name_equal, g_free, NULL);
    for (const Node *node = search->tree->nodes; node < search->tree->end; node++) {
        if (!node_has(node, ROLE_DECLARATOR))
            continue;
        for (const Node *child = node->child; child != NULL && !node_is(child, "= := in");
             child = child->next) {
            const Node *list = node_is(child, "expression_list") ? child : NULL;
            for (const Node *name = list != NULL ? list->child : child; name != NULL;
                 name = list != NULL ? name->next : NULL) {
                if (node_is(name, "identifier field_identifier") &&
                    strcmp(child->field, "type") != 0)
                    declare(search, node, name);
            }
        }
    }
}

static const Name *look_up(const Search *search, const Node *function, const Node *identifier)
{
    Name key = key_of(search, function, identifier);
    return g_hash_table_lookup(search->names, &key);
}

static const Name *resolve(const Search *search, const Node *identifier)
{
    for (const Node *function = identifier->function;; function = function->function) {
        const Name *name = look_up(search, function, identifier);
        if (name != NULL || function == NULL)
            return name;
    }
}

NameFacts names_facts(const Search *search, const Node *use)
{
    use = node_unwrap(use);
    if (node_is(use, "assignable_expression") && use->child->next == NULL)
        use = use->child;
    if (node_is(use,
                "field_access field_expression member_access_expression selector_expression")) {
        const Name *member = look_up(search, NULL, node_last_child(use));
        return member != NULL ? member->facts : 0;
    }
    const Name *name = node_is(use, "identifier") ? resolve(search, use) : NULL;
    return name != NULL ? name->facts : 0;
}

NameOwner names_owner(const Search *search, const Node *identifier)
{
    const Name *name = resolve(search, identifier);
    return name == NULL ? NAME_UNKNOWN : name->function == NULL ? NAME_OF_FILE : NAME_LOCAL;
}

gboolean names_is_first(const Search *search, const Node *use)
{
    const Name *name = look_up(search, use->function, use);
    return name != NULL && name->first == use;
}
