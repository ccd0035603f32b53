#include "workspace/bounds.h"

#include "base/diag.h"
#include "base/state_folder.h"
#include "tree/git.h"
#include "workspace/paths.h"

#include <string.h>

/* Takes `text`. */
static void keep_pattern(Patterns *patterns, char *text)
{
    if (patterns->texts == NULL) {
        patterns->texts = g_ptr_array_new_with_free_func(g_free);
        patterns->globs = g_ptr_array_new_with_free_func((GDestroyNotify)glob_free);
    }
    if (g_ptr_array_find_with_equal_func(patterns->texts, text, g_str_equal, NULL)) {
        g_free(text);
        return;
    }
    g_ptr_array_add(patterns->texts, text);
    g_ptr_array_add(patterns->globs, glob_new(text));
}

void patterns_add(Patterns *patterns, const char *base, const char *pattern)
{
    g_autofree char *plain_base = glob_escape(base);
    char *text = g_canonicalize_filename(pattern, plain_base);
    if (g_str_has_suffix(text, "/**"))
        text[strlen(text) - strlen("/**")] = '\0';
    keep_pattern(patterns, text);
}

void patterns_add_all(Patterns *patterns, const char *base, char *const *list)
{
    for (; list != NULL && *list != NULL; list++)
        patterns_add(patterns, base, *list);
}

void patterns_add_path(Patterns *patterns, const char *path)
{
    g_autofree char *real = path_resolve(path);
    keep_pattern(patterns, glob_escape(real));
}

void patterns_clear(Patterns *patterns)
{
    g_clear_pointer(&patterns->texts, g_ptr_array_unref);
    g_clear_pointer(&patterns->globs, g_ptr_array_unref);
}

guint patterns_count(const Patterns *patterns)
{
    return patterns->texts != NULL ? patterns->texts->len : 0;
}

static gboolean any_glob(const Patterns *patterns, gboolean (*test)(const Glob *, const char *),
                         const char *path)
{
    for (guint i = 0; i < patterns_count(patterns); i++) {
        if (test(patterns->globs->pdata[i], path))
            return TRUE;
    }
    return FALSE;
}

gboolean patterns_match(const Patterns *patterns, const char *path)
{
    return any_glob(patterns, glob_accepts, path);
}

gboolean patterns_reach(const Patterns *patterns, const char *folder)
{
    return any_glob(patterns, glob_reaches, folder);
}

gboolean patterns_cover(const Patterns *patterns, const char *path)
{
    g_autofree char *part = g_strdup(path);
    for (char *end = part + strlen(part); end != NULL && end != part; end = strrchr(part, '/')) {
        *end = '\0';
        if (patterns_match(patterns, part))
            return TRUE;
    }
    return FALSE;
}

static void patterns_copy(Patterns *into, const Patterns *from)
{
    for (guint i = 0; i < patterns_count(from); i++)
        keep_pattern(into, g_strdup(from->texts->pdata[i]));
}

Bounds *bounds_new(const char *top)
{
    /* Python writes these under any runner, and under plain commands too. */
    static const char *const always_cached[] = {"{__pycache__,.pytest_cache}", NULL};
    Bounds *bounds = g_new0(Bounds, 1);
    bounds->top = g_strdup(top);
    g_autofree char *state = state_folder_path(NULL);
    g_autofree char *real_state = path_resolve(state);
    if (path_below(top, real_state) != NULL)
        patterns_add_path(&bounds->exempt, real_state);
    bounds_add_caches(bounds, always_cached);
    return bounds;
}

Bounds *bounds_copy(const Bounds *bounds)
{
    Bounds *copy = g_new0(Bounds, 1);
    copy->top = g_strdup(bounds->top);
    copy->root = g_strdup(bounds->root);
    copy->exclusions.markers = g_strdupv(bounds->exclusions.markers);
    patterns_copy(&copy->exempt, &bounds->exempt);
    patterns_copy(&copy->caches, &bounds->caches);
    patterns_copy(&copy->only, &bounds->only);
    return copy;
}

void bounds_free(Bounds *bounds)
{
    if (bounds == NULL)
        return;
    g_free(bounds->top);
    patterns_clear(&bounds->exempt);
    patterns_clear(&bounds->caches);
    patterns_clear(&bounds->only);
    exclusions_clear(&bounds->exclusions);
    g_free(bounds->root);
    g_free(bounds);
}

void bounds_add_caches(Bounds *bounds, const char *const *globs)
{
    for (; globs != NULL && *globs != NULL; globs++) {
        g_autofree char *anywhere = g_strconcat("**/", *globs, NULL);
        if (strchr(*globs, '/') != NULL)
            patterns_add(&bounds->caches, bounds->top, anywhere);
        else
            patterns_add(&bounds->caches, "/", *globs);
    }
}

/* A bare name is kept as "/NAME", and matched with the last part of the path, which is quick. */
gboolean bounds_is_cache(const Bounds *bounds, const char *path)
{
    return patterns_match(&bounds->caches, strrchr(path, '/')) ||
           patterns_match(&bounds->caches, path);
}

gboolean bounds_is_marked(const Bounds *bounds, const Entry *folder, const char *path)
{
    for (guint32 i = 0; i < folder->child_count; i++) {
        if (exclusions_is_marker(&bounds->exclusions, folder->children[i].name))
            return path_below(path, bounds->root != NULL ? bounds->root : bounds->top) == NULL;
    }
    return FALSE;
}

gboolean bounds_check_outside(const Bounds *bounds, const char *folder, GError **error)
{
    g_autofree char *real = path_resolve(folder);
    if (path_below(bounds->top, real) == NULL)
        return TRUE;
    diag_set(error, "proctor's state folder is inside the workspace, where tests can delete it");
    diag_at(error, "%s", real);
    return diag_next(error, "set PROCTOR_HOME to a folder outside %s", bounds->top);
}

/* When git cannot say, the repository counts, so that the survey reports the failure. */
static gboolean tracks_anything_in(const char *folder)
{
    g_autoptr(GString) names = git_output(folder, GIT_ARGS("ls-files", "-z", "--", "."), NULL);
    return names == NULL || names->len > 0;
}

char *bounds_find_top(const char *root, gboolean *in_git)
{
    g_autofree char *real = path_resolve(root);
    g_autofree char *top = git_find_top(real);
    gboolean found = top != NULL && (strcmp(top, real) == 0 || tracks_anything_in(real));
    if (in_git != NULL)
        *in_git = found;
    return found ? g_steal_pointer(&top) : g_steal_pointer(&real);
}
