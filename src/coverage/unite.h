/* unite.h: tells which names are one file under different roots, when the project is not here to
 * say. In doubt they stay two, since uniting two files would overstate what is covered. */
#ifndef COVERAGE_UNITE_H
#define COVERAGE_UNITE_H

#include "coverage/coverage.h"

typedef struct MergedFile {
    CoverageFile *file;
    GArray *reports;     /* guint: those that name it. NULL for a file that was found. */
    gsize source_length; /* Of the start of its name that a report calls a root of sources. */
    struct MergedFile *absorbed_by;
} MergedFile;

/* `files` (MergedFile *) were not found, and are put in another order. */
void unite_files(GPtrArray *files, guint report_count);

#endif
