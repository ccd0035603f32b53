#include "mutation/schemata/csharp/line_takers.h"

#include "tree/find.h"

#include <string.h>

static const char ATTRIBUTE[] = "CallerLineNumber";

/* Adds the name before the parameter list in which `at` lies. */
static void add_owner(GString *names, const char *text, const char *at)
{
    for (int depth = 1; depth > 0 && at > text; depth += (*at == ')') - (*at == '('))
        at--;
    int type_depth = 0;
    while (at > text && (type_depth > 0 || strchr("> \t\r\n", at[-1]) != NULL)) {
        at--;
        type_depth += (*at == '>') - (*at == '<');
    }
    const char *start = at;
    while (start > text && (g_ascii_isalnum(start[-1]) || start[-1] == '_' || start[-1] & 0x80))
        start--;
    if (start < at)
        g_string_append_printf(names, "%.*s ", (int)(at - start), start);
}

/* A list; see dialect.h. */
static gpointer find_names(gpointer root)
{
    GString *names = g_string_new(NULL);
    g_autoptr(GPtrArray) paths = tree_find(root, "**/*.cs");
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(SourceFile) file = source_read(root, paths->pdata[i], NULL);
        if (file == NULL)
            continue;
        for (const char *at = file->text; (at = strstr(at, ATTRIBUTE)) != NULL; at++)
            add_owner(names, file->text, at);
    }
    return g_string_free(names, FALSE);
}

gboolean csharp_may_take_line(const char *root, const FlatTree *tree, const Node *node)
{
    static GOnce search = G_ONCE_INIT;
    const char *names = g_once(&search, find_names, (gpointer)root);
    for (const Node *part = node; *names != '\0' && part < node->after; part++) {
        if (node_is(part, "implicit_object_creation_expression") ||
            (part->child == NULL && node_says(tree, part, names)))
            return TRUE;
    }
    return FALSE;
}
