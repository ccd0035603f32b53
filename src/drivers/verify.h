/* verify.h: judges reports that something other than proctor produced. Writes no bundle. */
#ifndef DRIVERS_VERIFY_H
#define DRIVERS_VERIFY_H

#include "model/result.h"

#include <glib.h>

/* Text is NULL when not given. Lists end in NULL. */
typedef struct {
    char *const *files; /* At least one. */
    const char *format;
    const char *runner;
    const char *log;
    const char *source; /* The project that the reports must be about. */
    char *const *fail_on_log;
    const char *since; /* A file, a date and time, seconds since 1970, or a duration before now. */
    guint min_tests;   /* For all the files together. */
    Policy policy;
    char *const *outputs; /* FORMAT=PATH, known to be well-formed. */
} VerifyRequest;

/* Each file is a suite. NULL and an error mean bad input, such as a missing file. */
RunResult *verify_reports(const VerifyRequest *request, GError **error);

#endif
