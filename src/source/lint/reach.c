#include "source/lint/reach.h"

#include <string.h>

/* A test, a definition, or a name that stands for all of its definitions. Bits flow to `users`. */
typedef struct {
    guint bits;
    GPtrArray *users;
    const LintFile *file; /* NULL for a name. */
    SourceRange range;
    GPtrArray *meanings; /* A name's definitions. */
    gboolean is_class, is_queued;
} Node;

typedef struct {
    const Probe *probe;
    GPtrArray *nodes;
    GHashTable *names_by_file; /* LintFile * to a table like the next. */
    GHashTable *names;         /* To their nodes. A name that is called has "(" after it. */
    GHashTable *helper_names;  /* The same, of the files that have no tests. */
    GPtrArray *queue;
    GPtrArray *waiting; /* Names of the whole project, until its files are loaded; then NULL. */
    GString *key;
} Tracer;

static gboolean is_call(const Code *code, SourceRange word)
{
    const char *after = code->text + word.end;
    if (after[0] == '[') /* Go's type arguments. */
        after += strspn(after, "[*.,_" G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS);
    return after[0] == '(' || g_str_has_prefix(after, "](") || after[0] == '<' ||
           (after[0] == '!' && after[1] != '=') || g_str_has_prefix(after, "::<") ||
           g_str_has_prefix(after, ".call(") || g_str_has_prefix(after, ".apply(");
}

static gboolean comes_after(const Code *code, guint32 offset, const char *text)
{
    gsize length = strlen(text);
    return offset >= length && memcmp(code->text + offset - length, text, length) == 0;
}

typedef enum {
    RECEIVER_NONE, /* Or the test's own object. */
    RECEIVER_TYPE,
    RECEIVER_OBJECT,
} Receiver;

static Receiver receiver_of(const Code *code, SourceRange word)
{
    static const char *const own[] = {"self.", "this.", "this->", "cls."};
    if (!code_is_member(code, word.start))
        return comes_after(code, word.start, "::") ? RECEIVER_TYPE : RECEIVER_NONE;
    for (gsize i = 0; i < G_N_ELEMENTS(own); i++) {
        if (comes_after(code, word.start, own[i]))
            return RECEIVER_NONE;
    }
    if (comes_after(code, word.start, "super.") || comes_after(code, word.start, "super().") ||
        comes_after(code, word.start, "base."))
        return RECEIVER_TYPE;
    guint32 start = word.start - 1;
    while (start > 0 && code_is_word_byte(code->text[start - 1]))
        start--;
    return g_ascii_isupper(code->text[start]) ? RECEIVER_TYPE : RECEIVER_OBJECT;
}

/* As an argument, a parameter that names a fixture, a decorator, a macro or a value. */
static gboolean is_handed_on(const Code *code, SourceRange word)
{
    return strchr(",);}", code->text[word.end]) != NULL || comes_after(code, word.start, "@") ||
           (code->text[word.end] == ':' && code->text[word.end + 1] != ':');
}

SourceRange reach_short_name(const Code *code, const Definition *definition)
{
    SourceRange rest = definition->name;
    SourceRange last = rest;
    for (SourceRange word; code_next_word(code, &rest, &word);) {
        last = word;
        if (code->text[word.end] == '<')
            break;
    }
    return last;
}

static void node_free(gpointer data)
{
    Node *node = data;
    g_clear_pointer(&node->users, g_ptr_array_unref);
    g_clear_pointer(&node->meanings, g_ptr_array_unref);
    g_free(node);
}

static Node *add_node(Tracer *tracer, const LintFile *file, SourceRange range)
{
    Node *node = g_new0(Node, 1);
    node->file = file;
    node->range = range;
    g_ptr_array_add(tracer->nodes, node);
    return node;
}

static void append(GPtrArray **array, gpointer item)
{
    if (*array == NULL)
        *array = g_ptr_array_new();
    g_ptr_array_add(*array, item);
}

static void give_bits(Node *first, guint bits)
{
    if ((first->bits & bits) == bits)
        return;
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    g_ptr_array_add(left, first);
    while (left->len > 0) {
        Node *node = g_ptr_array_steal_index_fast(left, left->len - 1);
        if ((node->bits & bits) != bits && node->users != NULL)
            g_ptr_array_extend(left, node->users, NULL, NULL);
        node->bits |= bits;
    }
}

static void link_nodes(Node *user, Node *used, GPtrArray *queue)
{
    append(&used->users, user);
    give_bits(user, used->bits);
    if (!used->is_queued)
        g_ptr_array_add(queue, used);
    used->is_queued = TRUE;
}

static Node *find_name(Tracer *tracer, GHashTable *names, const Code *code, SourceRange word,
                       gboolean is_called)
{
    g_string_truncate(tracer->key, 0);
    g_string_append_len(tracer->key, code->text + word.start, word.end - word.start);
    g_string_append(tracer->key, is_called ? "(" : "");
    return g_hash_table_lookup(names, tracer->key->str);
}

static Node *need_name(Tracer *tracer, GHashTable *names, const Code *code, SourceRange word,
                       gboolean is_called)
{
    Node *name = find_name(tracer, names, code, word, is_called);
    if (name == NULL) {
        name = add_node(tracer, NULL, word);
        g_hash_table_insert(names, g_strdup(tracer->key->str), name);
    }
    return name;
}

/* A class counts only where it is called, since tests name their fixture's class. */
static void define(Tracer *tracer, GHashTable *names, const Code *code, SourceRange word,
                   Node *node)
{
    append(&need_name(tracer, names, code, word, TRUE)->meanings, node);
    if (!node->is_class)
        append(&need_name(tracer, names, code, word, FALSE)->meanings, node);
}

static GHashTable *name_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static GHashTable *names_in(Tracer *tracer, const LintFile *file)
{
    GHashTable *names = g_hash_table_lookup(tracer->names_by_file, file);
    if (names != NULL)
        return names;
    names = name_table_new();
    g_hash_table_insert(tracer->names_by_file, (gpointer)file, names);
    const GArray *definitions = file->sketch->definitions;
    const Code *code = &file->sketch->code;
    for (guint i = first_from(definitions, file->test_code_from); i < definitions->len; i++) {
        const Definition *definition = &g_array_index(definitions, Definition, i);
        guint next = first_from(file->tests, definition->range.start);
        if (next > 0 && range_holds(g_array_index(file->tests, LintTest, next - 1).body,
                                    definition->range.start))
            continue;
        Node *node = add_node(tracer, file, definition->range);
        node->is_class = definition->is_class;
        define(tracer, names, code, reach_short_name(code, definition), node);
        define(tracer, tracer->names, code, reach_short_name(code, definition), node);
        if (file->sources == NULL)
            define(tracer, tracer->helper_names, code, reach_short_name(code, definition), node);
    }
    return names;
}

static gboolean is_being_defined(const Sketch *sketch, SourceRange word)
{
    guint next = first_from(sketch->definitions, word.start + 1);
    return next > 0 &&
           range_holds(g_array_index(sketch->definitions, Definition, next - 1).name, word.start);
}

static void follow_word(Tracer *tracer, Node *node, SourceRange word)
{
    const Code *code = &node->file->sketch->code;
    gboolean is_called = is_call(code, word);
    if ((!is_called && !is_handed_on(code, word)) || is_being_defined(node->file->sketch, word))
        return;
    Node *here = find_name(tracer, names_in(tracer, node->file), code, word, is_called);
    if (here != NULL)
        link_nodes(node, here, tracer->queue);
    Receiver receiver = receiver_of(code, word);
    if (here != NULL && receiver == RECEIVER_NONE)
        return;
    if (is_called && tracer->probe->look_at_call != NULL)
        give_bits(node, tracer->probe->look_at_call(node->file, word));
    gboolean may_be_among_tests =
        is_called ? receiver != RECEIVER_OBJECT
                  : receiver == RECEIVER_TYPE ||
                        sketch_find(node->file->sketch, "shared-test", word, NULL);
    GHashTable *names = may_be_among_tests ? tracer->names : tracer->helper_names;
    link_nodes(node, need_name(tracer, names, code, word, is_called),
               tracer->waiting != NULL ? tracer->waiting : tracer->queue);
}

static gboolean has_enough(const Tracer *tracer, guint bits)
{
    return (bits & tracer->probe->enough) == tracer->probe->enough;
}

static void follow(Tracer *tracer, Node *node)
{
    for (guint i = 0; node->meanings != NULL && i < node->meanings->len; i++)
        link_nodes(node, node->meanings->pdata[i], tracer->queue);
    if (node->file == NULL)
        return;
    give_bits(node, tracer->probe->look(node->file, node->range));
    SourceRange rest = node->range;
    for (SourceRange word; !has_enough(tracer, node->bits) &&
                           code_next_word(&node->file->sketch->code, &rest, &word);)
        follow_word(tracer, node, word);
}

static void follow_all(Tracer *tracer)
{
    while (tracer->queue->len > 0)
        follow(tracer, g_ptr_array_steal_index_fast(tracer->queue, tracer->queue->len - 1));
}

/* The first nodes are the tests. Says whether all have enough. */
static gboolean copy_bits(const Tracer *tracer, GArray *tests)
{
    gboolean all = TRUE;
    for (guint i = 0; i < tests->len; i++) {
        Reached *reached = &g_array_index(tests, Reached, i);
        reached->bits |= ((Node *)tracer->nodes->pdata[i])->bits;
        all &= has_enough(tracer, reached->bits);
    }
    return all;
}

void reach_trace(LintProject *project, const Vocabulary *words, const Probe *probe, GArray *tests)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(node_free);
    g_autoptr(GHashTable) names_by_file =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) names = name_table_new();
    g_autoptr(GHashTable) helper_names = name_table_new();
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(GString) key = g_string_new(NULL);
    Tracer tracer = {probe, nodes, names_by_file, names, helper_names, queue, waiting, key};
    for (guint i = 0; i < tests->len; i++) {
        const Reached *reached = &g_array_index(tests, Reached, i);
        g_ptr_array_add(queue, add_node(&tracer, reached->file, reached->test->range));
    }
    follow_all(&tracer);
    if (copy_bits(&tracer, tests))
        return;
    g_autoptr(GPtrArray) files = lint_project_load(project, words, LOAD_TEST_CODE);
    for (guint i = 0; i < files->len; i++)
        names_in(&tracer, files->pdata[i]);
    tracer.queue = g_steal_pointer(&tracer.waiting);
    follow_all(&tracer);
    copy_bits(&tracer, tests);
}
