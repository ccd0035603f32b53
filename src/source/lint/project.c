#include "source/lint/project.h"

#include "base/diag.h"
#include "base/parallel.h"
#include "source/lint/dialect.h"

#include <string.h>

enum {
    LONGEST_VALUE = 500
};

void lint_finding_free(gpointer data)
{
    LintFinding *finding = data;
    if (finding == NULL)
        return;
    g_free(finding->file);
    g_free(finding->test);
    g_free(finding->message);
    g_free(finding->excuse);
    g_free(finding);
}

static void file_free(gpointer data)
{
    LintFile *file = data;
    g_clear_pointer(&file->sources, g_ptr_array_unref);
    g_clear_pointer(&file->tests, g_array_unref);
    g_clear_pointer(&file->findings, g_ptr_array_unref);
    g_clear_error(&file->error);
    sketch_free(file->sketch);
    g_free(file);
}

LintProject *lint_project_new(const LintRequest *request)
{
    LintProject *project = g_new0(LintProject, 1);
    project->request = request;
    project->files = g_ptr_array_new_with_free_func(file_free);
    project->by_path = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < request->files->len; i++) {
        char *path = request->files->pdata[i];
        const Language *language = language_for_path(path);
        if (language == NULL || g_hash_table_contains(project->by_path, path))
            continue;
        LintFile *file = g_new(LintFile, 1);
        *file = (LintFile){project, path, dialect_vocabulary(language)};
        g_ptr_array_add(project->files, file);
        g_hash_table_insert(project->by_path, path, file);
    }
    return project;
}

void lint_project_free(LintProject *project)
{
    g_clear_pointer(&project->checked, g_ptr_array_unref);
    g_hash_table_unref(project->by_path);
    g_ptr_array_unref(project->files);
    g_free(project);
}

static void place_tests(LintFile *file)
{
    const Code *code = &file->sketch->code;
    file->tests = g_array_new(FALSE, FALSE, sizeof(LintTest));
    for (guint i = 0; file->sources != NULL && i < file->sources->len; i++) {
        const SourceTest *source = file->sources->pdata[i];
        LintTest test = {code_range(code, source->definition), code_range(code, source->body),
                         source};
        g_array_append_val(file->tests, test);
    }
    sort_by_start(file->tests);
}

static guint32 find_test_code(const LintFile *file, gboolean has_test_path)
{
    Phrase marker;
    if (has_test_path)
        return 0;
    if (sketch_find(file->sketch, "test-code", sketch_whole(file->sketch), &marker))
        return file->tests->len == 0
                   ? marker.whole.start
                   : MIN(marker.whole.start, g_array_index(file->tests, LintTest, 0).range.start);
    return file->tests->len > 0 ? 0 : file->sketch->code.length;
}

typedef struct {
    GPtrArray *files;
    LoadChoice choice;
} Loading;

static void load_file(guint index, gpointer data)
{
    const Loading *loading = data;
    LintFile *file = loading->files->pdata[index];
    if (file->sketch != NULL || file->error != NULL)
        return;
    g_autoptr(SourceFile) source =
        source_read(file->project->request->root, file->path, &file->error);
    if (source == NULL)
        return;
    gboolean has_test_path = vocabulary_matches(file->words, "test-path", file->path);
    if (loading->choice == LOAD_TEST_CODE && !has_test_path && file->sources == NULL &&
        !vocabulary_matches(file->words, "test-code", source->text))
        return;
    if (!source_parse(source, &file->error))
        return;
    file->sketch = sketch_new(source);
    if (file->sketch == NULL) {
        diag_set(&file->error, "the file takes too long to search");
        return;
    }
    file->findings = g_ptr_array_new_with_free_func(lint_finding_free);
    place_tests(file);
    file->test_code_from = find_test_code(file, has_test_path);
}

GPtrArray *lint_project_load(LintProject *project, const Vocabulary *words, LoadChoice choice)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    for (guint i = 0; i < project->files->len; i++) {
        LintFile *file = project->files->pdata[i];
        if ((words == NULL || file->words == words) && (choice != LOAD_CHECKED || file->is_checked))
            g_ptr_array_add(wanted, file);
    }
    parallel_for(wanted->len, 1, load_file, &(Loading){wanted, choice});
    GPtrArray *loaded = g_ptr_array_new();
    for (guint i = 0; i < wanted->len; i++) {
        if (((LintFile *)wanted->pdata[i])->sketch != NULL)
            g_ptr_array_add(loaded, wanted->pdata[i]);
    }
    return loaded;
}

gboolean lint_file_has_rule(const LintFile *file, RuleId id)
{
    const LintRequest *request = file->project->request;
    gboolean is_opt_in = rule_get(id)->opt_in_languages >> language_for_path(file->path)->id & 1;
    return rule_set_has(request->rules, id) && (!is_opt_in || rule_set_has(request->asked, id));
}

GPtrArray *lint_project_vocabularies(const LintProject *project)
{
    GPtrArray *all = g_ptr_array_new();
    for (guint i = 0; i < project->checked->len; i++) {
        const LintFile *file = project->checked->pdata[i];
        if (!g_ptr_array_find(all, file->words, NULL))
            g_ptr_array_add(all, file->words);
    }
    return all;
}

const LintTest *lint_test_at(const LintFile *file, guint32 offset)
{
    return innermost_at(file->tests, offset, 0);
}

SourceRange lint_scope_at(const LintFile *file, guint32 offset)
{
    const LintTest *test = lint_test_at(file, offset);
    if (test != NULL)
        return test->range;
    const Definition *definition = innermost_at(file->sketch->definitions, offset, 0);
    return definition != NULL ? definition->range : (SourceRange){0};
}

gboolean lint_scope_says(const LintFile *file, guint32 offset, const char *section)
{
    const Sketch *sketch = file->sketch;
    const LintTest *test = lint_test_at(file, offset);
    if (test != NULL)
        return vocabulary_matches(file->words, section, test->source->short_name) ||
               sketch_has_comment(sketch, test->source->first_line - 1, test->source->end_line,
                                  section);
    const Definition *definition = innermost_at(sketch->definitions, offset, 0);
    return definition != NULL && sketch_find(sketch, section, definition->name, NULL);
}

SourceRange lint_value_of(const LintFile *file, SourceRange within, SourceRange variable)
{
    const Code *code = &file->sketch->code;
    SourceRange value = {0};
    for (SourceRange use; !range_is_empty(use = code_find_word(code, within, variable));) {
        within.start = use.end;
        guint line = code_line(code, use.start);
        guint32 end = MIN(MAX(code_of_lines(code, line, line).end, use.end), within.end);
        /* It goes on to the semicolon if there is one close by, and else to the line's end. */
        const char *stop =
            memchr(code->text + use.end, ';', MIN(within.end - use.end, LONGEST_VALUE));
        SourceRange rest = {use.end, stop != NULL ? (guint32)(stop - code->text) : end};
        Phrase phrase;
        if (sketch_find(file->sketch, "gets-value", rest, &phrase))
            value = phrase.a;
    }
    return value;
}

SourceRange lint_test_code(const LintFile *file)
{
    return (SourceRange){file->test_code_from, file->sketch->code.length};
}

gboolean lint_file_uses(const LintFile *file, const char *framework)
{
    for (guint i = 0; i < file->tests->len; i++) {
        if (g_strcmp0(g_array_index(file->tests, LintTest, i).source->framework, framework) == 0)
            return TRUE;
    }
    return FALSE;
}

static LintFinding *add_finding(LintFile *file, RuleId rule, const SourceTest *test, guint line,
                                char *message)
{
    LintFinding *finding = g_new(LintFinding, 1);
    *finding = (LintFinding){
        .rule = rule,
        .file = g_strdup(file->path),
        .line = line,
        .test = test != NULL ? g_strdup(test->name) : NULL,
        .message = message,
        .first_line = test != NULL ? test->first_line : line,
        .last_line = test != NULL ? test->end_line : line,
    };
    g_ptr_array_add(file->findings, finding);
    return finding;
}

LintFinding *lint_report(LintFile *file, RuleId rule, guint32 offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const LintTest *test = lint_test_at(file, offset);
    return add_finding(file, rule, test != NULL ? test->source : NULL,
                       code_line(&file->sketch->code, offset), message);
}

LintFinding *lint_report_line(LintFile *file, RuleId rule, const SourceTest *test, guint line,
                              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return add_finding(file, rule, test, line, message);
}
