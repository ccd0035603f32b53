#include "runners/dotnet/projects.h"

#include "os/file.h"
#include "tree/path.h"

#define PROJECT(body) "<Project Sdk=\"Microsoft.NET.Sdk\">" body "</Project>"
#define ITEM(text) "<ItemGroup>" text "</ItemGroup>"
#define TEST_SDK "<PackageReference Include=\"microsoft.net.test.sdk\"/>"

static char *scratch;

static char *put(const char *name, const char *text)
{
    char *path = g_build_filename(scratch, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0777), ==, 0);
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    return path;
}

static void test_solutions_of_each_kind(void)
{
    static const struct {
        const char *name, *text, *only_project;
    } rows[] = {
        {"a.sln",
         "\xef\xbb\xbf\r\nMicrosoft Visual Studio Solution File, Format Version 12.00\r\n"
         "Project(\"{1}\") = \"docs\", \"docs\", \"{2}\"\r\nEndProject\r\n"
         "Project(\"{3}\") = \"A, B\", \"my tests\\A, B.fsproj\", \"{4}\"\r\nEndProject\r\n",
         "my tests/A, B.fsproj"},
        {"a.slnx", "<Solution><Folder><Project Path=\"t\\A.csproj\"/></Folder></Solution>",
         "t/A.csproj"},
        {"filters/a.slnf",
         "{\"solution\": {\"path\": \"..\\\\src\\\\a.sln\", \"projects\": [\"t\\\\A.vbproj\"]}}",
         "src/t/A.vbproj"},
        {"b.sln", "not a solution", NULL},
        {"b.slnx", "<Solution>", NULL},
        {"b.slnf", "{}", NULL},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *path = put(rows[i].name, rows[i].text);
        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) projects = dotnet_solution_projects(path, &error);
        g_assert_cmpint(error != NULL, ==, rows[i].only_project == NULL);
        if (projects != NULL) {
            g_assert_cmpuint(projects->len, ==, 1);
            g_assert_cmpstr(path_below(scratch, projects->pdata[0]), ==, rows[i].only_project);
        }
    }
}

static void test_what_a_project_file_shows(void)
{
    static const char conditional[] =
        PROJECT("<ItemGroup Condition=\"x\">" TEST_SDK "</ItemGroup>");
    static const struct {
        const char *name, *text, *inherited;
        gboolean has_tests, is_contained;
    } rows[] = {
        {"A", PROJECT(ITEM(TEST_SDK)), NULL, TRUE, TRUE},
        {"A", "<Project Sdk=\"MSTest.Sdk/4.0.1\"/>", NULL, TRUE, TRUE},
        {"A", PROJECT(""), PROJECT(ITEM(TEST_SDK)), TRUE, TRUE},
        {"A", PROJECT(""), conditional, FALSE, TRUE},
        {"A.Tests", PROJECT(""), conditional, TRUE, TRUE},
        {"A.Tests", PROJECT("<!--" TEST_SDK "-->"), NULL, FALSE, TRUE},
        {"A.Tests", PROJECT(ITEM("<PackageReference Include=\"NUnit\"/>")), NULL, FALSE, TRUE},
        {"A.Tests", PROJECT("<P><IsTestProject>False</IsTestProject></P>" ITEM(TEST_SDK)), NULL,
         FALSE, TRUE},
        {"A", PROJECT(ITEM("<Compile Include=\"..\\Shared\\*.cs\"/>")), NULL, FALSE, TRUE},
        {"A", PROJECT(ITEM("<Compile Include=\"a.cs;..\\..\\b.cs\"/>")), NULL, FALSE, FALSE},
        {"A", PROJECT(ITEM("<Reference><HintPath>$(X)/a.dll</HintPath></Reference>")), NULL, FALSE,
         FALSE},
        {"A", PROJECT(""), PROJECT("<Target Name=\"Generate\"/>"), FALSE, FALSE},
        {"A", PROJECT("<Import Project=\"$(Elsewhere)/a.props\"/>"), NULL, FALSE, FALSE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *name = g_strconcat("p/", rows[i].name, ".csproj", NULL);
        g_autofree char *path = put(name, rows[i].text);
        g_free(put("Directory.Build.props", rows[i].inherited ? rows[i].inherited : "<Project/>"));
        g_test_message("row %zu", i);
        g_assert_cmpint(dotnet_looks_like_tests(path), ==, rows[i].has_tests);
        g_assert_cmpint(dotnet_builds_only_from(path, scratch), ==, rows[i].is_contained);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    scratch = g_dir_make_tmp("proctor-dotnet-XXXXXX", NULL);
    g_test_add_func("/dotnet/solutions", test_solutions_of_each_kind);
    g_test_add_func("/dotnet/projects", test_what_a_project_file_shows);
    int status = g_test_run();
    os_remove_tree(scratch);
    g_free(scratch);
    return status;
}
