/* boundary.h: what a suite's tests may be forbidden to do, and the exceptions to that. */
#ifndef MODEL_BOUNDARY_H
#define MODEL_BOUNDARY_H

#include "os/watch.h"

#include <glib.h>

typedef enum {
    BOUNDARY_SPAWN,
    BOUNDARY_NETWORK,
    BOUNDARY_LISTEN,
    BOUNDARY_DATABASE,
    BOUNDARY_COUNT,
} Boundary;

/* A set of boundaries, such as Suite.forbid, is a guint of these. */
#define BOUNDARY_BIT(boundary) (1U << (boundary))
#define BOUNDARY_ALL (BOUNDARY_BIT(BOUNDARY_COUNT) - 1)

/* In the order of Boundary, ending in NULL. */
extern const char *const boundary_names[];

/* An entry of Suite.allow is a pattern and the set of boundaries that it opens. */
char *allowance_new(guint boundaries, const char *pattern);
guint allowance_boundaries(const char *entry);
const char *allowance_pattern(const char *entry);

/* A pattern is HOST, HOST:PORT or PORT. HOST is "localhost", or numbers with wildcards. */
gboolean address_pattern_is_valid(const char *pattern);
gboolean address_pattern_matches(const char *pattern, const OsAddress *address);
/* As a pattern would have it: "127.0.0.1:80", "[::1]:80", or the host alone for port 0. */
char *address_format(const OsAddress *address);

/* NULL, or the database server that usually has this port, or this Unix socket. */
const char *database_at_port(int port);
const char *database_at_socket(const char *name);

#endif
