/* lines.h: the lines and branches of one source file, and the one way in which two sets of them
 * become one. Merging is commutative and associative.
 *
 * Branches with an identity are united. Of those that are only counted, the largest count stands:
 * two reports of "1 of 2" may mean the same branch. */
#ifndef COVERAGE_LINES_H
#define COVERAGE_LINES_H

#include "coverage/coverage.h"

#define MOST_HITS ((guint64)G_MAXINT64)

enum {
    /* In the LCOV that proctor writes, the block of branches that were only counted. The covered
     * ones come first. */
    COUNTED_BLOCK = 999999,
};

/* What a line's hits become when it is given again. */
typedef enum {
    REPEATS_ADD,    /* Each is another execution. */
    REPEATS_RETELL, /* Each tells of the same ones, so the largest stands. */
} Repeats;

CoverageFile *coverage_file_new(const char *path);
void coverage_file_free(gpointer file);

/* Puts lines and branches in order, each once. */
void coverage_file_settle(CoverageFile *file, Repeats repeats);
/* Both are settled, and `file` stays so. `other` is left empty. */
void coverage_file_absorb(CoverageFile *file, CoverageFile *other);
/* Counts the branches into their lines, and sets `totals`. */
void coverage_file_total(CoverageFile *file);

/* The branches of line `number`, which start at or after `*next`; that moves past them. */
const CoverageBranch *coverage_file_branches(const CoverageFile *file, guint32 number, guint *next,
                                             CoverageCount *count);

static inline const CoverageLine *coverage_line(const CoverageFile *file, guint index)
{
    return &g_array_index(file->lines, CoverageLine, index);
}

/* A label is a number below 2^31, or stands for any other text. */
guint32 coverage_label(const char *text);
void coverage_append_label(GString *out, guint32 label);

#endif
