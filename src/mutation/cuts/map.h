/* map.h: the cut map, as plain data. docs/cuts.md has the format. */
#ifndef MUTATION_CUTS_MAP_H
#define MUTATION_CUTS_MAP_H

#include "model/filter.h"

#include <glib.h>

/* Has either `anchor` and `neuter`, or `find` and `replace`. */
typedef struct {
    char *file; /* From the project's root, with "/". */
    char *anchor, *neuter;
    char *find, *replace;
    guint line; /* In the map. */
} CutEdit;

typedef struct {
    char *name;
    char *mechanism, *summary; /* May be NULL. */
    GPtrArray *edits;          /* CutEdit *; not empty. */
    guint line;
} Cut;

typedef struct {
    char *name;
    char **cuts;    /* Names of declared cuts; not empty. */
    char *platform; /* May be NULL. */
    char *filter_text;
    Filter *filter;    /* Selects its cases. */
    GPtrArray *scopes; /* Private. */
    guint line;
} CutFixture;

typedef struct {
    char *path; /* From the project's root, if it is inside. */
    GPtrArray *cuts, *fixtures;
    char **must_cover, **lanes; /* May be NULL. */
    guint must_cover_line;
} CutMap;

/* `path` is relative to `root` unless absolute. Errors name file, line and column. */
CutMap *cut_map_read(const char *root, const char *path, GError **error);
void cut_map_free(CutMap *map); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CutMap, cut_map_free)

/* NULL with an error that suggests the nearest name. */
const Cut *cut_map_find(const CutMap *map, const char *name, GError **error);

gboolean cut_fixture_is_asked(const CutFixture *fixture, const char *cut);
/* Whether `caseScopes` leaves a case of this short name to `cut`. */
gboolean cut_fixture_has_in_scope(const CutFixture *fixture, const Cut *cut, const char *name);

#endif
