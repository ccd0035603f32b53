#include "engine/build_errors.h"

#include "base/regex.h"

#include <string.h>

enum {
    LINES_OF_AN_ERROR = 6,
    LONGEST_ERROR = 2000,
};

/* As GCC, Clang, MSVC, the linkers, MSBuild, tsc, rustc and CMake begin one. */
#define ERROR_LINE                                                                              \
    "^(.*(: | - ))?(fatal )?error( [A-Z]+\\d+|\\[E\\d+\\])?: (?!could not compile|ld returned)" \
    "|^.*: undefined reference to |^CMake Error"
/* MSBuild gives each on one line, and all of them again at its end. */
#define WARNING_LINE "^.*: warning [A-Z]+\\d+: .*\\n?"

static GRegex *compile(const char *pattern)
{
    return regex_new(pattern, G_REGEX_MULTILINE, NULL);
}

/* With the lines that follow it; NULL if there is none. */
static char *first_error(const GRegex *error, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    int offset = 0;
    if (!g_regex_match(error, text, 0, &match) || !g_match_info_fetch_pos(match, 0, &offset, NULL))
        return NULL;
    const char *end = text + offset;
    for (guint lines = 0; lines < LINES_OF_AN_ERROR && *end != '\0'; lines++)
        end += strcspn(end + 1, "\n") + 1;
    return g_utf8_make_valid(text + offset, MIN(end - (text + offset), LONGEST_ERROR));
}

void build_errors_show(const Step *step, StepEvidence *evidence)
{
    if (evidence->ending != ENDING_EXITED || evidence->code == 0)
        return;
    g_autoptr(GString) shown = g_string_new(NULL);
    /* A script's commands are not all what one would call a build. */
    if (step->shell_text != NULL)
        g_string_append_printf(shown, "$ %s\n", step->shell_text);
    if (evidence->log_tail != NULL) {
        g_autoptr(GRegex) error = compile(ERROR_LINE);
        g_autoptr(GRegex) warning = compile(WARNING_LINE);
        g_autofree char *first = first_error(error, evidence->output);
        if (first != NULL && !g_regex_match(error, evidence->log_tail, 0, NULL))
            g_string_append_printf(shown, "%s\n[...]\n", first);
        g_string_append(shown, evidence->log_tail);
        g_autofree char *kept =
            first != NULL ? g_regex_replace_literal(warning, shown->str, -1, 0, "", 0, NULL) : NULL;
        if (kept != NULL)
            g_string_assign(shown, kept);
    }
    g_free(evidence->log_tail);
    evidence->log_tail = shown->len > 0 ? g_strdup(g_strchomp(shown->str)) : NULL;
}
