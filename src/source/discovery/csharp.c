/* C#: NUnit, xUnit, MSTest and Unity's test framework. */
#include "source/discovery/classes.h"

#include "base/json.h"
#include "tree/path.h"

#include <string.h>

static const KnownMark marks[] = {
    {"Test", MARK_TEST, "nunit"},
    {"Fact", MARK_TEST, "xunit", "Skip"},
    {"TestMethod", MARK_TEST, "mstest"},
    {"TestCase", MARK_ROWS, "nunit"},
    {"TestCaseSource", MARK_ROWS, "nunit"},
    {"Theory", MARK_ROWS, NULL, "Skip"},
    {"Combinatorial", MARK_ROWS, "nunit"},
    {"Pairwise", MARK_ROWS, "nunit"},
    {"Sequential", MARK_ROWS, "nunit"},
    {"DataTestMethod", MARK_ROWS, "mstest"},
    {"STATestMethod", MARK_TEST, "mstest"},
    {"UITestMethod", MARK_TEST, "mstest"},
    {"UnityTest", MARK_TEST, "unity"},
    {"InlineData", MARK_DATA},
    {"MemberData", MARK_DATA},
    {"DataRow", MARK_DATA},
    {"TestFixture", MARK_FIXTURE, "nunit", "Ignore"},
    {"TestFixtureSource", MARK_DATA, "nunit"},
    {"TestClass", MARK_FIXTURE, "mstest"},
    {"STATestClass", MARK_FIXTURE, "mstest"},
    {"Category", MARK_CATEGORY},
    {"TestCategory", MARK_CATEGORY},
    {"Trait", MARK_TRAIT},
    {"AssemblyTrait", MARK_TRAIT},
    {"Property", MARK_TRAIT},
    {"TestProperty", MARK_TRAIT},
    {"Priority", MARK_NAMED_TRAIT},
    {"Owner", MARK_NAMED_TRAIT},
    {"Author", MARK_NAMED_TRAIT},
    {"Ignore", MARK_SKIP, NULL, "reason"},
    {"Explicit", MARK_EXPLICIT},
    {"DiscoverInternals", MARK_SUPPORT},
    {NULL},
};

static gboolean inherits_marks(const Method *method, const ClassFile *file)
{
    (void)file;
    return (method->modifiers & IS_OVERRIDE) != 0;
}

static gboolean is_visible(const Type *type)
{
    while (type->name != NULL && (type->first_part->modifiers & IS_PUBLIC))
        type = type->outer;
    return type->name == NULL;
}

static gboolean is_generic(const Type *type)
{
    while (type->name != NULL && !(type->modifiers & IS_GENERIC))
        type = type->outer;
    return type->name != NULL;
}

static const char *why_mstest_passes_over(const Candidate *candidate)
{
    if (!meaning_has(candidate->of_class, MARK_FIXTURE))
        return "its class has no [TestClass]";
    if (candidate->method->modifiers & IS_STATIC)
        return "MSTest does not run a static method";
    /* [assembly: DiscoverInternals] lets an internal one run. */
    if (candidate->of_class->sees_internals)
        return NULL;
    if (!(candidate->method->modifiers & IS_PUBLIC))
        return "MSTest runs only public methods";
    return is_visible(candidate->type) ? NULL : "MSTest looks only in public classes";
}

static const char *framework_of(const Candidate *candidate)
{
    Unit *unit = candidate->type->unit;
    const char *named = ((const ClassFile *)unit->facts)->framework;
    const char *framework = candidate->own->framework;
    if (framework == NULL)
        framework = g_strcmp0(named, "nunit") == 0 ? named : "xunit";
    if (!g_str_equal(framework, "nunit"))
        return framework;
    const Suite *suite = unit_suites(unit)[0];
    gboolean is_unity =
        suite != NULL ? g_str_equal(suite->runner, "unity") : g_strcmp0(named, "unity") == 0;
    return is_unity ? "unity" : framework;
}

static gboolean collects(const Candidate *candidate, SourceTest *test)
{
    const Meaning *own = candidate->own, *of_class = candidate->of_class;
    if (!meaning_has(own, MARK_TEST) && !meaning_has(own, MARK_ROWS))
        return FALSE;
    test->framework = framework_of(candidate);
    gboolean has_instances =
        (of_class->test->flags & TEST_PARAMETERISED) || meaning_has(of_class, MARK_DATA);
    if (is_generic(candidate->type) && !has_instances)
        test->not_collected = "its class is generic, and nothing gives it type arguments";
    else if (g_str_equal(test->framework, "mstest"))
        test->not_collected = why_mstest_passes_over(candidate);
    else if (g_str_equal(test->framework, "xunit") && !is_visible(candidate->type))
        test->not_collected = "xUnit looks only in public classes";
    /* It is there for the classes that derive from it. */
    return test->not_collected == NULL || !candidate->type->has_derived;
}

static const Dialect csharp = {
    .language = LANGUAGE_CSHARP,
    .syntax = {{"attribute", SYNTAX_MARK},
               {"attribute_list", SYNTAX_MODIFIERS},
               {"modifier", SYNTAX_MODIFIERS},
               {"method_declaration", SYNTAX_METHOD},
               {"class_declaration", SYNTAX_TYPE},
               {"record_declaration", SYNTAX_TYPE},
               {"struct_declaration", SYNTAX_TYPE},
               {"base_list", SYNTAX_BASES},
               {"constructor_declaration", SYNTAX_CONSTRUCTOR},
               {"field_declaration", SYNTAX_FIELD},
               {"namespace_declaration", SYNTAX_NAMESPACE},
               {"file_scoped_namespace_declaration", SYNTAX_NAMESPACE},
               {"using_directive", SYNTAX_IMPORT},
               {"global_attribute", SYNTAX_ASSEMBLY_MARKS}},
    .nesting = "+",
    .mark_suffix = "Attribute",
    .markers = {"Test", "Fact]", "Fact(", "Fact,", "FactAttribute", "Theory"},
    .projects = "*.{csproj,asmdef}",
    .frameworks = {"UnityEngine", "unity", "NUnit", "nunit"},
    .marks = marks,
    .inherits_marks = inherits_marks,
    .collects = collects,
};

/* From the folder of each of Unity's assembly definitions, to whether it is the editor's alone. */
static GHashTable *read_assemblies(const Search *search)
{
    GHashTable *assemblies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < search->paths->len; i++) {
        const char *path = search->paths->pdata[i];
        g_autofree char *text =
            g_str_has_suffix(path, ".asmdef") ? search_read(search, ".", path) : NULL;
        if (text == NULL)
            continue;
        g_autoptr(Json) json = json_read_bytes(text, strlen(text), path, NULL);
        const Json *platforms = json_member(json, "includePlatforms");
        gboolean is_editors =
            json_length(platforms) == 1 && json_text_is(json_item(platforms, 0), NULL, "Editor");
        g_hash_table_insert(assemblies, g_strndup(path, path_name(path) - path),
                            is_editors ? "editor" : NULL);
    }
    return assemblies;
}

static gboolean runs_in_edit_mode(const Suite *suite)
{
    const char *platform = suite->platform;
    for (char **word = suite->args; word != NULL && *word != NULL; word++) {
        if (g_ascii_strcasecmp(*word, "-testPlatform") == 0)
            platform = word[1];
    }
    return platform == NULL || g_ascii_strcasecmp(platform, "EditMode") == 0;
}

/* Unity's suites share one folder, and each runs the assemblies of its mode. */
static void keep_suites_of_mode(Unit *unit, GHashTable *assemblies)
{
    gpointer is_editors = NULL;
    const char *project = ((const ClassFile *)unit->facts)->project;
    if (!g_hash_table_lookup_extended(assemblies, project, NULL, &is_editors))
        is_editors = strstr(unit->path, "/Editor/");
    const Suite **kept = (const Suite **)unit->suites;
    for (const Suite *const *suite = unit->suites; *suite != NULL; suite++) {
        if (!g_str_equal((*suite)->runner, "unity") ||
            runs_in_edit_mode(*suite) == (is_editors != NULL))
            *kept++ = *suite;
    }
    *kept = NULL;
}

void find_csharp_tests(const Search *search, const GPtrArray *units)
{
    classes_find(&csharp, search, units);
    g_autoptr(GHashTable) assemblies = read_assemblies(search);
    for (guint i = 0; i < units->len; i++) {
        if (((Unit *)units->pdata[i])->tests != NULL)
            keep_suites_of_mode(units->pdata[i], assemblies);
    }
}
