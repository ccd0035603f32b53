/* The tree that xml.h offers for small documents. */
#include "base/xml.h"

typedef struct {
    XmlNode *root, *current;
    GPtrArray *texts; /* GString *, one for each open element. */
} Builder;

void xml_node_free(XmlNode *root)
{
    if (root == NULL)
        return;
    g_free(root->name);
    g_strfreev(root->attributes);
    g_free(root->text);
    g_ptr_array_unref(root->children);
    g_free(root);
}

static void on_start(gpointer data, const char *name, XmlAttributes attributes)
{
    Builder *builder = data;
    XmlNode *node = g_new0(XmlNode, 1);
    node->name = g_strdup(name);
    node->attributes = g_strdupv((char **)attributes);
    node->children = g_ptr_array_new_with_free_func((GDestroyNotify)xml_node_free);
    node->parent = builder->current;
    if (node->parent == NULL)
        builder->root = node;
    else
        g_ptr_array_add(node->parent->children, node);
    builder->current = node;
    g_ptr_array_add(builder->texts, g_string_new(NULL));
}

static void on_end(gpointer data, G_GNUC_UNUSED const char *name)
{
    Builder *builder = data;
    GString *text = g_ptr_array_steal_index(builder->texts, builder->texts->len - 1);
    builder->current->text = g_strstrip(g_string_free(text, FALSE));
    builder->current = builder->current->parent;
}

static void on_text(gpointer data, const char *text, gsize length)
{
    Builder *builder = data;
    g_string_append_len(builder->texts->pdata[builder->texts->len - 1], text, (gssize)length);
}

static void free_text(gpointer text)
{
    g_string_free(text, TRUE);
}

static XmlNode *build(TextSource *source, GError **error)
{
    static const XmlHandlers handlers = {on_start, on_end, on_text};
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(free_text);
    Builder builder = {.texts = texts};
    if (xml_stream(source, &handlers, &builder, error) != XML_WHOLE)
        g_clear_pointer(&builder.root, xml_node_free);
    return builder.root;
}

XmlNode *xml_read_file(const char *path, GError **error)
{
    g_autoptr(TextSource) source = text_open(path, error);
    return source != NULL ? build(source, error) : NULL;
}

XmlNode *xml_read_bytes(const char *bytes, gsize length, const char *origin, GError **error)
{
    g_autoptr(TextSource) source = text_open_bytes(bytes, length, origin);
    return build(source, error);
}

const char *xml_node_attribute(const XmlNode *node, const char *name)
{
    for (guint i = 0; node != NULL && node->attributes[i] != NULL; i += 2) {
        if (g_ascii_strcasecmp(node->attributes[i], name) == 0)
            return node->attributes[i + 1];
    }
    return NULL;
}

static void collect(const XmlNode *node, const char *name, GPtrArray *found)
{
    for (guint i = 0; node != NULL && i < node->children->len; i++) {
        XmlNode *child = node->children->pdata[i];
        if (g_ascii_strcasecmp(child->name, name) == 0)
            g_ptr_array_add(found, child);
        collect(child, name, found);
    }
}

GPtrArray *xml_node_find_all(const XmlNode *node, const char *name)
{
    GPtrArray *found = g_ptr_array_new();
    collect(node, name, found);
    return found;
}

const XmlNode *xml_node_find(const XmlNode *node, const char *name)
{
    g_autoptr(GPtrArray) found = xml_node_find_all(node, name);
    return found->len > 0 ? found->pdata[0] : NULL;
}
