#include "config/settings.h"

#include "base/diag.h"
#include "config/keys.h"
#include "config/root.h"
#include "config/suites.h"

#include <string.h>

static const char DEFAULT_LANE[] = "default";
static const gint64 DEFAULT_BUILD_TIMEOUT_US = 30 * G_TIME_SPAN_MINUTE;

static char *find_file(const char *config_file)
{
    g_autofree char *here = g_get_current_dir();
    return config_file != NULL ? g_canonicalize_filename(config_file, here) : root_find_file(here);
}

static char *root_for(const char *file)
{
    g_autofree char *here = g_get_current_dir();
    return file != NULL ? g_path_get_dirname(file) : root_find_project(here);
}

char *settings_find_root(const char *config_file)
{
    g_autofree char *file = find_file(config_file);
    return root_for(file);
}

static NodeTree *read_found_file(const Settings *settings, GError **error)
{
    g_autofree char *name = g_path_get_basename(settings->file);
    g_autofree char *here = g_get_current_dir();
    const char *path = strcmp(here, settings->root) == 0 ? name : settings->file;
    if (strcmp(name, SETTINGS_FILE_NAME) == 0)
        return node_tree_read(path, error);
    diag_set(error, "the configuration must be named " SETTINGS_FILE_NAME ", not %s", name);
    diag_at(error, "%s", path);
    diag_next(error, "rename it, or pass it with --config");
    return NULL;
}

static gboolean read_top_level(Settings *settings, Node *top, GError **error)
{
    if (!node_expect_map(top, error))
        return FALSE;
    for (guint i = 0; i < top->count; i++) {
        Node *entry = top->children[i];
        const Key *key = key_find(top_keys, entry->name);
        /* A key that starts with "x-" is a place for anchors. */
        if (key == NULL && !g_str_has_prefix(entry->name, "x-"))
            return keys_refuse(top_keys, NULL, entry, error);
        if (key != NULL && !node_is_null(entry) && !key_read(key, entry, settings, error))
            return FALSE;
    }
    return TRUE;
}

static void add_exclusions(Settings *settings, char **more)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_auto(GStrv) configured = settings->exclusions.projects;
    if (configured != NULL)
        g_strv_builder_addv(all, (const char **)configured);
    g_strv_builder_addv(all, (const char **)more);
    settings->exclusions.projects = g_strv_builder_end(all);
}

Settings *settings_new(const char *root)
{
    Settings *settings = g_new0(Settings, 1);
    settings->root = g_strdup(root);
    settings->lanes = g_ptr_array_new_with_free_func((GDestroyNotify)lane_free);
    settings->suites = g_ptr_array_new_with_free_func((GDestroyNotify)suite_free);
    settings->selections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    settings->notes = g_ptr_array_new_with_free_func(g_free);
    settings->build.timeout_us = DEFAULT_BUILD_TIMEOUT_US;
    settings->build.param_envs = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    return settings;
}

Settings *settings_load(const SettingsRequest *request, GError **error)
{
    g_autofree char *file = find_file(request->config_file);
    g_autofree char *root = root_for(file);
    g_autoptr(Settings) settings = settings_new(root);
    settings->file = g_steal_pointer(&file);

    g_autoptr(NodeTree) tree = NULL;
    if (settings->file != NULL) {
        tree = request->config_file != NULL ? node_tree_read(request->config_file, error)
                                            : read_found_file(settings, error);
        if (tree == NULL || !read_top_level(settings, node_tree_root(tree), error))
            return NULL;
    }
    if (request->exclude_projects != NULL)
        add_exclusions(settings, request->exclude_projects);
    if (!suites_read(settings, tree != NULL ? node_tree_root(tree) : NULL, request, error))
        return NULL;
    return g_steal_pointer(&settings);
}

void settings_free(Settings *settings)
{
    if (settings == NULL)
        return;
    g_free(settings->root);
    g_free(settings->file);
    g_ptr_array_unref(settings->suites);
    g_ptr_array_unref(settings->lanes);
    command_clear(&settings->build.run);
    g_strfreev(settings->build.inputs);
    g_strfreev(settings->build.outputs);
    g_ptr_array_unref(settings->build.param_envs);
    g_hash_table_unref(settings->selections);
    g_clear_pointer(&settings->quarantine, g_array_unref);
    g_free(settings->triage_note);
    g_strfreev(settings->not_inputs);
    g_strfreev(settings->workspace.writable);
    g_strfreev(settings->coverage.include);
    g_strfreev(settings->coverage.exclude);
    g_free(settings->coverage.out);
    g_strfreev(settings->lint.enable);
    g_strfreev(settings->lint.disable);
    g_strfreev(settings->lint.assertions);
    g_strfreev(settings->lint.exclude);
    g_strfreev(settings->mutate.include);
    g_strfreev(settings->mutate.exclude);
    g_strfreev(settings->mutate.lanes);
    g_strfreev(settings->mutate.private_folders);
    g_free(settings->cuts);
    exclusions_clear(&settings->exclusions);
    g_ptr_array_unref(settings->notes);
    g_free(settings);
}

Lane *settings_default_lane(Settings *settings)
{
    for (guint i = settings->lanes->len; i > 0; i--) {
        Lane *lane = settings->lanes->pdata[i - 1];
        if (strcmp(lane->name, DEFAULT_LANE) == 0)
            return lane;
    }
    Lane *lane = lane_new(DEFAULT_LANE);
    lane->policy = settings->policy;
    g_ptr_array_add(settings->lanes, lane);
    return lane;
}

void settings_add_suite(Settings *settings, Suite *suite)
{
    suite->lane = settings_default_lane(settings);
    suite->policy = suite->lane->policy;
    g_ptr_array_add(settings->suites, suite);
}
