/* placement.h: one entry of a suite's `files`. Variables in it are expanded when the suite runs. */
#ifndef MODEL_PLACEMENT_H
#define MODEL_PLACEMENT_H

#include <glib.h>

/* Exactly one of `from`, `template`, `find` and `match` is set. Paths start at the project root. */
typedef struct {
    char *to;
    char *from; /* A file or a folder. */
    char *template;
    char *find;
    char *match; /* A regular expression, known to compile. */
    char *replace;
    gboolean keep;
    char *place; /* "proctor.yaml:12:3" */
} Placement;

#endif
