#include "source/parse.h"

#include "base/diag.h"
#include "base/text.h"
#include "os/file.h"
#include "source/mend.h"
#include "source/syntax.h"
#include "source/tree_memory.h"

#include <string.h>

enum {
    /* A sound file takes a hundredth of this. */
    SECONDS_FOR_ANY_FILE = 10,
    MICROSECONDS_PER_BYTE = 10,
    /* A byte of code takes 30 as a tree, and one of a table of digits up to 200. */
    TREE_MEMORY_LIMIT = 384 << 20,
    LARGE_FILE_BYTES = 1 << 20,
};

static gboolean refuse_size(const char *path, GError **error)
{
    diag_set(error, "the file is larger than the limit of %d MiB", SOURCE_SIZE_LIMIT >> 20);
    diag_at(error, "%s", path);
    return diag_next(error, "split it, or leave its folder out with `exclude-projects`");
}

/* Takes `bytes`. */
static SourceFile *decode(const char *path, GBytes *bytes, GError **error)
{
    g_autoptr(SourceFile) file = g_new0(SourceFile, 1);
    file->path = g_strdup(path);
    file->bytes = bytes;
    file->language = language_for_path(path);
    gsize length = 0;
    const char *stored = g_bytes_get_data(bytes, &length);
    if (length > SOURCE_SIZE_LIMIT) {
        refuse_size(path, error);
        return NULL;
    }
    g_autoptr(TextSource) source = text_open_bytes(stored, length, path);
    const char *text = text_peek(source, G_MAXSIZE, &length);
    file->text = g_memdup2(text, length + 1);
    file->length = (guint32)length;
    return g_steal_pointer(&file);
}

static gboolean expect_language(const char *path, GError **error)
{
    if (language_for_path(path) != NULL)
        return TRUE;
    diag_set(error, "the file is in no language that proctor reads");
    return diag_at(error, "%s", path);
}

SourceFile *source_from_bytes(const char *path, const char *bytes, gsize length, GError **error)
{
    return expect_language(path, error) ? decode(path, g_bytes_new(bytes, length), error) : NULL;
}

SourceFile *source_read(const char *root, const char *path, GError **error)
{
    g_autoptr(SourceFile) file = source_read_any(root, path, error);
    return file != NULL && expect_language(path, error) ? g_steal_pointer(&file) : NULL;
}

SourceFile *source_read_any(const char *root, const char *path, GError **error)
{
    g_autofree char *full =
        g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(root, path, NULL);
    OsFileInfo info;
    int code = os_file_info(full, true, &info);
    char *bytes = NULL;
    gsize length = 0;
    if (code != 0)
        diag_set_errno(error, code, "cannot open the file");
    else if (info.kind != OS_FILE_REGULAR)
        diag_set(error, "this is not a regular file");
    else if (info.size > SOURCE_SIZE_LIMIT)
        refuse_size(path, error);
    else if (g_file_get_contents(full, &bytes, &length, NULL))
        return decode(path, g_bytes_new_take(bytes, length), error);
    else
        diag_set(error, "cannot read the file");
    diag_at(error, "%s", path);
    return NULL;
}

void source_free(SourceFile *file)
{
    if (file == NULL)
        return;
    ts_tree_delete(file->tree);
    g_bytes_unref(file->bytes);
    g_free(file->text);
    g_free(file->path);
    g_free(file);
}

gint64 source_deadline(const SourceFile *file)
{
    return g_get_monotonic_time() + SECONDS_FOR_ANY_FILE * G_USEC_PER_SEC +
           (gint64)file->length * MICROSECONDS_PER_BYTE;
}

typedef struct {
    const char *text;
    guint32 length;
} Input;

static const char *read_input(void *payload, uint32_t offset, TSPoint point, uint32_t *length)
{
    (void)point;
    const Input *input = payload;
    offset = MIN(offset, input->length);
    *length = input->length - offset;
    return input->text + offset;
}

typedef struct {
    gint64 deadline, most_memory;
} Allowance;

static bool is_spent(TSParseState *state)
{
    const Allowance *allowance = state->payload;
    return tree_memory_held() > allowance->most_memory ||
           g_get_monotonic_time() > allowance->deadline;
}

gboolean source_parse(SourceFile *file, GError **error)
{
    if (file->tree != NULL)
        return TRUE;
    /* So that the limit on memory does not count once for each thread. */
    static GMutex one_at_a_time;
    g_autoptr(GMutexLocker) turn G_GNUC_UNUSED =
        file->length > LARGE_FILE_BYTES ? g_mutex_locker_new(&one_at_a_time) : NULL;
    g_autofree char *mended = mend_for_grammar(file);
    Input input = {mended != NULL ? mended : file->text, file->length};
    tree_memory_start();
    Allowance allowance = {source_deadline(file), tree_memory_held() + TREE_MEMORY_LIMIT};
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, file->language->grammar());
    file->tree = ts_parser_parse_with_options(parser, NULL,
                                              (TSInput){&input, read_input, TSInputEncodingUTF8},
                                              (TSParseOptions){&allowance, is_spent});
    gboolean is_too_large = tree_memory_held() > allowance.most_memory;
    ts_parser_delete(parser);
    if (file->tree != NULL)
        return TRUE;
    if (is_too_large)
        diag_set(error, "the file's syntax tree is larger than the limit of %d MiB",
                 TREE_MEMORY_LIMIT >> 20);
    else
        diag_set(error, "the file takes too long to parse as %s", file->language->name);
    diag_at(error, "%s", file->path);
    return diag_next(error, "%s it, or leave its folder out with `exclude-projects`",
                     is_too_large ? "split" : "correct");
}

TSNode source_root(const SourceFile *file)
{
    return ts_tree_root_node(file->tree);
}

TSNode source_first_error(const SourceFile *file)
{
    TSNode found = {0};
    g_auto(SyntaxWalk) walk = syntax_walk(source_root(file));
    for (TSNode node; syntax_walk_next(&walk, &node);) {
        if (!ts_node_has_error(node)) {
            syntax_walk_skip(&walk);
            continue;
        }
        found = node;
        /* Where the parser gave up the whole file, the fault is further in. */
        if (walk.depth > 0 && (ts_node_is_error(node) || ts_node_is_missing(node)))
            break;
    }
    return found;
}

guint source_error_line(const SourceFile *file)
{
    return syntax_line(source_first_error(file));
}

static gboolean has_mark(const SourceFile *file, const char *mark)
{
    gsize length = 0;
    const char *stored = g_bytes_get_data(file->bytes, &length);
    return length >= strlen(mark) && memcmp(stored, mark, strlen(mark)) == 0;
}

const char *source_wide_encoding(const SourceFile *file)
{
    return has_mark(file, "\xFF\xFE") ? "UTF-16LE" : has_mark(file, "\xFE\xFF") ? "UTF-16BE" : NULL;
}

gsize source_stored_offset(const SourceFile *file, guint32 offset)
{
    if (source_wide_encoding(file) == NULL)
        return (gsize)offset + (has_mark(file, "\xEF\xBB\xBF") ? 3 : 0);
    gsize stored = 2;
    for (const char *at = file->text; at < file->text + offset; at = g_utf8_next_char(at))
        stored += (guchar)*at >= 0xF0 ? 4 : 2;
    return stored;
}
