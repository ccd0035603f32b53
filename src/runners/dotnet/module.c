#include "runners/dotnet/module.h"

#include "base/diag.h"
#include "base/json.h"
#include "os/path.h"
#include "runners/dotnet/projects.h"
#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

static GHashTable *facts_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static DotnetModule *module_new(GHashTable *facts)
{
    DotnetModule *module = g_new0(DotnetModule, 1);
    module->facts = facts;
    module->project = g_hash_table_lookup(facts, "project");
    module->assembly = dotnet_fact(module, "assembly");
    module->folder = g_path_get_dirname(module->assembly);
    module->adapters = g_ptr_array_new_with_free_func(g_free);
    return module;
}

DotnetModule *dotnet_module_read(const char *record)
{
    g_autofree char *text = text_read_file(record, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    if (text == NULL || !g_str_has_prefix(text, "project="))
        return NULL;
    GHashTable *facts = facts_new();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        const char *equals = strchr(*line, '=');
        if (equals != NULL)
            g_hash_table_insert(facts, g_strndup(*line, (gsize)(equals - *line)),
                                g_strdup(equals + 1));
    }
    return module_new(facts);
}

DotnetModule *dotnet_module_of_assembly(const char *assembly)
{
    GHashTable *facts = facts_new();
    g_hash_table_insert(facts, g_strdup("assembly"), g_strdup(assembly));
    return module_new(facts);
}

static void learn_from_files(DotnetModule *module)
{
    GHashTable *facts = module->facts;
    g_autofree char *path = dotnet_module_file(module, ".deps.json");
    g_autoptr(Json) deps = json_read_file(path, NULL);
    const char *target = json_text(json_member(deps, "runtimeTarget"), "name");
    if (target != NULL)
        g_hash_table_insert(facts, g_strdup("moniker"), g_strndup(target, strcspn(target, "/")));
    if (dotnet_module_has_beside(module, "Microsoft.Testing.Platform.dll"))
        g_hash_table_insert(facts, g_strdup("mtp"), g_strdup("true"));
}

void dotnet_module_free(DotnetModule *module)
{
    if (module == NULL)
        return;
    g_hash_table_unref(module->facts);
    g_ptr_array_unref(module->adapters);
    g_free(module->folder);
    g_free(module->label);
    g_free(module);
}

const char *dotnet_fact(const DotnetModule *module, const char *name)
{
    const char *value = g_hash_table_lookup(module->facts, name);
    return value != NULL ? value : "";
}

static gboolean fact_is(const DotnetModule *module, const char *name, const char *value)
{
    return g_ascii_strcasecmp(dotnet_fact(module, name), value) == 0;
}

gboolean dotnet_module_has_tests(const DotnetModule *module)
{
    return fact_is(module, "vstest", "true") ||
           (fact_is(module, "mtp", "true") && !fact_is(module, "vstest", "false"));
}

const char *dotnet_module_needs_system(const DotnetModule *module)
{
    const char *system = dotnet_fact(module, "system");
    if (g_str_has_prefix(dotnet_fact(module, "moniker"), ".NETFramework") ||
        fact_is(module, "system", "windows"))
        return os_is_windows() ? NULL : "Windows";
    return system[0] != '\0' ? system : NULL;
}

char *dotnet_module_file(const DotnetModule *module, const char *ending)
{
    const char *dot = strrchr(path_name(module->assembly), '.');
    int length = dot != NULL ? (int)(dot - module->assembly) : (int)strlen(module->assembly);
    return g_strdup_printf("%.*s%s", length, module->assembly, ending);
}

gboolean dotnet_module_has_beside(const DotnetModule *module, const char *name)
{
    g_autofree char *path = g_build_filename(module->folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static gboolean mtp_is_chosen(const RunnerJob *job)
{
    g_autofree char *path = dotnet_find_above(job->cwd, "global.json");
    g_autoptr(Json) settings = path != NULL ? json_read_file(path, NULL) : NULL;
    const char *runner = json_text(json_member(settings, "test"), "runner");
    return runner != NULL && g_ascii_strcasecmp(runner, "Microsoft.Testing.Platform") == 0;
}

static DotnetFramework find_framework(const DotnetModule *module)
{
    if (dotnet_module_has_beside(module, "NUnit3.TestAdapter.dll"))
        return DOTNET_NUNIT;
    if (dotnet_module_has_beside(module, "MSTest.TestAdapter.dll") ||
        dotnet_module_has_beside(module,
                                 "Microsoft.VisualStudio.TestPlatform.MSTest.TestAdapter.dll"))
        return DOTNET_MSTEST;
    if (dotnet_module_has_beside(module, "xunit.core.dll") ||
        dotnet_module_has_beside(module, "xunit.v3.core.dll"))
        return DOTNET_XUNIT;
    return DOTNET_OTHER;
}

gboolean dotnet_module_inspect(DotnetModule *module, const RunnerJob *job, GError **error)
{
    if (module->is_inspected)
        return TRUE;
    if (!g_file_test(module->assembly, G_FILE_TEST_IS_REGULAR)) {
        diag_set(error, "%s is not built", module->assembly);
        return diag_next(error, "run without --no-build, or build that configuration first");
    }
    module->is_inspected = TRUE;
    if (module->project == NULL)
        learn_from_files(module);
    g_autoptr(GPtrArray) names = tree_find(module->folder, "*[Tt]est[Aa]dapter.dll");
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(module->adapters, g_build_filename(module->folder, names->pdata[i], NULL));
    module->framework = find_framework(module);
    gboolean suits_vstest =
        names->len > 0 && (dotnet_module_has_beside(module, "testhost.dll") ||
                           g_str_has_prefix(dotnet_fact(module, "moniker"), ".NETFramework"));
    module->uses_mtp =
        fact_is(module, "mtp", "true") &&
        (!suits_vstest || fact_is(module, "mtp-bridge", "true") || mtp_is_chosen(job));
    return TRUE;
}
