#include "report/lint.h"

#include "base/json_writer.h"
#include "report/github.h"
#include "report/phrase.h"
#include "report/source_problems.h"
#include "tree/path.h"

static void put_place(Canvas *canvas, const LintResult *result, const char *file, guint line)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *full = g_build_filename(result->root, file, NULL);
    const char *shown = path_below(here, full) != NULL ? path_below(here, full) : full;
    g_autofree char *place =
        line != 0 ? g_strdup_printf("%s:%u: ", shown, line) : g_strdup_printf("%s: ", shown);
    canvas_put(canvas, PAINT_STRONG, place);
}

static void put_below(Canvas *canvas, const char *label, const char *text)
{
    if (text == NULL)
        return;
    g_string_append(canvas->text, "    ");
    canvas_put(canvas, PAINT_FAINT, label);
    canvas_put(canvas, PAINT_FAINT, text);
    g_string_append_c(canvas->text, '\n');
}

static void put_findings(Canvas *canvas, const LintResult *result, const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const LintFinding *finding = findings->pdata[i];
        g_autofree char *code = g_strdup_printf("  [%s]", rule_get(finding->rule)->code);
        put_place(canvas, result, finding->file, finding->line);
        canvas_put(canvas, PAINT_PLAIN, finding->message);
        canvas_put(canvas, finding->excuse != NULL ? PAINT_FAINT : PAINT_BAD, code);
        g_string_append_c(canvas->text, '\n');
        put_below(canvas, "in ", finding->test);
        put_below(canvas, "suppressed: ", finding->excuse);
    }
}

static void put_problems(Canvas *canvas, const LintResult *result)
{
    for (guint i = 0; i < result->problems->len; i++) {
        const SourceProblem *problem = &g_array_index(result->problems, SourceProblem, i);
        put_place(canvas, result, problem->file, problem->line);
        canvas_put(canvas, PAINT_DOUBT, problem->message);
        g_string_append_c(canvas->text, '\n');
    }
}

static void put_advice(Canvas *canvas, const GPtrArray *findings)
{
    guint counts[RULE_COUNT] = {0};
    int width = 0;
    for (guint i = 0; i < findings->len; i++) {
        RuleId id = ((const LintFinding *)findings->pdata[i])->rule;
        counts[id]++;
        width = MAX(width, style_width(rule_get(id)->code));
    }
    g_string_append_c(canvas->text, '\n');
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        if (counts[id] == 0)
            continue;
        g_string_append_printf(canvas->text, "%6u  ", counts[id]);
        canvas_put_padded(canvas, PAINT_PLAIN, rule_get(id)->code, width + 2);
        canvas_put(canvas, PAINT_FAINT, rule_get(id)->advice);
        g_string_append_c(canvas->text, '\n');
    }
    if (counts[RULE_UNUSED_SUPPRESSION] < findings->len)
        put_below(canvas, "    ",
                  "to keep one, write LINT_ALLOW(CODE): reason in a comment in its test");
    g_string_append_c(canvas->text, '\n');
}

static void put_not_checked(Canvas *canvas, const LintResult *result)
{
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        if (result->not_checked[id] == 0)
            continue;
        const char *code = rule_get(id)->code;
        g_autoptr(GString) text = g_string_new(NULL);
        phrase_count(text, result->not_checked[id], "test");
        g_string_append_printf(
            text, " not checked for %s, which is opt-in for the language: --enable %s", code, code);
        put_below(canvas, "", text->str);
    }
}

static void put_tally(Canvas *canvas, const LintResult *result)
{
    g_autofree char *verdict = phrase_verdict(result->verdict);
    g_autoptr(GString) tally = g_string_new("  ");
    phrase_count(tally, result->tests, result->base != NULL ? "changed test" : "test");
    g_string_append(tally, " read in ");
    phrase_count(tally, result->files, "file");
    if (result->base != NULL)
        g_string_append_printf(tally, " (since %s, of %u)", result->base, result->tests_found);
    g_string_append(tally, ", ");
    phrase_count(tally, result->findings->len, "finding");
    phrase_count_if_any(tally, result->suppressed->len, "suppressed finding", "");
    phrase_count_if_any(tally, result->problems->len - result->files_unread, "file",
                        " with syntax errors");
    phrase_count_if_any(tally, result->files_unread, "file", " not read");
    canvas_put(canvas, style_of_verdict(result->verdict), verdict);
    canvas_put(canvas, PAINT_PLAIN, tally->str);
    g_string_append_c(canvas->text, '\n');
    put_not_checked(canvas, result);
    if (result->tests_found == 0)
        put_below(
            canvas, "",
            "nothing was checked: see what `proctor list` finds, and the paths and `lint.exclude`");
}

void lint_put_text(Canvas *canvas, const LintResult *result, gboolean verbose, gboolean quiet)
{
    if (quiet && result->verdict == VERDICT_PASSED)
        return;
    if (verbose)
        put_findings(canvas, result, result->suppressed);
    put_findings(canvas, result, result->findings);
    put_problems(canvas, result);
    if (result->findings->len > 0 && !quiet)
        put_advice(canvas, result->findings);
    put_tally(canvas, result);
}

static void put_json_findings(JsonWriter *json, const char *key, const GPtrArray *findings)
{
    json_open_array(json, key);
    for (guint i = 0; i < findings->len; i++) {
        const LintFinding *finding = findings->pdata[i];
        json_open_object(json, NULL);
        json_put_text(json, "code", rule_get(finding->rule)->code);
        json_put_text(json, "file", finding->file);
        json_put_int(json, "line", finding->line);
        json_put_text(json, "test", finding->test);
        json_put_text(json, "message", finding->message);
        json_put_text(json, "hint", rule_get(finding->rule)->advice);
        json_put_optional_text(json, "reason", finding->excuse);
        json_close(json);
    }
    json_close(json);
}

void lint_put_json(GString *out, const LintResult *result)
{
    JsonWriter json = {.out = out, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", 1);
    json_put_text(&json, "verdict", verdict_name(result->verdict));
    json_put_int(&json, "exit_code", result->exit_code);
    json_put_int(&json, "tests", result->tests);
    json_put_int(&json, "files", result->files);
    json_put_int(&json, "tests_found", result->tests_found);
    json_put_text(&json, "base", result->base);
    json_open_object(&json, "not_checked");
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        if (result->not_checked[id] > 0)
            json_put_int(&json, rule_get(id)->code, result->not_checked[id]);
    }
    json_close(&json);
    put_json_findings(&json, "findings", result->findings);
    put_json_findings(&json, "suppressed", result->suppressed);
    source_problems_put_json(&json, result->problems);
    json_close(&json);
}

void lint_annotate(GString *out, const LintResult *result)
{
    const char *checkout = g_getenv("GITHUB_WORKSPACE");
    for (guint i = 0; github_is_here() && i < MIN(result->findings->len, GITHUB_MOST_OF_A_LEVEL);
         i++) {
        const LintFinding *finding = result->findings->pdata[i];
        const Rule *rule = rule_get(finding->rule);
        g_autofree char *full = g_build_filename(result->root, finding->file, NULL);
        g_autofree char *message = g_strconcat(finding->message, "\n", rule->advice, NULL);
        github_put_command(out, "error", rule->code,
                           checkout != NULL ? path_below(checkout, full) : finding->file,
                           finding->line, message);
    }
}
