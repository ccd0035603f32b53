#include "source/lint/sketch.h"

#include "source/lint/dialect.h"
#include "source/syntax.h"

#include <string.h>

enum {
    LONGEST_MARK = 600
};

/* The captures that a query may use:
 *
 *   @comment, @string          a comment or a docstring; any literal in quotes or slashes
 *   @definition or @class      with its @name, and its @body if the grammar puts that beside the
 * definition
 *   @statement                 an expression whose value is not used
 *   @assertion, @throw         an `assert` that is syntax and no call; a `throw` or `raise`
 *   @error                     an ERROR node
 *   @try, @branch              each with its @body
 */
typedef struct {
    const SourceFile *file;
    Sketch *sketch;
    GArray *lexemes;
} Reading;

static SourceRange captured(const QueryRun *run, const char *name)
{
    return syntax_range(query_capture(run, name));
}

static void take_comment(Reading *reading, TSNode node)
{
    Lexeme lexeme = {syntax_range(node), TRUE};
    g_array_append_val(reading->lexemes, lexeme);
    const char *text = reading->file->text + lexeme.range.start;
    guint32 length = lexeme.range.end - lexeme.range.start;
    Comment comment = {syntax_line(node), syntax_line(node), g_utf8_make_valid(text, length)};
    g_strchomp(comment.text);
    for (const char *at = comment.text; (at = strchr(at, '\n')) != NULL; at++)
        comment.last_line++;
    g_array_append_val(reading->sketch->comments, comment);
}

static void take_string(Reading *reading, SourceRange range)
{
    g_array_append_vals(reading->lexemes, &(Lexeme){range, FALSE}, 1);
    const char *start = reading->file->text + range.start;
    if (memchr(start, '\n', range.end - range.start) == NULL)
        return;
    g_autofree char *text = g_strndup(start, range.end - range.start);
    if (vocabulary_matches(reading->sketch->words, "script", text))
        g_array_append_vals(reading->sketch->chains, &(Chain){range, ROLE_SCRIPT}, 1);
}

static void take_match(Reading *reading, const QueryRun *run)
{
    static const char *const parts[] = {"name", "body", NULL};
    Sketch *sketch = reading->sketch;
    guint whole = 0;
    while (g_strv_contains(parts, query_capture_name(run, whole)))
        whole++;
    const char *kind = query_capture_name(run, whole);
    TSNode node = run->match.captures[whole].node;
    SourceRange range = syntax_range(node);
    if (g_str_equal(kind, "statement")) {
        g_array_append_val(sketch->statements, range);
    } else if (g_str_equal(kind, "string")) {
        take_string(reading, range);
    } else if (g_str_equal(kind, "comment")) {
        take_comment(reading, node);
    } else if (g_str_equal(kind, "assertion")) {
        g_array_append_vals(sketch->chains, &(Chain){range, ROLE_ASSERTION}, 1);
    } else if (g_str_equal(kind, "error")) {
        g_array_append_val(sketch->errors, range);
    } else if (g_str_equal(kind, "throw")) {
        g_array_append_val(sketch->throws, range);
    } else if (g_str_equal(kind, "definition") || g_str_equal(kind, "class")) {
        range.end = MAX(range.end, captured(run, "body").end);
        Definition definition = {range, captured(run, "name"), g_str_equal(kind, "class")};
        g_array_append_val(sketch->definitions, definition);
    } else {
        GArray *blocks = g_str_equal(kind, "try") ? sketch->tries : sketch->branches;
        SourceRange body = captured(run, "body");
        g_array_append_vals(blocks, &(Block){range, range_is_empty(body) ? range : body}, 1);
    }
}

static int compare_ranges(gconstpointer one, gconstpointer other)
{
    const SourceRange *a = one;
    const SourceRange *b = other;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end < b->end) - (a->end > b->end);
}

void sort_by_start(GArray *items)
{
    g_array_sort(items, compare_ranges);
}

/* A docstring is captured twice, and counts as a comment. */
static int compare_lexemes(gconstpointer one, gconstpointer other)
{
    int order = compare_ranges(one, other);
    return order != 0 ? order
                      : ((const Lexeme *)other)->is_comment - ((const Lexeme *)one)->is_comment;
}

/* Each item starts with `count` ranges. */
static void move_to_code(const Code *code, GArray *items, guint count)
{
    gsize size = g_array_get_element_size(items);
    for (guint i = 0; i < items->len; i++) {
        SourceRange *ranges = (gpointer)(items->data + i * size);
        for (guint k = 0; k < count; k++)
            ranges[k] = code_range(code, ranges[k]);
    }
    sort_by_start(items);
}

/* Drops what only looks like a call: the name in a definition, and `assert (x)` a second time. */
static void drop_false_chains(Sketch *sketch)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < sketch->definitions->len; i++) {
        const Definition *definition = &g_array_index(sketch->definitions, Definition, i);
        g_hash_table_add(taken, GUINT_TO_POINTER(definition->name.start));
    }
    Chain *chains = (gpointer)sketch->chains->data;
    guint kept = 0;
    for (guint i = 0; i < sketch->chains->len; i++) {
        if (g_hash_table_add(taken, GUINT_TO_POINTER(chains[i].range.start)))
            chains[kept++] = chains[i];
    }
    g_array_set_size(sketch->chains, kept);
}

static void comment_clear(gpointer comment)
{
    g_free(((Comment *)comment)->text);
}

Sketch *sketch_new(const SourceFile *file)
{
    Sketch *sketch = g_new0(Sketch, 1);
    sketch->path = g_strdup(file->path);
    sketch->words = dialect_vocabulary(file->language);
    sketch->chains = g_array_new(FALSE, FALSE, sizeof(Chain));
    sketch->definitions = g_array_new(FALSE, FALSE, sizeof(Definition));
    sketch->statements = g_array_new(FALSE, FALSE, sizeof(SourceRange));
    sketch->throws = g_array_new(FALSE, FALSE, sizeof(SourceRange));
    sketch->errors = g_array_new(FALSE, FALSE, sizeof(SourceRange));
    sketch->tries = g_array_new(FALSE, FALSE, sizeof(Block));
    sketch->branches = g_array_new(FALSE, FALSE, sizeof(Block));
    sketch->comments = g_array_new(FALSE, FALSE, sizeof(Comment));
    g_array_set_clear_func(sketch->comments, comment_clear);

    g_autoptr(GArray) lexemes = g_array_new(FALSE, FALSE, sizeof(Lexeme));
    Reading reading = {file, sketch, lexemes};
    g_auto(QueryRun) run = query_run(dialect_query(file->language), file, source_root(file));
    while (query_next(&run))
        take_match(&reading, &run);
    g_array_sort(lexemes, compare_lexemes);
    sketch->code = code_build(file, lexemes);
    if (query_ran_out_of_time(&run)) {
        sketch_free(sketch);
        return NULL;
    }
    move_to_code(&sketch->code, sketch->chains, 1);
    move_to_code(&sketch->code, sketch->definitions, 2);
    move_to_code(&sketch->code, sketch->statements, 1);
    move_to_code(&sketch->code, sketch->throws, 1);
    move_to_code(&sketch->code, sketch->errors, 1);
    move_to_code(&sketch->code, sketch->tries, 2);
    move_to_code(&sketch->code, sketch->branches, 2);
    sort_by_start(sketch->comments);
    chains_find(&sketch->code, sketch->words, sketch->chains);
    sort_by_start(sketch->chains);
    drop_false_chains(sketch);
    return sketch;
}

void sketch_free(Sketch *sketch)
{
    if (sketch == NULL)
        return;
    GArray *arrays[] = {sketch->chains, sketch->definitions, sketch->statements, sketch->throws,
                        sketch->tries,  sketch->branches,    sketch->comments,   sketch->errors};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    code_clear(&sketch->code);
    g_free(sketch->path);
    g_free(sketch);
}

gboolean sketch_find(const Sketch *sketch, const char *section, SourceRange within, Phrase *found)
{
    return vocabulary_find(sketch->words, section, &sketch->code, within, found);
}

const Chain *sketch_next_chain(const Sketch *sketch, SourceRange *rest, Roles roles)
{
    for (guint i = first_from(sketch->chains, rest->start); i < sketch->chains->len; i++) {
        const Chain *chain = &g_array_index(sketch->chains, Chain, i);
        if (chain->range.start >= rest->end)
            break;
        if (chain->roles & roles) {
            rest->start = chain->range.start + 1;
            return chain;
        }
    }
    return NULL;
}

gboolean sketch_has_chain(const Sketch *sketch, SourceRange within, Roles roles)
{
    return sketch_next_chain(sketch, &within, roles) != NULL;
}

gboolean sketch_calls_own(const Sketch *sketch, SourceRange range)
{
    SourceRange name;
    if (!code_next_word(&sketch->code, &range, &name) || sketch->code.text[name.end] != '(')
        return FALSE;
    for (guint i = 0; i < sketch->definitions->len; i++) {
        if (code_equal(&sketch->code, g_array_index(sketch->definitions, Definition, i).name, name))
            return TRUE;
    }
    return FALSE;
}

gboolean sketch_is_marked(const Sketch *sketch, const Definition *definition)
{
    guint32 start = definition->range.start;
    SourceRange before = {start - MIN(start, LONGEST_MARK), start};
    return sketch_find(sketch, "mark-before", before, NULL);
}

gboolean sketch_is_statement(const Sketch *sketch, SourceRange range)
{
    guint index = first_from(sketch->statements, range.start);
    if (index == sketch->statements->len)
        return FALSE;
    SourceRange statement = g_array_index(sketch->statements, SourceRange, index);
    return statement.start == range.start &&
           statement.end ==
               range.end + (statement.end > range.end && sketch->code.text[range.end] == ';');
}

gboolean sketch_has_comment(const Sketch *sketch, guint first, guint last, const char *section)
{
    guint next = first_from(sketch->comments, first);
    for (guint i = next > 0 ? next - 1 : 0; i < sketch->comments->len; i++) {
        const Comment *comment = &g_array_index(sketch->comments, Comment, i);
        if (comment->first_line > last)
            break;
        if (comment->last_line >= first &&
            vocabulary_matches(sketch->words, section, comment->text))
            return TRUE;
    }
    return FALSE;
}

gconstpointer innermost_at(const GArray *items, guint32 offset, guint32 from)
{
    gsize size = g_array_get_element_size((GArray *)items);
    for (guint i = first_from(items, offset + 1); i > 0; i--) {
        const SourceRange *range = (gconstpointer)(items->data + (i - 1) * size);
        if (range->start < from)
            break;
        if (range_holds(*range, offset))
            return range;
    }
    return NULL;
}
