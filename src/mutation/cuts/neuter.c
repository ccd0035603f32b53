#include "mutation/cuts/neuter.h"

#include "source/sites/flat_tree.h"

#include <string.h>

static Splice insertion(guint32 offset, char *text)
{
    return (Splice){{offset, offset}, text};
}

/* The blanks that open the line which `offset` is on. */
static char *indent_at(const SourceFile *file, guint32 offset)
{
    while (offset > 0 && file->text[offset - 1] != '\n')
        offset--;
    return g_strndup(file->text + offset, strspn(file->text + offset, " \t"));
}

/* Each line of `code`, after a line end and `indent`. */
static char *as_lines(const char *code, const char *indent)
{
    g_autofree char *trimmed = g_strchomp(g_strdup(code));
    g_autofree char *opening = g_strconcat("\n", indent, NULL);
    GString *text = g_string_new(trimmed);
    g_string_replace(text, "\n", opening, 0);
    return g_string_free(g_string_prepend(text, opening), FALSE);
}

/* On lines of its own, since `code` may end in a comment, or lack a semicolon. */
static Splice insert_after(const SourceFile *file, guint32 offset, const char *code,
                           const char *indent)
{
    g_autofree char *lines = as_lines(code, indent);
    char next = file->text[offset + strspn(file->text + offset, " \t\r")];
    return insertion(offset, g_strconcat(lines, next == '\n' ? "" : "\n", NULL));
}

static Splice into_braces(const FlatTree *tree, const Node *body, const char *code)
{
    if (!flat_tree_is_in(tree, LANGUAGE_JAVA))
        return insert_after(tree->source, body->start + 1, code, "");
    /* Java refuses code that it can tell is never reached, and any before super(). */
    const Node *first = node_child(body, "explicit_constructor_invocation");
    g_autofree char *guarded = g_strdup_printf("if (true) {\n%s\n}", code);
    return insert_after(tree->source, first != NULL ? first->end : body->start + 1, guarded, "");
}

static Splice into_indented(const FlatTree *tree, const Node *body, const char *code)
{
    g_autofree char *outer = indent_at(tree->source, body->start);
    gboolean has_own_line =
        flat_tree_line(tree, body->previous->start) < flat_tree_line(tree, body->start);
    g_autofree char *indent = g_strconcat(outer, has_own_line ? "" : "    ", NULL);
    g_autofree char *lines = as_lines(code, indent);
    const Node *first = body->child;
    /* A docstring must stay first. */
    if (has_own_line && node_is(first, "expression_statement") && node_is(first->child, "string"))
        return insertion(first->end + (guint32)strcspn(tree->text + first->end, "\r\n"),
                         g_steal_pointer(&lines));
    const char *text = has_own_line ? lines + 1 + strlen(indent) : lines;
    return insertion(body->start, g_strconcat(text, "\n", indent, NULL));
}

static gboolean csharp_returns_nothing(const FlatTree *tree, const Node *member)
{
    const Node *type = node_field(member, "returns type");
    gboolean is_async = FALSE;
    for (const Node *part = member->child; part != NULL; part = part->next)
        is_async |= node_says(tree, part, "async");
    return node_is(member, "constructor_declaration destructor_declaration") ||
           node_is(node_field(member, "name"), "set init add remove") ||
           node_says(tree, type, "void") ||
           (is_async && type != NULL && tree->text[type->end - 1] != '>');
}

/* `=> value` becomes a block. */
static Splice into_arrow(const FlatTree *tree, const Node *arrow, const char *code)
{
    const Node *owner = arrow->parent;
    gboolean is_csharp = node_is(owner, "arrow_expression_clause");
    gboolean keeps_arrow = node_is(owner, "arrow_function");
    const Node *last = is_csharp && node_is(owner->next, ";") ? owner->next : owner;
    g_autofree char *value =
        g_strndup(tree->text + arrow->next->start, owner->end - arrow->next->start);
    if (g_str_has_suffix(value, ";"))
        value[strlen(value) - 1] = '\0';
    gboolean is_statement = node_is(arrow->next, "throw_expression") ||
                            (is_csharp && csharp_returns_nothing(tree, owner->parent));
    gboolean is_getter = node_is(owner->parent, "property_declaration indexer_declaration");
    return (Splice){{arrow->start, last->end},
                    g_strdup_printf("%s%s{\n%s\n%s%s; }%s", keeps_arrow ? "=> " : "",
                                    is_getter ? "{ get " : "", code, is_statement ? "" : "return ",
                                    value, is_getter ? " }" : "")};
}

static gboolean is_braced(const FlatTree *tree, const Node *node)
{
    return node_has(node, ROLE_BLOCK) && tree->text[node->start] == '{';
}

/* A block, or the "=>" before an expression; NULL if `part` of a declaration is neither. */
static const Node *as_body(const FlatTree *tree, const Node *part)
{
    if (node_is(part, "arrow_expression_clause function_body"))
        part = node_child(part, "=> block");
    if (node_is(part, "=>") && part->next != NULL && !is_braced(tree, part->next) &&
        node_is(part->parent, "arrow_expression_clause function_body arrow_function"))
        return part;
    gboolean is_indented = flat_tree_is_in(tree, LANGUAGE_PYTHON) && node_has(part, ROLE_BLOCK);
    return is_indented || is_braced(tree, part) ? part : NULL;
}

/* Of the outermost declaration or statement whose head has the line in it. */
static const Node *find_body(const FlatTree *tree, SourceRange line)
{
    for (const Node *node = tree->nodes; node < tree->end && node->start < line.end;) {
        if (node->end <= line.start) {
            node = node->after;
            continue;
        }
        /* Dart has a function's body beside its signature. */
        if (node_is(node, "%_signature") && node_is(node->next, "function_body"))
            return as_body(tree, node->next);
        for (const Node *part = node->child; part != NULL && !node_has(node, ROLE_BLOCK);
             part = part->next) {
            const Node *body = as_body(tree, part);
            if (node_is(part, "else") && part->start >= line.end)
                break;
            /* An indented block has no token of its own, so the colon before it counts. */
            const Node *opening = flat_tree_is_in(tree, LANGUAGE_PYTHON) ? part->previous : body;
            if (body != NULL && opening != NULL && opening->start >= line.start &&
                !node_is(part->previous, "%_signature"))
                return body;
            if (body != NULL && body->end > line.end)
                break;
        }
        node++;
    }
    return NULL;
}

/* With no grammar to ask, a brace or a deeper indent shows where a body starts. */
static Splice by_layout(const SourceFile *file, SourceRange line, const char *code)
{
    guint32 next = line.end + (guint32)strspn(file->text + line.end, " \t\r\n");
    g_autofree char *outer = indent_at(file, line.start);
    g_autofree char *inner = indent_at(file, next);
    if (file->text[line.end - 1] == '{' ||
        (file->language == NULL && file->text[next] != '{' && strlen(inner) > strlen(outer)))
        return insert_after(file, line.end, code, inner);
    return file->text[next] == '{' ? insert_after(file, next + 1, code, inner) : (Splice){0};
}

Splice neuter_body(const SourceFile *file, SourceRange line, const char *code)
{
    if (file->tree == NULL)
        return by_layout(file, line, code);
    g_autoptr(FlatTree) tree = flat_tree_new(file);
    const Node *body = find_body(tree, line);
    if (body == NULL)
        return source_error_line(file) > 0 ? by_layout(file, line, code) : (Splice){0};
    if (node_is(body, "=>"))
        return into_arrow(tree, body, code);
    return flat_tree_is_in(tree, LANGUAGE_PYTHON) ? into_indented(tree, body, code)
                                                  : into_braces(tree, body, code);
}
