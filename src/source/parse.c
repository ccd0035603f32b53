#include "source/parse.h"

#include "base/diag.h"
#include "base/text.h"
#include "os/file.h"
#include "source/syntax.h"

#include <string.h>

/* A sound file takes a hundredth of this. */
enum {
    SECONDS_FOR_ANY_FILE = 10,
    MICROSECONDS_PER_BYTE = 10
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

static bool is_out_of_time(TSParseState *state)
{
    return g_get_monotonic_time() > *(const gint64 *)state->payload;
}

enum {
    IN_DART = 1 << LANGUAGE_DART,
    IN_C_FAMILY = 1 << LANGUAGE_C | 1 << LANGUAGE_CPP,
};

/* What a grammar wrongly rejects, and what it reads instead, which is no longer. */
static const struct {
    guint languages;
    const char *rejected, *instead;
} mends[] = {
    {IN_DART, "(?m)^library;", ""},
    /* An object pattern with no fields; a built-in word as a name; a loop's label. */
    {IN_DART, "\\bcase \\K[A-Z]\\w*\\(\\)(?=:)", "T"},
    {IN_DART, "(?<![$\\w])(?:[gs]et(?= ?[]:;=,.)])|operator(?=:))", "n"},
    {IN_DART, "(?m)^[ \\t]+\\K(?!default:)\\w+:(?=\\s*(?:await for|for|while|do)\\b)", ""},
    /* An operator's symbol. */
    {IN_DART, "(?<=[[(, ])#[-+*/%<>~&|^](?=[]),;])", "#n"},
    /* A module as a type argument, or as the home of a generic type. */
    {1 << LANGUAGE_TYPESCRIPT | 1 << LANGUAGE_TSX,
     "\\bimport\\((['\"])[\\w@./-]+\\1\\)(?=(?:\\.\\w+)+<|>\\()", "T"},
    /* A template's tag with an object type as its argument. */
    {1 << LANGUAGE_TYPESCRIPT | 1 << LANGUAGE_TSX, "(?<=\\w)<(\\{(?:[^{}`]++|(?1))*\\})>(?=`)", ""},
    /* A reserved word as the name of an attribute in JSX; a field's `accessor`. */
    {1 << LANGUAGE_JAVASCRIPT, "(?<=\\s)(?:class|for|in|default|if)(?==[\"'{])", "n"},
    {1 << LANGUAGE_JAVASCRIPT, "(?<=\\s)accessor(?= #?\\w+ *[=;\\r\\n])", ""},
    /* GLib's and systemd's clean-up. A qualifier keeps the declaration's start where it is. */
    {IN_C_FAMILY, "\\b(?:g_autofree\\b|_cleanup_(?:\\w+_\\b|\\(\\w+\\)))", "volatile"},
    {IN_C_FAMILY,
     "\\b(?:G_GNUC_(?:UNUSED\\b|NULL_TERMINATED\\b|PRINTF\\([\\d, ]+\\))|"
     "(?:WINAPI|CALLBACK|APIENTRY)(?= \\w+\\())",
     ""},
    /* A macro for the head of a loop. The head of a switch has no condition to force. */
    {1 << LANGUAGE_C,
     "(?m)^[ \\t]+\\K\\w*(?i:for_?each)\\w*+(?=\\s*(\\((?:[^();{}]++|(?1))*\\))\\s*\\{)", "switch"},
    /* A pointer type as a macro's argument: va_arg(list, char *). */
    {IN_C_FAMILY, "\\(\\K\\w[\\w ]*\\*+(?=,)|, \\K\\w[\\w ]*\\*+(?=[,)])", "T"},
};

/* The text for the grammar to read, with every offset as it is; NULL if it needs no mending. */
static char *mend_for_grammar(const SourceFile *file)
{
    static GRegex *patterns[G_N_ELEMENTS(mends)];
    char *mended = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(mends); i++) {
        if ((mends[i].languages >> file->language->id & 1) == 0)
            continue;
        if (g_once_init_enter(&patterns[i]))
            g_once_init_leave(&patterns[i], g_regex_new(mends[i].rejected, G_REGEX_RAW, 0, NULL));
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match_full(patterns[i], file->text, file->length, 0, 0, &match, NULL);
        for (int start, end; g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_match_info_fetch_pos(match, 0, &start, &end);
            if (mended == NULL)
                mended = g_memdup2(file->text, file->length);
            for (int at = start; at < end; at++)
                mended[at] = mended[at] == '\n' ? '\n' : ' ';
            memcpy(mended + start, mends[i].instead, strlen(mends[i].instead));
        }
    }
    return mended;
}

gboolean source_parse(SourceFile *file, GError **error)
{
    if (file->tree != NULL)
        return TRUE;
    g_autofree char *mended = mend_for_grammar(file);
    Input input = {mended != NULL ? mended : file->text, file->length};
    gint64 deadline = source_deadline(file);
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, file->language->grammar());
    file->tree = ts_parser_parse_with_options(parser, NULL,
                                              (TSInput){&input, read_input, TSInputEncodingUTF8},
                                              (TSParseOptions){&deadline, is_out_of_time});
    ts_parser_delete(parser);
    if (file->tree != NULL)
        return TRUE;
    diag_set(error, "the file takes too long to parse as %s", file->language->name);
    diag_at(error, "%s", file->path);
    return diag_next(error, "correct it, or leave its folder out with `exclude-projects`");
}

SourceFile *source_load(const char *root, const char *path, GError **error)
{
    g_autoptr(SourceFile) file = source_read(root, path, error);
    return file != NULL && source_parse(file, error) ? g_steal_pointer(&file) : NULL;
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
