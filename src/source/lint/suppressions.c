#include "source/lint/suppressions.h"

#include "base/diag.h"

#include <string.h>

static const char marker[] = "LINT_ALLOW";

typedef struct {
    guint line;
    const SourceTest *test; /* NULL, or the test that it stands in or above. */
    guint first, last;      /* The lines that it covers. */
} Place;

static Place place_of(const LintFile *file, const Comment *comment, guint line)
{
    const Code *code = &file->sketch->code;
    SourceRange beside = code_of_lines(code, comment->first_line, comment->last_line);
    guint32 offset = beside.start + (code->text[beside.start] == ' ');
    Place place = {line, NULL, comment->first_line, MAX(code_line(code, offset), line)};
    const LintTest *test = lint_test_at(file, offset);
    if (test == NULL) {
        /* A test may start in the middle of the line, or end just before the comment. */
        SourceRange whole_line = code_of_lines(code, place.last, place.last);
        test = lint_test_at(file, MAX(whole_line.end, offset + 1) - 1);
    }
    if (test == NULL && offset > 0) {
        test = lint_test_at(file, offset - 1);
        test = test != NULL && line <= test->source->end_line ? test : NULL;
    }
    if (test != NULL) {
        place.test = test->source;
        place.first = MIN(place.first, test->source->first_line);
        place.last = MAX(place.last, test->source->end_line);
    }
    return place;
}

static void excuse(LintFile *file, Place place, RuleId rule, const char *reason)
{
    gboolean is_used = FALSE;
    for (guint i = 0; i < file->findings->len; i++) {
        LintFinding *finding = file->findings->pdata[i];
        if (finding->rule != rule || finding->line < place.first || finding->line > place.last)
            continue;
        is_used = TRUE;
        if (finding->excuse == NULL)
            finding->excuse = g_strdup(reason);
    }
    if (!is_used && lint_file_has_rule(file, rule))
        lint_report_line(file, RULE_UNUSED_SUPPRESSION, place.test, place.line,
                         "there is no %s finding here to excuse", rule_get(rule)->code);
}

static void excuse_each(LintFile *file, Place place, const char *list, const char *reason)
{
    g_auto(GStrv) codes = g_strsplit(list, ",", -1);
    for (char **code = codes; *code != NULL; code++) {
        RuleId rule = 0;
        g_autoptr(GError) error = NULL;
        if (!rule_find(g_strstrip(*code), &rule, &error))
            lint_report_line(file, RULE_BAD_SUPPRESSION, place.test, place.line, "%s; %s",
                             error->message, diag_next_step(error));
        else if (rule == RULE_BAD_SUPPRESSION || rule == RULE_UNUSED_SUPPRESSION)
            lint_report_line(file, RULE_BAD_SUPPRESSION, place.test, place.line,
                             "%s cannot be excused", *code);
        else
            excuse(file, place, rule, reason);
    }
}

/* `text` is what follows the marker on its line. */
static void apply_one(LintFile *file, Place place, const char *text)
{
    if (g_str_has_prefix(text, "_FILE")) {
        text += strlen("_FILE");
        place = (Place){place.line, NULL, 0, G_MAXUINT};
    }
    text += strspn(text, " \t");
    const char *close = strchr(text, ')');
    if (*text != '(' || close == NULL || close == text + 1) {
        lint_report_line(file, RULE_BAD_SUPPRESSION, place.test, place.line,
                         "the comment names no rule");
        return;
    }
    g_autofree char *list = g_strndup(text + 1, (gsize)(close - text - 1));
    g_autofree char *reason = g_strchomp(g_strdup(close + 1 + strspn(close + 1, ":- \t")));
    if (g_str_has_suffix(reason, "*/"))
        reason[strlen(reason) - 2] = '\0';
    if (*g_strchomp(reason) == '\0')
        lint_report_line(file, RULE_BAD_SUPPRESSION, place.test, place.line,
                         "the comment gives no reason");
    else
        excuse_each(file, place, list, reason);
}

void suppressions_apply(LintFile *file)
{
    const GArray *comments = file->sketch->comments;
    for (guint i = 0; i < comments->len; i++) {
        const Comment *comment = &g_array_index(comments, Comment, i);
        if (strstr(comment->text, marker) == NULL)
            continue;
        g_auto(GStrv) lines = g_strsplit(comment->text, "\n", -1);
        for (guint k = 0; lines[k] != NULL; k++) {
            const char *text = lines[k] + strspn(lines[k], " \t/*#!");
            if (g_str_has_prefix(text, marker))
                apply_one(file, place_of(file, comment, comment->first_line + k),
                          text + strlen(marker));
        }
    }
}
