/* discover.h: the tests that source files define, found with no build.
 *
 * Names are those that the framework's runner reports, so a filter means the same here as in a
 * run. Prints nothing, keeps nothing between calls, and uses all cores. */
#ifndef SOURCE_DISCOVER_H
#define SOURCE_DISCOVER_H

#include "model/filter.h"
#include "model/suite.h"
#include "source/parse.h"

typedef enum {
    /* It runs once for each set of arguments or each type, under names that build on this one. */
    TEST_PARAMETERISED = 1 << 0,
    /* Its name is computed when it runs, so `name` is only the source's spelling. */
    TEST_NAME_GENERATED = 1 << 1,
    TEST_SKIPPED = 1 << 2,     /* Always, by a mark on itself or on a group around it. */
    TEST_FOCUSED = 1 << 3,     /* `.only` and its like, on itself or on a group around it. */
    TEST_INHERITED = 1 << 4,   /* Defined in a base class: `file` and the ranges are the base's. */
    TEST_CONDITIONAL = 1 << 5, /* Under an #if, a build tag or an `if`, so it may not exist. */
    TEST_EXPLICIT = 1 << 6,    /* Runs only when asked for. */
    TEST_SHADOWED = 1 << 7,    /* A later definition of the same name replaces it. */
} SourceTestFlags;

/* One test method. Its strings are valid UTF-8, and belong to the Discovery. */
typedef struct {
    const char *name;       /* In full. */
    const char *short_name; /* Its last part. */
    const char *fixture;    /* The class or group in full, or NULL. */
    /* nunit, xunit, mstest, unity, pytest, unittest, go, rust, junit, testng, jest, vitest, mocha,
     * node, dart, gtest, catch2 or glib. */
    const char *framework;
    const Language *language;
    const char *const *categories; /* Ends in NULL, and is never NULL. */
    const char *const *traits;     /* The same, of "name=value". */
    SourceTestFlags flags;
    /* The closest suites whose runner would run it, before their filters. Ends in NULL. */
    const Suite *const *suites;

    const char *file; /* Relative to the root. */
    /* The file that makes it a test: for an inherited one the derived class's, otherwise `file`. */
    const char *home;
    guint line; /* Of its name, from 1. */
    guint first_line, end_line;
    SourceRange definition; /* With its attributes or decorators. See syntax_at(). */
    SourceRange body;       /* The block, expression or function that runs; empty if it has none. */

    const char *skip_reason;   /* NULL if it is not skipped, or gives no reason. */
    guint mark_line;           /* Of the mark that skips or focuses it, if that is in `file`. */
    const char *not_collected; /* Why its framework passes over it; only in `uncollected`. */
} SourceTest;

/* A file that may hold tests which are missing from the list. */
typedef struct {
    const char *file;
    guint line; /* Of its first syntax error; 0 if it was not read at all. */
    const char *message;
} SourceProblem;

typedef struct {
    GPtrArray *tests; /* SourceTest *, by `home` and then as they are defined. */
    /* SourceTest *: written as tests, but shadowed or with a reason in `not_collected`. */
    GPtrArray *uncollected;
    GArray *problems; /* SourceProblem */
    guint files_parsed;
    GPtrArray *memory; /* Private. */
} Discovery;

/* `files` (char *, relative to `root`) are all of the project's, as tree_list_files() gives them:
 * base classes, constants and settings are looked for there. `scope` (ending in NULL) names the
 * files and folders whose tests are wanted; NULL is all. */
Discovery *discover_tests(const char *root, const GPtrArray *files, const char *const *scope);
/* The same, but `suites` (Suite *, all of the project's, which must outlive the result) settle the
 * names that depend on how tests are run, such as Python's. Without them, project files do. */
Discovery *discover_for_suites(const char *root, const GPtrArray *files, const char *const *scope,
                               const GPtrArray *suites);
void discovery_free(Discovery *discovery); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Discovery, discovery_free)

/* A NULL filter matches every test. */
gboolean source_test_matches(const SourceTest *test, const Filter *filter);

#endif
