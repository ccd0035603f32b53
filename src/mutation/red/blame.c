#include "mutation/red/blame.h"

#include "base/regex.h"
#include "mutation/rewrite.h"
#include "source/sites/flat_tree.h"

#include <stdlib.h>
#include <string.h>

#define FILE_NAME "([^\\s:(\"'`\\[]+\\.\\w+)"

/* Each gives the file and perhaps the line: as GCC, Clang, javac, MSBuild, tsc and Dart write
 * them; the linker; Maven; Go; and rustc. */
static const char COMPILE_ERROR[] =
    "(?|" FILE_NAME "[:(](\\d+)(?:[:,]\\d+)*\\)?(?::| -) (?:(?:fatal )?[Ee]rror\\b|undefined ref).*"
    "|" FILE_NAME ":()\\(\\.text[^)]*\\): undefined ref.*"
    "|^\\[ERROR\\] .*?" FILE_NAME ":\\[(\\d+),.*"
    "|(\\S+_test\\.go):(\\d+):\\d+: .*"
    "|^error(?:\\[\\w+\\])?: .*\\n *--> .*?" FILE_NAME ":(\\d+))";
static const char MISSING_NAME[] =
    "(?|cannot import name '(\\w+)'|(?:export named|Named export) '(\\w+)'"
    "|has no exported member (?:named )?'(\\w+)'|unresolved imports? `(?:\\w+::)*(\\w+)`)";
static const char IMPORT_LINE[] =
    "^\\s*((global )?using|import|use)\\s[^{(]*;|^\\s*#\\s*include\\b|^\\s*(import )?([\\w.]+ "
    ")?\"[^\"]+\"\\s*(//.*)?$";

typedef struct {
    Branch *branch;
    GHashTable *seen; /* The places dealt with, since tools repeat their errors. */
    gboolean took_out;
} Blaming;

/* Paths are printed from any folder. Returns how much of the two agrees, or 0. */
static gsize overlap(const char *printed, const char *path)
{
    while (g_str_has_prefix(printed, "./") || g_str_has_prefix(printed, "../"))
        printed = strchr(printed, '/') + 1;
    const char *longer = strlen(printed) > strlen(path) ? printed : path;
    const char *shorter = longer == path ? printed : path;
    gsize rest = strlen(longer) - strlen(shorter);
    return g_str_equal(longer + rest, shorter) && (rest == 0 || longer[rest - 1] == '/')
               ? strlen(shorter)
               : 0;
}

static BranchFile *file_printed_as(const Branch *branch, char *printed)
{
    g_strdelimit(printed, "\\", '/');
    BranchFile *best = NULL;
    gsize most = 0;
    for (guint i = 0; i < branch->files->len; i++) {
        BranchFile *file = branch->files->pdata[i];
        gsize length =
            overlap(printed, file->given != NULL ? file->given->path : file->change->path);
        if (length > most) {
            best = file;
            most = length;
        }
    }
    return best != NULL && best->given != NULL && !best->is_withdrawn ? best : NULL;
}

/* Lines keep their numbers, so that the next errors can be placed. */
static gboolean replace(Blaming *blaming, BranchFile *file, SourceRange range, const char *text)
{
    GString *lines = g_string_new(text);
    for (guint32 i = range.start; i < range.end; i++) {
        if (file->given->text[i] == '\n')
            g_string_append_c(lines, '\n');
    }
    /* What was taken out of the range before goes with it now. */
    for (guint i = file->splices->len; i-- > 0;) {
        SourceRange old = g_array_index(file->splices, Splice, i).range;
        if (range.start <= old.start && old.end <= range.end &&
            old.end - old.start < range.end - range.start)
            g_array_remove_index(file->splices, i);
    }
    gboolean is_new = splices_add(file->splices, file->given, range, g_string_free(lines, FALSE));
    blaming->took_out |= is_new;
    return is_new;
}

static SourceRange range_given(const BranchFile *file, const SourceTest *test)
{
    return (SourceRange){test->definition.start + file->shift, test->definition.end + file->shift};
}

static void settle_within(const Branch *branch, const BranchFile *file, SourceRange range,
                          const char *error)
{
    for (guint i = 0; i < branch->tests->len; i++) {
        RedTest *test = branch->tests->pdata[i];
        if (test->file != file || test->status != RED_PENDING)
            continue;
        guint32 start = test->source != NULL ? range_given(file, test->source).start : 0;
        if (range.start <= start && start < range.end)
            red_test_settle(test, RED_NOT_BUILT, error);
    }
}

static void withdraw(Blaming *blaming, BranchFile *file, const char *error)
{
    settle_within(blaming->branch, file, (SourceRange){0, G_MAXUINT32}, error);
    file->is_withdrawn = blaming->took_out = TRUE;
}

/* A test that catches every error would pass without the name, so those that use it are settled. */
static void settle_users(const Branch *branch, const BranchFile *file, const char *name,
                         const char *error)
{
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.\"'])%s\\b", name);
    for (guint i = 0; i < file->tests->len; i++) {
        SourceRange range = range_given(file, file->tests->pdata[i]);
        g_autofree char *text = g_strndup(file->given->text + range.start, range.end - range.start);
        if (regex_finds(pattern, text))
            settle_within(branch, file, range, error);
    }
}

/* Takes the one name that the base lacks out of a list of imports. */
static gboolean drop_import(Blaming *blaming, BranchFile *file, const char *log, const char *error)
{
    g_autofree char *name = regex_first_group(MISSING_NAME, log);
    if (name == NULL || file->given->language == NULL)
        return FALSE;
    gboolean is_python = file->given->language->id == LANGUAGE_PYTHON;
    g_autofree char *pattern =
        g_strconcat(is_python ? "^[ \\t]*from\\s+\\S+\\s+import\\s+(?:\\([^)]*?|[^\\n(]*?)"
                              : "^[ \\t]*(?:import|use)\\b[^;{'\"]*\\{[^}]*?",
                    "\\K(?<![\\w:])", name, "\\b(?:\\s+as\\s+(\\w+))?",
                    is_python ? "" : "\\s*(?:,|(?=\\}))", NULL);
    g_autoptr(GRegex) regex = regex_new(pattern, G_REGEX_MULTILINE, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0, end = 0;
    if (!g_regex_match_full(regex, file->given->text, -1, (int)file->shift, 0, &match, NULL))
        return FALSE;
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_autofree char *alias = g_match_info_fetch(match, 1);
    if (!g_hash_table_add(blaming->seen, g_strdup_printf("%s import %s", file->given->path, name)))
        return TRUE;
    /* Python has no empty list of imports, and every module has this name. */
    if (!replace(blaming, file, (SourceRange){(guint32)start, (guint32)end},
                 is_python ? "__name__ as __absent" : ""))
        return FALSE;
    settle_users(blaming->branch, file, alias != NULL && alias[0] != '\0' ? alias : name, error);
    return TRUE;
}

static gboolean drop_test(Blaming *blaming, BranchFile *file, guint line, const char *error)
{
    gboolean found = FALSE;
    for (guint i = 0; i < file->tests->len; i++) {
        const SourceTest *test = file->tests->pdata[i];
        if (line < test->first_line + file->line_shift || line > test->end_line + file->line_shift)
            continue;
        SourceRange range = range_given(file, test);
        settle_within(blaming->branch, file, range, error);
        found |= !g_hash_table_add(blaming->seen,
                                   g_strdup_printf("%s at %u", file->given->path, range.start)) ||
                 replace(blaming, file, range, "");
    }
    return found;
}

/* Whoever calls it gets an error in turn. Not so for what a framework calls, which must stay. */
static gboolean drop_helper(Blaming *blaming, BranchFile *file, const FlatTree *tree,
                            SourceRange line)
{
    for (const Node *node = tree->nodes; node < tree->end && node->start < line.end; node++) {
        if (node->end <= line.start ||
            !node_is(node,
                     "function_definition function_declaration function_item method_declaration"))
            continue;
        g_autofree char *text = g_strndup(tree->text + node->start, node->end - node->start);
        if (node_is(node->previous, "attribute_item") ||
            regex_finds(
                "(?i)^[[@]|^[^(]*\\b(override|(Test)?main|init|set_?up\\w*|tear_?down\\w*)\\b",
                text))
            return FALSE;
        return !g_hash_table_add(blaming->seen,
                                 g_strdup_printf("%s at %u", file->given->path, node->start)) ||
               replace(blaming, file, (SourceRange){node->start, node->end}, "");
    }
    return FALSE;
}

static gboolean drop_around(Blaming *blaming, BranchFile *file, guint number)
{
    if (file->given->language == NULL || !source_parse(file->given, NULL))
        return FALSE;
    g_autoptr(FlatTree) tree = flat_tree_new(file->given);
    if (number > tree->line_starts->len)
        return FALSE;
    guint32 start = flat_tree_line_start(tree, number);
    SourceRange line = {start, start + (guint32)strcspn(tree->text + start, "\r\n")};
    g_autofree char *text = g_strndup(tree->text + start, line.end - start);
    return regex_finds(IMPORT_LINE, text) ? replace(blaming, file, line, "")
                                          : drop_helper(blaming, file, tree, line);
}

static gboolean is_one_test(const Branch *branch, const BranchFile *file)
{
    for (guint i = 0; i < branch->tests->len; i++) {
        const RedTest *test = branch->tests->pdata[i];
        if (test->file == file && test->source == NULL)
            return TRUE;
    }
    return FALSE;
}

static void blame_compile_errors(Blaming *blaming, const GRegex *regex, const char *log)
{
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *error = g_match_info_fetch(match, 0);
        g_autofree char *printed = g_match_info_fetch(match, 1);
        g_autofree char *digits = g_match_info_fetch(match, 2);
        guint line = (guint)g_ascii_strtoull(digits, NULL, 10);
        BranchFile *file = file_printed_as(blaming->branch, printed);
        /* The lines before the shift are the base's own. */
        if (file == NULL || (line > 0 && line <= file->line_shift) ||
            !g_hash_table_add(blaming->seen, g_strdup_printf("%s:%u", file->given->path, line)))
            continue;
        const char *folder_end = g_strrstr_len(error, (gssize)strcspn(error, ":( "), "/");
        const char *said = folder_end != NULL ? folder_end + 1 : error;
        if (line == 0 || is_one_test(blaming->branch, file) ||
            !(drop_test(blaming, file, line, said) || drop_import(blaming, file, error, said) ||
              drop_around(blaming, file, line)))
            withdraw(blaming, file, said);
    }
}

/* An interpreter stops at the first thing that it cannot import, and names the files on the way. */
static void blame_load_error(Blaming *blaming, const char *log)
{
    g_autofree char *cause = regex_first_group(
        "(?m)^(?:E +|\\s*)((?:\\w*Error(?: \\[\\w+\\])?: |Cannot find module).*)", log);
    const char *error = cause != NULL ? cause : log;
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    g_autoptr(GRegex) regex = regex_new(FILE_NAME, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *printed = g_match_info_fetch(match, 1);
        BranchFile *file = file_printed_as(blaming->branch, printed);
        if (file != NULL && file->side == SIDE_TESTS && !g_ptr_array_find(named, file, NULL))
            g_ptr_array_add(named, file);
    }
    for (guint i = 0; i < named->len; i++) {
        if (drop_import(blaming, named->pdata[i], log, error))
            return;
    }
    for (guint i = 0; i < named->len; i++)
        withdraw(blaming, named->pdata[i], error);
}

/* Errors outside any case go to `errors`, and all other output about a failure to `logs`. */
static void gather(const Trial *trial, GPtrArray *errors, GPtrArray *logs)
{
    g_autoptr(GPtrArray) findings = run_result_all_findings(trial->run);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->detail != NULL)
            g_ptr_array_add(finding->code == FINDING_RUN_ERROR ? errors : logs,
                            g_strconcat(finding->message, "\n", finding->detail, NULL));
    }
    for (guint i = 0; i < trial->run->suites->len; i++) {
        const SuiteResult *suite = trial->run->suites->pdata[i];
        for (guint n = 0; n < suite->report->errors->len; n++)
            g_ptr_array_add(errors, g_strdup(suite->report->errors->pdata[n]));
        for (guint n = 0; trial->outcome == TRIAL_NOT_BUILT && n < suite->report->cases->len; n++) {
            if (report_case(suite->report, n)->detail != NULL)
                g_ptr_array_add(logs, g_strdup(report_case(suite->report, n)->detail));
        }
    }
}

gboolean blame_errors(Branch *branch, const GPtrArray *trials)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Blaming blaming = {branch, seen};
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < trials->len; i++)
        gather(trials->pdata[i], errors, logs);
    g_autoptr(GRegex) regex = regex_new(COMPILE_ERROR, G_REGEX_MULTILINE, NULL);
    for (guint i = 0; i < logs->len + errors->len; i++)
        blame_compile_errors(&blaming, regex,
                             i < logs->len ? logs->pdata[i] : errors->pdata[i - logs->len]);
    gboolean was_compiled = blaming.took_out;
    for (guint i = 0; !was_compiled && i < errors->len; i++)
        blame_load_error(&blaming, errors->pdata[i]);
    return blaming.took_out;
}
