#include "runners/dotnet/projects.h"

#include "base/diag.h"
#include "base/glob.h"
#include "base/json.h"
#include "base/xml.h"
#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

static gboolean name_matches(const char *pattern, const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return glob_match(pattern, lower);
}

gboolean dotnet_is_solution(const char *path)
{
    return name_matches("*.{sln,slnx,slnf}", path_name(path));
}

gboolean dotnet_is_project(const char *path)
{
    return name_matches("*.{cs,fs,vb}proj", path_name(path));
}

char *dotnet_resolve(const char *folder, const char *written)
{
    g_autofree char *path = g_strdelimit(g_strdup(written), "\\", '/');
    return g_canonicalize_filename(path, folder);
}

char *dotnet_find_above(const char *folder, const char *name)
{
    char *path = g_build_filename(folder, name, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return path;
    g_free(path);
    g_autofree char *parent = g_path_get_dirname(folder);
    return strcmp(parent, folder) != 0 ? dotnet_find_above(parent, name) : NULL;
}

static void add_project(GPtrArray *projects, const char *solution, const char *written)
{
    g_autofree char *folder = g_path_get_dirname(solution);
    if (written != NULL && dotnet_is_project(written))
        g_ptr_array_add(projects, dotnet_resolve(folder, written));
}

static gboolean read_sln(const char *solution, GPtrArray *projects, GError **error)
{
    g_autofree char *text = text_read_file(solution, TEXT_SMALL_FILE_LIMIT, NULL, error);
    if (text == NULL)
        return FALSE;
    if (strstr(text, "Visual Studio Solution File") == NULL) {
        diag_set(error, "this is not a solution file: it lacks the header");
        diag_at(error, "%s", solution);
        return diag_next(error, "check it with: dotnet sln list");
    }
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        /* Project("{type}") = "name", "path", "{id}" */
        g_auto(GStrv) parts = g_strsplit(g_strchug(*line), "\"", -1);
        if (g_strv_length(parts) > 6 && strcmp(parts[0], "Project(") == 0)
            add_project(projects, solution, parts[5]);
    }
    return TRUE;
}

static gboolean read_slnx(const char *solution, GPtrArray *projects, GError **error)
{
    g_autoptr(XmlNode) root = xml_read_file(solution, error);
    g_autoptr(GPtrArray) nodes = xml_node_find_all(root, "Project");
    for (guint i = 0; i < nodes->len; i++)
        add_project(projects, solution, xml_node_attribute(nodes->pdata[i], "Path"));
    return root != NULL;
}

static gboolean read_slnf(const char *filter, GPtrArray *projects, GError **error)
{
    g_autoptr(Json) root = json_read_file(filter, error);
    if (root == NULL)
        return FALSE;
    const Json *body = json_member(root, "solution");
    if (json_text(body, "path") == NULL) {
        diag_set(error, "the solution filter names no solution");
        diag_at(error, "%s", filter);
        return diag_next(error, "give it \"solution\": {\"path\": ..., \"projects\": [...]}");
    }
    g_autofree char *folder = g_path_get_dirname(filter);
    g_autofree char *solution = dotnet_resolve(folder, json_text(body, "path"));
    g_auto(GStrv) paths = json_texts(body, "projects");
    for (char **path = paths; *path != NULL; path++)
        add_project(projects, solution, *path);
    return TRUE;
}

GPtrArray *dotnet_solution_projects(const char *solution, GError **error)
{
    g_autoptr(GPtrArray) projects = g_ptr_array_new_with_free_func(g_free);
    const char *name = path_name(solution);
    gboolean is_read = name_matches("*.slnx", name)   ? read_slnx(solution, projects, error)
                       : name_matches("*.slnf", name) ? read_slnf(solution, projects, error)
                                                      : read_sln(solution, projects, error);
    return is_read ? g_steal_pointer(&projects) : NULL;
}

GPtrArray *dotnet_solution_tests(const char *solution, GError **error)
{
    GPtrArray *projects = dotnet_solution_projects(solution, error);
    for (guint i = projects != NULL ? projects->len : 0; i > 0; i--) {
        if (!dotnet_looks_like_tests(projects->pdata[i - 1]))
            g_ptr_array_remove_index(projects, i - 1);
    }
    return projects;
}

char *dotnet_folder_target(const char *folder, GError **error)
{
    static const char *const patterns[] = {"*.slnx", "*.sln", "*.{cs,fs,vb}proj"};
    for (gsize i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_autoptr(GPtrArray) found = tree_find(folder, patterns[i]);
        if (found->len == 1)
            return g_build_filename(folder, found->pdata[0], NULL);
        if (found->len > 1) {
            diag_set(error, "%s holds both %s and %s", folder, (char *)found->pdata[0],
                     (char *)found->pdata[1]);
            diag_next(error, "name one of them as the suite's `path`");
            return NULL;
        }
    }
    diag_set(error, "%s holds no solution or project", folder);
    diag_next(error, "set the suite's `path` to a project, a solution or a built .dll");
    return NULL;
}

/* The files that MSBuild reads for some projects, apart from those of the SDK and of packages. */
typedef struct {
    GHashTable *seen;
    GPtrArray *trees; /* XmlNode *; the first is the first project's, if that could be read. */
    gboolean is_whole;
} Imports;

static void imports_clear(Imports *imports)
{
    g_hash_table_unref(imports->seen);
    g_ptr_array_unref(imports->trees);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Imports, imports_clear)

static Imports imports_new(void)
{
    return (Imports){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     g_ptr_array_new_with_free_func((GDestroyNotify)xml_node_free), TRUE};
}

static void import_file(Imports *imports, const char *path)
{
    static const char here[] = "$(MSBuildThisFileDirectory)";
    if (!g_hash_table_add(imports->seen, g_strdup(path)) || !g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    XmlNode *tree = xml_read_file(path, NULL);
    if (tree == NULL) {
        imports->is_whole = FALSE;
        return;
    }
    g_ptr_array_add(imports->trees, tree);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) nodes = xml_node_find_all(tree, "Import");
    for (guint i = 0; i < nodes->len; i++) {
        const char *written = xml_node_attribute(nodes->pdata[i], "Project");
        if (written == NULL || xml_node_attribute(nodes->pdata[i], "Sdk") != NULL ||
            (strstr(written, "Above") != NULL && strstr(written, "Directory.") != NULL))
            continue; /* Every Directory.* above is read anyway. */
        if (g_str_has_prefix(written, here))
            written += strlen(here) + strspn(written + strlen(here), "/\\");
        g_autofree char *imported = dotnet_resolve(folder, written);
        if (strpbrk(written, "$*;") != NULL)
            imports->is_whole = FALSE;
        else
            import_file(imports, imported);
    }
}

static void import_above(Imports *imports, const char *path)
{
    static const char *const names[] = {"Directory.Build.props", "Directory.Build.targets",
                                        "Directory.Packages.props"};
    g_autofree char *folder = g_path_get_dirname(path);
    if (strcmp(folder, path) == 0)
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *file = g_build_filename(folder, names[i], NULL);
        import_file(imports, file);
    }
    import_above(imports, folder);
}

static void import_project(Imports *imports, const char *project)
{
    g_autofree char *personal = g_strconcat(project, ".user", NULL);
    import_file(imports, project);
    import_file(imports, personal);
    import_above(imports, project);
}

typedef enum {
    TESTS_UNSAID,
    TESTS_PERHAPS, /* Under some condition. */
    TESTS_YES,
    TESTS_NO,
} TestsClaim;

static TestsClaim node_claim(const XmlNode *node)
{
    static const char packages[] =
        "{microsoft.net.test.sdk,mstest,mstest.testadapter,nunit3testadapter,tunit,tunit.engine,"
        "xunit.runner.visualstudio,xunit.v3,xunit.v3.{core,mtp,aot}*,microsoft.testing.platform*}";
    const char *sdk = xml_node_attribute(node, "Sdk");
    const char *include = xml_node_attribute(node, "Include");
    if (sdk != NULL && strstr(sdk, "MSTest.Sdk") != NULL)
        return TESTS_YES;
    if (include != NULL)
        return name_matches("*packagereference", node->name) && name_matches(packages, include)
                   ? TESTS_YES
                   : TESTS_UNSAID;
    if (!name_matches("{istestproject,istestingplatformapplication}", node->name))
        return TESTS_UNSAID;
    if (name_matches("true", node->text))
        return TESTS_YES;
    if (name_matches("false", node->text))
        return name_matches("istestproject", node->name) ? TESTS_NO : TESTS_UNSAID;
    return TESTS_PERHAPS;
}

static TestsClaim tree_claim(const XmlNode *node)
{
    TestsClaim claim = node_claim(node);
    for (guint i = 0; i < node->children->len; i++) {
        TestsClaim inner = tree_claim(node->children->pdata[i]);
        claim = MAX(claim, inner);
    }
    if (xml_node_attribute(node, "Condition") == NULL)
        return claim;
    return claim == TESTS_NO ? TESTS_UNSAID : MIN(claim, TESTS_PERHAPS);
}

gboolean dotnet_looks_like_tests(const char *project)
{
    g_auto(Imports) imports = imports_new();
    import_file(&imports, project);
    if (imports.trees->len == 0)
        return TRUE; /* The build will say what is wrong with it. */
    TestsClaim claim = tree_claim(imports.trees->pdata[0]);
    if (claim != TESTS_UNSAID)
        return claim != TESTS_NO;
    import_above(&imports, project);
    for (guint i = 1; i < imports.trees->len; i++) {
        TestsClaim inherited = tree_claim(imports.trees->pdata[i]);
        claim = inherited == TESTS_NO ? claim : MAX(claim, inherited);
    }
    gboolean is_open = claim == TESTS_PERHAPS || !imports.is_whole;
    return claim == TESTS_YES || (is_open && name_matches("*{test,spec}*", path_name(project)));
}

static void sum_text(const char *text, const char *const *env, GChecksum *sum)
{
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
    for (const char *use = strstr(text, "$("); use != NULL; use = strstr(use + 2, "$(")) {
        gsize length = strcspn(use + 2, ".)");
        for (const char *const *entry = env; *entry != NULL; entry++) {
            if (g_ascii_strncasecmp(*entry, use + 2, length) == 0 && (*entry)[length] == '=')
                g_checksum_update(sum, (const guchar *)*entry, -1);
        }
    }
}

static void sum_tree(const XmlNode *node, const char *const *env, GChecksum *sum)
{
    sum_text(node->name, env, sum);
    sum_text(node->text, env, sum);
    for (char **attribute = node->attributes; *attribute != NULL; attribute++)
        sum_text(*attribute, env, sum);
    for (guint i = 0; i < node->children->len; i++)
        sum_tree(node->children->pdata[i], env, sum);
    sum_text("/", env, sum);
}

gboolean dotnet_sum_evaluation(const GPtrArray *projects, const char *const *env, GChecksum *sum)
{
    g_auto(Imports) imports = imports_new();
    for (guint i = 0; i < projects->len; i++)
        import_project(&imports, projects->pdata[i]);
    for (guint i = 0; i < imports.trees->len; i++)
        sum_tree(imports.trees->pdata[i], env, sum);
    return imports.is_whole;
}

static gboolean paths_stay_in(const char *paths, const char *folder, const char *root)
{
    g_auto(GStrv) each = g_strsplit(paths, ";", -1);
    for (char **path = each; *path != NULL; path++) {
        g_autofree char *resolved = dotnet_resolve(folder, g_strstrip(*path));
        if (strpbrk(*path, "$@%") != NULL || path_below(root, resolved) == NULL)
            return FALSE;
    }
    return TRUE;
}

static gboolean node_stays_in(const XmlNode *node, const char *folder, const char *root)
{
    const char *include = xml_node_attribute(node, "Include");
    /* These may do anything, or give another value each time. */
    if (name_matches("{target,usingtask,prebuildevent,postbuildevent,custom*targets}",
                     node->name) ||
        strstr(node->text, "$([System.") != NULL)
        return FALSE;
    if (name_matches("hintpath", node->name))
        return paths_stay_in(node->text, folder, root);
    if (include != NULL &&
        !name_matches("{*package*,using,internalsvisibleto,assemblyattribute}", node->name) &&
        !paths_stay_in(include, folder, root))
        return FALSE;
    for (guint i = 0; i < node->children->len; i++) {
        if (!node_stays_in(node->children->pdata[i], folder, root))
            return FALSE;
    }
    return TRUE;
}

gboolean dotnet_builds_only_from(const char *project, const char *root)
{
    g_auto(Imports) imports = imports_new();
    g_autofree char *folder = g_path_get_dirname(project);
    import_project(&imports, project);
    for (guint i = 0; i < imports.trees->len; i++) {
        if (!node_stays_in(imports.trees->pdata[i], folder, root))
            return FALSE;
    }
    return imports.is_whole && path_below(root, project) != NULL;
}

static gboolean list_project_sources(const char *project, GHashTable *seen, GPtrArray *paths);

static gboolean list_items(const XmlNode *node, const char *folder, GHashTable *seen,
                           GPtrArray *paths)
{
    gboolean is_certain = TRUE;
    const char *written =
        name_matches("hintpath", node->name) ? node->text : xml_node_attribute(node, "Include");
    g_auto(GStrv) items = g_strsplit(written != NULL ? written : "", ";", -1);
    for (char **item = items; *item != NULL; item++) {
        g_autofree char *path = dotnet_resolve(folder, g_strstrip(*item));
        gsize plain = strcspn(path, "*?");
        if (name_matches("projectreference", node->name))
            is_certain &= path[plain] == '\0' && list_project_sources(path, seen, paths);
        if (path[plain] != '\0') {
            path[plain] = '\0';
            *strrchr(path, '/') = '\0';
        }
        if (path_below(folder, path) == NULL)
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    for (guint i = 0; i < node->children->len; i++)
        is_certain &= list_items(node->children->pdata[i], folder, seen, paths);
    return is_certain;
}

static gboolean list_project_sources(const char *project, GHashTable *seen, GPtrArray *paths)
{
    if (!g_hash_table_add(seen, g_strdup(project)))
        return TRUE;
    g_auto(Imports) imports = imports_new();
    char *folder = g_path_get_dirname(project);
    g_ptr_array_add(paths, folder);
    import_project(&imports, project);
    gboolean is_certain = imports.is_whole && dotnet_is_project(project);
    for (guint i = 0; i < imports.trees->len; i++) {
        is_certain &= node_stays_in(imports.trees->pdata[i], folder, "/");
        is_certain &= list_items(imports.trees->pdata[i], folder, seen, paths);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, imports.seen);
    for (char *file; g_hash_table_iter_next(&each, (gpointer *)&file, NULL);)
        g_ptr_array_add(paths, g_strdup(file));
    return is_certain;
}

gboolean dotnet_list_sources(const char *target, GPtrArray *paths)
{
    g_autofree char *file = g_file_test(target, G_FILE_TEST_IS_DIR)
                                ? dotnet_folder_target(target, NULL)
                                : g_strdup(target);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (file == NULL || !dotnet_is_solution(file))
        return file != NULL && dotnet_is_project(file) && list_project_sources(file, seen, paths);
    g_autoptr(GPtrArray) projects = dotnet_solution_projects(file, NULL);
    gboolean is_certain = projects != NULL;
    for (guint i = 0; projects != NULL && i < projects->len; i++)
        is_certain &= list_project_sources(projects->pdata[i], seen, paths);
    return is_certain;
}
