#include "coverage/relocate.h"

#include "coverage/names.h"

#include <string.h>

enum {
    /* A tail that more paths have, such as index.js, suggests nothing about them. */
    MOST_ALIKE = 200,
    /* Past this many, the moves that few names suggest are chance. */
    MOST_MOVES = 500,
};

typedef struct {
    ReadFile *read;
    const char *path;
} Vote;

typedef struct {
    char *from, *to; /* Each is empty or ends in a slash. */
    GArray *votes;
    guint nearness;
    gboolean has_folder; /* A name and its path share more than the file's own name. */
} Move;

typedef struct {
    Project *project;
    const Reading *reading;
    const GPtrArray *strays;
    const char *near;
    GHashTable *moves;
    GHashTable *taken; /* Paths that a name of this report has already. */
    gboolean has_placed_names;
} Search;

static void free_move(gpointer data)
{
    Move *move = data;
    g_free(move->from);
    g_free(move->to);
    g_array_unref(move->votes);
    g_free(move);
}

static guint shared_folders(const char *near, const char *to)
{
    guint count = 0;
    for (gsize i = 0; to[i] != '\0' && (to[i] == near[i] || near[i] == '\0'); i++) {
        count += to[i] == '/';
        if (near[i] == '\0')
            break;
    }
    return count;
}

static void add_vote(Search *search, Vote vote, const char *name, const char *tail)
{
    int from = (int)(tail - name), to = (int)(strlen(vote.path) - strlen(tail));
    g_autofree char *key = g_strdup_printf("%.*s\n%.*s", from, name, to, vote.path);
    Move *move = g_hash_table_lookup(search->moves, key);
    if (move == NULL) {
        move = g_new0(Move, 1);
        move->from = g_strndup(name, (gsize)from);
        move->to = g_strndup(vote.path, (gsize)to);
        move->votes = g_array_new(FALSE, FALSE, sizeof(Vote));
        move->nearness = shared_folders(search->near, move->to);
        g_hash_table_insert(search->moves, g_steal_pointer(&key), move);
    }
    move->has_folder |= strchr(tail, '/') != NULL;
    g_array_append_val(move->votes, vote);
}

static gboolean is_in_module(const char *path, const char *module)
{
    for (const char *tail = path; tail != NULL; tail = name_next_tail(tail)) {
        if (name_below(module, tail) != NULL)
            return TRUE;
    }
    return FALSE;
}

/* Each tail that is a whole path votes, and so do all the paths that have the longest tail. */
static void vote_as(Search *search, ReadFile *read, const char *name)
{
    gboolean is_longest = TRUE;
    for (const char *tail = name; tail != NULL; tail = name_next_tail(tail)) {
        const GPtrArray *paths = project_ending_in(search->project, tail);
        gboolean module_has_it = FALSE;
        for (guint i = 0; paths != NULL && read->module != NULL && i < paths->len; i++)
            module_has_it |= is_in_module(paths->pdata[i], read->module);
        for (guint i = 0; paths != NULL && paths->len <= MOST_ALIKE && i < paths->len; i++) {
            const char *path = paths->pdata[i];
            if ((is_longest || strlen(path) == strlen(tail)) &&
                (name_is_windows(name) || g_str_has_suffix(path, tail)) &&
                (!module_has_it || is_in_module(path, read->module)))
                add_vote(search, (Vote){read, path}, name, tail);
        }
        is_longest &= paths == NULL;
        /* Only an absolute name, or an import path, has a start that says nothing about the file.
         */
        if (!name_is_absolute(name) && search->reading->names != NAMES_ARE_IMPORTS &&
            name_is_inner(tail))
            break;
    }
}

static void vote(Search *search, ReadFile *read)
{
    const GPtrArray *sources = search->reading->sources;
    const char *name = read->file->path;
    gboolean has_source = sources->len > 0 && !name_is_absolute(name);
    for (guint i = 0; i < (has_source ? sources->len : 1); i++) {
        g_autofree char *whole = name_join(has_source ? sources->pdata[i] : "", name);
        if (project_path(search->project, whole) == NULL)
            vote_as(search, read, whole);
    }
}

/* Below zero if `a` is the likelier. A package is likeliest to be in the report's own module. */
static int compare_merit(const Move *a, const Move *b, NameKind names)
{
    int by_votes = (int)b->votes->len - (int)a->votes->len;
    int by_nearness = (int)b->nearness - (int)a->nearness;
    int order = names == NAMES_ARE_PACKAGES ? by_nearness : by_votes;
    order = order != 0 ? order : by_votes + by_nearness;
    order = order != 0 ? order : (*a->to != '\0') - (*b->to != '\0');
    return order != 0 ? order : (int)strlen(a->from) - (int)strlen(b->from);
}

static int compare_moves(gconstpointer left, gconstpointer right, gpointer names)
{
    const Move *a = *(Move *const *)left, *b = *(Move *const *)right;
    int order = compare_merit(a, b, *(const NameKind *)names);
    order = order != 0 ? order : strcmp(a->from, b->from);
    return order != 0 ? order : strcmp(a->to, b->to);
}

/* What follows the move's `from` in a stray's name, or NULL. */
static char *rest_after(const Search *search, const Move *move, const ReadFile *read)
{
    const GPtrArray *sources = search->reading->sources;
    if (read->file->in_project || *move->from == '\0' ||
        (sources->len > 1 && !name_is_absolute(read->file->path)))
        return NULL;
    g_autofree char *name = name_join(sources->len == 1 ? sources->pdata[0] : "", read->file->path);
    return g_strdup(name_below(move->from, name));
}

static void settle(Search *search, CoverageFile *file, const char *path)
{
    g_free(file->path);
    file->path = g_strdup(path);
    file->in_project = TRUE;
    file->found = project_has(search->project, path);
    g_hash_table_add(search->taken, file->path);
}

static gboolean has_voted(const Move *move, const ReadFile *read)
{
    for (guint i = 0; i < move->votes->len; i++) {
        if (g_array_index(move->votes, Vote, i).read == read)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_believable(const Search *search, const Move *move)
{
    guint open = 0, clashes = 0;
    for (guint i = 0; i < move->votes->len; i++) {
        const Vote *one = &g_array_index(move->votes, Vote, i);
        if (one->read->file->in_project)
            continue;
        /* Another project on this machine may have files of the same names. */
        g_autofree char *there = g_strconcat(move->from, one->path + strlen(move->to), NULL);
        if (open++ == 0 && project_differs(search->project, one->path, there) &&
            (search->has_placed_names || move->votes->len < 3))
            return FALSE;
        clashes += g_hash_table_contains(search->taken, one->path);
    }
    if (open == 0 || name_is_dependency(move->from))
        return FALSE;
    if (search->reading->names == NAMES_ARE_PACKAGES)
        return TRUE;
    if (!search->has_placed_names)
        return open > 1 || move->has_folder || *move->to == '\0' || *move->from == '\0' ||
               move->nearness > 0;
    /* A second root in one report: several were joined, or it covers other people's code too. */
    guint below = 0;
    for (guint i = 0; i < search->strays->len; i++) {
        g_autofree char *rest = rest_after(search, move, search->strays->pdata[i]);
        below += rest != NULL;
    }
    if (search->reading->sources->len > 1)
        return clashes == 0;
    return *move->to == '\0' && open == below && (open > 1 || move->has_folder);
}

static void apply(Search *search, const Move *move, const Move *rival)
{
    for (guint i = 0; i < move->votes->len; i++) {
        const Vote *one = &g_array_index(move->votes, Vote, i);
        if (!one->read->file->in_project && (rival == NULL || !has_voted(rival, one->read)))
            settle(search, one->read->file, one->path);
    }
    /* The rest of that root is generated, ignored or gone here. */
    for (guint i = 0; rival == NULL && i < search->strays->len; i++) {
        ReadFile *read = search->strays->pdata[i];
        g_autofree char *rest = rest_after(search, move, read);
        g_autofree char *path = rest != NULL ? g_strconcat(move->to, rest, NULL) : NULL;
        if (path != NULL)
            settle(search, read->file, path);
    }
    search->has_placed_names = TRUE;
}

/* Another move of equal merit for the same names, which makes both a toss-up. */
static const Move *find_rival(const GPtrArray *moves, guint index, NameKind names)
{
    const Move *move = moves->pdata[index];
    const ReadFile *first = g_array_index(move->votes, Vote, 0).read;
    for (guint i = 0; i < MIN(moves->len, MOST_MOVES); i++) {
        const Move *other = moves->pdata[i];
        if (i != index && compare_merit(move, other, names) == 0 &&
            strcmp(move->from, other->from) == 0 && has_voted(other, first))
            return other;
    }
    return NULL;
}

void relocate_files(Project *project, const Reading *reading, const GPtrArray *strays,
                    const char *near)
{
    g_autoptr(GHashTable) by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_move);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    Search search = {project, reading, strays, near, by_key, taken};
    for (guint i = 0; i < reading->files->len; i++) {
        CoverageFile *file = ((ReadFile *)reading->files->pdata[i])->file;
        if (file->found)
            g_hash_table_add(taken, file->path);
    }
    search.has_placed_names = g_hash_table_size(taken) > 0;
    for (guint i = 0; i < strays->len; i++)
        vote(&search, strays->pdata[i]);

    g_autoptr(GPtrArray) moves = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_key);
    for (gpointer move; g_hash_table_iter_next(&each, NULL, &move);)
        g_ptr_array_add(moves, move);
    NameKind names = reading->names;
    g_ptr_array_sort_with_data(moves, compare_moves, &names);
    for (guint i = 0; i < MIN(moves->len, MOST_MOVES); i++) {
        if (is_believable(&search, moves->pdata[i]))
            apply(&search, moves->pdata[i], find_rival(moves, i, names));
    }
}
