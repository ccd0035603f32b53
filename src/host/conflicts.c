#include "host/conflicts.h"

#include "base/vars.h"
#include "host/windows_side.h"
#include "os/neighbours.h"
#include "os/wsl.h"

#include <string.h>

struct Conflicts {
    GPtrArray *entries; /* char **: the program, then its arguments. */
};

Conflicts *conflicts_new(const GArray *configured, const char *const *env, GError **error)
{
    g_autoptr(Conflicts) conflicts = g_new(Conflicts, 1);
    conflicts->entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (guint i = 0; i < configured->len; i++) {
        const Conflict *conflict = &g_array_index(configured, Conflict, i);
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        g_strv_builder_add(builder, conflict->program);
        if (conflict->args != NULL)
            g_strv_builder_addv(builder, (const char **)conflict->args);
        g_auto(GStrv) written = g_strv_builder_end(builder);
        char **words = vars_expand_all(written, env, error);
        if (words == NULL)
            return NULL;
        g_ptr_array_add(conflicts->entries, words);
    }
    return g_steal_pointer(&conflicts);
}

void conflicts_free(Conflicts *conflicts)
{
    if (conflicts != NULL)
        g_ptr_array_unref(conflicts->entries);
    g_free(conflicts);
}

/* In lower case, with forward slashes, and without ".exe". */
static char *plain_program(const char *name)
{
    char *plain = g_strdelimit(g_ascii_strdown(name, -1), "\\", '/');
    if (g_str_has_suffix(plain, ".exe"))
        plain[strlen(plain) - strlen(".exe")] = '\0';
    return plain;
}

static gboolean is_program(const OsNeighbour *neighbour, const char *program)
{
    g_autofree char *wanted = plain_program(program);
    for (gsize i = 0; i < G_N_ELEMENTS(neighbour->names); i++) {
        g_autofree char *name = plain_program(neighbour->names[i]);
        const char *slash = strchr(wanted, '/') == NULL ? strrchr(name, '/') : NULL;
        if (name[0] != '\0' && strcmp(slash != NULL ? slash + 1 : name, wanted) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean has_argument(const OsNeighbour *neighbour, const char *pattern)
{
    g_autofree char *wanted = g_ascii_strdown(pattern, -1);
    for (gsize at = 0; at < neighbour->arguments_length;) {
        g_autofree char *lower = g_ascii_strdown(neighbour->arguments + at, -1);
        g_autofree char *argument = g_utf8_make_valid(lower, -1);
        if (g_pattern_match_simple(wanted, argument))
            return TRUE;
        at += strlen(lower) + 1;
    }
    return FALSE;
}

static gboolean matches(const OsNeighbour *neighbour, char *const *words)
{
    gboolean all = is_program(neighbour, words[0]);
    for (words++; all && *words != NULL; words++)
        all = has_argument(neighbour, *words);
    return all;
}

typedef struct {
    const GPtrArray *entries;
    char *found;
    gboolean is_across; /* Under WSL, among the processes of Windows. */
} Search;

/* The process's own arguments may hold secrets, so it is described by the entry. */
static bool visit(const OsNeighbour *neighbour, void *data)
{
    Search *search = data;
    for (guint i = 0; i < search->entries->len && search->found == NULL; i++) {
        char **words = search->entries->pdata[i];
        if (matches(neighbour, words) &&
            (search->is_across ? windows_side_is_foreign(neighbour->pid)
                               : os_neighbour_is_foreign(neighbour->pid))) {
            g_autofree char *text = g_strjoinv(" ", words);
            search->found = g_strdup_printf("%s (pid %ld%s)", text, neighbour->pid,
                                            search->is_across ? " on Windows" : "");
        }
    }
    return search->found == NULL;
}

char *conflicts_find(const Conflicts *conflicts)
{
    Search search = {conflicts->entries};
    os_neighbours_visit(visit, &search);
    search.is_across = TRUE;
    if (search.found == NULL && os_is_wsl())
        windows_side_visit(visit, &search);
    return search.found;
}

gboolean conflicts_name_windows_program(const Conflicts *conflicts)
{
    for (guint i = 0; i < conflicts->entries->len; i++) {
        char **words = conflicts->entries->pdata[i];
        g_autofree char *program = g_ascii_strdown(words[0], -1);
        if (g_str_has_suffix(program, ".exe"))
            return TRUE;
    }
    return FALSE;
}

void conflicts_name_locks(const Conflicts *conflicts, GStrvBuilder *names)
{
    for (guint i = 0; i < conflicts->entries->len; i++) {
        g_autofree char *text = g_strjoinv(" ", conflicts->entries->pdata[i]);
        g_autofree char *name = g_strconcat("program ", text, NULL);
        g_strv_builder_add(names, name);
    }
}
