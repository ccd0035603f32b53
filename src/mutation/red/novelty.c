#include "mutation/red/novelty.h"

#include "source/sites/flat_tree.h"
#include "source/syntax.h"

#include <string.h>

enum {
    LONGEST_NAME = 400,
    WINDOW = sizeof(guint64),
    BLOCK_OPENS = '\1',
    BLOCK_CLOSES = '\2',
};

/* A file's code without its comments and its layout. */
typedef struct {
    const SourceFile *source;
    GString *text;
    GArray *offsets; /* guint32: where each byte of `text` is in the source. */
    guint8 *windows; /* As long as `text`: one bit for each WINDOW bytes in a row that it has. */
} Essence;

struct Novelty {
    GHashTable *now;  /* A BranchFile to its Essence. */
    GHashTable *then; /* The base's SourceFile to its Essence. */
};

/* A definition, with a gap where its name is. */
typedef struct {
    char *before, *name, *after;
} Shape;

static void put(Essence *essence, char byte, guint32 offset)
{
    g_string_append_c(essence->text, byte);
    g_array_append_val(essence->offsets, offset);
}

static void put_code(Essence *essence, guint32 from, guint32 to)
{
    GString *text = essence->text;
    for (guint32 i = from; i < to; i++) {
        char byte = essence->source->text[i];
        if (strchr(")]}", byte) != NULL && text->len > 0 && text->str[text->len - 1] == ',') {
            g_string_truncate(text, text->len - 1);
            g_array_set_size(essence->offsets, (guint)text->len);
        }
        if (!g_ascii_isspace(byte))
            put(essence, byte, i);
    }
}

static void put_literal(Essence *essence, const Node *node)
{
    for (guint32 i = node->start; i < node->end; i++) {
        char byte = essence->source->text[i];
        gboolean is_quote = byte == '\'' && (i == node->start || i + 1 == node->end);
        if (byte != '\r')
            put(essence, is_quote ? '"' : byte, i);
    }
}

static void catch_up(Essence *essence, GArray *block_ends, guint32 *done, guint32 to)
{
    for (; block_ends->len > 0; g_array_set_size(block_ends, block_ends->len - 1)) {
        guint32 end = g_array_index(block_ends, guint32, block_ends->len - 1);
        if (end > to)
            break;
        put_code(essence, *done, end);
        *done = MAX(*done, end);
        put(essence, BLOCK_CLOSES, end - 1);
    }
    put_code(essence, *done, to);
    *done = MAX(*done, to);
}

static guint32 bit_of_window(const Essence *essence, const char *window)
{
    guint64 bytes = 0;
    memcpy(&bytes, window, WINDOW);
    guint64 hash = bytes * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15) >> 32;
    return (guint32)(hash * essence->text->len * 8 >> 32);
}

static void mark_windows(Essence *essence)
{
    essence->windows = g_malloc0(essence->text->len + 1);
    for (gsize at = 0; at + WINDOW <= essence->text->len; at++) {
        guint32 bit = bit_of_window(essence, essence->text->str + at);
        essence->windows[bit / 8] |= 1U << bit % 8;
    }
}

/* Spares most files the search for each test. The end of a test varies most. */
static gboolean may_hold(const Essence *essence, const char *part, gsize length)
{
    for (; length >= WINDOW; length--) {
        guint32 bit = bit_of_window(essence, part + length - WINDOW);
        if ((essence->windows[bit / 8] >> bit % 8 & 1) == 0)
            return FALSE;
    }
    return TRUE;
}

static Essence *essence_new(const SourceFile *source)
{
    Essence *essence = g_new(Essence, 1);
    *essence = (Essence){source, g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(guint32))};
    g_autoptr(FlatTree) tree = flat_tree_new(source);
    gboolean is_python = flat_tree_is_in(tree, LANGUAGE_PYTHON);
    g_autoptr(GArray) block_ends = g_array_new(FALSE, FALSE, sizeof(guint32));
    guint32 done = 0;
    for (const Node *node = tree->nodes; node < tree->end;) {
        catch_up(essence, block_ends, &done, node->start);
        gboolean is_prose = node->comment || (is_python && node_is(node, "expression_statement") &&
                                              node_has(node->child, ROLE_STRING));
        gboolean is_literal = node_has(node, ROLE_STRING) ||
                              (node->named && node_is(node, "char% rune_literal regex jsx_text"));
        if (is_literal)
            put_literal(essence, node);
        if (is_python && node_has(node, ROLE_BLOCK)) {
            put(essence, BLOCK_OPENS, node->start - 1);
            g_array_append_val(block_ends, node->end);
        }
        done = is_prose || is_literal ? node->end : done;
        node = is_prose || is_literal ? node->after : node + 1;
    }
    catch_up(essence, block_ends, &done, source->length);
    mark_windows(essence);
    return essence;
}

static void essence_free(gpointer data)
{
    Essence *essence = data;
    g_string_free(essence->text, TRUE);
    g_array_unref(essence->offsets);
    g_free(essence->windows);
    g_free(essence);
}

Novelty *novelty_new(const GPtrArray *files)
{
    Novelty *novelty = g_new(Novelty, 1);
    novelty->now = g_hash_table_new_full(NULL, NULL, NULL, essence_free);
    novelty->then = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)source_free, essence_free);
    for (guint i = 0; i < files->len; i++) {
        BranchFile *file = files->pdata[i];
        if (file->tests->len > 0 && source_parse(file->head, NULL))
            g_hash_table_insert(novelty->now, file, essence_new(file->head));
        gboolean may_have_had_tests = file->side != SIDE_PRODUCTION || file->change->deleted ||
                                      g_str_has_suffix(file->change->path, ".rs");
        if (file->base == NULL || !may_have_had_tests)
            continue;
        g_autoptr(SourceFile) old =
            source_from_bytes(file->change->old_path, g_bytes_get_data(file->base, NULL),
                              g_bytes_get_size(file->base), NULL);
        if (old != NULL && source_parse(old, NULL)) {
            Essence *essence = essence_new(old);
            g_hash_table_insert(novelty->then, g_steal_pointer(&old), essence);
        }
    }
    return novelty;
}

void novelty_free(Novelty *novelty)
{
    g_hash_table_unref(novelty->now);
    g_hash_table_unref(novelty->then);
    g_free(novelty);
}

/* A test that has lost an attribute, or a prefix such as the x of `xit`, is a part of its old self.
 */
static gboolean is_whole(const Essence *essence, const char *from, const char *to)
{
    const char *text = essence->text->str;
    SourceRange range = {g_array_index(essence->offsets, guint32, from - text),
                         g_array_index(essence->offsets, guint32, to - 1 - text) + 1};
    LanguageId language = essence->source->language->id;
    if (language == LANGUAGE_RUST)
        return from == text || from[-1] != ']';
    /* There a macro and its block are two nodes. */
    if (language == LANGUAGE_C || language == LANGUAGE_CPP)
        return TRUE;
    TSNode node = syntax_at(essence->source, range);
    return syntax_range(node).start == range.start &&
           !syntax_is(ts_node_parent(node), "decorated_definition");
}

/* Whether a name, and before it the start of the definition, end at `end`. */
static gboolean follows_name(const Essence *essence, const Shape *shape, gboolean any_name,
                             const char *end)
{
    gsize before = strlen(shape->before);
    gsize room = (gsize)(end - essence->text->str);
    gboolean is_quoted = before > 0 && strchr("\"`", shape->before[before - 1]) != NULL;
    gsize least = any_name ? 1 : strlen(shape->name);
    for (gsize length = least;
         length <= (any_name ? LONGEST_NAME : least) && before + length <= room; length++) {
        const char *name = end - length;
        gboolean fits = is_quoted ? *name != shape->before[before - 1]
                                  : g_ascii_isalnum(*name) || *name == '_' || (*name & 0x80) != 0;
        if (any_name ? !fits : memcmp(name, shape->name, length) != 0)
            return FALSE;
        if (memcmp(name - before, shape->before, before) == 0 &&
            is_whole(essence, name - before, end + strlen(shape->after)))
            return TRUE;
    }
    return FALSE;
}

static guint count_in(GHashTable *essences, const Shape *shape, gboolean any_name)
{
    guint count = 0;
    gsize length = strlen(shape->after);
    GHashTableIter each;
    g_hash_table_iter_init(&each, essences);
    for (gpointer value; g_hash_table_iter_next(&each, NULL, &value);) {
        const Essence *essence = value;
        if (!may_hold(essence, shape->after, length))
            continue;
        for (const char *at = essence->text->str; (at = strstr(at, shape->after)) != NULL; at++)
            count += follows_name(essence, shape, any_name, at);
    }
    return count;
}

static gboolean was_as_frequent(const Novelty *novelty, const Shape *shape, gboolean any_name)
{
    guint then = count_in(novelty->then, shape, any_name);
    return then > 0 && then >= count_in(novelty->now, shape, any_name);
}

static guint first_at_or_after(const GArray *offsets, guint32 offset)
{
    guint low = 0;
    for (guint high = offsets->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(offsets, guint32, middle) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The blocks around a definition may end where it does. */
static void drop_outer_closings(char *text)
{
    int depth = 0;
    for (; *text != '\0' && (*text != BLOCK_CLOSES || depth > 0); text++)
        depth += (*text == BLOCK_OPENS) - (*text == BLOCK_CLOSES);
    *text = '\0';
}

gboolean novelty_is_old(const Novelty *novelty, const BranchFile *file, const SourceTest *test)
{
    const Essence *essence = g_hash_table_lookup(novelty->now, file);
    if (essence == NULL)
        return FALSE;
    /* GLib's tests are registered in one place, and written in another. */
    gboolean is_apart =
        test->body.end > test->body.start &&
        (test->body.start < test->definition.start || test->body.end > test->definition.end);
    SourceRange range = is_apart ? test->body : test->definition;
    guint from = first_at_or_after(essence->offsets, range.start);
    g_autofree char *whole =
        g_strndup(essence->text->str + from, first_at_or_after(essence->offsets, range.end) - from);
    drop_outer_closings(whole);
    const char *name = test->short_name[0] != '\0' ? strstr(whole, test->short_name) : NULL;
    gboolean is_named = name != NULL && name[strlen(test->short_name)] != '\0';
    g_autofree char *before = g_strndup(whole, is_named ? (gsize)(name - whole) : 0);
    g_autofree char *own = g_strdup(is_named ? test->short_name : "");
    Shape shape = {before, own, whole + strlen(before) + strlen(own)};
    return whole[0] != '\0' && (was_as_frequent(novelty, &shape, FALSE) ||
                                (is_named && was_as_frequent(novelty, &shape, TRUE)));
}
