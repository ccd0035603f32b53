/* setting.h: the `coverage:` key of proctor.yaml. */
#ifndef COVERAGE_SETTING_H
#define COVERAGE_SETTING_H

#include <glib.h>

typedef struct {
    char **include, **exclude; /* Globs from the project root, or NULL. A folder's name is one. */
    char *out;                 /* The folder for the outputs, from the project root; or NULL. */
    double min;                /* The least percentage of lines; 0 when it is not set. */
} CoverageSetting;

#endif
