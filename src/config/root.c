#include "config/root.h"

#include "base/glob.h"
#include "base/regex.h"
#include "config/settings.h"
#include "os/file.h"
#include "tree/contains.h"
#include "tree/path.h"

#include <string.h>

static const char *const file_names[] = {
    SETTINGS_FILE_NAME, "proctor.yml",  "Proctor.yaml",
    ".proctor.yaml",    ".proctor.yml", "proctor.yaml.txt",
};

/* Build files that also stand in a project's subfolders count only with the line that opens one. */
static const struct {
    const char *glob;
    const char *line;
} project_starts[] = {
    {"{.git,.proctor,ProjectSettings}"},
    {"{Cargo.toml,go.mod,go.work,package.json,pubspec.yaml,pom.xml}"},
    {"{pyproject.toml,setup.py,setup.cfg,pytest.ini,tox.ini}"},
    {"settings.gradle{,.kts}"},
    {"*.{sln,slnx,csproj,fsproj,vbproj}"},
    {"CMakeLists.txt", "(?i)^\\s*cmake_minimum_required\\s*\\("},
    {"meson.build", "^\\s*project\\s*\\("},
};

char *root_find_file(const char *folder)
{
    g_autofree char *at = g_strdup(folder);
    do {
        for (gsize i = 0; i < G_N_ELEMENTS(file_names); i++) {
            g_autofree char *path = g_build_filename(at, file_names[i], NULL);
            OsFileInfo info;
            if (os_file_info(path, false, &info) == 0)
                return g_steal_pointer(&path);
        }
    } while (path_go_up(&at));
    return NULL;
}

typedef struct {
    const char *folder;
    gboolean starts_project;
} Visit;

static gboolean has_line(const char *folder, const char *name, const char *line)
{
    g_autofree char *text = tree_read_file(folder, name);
    g_autofree char *by_lines = g_strconcat("(?m)", line, NULL);
    return regex_finds(by_lines, text);
}

static bool look_at_entry(const char *name, OsFileKind kind, void *data)
{
    (void)kind;
    Visit *visit = data;
    for (gsize i = 0; i < G_N_ELEMENTS(project_starts) && !visit->starts_project; i++) {
        const char *line = project_starts[i].line;
        visit->starts_project = glob_match(project_starts[i].glob, name) &&
                                (line == NULL || has_line(visit->folder, name, line));
    }
    return !visit->starts_project;
}

/* These hold the stray files of many projects, and are none themselves. */
static gboolean is_shared(const char *folder)
{
    return strcmp(folder, g_get_home_dir()) == 0 || strcmp(folder, g_get_tmp_dir()) == 0 ||
           *g_path_skip_root(folder) == '\0';
}

char *root_find_project(const char *folder)
{
    g_autofree char *at = g_strdup(folder);
    while (!is_shared(at)) {
        Visit visit = {.folder = at};
        os_folder_list(at, look_at_entry, &visit);
        if (visit.starts_project)
            return g_steal_pointer(&at);
        path_go_up(&at);
    }
    return g_strdup(folder);
}
