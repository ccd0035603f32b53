#include "engine/excerpts.h"

#include "base/text.h"
#include "os/disk.h"
#include "tree/path.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINES_BEFORE = 3,
    LINES_AFTER = 2,
    MOST_EXCERPTS = 1000,
    LONGEST_EXCERPT = 4000, /* Longer lines are generated code. */
    LARGEST_SOURCE = 4 << 20,
};

static char *read_inside(const char *real_root, const char *folder, const char *file)
{
    g_autofree char *path = g_canonicalize_filename(file, folder);
    char *real = os_real_path(path);
    const char *inside = real != NULL ? path_below(real_root, real) : NULL;
    OsFileInfo info;
    gboolean allowed = inside != NULL && inside[0] != '.' && strstr(inside, "/.") == NULL &&
                       os_file_info(real, false, &info) == 0 && info.kind == OS_FILE_REGULAR;
    gsize length = 0;
    g_autofree char *text = allowed ? text_read_file(real, LARGEST_SOURCE, &length, NULL) : NULL;
    free(real);
    return text != NULL && strlen(text) == length ? g_steal_pointer(&text) : NULL;
}

static const char *skip_lines(const char *text, guint count)
{
    for (; count > 0 && *text != '\0'; count--) {
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    return text;
}

static Excerpt *cut_excerpt(const char *text, guint line)
{
    guint first = line > LINES_BEFORE ? line - LINES_BEFORE : 1;
    const char *start = skip_lines(text, first - 1);
    const char *own = skip_lines(start, line - first);
    gsize length = (gsize)(skip_lines(own, 1 + LINES_AFTER) - start);
    if (*own == '\0' || length > LONGEST_EXCERPT)
        return NULL;
    Excerpt *excerpt = g_malloc0(sizeof *excerpt + length + 1);
    excerpt->first_line = first;
    memcpy(excerpt->text, start, length);
    return excerpt;
}

void excerpts_collect(SuiteResult *result, const char *root, const char *cwd)
{
    g_clear_pointer(&result->excerpts, g_hash_table_unref);
    char *real_root = result->counts.failed > 0 ? os_real_path(root) : NULL;
    if (real_root == NULL)
        return;
    result->excerpts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    /* A file's failures mostly follow one another, so only the latest is kept. */
    const char *file = NULL;
    g_autofree char *text = NULL;
    for (guint i = 0, tried = 0; i < result->report->cases->len && tried < MOST_EXCERPTS; i++) {
        const TestCase *test = report_case(result->report, i);
        if (test->status != CASE_FAILED || test->file == NULL || test->line == 0)
            continue;
        tried++;
        if (g_strcmp0(file, test->file) != 0) {
            file = test->file;
            g_free(text);
            text = read_inside(real_root, root, file);
            if (text == NULL && cwd != NULL)
                text = read_inside(real_root, cwd, file);
        }
        Excerpt *excerpt = text != NULL ? cut_excerpt(text, test->line) : NULL;
        if (excerpt != NULL)
            g_hash_table_insert(result->excerpts, (gpointer)test, excerpt);
    }
    free(real_root);
}
