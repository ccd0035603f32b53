#include "runners/cpp/coverage_build.h"

#include "base/escape.h"
#include "base/glob.h"
#include "base/json.h"
#include "base/regex.h"
#include "base/text.h"
#include "embedded/runners/cpp/coverage.cmake.h"
#include "runners/collector.h"

#include <string.h>

/* What lies in the user's build folder is theirs to write, apart from a package manager's files. */
static gboolean is_taken_over(const char *name, const char *type, const char *value,
                              const char *model)
{
    if (glob_match("{INTERNAL,STATIC}", type) || g_str_has_suffix(value, "NOTFOUND"))
        return FALSE;
    return strstr(value, model) == NULL ||
           glob_match("CMAKE_{TOOLCHAIN_FILE,PREFIX_PATH,MODULE_PATH}", name);
}

static void take_generator(const char *generator, Step *step)
{
    guint place = 0;
    if (g_ptr_array_find_with_equal_func(step->argv, "-G", g_str_equal, &place))
        g_ptr_array_remove_range(step->argv, place, 2);
    step_add(step, "-G", generator, NULL);
}

static void take_cache(const char *model, Step *step)
{
    g_autofree char *path = g_build_filename(model, "CMakeCache.txt", NULL);
    g_autoptr(TextSource) cache = text_open(path, NULL);
    g_autoptr(GRegex) entry = regex_new("^([\\w.+-]+):(\\w+)=(.*)", 0, NULL);
    for (TextLine line; cache != NULL && text_next_line(cache, &line);) {
        g_auto(GStrv) parts = g_regex_split(entry, line.text, 0);
        if (g_strv_length(parts) < 4)
            continue;
        const char *name = parts[1], *type = parts[2], *value = parts[3];
        if (strcmp(name, "CMAKE_GENERATOR") == 0)
            take_generator(value, step);
        else if (strcmp(name, "CMAKE_PROJECT_INCLUDE") == 0)
            step_add_printf(step, "-DPROCTOR_USERS_PROJECT_INCLUDE=%s", value);
        else if (is_taken_over(name, type, value, model))
            step_add_printf(step, "-D%s", line.text);
    }
}

gboolean coverage_build_cmake(const RunnerJob *job, const char *model, Step *step, GError **error)
{
    g_autofree char *folder = g_build_filename(job->state_folder, "build", NULL);
    g_autofree char *script =
        collector_put_file(folder, "coverage.cmake", embedded_coverage_cmake, error);
    if (script == NULL)
        return FALSE;
    if (model != NULL)
        take_cache(model, step);
    step_add_printf(step, "-DCMAKE_PROJECT_INCLUDE=%s", script);
    return TRUE;
}

/* The files of --native-file and --cross-file are kept as a list in Python's notation. */
static void take_machine_files(GKeyFile *record, const char *key, const char *option, Step *step)
{
    g_autofree char *list = g_key_file_get_value(record, "properties", key, NULL);
    g_auto(GStrv) parts = g_strsplit(list != NULL ? list : "", "'", -1);
    for (guint i = 1; i < g_strv_length(parts); i += 2)
        step_add(step, option, parts[i], NULL);
}

static void take_compiler(const Json *targets, const char *language, const char *variable,
                          Step *step)
{
    for (gsize i = 0; i < json_length(targets); i++) {
        const Json *groups = json_member(json_item(targets, i), "target_sources");
        for (gsize n = 0; n < json_length(groups); n++) {
            if (!json_text_is(json_item(groups, n), "language", language))
                continue;
            g_auto(GStrv) words = json_texts(json_item(groups, n), "compiler");
            g_autofree char *command = escape_command((const char *const *)words);
            step_set_env(step, variable, command);
            return;
        }
    }
}

static void take_setup(const char *model, Step *step)
{
    g_autofree char *path = g_build_filename(model, "meson-private", "cmd_line.txt", NULL);
    g_autoptr(GKeyFile) record = g_key_file_new();
    g_key_file_load_from_file(record, path, G_KEY_FILE_NONE, NULL);
    g_auto(GStrv) names = g_key_file_get_keys(record, "options", NULL, NULL);
    gboolean has_type = g_str_has_prefix(step->argv->pdata[step->argv->len - 1], "--buildtype");
    for (char **name = names; name != NULL && *name != NULL; name++) {
        g_autofree char *value = g_key_file_get_value(record, "options", *name, NULL);
        if (!has_type || strcmp(*name, "buildtype") != 0)
            step_add_printf(step, "-D%s=%s", *name, value);
    }
    take_machine_files(record, "native_file", "--native-file", step);
    take_machine_files(record, "cross_file", "--cross-file", step);

    g_autofree char *known = g_build_filename(model, "meson-info", "intro-targets.json", NULL);
    g_autoptr(Json) targets = json_read_file(known, NULL);
    take_compiler(targets, "c", "CC", step);
    take_compiler(targets, "cpp", "CXX", step);
}

gboolean coverage_build_meson(const RunnerJob *job G_GNUC_UNUSED, const char *model, Step *step,
                              GError **error G_GNUC_UNUSED)
{
    if (model != NULL)
        take_setup(model, step);
    step_add(step, "-Db_coverage=true", "-Doptimization=0", NULL);
    return TRUE;
}
