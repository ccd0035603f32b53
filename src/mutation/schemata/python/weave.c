/* Each mutant is behind `__proctor__[NUMBER]()`, which counts, and says whether it is on. That name
 * is a builtin, so no module or class gains one, and no function is added or renamed. */
#include "mutation/schemata/python/python.h"

#include "source/sites/search.h"

#include <string.h>

#define IS_ON "__proctor__[%u]()"

enum {
    MOST_IN_EXPRESSION = 30, /* Python's parser takes only so many parentheses in each other. */
};

/* The two mutants that a statement can have as a whole. */
typedef struct {
    Strand *removal, *swap;
} Choices;

typedef struct {
    Splice *splice;
    const FlatTree *tree;
    const Search *search;   /* For its names. */
    guint *added;           /* See python_take_back_lines(). */
    GHashTable *statements; /* From a Node to its Choices. */
    GHashTable *crowds;     /* From an expression's Node to the number of its copies. */
} Weaving;

static void note_added(const Weaving *weaving, guint32 offset)
{
    weaving->added[flat_tree_line(weaving->tree, offset)]++;
}

static void put_line_end(const Weaving *weaving, Wrap *wrap, const Node *node, const char *text)
{
    splice_text(wrap, "%s", text);
    note_added(weaving, node->start);
}

static void put_mutated(const Weaving *weaving, Wrap *wrap, ByteRange range, Strand *strand)
{
    gboolean fits = splice_can_flatten(weaving->splice, range, strand->mutant);
    splice_copy(wrap, range, strand, fits ? COPY_ON_ONE_LINE : COPY_ON_SAME_LINES);
    for (guint32 at = range.start; !fits && at < range.end; at++) {
        if (weaving->tree->text[at] == '\n')
            note_added(weaving, range.start);
    }
}

static const Node *around(const Node *node, const char *types)
{
    while (node != NULL && !node_is(node, types))
        node = node->parent;
    return node;
}

static const Node *statement_around(const Node *node)
{
    while (node->parent != NULL && !node_is(node->parent, "module block"))
        node = node->parent;
    return node;
}

/* What makes a name local or a function a generator does so even if it never runs. */
static gboolean shapes_scope(const Weaving *weaving, const Node *node, const Mutant *mutant)
{
    if (node_is(node, "named_expression"))
        return strstr(mutant->replacement, ":=") == NULL;
    if (node_is(node, "assignment"))
        return node_is(node->child, "%_pattern pattern_list") ||
               (node_is(node->parent, "assignment") && node_is(node->child, "identifier") &&
                names_is_first(weaving->search, node->child));
    if (node_is(node, "await async"))
        return around(node, "generator_expression") != NULL;
    return node_is(node, "yield");
}

static gboolean drops_what_shapes_scope(const Weaving *weaving, const Node *holder,
                                        const Mutant *mutant)
{
    for (const Node *node = holder; node < holder->after; node++) {
        if (node->start >= mutant->in_text.start && node->end <= mutant->in_text.end &&
            shapes_scope(weaving, node, mutant))
            return TRUE;
    }
    return FALSE;
}

static const char *place_expression(const Weaving *weaving, const Node *node, Strand *strand)
{
    const Mutant *mutant = strand->mutant;
    ByteRange range = mutant->in_text;
    for (const Node *part = around(node, "interpolation"); part != NULL;
         part = around(part->parent, "interpolation")) {
        if (node_child(part, "=") != NULL)
            return "an f-string prints its text";
    }
    /* Another operator, or none, may bind its neighbours in another way. */
    if (mutant->operator_ <= OPERATOR_LOGIC) {
        while (node_is(node->parent, "%_operator await") || !node->named)
            node = node->parent;
        range = node_range(node);
    }
    guint copies = GPOINTER_TO_UINT(g_hash_table_lookup(weaving->crowds, node));
    if (copies == MOST_IN_EXPRESSION)
        return "its expression has too many mutants";
    g_hash_table_insert(weaving->crowds, (gpointer)node, GUINT_TO_POINTER(copies + 1));
    Wrap *wrap = splice_wrap(weaving->splice, range);
    splice_text(wrap, "((");
    put_mutated(weaving, wrap, range, strand);
    splice_text(wrap, ") if " IS_ON " else (", strand->number);
    splice_original(wrap, range);
    splice_text(wrap, "))");
    return NULL;
}

static const char *place_body(const Weaving *weaving, const Node *first, Strand *strand)
{
    if (!python_starts_line(weaving->tree, first))
        return "its body does not start a line";
    if (node_has(first, ROLE_SIMPLE) && node_has(node_unwrap(first->child), ROLE_STRING))
        return "it may remove a docstring";
    Wrap *wrap = splice_wrap(weaving->splice, (ByteRange){first->start, first->start});
    g_autofree char *line_end = python_next_line(weaving->tree, first);
    splice_text(wrap, "if " IS_ON ": ", strand->number);
    splice_copy(wrap, strand->mutant->in_text, strand, COPY_ON_ONE_LINE);
    put_line_end(weaving, wrap, first, line_end);
    return NULL;
}

static void skip_call(const Weaving *weaving, const Node *statement, Strand *strand)
{
    Wrap *wrap = splice_wrap(weaving->splice, node_range(statement));
    splice_text(wrap, IS_ON " or (", strand->number);
    splice_original(wrap, node_range(statement));
    splice_text(wrap, ")");
    splice_blame(wrap, strand);
}

static const char *place_statement(const Weaving *weaving, const Node *statement, Strand *strand)
{
    gboolean is_removal = strand->mutant->operator_ != OPERATOR_ARITHMETIC;
    if (is_removal && !node_is(statement->child, "%assignment del")) {
        skip_call(weaving, statement, strand);
        return NULL;
    }
    if (node_is(statement->previous, ";") ||
        (node_is(statement->next, ";") && statement->next->next != NULL &&
         !python_starts_line(weaving->tree, statement->next->next)))
        return "it shares its line with another statement";
    Choices *choices = g_hash_table_lookup(weaving->statements, statement);
    if (choices == NULL) {
        choices = g_new0(Choices, 1);
        g_hash_table_insert(weaving->statements, (gpointer)statement, choices);
    }
    *(is_removal ? &choices->removal : &choices->swap) = strand;
    return NULL;
}

/* An assignment is no expression, so it needs `if`, and that needs a line. */
static void write_statement(gpointer key, gpointer value, gpointer data)
{
    const Node *statement = key;
    const Choices *choices = value;
    const Weaving *weaving = data;
    gboolean is_inline = !python_starts_line(weaving->tree, statement) &&
                         statement->previous == NULL && node_is(statement->parent, "block");
    g_autofree char *level =
        python_next_line(weaving->tree, is_inline ? statement->parent->parent : statement);
    g_autofree char *line_end = g_strconcat(level, is_inline ? " " : "", NULL);
    Wrap *wrap = splice_wrap(weaving->splice, (ByteRange){statement->start, statement->start});
    if (is_inline)
        put_line_end(weaving, wrap, statement, line_end);
    if (choices->swap != NULL) {
        splice_text(wrap, "if " IS_ON ": ", choices->swap->number);
        put_mutated(weaving, wrap, node_range(statement), choices->swap);
        put_line_end(weaving, wrap, statement, line_end);
        splice_text(wrap, choices->removal != NULL ? "el" : "else: ");
    }
    if (choices->removal != NULL) {
        splice_text(wrap, "if not " IS_ON ": ", choices->removal->number);
        splice_blame(wrap, choices->removal);
    }
}

/* Gives the refusal. */
static const char *place(const Weaving *weaving, Strand *strand)
{
    const Mutant *mutant = strand->mutant;
    guint32 start = mutant->in_text.start;
    const Node *statement =
        statement_around(splice_node_at(weaving->splice, (ByteRange){start, start + 1}));
    const Node *node = splice_node_at(weaving->splice, mutant->in_text);
    if (statement->broken)
        return "its statement was not understood";
    if (mutant->operator_ == OPERATOR_BODY)
        return place_body(weaving, statement, strand);
    if (mutant->operator_ > OPERATOR_LOGIC && drops_what_shapes_scope(weaving, node, mutant))
        return "it removes a yield, an await or the binding of a name";
    if (mutant->operator_ >= OPERATOR_STATEMENT ||
        (!node->named && node_is(node->parent, "augmented_assignment")))
        return place_statement(weaving, statement, strand);
    return place_expression(weaving, node, strand);
}

/* In ASCII, which every encoding of a Python file has. */
static void append_literal(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        if (g_ascii_isalnum(*text) || strchr("/._-", *text) != NULL)
            g_string_append_c(out, *text);
        else
            g_string_append_printf(out, "\\U%08x", g_utf8_get_char(text));
    }
    g_string_append_c(out, '"');
}

/* After the docstring and `from __future__`, where the file has shadowed no builtin yet. */
static void load_runtime(const Weaving *weaving, const char *folder)
{
    const Node *first = node_named(weaving->tree->nodes->child);
    if (node_has(first, ROLE_SIMPLE) && node_has(node_unwrap(first->child), ROLE_STRING) &&
        first->child->next == NULL && !node_says(weaving->tree, first, "f%"))
        first = node_named(first->next);
    while (node_is(first, "future_import_statement"))
        first = node_named(first->next);
    if (first == NULL)
        return;
    g_autofree char *path = g_build_filename(folder, "proctor_mutants.py", NULL);
    g_autoptr(GString) literal = g_string_new(NULL);
    append_literal(literal, path);
    Wrap *wrap = splice_wrap(weaving->splice, (ByteRange){first->start, first->start});
    splice_text(wrap,
                "hasattr(__import__(\"builtins\"), \"__proctor__\") or exec(__import__("
                "\"importlib.machinery\").machinery.SourceFileLoader(\"m\", %s).get_code(\"m\"), "
                "{\"__name__\": \"proctor_mutants\", \"__file__\": %s})",
                literal->str, literal->str);
    if (node_child(first, "block %_definition") != NULL ||
        node_is(first->child, "augmented_assignment"))
        put_line_end(weaving, wrap, first, "\n");
    else
        splice_text(wrap, "; ");
}

GBytes *python_weave(const Loom *loom, const MutantFile *file, Strand *strands, guint count)
{
    g_autoptr(Splice) splice = splice_new(file, NULL);
    if (splice == NULL || !g_utf8_validate(loom->runtime_folder, -1, NULL)) {
        for (guint i = 0; i < count; i++)
            strands[i].refusal = splice == NULL ? "its file cannot be parsed"
                                                : "the temporary folder's name is no UTF-8";
        return NULL;
    }
    const FlatTree *tree = splice_tree(splice);
    g_autofree guint *added = g_new0(guint, tree->line_starts->len + 2);
    g_autoptr(GHashTable) statements = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) crowds = g_hash_table_new(NULL, NULL);
    g_auto(Search) search;
    search_start(&search, tree);
    Weaving weaving = {splice, tree, &search, added, statements, crowds};
    load_runtime(&weaving, loom->runtime_folder);
    for (guint i = 0; i < count; i++) {
        strands[i].counter = strands[i].number;
        strands[i].refusal = place(&weaving, &strands[i]);
    }
    g_hash_table_foreach(statements, write_statement, &weaving);
    python_take_back_lines(splice, added);
    return splice_finish(splice);
}
