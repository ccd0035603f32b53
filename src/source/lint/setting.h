/* setting.h: the `lint` key of proctor.yaml. */
#ifndef SOURCE_LINT_SETTING_H
#define SOURCE_LINT_SETTING_H

/* Each list ends in NULL, and may be NULL. */
typedef struct {
    char **enable, **disable; /* Codes of rules, known to exist. */
    char **assertions;        /* Globs of the names of calls that count as assertions. */
    char **exclude;           /* Globs of files whose tests are left out. */
} LintSetting;

#endif
