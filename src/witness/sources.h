/* sources.h: the tests in a project's source, read when first asked for, and which suite each
 * belongs to. Any thread may call these. All that they return is good until sources_free(). */
#ifndef WITNESS_SOURCES_H
#define WITNESS_SOURCES_H

#include "config/settings.h"
#include "source/case_index.h"

typedef struct Sources Sources;

/* Borrows `settings`, and reads nothing yet. */
Sources *sources_new(const Settings *settings);
void sources_free(Sources *sources); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

const Settings *sources_settings(const Sources *sources);

/* The project's files (char *, from the root), with those in the folders of its suites. */
GPtrArray *sources_list_files(const Settings *settings);
/* The caller frees the array: those files whose name `pattern` matches. */
GPtrArray *sources_files_named(Sources *sources, const char *pattern);

/* At least the tests in `scope`, a file or folder from the root. */
const Discovery *sources_read(Sources *sources, const char *scope);
/* An index of those. */
const CaseIndex *sources_index(Sources *sources, const char *scope);
/* An index of the tests that `file` shows with no other source file: far quicker, and not whole. */
const CaseIndex *sources_glance(Sources *sources, const char *file);

/* The file or folder, from the root, that holds the source of the suite's tests; NULL if that is
 * outside the project. */
char *suite_ground(const Suite *suite, const char *root);
/* Whether its `path` is a built file, which says nothing of where its source is. */
gboolean suite_is_built_apart(const Suite *suite);

/* Whether `test` is known to be the suite's, before any filter. A plain command has none. */
gboolean suite_claims(const Suite *suite, const SourceTest *test);
/* The SourceTest * that the suite claims, before any filter; the caller frees the array. A plain
 * command is given all in its ground, and an assembly with none of its own those of no suite:
 * `*is_guess` then says so. */
GPtrArray *sources_of_suite(Sources *sources, const Suite *suite, gboolean *is_guess);

#endif
