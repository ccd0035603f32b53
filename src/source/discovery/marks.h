/* marks.h: attributes, annotations and decorators, as they are written. */
#ifndef SOURCE_DISCOVERY_MARKS_H
#define SOURCE_DISCOVERY_MARKS_H

#include "source/discovery/search.h"

typedef struct Mark {
    struct Mark *next;
    const char *name;      /* Dotted, without type arguments. */
    const char *arguments; /* What stands between its brackets; NULL if it has none. */
    Unit *unit;
    guint line;
    gconstpointer owner; /* The finder's: the scope in which its names are looked up. */
} Mark;

/* Reads `name` or `name(arguments)` from a range of the outline, and puts it last in `*list`. */
Mark *mark_read(Unit *unit, Outline *outline, SourceRange range, Mark **list);
/* The dotted name that a range of the outline starts with. */
const char *mark_read_name(Unit *unit, const Outline *outline, SourceRange range);
/* Flags a test as skipped, for `reason` if that is not NULL or empty. */
void mark_skips(const Mark *mark, const char *reason, Unit *home, SourceTest *test);

#endif
