/* Mocks of the project's own classes. */
#include "source/lint/checks.h"

static void add_classes(const LintFile *file, GHashTable *classes)
{
    SourceRange rest = {0, file->test_code_from};
    for (Phrase class; sketch_find(file->sketch, "concrete-class", rest, &class);) {
        g_hash_table_add(classes, code_copy(&file->sketch->code, class.a));
        rest.start = class.whole.end;
    }
}

static void check_file(LintFile *file, GHashTable *classes)
{
    SourceRange rest = lint_test_code(file);
    for (Phrase mock; sketch_find(file->sketch, "mock-of", rest, &mock);) {
        g_autofree char *name = code_copy(&file->sketch->code, mock.a);
        if (g_hash_table_contains(classes, name))
            lint_report(file, RULE_OWN_CLASS_MOCKED, mock.whole.start,
                        "`%.200s` is mocked, and is this project's own class", name);
        else if (range_is_empty(mock.a))
            lint_report(file, RULE_OWN_CLASS_MOCKED, mock.whole.start,
                        "one of this project's own modules is mocked");
        rest.start = mock.whole.end;
    }
}

void check_mocks(LintProject *project)
{
    g_autoptr(GPtrArray) vocabularies = lint_project_vocabularies(project);
    for (guint k = 0; k < vocabularies->len; k++) {
        Vocabulary *words = vocabularies->pdata[k];
        if (!vocabulary_has(words, "mock-of"))
            continue;
        g_autoptr(GHashTable) classes =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autoptr(GPtrArray) files = lint_project_load(project, words, LOAD_ALL);
        for (guint i = 0; i < files->len; i++)
            add_classes(files->pdata[i], classes);
        for (guint i = 0; i < files->len; i++) {
            if (((LintFile *)files->pdata[i])->is_checked)
                check_file(files->pdata[i], classes);
        }
    }
}
