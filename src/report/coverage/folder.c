/* The folder of all four outputs. Their names are common ones, and the folder may be any. */
#include "report/coverage.h"

#include "base/diag.h"
#include "base/regex.h"
#include "base/text.h"

#include <glib/gstdio.h>

enum {
    HEAD_BYTES = 4096,
};

/* How each starts, whether proctor wrote it or another coverage tool did. */
static const char *const openings[] = {
    [COVERAGE_COBERTURA] = "<coverage\\b",
    [COVERAGE_LCOV] = "^\\s*(TN|SF):",
    [COVERAGE_MARKDOWN] = "^## Coverage: (\\d+\\.\\d% of lines|no lines)",
    [COVERAGE_HTML] = ("<title>(Coverage: (\\d+\\.\\d% of lines|no lines)|LCOV - "
                       "|[^<]*(?i:coverage report))"),
};

static gboolean holds_a_report(const char *path, CoverageFormat format)
{
    g_autoptr(TextSource) source = text_open(path, NULL);
    if (source == NULL)
        return FALSE;
    gsize length;
    const char *text = text_peek(source, HEAD_BYTES, &length);
    g_autofree char *head = g_strndup(text, HEAD_BYTES);
    return length == 0 || regex_finds(openings[format], head);
}

gboolean coverage_check_folder(const char *folder, GError **error)
{
    for (CoverageFormat format = 0; format < COVERAGE_FORMAT_COUNT; format++) {
        g_autofree char *path = g_build_filename(folder, COVERAGE_FILE_NAMES[format], NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || holds_a_report(path, format))
            continue;
        diag_set(error, "coverage would overwrite %s, which is no coverage report", path);
        return diag_next(error, "give `out` a folder of its own, or move that file");
    }
    return TRUE;
}

gboolean coverage_write_all(const Coverage *coverage, const char *folder, GError **error)
{
    if (!coverage_check_folder(folder, error))
        return FALSE;
    CoverageOutput outputs[COVERAGE_FORMAT_COUNT];
    for (CoverageFormat i = 0; i < COVERAGE_FORMAT_COUNT; i++)
        outputs[i] = (CoverageOutput){i, g_build_filename(folder, COVERAGE_FILE_NAMES[i], NULL)};
    gboolean whole = coverage_write(coverage, NULL, outputs, COVERAGE_FORMAT_COUNT, error);
    for (CoverageFormat i = 0; i < COVERAGE_FORMAT_COUNT; i++)
        g_free(outputs[i].path);
    return whole;
}

void coverage_withdraw_all(const char *folder)
{
    for (CoverageFormat format = 0; format < COVERAGE_FORMAT_COUNT; format++) {
        g_autofree char *path = g_build_filename(folder, COVERAGE_FILE_NAMES[format], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && holds_a_report(path, format))
            (void)g_remove(path);
    }
}
