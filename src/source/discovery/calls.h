/* calls.h: the tests of JavaScript and Dart, which calls declare within calls that declare groups.
 */
#ifndef SOURCE_DISCOVERY_CALLS_H
#define SOURCE_DISCOVERY_CALLS_H

#include "source/discovery/search.h"

/* A call that declares a test or a group. */
typedef struct {
    gboolean is_group;
    gboolean holds_tests; /* A test within which more are looked for. */
    SourceRange range;
    guint32 bracket; /* Where its arguments start, which is the place that runners report. */
    TSNode title, body;
    const char *options; /* Text with named arguments, or NULL. */
    SourceTestFlags flags;
} Call;

typedef struct CallReader CallReader;

typedef struct {
    /* Fills `call` if `node` is one. `before` is the named node that was met last. */
    gboolean (*recognise)(const CallReader *reader, TSNode node, TSNode before, Call *call);
    /* Node types, each list ending in NULL. */
    const char *loops[6], *conditions[6], *functions[6];
    const char *separator; /* Between a group's name and what is in it. */
} CallDialect;

struct CallReader {
    const CallDialect *dialect;
    Unit *unit;
    Outline *outline;
    const char *framework;
    const char *file_name; /* With which every name starts. */
    Call of_file;          /* Its flags and options are every test's. */
    guint32 main;          /* Where the function that is run once starts; G_MAXUINT32 with none. */
    gboolean in_test;
    GHashTable *aliases; /* The dialect's: names that the file has given to such calls. */
};

/* Adds the tests in the outline, which is parsed, to the unit. */
void calls_read(CallReader *reader);
/* The file's path from its suite's folder, or else from the closest with a `manifest`. */
const char *calls_file_name(Unit *unit, const char *manifest);

#endif
