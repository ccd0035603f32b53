/* claims.h: which of the detected test projects a declared suite runs, as far as that shows
 * without running anything. */
#ifndef DRIVERS_CLAIMS_H
#define DRIVERS_CLAIMS_H

#include "model/suite.h"

#include <glib.h>

typedef struct {
    const char *tool;   /* Its runner, */
    gboolean is_script; /* or the program that starts its `test` script. */
    char *path;         /* Absolute: its project file, or else its folder. */
    char *folder;       /* Absolute. */
    gboolean is_claimed;
    GPtrArray *whole; /* The Suite * (borrowed) that name exactly this project. */
} TestProject;

typedef struct Claims Claims;

/* `detected` holds Suite *, and is borrowed. */
Claims *claims_new(const char *root, const GPtrArray *detected);
void claims_free(Claims *claims);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Claims, claims_free)

const GPtrArray *claims_projects(const Claims *claims); /* TestProject * */

void claims_add_suite(Claims *claims, const Suite *suite);
/* For a suite whose path depends on a parameter that may be any text, `value` for now. */
void claims_add_any_value(Claims *claims, const Suite *suite, const char *value);

#endif
