#include "runners/javascript/javascript.h"

#include "base/regex.h"
#include "runners/arguments.h"
#include "runners/javascript/package.h"
#include "runners/javascript/script.h"
#include "tree/contains.h"

#include <string.h>

static gboolean is_settings_file(const char *tool, const char *name)
{
    if (!g_str_has_prefix(name, tool))
        return strcmp(tool, "vitest") == 0 && g_str_has_prefix(name, "vite.config.");
    name += strlen(tool);
    return g_str_has_prefix(name, ".config.") || g_str_has_prefix(name, ".workspace.");
}

/* The names and the text of the tool's settings. */
static char *read_settings(const char *tool, const ProjectFolder *folder, const Json *package)
{
    Json *own = json_member(package, tool);
    GString *all = g_string_new(own != NULL ? json_object_get_string(own) : "");
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, folder->entries);
    for (gpointer name; g_hash_table_iter_next(&entries, &name, NULL);) {
        if (!is_settings_file(tool, name))
            continue;
        g_autofree char *text = tree_read_file(folder->absolute, name);
        g_string_append_printf(all, "\n%s\n%s", (const char *)name, text != NULL ? text : "");
    }
    return g_string_free(all, FALSE);
}

static gboolean takes_every_file(const GPtrArray *commands)
{
    for (guint i = 0; commands != NULL && i < commands->len; i++) {
        const ScriptCommand *command = commands->pdata[i];
        for (char **arg = command->args; arg != NULL && *arg != NULL; arg++) {
            if (!regex_finds(
                    "\\A(run|--?(?!c\\b|config|r\\b|root|dir|project|select|testPath).*)\\z", *arg))
                return FALSE;
        }
    }
    return TRUE;
}

/* Whether the tool, started here, also runs the tests of the packages below. In doubt it does not,
 * since to run them twice does less harm than to miss them. */
static gboolean covers_packages(const char *tool, const ProjectFolder *folder, const Json *package,
                                const GPtrArray *commands)
{
    if (strcmp(tool, "mocha") == 0 || !takes_every_file(commands))
        return FALSE;
    g_autofree char *settings = read_settings(tool, folder, package);
    return regex_finds("\\b(projects|workspace)[\"']?\\s*:|vitest\\.workspace\\.", settings) ||
           !regex_finds("\\b(roots?|rootDir|dir|include|exclude|testMatch|testRegex|"
                        "(test|module)PathIgnorePatterns)[\"']?\\s*:",
                        settings);
}

static gboolean imports_node_test(const ProjectFolder *folder, const char *file)
{
    g_autofree char *text = tree_read_file(folder->absolute, file);
    return regex_finds("[\"']node:test[\"']", text);
}

/* For a package with no test script. A workspace's root holds tools for its packages' sake. */
static gboolean is_set_up_for(const char *tool, const ProjectFolder *folder, const Json *package)
{
    gboolean is_node = strcmp(tool, "node") == 0;
    if (!is_node && !package_depends_on(package, tool))
        return FALSE;
    gboolean has_tests = FALSE, has_packages = FALSE;
    g_autoptr(GRegex) test_file =
        regex_new("([._-](test|spec)|(\\A|/)(test|__tests__)/.*)\\.[cm]?[jt]sx?\\z", 0, NULL);
    for (guint i = 0; i < folder->files->len; i++) {
        has_tests = has_tests || (g_regex_match(test_file, folder->files->pdata[i], 0, NULL) &&
                                  (!is_node || imports_node_test(folder, folder->files->pdata[i])));
        has_packages |= g_str_has_suffix(folder->files->pdata[i], "/package.json");
    }
    g_autofree char *settings = read_settings(tool, folder, package);
    return has_tests && (!has_packages || regex_finds("\\b(projects|workspace)\\b", settings));
}

gboolean javascript_detect(const char *tool, const ProjectFolder *folder, GPtrArray *suites)
{
    if (!g_hash_table_contains(folder->entries, "package.json"))
        return FALSE;
    g_autoptr(Json) package = package_read(folder->absolute);
    g_autoptr(GPtrArray) commands = NULL;
    if (package_script(package, "test") != NULL) {
        commands = script_read(folder->absolute, package, "test", tool);
        if (commands == NULL)
            return FALSE;
    } else if (!is_set_up_for(tool, folder, package)) {
        return FALSE;
    }
    runner_add_suite(suites, tool, folder);
    return covers_packages(tool, folder, package, commands);
}

gboolean javascript_adopt(const char *tool, char *const *argv, Suite *suite)
{
    guint count = 0;
    const char *script = script_asked_for(argv, &count);
    g_autoptr(Json) package = script != NULL ? package_read(suite->cwd) : NULL;
    if (script != NULL && package_script(package, script) != NULL) {
        g_autoptr(GPtrArray) commands = script_read(suite->cwd, package, script, tool);
        return commands != NULL && arguments_adopt(argv, count, count, suite);
    }
    g_autoptr(ScriptCommand) command = script_command_new(argv);
    count = g_strv_length((char **)argv) - g_strv_length(command->args);
    return g_strcmp0(command->tool, tool) == 0 && arguments_adopt(argv, count, count, suite);
}
