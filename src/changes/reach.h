/* reach.h: which files a suite depends on, and which of them it claims. */
#ifndef CHANGES_REACH_H
#define CHANGES_REACH_H

#include "changes/inventory.h"
#include "runners/runner.h"

#include <glib.h>

typedef struct {
    char *glob;         /* From the workspace's top. */
    const char *claims; /* A glob for the names of the files that it claims, or NULL for none. */
    gboolean is_file;   /* Otherwise a folder that it names stands for all below. */
} Rule;

typedef struct {
    RunnerJob job; /* As far as it can be known before the run. */
    const Runner *runner;
    char **env;
    GPtrArray *words;  /* char *: those of its commands, which may name programs and files. */
    GPtrArray *unseen; /* char *: absolute globs, of `inputs` that the inventory omits. */

    /* The rest is whole only after reach_complete(). */
    GArray *rules;          /* Rule */
    GPtrArray *exceptions;  /* char *: globs that its rules do not apply to. */
    gboolean is_everything; /* Nothing says what it reads. */
    char *stray;            /* NULL, or a part of its project that the inventory omits. */
    gboolean is_complete;
} Reach;

/* Borrows `suite`. */
Reach *reach_new(const Suite *suite, const Settings *settings, const Inventory *inventory);
/* Follows the project graph, which reads files. */
void reach_complete(Reach *reach, const Inventory *inventory);
void reach_free(Reach *reach); /* Accepts NULL. */

/* A glob from the project's root as one from the top; absolute if it leads out of the workspace. */
char *reach_glob_from_top(const Inventory *inventory, const char *glob);

#endif
