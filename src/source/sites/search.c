#include "source/sites/search.h"

#include <string.h>

enum {
    /* The constants of a longer list are data, for which nobody writes a test each. */
    LONGEST_TABLE = 16
};

static void site_clear(gpointer site)
{
    g_free(((Site *)site)->replacement);
}

void search_start(Search *search, const FlatTree *tree)
{
    *search = (Search){tree, tree->dialect, g_array_new(FALSE, FALSE, sizeof(Site))};
    g_array_set_clear_func(search->sites, site_clear);
    names_collect(search);
}

void search_clear(Search *search)
{
    g_clear_pointer(&search->sites, g_array_unref);
    g_clear_pointer(&search->names, g_hash_table_unref);
}

static gboolean is_same_code(const char *text, const char *end, const char *other)
{
    for (;; text++, other++) {
        while (text < end && g_ascii_isspace(*text))
            text++;
        while (g_ascii_isspace(*other))
            other++;
        if (text == end || *other == '\0' || *text != *other)
            return text == end && *other == '\0';
    }
}

/* Whether two characters side by side could be read as one token, or open a comment. */
static gboolean would_join(char left, char right)
{
    if (g_ascii_isalnum(left) || left == '_')
        return g_ascii_isalnum(right) || right == '_' || (guchar)right >= 0x80;
    return left != '\0' && right != '\0' &&
           ((left == right && strchr("+-&|/*", left) != NULL) || (left == '/' && right == '*') ||
            (left == '<' && right == '-'));
}

static guint count_line_ends(const char *text, gsize length)
{
    guint count = 0;
    for (gsize i = 0; i < length; i++)
        count += text[i] == '\n';
    return count;
}

static void keep_line_count(const Search *search, const Site *site, GString *replacement)
{
    const char *original = search->tree->text + site->start;
    guint wanted = count_line_ends(original, site->end - site->start);
    guint present = count_line_ends(replacement->str, replacement->len);
    if (present >= wanted)
        return;
    const char *first_end = memchr(original, '\n', site->end - site->start);
    for (; present < wanted; present++)
        g_string_append(replacement, first_end > original && first_end[-1] == '\r' ? "\r\n" : "\n");
    gboolean ends_statement =
        site->operator_ >= OPERATOR_RETURN && !node_has(site->node->parent, ROLE_LAMBDA);
    if (flat_tree_is_in(search->tree, LANGUAGE_PYTHON) && !ends_statement)
        g_string_append_c(g_string_prepend_c(replacement, '('), ')');
}

Site *search_add(Search *search, MutantOperator operator_, Span span, const char *replacement)
{
    const char *text = search->tree->text;
    Site site = {operator_, span.first->start, span.last->end, .node = span.first};
    if (site.start >= site.end || is_same_code(text + site.start, text + site.end, replacement))
        return NULL;
    GString *fitted = g_string_new(replacement);
    keep_line_count(search, &site, fitted);
    if (site.start > 0 && would_join(text[site.start - 1], fitted->str[0]))
        g_string_prepend_c(fitted, ' ');
    if (fitted->len > 0 && would_join(fitted->str[fitted->len - 1], text[site.end]))
        g_string_append_c(fitted, ' ');
    site.replacement = g_string_free(fitted, FALSE);
    g_array_append_val(search->sites, site);
    return &g_array_index(search->sites, Site, search->sites->len - 1);
}

static gboolean is_long_table(const Node *node)
{
    guint entries = 0;
    for (const Node *entry = node_named(node->child); entry != NULL && entries <= LONGEST_TABLE;
         entry = node_named(entry->next))
        entries++;
    return entries > LONGEST_TABLE;
}

static void search_sound_node(Search *search, const Node *node)
{
    if (node_has(node, ROLE_FUNCTION))
        search_body(search, node);
    if (node_has(node, ROLE_RETURN))
        search_return(search, node);
    if (node->function != NULL && is_removable(search, node))
        search_removal(search, node, OPERATOR_STATEMENT);
    if (node_has(node, ROLE_OPERATOR))
        search_operators(search, node);
    if (node_has(node, ROLE_PREFIX))
        search_prefix(search, node);
    if (search->dialect->has_preprocessor && strcmp(node->type, "preproc_def") == 0)
        search_macro(search, node);
}

void search_product(Search *search)
{
    const Node *data_end = search->tree->nodes;
    for (const Node *node = search->tree->nodes; node < search->tree->end;) {
        if (!node->named || node->comment || is_left_out(search, node)) {
            node = node->after;
            continue;
        }
        if (node >= data_end && node_has(node, ROLE_TABLE) && is_long_table(node))
            data_end = node->after;
        if (node_has(node, ROLE_BRANCH) || node_has(node, ROLE_LOOP))
            search_condition(search, node);
        /* What stands loose among a syntax error may not be what it seems. */
        gboolean is_loose = node->parent != NULL && node->parent->error;
        if (!node->broken && (!is_loose || node_has(node, ROLE_FUNCTION)))
            search_sound_node(search, node);
        if ((node_has(node, ROLE_NUMBER) || node_has(node, ROLE_BOOLEAN)) && !is_loose &&
            node >= data_end)
            search_literal(search, node);
        node++;
    }
}
