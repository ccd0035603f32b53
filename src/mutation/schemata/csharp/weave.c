/* Writes each place as a choice between the original and one copy for each of its mutants. The
 * runtime goes at the end of the file, under a name of its own, so no project file has to change.
 */
#include "mutation/schemata/csharp/csharp.h"

#include "embedded/mutation/schemata/csharp/runtime/Switches.cs.h"
#include "mutation/schemata/csharp/places.h"
#include "mutation/schemata/splice.h"

#include <string.h>

enum {
    /* Past this, a method may have more variables than .NET allows. */
    MOST_BYTES_COPIED = 1 << 20
};

typedef struct {
    Place place;
    ByteRange range;
    GPtrArray *strands; /* The first one's number is the counter. */
} Choice;

typedef struct {
    Splice *splice;
    const FlatTree *tree;
    Strand *strands;
    char *runtime;       /* The name of this file's class. */
    GPtrArray *choices;  /* Choice * */
    GHashTable *by_node; /* The same, by their places. */
    GHashTable *counted; /* The bodies of the loops that count their turns. */
} Weaving;

typedef struct {
    guint32 offset;
    const char *text;
} Insertion;

static void choice_free(gpointer data)
{
    g_ptr_array_unref(((Choice *)data)->strands);
    g_free(data);
}

/* The runtime knows a mutant by its place among those of the file. */
static guint index_of(const Weaving *weaving, const Strand *strand)
{
    return (guint)(strand - weaving->strands);
}

/* Whether each `#if` and `#region` that starts or ends in the range does both. */
static gboolean has_whole_directives(const FlatTree *tree, ByteRange range)
{
    int depth = 0;
    const char *end = tree->text + range.end;
    for (const char *at = tree->text + range.start; (at = memchr(at, '\n', (gsize)(end - at)));) {
        at++;
        const char *word = at + strspn(at, " \t");
        if (word >= end || *word != '#')
            continue;
        word += 1 + strspn(word + 1, " \t");
        if (*word == 'e' && word[1] != 'r' && depth == 0)
            return FALSE;
        depth += g_str_has_prefix(word, "if") + g_str_has_prefix(word, "region") -
                 g_str_has_prefix(word, "end");
    }
    return depth == 0;
}

static const char *add_to_choice(Weaving *weaving, Strand *strand)
{
    const Mutant *mutant = strand->mutant;
    Place place = csharp_place(weaving->tree, splice_node_at(weaving->splice, mutant->in_text),
                               mutant->operator_);
    if (place.node == NULL)
        return "the compiler needs its value, or its exact type";
    ByteRange range = node_range(place.node);
    if (place.form == FORM_ARROW)
        range.end = place.node->parent->end;
    if (place.node->broken || place.node->parent->error || mutant->in_text.end > range.end)
        return "the code around it cannot be parsed";
    if (!has_whole_directives(weaving->tree, range) || node_is(place.node, "preproc_%"))
        return "a directive cuts through its statement";

    Choice *choice = g_hash_table_lookup(weaving->by_node, place.node);
    if (choice == NULL) {
        choice = g_memdup2(&(Choice){place, range, g_ptr_array_new()}, sizeof(Choice));
        g_ptr_array_add(weaving->choices, choice);
        g_hash_table_insert(weaving->by_node, (gpointer)place.node, choice);
    } else if ((gsize)choice->strands->len * (range.end - range.start) > MOST_BYTES_COPIED) {
        return "its function is too long to copy once more";
    }
    g_ptr_array_add(choice->strands, strand);
    strand->counter = ((const Strand *)choice->strands->pdata[0])->number;
    return NULL;
}

static int compare_insertions(gconstpointer left, gconstpointer right)
{
    guint32 a = ((const Insertion *)left)->offset, b = ((const Insertion *)right)->offset;
    return a < b ? -1 : a > b;
}

/* A copy has no counter in it, so its loops get one, or a hang there would go unseen. The original
 * gets the same, since its count sets the limit. Returns what to insert in each copy. */
static GArray *count_loops(Weaving *weaving, const Choice *choice, const char *opening)
{
    GArray *insertions = g_array_new(FALSE, FALSE, sizeof(Insertion));
    for (const Node *node = choice->place.node; node < choice->place.node->after;
         node = node_has(node, ROLE_STRING) ? node->after : node + 1) {
        gboolean is_loop = node_has(node, ROLE_LOOP) || node_is(node, "foreach_statement");
        const Node *body = is_loop ? node_field(node, "body") : NULL;
        if (body == NULL || node_is(body, "preproc_%"))
            continue;
        g_array_append_vals(insertions, (Insertion[]){{body->start, opening}, {body->end, " }"}},
                            2);
        if (!g_hash_table_add(weaving->counted, (gpointer)body))
            continue;
        Wrap *wrap = splice_wrap(weaving->splice, node_range(body));
        splice_text(wrap, "%s", opening);
        splice_original(wrap, node_range(body));
        splice_text(wrap, " }");
    }
    g_array_sort(insertions, compare_insertions);
    return insertions;
}

/* `from` to `to`, with the insertions in it or at either end. */
static void append_part(GString *out, const char *text, guint32 from, guint32 to,
                        const GArray *insertions)
{
    guint32 at = from;
    for (guint i = 0; i < insertions->len; i++) {
        const Insertion *insertion = &g_array_index(insertions, Insertion, i);
        if (insertion->offset < from || insertion->offset > to)
            continue;
        g_string_append_len(out, text + at, insertion->offset - at);
        g_string_append(out, insertion->text);
        at = insertion->offset;
    }
    g_string_append_len(out, text + at, to - at);
}

/* What stands around the copied text, and around the original. */
typedef struct {
    ByteRange range;
    char *before;
    const char *after;
    const char *copy_after; /* More, for the copies alone. */
} Frame;

/* The compiler reports an `out` parameter or a struct's field that has no value at the function's
 * name, unless there is a `return` to report it at. */
static gboolean can_end_in_return(const FlatTree *tree, const Node *node)
{
    return node->parent == node->function && !node_has(node->function, ROLE_LAMBDA) &&
           !csharp_returns_value(tree, node->function);
}

static Frame frame_of(const FlatTree *tree, const Choice *choice)
{
    const Node *node = choice->place.node;
    g_autofree char *type =
        choice->place.type != NULL ? span_text(tree, span_of(choice->place.type)) : NULL;
    Frame frame = {choice->range, .after = "", .copy_after = ""};
    switch (choice->place.form) {
    case FORM_STATEMENT:
        frame.copy_after = can_end_in_return(tree, node) ? " return;" : "";
        break;
    case FORM_ARROW:
        frame.range.start = node->child->end;
        if (csharp_returns_value(tree, node->parent) &&
            !node_is(node->child->next, "throw_expression"))
            frame.before = g_strdup("return ");
        else if (node_is(node->parent, "constructor_declaration"))
            frame.copy_after = " return;";
        break;
    case FORM_CONDITION:
        frame.before = g_strdup("((");
        frame.after = ") ? true : false)";
        break;
    case FORM_VALUE:
        frame.before = type == NULL                              ? g_strdup("(")
                       : node_is(node, "initializer_expression") ? g_strdup_printf("(new %s ", type)
                                                                 : g_strdup_printf("(%s)(", type);
        frame.after = ")";
        break;
    }
    return frame;
}

static void append_copy(GString *out, const FlatTree *tree, const Frame *frame,
                        const Mutant *mutant, const GArray *insertions)
{
    if (mutant->in_text.start < frame->range.start) {
        g_string_append(out, mutant->replacement); /* A whole body, for `=> …;`. */
    } else {
        g_string_append(out, frame->before != NULL ? frame->before : "");
        append_part(out, tree->text, frame->range.start, mutant->in_text.start, insertions);
        g_string_append(out, mutant->replacement);
        append_part(out, tree->text, mutant->in_text.end, frame->range.end, insertions);
        g_string_append(out, frame->after);
    }
    g_string_append(out, frame->copy_after);
}

static void write_choice(Weaving *weaving, const Loom *loom, const Choice *choice)
{
    const Place *place = &choice->place;
    const char *runtime = weaving->runtime;
    guint counter = index_of(weaving, choice->strands->pdata[0]);
    gboolean is_value = place->form == FORM_CONDITION || place->form == FORM_VALUE;
    gboolean is_getter = place->form == FORM_ARROW &&
                         node_is(place->node->parent, "property_declaration indexer_declaration");
    g_autofree char *opening = g_strdup_printf("{ %s.At(%u); ", runtime, counter);
    g_autoptr(GArray) insertions = count_loops(weaving, choice, opening);
    Frame frame = frame_of(weaving->tree, choice);

    Wrap *wrap = splice_wrap(weaving->splice, choice->range);
    splice_text(wrap, "%s", is_getter ? "{ get " : "");
    splice_text(wrap, is_value ? "(%s.At(%u) ? (" : "{ if (%s.At(%u)) { ", runtime, counter);
    g_autoptr(GString) copy = g_string_new(NULL);
    for (guint i = 0; i < choice->strands->len; i++) {
        Strand *strand = choice->strands->pdata[i];
        gboolean is_last = i + 1 == choice->strands->len;
        g_string_truncate(copy, 0);
        if (!is_last)
            g_string_printf(copy, is_value ? "%s.On(%u) ? " : "if (%s.On(%u)) ", runtime,
                            index_of(weaving, strand));
        g_string_append(copy, is_value ? "" : "{ ");
        append_copy(copy, weaving->tree, &frame, strand->mutant, insertions);
        g_string_append(copy, is_value ? (is_last ? ") : " : " : ")
                                       : (is_last ? " } } else " : " } else "));
        strand->is_verbatim = TRUE;
        if (loom->keeps_lines) {
            splice_line_of(wrap, frame.range.start);
            splice_text(wrap, "%s", copy->str);
            splice_blame(wrap, strand);
        } else {
            splice_own_lines(wrap, copy->str, strand);
        }
    }
    splice_line_of(wrap, frame.range.start);
    splice_text(wrap, "%s", frame.before != NULL ? frame.before : "");
    splice_original(wrap, frame.range);
    splice_text(wrap, "%s%s%s", frame.after, is_value ? ")" : " }", is_getter ? " }" : "");
    g_free(frame.before);
}

/* In ASCII, which suits a file of any encoding. */
static char *string_literal(const char *text)
{
    GString *literal = g_string_new("\"");
    g_autofree gunichar2 *units = g_utf8_to_utf16(text, -1, NULL, NULL, NULL);
    for (const gunichar2 *unit = units; unit != NULL && *unit != 0; unit++)
        g_string_append_printf(literal, "\\u%04x", *unit);
    return g_string_free(g_string_append_c(literal, '"'), FALSE);
}

static void write_runtime(const Weaving *weaving, const Loom *loom, guint count)
{
    g_autoptr(GString) numbers = g_string_new(NULL);
    g_autoptr(GString) counters = g_string_new(NULL);
    g_autofree guint *counter_of = g_new0(guint, count);
    for (guint i = 0; i < weaving->choices->len; i++) {
        const GPtrArray *strands = ((const Choice *)weaving->choices->pdata[i])->strands;
        for (guint j = 0; j < strands->len; j++)
            counter_of[index_of(weaving, strands->pdata[j])] = index_of(weaving, strands->pdata[0]);
    }
    for (guint i = 0; i < count; i++) {
        const Strand *strand = &weaving->strands[i];
        g_string_append_printf(numbers, "%d, ", strand->refusal == NULL ? (int)strand->number : -1);
        g_string_append_printf(counters, "%u, ", counter_of[i]);
    }
    g_autofree char *strays = g_build_filename(loom->runtime_folder, "strays", NULL);
    g_autofree char *strays_literal = string_literal(strays);

    g_autoptr(GString) text = g_string_new(embedded_Switches_cs);
    g_string_replace(text, "ProctorSwitches", weaving->runtime, 0);
    g_string_replace(text, "0 /* numbers */", numbers->str, 1);
    g_string_replace(text, "0 /* counters */", counters->str, 1);
    g_string_replace(text, "\"strays\"", strays_literal, 1);
    guint32 end = weaving->tree->source->length;
    /* Lines that no copy has: an error here is no mutant's. */
    g_string_prepend(text, "\n#pragma warning disable\n");
    splice_own_lines(splice_wrap(weaving->splice, (ByteRange){end, end}), text->str, NULL);
}

static gboolean numbers_its_own_lines(const FlatTree *tree)
{
    for (const Node *node = tree->nodes; node < tree->end; node++) {
        if (strcmp(node->type, "preproc_line") == 0)
            return TRUE;
    }
    return FALSE;
}

GBytes *csharp_weave(const Loom *loom, const MutantFile *file, Strand *strands, guint count)
{
    g_autoptr(Splice) splice = splice_new(file, "#line");
    const char *refusal = splice == NULL                               ? "its file cannot be parsed"
                          : numbers_its_own_lines(splice_tree(splice)) ? "its file has #line"
                                                                       : NULL;
    for (guint i = 0; i < count; i++)
        strands[i].refusal = refusal;
    if (refusal != NULL || count == 0)
        return NULL;

    splice_shift_lines(splice, loom->keeps_lines ? 0 : LOOM_LINE_SHIFT);
    /* Another assembly may see this class, under InternalsVisibleTo, beside its own. */
    g_autofree char *runtime = g_strdup_printf("ProctorSwitches%u", strands[0].number);
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(choice_free);
    g_autoptr(GHashTable) by_node = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    Weaving weaving = {splice, splice_tree(splice), strands, runtime, choices, by_node, counted};
    for (guint i = 0; i < count; i++)
        strands[i].refusal = add_to_choice(&weaving, &strands[i]);
    for (guint i = 0; i < choices->len; i++)
        write_choice(&weaving, loom, choices->pdata[i]);
    write_runtime(&weaving, loom, count);
    return splice_finish(splice);
}
