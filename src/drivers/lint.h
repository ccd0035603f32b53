/* lint.h: `proctor lint`, from the command line's choices to a result and its verdict. */
#ifndef DRIVERS_LINT_H
#define DRIVERS_LINT_H

#include "config/settings.h"
#include "source/lint/lint.h"

/* Borrowed. Each list ends in NULL, and may be NULL except for `paths`. */
typedef struct {
    SettingsRequest settings;
    char *const *paths;
    char *base;
    gboolean changed;                 /* Against the default branch, unless there is a `base`. */
    char **only, **enable, **disable; /* Codes of rules, which outrank those in the file. */
} LintCall;

/* NULL for a bad command line or configuration. */
LintResult *lint_project(const LintCall *call, GError **error);

#endif
