#include "engine/guards/crossing.h"

#include "base/glob.h"
#include "runners/machinery.h"
#include "tree/path.h"

#include <string.h>

#define FORK_PATTERN "fork"

enum {
    DNS_PORT = 53,
    LONGEST_DETAIL = 300,
};

/* Each table is keyed by OsActor.id. */
struct Border {
    const BoundaryRules *rules;
    GHashTable *workers;
    GHashTable *servers, *clients; /* See machinery_serves_workers(). */
    GHashTable *free_to_spawn;     /* Allowed programs, and helpers. */
    GHashTable *bare_forks;        /* To the program that forked. */
};

void crossing_free(Crossing *crossing)
{
    if (crossing == NULL)
        return;
    g_free(crossing->deed);
    g_free(crossing->pattern);
    g_free(crossing->detail);
    g_free(crossing);
}

/* Takes `deed`. */
static Crossing *crossing_new(Boundary boundary, char *deed, const char *pattern, const char *label,
                              const char *words)
{
    g_autofree char *detail = g_strdup_printf("%s: %.*s", label, LONGEST_DETAIL, words);
    g_autofree char *given = deed;
    Crossing crossing = {boundary, g_utf8_make_valid(given, -1), g_utf8_make_valid(pattern, -1),
                         g_utf8_make_valid(detail, -1)};
    return g_memdup2(&crossing, sizeof crossing);
}

static GHashTable *process_table_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
}

/* Takes `value`. Returns whether the process is new there. */
static gboolean remember(GHashTable *table, const OsActor *process, char *value)
{
    return g_hash_table_insert(table, g_memdup2(&process->id, sizeof process->id), value);
}

Border *border_new(const BoundaryRules *rules)
{
    Border border = {rules,
                     process_table_new(),
                     process_table_new(),
                     process_table_new(),
                     process_table_new(),
                     process_table_new()};
    return g_memdup2(&border, sizeof border);
}

static const OsActor *actor_of(const OsAttempt *attempt)
{
    return &attempt->lineage[attempt->lineage_length - 1];
}

/* The role of the process that acts. `is_child` tells whether a test is above it. */
static Role role_in(const Border *border, const OsAttempt *attempt, gboolean *is_child)
{
    Role role = ROLE_LAUNCHER;
    gsize seen = 0;
    while (seen < attempt->lineage_length && role != ROLE_TEST && role != ROLE_COMPILER)
        role = machinery_role_above_tests(border->rules->runner, &attempt->lineage[seen++]);
    *is_child = role == ROLE_TEST && seen < attempt->lineage_length;
    return role;
}

/* A pattern with no slash is for the name alone. */
static gboolean path_matches(const BoundaryRules *rules, const char *pattern, const char *path)
{
    if (strchr(pattern, '/') == NULL)
        return glob_match(pattern, path_name(path));
    g_autofree char *root = glob_escape(rules->root);
    g_autofree char *whole = g_canonicalize_filename(pattern, root);
    return glob_match(whole, path);
}

/* One of `path` and `address` is given. */
static gboolean is_allowed(const BoundaryRules *rules, guint boundaries, const char *path,
                           const OsAddress *address)
{
    for (char **entry = rules->allow; *entry != NULL; entry++) {
        const char *pattern = allowance_pattern(*entry);
        if ((allowance_boundaries(*entry) & boundaries) != 0 &&
            (path != NULL ? path_matches(rules, pattern, path)
                          : address_pattern_matches(pattern, address)))
            return TRUE;
    }
    return FALSE;
}

static gboolean may_spawn(const Border *border, const OsAttempt *attempt)
{
    for (gsize i = 0; i < attempt->lineage_length; i++) {
        if (g_hash_table_contains(border->free_to_spawn, &attempt->lineage[i].id))
            return TRUE;
    }
    return g_hash_table_contains(border->workers, &actor_of(attempt)->id);
}

static Crossing *check_spawn(Border *border, const OsAttempt *attempt)
{
    const OsActor *actor = actor_of(attempt);
    if (may_spawn(border, attempt))
        return NULL;
    if (attempt->kind == OS_ATTEMPT_FORK) {
        remember(border->bare_forks, actor, g_strdup(actor->words));
        return NULL;
    }
    g_hash_table_remove(border->bare_forks, &actor->id);
    if (attempt->path == NULL)
        return NULL;

    g_autofree char *path = g_canonicalize_filename(attempt->path, "/");
    const char *name = path_name(path);
    Role role = machinery_role_below_tests(name, attempt->words);
    if (role == ROLE_TEST && !is_allowed(border->rules, BOUNDARY_BIT(BOUNDARY_SPAWN), path, NULL))
        return crossing_new(BOUNDARY_SPAWN, g_strconcat("start ", name, NULL), name, "command",
                            attempt->words);
    remember(role == ROLE_WORKER ? border->workers : border->free_to_spawn, actor, NULL);
    return NULL;
}

static Crossing *check_connection(const BoundaryRules *rules, const OsAttempt *attempt)
{
    const OsAddress *address = &attempt->address;
    const char *database = database_at_port(address->port);
    guint concerned =
        BOUNDARY_BIT(BOUNDARY_NETWORK) | (database != NULL ? BOUNDARY_BIT(BOUNDARY_DATABASE) : 0);
    guint crossed = concerned & rules->forbidden;
    /* To allow a database's address is to allow the way there, but not the other way round. */
    gboolean is_database = (crossed & BOUNDARY_BIT(BOUNDARY_DATABASE)) != 0;
    if (crossed == 0 ||
        is_allowed(rules, is_database ? BOUNDARY_BIT(BOUNDARY_DATABASE) : concerned, NULL,
                   address) ||
        machinery_owns_connection(actor_of(attempt), address))
        return NULL;
    g_autofree char *where = address_format(address);
    char *deed = database != NULL
                     ? g_strdup_printf("connect to %s, the port of %s", where, database)
                 : address->port == DNS_PORT ? g_strconcat("look up a host's name at ", where, NULL)
                                             : g_strconcat("connect to ", where, NULL);
    return crossing_new(is_database ? BOUNDARY_DATABASE : BOUNDARY_NETWORK, deed, where, "process",
                        actor_of(attempt)->words);
}

static gboolean joins_its_tool(Border *border, const OsAttempt *attempt)
{
    const OsActor *actor = actor_of(attempt);
    return attempt->address.is_loopback && attempt->lineage_length > 1 &&
           g_hash_table_contains(border->servers, &actor[-1].id) &&
           machinery_role_below_tests(actor->program, actor->words) == ROLE_WORKER &&
           remember(border->clients, actor, NULL);
}

static Crossing *check_listen(Border *border, const OsAttempt *attempt)
{
    const BoundaryRules *rules = border->rules;
    if (machinery_serves_workers(actor_of(attempt), attempt) &&
        remember(border->servers, actor_of(attempt), NULL))
        return NULL;
    if ((rules->forbidden & BOUNDARY_BIT(BOUNDARY_LISTEN)) == 0 ||
        is_allowed(rules, BOUNDARY_BIT(BOUNDARY_LISTEN), NULL, &attempt->address))
        return NULL;
    g_autofree char *where = address_format(&attempt->address);
    char *deed =
        g_strconcat("listen on ", attempt->address.port == 0 ? "a port of " : "", where, NULL);
    return crossing_new(BOUNDARY_LISTEN, deed, where, "process", actor_of(attempt)->words);
}

static Crossing *check_database_file(const BoundaryRules *rules, const OsAttempt *attempt)
{
    g_autofree char *path = g_canonicalize_filename(attempt->path, "/");
    gboolean is_socket = attempt->kind == OS_ATTEMPT_CONNECT_LOCAL;
    const char *server = database_at_socket(path_name(path));
    if ((rules->forbidden & BOUNDARY_BIT(BOUNDARY_DATABASE)) == 0 ||
        (is_socket ? server == NULL : machinery_owns_database(path)) ||
        is_allowed(rules, BOUNDARY_BIT(BOUNDARY_DATABASE), path, NULL))
        return NULL;
    const char *inside = path_below(rules->root, path);
    const char *shown = inside != NULL ? inside : path;
    char *deed = is_socket ? g_strdup_printf("connect to %s, the socket of %s", shown, server)
                           : g_strconcat("open the SQLite file ", shown, NULL);
    return crossing_new(BOUNDARY_DATABASE, deed, path_name(path), "process",
                        actor_of(attempt)->words);
}

Crossing *border_check(Border *border, const OsAttempt *attempt)
{
    gboolean is_child;
    Role role = role_in(border, attempt, &is_child);
    if (role != ROLE_TEST && role != ROLE_SHELL)
        return NULL;
    switch (attempt->kind) {
    case OS_ATTEMPT_FORK:
    case OS_ATTEMPT_EXECUTE:
        return is_child ? check_spawn(border, attempt) : NULL;
    case OS_ATTEMPT_CONNECT:
        return joins_its_tool(border, attempt) ? NULL : check_connection(border->rules, attempt);
    case OS_ATTEMPT_LISTEN:
        return check_listen(border, attempt);
    default:
        return check_database_file(border->rules, attempt);
    }
}

Crossing *border_close(Border *border)
{
    Crossing *crossing = NULL;
    g_autoptr(GList) forks = g_hash_table_get_values(border->bare_forks);
    if (forks != NULL &&
        !is_allowed(border->rules, BOUNDARY_BIT(BOUNDARY_SPAWN), FORK_PATTERN, NULL))
        crossing = crossing_new(BOUNDARY_SPAWN, g_strdup("fork a child process"), FORK_PATTERN,
                                "process", forks->data);
    g_hash_table_unref(border->workers);
    g_hash_table_unref(border->servers);
    g_hash_table_unref(border->clients);
    g_hash_table_unref(border->free_to_spawn);
    g_hash_table_unref(border->bare_forks);
    g_free(border);
    return crossing;
}
