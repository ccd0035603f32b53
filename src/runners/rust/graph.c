/* The crates that a package is built from, read without Cargo. Any quoted text that leads to a
 * crate counts as a dependency: one too many only runs a suite more often. */
#include "runners/rust/cargo.h"

#include "base/glob.h"
#include "base/regex.h"
#include "base/text.h"
#include "tree/contains.h"
#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

typedef struct {
    GPtrArray *paths;
    GRegex *quoted;
    GHashTable *crates; /* The folders seen. */
    gboolean is_certain;
} Walk;

static void add_crate(Walk *walk, const char *folder);

/* A relative path may start at the file that has it, or at its crate. */
static void add_if_there(Walk *walk, const char *written, const char *folder)
{
    g_autofree char *path = g_canonicalize_filename(written, folder);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        g_ptr_array_add(walk->paths, g_steal_pointer(&path));
}

static void add_quoted(Walk *walk, const char *text, const char *folder)
{
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(walk->quoted, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *written = g_match_info_fetch(match, 1);
        g_autofree char *pattern = g_strconcat(written, "/Cargo.toml", NULL);
        g_autoptr(GPtrArray) found = tree_find(folder, pattern);
        for (guint i = 0; i < found->len; i++) {
            g_autofree char *manifest = g_canonicalize_filename(found->pdata[i], folder);
            g_autofree char *crate = g_path_get_dirname(manifest);
            add_crate(walk, crate);
        }
        /* Also one that is gone, so that a diff which removes it concerns this crate. */
        if (found->len == 0 && g_str_has_prefix(written, ".."))
            g_ptr_array_add(walk->paths, g_canonicalize_filename(written, folder));
    }
}

/* As in #[path = "../x.rs"] and include_str!("../../data"). */
static void add_included(Walk *walk, const char *crate)
{
    g_autoptr(GPtrArray) files = tree_find(crate, "{build.rs,{src,tests,examples}/**/*.rs}");
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *text = tree_read_file(crate, files->pdata[i]);
        g_autofree char *path = g_build_filename(crate, files->pdata[i], NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        walk->is_certain &= text != NULL;
        for (const char *at = text; at != NULL && (at = strstr(at, "\"../")) != NULL; at++) {
            g_autofree char *written = g_strndup(at + 1, strcspn(at + 1, "\"\n"));
            if (written[strspn(written, "./")] == '\0')
                continue;
            add_if_there(walk, written, folder);
            add_if_there(walk, written, crate);
        }
    }
}

/* Of the workspace above, a member has the patches and the dependencies that it mentions. */
static void add_inherited(Walk *walk, const char *member, const char *below)
{
    g_autofree char *folder = g_path_get_dirname(below);
    if (strcmp(folder, below) == 0)
        return;
    g_autofree char *text = tree_read_file(folder, "Cargo.toml");
    if (text == NULL || strstr(text, "[workspace") == NULL) {
        add_inherited(walk, member, folder);
        return;
    }
    g_ptr_array_add(walk->paths, g_build_filename(folder, "Cargo.toml", NULL));
    gboolean patches = strstr(text, "[patch") != NULL || strstr(text, "[replace") != NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_strchug(*line);
        g_autofree char *key = g_strndup(*line, strcspn(*line, " .="));
        if (strstr(*line, "path") != NULL &&
            (patches || g_str_equal(key, "path") || key[0] == '"' || strstr(member, key) != NULL))
            add_quoted(walk, *line, folder);
    }
}

static void add_crate(Walk *walk, const char *folder)
{
    if (!g_hash_table_add(walk->crates, g_strdup(folder)))
        return;
    g_autofree char *text = tree_read_file(folder, "Cargo.toml");
    walk->is_certain &= text != NULL;
    if (text == NULL)
        return;
    g_ptr_array_add(walk->paths, g_strdup(folder));
    add_quoted(walk, text, folder);
    add_included(walk, folder);
    if (strstr(text, "[workspace") == NULL)
        add_inherited(walk, text, folder);
}

static gboolean follow(const RunnerJob *job, GPtrArray *paths)
{
    g_autoptr(GRegex) quoted = regex_new("[\"']([^\"'\\n]+)[\"']", 0, NULL);
    g_autoptr(GHashTable) crates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk walk = {paths, quoted, crates, TRUE};
    add_crate(&walk, job->cwd);
    for (char **word = job->args; *word != NULL; word++) {
        walk.is_certain &= !glob_match("{-p*,--package*,--workspace,--all,--config*}", *word) &&
                           !g_str_has_prefix(*word, "--manifest-path");
    }
    return walk.is_certain && path_below(job->cwd, job->path) != NULL;
}

const ProjectGraph cargo_graph = {follow, "{*.rs,Cargo.toml}",
                                  (const char *const[]){"rustc", "cargo-nextest", "cc", NULL}};
