#include "model/boundary.h"

#include "base/glob.h"

#include <string.h>

const char *const boundary_names[] = {"spawn", "network", "listen", "database", NULL};

static const struct {
    const char *name;
    int port;
    const char *socket;
} databases[] = {
    {"PostgreSQL", 5432, ".s.PGSQL.*"},
    {"PgBouncer", 6432},
    {"MySQL", 3306, "{mysql,mariadb}*.sock"},
    {"MySQL", 33060},
    {"SQL Server", 1433},
    {"Oracle", 1521},
    {"Firebird", 3050},
    {"CockroachDB", 26257},
    {"MongoDB", 27017, "mongodb*.sock"},
    {"Redis", 6379, "{redis,valkey}*.sock"},
    {"Memcached", 11211, "memcached*.sock"},
    {"Cassandra", 9042},
    {"Elasticsearch", 9200},
    {"CouchDB", 5984},
    {"Neo4j", 7687},
};

char *allowance_new(guint boundaries, const char *pattern)
{
    return g_strdup_printf("%x%s", boundaries, pattern);
}

guint allowance_boundaries(const char *entry)
{
    G_STATIC_ASSERT(BOUNDARY_ALL <= 0xf);
    return (guint)g_ascii_xdigit_value(entry[0]);
}

const char *allowance_pattern(const char *entry)
{
    return entry + 1;
}

/* Gives the host, "*" for any. `port` is 0 for any. NULL if it is no address. */
static char *split_address(const char *pattern, guint64 *port)
{
    const char *colon = strrchr(pattern, ':');
    gboolean is_bare_v6 = pattern[0] != '[' && colon != strchr(pattern, ':');
    *port = 0;
    if (g_ascii_string_to_unsigned(pattern, 10, 1, G_MAXUINT16, port, NULL))
        return g_strdup("*");
    gsize length = strlen(pattern);
    if (colon != NULL && !is_bare_v6 && !g_str_has_suffix(pattern, "]")) {
        if (strcmp(colon, ":*") != 0 &&
            !g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXUINT16, port, NULL))
            return NULL;
        length = (gsize)(colon - pattern);
    }
    if (length > 2 && pattern[0] == '[' && pattern[length - 1] == ']')
        return g_ascii_strdown(pattern + 1, (gssize)length - 2);
    return length > 0 ? g_ascii_strdown(pattern, (gssize)length) : g_strdup("*");
}

gboolean address_pattern_is_valid(const char *pattern)
{
    guint64 port;
    g_autofree char *host = split_address(pattern, &port);
    if (host == NULL || g_str_equal(host, "localhost"))
        return host != NULL;
    const char *letters = strchr(host, ':') != NULL ? "0123456789abcdef:.*" : "0123456789.*";
    return host[strspn(host, letters)] == '\0' && strpbrk(host, ".:*") != NULL;
}

gboolean address_pattern_matches(const char *pattern, const OsAddress *address)
{
    guint64 port;
    g_autofree char *host = split_address(pattern, &port);
    if (host == NULL || (port != 0 && port != (guint64)address->port))
        return FALSE;
    return g_str_equal(host, "localhost") ? address->is_loopback : glob_match(host, address->host);
}

char *address_format(const OsAddress *address)
{
    if (address->port == 0)
        return g_strdup(address->host);
    return g_strdup_printf(strchr(address->host, ':') != NULL ? "[%s]:%d" : "%s:%d", address->host,
                           address->port);
}

const char *database_at_port(int port)
{
    for (gsize i = 0; i < G_N_ELEMENTS(databases); i++) {
        if (databases[i].port == port)
            return databases[i].name;
    }
    return NULL;
}

const char *database_at_socket(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(databases); i++) {
        if (databases[i].socket != NULL && glob_match(databases[i].socket, name))
            return databases[i].name;
    }
    return NULL;
}
