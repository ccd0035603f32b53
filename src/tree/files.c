#include "tree/files.h"

#include "base/regex.h"
#include "os/file.h"
#include "tree/find.h"
#include "tree/git.h"
#include "tree/path.h"

#include <string.h>

/* Names of folders, in lower case. */
static const char *const vendored[] = {
    "node_modules", "bower_components", "vendor",      "vendored",     "_vendor",
    "third_party",  "third-party",      "thirdparty",  "3rdparty",     "external",
    "externals",    "extern",           "deps",        "_deps",        "subprojects",
    "pods",         "site-packages",    "__pycache__", "packagecache", NULL};
static const char *const test_data[] = {
    "testdata",     "test-data",     "test_data",     "fixture",    "fixtures",
    "__fixtures__", "test-fixtures", "test_fixtures", "testassets", "example",
    "examples",     "sample",        "samples",       NULL};
/* These are source after all when git tracks them. */
static const char *const build_output[] = {"build", "_build", "dist", "target", "out", "obj", NULL};
/* Below these, folders spell a package's name, such as com/example. */
static const char *const package_roots[] = {"java", "kotlin", "scala", "groovy", NULL};
/* In these, each folder is a project, whatever it is called. */
static const char *const project_holders[] = {"packages", "crates", "apps", NULL};

/* Files that show their folder to be a tool's output, whatever it is called. */
static const char *const output_signs[] = {"CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt",
                                           ".ninja_log", NULL};

typedef struct {
    const char *root;
    const Exclusions *exclusions;
    GPtrArray *files, *repositories;
    GHashTable *marked; /* Folders that a file in them takes out. */
} Listing;

static gboolean is_in_package(char **names, guint index)
{
    for (guint i = 2; i < index; i++) {
        if (g_strv_contains(package_roots, names[i]) && strcmp(names[i - 2], "src") == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_searched(const Listing *listing, const char *folder, gboolean tracked)
{
    g_autofree char *lower = g_ascii_strdown(folder, -1);
    g_auto(GStrv) names = g_strsplit(lower, "/", -1);
    for (guint i = 0; names[i] != NULL && !is_in_package(names, i); i++) {
        gboolean held = i > 0 && g_strv_contains(project_holders, names[i - 1]);
        if (names[i][0] == '.' || g_strv_contains(vendored, names[i]) ||
            g_strv_contains(test_data, names[i]) ||
            (!tracked && !held && g_strv_contains(build_output, names[i])))
            return FALSE;
    }
    return !exclusions_match(listing->exclusions->projects, folder);
}

static void add_file(Listing *listing, char *path)
{
    const char *name = path_name(path);
    if (name != path &&
        (g_strv_contains(output_signs, name) || exclusions_is_marker(listing->exclusions, name)))
        g_hash_table_add(listing->marked, g_strndup(path, name - path));
    g_ptr_array_add(listing->files, path);
}

static char *join(const char *folder, const char *name)
{
    return strcmp(folder, ".") == 0 ? g_strdup(name) : g_strconcat(folder, "/", name, NULL);
}

static void list_folder(Listing *listing, const char *folder, gboolean try_git);

/* The "acme" of git@host:acme/x.git or https://host/acme/x. NULL with no origin on a server. */
static char *owner_of(const char *folder)
{
    g_autofree char *url = git_line(folder, GIT_ARGS("config", "remote.origin.url"), NULL);
    return regex_first_group("^(?!file:)[^/]{2,}:(?:.*/)?([^/]+)/[^/]+/?$", url);
}

static gboolean is_foreign(const Listing *listing, const char *folder)
{
    g_autofree char *absolute = g_build_filename(listing->root, folder, NULL);
    g_autofree char *theirs = owner_of(absolute);
    g_autofree char *ours = theirs != NULL ? owner_of(listing->root) : NULL;
    return theirs != NULL && (ours == NULL || g_ascii_strcasecmp(ours, theirs) != 0);
}

static void add_repository(Listing *listing, const char *folder)
{
    g_autofree char *git = g_build_filename(listing->root, folder, ".git", NULL);
    if (!g_file_test(git, G_FILE_TEST_EXISTS))
        return;
    if (listing->repositories != NULL && is_foreign(listing, folder))
        g_ptr_array_add(listing->repositories, g_strdup(folder));
    else
        list_folder(listing, folder, TRUE);
}

/* Git lists a folder's files together, so only the last answer is worth keeping. */
typedef struct {
    GString *folder;
    gboolean tracked, searched;
} LastFolder;

static gboolean is_in_searched_folder(const Listing *listing, const char *path, gboolean tracked,
                                      LastFolder *last)
{
    const char *name = path_name(path);
    if (name == path)
        return TRUE;
    gsize length = (gsize)(name - 1 - path);
    if (last->folder->len != length || last->tracked != tracked ||
        memcmp(last->folder->str, path, length) != 0) {
        g_string_append_len(g_string_truncate(last->folder, 0), path, (gssize)length);
        last->tracked = tracked;
        last->searched = is_searched(listing, last->folder->str, tracked);
    }
    return last->searched;
}

/* An entry is "? PATH" if untracked, and otherwise "TAG MODE HASH STAGE\tPATH". A file that is
 * gone is listed twice, the second time with the tag R. */
static void add_git_entry(Listing *listing, const char *folder, const char *entry, LastFolder *last)
{
    gboolean tracked = entry[0] != '?';
    const char *before_path = strchr(entry, tracked ? '\t' : ' ');
    if (before_path == NULL)
        return;
    g_autofree char *path = join(folder, before_path + 1);
    GPtrArray *files = listing->files;
    gboolean repeated = files->len > 0 && strcmp(files->pdata[files->len - 1], path) == 0;
    if (g_str_has_suffix(path, "/") || (tracked && g_str_has_prefix(entry + 2, "160000"))) {
        path[strlen(path) - g_str_has_suffix(path, "/")] = '\0';
        if (is_searched(listing, path, tracked))
            add_repository(listing, path);
    } else if (entry[0] == 'R') {
        if (repeated)
            g_ptr_array_remove_index(files, files->len - 1);
    } else if (!repeated && is_in_searched_folder(listing, path, tracked, last)) {
        /* S marks a file that a sparse checkout may have left out. */
        g_autofree char *absolute = entry[0] == 'S' ? join(listing->root, path) : NULL;
        if (absolute == NULL || g_file_test(absolute, G_FILE_TEST_EXISTS))
            add_file(listing, g_steal_pointer(&path));
    }
}

/* FALSE where git cannot answer, or ignores the whole folder. */
static gboolean list_with_git(Listing *listing, const char *folder, const char *absolute)
{
    g_autoptr(GString) output =
        git_output(absolute,
                   GIT_ARGS("ls-files", "-z", "-t", "--stage", "--cached", "--deleted", "--others",
                            "--exclude-standard", "--exclude=node_modules/"),
                   NULL);
    if (output == NULL || output->len == 0)
        return FALSE;
    g_autoptr(GString) last_folder = g_string_new(NULL);
    LastFolder last = {.folder = last_folder};
    gsize offset = 0;
    for (const char *entry; (entry = git_next_field(output, &offset)) != NULL;)
        add_git_entry(listing, folder, entry, &last);
    return TRUE;
}

typedef struct {
    Listing *listing;
    const char *folder;
    GPtrArray *subfolders;
} Walk;

static bool visit(const char *name, OsFileKind kind, void *data)
{
    Walk *walk = data;
    if (kind == OS_FILE_FOLDER)
        g_ptr_array_add(walk->subfolders, join(walk->folder, name));
    else if (kind != OS_FILE_OTHER)
        add_file(walk->listing, join(walk->folder, name));
    return true;
}

static void list_folder(Listing *listing, const char *folder, gboolean try_git)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, listing->root);
    if (try_git && list_with_git(listing, folder, absolute))
        return;
    g_autoptr(GPtrArray) subfolders = g_ptr_array_new_with_free_func(g_free);
    os_folder_list(absolute, visit, &(Walk){listing, folder, subfolders});
    g_autofree char *prefix = join(folder, "");
    for (guint i = 0; i < subfolders->len && !g_hash_table_contains(listing->marked, prefix); i++) {
        const char *subfolder = subfolders->pdata[i];
        g_autofree char *git = g_build_filename(listing->root, subfolder, ".git", NULL);
        if (is_searched(listing, subfolder, FALSE))
            list_folder(listing, subfolder, g_file_test(git, G_FILE_TEST_EXISTS));
    }
}

static gboolean is_marked(const Listing *listing, const char *path, GString *scratch)
{
    for (const char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        g_string_append_len(g_string_truncate(scratch, 0), path, slash + 1 - path);
        if (g_hash_table_contains(listing->marked, scratch->str))
            return TRUE;
    }
    return FALSE;
}

static void drop_marked(const Listing *listing, GPtrArray *paths)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    guint kept = 0;
    for (guint i = 0; i < paths->len; i++) {
        char *path = g_steal_pointer(&paths->pdata[i]);
        if (is_marked(listing, path, scratch))
            g_free(path);
        else
            paths->pdata[kept++] = path;
    }
    g_ptr_array_set_size(paths, (int)kept);
}

GPtrArray *tree_list_files(const char *root, const Exclusions *exclusions, GPtrArray *repositories)
{
    g_autoptr(GHashTable) marked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Listing listing = {.root = root,
                       .exclusions = exclusions,
                       .files = g_ptr_array_new_with_free_func(g_free),
                       .repositories = repositories,
                       .marked = marked};
    g_autofree char *top = git_find_top(root);
    list_folder(&listing, ".", top != NULL);
    if (g_hash_table_size(marked) > 0) {
        drop_marked(&listing, listing.files);
        if (repositories != NULL)
            drop_marked(&listing, repositories);
    }
    tree_sort_paths(listing.files);
    return listing.files;
}
