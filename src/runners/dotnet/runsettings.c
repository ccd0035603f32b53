#include "runners/dotnet/runsettings.h"

#include "base/diag.h"
#include "base/escape.h"
#include "base/glob.h"

#include <string.h>

XmlNode *runsettings_read(const char *path, GError **error)
{
    static const char empty[] = "<RunSettings/>";
    if (path == NULL)
        return xml_read_bytes(empty, strlen(empty), "runsettings", error);
    g_autoptr(XmlNode) settings = xml_read_file(path, error);
    if (settings != NULL && strcmp(settings->name, "RunSettings") != 0) {
        diag_set(error, "the root element of runsettings is <RunSettings>, not <%s>",
                 settings->name);
        diag_at(error, "%s", path);
        return NULL;
    }
    return g_steal_pointer(&settings);
}

static XmlNode *child_named(const XmlNode *node, const char *name)
{
    for (guint i = 0; node != NULL && i < node->children->len; i++) {
        XmlNode *child = node->children->pdata[i];
        if (g_ascii_strcasecmp(child->name, name) == 0)
            return child;
    }
    return NULL;
}

const char *runsettings_get(const XmlNode *settings, const char *section, const char *name)
{
    const XmlNode *node = child_named(child_named(settings, section), name);
    return node != NULL && node->text[0] != '\0' ? node->text : NULL;
}

static XmlNode *add_child(XmlNode *node, const char *element)
{
    XmlNode *child = xml_read_bytes(element, strlen(element), "runsettings", NULL);
    child->parent = node;
    g_ptr_array_add(node->children, child);
    return child;
}

static XmlNode *ensure_child(XmlNode *node, const char *name)
{
    XmlNode *child = child_named(node, name);
    g_autofree char *element = g_strconcat("<", name, "/>", NULL);
    return child != NULL ? child : add_child(node, element);
}

void runsettings_add_collector(XmlNode *settings, const char *element)
{
    add_child(ensure_child(ensure_child(settings, "DataCollectionRunSettings"), "DataCollectors"),
              element);
}

void runsettings_set(XmlNode *settings, const char *section, const char *name, const char *value)
{
    XmlNode *node = ensure_child(ensure_child(settings, section), name);
    g_free(node->text);
    node->text = g_strdup(value);
}

static gboolean children_match(const XmlNode *node, const char *pattern)
{
    for (guint i = 0; node != NULL && i < node->children->len; i++) {
        if (!glob_match(pattern, ((XmlNode *)node->children->pdata[i])->name))
            return FALSE;
    }
    return TRUE;
}

gboolean runsettings_need_console(const XmlNode *settings)
{
    return !children_match(settings,
                           "{RunConfiguration,TestRunParameters,NUnit,MSTest,MSTestV2,xUnit}") ||
           !children_match(child_named(settings, "RunConfiguration"),
                           "{MaxCpuCount,DisableParallelization,DisableAppDomain,DesignMode,"
                           "CollectSourceInformation,TreatNoTestsAsError}");
}

static void append_node(GString *out, const XmlNode *node)
{
    g_string_append_printf(out, "<%s", node->name);
    for (char **attribute = node->attributes; *attribute != NULL; attribute += 2) {
        g_string_append_printf(out, " %s=\"", attribute[0]);
        escape_xml(out, attribute[1]);
        g_string_append_c(out, '"');
    }
    g_string_append_c(out, '>');
    escape_xml(out, node->text);
    for (guint i = 0; i < node->children->len; i++)
        append_node(out, node->children->pdata[i]);
    g_string_append_printf(out, "</%s>", node->name);
}

char *runsettings_format(const XmlNode *settings)
{
    GString *out = g_string_new(NULL);
    append_node(out, settings);
    return g_string_free(out, FALSE);
}
