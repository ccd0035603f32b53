/* reading.h: one coverage report, read by its content, with the names that it gives its files.
 * Opens no file. */
#ifndef COVERAGE_READING_H
#define COVERAGE_READING_H

#include "base/text.h"
#include "coverage/lines.h"

typedef enum {
    NAMES_ARE_PATHS,
    NAMES_ARE_PACKAGES, /* com/shop/Cart.java, below some folder of sources. */
    NAMES_ARE_IMPORTS,  /* A Go module's name, and the path in it. */
} NameKind;

typedef struct {
    CoverageFile *file; /* Its `path` is the name as written. */
    char *module;       /* NULL, or the part of the project that the report puts it in. */
    guint settled;      /* How many lines and branches it had when they were last put in order. */
} ReadFile;

typedef struct {
    GPtrArray *files;   /* ReadFile *, each settled and with a line or branch. */
    GPtrArray *sources; /* char *: folders that relative names may be in. */
    const char *format;
    NameKind names;
    guint stamp;      /* A hash of what tells one run from another, such as a time. */
    const char *note; /* NULL, or what the report leaves unsaid. */
} Reading;

/* NULL, with an error and its `outcome`, unless the report is whole and sound. */
Reading *reading_new(TextSource *source, CoverageOutcome *outcome, GError **error);
void reading_free(Reading *reading); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)

#endif
