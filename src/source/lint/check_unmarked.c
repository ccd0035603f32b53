/* Functions that were meant to be tests, and lack the attribute, name or registration of one. */
#include "source/lint/checks.h"

#include "source/lint/reach.h"

#include <string.h>

typedef struct {
    LintFile *file;
    const Definition *definition;
    guint mentions;
} Suspect;

static gboolean is_suspect(const LintFile *file, const Definition *definition)
{
    const Sketch *sketch = file->sketch;
    guint32 start = definition->range.start;
    guint next = first_from(file->tests, definition->name.end);
    if (next > 0 && g_array_index(file->tests, LintTest, next - 1).range.end > start)
        return FALSE;
    return !definition->is_class && sketch_has_chain(sketch, definition->range, ROLE_ANY_CHECK) &&
           sketch_find(sketch, "unmarked-test", definition->range, NULL) &&
           !sketch_is_marked(sketch, definition);
}

/* In the text as it is, since a string may name a method too. */
static void count_mentions(const LintFile *file, GHashTable *suspects)
{
    g_autoptr(SourceFile) source = source_read(file->project->request->root, file->path, NULL);
    for (guint32 at = 0; source != NULL && at < source->length; at++) {
        char *word = source->text + at;
        while (code_is_word_byte(source->text[at]))
            at++;
        source->text[at] = '\0';
        Suspect *suspect = *word != '\0' ? g_hash_table_lookup(suspects, word) : NULL;
        if (suspect != NULL)
            suspect->mentions++;
    }
}

static void find_suspects(LintFile *file, GHashTable *suspects)
{
    const Sketch *sketch = file->sketch;
    for (guint i = first_from(sketch->definitions, file->test_code_from);
         i < sketch->definitions->len; i++) {
        const Definition *definition = &g_array_index(sketch->definitions, Definition, i);
        if (is_suspect(file, definition))
            g_hash_table_insert(
                suspects, code_copy(&sketch->code, reach_short_name(&sketch->code, definition)),
                g_memdup2(&(Suspect){file, definition}, sizeof(Suspect)));
    }
}

static void report(gpointer name, gpointer value, gpointer unused)
{
    (void)unused;
    const Suspect *suspect = value;
    if (suspect->mentions > 1)
        return;
    const Code *code = &suspect->file->sketch->code;
    LintFinding *finding =
        lint_report(suspect->file, RULE_UNMARKED_TEST, suspect->definition->name.start,
                    "`%.200s` asserts, but is not a test, and nothing calls it", (char *)name);
    finding->first_line = code_line(code, suspect->definition->range.start);
    finding->last_line = code_line(code, suspect->definition->range.end - 1);
    finding->other_line = finding->first_line - 1;
}

void check_unmarked(LintProject *project)
{
    g_autoptr(GPtrArray) vocabularies = lint_project_vocabularies(project);
    for (guint k = 0; k < vocabularies->len; k++) {
        g_autoptr(GHashTable) suspects =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        for (guint i = 0; i < project->checked->len; i++) {
            LintFile *file = project->checked->pdata[i];
            if (file->words == vocabularies->pdata[k])
                find_suspects(file, suspects);
        }
        for (guint i = 0; g_hash_table_size(suspects) > 0 && i < project->files->len; i++) {
            const LintFile *file = project->files->pdata[i];
            if (file->words == vocabularies->pdata[k])
                count_mentions(file, suspects);
        }
        g_hash_table_foreach(suspects, report, NULL);
    }
}
