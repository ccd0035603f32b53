/* bounds.h: which paths a workspace is made of. Every path and pattern here is absolute. */
#ifndef WORKSPACE_BOUNDS_H
#define WORKSPACE_BOUNDS_H

#include "base/glob.h"
#include "tree/exclusions.h"
#include "workspace/entry.h"

#include <glib.h>

/* A pattern that matches a folder covers all below it. */
typedef struct {
    GPtrArray *texts; /* char * */
    GPtrArray *globs; /* Glob * */
} Patterns;

/* `pattern` is relative to the folder `base`, unless it is absolute. */
void patterns_add(Patterns *patterns, const char *base, const char *pattern);
void patterns_add_all(Patterns *patterns, const char *base, char *const *list); /* Accepts NULL. */
void patterns_add_path(Patterns *patterns, const char *path);
void patterns_clear(Patterns *patterns);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Patterns, patterns_clear)

guint patterns_count(const Patterns *patterns);
/* Whether `path` itself matches. */
gboolean patterns_match(const Patterns *patterns, const char *path);
/* Whether it does, or a folder above it. */
gboolean patterns_cover(const Patterns *patterns, const char *path);
/* Whether something below `folder` could match. */
gboolean patterns_reach(const Patterns *patterns, const char *folder);

typedef struct {
    char *top;       /* With no link in it. */
    Patterns exempt; /* Never watched and never put back. */
    Patterns caches; /* What test tools write: exempt, unless tracked or there before. */
    Patterns only;   /* If there are any, the workspace is these files, and git is not asked. */
    Exclusions exclusions; /* A folder with a marker is exempt, */
    char *root;            /* unless it is or holds this one, the project's. May be NULL. */
} Bounds;

/* Starts with proctor's state folder exempt, and the caches of Python. */
Bounds *bounds_new(const char *top);
Bounds *bounds_copy(const Bounds *bounds);
void bounds_free(Bounds *bounds); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bounds, bounds_free)

/* `globs` ends in NULL, or is NULL. Each applies at any depth. */
void bounds_add_caches(Bounds *bounds, const char *const *globs);
gboolean bounds_is_cache(const Bounds *bounds, const char *path);

/* Whether the folder at `path`, whose children are listed, is exempt because of a marker. */
gboolean bounds_is_marked(const Bounds *bounds, const Entry *folder, const char *path);

/* Fails if `folder`, a part of proctor's state, lies where the tests could delete it. */
gboolean bounds_check_outside(const Bounds *bounds, const char *folder, GError **error);

/* The top of the workspace of the project at `root`: that of its repository, or `root` itself. A
 * repository that tracks nothing under `root`, such as one of dotfiles in the home folder, is not
 * the project's. `in_git` may be NULL. */
char *bounds_find_top(const char *root, gboolean *in_git);

#endif
