/* Java: JUnit 3, 4 and 5, and TestNG. */
#include "source/discovery/classes.h"

#include <string.h>

static const KnownMark marks[] = {
    {"Test", MARK_TEST, NULL, "enabled"},
    {"ParameterizedTest", MARK_ROWS, "jupiter"},
    {"RepeatedTest", MARK_ROWS, "jupiter"},
    {"TestTemplate", MARK_ROWS, "jupiter"},
    {"TestFactory", MARK_ROWS, "jupiter"},
    {"Theory", MARK_ROWS},
    {"RunWith", MARK_DATA, .only_with = "Param"},
    {"ParameterizedClass", MARK_DATA},
    {"Nested", MARK_FIXTURE},
    {"Tag", MARK_CATEGORY},
    {"Category", MARK_CATEGORY},
    {"Disabled", MARK_SKIP, NULL, "value"},
    {"Ignore", MARK_SKIP, NULL, "value"},
    {"BeforeMethod", MARK_SUPPORT},
    {"AfterMethod", MARK_SUPPORT},
    {"BeforeClass", MARK_SUPPORT},
    {"AfterClass", MARK_SUPPORT},
    {"BeforeTest", MARK_SUPPORT},
    {"AfterTest", MARK_SUPPORT},
    {"BeforeSuite", MARK_SUPPORT},
    {"AfterSuite", MARK_SUPPORT},
    {"BeforeGroups", MARK_SUPPORT},
    {"AfterGroups", MARK_SUPPORT},
    {"DataProvider", MARK_SUPPORT},
    {"Factory", MARK_SUPPORT},
    {NULL},
};

static gboolean inherits_marks(const Method *method, const ClassFile *file)
{
    (void)method;
    return g_strcmp0(file->framework, "junit") == 0;
}

static const char *why_jupiter_passes_over(const Candidate *candidate)
{
    Modifiers modifiers = candidate->method->modifiers;
    const Type *type = candidate->type;
    if (modifiers & IS_PRIVATE)
        return "JUnit does not run a private method";
    if (modifiers & IS_STATIC)
        return "JUnit does not run a static method";
    if (!(modifiers & IS_VOID) && !meaning_has(candidate->own, MARK_ROWS))
        return "JUnit does not run a method that returns a value";
    if (type->modifiers & IS_PRIVATE)
        return "JUnit does not look in a private class";
    if (type->outer->name != NULL && !(type->modifiers & IS_STATIC) &&
        !meaning_has(candidate->of_class, MARK_FIXTURE))
        return "its class is an inner one, and has no @Nested";
    return NULL;
}

static gboolean is_test_by_convention(const Candidate *candidate)
{
    const Method *method = candidate->method;
    if ((method->modifiers & (IS_PUBLIC | IS_VOID | IS_STATIC)) != (IS_PUBLIC | IS_VOID))
        return FALSE;
    if (meaning_has(candidate->of_class, MARK_TEST))
        return !meaning_has(candidate->own, MARK_SUPPORT);
    return candidate->of_class->is_test_case && method->parameter_count == 0 &&
           g_str_has_prefix(method->place.short_name, "test");
}

/* A class that has only inherited tests imports no framework. */
static const char *flavour_of(const Candidate *candidate)
{
    const char *flavour = candidate->own->framework;
    for (const Type *const *each = candidate->type->lineage; *each && flavour == NULL; each++)
        flavour = ((const ClassFile *)(*each)->unit->facts)->framework;
    return flavour != NULL ? flavour : "junit";
}

static gboolean collects(const Candidate *candidate, SourceTest *test)
{
    if (!meaning_has(candidate->own, MARK_TEST) && !meaning_has(candidate->own, MARK_ROWS) &&
        !is_test_by_convention(candidate))
        return FALSE;
    const char *flavour = flavour_of(candidate);
    test->framework = g_str_equal(flavour, "testng") ? flavour : "junit";
    if (g_str_equal(flavour, "jupiter"))
        test->not_collected = why_jupiter_passes_over(candidate);
    return test->not_collected == NULL || !candidate->type->has_derived;
}

static const Dialect java = {
    .language = LANGUAGE_JAVA,
    .syntax = {{"marker_annotation", SYNTAX_MARK},
               {"annotation", SYNTAX_MARK},
               {"modifiers", SYNTAX_MODIFIERS},
               {"method_declaration", SYNTAX_METHOD},
               {"class_declaration", SYNTAX_TYPE},
               {"record_declaration", SYNTAX_TYPE},
               {"interface_declaration", SYNTAX_INTERFACE},
               {"annotation_type_declaration", SYNTAX_INTERFACE},
               {"superclass", SYNTAX_BASES},
               {"super_interfaces", SYNTAX_BASES},
               {"extends_interfaces", SYNTAX_BASES},
               {"field_declaration", SYNTAX_FIELD},
               {"constant_declaration", SYNTAX_FIELD},
               {"package_declaration", SYNTAX_NAMESPACE},
               {"import_declaration", SYNTAX_IMPORT}},
    .nesting = "$",
    .mark_suffix = "",
    .markers = {"Test", "@Theory"},
    .projects = "{pom.xml,build.gradle,build.gradle.kts}",
    .frameworks = {"org.junit.jupiter.", "jupiter", "org.testng.", "testng", "org.junit.", "junit"},
    .marks = marks,
    .inherits_marks = inherits_marks,
    .collects = collects,
};

void find_java_tests(const Search *search, const GPtrArray *units)
{
    classes_find(&java, search, units);
}
