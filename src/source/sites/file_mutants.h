/* file_mutants.h: the mutants of one file. Threads may each work on their own. */
#ifndef SOURCE_SITES_FILE_MUTANTS_H
#define SOURCE_SITES_FILE_MUTANTS_H

#include "model/mutant.h"
#include "source/parse.h"
#include "tree/changed_lines.h"

typedef struct {
    const ChangedFile *changed; /* NULL: every line. */
    /* NULL, or the tests (SourceTest *) whose set-up statements are wanted instead. */
    const GPtrArray *tests;
    gboolean even_test_code;
} FileScope;

/* Adds the file, its mutants and its findings to `result`. `source` is parsed. Returns the first
 * line in scope that has a syntax error, or 0. */
guint file_mutants_find(const SourceFile *source, const FileScope *scope, MutationResult *result);

#endif
