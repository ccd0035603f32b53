#include "source/sites/file_mutants.h"

#include "source/discover.h"
#include "source/sites/branches.h"
#include "source/sites/excuses.h"
#include "source/sites/search.h"

#include <string.h>
#include <xxhash.h>

enum {
    ID_CONTEXT = 200, /* Bytes of a mutant's line, on each side of its start. */
    DEEPEST = 200,    /* How far up to look for a statement. */
};

typedef struct {
    const FlatTree *tree;
    const FileScope *scope;
    MutantFile *file;
    guint32 mark_length;
    guint32 *stored; /* For UTF-16, where each byte of the text lies in the file. */
    GArray *stretches, *excuses;
    guint next_stretch;
    TextPlace place; /* Of `offset`, where the last mutant starts. */
    guint32 offset;
    GHashTable *ids; /* Those given so far. */
} Making;

static void copy_file(Making *making, const SourceFile *source)
{
    MutantFile *file = making->file = g_new0(MutantFile, 1);
    file->path = g_strdup(source->path);
    file->language = making->tree->dialect->key;
    file->trap = making->tree->dialect->trap;
    file->bytes = g_bytes_ref(source->bytes);
    file->text = g_memdup2(source->text, source->length + 1);
    file->text_length = source->length;
    making->mark_length = (guint32)source_stored_offset(source, 0);
    if (making->mark_length != 2)
        return;
    const guint8 *mark = g_bytes_get_data(source->bytes, NULL);
    file->encoding = mark[0] == 0xFF ? "UTF-16LE" : "UTF-16BE";
    making->stored = g_new(guint32, source->length + 1);
    making->stored[0] = making->mark_length;
    for (guint32 i = 0; i < source->length; i++) {
        guchar byte = (guchar)source->text[i];
        making->stored[i + 1] = making->stored[i] + ((byte & 0xC0) == 0x80 ? 0
                                                     : byte >= 0xF0        ? 4
                                                                           : 2);
    }
}

static guint32 stored_offset(const Making *making, guint32 offset)
{
    return making->stored != NULL ? making->stored[offset] : offset + making->mark_length;
}

static ByteRange stored_range(const Making *making, guint32 start, guint32 end)
{
    return (ByteRange){stored_offset(making, start), stored_offset(making, end)};
}

/* Moves `place` from the offset `from` on to `to`. A byte that is no UTF-8 is one character. */
static TextPlace place_after(const char *text, TextPlace place, guint32 from, guint32 to)
{
    for (const char *at = text + from; at < text + to;) {
        place = *at == '\n' ? (TextPlace){place.line + 1, 1}
                            : (TextPlace){place.line, place.column + 1};
        gboolean is_long =
            (guchar)*at >= 0x80 && g_unichar_validate(g_utf8_get_char_validated(at, -1));
        at = is_long ? g_utf8_next_char(at) : at + 1;
    }
    return place;
}

static gboolean touches(const Making *making, guint32 start, guint32 end, gboolean removals_count)
{
    const ChangedFile *changed = making->scope->changed;
    guint first = flat_tree_line(making->tree, start);
    guint last = flat_tree_line(making->tree, MAX(end, start + 1) - 1);
    return changed == NULL ||
           (removals_count ? changed_file_touches : changed_file_has)(changed, first, last);
}

/* The nearest statement before which another can be put. */
static const Node *statement_of(const Site *site)
{
    if (site->operator_ == OPERATOR_BODY && node_has(site->node, ROLE_BLOCK))
        return block_first(site->node);
    const Node *node = site->node;
    for (int depth = 0; node->function != NULL && depth < DEEPEST; depth++, node = node->parent) {
        const Node *holder = node->parent;
        while (node_is(holder, "preproc_if% preproc_el%"))
            holder = holder->parent;
        if (node_has(holder, ROLE_BLOCK) && node->named && strcmp(node->field, "value") != 0)
            return node_is(node, "explicit_constructor_invocation %_pattern when_clause") ? NULL
                                                                                          : node;
    }
    return NULL;
}

/* In Python, a statement with a block must start its line. */
static char *trap_ending(const FlatTree *tree, const Node *statement)
{
    if (!flat_tree_is_in(tree, LANGUAGE_PYTHON) ||
        node_child(statement, "block %_definition") == NULL)
        return NULL;
    guint32 line_start = flat_tree_line_start(tree, flat_tree_line(tree, statement->start));
    return g_strdup_printf("\n%.*s", (int)(statement->start - line_start), tree->text + line_start);
}

static guint64 hash_text(guint64 seed, const char *text, gsize length)
{
    g_autofree char *squeezed = text_squeezed(text, length);
    return XXH3_64bits_withSeed(squeezed, strlen(squeezed), seed);
}

/* Every site gets one, in scope or not, so that twins are told apart in the same way. */
static guint64 next_id(Making *making, const Site *site, const char *function)
{
    const FlatTree *tree = making->tree;
    guint line = flat_tree_line(tree, site->start);
    guint32 from = MAX(flat_tree_line_start(tree, line), MAX(site->start, ID_CONTEXT) - ID_CONTEXT);
    guint32 to = MIN(flat_tree_line_start(tree, line + 1), site->start + ID_CONTEXT);
    guint64 id = hash_text(site->operator_, making->file->path, strlen(making->file->path));
    id = hash_text(id, function, function != NULL ? strlen(function) : 0);
    id = hash_text(id, tree->text + from, site->start - from);
    id = hash_text(id, tree->text + site->start, to - site->start);
    id = hash_text(id, site->replacement, strlen(site->replacement));
    guint twins = GPOINTER_TO_UINT(g_hash_table_lookup(making->ids, &id));
    g_hash_table_replace(making->ids, g_memdup2(&id, sizeof id), GUINT_TO_POINTER(twins + 1));
    return XXH3_64bits_withSeed(&id, sizeof id, twins) >> 16;
}

/* Offsets must come in order. */
static const MutantBranch *branch_at(Making *making, guint32 offset)
{
    const Stretch *stretches = (const Stretch *)making->stretches->data;
    while (making->next_stretch < making->stretches->len &&
           stretches[making->next_stretch].start <= offset)
        making->next_stretch++;
    return making->next_stretch > 0 ? stretches[making->next_stretch - 1].branch : NULL;
}

/* NULL if it is out of scope. */
static Mutant *make_mutant(Making *making, const Site *site)
{
    const FlatTree *tree = making->tree;
    const Node *function = site->node->function;
    g_autofree char *name = function_name(tree, function);
    guint64 id = next_id(making, site, name);
    gboolean is_body = site->operator_ == OPERATOR_BODY;
    /* Python's body starts with its first statement, whose comment is not for all of it. */
    Excuse *excuse = excuses_at(making->excuses, is_body ? function->start : site->start);
    /* Only all of a comment's mutants together can show that it is no longer needed. */
    if (site->test == NULL && (excuse == NULL || !excuse->in_scope) &&
        !touches(making, site->start, is_body ? MAX(site->end, site->node->end) : site->end,
                 is_body))
        return NULL;

    Mutant *mutant = g_new0(Mutant, 1);
    mutant->file = making->file;
    g_snprintf(mutant->id, sizeof mutant->id, "%012" G_GINT64_MODIFIER "x", id);
    mutant->operator_ = site->operator_;
    mutant->original = g_strndup(tree->text + site->start, site->end - site->start);
    mutant->replacement = g_strdup(site->replacement);
    making->place = mutant->from =
        place_after(tree->text, making->place, making->offset, site->start);
    making->offset = site->start;
    mutant->to = place_after(tree->text, mutant->from, site->start, site->end);
    mutant->in_text = (ByteRange){site->start, site->end};
    mutant->range = stored_range(making, site->start, site->end);
    const Node *statement = statement_of(site);
    if (statement != NULL) {
        mutant->statement = stored_range(making, statement->start, statement->end);
        mutant->trap_ending = trap_ending(tree, statement);
    }
    if (function != NULL)
        mutant->function = stored_range(making, function->start, function->end);
    mutant->function_name = g_steal_pointer(&name);
    mutant->branch = branch_at(making, site->start);
    mutant->test = g_strdup(site->test);
    if (excuse != NULL) {
        excuse->used = TRUE;
        mutant->excuse = g_strdup(excuse->reason);
        mutant->excuse_line = excuse->line;
    }
    return mutant;
}

static int compare_sites(gconstpointer left, gconstpointer right)
{
    const Site *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->end > b->end ? -1 : a->end < b->end;
}

static gboolean repeats_earlier(const GArray *sites, guint index)
{
    const Site *site = &g_array_index(sites, Site, index);
    for (const Site *other = site; index-- > 0 && compare_sites(--other, site) == 0;) {
        if (strcmp(other->replacement, site->replacement) == 0)
            return TRUE;
    }
    return FALSE;
}

static void find_sites(const Making *making, Search *search)
{
    const GPtrArray *tests = making->scope->tests;
    if (tests == NULL)
        search_product(search);
    for (guint i = 0; tests != NULL && i < tests->len; i++) {
        const SourceTest *test = tests->pdata[i];
        if (touches(making, test->definition.start, test->definition.end, TRUE))
            search_arrangement(search, test->body, test->name);
    }
    g_array_sort(search->sites, compare_sites);
}

static void scope_excuses(const Making *making)
{
    const ChangedFile *changed = making->scope->changed;
    for (guint i = 0; i < making->excuses->len; i++) {
        Excuse *excuse = &g_array_index(making->excuses, Excuse, i);
        excuse->in_scope = changed == NULL ||
                           changed_file_has(changed, excuse->line, excuse->line) ||
                           (excuse->covered.end > 0 &&
                            touches(making, excuse->covered.start, excuse->covered.end, TRUE));
    }
}

static guint first_error_line(const Making *making)
{
    for (const Node *node = making->tree->nodes; node < making->tree->end;) {
        /* An error that wraps whole functions hides nothing of them. */
        if (node->error && node->function != NULL && touches(making, node->start, node->end, FALSE))
            return flat_tree_line(making->tree, node->start);
        if (node->error && node->function == NULL && node_child(node, "{ def fn func") != NULL &&
            touches(making, node->start, node->end, FALSE))
            return flat_tree_line(making->tree, node->start);
        node = node->broken ? node + 1 : node->after;
    }
    return 0;
}

guint file_mutants_find(const SourceFile *source, const FileScope *scope, MutationResult *result)
{
    g_autoptr(FlatTree) tree = flat_tree_new(source);
    if (scope->tests == NULL && !scope->even_test_code && is_test_code(tree))
        return 0;
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) excuses = excuses_find(tree, "MUTANT_SURVIVES", "equivalent|unreachable");
    Making making = {tree, scope, .excuses = excuses, .place = {1, 1}, .ids = ids};
    copy_file(&making, source);
    g_autoptr(GArray) stretches = making.stretches = branches_find(tree, making.file);
    for (guint i = 0; i < making.file->branches->len; i++) {
        MutantBranch *branch = making.file->branches->pdata[i];
        branch->probe_at = stored_offset(&making, branch->probe_at);
    }
    scope_excuses(&making);

    g_auto(Search) search;
    search_start(&search, tree);
    find_sites(&making, &search);
    guint before = result->mutants->len;
    for (guint i = 0; i < search.sites->len; i++) {
        const Site *site = &g_array_index(search.sites, Site, i);
        Mutant *mutant = repeats_earlier(search.sites, i) ? NULL : make_mutant(&making, site);
        if (mutant != NULL)
            g_ptr_array_add(result->mutants, mutant);
    }
    /* Among tests, a comment may be for the product code of the same file. */
    if (scope->tests == NULL)
        excuses_report(excuses, source->path, result);
    if (result->mutants->len > before)
        g_ptr_array_add(result->files, making.file);
    else
        mutant_file_free(making.file);
    g_free(making.stored);
    return first_error_line(&making);
}
