/* Writes the choice between a place's copies and its original. runtime.inc has what it calls. */
#include "mutation/schemata/native/native.h"

#include "embedded/mutation/schemata/native/circle.inc.h"
#include "embedded/mutation/schemata/native/runtime.inc.h"
#include "mutation/schemata/native/places.h"
#include "source/sites/branches.h"

#include <string.h>

#define RUNTIME_NAME "proctor_runtime.h"

enum {
    /* Of one place. An optimiser's time grows faster than a function does. */
    MOST_COPIED_BYTES = 128 << 10
};

typedef struct {
    Place place;
    GPtrArray *strands;
    LineUse line_use;
    gsize copied_bytes;
} Choice;

static void choice_free(gpointer data)
{
    g_ptr_array_unref(((Choice *)data)->strands);
    g_free(data);
}

static guint counter_of(const Choice *choice)
{
    return ((const Strand *)choice->strands->pdata[0])->number;
}

static gboolean replaces_all(const Strand *strand, const Node *node)
{
    return strand->mutant->in_text.start == node->start && strand->mutant->in_text.end == node->end;
}

/* Lines of its own show whose an error is. It is the mutant's for certain unless a macro's scope
 * or the two arms' types are in question. */
static void add_copy(Wrap *wrap, const Choice *choice, Strand *strand)
{
    const Place *place = &choice->place;
    gboolean is_bare =
        strand->mutant->operator_ >= OPERATOR_STATEMENT && replaces_all(strand, place->node);
    CopyLines lines = is_bare                          ? COPY_ON_ONE_LINE
                      : choice->line_use == LINES_KEPT ? COPY_ON_SAME_LINES
                                                       : COPY_ON_OWN_LINES;
    splice_copy(wrap, node_range(place->node), strand, lines);
    strand->is_verbatim =
        lines == COPY_ON_OWN_LINES && place->form != FORM_CALL && place->form != FORM_VALUE;
    if (place->form == FORM_CALL && lines != COPY_ON_OWN_LINES)
        splice_blame(wrap, strand);
}

/* Where the copies might show their wrong line numbers, so does the original. A test that minds
 * then fails with no mutant on, and the woven build is not used. */
static void add_original(Wrap *wrap, const Choice *choice)
{
    ByteRange range = node_range(choice->place.node);
    if (choice->line_use != LINES_MAYBE_SEEN) {
        splice_original(wrap, range);
        return;
    }
    splice_copy(wrap, range, NULL, COPY_ON_OWN_LINES);
    splice_copy(wrap, (ByteRange){range.end, range.end}, NULL, COPY_ON_SAME_LINES);
}

/* Makes a copy's labels its own. */
static void declare_labels(const FlatTree *tree, Wrap *wrap, const Node *block)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const Node *node = block; node < block->after; node++) {
        if (!node_is(node, "labeled_statement") || node->function != block->function)
            continue;
        char *label = span_text(tree, span_of(node->child));
        if (g_hash_table_add(seen, label))
            splice_text(wrap, "__label__ %s; ", label);
    }
}

static void choose_statement(const FlatTree *tree, Wrap *wrap, const Choice *choice)
{
    const Node *node = choice->place.node;
    splice_text(wrap, "{ proctor_reach(%u); ", counter_of(choice));
    for (guint i = 0; i < choice->strands->len; i++) {
        Strand *strand = choice->strands->pdata[i];
        splice_text(wrap, "if (proctor_on[%u]) { ", strand->number);
        if (choice->place.form == FORM_BODY && !replaces_all(strand, node))
            declare_labels(tree, wrap, node);
        add_copy(wrap, choice, strand);
        splice_text(wrap, " } else ");
    }
    splice_text(wrap, "{ ");
    add_original(wrap, choice);
    splice_text(wrap, " } }");
}

/* A macro may declare something that later statements use, or a guard that lasts to the end of the
 * block. So it gets no braces, and a mutant jumps over it. That jump is an error in C++ if it does
 * declare, and `if (1)` before a declaration is one in C. */
static void choose_call(const FlatTree *tree, Wrap *wrap, const Choice *choice)
{
    const Node *node = choice->place.node;
    gboolean needs_braces = !place_stands_in_block(node);
    guint counter = counter_of(choice);
    splice_text(wrap, "%sproctor_reach(%u); ", needs_braces ? "{ " : "", counter);
    for (guint i = 0; i < choice->strands->len; i++) {
        Strand *strand = choice->strands->pdata[i];
        splice_text(wrap, "if (proctor_on[%u]) { if (1) ", strand->number);
        add_copy(wrap, choice, strand);
        splice_text(wrap, " goto proctor_past_%u; ", counter);
        if (replaces_all(strand, node) && place_is_macro_call(tree, node->child)) {
            splice_text(wrap, "if (1) ");
            splice_copy(wrap, node_range(node), NULL, COPY_ON_SAME_LINES);
        }
        splice_text(wrap, "} ");
    }
    add_original(wrap, choice);
    splice_text(wrap, " proctor_past_%u:;%s", counter, needs_braces ? " }" : "");
}

static void choose_expression(Wrap *wrap, const Choice *choice)
{
    static const char *const arms[][2] = {
        [FORM_TRUTH] = {"((", ") ? 1 : 0)"},
        [FORM_EFFECT] = {"(void)(", ")"},
        [FORM_VALUE] = {"(", ")"},
    };
    const char *const *arm = arms[choice->place.form];
    /* An error about the value is reported where it starts. */
    if (choice->place.form == FORM_VALUE && choice->line_use != LINES_KEPT)
        splice_own_line(wrap, choice->strands->pdata[0]);
    splice_text(wrap, "((proctor_reach(%u), ", counter_of(choice));
    for (guint i = 0; i < choice->strands->len; i++) {
        Strand *strand = choice->strands->pdata[i];
        splice_text(wrap, "proctor_on[%u]%s ? %s", strand->number, i == 0 ? ")" : "", arm[0]);
        add_copy(wrap, choice, strand);
        splice_text(wrap, "%s : ", arm[1]);
    }
    splice_text(wrap, "%s", arm[0]);
    add_original(wrap, choice);
    splice_text(wrap, "%s)", arm[1]);
}

static void choose(Splice *splice, const Choice *choice)
{
    const FlatTree *tree = splice_tree(splice);
    Wrap *wrap = splice_wrap(splice, node_range(choice->place.node));
    if (choice->place.form == FORM_BODY || choice->place.form == FORM_STATEMENT)
        choose_statement(tree, wrap, choice);
    else if (choice->place.form == FORM_CALL)
        choose_call(tree, wrap, choice);
    else
        choose_expression(wrap, choice);
}

static GPtrArray *group_by_place(const Splice *splice, Strand *strands, guint count)
{
    GPtrArray *choices = g_ptr_array_new_with_free_func(choice_free);
    g_autoptr(GHashTable) by_node = g_hash_table_new(NULL, NULL);
    for (Strand *strand = strands; strand < strands + count; strand++) {
        Place place;
        strand->refusal = place_find(splice, strand->mutant, &place);
        if (strand->refusal != NULL)
            continue;
        Choice *choice = g_hash_table_lookup(by_node, place.node);
        if (choice == NULL) {
            LineUse use = place_line_use(splice_tree(splice), place.node);
            choice = g_memdup2(&(Choice){place, g_ptr_array_new(), use}, sizeof *choice);
            g_ptr_array_add(choices, choice);
            g_hash_table_insert(by_node, (gpointer)place.node, choice);
        }
        if (choice->copied_bytes > MOST_COPIED_BYTES) {
            strand->refusal = "its place has too many mutants to repeat it for each";
            continue;
        }
        if (!replaces_all(strand, place.node))
            choice->copied_bytes += place.node->end - place.node->start;
        g_ptr_array_add(choice->strands, strand);
        strand->counter = counter_of(choice);
    }
    return choices;
}

/* A `#line` in a branch that is left out has no effect, so each branch is followed by one. FALSE if
 * the file numbers its own lines. */
static gboolean renumber_after_branches(Splice *splice)
{
    const FlatTree *tree = splice_tree(splice);
    for (const Node *node = tree->nodes; node < tree->end; node++) {
        const char *word = place_directive(tree, node);
        if (word == NULL)
            continue;
        if (g_str_has_prefix(word, "line") || g_ascii_isdigit(*word))
            return FALSE;
        if (g_str_has_prefix(word, "el") || g_str_has_prefix(word, "endif")) {
            guint32 next_line = branches_end_of_directive(tree, node->start);
            splice_text(splice_wrap(splice, (ByteRange){next_line, next_line}), "\n");
        }
    }
    return TRUE;
}

static GBytes *weave(const Loom *loom, const MutantFile *file, Strand *strands, guint count)
{
    g_autoptr(Splice) splice = splice_new(file, "#line");
    const char *refusal = splice == NULL ? "its file could not be parsed"
                          : strpbrk(loom->runtime_folder, "\"\\\n") != NULL
                              ? "the runtime's path cannot be written in an #include"
                          : !renumber_after_branches(splice) ? "its file numbers its own lines"
                                                             : NULL;
    if (refusal != NULL) {
        for (guint i = 0; i < count; i++)
            strands[i].refusal = refusal;
        return NULL;
    }
    splice_text(splice_wrap(splice, (ByteRange){0, 0}),
                "#define PROCTOR_STRAND_COUNT %u\n#define PROCTOR_STRAYS \"%s/strays\"\n"
                "#include \"%s/" RUNTIME_NAME "\"\n",
                loom->strand_count, loom->runtime_folder, loom->runtime_folder);
    g_autoptr(GPtrArray) choices = group_by_place(splice, strands, count);
    for (guint i = 0; i < choices->len; i++)
        choose(splice, choices->pdata[i]);
    return splice_finish(splice);
}

const Weaver weaver_native = {
    .languages = (const char *const[]){"c", "cpp", NULL},
    .runtime = (const RuntimeFile[]){{RUNTIME_NAME, embedded_runtime_inc},
                                     {"circle.inc", embedded_circle_inc},
                                     {NULL}},
    .weave = weave,
    .host = native_host_plan,
    .join = native_host_join,
};
