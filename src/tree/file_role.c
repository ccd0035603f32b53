#include "tree/file_role.h"

#include "base/regex.h"

#include <string.h>

enum {
    HEADER_BYTES = 2048,
    MINIFIED_LINE_BYTES = 1000, /* On average. */
};

typedef struct {
    const char *pattern;
    GRegex *compiled;
} Habit;

static gboolean fits(Habit *habit, const char *text, gsize length)
{
    if (g_once_init_enter(&habit->compiled))
        g_once_init_leave(&habit->compiled, regex_new(habit->pattern, G_REGEX_OPTIMIZE, NULL));
    return g_regex_match_full(habit->compiled, text, (gssize)length, 0, 0, NULL, NULL);
}

gboolean file_is_test(const char *path)
{
    static Habit folders = {
        "(^|/)((?i:tests?|__tests__|__mocks__|specs?|e2e|(unit|integration)[-_]?tests?"
        "|test_driver|bench(es|marks?)?)"
        "|[^/]*[a-z0-9.](Tests|Specs|Benchmarks)|[^/]*\\.(Test|tests?)|[^/]*\\.Tests\\.[^/]*"
        "|src/(\\w+Test|testFixtures)|^t)/"};
    static Habit names = {"(^|/)(test_[^/]*\\.(py|c|cc|cpp|cxx)|conftest\\.py|tests?\\.\\w+"
                          "|[^/]*[-_](tests?|unittest)\\.\\w+|[^/]*\\.(test|spec|cy)\\.\\w+"
                          "|[^/]*Tests\\.(cs|cpp))$"};
    /* Below this, a folder only spells a package's name. */
    if (strstr(path, "src/main/") != NULL)
        return fits(&folders, path, (gsize)(strstr(path, "src/main/") - path));
    return fits(&names, path, strlen(path)) ||
           (!g_str_has_suffix(path, ".go") && fits(&folders, path, strlen(path)));
}

gboolean file_is_tooling(const char *path)
{
    static Habit names = {"(^|/)(setup\\.py|noxfile\\.py|manage\\.py|^docs/.*|doc/(.*/)?conf\\.py"
                          "|(?<!src/)build\\.rs|(?i:gulpfile|gruntfile)\\.\\w+|\\.[^/]*"
                          "|(?<!src/)[^/]*\\.(config|conf|setup|workspace)\\.[cm]?[jt]s)$"};
    return fits(&names, path, strlen(path));
}

gboolean file_is_generated(const char *path)
{
    static Habit names = {"(?i)(^|/)(__generated__|generated(-sources)?)/"
                          "|([._](g|g\\.i|designer|generated|gen|pb|pb2|pb2_grpc|freezed|mocks)"
                          "\\.\\w+|\\.min\\.[cm]?js|\\.d\\.[cm]?ts|AssemblyInfo\\.cs)$"};
    return fits(&names, path, strlen(path));
}

gboolean file_text_is_generated(const char *text, gsize length)
{
    static Habit mark = {
        "(?im)^[ \\t]*(//|/?\\*|#)[^\\n]*(<auto-?generated|@generated\\b|generated.*do not "
        "(edit|modify)|do not (edit|modify).*generated|(file|code) (is|was|has been) "
        "(auto(matically)?[- ]?)?generated)|^[ \\t]*(//|/?\\*|#)\\W*(auto(matically)?[- ]?"
        "generated|generated (by|from))\\b"};
    if (fits(&mark, text, MIN(length, HEADER_BYTES)))
        return TRUE;
    gsize lines = 1;
    for (const char *at = text; lines * MINIFIED_LINE_BYTES < length && (at = strchr(at, '\n'));
         at++)
        lines++;
    return lines * MINIFIED_LINE_BYTES < length;
}
