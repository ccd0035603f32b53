/* Chooses the tests, and judges what became of them. */
#include "mutation/red/red.h"

#include "config/detect.h"
#include "drivers/list.h"
#include "mutation/inquiry.h"
#include "mutation/red/novelty.h"
#include "mutation/red/sides.h"
#include "mutation/rewrite.h"
#include "source/sites/excuses.h"

#include <string.h>

static const char MARK[] = "GREEN_ON_BASE";
static const char KINDS[] = "characterization|refactor";

void red_test_settle(RedTest *test, RedStatus status, const char *reason)
{
    g_autofree char *line = reason != NULL ? g_strndup(reason, strcspn(reason, "\r\n")) : NULL;
    test->status = status;
    g_free(test->reason);
    test->reason = g_steal_pointer(&line);
}

static void test_free(gpointer data)
{
    RedTest *test = data;
    g_free(test->name);
    g_free(test->excuse);
    filter_free(test->filter);
    g_ptr_array_unref(test->cases);
    g_free(test->reason);
    g_free(test);
}

static void report(Branch *branch, const char *path, guint line, const char *code,
                   Severity severity, const char *message, const char *hint)
{
    MutationFinding *finding =
        mutation_result_add_finding(branch->result, code, severity, hint, "%s", message);
    finding->file = g_strdup(path);
    finding->line = line;
}

static void report_without_reason(Branch *branch, const BranchFile *file, guint line)
{
    report(branch, file->change->path, line, "excuse-without-reason", SEVERITY_FAILED,
           "this GREEN_ON_BASE comment lacks its kind or its reason, so it excuses nothing",
           "write GREEN_ON_BASE(characterization): REASON or GREEN_ON_BASE(refactor): REASON");
}

static RedTest *add_test(Branch *branch, BranchFile *file, const SourceTest *source)
{
    RedTest *test = g_new(RedTest, 1);
    *test = (RedTest){file, source, g_strdup(source != NULL ? source->name : file->change->path),
                      source != NULL ? source->line : 1,
                      .cases = g_ptr_array_new_with_free_func(asked_free)};
    g_ptr_array_add(branch->tests, test);
    return test;
}

/* Such a file may be in any language, so the mark counts wherever it is. */
static void add_whole_file(Branch *branch, BranchFile *file)
{
    if (file->change->ranges->len == 0 && file->change->removals->len == 0) {
        branch->moved++;
        return;
    }
    RedTest *test = add_test(branch, file, NULL);
    const char *text = file->head->text;
    const char *mark = strstr(text, MARK);
    if (mark == NULL)
        return;
    test->excuse = excuses_read_reason(mark, text + file->head->length, KINDS);
    test->excuse_line = rewrite_line_at(file->head, (guint32)(mark - text));
    if (test->excuse == NULL)
        report_without_reason(branch, file, test->excuse_line);
}

static gboolean is_for(const FlatTree *tree, const Excuse *excuse, const SourceTest *source)
{
    guint line = flat_tree_line(tree, excuse->covered.start);
    return excuse->covered.end > 0 && source->first_line <= line && line <= source->end_line;
}

/* For the branch's tests from `first` on, which are this file's. */
static void read_excuses(Branch *branch, BranchFile *file, guint first)
{
    if (file->head == NULL || file->head->language == NULL ||
        strstr(file->head->text, MARK) == NULL || !source_parse(file->head, NULL))
        return;
    g_autoptr(FlatTree) tree = flat_tree_new(file->head);
    g_autoptr(GArray) excuses = excuses_find(tree, MARK, KINDS);
    for (guint i = 0; i < excuses->len; i++) {
        const Excuse *excuse = &g_array_index(excuses, Excuse, i);
        gboolean matters = changed_file_has(file->change, excuse->line, excuse->line);
        gboolean has_test = FALSE;
        for (guint n = 0; n < file->tests->len; n++)
            has_test |= is_for(tree, excuse, file->tests->pdata[n]);
        for (guint n = first; n < branch->tests->len; n++) {
            RedTest *test = branch->tests->pdata[n];
            if (!is_for(tree, excuse, test->source))
                continue;
            matters = TRUE;
            if (test->excuse == NULL) {
                test->excuse = g_strdup(excuse->reason);
                test->excuse_line = excuse->line;
            }
        }
        if (matters && excuse->reason == NULL)
            report_without_reason(branch, file, excuse->line);
        else if (matters && !has_test)
            report(branch, file->change->path, excuse->line, "excuse-unused", SEVERITY_FAILED,
                   "this GREEN_ON_BASE comment is above no test",
                   "delete it, or put it directly above the test that you mean");
    }
}

/* With a line to spare, for what was removed from either end. */
static gboolean is_touched(const BranchFile *file, const SourceTest *source)
{
    if (changed_file_touches(file->change, source->first_line - 1, source->end_line + 1))
        return TRUE;
    gboolean is_apart = source->body.end > 0 && (source->body.end <= source->definition.start ||
                                                 source->body.start >= source->definition.end);
    return is_apart &&
           changed_file_touches(file->change, rewrite_line_at(file->head, source->body.start),
                                rewrite_line_at(file->head, source->body.end));
}

static void add_changed_tests(Branch *branch, BranchFile *file, const Novelty *novelty)
{
    guint first = branch->tests->len;
    gboolean is_renamed = g_strcmp0(file->change->path, file->change->old_path) != 0;
    for (guint i = 0; i < file->tests->len; i++) {
        const SourceTest *source = file->tests->pdata[i];
        if (!is_touched(file, source) || novelty_is_old(novelty, file, source)) {
            branch->moved +=
                is_renamed || changed_file_has(file->change, source->first_line, source->end_line);
            continue;
        }
        RedTest *test = add_test(branch, file, source);
        gboolean is_new_module = file->base == NULL && source->language->id == LANGUAGE_RUST;
        if (!is_new_module && !branch_file_gives(file, source))
            red_test_settle(test, RED_UNMEASURED,
                            "it cannot be taken apart from the production code around it");
    }
    read_excuses(branch, file, first);
}

static void choose_tests(Branch *branch)
{
    g_autoptr(Novelty) novelty = novelty_new(branch->files);
    for (guint i = 0; i < branch->files->len; i++) {
        BranchFile *file = branch->files->pdata[i];
        if (branch_file_is_one_test(file))
            add_whole_file(branch, file);
        else
            add_changed_tests(branch, file, novelty);
    }
    const GArray *problems = branch->discovery->problems;
    for (guint i = 0; i < problems->len; i++) {
        const SourceProblem *problem = &g_array_index(problems, SourceProblem, i);
        const ChangedFile *change = changed_lines_find(branch->changed, problem->file);
        if (problem->line == 0 ? change != NULL
                               : changed_file_has(change, problem->line, problem->line))
            report(branch, problem->file, problem->line, "unparsed", SEVERITY_UNTRUSTED,
                   problem->message,
                   "a new or changed test here may have been missed: see `proctor list`");
    }
}

Branch *red_plan(const RedRequest *request, GError **error)
{
    g_autoptr(Branch) branch = g_new0(Branch, 1);
    branch->request = request;
    branch->files = g_ptr_array_new_with_free_func(branch_file_free);
    branch->tests = g_ptr_array_new_with_free_func(test_free);
    branch->result = mutation_result_new();
    branch->baseline_failures = g_string_new(NULL);
    SettingsRequest wanted = request->settings;
    wanted.before_build = TRUE;
    Settings *settings = branch->settings = settings_load(&wanted, error);
    if (settings == NULL ||
        (branch->changed = changed_lines_read(settings->root, request->base, error)) == NULL ||
        (!settings->declares_suites && !settings_detect_all(settings, error)))
        return NULL;
    branch->discovery = list_discover(settings, NULL);
    if (!sides_read(branch, error))
        return NULL;
    choose_tests(branch);
    return g_steal_pointer(&branch);
}

void branch_free(Branch *branch)
{
    if (branch == NULL)
        return;
    g_ptr_array_unref(branch->tests);
    g_ptr_array_unref(branch->files);
    discovery_free(branch->discovery);
    changed_lines_free(branch->changed);
    settings_free(branch->settings);
    mutation_result_free(branch->result);
    g_string_free(branch->baseline_failures, TRUE);
    g_free(branch);
}

/* An inherited test has one comment for all of its classes. */
static gboolean is_excuse_needed(const Branch *branch, const RedTest *test)
{
    for (guint i = 0; i < branch->tests->len; i++) {
        const RedTest *other = branch->tests->pdata[i];
        if (other->file == test->file && other->excuse_line == test->excuse_line &&
            other->status != RED_FAILED)
            return TRUE;
    }
    return FALSE;
}

int red_judge(Branch *branch)
{
    Severity least = SEVERITY_ALLOWED;
    guint skipped = 0;
    for (guint i = 0; i < branch->tests->len; i++) {
        RedTest *test = branch->tests->pdata[i];
        if (test->excuse != NULL && test->status == RED_GREEN)
            red_test_settle(test, RED_EXCUSED, test->excuse);
        else if (test->excuse != NULL && !is_excuse_needed(branch, test))
            report(branch, test->file->change->path, test->excuse_line, "excuse-unused",
                   SEVERITY_FAILED, "the test under this GREEN_ON_BASE comment fails on the base",
                   "delete the comment");
        if (test->status == RED_GREEN || test->status == RED_UNMEASURED)
            least = MAX(least, test->status == RED_GREEN ? SEVERITY_FAILED : SEVERITY_UNTRUSTED);
        skipped += test->status == RED_SKIPPED;
    }
    if (skipped == branch->tests->len && (skipped > 0 || branch->moved == 0) &&
        !branch->request->allows_empty)
        mutation_result_add_finding(branch->result, "no-tests", SEVERITY_UNTRUSTED,
                                    "add one, name another --base, or give --allow-empty",
                                    "no test that runs here is new or changed since %s",
                                    branch->changed->base);
    inquiry_judge(branch->result, least);
    return mutation_result_exit_code(branch->result);
}
