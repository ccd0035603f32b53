#include "source/lint/lint.h"

#include "base/glob.h"
#include "base/parallel.h"
#include "source/lint/project.h"
#include "source/lint/suppressions.h"

#include <string.h>

static gboolean is_changed(const LintRequest *request, const char *path, guint first, guint last)
{
    if (request->changed == NULL)
        return TRUE;
    const ChangedFile *file = changed_lines_find(request->changed, path);
    /* With no bracket to end it, a test may have lost the lines after its last. */
    gboolean is_open_ended = language_for_path(path)->id == LANGUAGE_PYTHON && last < G_MAXUINT &&
                             !changed_file_has(file, last + 1, last + 1);
    return changed_file_touches(file, first, is_open_ended ? last + 1 : last);
}

static gboolean is_left_out(const LintRequest *request, const LintFile *file)
{
    return glob_match_any(request->setting->exclude, file->path) ||
           vocabulary_matches(file->words, "vendored-path", file->path);
}

static gboolean is_in_change(const LintRequest *request, const LintFile *file)
{
    return request->changed == NULL || changed_lines_find(request->changed, file->path) != NULL;
}

/* `seen` holds each file and place, since classes that inherit a test share its definition. */
static void take_tests(LintProject *project, const GPtrArray *tests, GHashTable *seen,
                       LintResult *result)
{
    const LintRequest *request = project->request;
    for (guint i = 0; i < tests->len; i++) {
        SourceTest *test = tests->pdata[i];
        LintFile *file = g_hash_table_lookup(project->by_path, test->file);
        if (file == NULL || is_left_out(request, file) ||
            !g_hash_table_add(seen, g_strdup_printf("%u:%s", test->definition.start, test->file)))
            continue;
        if (file->sources == NULL)
            file->sources = g_ptr_array_new();
        g_ptr_array_add(file->sources, test);
        file->is_checked = is_in_change(request, file);
        result->tests_found++;
    }
}

static void add_problem(LintResult *result, const char *file, guint line, const char *message)
{
    SourceProblem problem = {g_strdup(file), line, g_strdup(message)};
    g_array_append_val(result->problems, problem);
    result->files_unread += line == 0;
}

static void take_problems(LintProject *project, const GArray *problems, LintResult *result)
{
    for (guint i = 0; i < problems->len; i++) {
        const SourceProblem *problem = &g_array_index(problems, SourceProblem, i);
        LintFile *file = g_hash_table_lookup(project->by_path, problem->file);
        if (file == NULL || is_left_out(project->request, file))
            continue;
        file->broken_line = problem->line;
        if (is_in_change(project->request, file))
            add_problem(result, problem->file, problem->line, problem->message);
    }
}

/* Whether the rule is on, and no rule before it that is on has the same check. */
static gboolean leads_its_check(RuleSet rules, RuleId id)
{
    const Rule *rule = rule_get(id);
    for (RuleId earlier = 0; earlier < id; earlier++) {
        if (rule_set_has(rules, earlier) && rule_get(earlier)->check_file == rule->check_file &&
            rule_get(earlier)->check_project == rule->check_project)
            return FALSE;
    }
    return rule_set_has(rules, id);
}

static int compare_findings(gconstpointer one, gconstpointer other)
{
    const LintFinding *a = *(LintFinding *const *)one;
    const LintFinding *b = *(LintFinding *const *)other;
    return a->line != b->line ? (a->line > b->line) - (a->line < b->line)
                              : (int)a->rule - (int)b->rule;
}

static void check_one_file(guint index, gpointer data)
{
    const LintProject *project = data;
    LintFile *file = project->checked->pdata[index];
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        if (rule_get(id)->check_file != NULL && leads_its_check(project->request->rules, id))
            rule_get(id)->check_file(file);
    }
    suppressions_apply(file);
    g_ptr_array_sort(file->findings, compare_findings);
}

static void gather(const LintRequest *request, LintFile *file, LintResult *result)
{
    guint tests = 0;
    for (guint i = 0; i < file->sources->len; i++) {
        const SourceTest *test = file->sources->pdata[i];
        tests += is_changed(request, file->path, test->first_line, test->end_line);
    }
    result->tests += tests;
    result->files += tests > 0;
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        if (rule_set_has(request->rules, id) && !lint_file_has_rule(file, id))
            result->not_checked[id] += tests;
    }
    for (guint i = 0; i < file->findings->len; i++) {
        const LintFinding *finding = file->findings->pdata[i];
        guint other = finding->other_line;
        if (lint_file_has_rule(file, finding->rule) &&
            (is_changed(request, file->path, finding->first_line, finding->last_line) ||
             (other != 0 && is_changed(request, file->path, other, other))))
            g_ptr_array_add(finding->excuse != NULL ? result->suppressed : result->findings,
                            g_steal_pointer(&file->findings->pdata[i]));
    }
}

static void problem_clear(gpointer data)
{
    SourceProblem *problem = data;
    g_free((char *)problem->file);
    g_free((char *)problem->message);
}

static LintResult *result_new(const LintRequest *request)
{
    LintResult *result = g_new0(LintResult, 1);
    result->root = g_strdup(request->root);
    result->rules = request->rules;
    result->findings = g_ptr_array_new_with_free_func(lint_finding_free);
    result->suppressed = g_ptr_array_new_with_free_func(lint_finding_free);
    result->problems = g_array_new(FALSE, FALSE, sizeof(SourceProblem));
    g_array_set_clear_func(result->problems, problem_clear);
    result->base = request->changed != NULL ? g_strdup(request->changed->base) : NULL;
    return result;
}

static void judge(LintResult *result)
{
    if (result->findings->len > 0) {
        result->verdict = VERDICT_FAILED;
        result->exit_code = EXIT_FAILED;
    } else if (result->tests_found == 0 || result->files_unread > 0) {
        result->verdict = VERDICT_UNTRUSTED;
        result->exit_code = EXIT_UNTRUSTED;
    }
}

LintResult *lint_tests(const LintRequest *request)
{
    LintResult *result = result_new(request);
    g_autoptr(Discovery) discovery = discover_tests(request->root, request->files, request->scope);
    g_autoptr(LintProject) project = lint_project_new(request);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    take_tests(project, discovery->tests, seen, result);
    take_tests(project, discovery->uncollected, seen, result);
    take_problems(project, discovery->problems, result);

    project->checked = lint_project_load(project, NULL, LOAD_CHECKED);
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        if (rule_get(id)->check_project != NULL && leads_its_check(request->rules, id))
            rule_get(id)->check_project(project);
    }
    parallel_for(project->checked->len, 2, check_one_file, project);
    for (guint i = 0; i < project->files->len; i++) {
        LintFile *file = project->files->pdata[i];
        if (file->is_checked && file->error != NULL)
            add_problem(result, file->path, 0, file->error->message);
        else if (file->is_checked)
            gather(request, file, result);
    }
    judge(result);
    return result;
}

void lint_result_free(LintResult *result)
{
    if (result == NULL)
        return;
    g_free(result->root);
    g_free(result->base);
    g_ptr_array_unref(result->findings);
    g_ptr_array_unref(result->suppressed);
    g_array_unref(result->problems);
    g_free(result);
}
