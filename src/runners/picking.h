/* picking.h: narrows cases to a selection, for tools that cannot do it exactly themselves. */
#ifndef RUNNERS_PICKING_H
#define RUNNERS_PICKING_H

#include "model/filter.h"
#include "runners/job.h"

/* One of Selection.paths. */
typedef struct {
    char *place;      /* The file or folder. */
    const char *name; /* What follows "::", or NULL. */
} PickedPath;

PickedPath picked_path_parse(const char *path);
void picked_path_clear(PickedPath *path);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PickedPath, picked_path_clear)

/* Keeps the cases whose `file` is under one of `paths` (NULL: all of them). A path that holds the
 * whole suite keeps them all. A relative `file` is matched by its end. */
void picking_keep_paths(const RunnerJob *job, char *const *paths, Report *cases);

/* If the filter is only full names joined by "|", as a rerun's is: those names, borrowed. */
GPtrArray *picking_exact_names(const Filter *filter);

/* A set of copies of `names`. */
GHashTable *picking_name_set(const GPtrArray *names);
/* Makes a step remember the names that it was planned for; uses its `data`. */
void picking_remember(Step *step, const GPtrArray *names);
/* Drops the cases that ran unasked because no pattern could keep them out, unless they failed. */
void picking_drop_unasked(const Step *step, Report *report);

/* A regular expression, in the syntax that all dialects share, for exactly these names. */
char *picking_name_pattern(const GPtrArray *names);

/* Cuts `names` into arrays of borrowed names, each short enough for one command line. */
GPtrArray *picking_batches(const GPtrArray *names);

/* The same seed gives the same order. */
void picking_shuffle(GPtrArray *items, guint32 seed);

#endif
