#include "source/lint/libraries.h"

enum {
    TESTS_THAT_MAKE_A_HABIT = 3
};

/* What the test's last statement starts by calling, as `a` if that is a function, or else as `b`.
 */
static Phrase last_call(const Reached *reached)
{
    const Sketch *sketch = reached->file->sketch;
    SourceRange body = reached->test->body;
    SourceRange last = {0};
    for (guint i = first_from(sketch->statements, body.start); i < sketch->statements->len; i++) {
        SourceRange statement = g_array_index(sketch->statements, SourceRange, i);
        if (statement.start >= body.end)
            break;
        if (statement.start >= last.end)
            last = statement;
    }
    Phrase call = {0};
    sketch_find(sketch, "starts-with-call", last, &call);
    return call;
}

static gboolean is_imported(const LintFile *file, SourceRange name)
{
    SourceRange head = {0, g_array_index(file->tests, LintTest, 0).range.start};
    return !range_is_empty(code_find_word(&file->sketch->code, head, name));
}

static void forget_defined(LintProject *project, const Vocabulary *words, GHashTable *uses)
{
    g_autoptr(GPtrArray) files = lint_project_load(project, words, LOAD_ALL);
    for (guint k = 0; k < files->len; k++) {
        const Sketch *sketch = ((const LintFile *)files->pdata[k])->sketch;
        for (guint i = 0; i < sketch->definitions->len; i++) {
            const Definition *definition = &g_array_index(sketch->definitions, Definition, i);
            g_autofree char *name =
                code_copy(&sketch->code, reach_short_name(&sketch->code, definition));
            g_hash_table_remove(uses, name);
        }
    }
}

typedef struct {
    GPtrArray *tests;
    gboolean is_inherited;
} Use;

static void use_free(gpointer use)
{
    g_ptr_array_unref(((Use *)use)->tests);
    g_free(use);
}

static gboolean is_rare(gpointer name, gpointer value, gpointer unused)
{
    (void)name;
    (void)unused;
    const Use *use = value;
    return !use->is_inherited && use->tests->len < TESTS_THAT_MAKE_A_HABIT;
}

static void note_use(GHashTable *uses, Reached *reached)
{
    Phrase call = last_call(reached);
    gboolean is_inherited = !range_is_empty(call.b);
    if (!is_inherited && (range_is_empty(call.a) || !is_imported(reached->file, call.a)))
        return;
    g_autofree char *name = code_copy(&reached->file->sketch->code, is_inherited ? call.b : call.a);
    Use *use = g_hash_table_lookup(uses, name);
    if (use == NULL) {
        use = g_memdup2(&(Use){g_ptr_array_new(), is_inherited}, sizeof(Use));
        g_hash_table_insert(uses, g_steal_pointer(&name), use);
    }
    g_ptr_array_add(use->tests, reached);
}

void libraries_credit(LintProject *project, GArray *tests, guint bits)
{
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, use_free);
    for (guint i = 0; i < tests->len; i++) {
        if (g_array_index(tests, Reached, i).bits == 0)
            note_use(uses, &g_array_index(tests, Reached, i));
    }
    g_hash_table_foreach_remove(uses, is_rare, NULL);
    if (g_hash_table_size(uses) > 0)
        forget_defined(project, g_array_index(tests, Reached, 0).file->words, uses);
    GHashTableIter each;
    g_hash_table_iter_init(&each, uses);
    for (gpointer value; g_hash_table_iter_next(&each, NULL, &value);) {
        const Use *use = value;
        for (guint i = 0; i < use->tests->len; i++)
            ((Reached *)use->tests->pdata[i])->bits = bits;
    }
}
