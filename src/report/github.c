#include "report/github.h"

#include "base/diag.h"
#include "base/escape.h"
#include "base/text.h"
#include "report/coverage.h"
#include "report/formats.h"
#include "store/bundle.h"
#include "tree/path.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

enum {
    MOST_LINES = 30,
    LONGEST_LINE = 500,
};

gboolean github_is_here(void)
{
    return g_strcmp0(g_getenv("GITHUB_ACTIONS"), "true") == 0;
}

/* With no line end or separator of its own, text cannot end the command or start another. */
static void put_escaped(GString *out, const char *text, const char *reserved)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", MOST_LINES + 1);
    for (guint i = 0; i < MOST_LINES && lines[i] != NULL; i++) {
        g_autofree char *line = g_strchomp(g_strndup(lines[i], LONGEST_LINE));
        g_autoptr(GString) visible = g_string_new(NULL);
        escape_terminal(visible, line);
        g_string_append(out, i > 0 ? "%0A" : "");
        for (const char *at = visible->str; *at != '\0'; at++) {
            if (strchr(reserved, *at) != NULL)
                g_string_append_printf(out, "%%%02X", *at);
            else
                g_string_append_c(out, *at);
        }
    }
}

void github_put_command(GString *out, const char *level, const char *title, const char *file,
                        guint line, const char *message)
{
    g_string_append_printf(out, "::%s ", level);
    if (file != NULL) {
        g_string_append(out, "file=");
        put_escaped(out, file, "%:,");
        g_string_append_printf(out, ",line=%u,", MAX(line, 1));
    }
    g_string_append(out, "title=");
    put_escaped(out, title, "%:,");
    g_string_append(out, "::");
    put_escaped(out, message, "%");
    g_string_append_c(out, '\n');
}

/* As GitHub knows it: from the top of the checkout. NULL if it is no file there. */
static char *file_in_checkout(const RunResult *run, const Failure *failure)
{
    const char *checkout = g_getenv("GITHUB_WORKSPACE");
    const char *folders[] = {failure->suite->folder, run->root};
    for (gsize i = 0; failure->test->file != NULL && checkout != NULL && i < 2; i++) {
        g_autofree char *path = g_canonicalize_filename(failure->test->file, folders[i]);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_strdup(path_below(checkout, path));
    }
    return NULL;
}

static void annotate_failure(GString *out, const RunResult *run, const Failure *failure)
{
    const TestCase *test = failure->test;
    g_autofree char *title = failure_title(failure);
    g_autofree char *file = file_in_checkout(run, failure);
    g_autoptr(GString) message = g_string_new(NULL);
    if (failure->alike_count > 0)
        g_string_append_printf(message, "the same in %u more tests\n", failure->alike_count);
    g_string_append(message, test->message != NULL ? test->message : "failed");
    if (test->detail != NULL && (test->message == NULL || file == NULL))
        g_string_append_printf(message, "\n%s", test->detail);
    github_put_command(out, "error", title, file, test->line, message->str);
}

void github_annotate(GString *out, const RunResult *run)
{
    if (!github_is_here())
        return;
    g_autoptr(GPtrArray) findings = failures_findings(run, SEVERITY_WARNING);
    g_autoptr(GArray) failures = failures_collect(run);
    guint errors = 0;
    guint warnings = 0;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        gboolean is_warning = finding->severity == SEVERITY_WARNING;
        /* Half the places are left to failed tests, which have a line to point at. */
        guint room =
            is_warning || failures->len == 0 ? GITHUB_MOST_OF_A_LEVEL : GITHUB_MOST_OF_A_LEVEL / 2;
        guint *count = is_warning ? &warnings : &errors;
        if (*count == room)
            continue;
        (*count)++;
        g_autofree char *title =
            g_strdup_printf("%s: %s", finding->suite != NULL ? finding->suite : "proctor",
                            finding_kind(finding->code)->name);
        g_autofree char *message = g_strconcat(finding->message, "\n", finding->hint, NULL);
        github_put_command(out, is_warning ? "warning" : "error", title, NULL, 0, message);
    }
    for (guint i = 0; i < failures->len && errors < GITHUB_MOST_OF_A_LEVEL; i++) {
        const Failure *failure = &g_array_index(failures, Failure, i);
        if (!failure->is_repeat) {
            annotate_failure(out, run, failure);
            errors++;
        }
    }
}

gboolean github_add_summary(const GString *markdown, GError **error)
{
    const char *path = g_getenv("GITHUB_STEP_SUMMARY");
    if (!github_is_here() || path == NULL || *path == '\0')
        return TRUE;
    FILE *page = g_fopen(path, "abe");
    gboolean written = page != NULL && fprintf(page, "%s\n", markdown->str) > 0;
    written = (page == NULL || fclose(page) == 0) && written;
    int failure = errno;
    if (written)
        return TRUE;
    diag_set_errno(error, failure, "cannot add to the step summary %s", path);
    return diag_next(error, "in a container, unset GITHUB_STEP_SUMMARY or mount that file");
}

/* The bundle has it already, with a row for each folder. */
static void append_coverage(GString *markdown, const RunResult *run)
{
    if (!run->coverage.is_measured || run->bundle == NULL)
        return;
    g_autofree char *folder = g_canonicalize_filename(run->bundle, run->root);
    g_autofree char *path =
        g_build_filename(folder, BUNDLE_COVERAGE, COVERAGE_FILE_NAMES[COVERAGE_MARKDOWN], NULL);
    g_autofree char *text = text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    if (text != NULL)
        g_string_append_printf(markdown, "\n%s", text);
}

gboolean github_summarize(const RunResult *run, GError **error)
{
    if (!github_is_here())
        return TRUE;
    OutFile *document = out_file_in_memory();
    markdown_write_summary(document, run);
    append_coverage(document->text, run);
    gboolean added = github_add_summary(document->text, error);
    out_file_close(document, NULL);
    return added;
}
