/* Writes the choices into a file. No function is put around any code, so `this`, `arguments`,
 * `super`, `await`, `yield` and labels mean what they did. */
#include "base/json_writer.h"
#include "embedded/mutation/schemata/script/find_switches.js.h"
#include "embedded/mutation/schemata/script/switches.cjs.h"
#include "mutation/schemata/script/script.h"

#include <string.h>

#define SWITCHES "switches.cjs"

typedef struct {
    ScriptPlace place;
    Strand *strand;
} Choice;

static int compare_choices(gconstpointer left, gconstpointer right)
{
    const ScriptPlace *a = left, *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return a->node < b->node ? -1 : a->node > b->node;
}

/* Each has a counter of its own, so that a host can tell which mutants code has asked about. */
static void ask(Wrap *wrap, Strand *strand)
{
    strand->counter = strand->number;
    splice_text(wrap, "__proctor(%u)", strand->number);
    splice_blame(wrap, strand);
}

/* Line ends separate statements and members, and are dropped from the text of JSX. */
static CopyLines lines_for(const Splice *splice, const Node *node, const Strand *strand)
{
    for (const Node *part = node; part < node->after; part++) {
        if (node_is(part, "statement_block class_body object_type jsx_element"))
            return COPY_ON_SAME_LINES;
    }
    return splice_can_flatten(splice, node_range(node), strand->mutant) ? COPY_ON_ONE_LINE
                                                                        : COPY_ON_SAME_LINES;
}

/* As `never`, a mutant adds nothing to the type that other files see. */
static void wrap_expression(Splice *splice, const Choice *choices, guint count)
{
    const Node *node = choices->place.node;
    gboolean has_types = !flat_tree_is_in(splice_tree(splice), LANGUAGE_JAVASCRIPT);
    Wrap *wrap = splice_wrap(splice, node_range(node));
    splice_text(wrap, "(");
    for (guint i = 0; i < count; i++) {
        ask(wrap, choices[i].strand);
        splice_text(wrap, has_types ? " ? ((" : " ? (");
        splice_copy(wrap, node_range(node), choices[i].strand,
                    lines_for(splice, node, choices[i].strand));
        splice_text(wrap, has_types ? ") as never) : " : ") : ");
    }
    splice_text(wrap, "(");
    splice_original(wrap, node_range(node));
    splice_text(wrap, "))");
}

/* With an `else` of its own, it takes none from an `if` around it. */
static void wrap_statement(Splice *splice, const Choice *choices, guint count)
{
    ByteRange range = node_range(choices->place.node);
    Wrap *wrap = splice_wrap(splice, range);
    for (guint i = 0; i < count; i++) {
        splice_text(wrap, "if (");
        ask(wrap, choices[i].strand);
        splice_text(wrap, ") {} else ");
    }
    splice_original(wrap, range);
}

static guint32 past_directives(const Node *block)
{
    const Node *last = block->child;
    while (node_is(last->next, "expression_statement") && node_is(last->next->child, "string"))
        last = last->next;
    return last->end;
}

/* The body stays in its own block, with its directives first and its declarations hoisted. */
static void wrap_body(Splice *splice, const Choice *choices, guint count)
{
    const Node *block = choices->place.node;
    gboolean has_types = !flat_tree_is_in(splice_tree(splice), LANGUAGE_JAVASCRIPT);
    guint32 start = past_directives(block);
    Wrap *wrap = splice_wrap(splice, (ByteRange){start, start});
    for (guint i = 0; i < count; i++) {
        const char *text = choices[i].strand->mutant->replacement;
        const char *value = strstr(text, "return ");
        value = value != NULL ? value + strlen("return ") : "void 0";
        splice_text(wrap, ";if (");
        ask(wrap, choices[i].strand);
        splice_text(wrap, ") return (%.*s)%s;", (int)strcspn(value, ";"), value,
                    has_types ? " as never" : "");
    }
}

/* A statement that started with a parenthesis would call the line before it. */
static void keep_statements_apart(Splice *splice, const GArray *choices)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < choices->len; i++) {
        const ScriptPlace *place = &g_array_index(choices, Choice, i).place;
        if (place->kind == SCRIPT_STATEMENT)
            g_hash_table_add(done, (gpointer)place->node);
        if (place->leads == NULL || !g_hash_table_add(done, (gpointer)place->leads))
            continue;
        Wrap *wrap = splice_wrap(splice, node_range(place->leads));
        splice_text(wrap, "void 0, ");
        splice_original(wrap, node_range(place->leads));
    }
}

static void put_string(Wrap *wrap, const char *text)
{
    g_autoptr(GString) quoted = g_string_new(NULL);
    json_put_text(&(JsonWriter){.out = quoted}, NULL, text);
    splice_text(wrap, "%s", g_strchomp(quoted->str));
}

/* A declaration is hoisted, so it is there even for a module that is called before it has run. At
 * the end it moves no line, directive or leading comment. It uses no name that the file could
 * declare, and as a string its code is safe from compilers and bundlers. */
static void declare_switch(Splice *splice, const Loom *loom, const MutantFile *file)
{
    g_autofree char *code = g_strconcat(embedded_find_switches_js, "return findSwitches", NULL);
    g_autofree char *path = g_build_filename(loom->runtime_folder, SWITCHES, NULL);
    guint32 end = (guint32)file->text_length;
    Wrap *wrap = splice_wrap(splice, (ByteRange){end, end});
    splice_text(wrap, "\n// @ts-ignore\n;function __proctor(number) { return (__proctor.isOn"
                      " || (__proctor.isOn = __proctor.constructor(");
    put_string(wrap, code);
    splice_text(wrap, ")()(");
    put_string(wrap, path);
    splice_text(wrap, ").isOn))(number); }\n");
}

static GBytes *weave(const Loom *loom, const MutantFile *file, Strand *strands, guint count)
{
    static void (*const wrappers[])(Splice *, const Choice *, guint) = {
        [SCRIPT_BODY] = wrap_body,
        [SCRIPT_STATEMENT] = wrap_statement,
        [SCRIPT_EXPRESSION] = wrap_expression,
    };
    g_autoptr(Splice) splice = splice_new(file, NULL);
    g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(Choice));
    for (guint i = 0; i < count; i++) {
        Choice choice = {.strand = &strands[i]};
        strands[i].refusal = splice == NULL
                                 ? "its file cannot be parsed"
                                 : script_place_find(splice, strands[i].mutant, &choice.place);
        if (strands[i].refusal == NULL)
            g_array_append_val(choices, choice);
    }
    if (choices->len == 0)
        return NULL;
    g_array_sort(choices, compare_choices);
    keep_statements_apart(splice, choices);
    const Choice *all = (const Choice *)choices->data;
    for (guint first = 0, past = 0; first < choices->len; first = past) {
        while (past < choices->len && compare_choices(&all[first], &all[past]) == 0)
            past++;
        wrappers[all[first].place.kind](splice, all + first, past - first);
    }
    declare_switch(splice, loom, file);
    return splice_finish(splice);
}

const Weaver weaver_script = {
    .languages = (const char *const[]){"javascript", "typescript", NULL},
    .runtime = (const RuntimeFile[]){{SWITCHES, embedded_switches_cjs}, {NULL}},
    .weave = weave,
    .host = script_host,
};
