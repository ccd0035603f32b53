/* Unity's Code Coverage package, which writes OpenCover reports. */
#include "runners/unity/coverage.h"

#include "base/diag.h"
#include "base/glob.h"
#include "tree/contains.h"

#define PACKAGE "com.unity.testtools.codecoverage"

static gboolean is_option(gconstpointer word, gconstpointer name)
{
    return g_ascii_strcasecmp(word, name) == 0;
}

/* NULL if the option is not given. */
static const char *value_of(const Step *step, const char *name)
{
    guint place = 0;
    gboolean is_given = g_ptr_array_find_with_equal_func(step->argv, name, is_option, &place);
    return is_given && place + 1 < step->argv->len ? step->argv->pdata[place + 1] : NULL;
}

static void add_flag(Step *step, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(step->argv, name, is_option, NULL))
        step_add(step, name, NULL);
}

/* The lock file also has the packages that others bring, as the Engineering feature set does. */
static gboolean has_package(const char *project)
{
    g_autofree char *manifest = g_build_filename(project, "Packages", "manifest.json", NULL);
    g_autofree char *lock = g_build_filename(project, "Packages", "packages-lock.json", NULL);
    return tree_file_contains(manifest, PACKAGE) || tree_file_contains(lock, PACKAGE) ||
           tree_has_file(project, "Packages/" PACKAGE);
}

static gboolean equip(RunnerJob *job G_GNUC_UNUSED, Step *step, const char *folder, GError **error)
{
    const char *platform = value_of(step, "-testPlatform");
    const char *project = value_of(step, "-projectPath");
    if (!is_option(platform, "EditMode") && !is_option(platform, "PlayMode")) {
        diag_set(error, "Unity measures only what runs in the editor");
        return diag_next(error, "run these tests in PlayMode");
    }
    if (!has_package(project)) {
        diag_set(error, "the project lacks the Code Coverage package");
        return diag_next(error, "add " PACKAGE " with Unity's Package Manager");
    }
    const char *asked = value_of(step, "-coverageResultsPath");
    g_autofree char *results =
        asked != NULL ? g_canonicalize_filename(asked, project) : collector_new_folder(folder);
    if (asked == NULL)
        step_add(step, "-coverageResultsPath", results, NULL);
    add_flag(step, "-enableCodeCoverage");
    add_flag(step, "-debugCodeOptimization");
    g_autofree char *escaped = glob_escape(results);
    step->coverage_from = g_strconcat(escaped, "/**/TestCoverageResults_*.xml", NULL);
    return TRUE;
}

const Collector unity_collector = {
    .next_step = "check `assemblyFilters` and `pathFilters` in -coverageOptions",
    .equip = equip,
};
