/* check.h: what would stop a project's suites from starting, found without running anything. */
#ifndef DRIVERS_CHECK_H
#define DRIVERS_CHECK_H

#include "config/settings.h"

#include <glib.h>

typedef struct {
    char *suite; /* The first that has it; NULL if it is no suite's. */
    GError *error;
} CheckRemark;

typedef struct {
    Settings *settings;  /* NULL if they do not load. */
    GPtrArray *problems; /* CheckRemark *, each cause once. */
    /* The same, for what a build or a setup may yet put right, or stops no usual run. */
    GPtrArray *notes;
} CheckResult;

CheckResult *check_project(const SettingsRequest *request);
/* Takes `error`. */
void check_add_problem(CheckResult *result, GError *error);
void check_result_free(CheckResult *result); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CheckResult, check_result_free)

#endif
