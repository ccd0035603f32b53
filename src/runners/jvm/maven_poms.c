/* -Dtest overrides a POM's includes and excludes, so proctor must apply them before it names a
 * class. */
#include "runners/jvm/maven.h"

#include "base/glob.h"
#include "base/regex.h"
#include "base/xml.h"
#include "results/format.h"

#include <string.h>

static const struct {
    const char *artifact, *default_includes;
} plugins[] = {
    [MAVEN_SUREFIRE] = {"maven-surefire-plugin", "**/{Test*,*Test,*Tests,*TestCase}"},
    [MAVEN_FAILSAFE] = {"maven-failsafe-plugin", "**/{IT*,*IT,*ITCase}"},
};

struct MavenPoms {
    GHashTable *by_folder; /* XmlNode *, or NULL where there is none. */
};

MavenPoms *maven_poms_new(void)
{
    MavenPoms *poms = g_new(MavenPoms, 1);
    poms->by_folder =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)xml_node_free);
    return poms;
}

void maven_poms_free(MavenPoms *poms)
{
    g_hash_table_unref(poms->by_folder);
    g_free(poms);
}

static const XmlNode *pom_in(MavenPoms *poms, const char *folder)
{
    if (!g_hash_table_contains(poms->by_folder, folder)) {
        g_autofree char *file = g_build_filename(folder, "pom.xml", NULL);
        g_hash_table_insert(poms->by_folder, g_strdup(folder), xml_read_file(file, NULL));
    }
    return g_hash_table_lookup(poms->by_folder, folder);
}

/* Whether a profile is active is Maven's secret, so its settings do not count. */
static gboolean is_in_profile(const XmlNode *node)
{
    return node != NULL && (text_is(node->name, "profile") || is_in_profile(node->parent));
}

/* The <include> or <exclude> elements of the nearest POM that has any. */
static GPtrArray *patterns_for(MavenPoms *poms, MavenPlugin plugin, const char *module,
                               const char *element)
{
    GPtrArray *found = g_ptr_array_new();
    g_autofree char *folder = g_strdup(module);
    while (found->len == 0 && strchr(folder, G_DIR_SEPARATOR) != NULL) {
        g_autoptr(GPtrArray) ids = xml_node_find_all(pom_in(poms, folder), "artifactId");
        for (guint i = 0; i < ids->len; i++) {
            const XmlNode *id = ids->pdata[i];
            if (text_is(id->text, plugins[plugin].artifact) && !is_in_profile(id))
                g_ptr_array_extend_and_steal(found, xml_node_find_all(id->parent, element));
        }
        *strrchr(folder, G_DIR_SEPARATOR) = '\0';
    }
    return found;
}

static gboolean pattern_matches(char *pattern, const char *path)
{
    const char *regex = text_after(pattern, "%regex[");
    if (regex != NULL) {
        g_autofree char *whole = g_strdup_printf("^(?:%.*s)$", (int)strlen(regex) - 1, regex);
        g_autofree char *file = g_strconcat(path, ".class", NULL);
        g_autoptr(GRegex) compiled = regex_new(whole, 0, NULL);
        return compiled != NULL && g_regex_match(compiled, file, 0, NULL);
    }
    if (glob_match("**/*.{java,class,kt,groovy,scala,\\*}", pattern))
        *strrchr(pattern, '.') = '\0';
    g_autofree char *anywhere = g_strconcat("**/", g_strdelimit(pattern, ".", '/'), NULL);
    return glob_match(anywhere, path);
}

/* `unknown` is the answer for a pattern that uses a property. */
static gboolean any_matches(const GPtrArray *elements, const char *path, gboolean unknown)
{
    for (guint i = 0; i < elements->len; i++) {
        const char *text = ((const XmlNode *)elements->pdata[i])->text;
        g_auto(GStrv) patterns = g_strsplit(text, ",", text[0] == '%' ? 1 : -1);
        for (char **pattern = patterns; *pattern != NULL; pattern++) {
            if (strstr(*pattern, "${") ? unknown : pattern_matches(g_strstrip(*pattern), path))
                return TRUE;
        }
    }
    return FALSE;
}

gboolean maven_poms_admit(MavenPoms *poms, MavenPlugin plugin, const char *module,
                          const char *class)
{
    g_autofree char *path = g_strdelimit(g_strdup(class), ".", '/');
    g_autoptr(GPtrArray) includes = patterns_for(poms, plugin, module, "include");
    g_autoptr(GPtrArray) excludes = patterns_for(poms, plugin, module, "exclude");
    gboolean is_usual = glob_match(plugins[plugin].default_includes, path);
    return (includes->len > 0 ? any_matches(includes, path, is_usual) : is_usual) &&
           !any_matches(excludes, path, FALSE);
}

gboolean maven_choice_admits(const char *choice, const char *class)
{
    g_autofree char *path = g_strdelimit(g_strdup(class), ".", '/');
    g_auto(GStrv) patterns = g_strsplit(choice, ",", -1);
    gboolean has_includes = FALSE, is_included = FALSE;
    for (char **each = patterns; *each != NULL; each++) {
        char *pattern = g_strstrip(*each);
        if (pattern[0] != '!') {
            pattern[strcspn(pattern, "#")] = '\0';
            has_includes = TRUE;
            is_included |= pattern[0] == '\0' || pattern_matches(pattern, path);
        } else if (strchr(pattern, '#') == NULL && pattern_matches(pattern + 1, path)) {
            return FALSE;
        }
    }
    return is_included || !has_includes;
}
