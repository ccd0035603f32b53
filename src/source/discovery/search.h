/* search.h: what the finders of all languages share: the project's files, and a unit for each
 * source file, which holds what was found there. A thread may work on a unit of its own. */
#ifndef SOURCE_DISCOVERY_SEARCH_H
#define SOURCE_DISCOVERY_SEARCH_H

#include "source/discover.h"
#include "source/discovery/outline.h"

typedef struct Search Search;

typedef struct {
    const Search *search;
    const char *path;
    const Language *language;
    const struct Finder *finder;
    gboolean in_scope;
    gboolean was_read;
    gpointer facts;   /* The finder's own. */
    GPtrArray *tests; /* SourceTest *, collected or not; NULL while there are none. */
    SourceProblem problem;
    const Suite *const *suites;
    GSList *blocks, *tables;
    gsize room; /* Left in the first block. */
} Unit;

typedef struct Finder {
    /* Adds the tests of those `units` (Unit *) that are in scope. */
    void (*find)(const Search *search, const GPtrArray *units);
    const char *runners[5]; /* Those that run such tests. */
    gboolean built_apart;   /* A suite's folder need not hold its sources. */
} Finder;

struct Search {
    const char *root;
    const char *const *scope;
    const GPtrArray *paths;
    GHashTable *files; /* Each path, to its Unit * or NULL. */
    GHashTable *homes; /* A file or folder, to the suites (GPtrArray) that run what is in it. */
};

void find_c_tests(const Search *search, const GPtrArray *units);
void find_csharp_tests(const Search *search, const GPtrArray *units);
void find_dart_tests(const Search *search, const GPtrArray *units);
void find_go_tests(const Search *search, const GPtrArray *units);
void find_java_tests(const Search *search, const GPtrArray *units);
void find_javascript_tests(const Search *search, const GPtrArray *units);
void find_python_tests(const Search *search, const GPtrArray *units);
void find_rust_tests(const Search *search, const GPtrArray *units);

/* Calls `work` for each unit, on all cores. */
void search_each(const GPtrArray *units, void (*work)(Unit *unit, gpointer data), gpointer data);
/* Adds `item` to the GPtrArray that `table` has for `key`, which is borrowed. */
void search_file_under(GHashTable *table, const char *key, gpointer item);
/* Folders are relative to the root, which is ".". */
char *search_join(const char *folder, const char *name);
/* The closest folder above `path` that has a file called `name`, or NULL. */
char *search_folder_with(const Search *search, const char *path, const char *name);
/* NULL if it cannot be read. */
char *search_read(const Search *search, const char *folder, const char *name);
/* The folder in which a suite runs. */
char *search_suite_folder(const Search *search, const Suite *suite);
void search_add_suites(Search *search, const GPtrArray *suites);

/* The closest suites that run the file's tests, ending in NULL. */
const Suite *const *unit_suites(Unit *unit);

/* Zeroed memory and valid UTF-8 that last as long as the unit. */
gpointer unit_alloc(Unit *unit, gsize size);
#define unit_new(unit, Type) ((Type *)unit_alloc(unit, sizeof(Type)))
const char *unit_text(Unit *unit, const char *text, gssize length); /* NULL gives NULL. */
const char *unit_join(Unit *unit, const char *first, const char *separator, const char *last);
const char *unit_node_text(Unit *unit, const Outline *outline, TSNode node);
/* The char * in `texts`, each once, and then NULL. */
const char *const *unit_list(Unit *unit, const GPtrArray *texts);
GHashTable *unit_table(Unit *unit); /* From borrowed texts. */
void unit_free(Unit *unit);

/* These record a failure, or a syntax error, as the unit's problem. */
SourceFile *unit_read(Unit *unit);
gboolean unit_parse(Unit *unit, Outline *outline);
void unit_note_problem(Unit *unit, guint line, const char *message);
void unit_note_breaks(Unit *unit, Outline *outline);

/* A test with its language, file and lines set. The ranges are in the outline. */
SourceTest unit_place(Unit *unit, Outline *outline, SourceRange definition, guint32 name,
                      SourceRange body);
/* Adds a copy, whose home is this unit. */
SourceTest *unit_add(Unit *unit, const SourceTest *test);

#endif
