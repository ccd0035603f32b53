/* manifest.h: plan.json, the whole run as a shard saw it. All shards of one run write the same
 * bytes. It holds what the judge needs, so `merge` needs neither the build nor the settings. */
#ifndef SHARDS_MANIFEST_H
#define SHARDS_MANIFEST_H

#include "engine/options.h"
#include "plan/deal.h"

#include <glib.h>

typedef struct {
    const Settings *settings;
    const Plan *plan; /* Before it is narrowed. */
    const Deal *deal;
    const RunOptions *options;
    gboolean is_full, excludes_projects;
    gboolean only_changed;
    const char *base; /* May be NULL. */
} ManifestSource;

char *manifest_format(const ManifestSource *source);

typedef struct {
    gboolean is_narrowed;
    GArray *shards; /* The numbers (guint) of those that answer for it: several if divided. */
    gboolean is_divided;
} Allotment;

typedef struct {
    /* Of these two, only what judging and history look at is filled in. They may be taken. */
    Settings *settings;
    Plan *plan;
    GArray *allotments; /* Allotment, as in the plan. */
    guint shard_count;
    gboolean is_full, excludes_projects, with_coverage;
    gboolean lacks_covered_suites; /* Some that a full run would measure are not planned. */
} Manifest;

/* For the project at `root`. A file that cannot be read, or a NULL `path`, gives a manifest of no
 * shards and no suites. */
Manifest *manifest_read(const char *path, const char *root);
void manifest_free(Manifest *manifest); /* Accepts NULL. */

/* The first thing in which the manifest at `path` differs from that at `usual_path`. */
char *manifest_difference(const char *path, const char *usual_path);

#endif
