#include "mutation/schemata/splice.h"

#include <string.h>

typedef enum {
    PIECE_TEXT,
    PIECE_ORIGINAL,
    PIECE_COPY,
    PIECE_OWN_LINE,
    PIECE_BLAME,
} PieceKind;

typedef struct {
    PieceKind kind;
    char *text;
    ByteRange range;
    Strand *strand;
    CopyLines lines;
} Piece;

struct Wrap {
    ByteRange range;
    GArray *pieces;
    Wrap *parent, *child, *last_child, *next;
    gboolean written;
};

struct Splice {
    const MutantFile *file;
    const char *directive;
    guint shift;
    SourceFile *source;
    FlatTree *tree;
    GPtrArray *wraps;
    /* ByteRange, in order: comments, and what cannot lose its line ends. */
    GArray *comments, *rigid;

    GString *out;
    guint line;       /* As a compiler would number the end of `out`. */
    guint spare_line; /* The first that neither the file nor a copy has. */
};

static void wrap_free(gpointer data)
{
    Wrap *wrap = data;
    for (guint i = 0; i < wrap->pieces->len; i++)
        g_free(g_array_index(wrap->pieces, Piece, i).text);
    g_array_unref(wrap->pieces);
    g_free(wrap);
}

static gboolean needs_line_ends(const FlatTree *tree, const Node *node)
{
    if (!node->named && tree->text[node->start] == '#')
        return TRUE;
    return (node->child == NULL ? node->named : node_has(node, ROLE_STRING)) &&
           memchr(tree->text + node->start, '\n', node->end - node->start) != NULL;
}

static void survey(Splice *splice)
{
    for (const Node *node = splice->tree->nodes; node < splice->tree->end;) {
        ByteRange range = node_range(node);
        GArray *list = node->comment || strcmp(node->type, "line_continuation") == 0
                           ? splice->comments
                       : needs_line_ends(splice->tree, node) ? splice->rigid
                                                             : NULL;
        if (list != NULL)
            g_array_append_val(list, range);
        node = list != NULL ? node->after : node + 1;
    }
}

Splice *splice_new(const MutantFile *file, const char *directive)
{
    gsize size;
    const char *bytes = g_bytes_get_data(file->bytes, &size);
    g_autoptr(SourceFile) source = source_from_bytes(file->path, bytes, size, NULL);
    if (source == NULL || !source_parse(source, NULL))
        return NULL;
    Splice *splice = g_new0(Splice, 1);
    splice->file = file;
    splice->directive = directive;
    splice->tree = flat_tree_new(source);
    splice->source = g_steal_pointer(&source);
    splice->wraps = g_ptr_array_new_with_free_func(wrap_free);
    splice->comments = g_array_new(FALSE, FALSE, sizeof(ByteRange));
    splice->rigid = g_array_new(FALSE, FALSE, sizeof(ByteRange));
    survey(splice);
    return splice;
}

void splice_free(Splice *splice)
{
    if (splice == NULL)
        return;
    flat_tree_free(splice->tree);
    source_free(splice->source);
    g_ptr_array_unref(splice->wraps);
    g_array_unref(splice->comments);
    g_array_unref(splice->rigid);
    g_free(splice);
}

void splice_shift_lines(Splice *splice, guint shift)
{
    splice->shift = shift;
}

static guint line_at(const Splice *splice, guint32 offset)
{
    return splice->shift + flat_tree_line(splice->tree, offset);
}

const FlatTree *splice_tree(const Splice *splice)
{
    return splice->tree;
}

const Node *splice_node_at(const Splice *splice, ByteRange range)
{
    const Node *node = splice->tree->nodes, *past = splice->tree->end;
    while (past - node > 1) {
        const Node *middle = node + (past - node) / 2;
        *(middle->start <= range.start ? &node : &past) = middle;
    }
    while (node->parent != NULL && node->end < range.end)
        node = node->parent;
    return node;
}

/* The index of the first of `ranges` that ends after `offset`. */
static guint first_past(const GArray *ranges, guint32 offset)
{
    guint low = 0, high = ranges->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(ranges, ByteRange, middle).end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

gboolean splice_fits_one_line(const Splice *splice, ByteRange range)
{
    if (memchr(splice->file->text + range.start, '\n', range.end - range.start) == NULL)
        return TRUE;
    guint index = first_past(splice->rigid, range.start);
    return index == splice->rigid->len ||
           g_array_index(splice->rigid, ByteRange, index).start >= range.end;
}

gboolean splice_can_flatten(const Splice *splice, ByteRange range, const Mutant *mutant)
{
    const char *text = splice->file->text;
    ByteRange hole = mutant->in_text;
    g_autofree char *copy =
        g_strdup_printf("%.*s%s%.*s", (int)(hole.start - range.start), text + range.start,
                        mutant->replacement, (int)(range.end - hole.end), text + hole.end);
    for (const char *at = copy + strcspn(copy, "\n"); *at != '\0'; at++) {
        if (g_ascii_isalpha(*at) || *at & 0x80)
            return FALSE;
    }
    return splice_fits_one_line(splice, range);
}

Wrap *splice_wrap(Splice *splice, ByteRange range)
{
    Wrap *wrap = g_new0(Wrap, 1);
    wrap->range = range;
    wrap->pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    g_ptr_array_add(splice->wraps, wrap);
    return wrap;
}

static void add_piece(Wrap *wrap, Piece piece)
{
    g_array_append_val(wrap->pieces, piece);
}

void splice_text(Wrap *wrap, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_piece(wrap, (Piece){PIECE_TEXT, .text = g_strdup_vprintf(format, arguments)});
    va_end(arguments);
}

void splice_original(Wrap *wrap, ByteRange part)
{
    add_piece(wrap, (Piece){PIECE_ORIGINAL, .range = part});
}

void splice_copy(Wrap *wrap, ByteRange range, Strand *strand, CopyLines lines)
{
    add_piece(wrap, (Piece){PIECE_COPY, .range = range, .strand = strand, .lines = lines});
}

void splice_own_lines(Wrap *wrap, const char *text, Strand *strand)
{
    add_piece(wrap, (Piece){PIECE_COPY, g_strdup(text), {0}, strand, COPY_ON_OWN_LINES});
}

void splice_line_of(Wrap *wrap, guint32 offset)
{
    splice_copy(wrap, (ByteRange){offset, offset}, NULL, COPY_ON_SAME_LINES);
}

void splice_own_line(Wrap *wrap, Strand *strand)
{
    add_piece(wrap, (Piece){PIECE_OWN_LINE, .strand = strand});
}

void splice_blame(Wrap *wrap, Strand *strand)
{
    add_piece(wrap, (Piece){PIECE_BLAME, .strand = strand});
}

static void put(Splice *splice, const char *text, gsize length)
{
    g_string_append_len(splice->out, text, (gssize)length);
    for (gsize i = 0; i < length; i++)
        splice->line += text[i] == '\n';
}

static void go_to_line(Splice *splice, guint line)
{
    if (splice->directive == NULL || splice->line == line)
        return;
    g_string_append_printf(splice->out, "\n%s %u\n", splice->directive, line);
    splice->line = line;
}

static void put_plain(Splice *splice, guint32 from, guint32 to)
{
    if (from >= to)
        return;
    go_to_line(splice, line_at(splice, from));
    put(splice, splice->file->text + from, to - from);
}

static void put_flat(Splice *splice, guint32 from, guint32 to)
{
    guint next = first_past(splice->comments, from);
    for (guint32 at = from; at < to;) {
        const ByteRange *comment =
            next < splice->comments->len ? &g_array_index(splice->comments, ByteRange, next) : NULL;
        const char *text = splice->file->text + at;
        gboolean in_comment = comment != NULL && comment->start <= at;
        gboolean ends_line = text[0] == '\n' || text[0] == '\r' ||
                             (text[0] == '\\' && (text[1] == '\n' || text[1] == '\r'));
        g_string_append_c(splice->out, in_comment || ends_line ? ' ' : *text);
        at = in_comment ? comment->end : at + 1;
        next += in_comment;
    }
}

/* A replacement may repeat a part of the original, and so have its comments. */
static void put_flat_replacement(Splice *splice, const Mutant *mutant)
{
    GString *flat = g_string_new(mutant->replacement);
    for (guint i = first_past(splice->comments, mutant->in_text.start); i < splice->comments->len;
         i++) {
        ByteRange range = g_array_index(splice->comments, ByteRange, i);
        if (range.start >= mutant->in_text.end)
            break;
        g_autofree char *comment =
            g_strndup(splice->file->text + range.start, range.end - range.start);
        g_string_replace(flat, comment, " ", 1);
    }
    g_string_replace(flat, "\\\n", " ", 0);
    g_string_replace(flat, "\\\r\n", " ", 0);
    g_string_append(splice->out, g_strdelimit(flat->str, "\r\n", ' '));
    g_string_free(flat, TRUE);
}

static void blame(Strand *strand, guint first, guint last)
{
    strand->first_line = strand->first_line == 0 ? first : MIN(strand->first_line, first);
    strand->last_line = MAX(strand->last_line, last);
}

static void put_copy(Splice *splice, const Piece *piece)
{
    const Mutant *mutant = piece->strand != NULL ? piece->strand->mutant : NULL;
    ByteRange whole = piece->range;
    ByteRange hole = mutant != NULL ? mutant->in_text : (ByteRange){whole.end, whole.end};
    if (piece->lines == COPY_ON_SAME_LINES)
        go_to_line(splice, line_at(splice, whole.start));
    else if (piece->lines == COPY_ON_OWN_LINES)
        go_to_line(splice, splice->spare_line);
    guint first = splice->line;
    if (piece->text != NULL) {
        put(splice, piece->text, strlen(piece->text));
    } else if (piece->lines == COPY_ON_ONE_LINE) {
        put_flat(splice, whole.start, hole.start);
        if (mutant != NULL)
            put_flat_replacement(splice, mutant);
        put_flat(splice, hole.end, whole.end);
    } else {
        put(splice, splice->file->text + whole.start, hole.start - whole.start);
        if (mutant != NULL)
            put(splice, mutant->replacement, strlen(mutant->replacement));
        put(splice, splice->file->text + hole.end, whole.end - hole.end);
    }
    splice->spare_line = MAX(splice->spare_line, splice->line + 1);
    if (piece->strand != NULL)
        blame(piece->strand, first, splice->line);
}

static void put_own_line(Splice *splice, Strand *strand)
{
    go_to_line(splice, splice->spare_line++);
    blame(strand, splice->line, splice->line);
}

static void put_wrap(Splice *splice, Wrap *wrap);

static void put_original(Splice *splice, const Wrap *wrap, ByteRange part)
{
    guint32 at = part.start;
    for (Wrap *inner = wrap->child; inner != NULL && inner->range.start <= part.end;
         inner = inner->next) {
        if (inner->range.start < part.start || inner->range.end > part.end)
            continue;
        put_plain(splice, at, inner->range.start);
        put_wrap(splice, inner);
        at = inner->range.end;
    }
    put_plain(splice, at, part.end);
}

static void put_wrap(Splice *splice, Wrap *wrap)
{
    go_to_line(splice, line_at(splice, wrap->range.start));
    guint first = splice->line;
    wrap->written = TRUE;
    const Piece *pieces = (const Piece *)wrap->pieces->data;
    for (guint i = 0; i < wrap->pieces->len; i++) {
        if (pieces[i].kind == PIECE_TEXT)
            put(splice, pieces[i].text, strlen(pieces[i].text));
        else if (pieces[i].kind == PIECE_ORIGINAL)
            put_original(splice, wrap, pieces[i].range);
        else if (pieces[i].kind == PIECE_COPY)
            put_copy(splice, &pieces[i]);
        else if (pieces[i].kind == PIECE_OWN_LINE)
            put_own_line(splice, pieces[i].strand);
    }
    guint last = splice->directive != NULL ? line_at(splice, wrap->range.end) : splice->line;
    for (guint i = 0; i < wrap->pieces->len; i++) {
        if (pieces[i].kind == PIECE_BLAME)
            blame(pieces[i].strand, first, last);
    }
}

static int compare_wraps(gconstpointer left, gconstpointer right)
{
    ByteRange a = (*(Wrap *const *)left)->range, b = (*(Wrap *const *)right)->range;
    if (a.start != b.start)
        return a.start < b.start ? -1 : 1;
    if ((a.start == a.end) != (b.start == b.end))
        return a.start == a.end ? -1 : 1;
    return a.end > b.end ? -1 : a.end < b.end;
}

static void nest(Splice *splice, Wrap *root)
{
    g_ptr_array_sort(splice->wraps, compare_wraps); /* It is stable. */
    Wrap *around = root;
    for (guint i = 0; i < splice->wraps->len; i++) {
        Wrap *wrap = splice->wraps->pdata[i];
        while (around != root && around->range.end <= wrap->range.start)
            around = around->parent;
        if (wrap->range.end > around->range.end)
            continue;
        wrap->parent = around;
        *(around->child == NULL ? &around->child : &around->last_child->next) = wrap;
        around->last_child = wrap;
        around = wrap;
    }
}

/* Whether any strand is left. */
static gboolean refuse_unwritten(const Splice *splice)
{
    gboolean any = FALSE;
    for (guint i = 0; i < splice->wraps->len; i++) {
        const Wrap *wrap = splice->wraps->pdata[i];
        for (guint j = 0; j < wrap->pieces->len; j++) {
            Strand *strand = g_array_index(wrap->pieces, Piece, j).strand;
            if (strand != NULL && !wrap->written)
                strand->refusal = "it overlaps another mutant's place";
            any |= strand != NULL && wrap->written;
        }
    }
    return any;
}

GBytes *splice_finish(Splice *splice)
{
    const MutantFile *file = splice->file;
    Wrap root = {{0, (guint32)file->text_length}};
    nest(splice, &root);
    g_autoptr(GString) out = splice->out = g_string_sized_new(2 * file->text_length);
    splice->line = 1;
    splice->spare_line = line_at(splice, root.range.end) + 2;
    put_original(splice, &root, root.range);
    if (!refuse_unwritten(splice))
        return NULL;
    ByteRange past_mark = {(guint32)source_stored_offset(splice->source, 0),
                           (guint32)g_bytes_get_size(file->bytes)};
    if (file->encoding != NULL)
        return mutant_file_splice(file, past_mark, out->str);
    g_string_prepend_len(out, g_bytes_get_data(file->bytes, NULL), past_mark.start);
    return g_string_free_to_bytes(g_steal_pointer(&out));
}
