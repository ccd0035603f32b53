#include "runners/unity/project.h"

#include "base/diag.h"
#include "base/glob.h"
#include "base/json.h"
#include "base/regex.h"

#include <string.h>

#define VERSION_FILE "ProjectSettings/ProjectVersion.txt"

typedef enum {
    EDIT_MODE = 1 << 0,
    PLAY_MODE = 1 << 1,
} TestModes;

static TestModes modes_of_assembly(const char *folder, const char *definition)
{
    g_autofree char *path = g_build_filename(folder, definition, NULL);
    g_autofree char *text = text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    if (text == NULL ||
        (strstr(text, "nunit.framework") == NULL && strstr(text, "TestAssemblies") == NULL &&
         strstr(text, ".TestRunner") == NULL))
        return 0;
    g_autoptr(Json) json = json_read_bytes(text, strlen(text), path, NULL);
    const Json *platforms = json_member(json, "includePlatforms");
    return json_length(platforms) == 1 && json_text_is(json_item(platforms, 0), NULL, "Editor")
               ? EDIT_MODE
               : PLAY_MODE;
}

static void add_suite(const ProjectFolder *folder, const char *platform, GPtrArray *suites)
{
    g_autofree char *name = g_ascii_strdown(platform, -1);
    Suite *suite = suite_new(name);
    suite->runner = g_strdup("unity");
    suite->path = g_strdup(folder->path);
    suite->platform = g_strdup(platform);
    g_ptr_array_add(suites, suite);
}

gboolean unity_detect(const ProjectFolder *folder, GPtrArray *suites)
{
    if (!g_hash_table_contains(folder->entries, "ProjectSettings") ||
        !g_ptr_array_find_with_equal_func((GPtrArray *)folder->files, VERSION_FILE, g_str_equal,
                                          NULL))
        return FALSE;
    TestModes modes = 0;
    for (guint i = 0; i < folder->files->len; i++) {
        const char *file = folder->files->pdata[i];
        if (glob_match("{Assets,Packages}/**/*.asmdef", file))
            modes |= modes_of_assembly(folder->absolute, file);
        else if (glob_match("Assets/**/Editor/**/*Test*.cs", file))
            modes |= EDIT_MODE;
    }
    if (modes != PLAY_MODE)
        add_suite(folder, "EditMode", suites);
    if (modes & PLAY_MODE)
        add_suite(folder, "PlayMode", suites);
    return TRUE;
}

static char *editor_version(const char *project, GError **error)
{
    g_autofree char *path = g_build_filename(project, VERSION_FILE, NULL);
    g_autofree char *text = text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    char *version = regex_first_group("(?m)^m_EditorVersion:[ \\t]*(\\d[\\w.-]*)", text);
    if (version != NULL)
        return version;
    diag_set(error, "%s names no editor version in " VERSION_FILE, project);
    diag_next(error, "set the suite's `path` to the folder that holds Assets and ProjectSettings");
    return NULL;
}

/* NULL if the variable is unset. A NULL variable means that `rest` is absolute. */
static char *folder_from(const RunnerJob *job, const char *variable, const char *rest)
{
    const char *base = variable != NULL ? runner_job_getenv(job, variable) : "";
    return base != NULL ? g_strconcat(base, rest, NULL) : NULL;
}

static void add_chosen_folder(GPtrArray *folders, const char *hub_settings)
{
    g_autofree char *path = g_build_filename(hub_settings, "secondaryInstallPath.json", NULL);
    g_autoptr(TextSource) source = text_open(path, NULL);
    g_autoptr(Json) chosen = NULL;
    if (source != NULL && json_read_value(source, &chosen, NULL) == JSON_WHOLE &&
        json_text(chosen, NULL) != NULL && json_text(chosen, NULL)[0] != '\0')
        g_ptr_array_add(folders, g_strdup(json_text(chosen, NULL)));
}

/* Where Unity Hub keeps editors on Linux, macOS and Windows: as chosen in it, and by default. */
static GPtrArray *hub_folders(const RunnerJob *job)
{
    static const char *const settings[][2] = {
        {"HOME", "/.config/UnityHub"},
        {"HOME", "/Library/Application Support/UnityHub"},
        {"APPDATA", "/UnityHub"},
    };
    static const char *const defaults[][2] = {
        {"HOME", "/Unity/Hub/Editor"},
        {NULL, "/Applications/Unity/Hub/Editor"},
        {"ProgramFiles", "/Unity/Hub/Editor"},
    };
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autofree char *folder = folder_from(job, settings[i][0], settings[i][1]);
        if (folder != NULL)
            add_chosen_folder(folders, folder);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(defaults); i++) {
        char *folder = folder_from(job, defaults[i][0], defaults[i][1]);
        if (folder != NULL)
            g_ptr_array_add(folders, folder);
    }
    return folders;
}

/* Never another version: it would upgrade the project's files. */
char **unity_find_editor(const RunnerJob *job, GError **error)
{
    static const char *const programs[] = {"Editor/Unity", "Unity.app/Contents/MacOS/Unity",
                                           "Editor/Unity.exe"};
    g_autofree char *version = editor_version(job->path, error);
    if (version == NULL)
        return NULL;
    g_autoptr(GPtrArray) folders = hub_folders(job);
    for (guint i = 0; i < folders->len; i++) {
        for (gsize j = 0; j < G_N_ELEMENTS(programs); j++) {
            g_autofree char *editor =
                g_build_filename(folders->pdata[i], version, programs[j], NULL);
            if (g_file_test(editor, G_FILE_TEST_IS_REGULAR))
                return g_strdupv((char *[]){editor, NULL});
        }
    }
    diag_set(error, "Unity %s, which the project uses, is not in Unity Hub's folders", version);
    diag_next(error, "install it with Unity Hub, or name the editor in the suite's `program`");
    return NULL;
}
