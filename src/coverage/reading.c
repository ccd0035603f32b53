#include "coverage/reading.h"

#include "base/diag.h"
#include "coverage/readers/reader.h"

#include <string.h>

enum {
    PEEK_BYTES = 4096,
};

static const char BLANKS[] = " \t\r\n";

static const CoverageReader *const readers[] = {
    &cobertura_reader, &lcov_reader,      &jacoco_reader,
    &gocover_reader,   &opencover_reader, &clover_reader,
};

typedef struct {
    Sheet sheet;
    const CoverageReader *reader; /* NULL until the content has shown it. */
    gpointer state;
    char *root;
    guint depth;
    gboolean foreign;
} Progress;

static void choose(Progress *progress, const CoverageReader *reader)
{
    progress->reader = reader;
    progress->state = g_malloc0(reader->state_size);
    *(Sheet **)progress->state = &progress->sheet;
    progress->sheet.repeats = reader->repeats;
    progress->sheet.reading->format = reader->name;
    progress->sheet.reading->names = reader->names;
}

/* With a NULL `child`, any reader of that root. */
static const CoverageReader *find_xml_reader(const char *root, const char *child)
{
    for (gsize i = 0; i < G_N_ELEMENTS(readers); i++) {
        const char *const *children = readers[i]->children;
        if (g_strcmp0(readers[i]->root, root) == 0 &&
            (child == NULL || children == NULL || g_strv_contains(children, child)))
            return readers[i];
    }
    return NULL;
}

static void on_start(gpointer data, const char *name, XmlAttributes attributes)
{
    Progress *progress = data;
    if (progress->depth++ == 0) {
        progress->root = g_strdup(name);
        progress->foreign = find_xml_reader(name, NULL) == NULL;
        for (; *attributes != NULL; attributes++)
            sheet_stamp(&progress->sheet, *attributes);
        return;
    }
    if (progress->reader == NULL && !progress->foreign) {
        const CoverageReader *reader = find_xml_reader(progress->root, name);
        progress->foreign = reader == NULL;
        if (reader != NULL)
            choose(progress, reader);
    }
    if (progress->reader != NULL)
        progress->reader->handlers.start(progress->state, name, attributes);
}

static void on_end(gpointer data, const char *name)
{
    Progress *progress = data;
    if (--progress->depth > 0 && progress->reader != NULL)
        progress->reader->handlers.end(progress->state, name);
}

static void on_text(gpointer data, const char *text, gsize length)
{
    Progress *progress = data;
    if (progress->reader != NULL && progress->reader->handlers.text != NULL)
        progress->reader->handlers.text(progress->state, text, length);
}

/* What follows any blanks, and any comments that run from `open` to `close`. */
static const char *skip_filler(TextSource *source, const char *open, const char *close,
                               gsize *length)
{
    while (TRUE) {
        const char *text = text_peek(source, PEEK_BYTES, length);
        const char *end = g_str_has_prefix(text, open) ? strstr(text, close) : NULL;
        gsize filler = end != NULL ? (gsize)(end - text) + strlen(close) : strspn(text, BLANKS);
        if (filler == 0)
            return text;
        text_skip(source, filler);
    }
}

static void read_xml(Progress *progress, TextSource *source)
{
    static const XmlHandlers handlers = {on_start, on_end, on_text, .leaf = "line"};
    Sheet *sheet = &progress->sheet;
    GError *broken = NULL;
    if (xml_stream(source, &handlers, progress, &broken) != XML_WHOLE) {
        g_clear_error(&sheet->defect);
        sheet->defect = broken;
        return;
    }
    gsize left;
    skip_filler(source, "<!--", "-->", &left);
    if (left > 0 && sheet->defect == NULL) {
        diag_set(&sheet->defect, "more follows the end of the XML");
        diag_next(&sheet->defect, "give each report as a file of its own");
    }
}

static void read_lines(Progress *progress, TextSource *source)
{
    Sheet *sheet = &progress->sheet;
    gint64 number = text_line_number(source);
    TextLine line;
    while (sheet->defect == NULL) {
        gsize length;
        if (progress->reader->skim != NULL)
            text_skip(source, progress->reader->skim(progress->state,
                                                     text_peek(source, PEEK_BYTES, &length)));
        gint64 next = text_line_number(source);
        if (!text_next_line(source, &line))
            break;
        number = next;
        while (line.length > 0 && (guchar)line.text[line.length - 1] <= ' ' &&
               line.text[line.length - 1] != '\0')
            line.text[--line.length] = '\0';
        char *text = line.text;
        while (*text == ' ' || *text == '\t')
            text++;
        /* Each of several joined files may have brought a byte order mark. */
        if (*text == '\xEF' && g_str_has_prefix(text, "\xEF\xBB\xBF"))
            text += 3;
        if (line.too_long || memchr(line.text, '\0', line.length) != NULL)
            sheet_malformed(sheet, "a line is not text");
        else if (*text != '\0' && *text != '#')
            progress->reader->line(progress->state, text);
        if (sheet->defect != NULL && !line.ended) {
            g_clear_error(&sheet->defect);
            sheet_cut_short(sheet, "the report stops in the middle of a line");
        }
    }
    if (progress->reader->finish != NULL)
        progress->reader->finish(progress->state);
    if (sheet->defect != NULL)
        diag_at(&sheet->defect, "%s:%" G_GINT64_FORMAT, text_origin(source), number);
}

/* Also for a text that ends before its opening does. */
static const CoverageReader *find_line_reader(const char *text, gsize length)
{
    for (gsize i = 0; i < G_N_ELEMENTS(readers); i++) {
        for (const char *const *opening = readers[i]->openings; opening && *opening; opening++) {
            if (strncmp(text, *opening, MIN(length, strlen(*opening))) == 0)
                return readers[i];
        }
    }
    return NULL;
}

static void read_by_content(Progress *progress, TextSource *source)
{
    gsize length;
    const char *text = skip_filler(source, "#", "\n", &length);
    const CoverageReader *reader = find_line_reader(text, length);
    if (length == 0) {
        diag_set(&progress->sheet.defect, "the coverage report is empty");
        diag_next(&progress->sheet.defect,
                  "check that its tests ran, and that their tool wrote it");
    } else if (text[0] == '<') {
        read_xml(progress, source);
    } else if (reader != NULL) {
        choose(progress, reader);
        read_lines(progress, source);
    } else {
        progress->foreign = TRUE;
    }
}

static void free_read_file(gpointer data)
{
    ReadFile *read = data;
    coverage_file_free(read->file);
    g_free(read->module);
    g_free(read);
}

static void settle_files(Reading *reading, Repeats repeats)
{
    guint kept = 0;
    for (guint i = 0; i < reading->files->len; i++) {
        ReadFile *read = reading->files->pdata[i];
        guint count = read->file->lines->len + read->file->branches->len;
        if (count != read->settled)
            coverage_file_settle(read->file, repeats);
        if (count > 0) {
            reading->files->pdata[i] = reading->files->pdata[kept];
            reading->files->pdata[kept++] = read;
        }
    }
    g_ptr_array_set_size(reading->files, (gint)kept);
}

static CoverageOutcome judge(Progress *progress, const TextSource *source, GError **error)
{
    if (!text_check(source, error))
        return COVERAGE_UNREADABLE;
    if (progress->foreign) {
        diag_set(error, "this is no coverage report of a known format");
        diag_at(error, "%s", text_origin(source));
        diag_next(error, "have the tool write Cobertura, LCOV, JaCoCo XML, a Go profile, OpenCover "
                         "or Clover");
        return COVERAGE_UNREADABLE;
    }
    GError **defect = &progress->sheet.defect;
    if (*defect == NULL)
        return COVERAGE_READ;
    if (diag_place(*defect) == NULL)
        diag_at(defect, "%s", text_origin(source));
    g_propagate_error(error, g_steal_pointer(defect));
    return COVERAGE_UNSOUND;
}

Reading *reading_new(TextSource *source, CoverageOutcome *outcome, GError **error)
{
    g_autoptr(Reading) reading = g_new0(Reading, 1);
    reading->files = g_ptr_array_new_with_free_func(free_read_file);
    reading->sources = g_ptr_array_new_with_free_func(g_free);
    reading->format = "";
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(CoverageLine));
    g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(CoverageBranch));
    Progress progress = {{reading, .by_name = by_name, .lines = lines, .branches = branches}};

    read_by_content(&progress, source);
    sheet_turn_to(&progress.sheet, NULL, NULL);
    settle_files(reading, progress.sheet.repeats);
    *outcome = judge(&progress, source, error);

    if (progress.reader != NULL && progress.reader->clear != NULL)
        progress.reader->clear(progress.state);
    g_free(progress.state);
    g_free(progress.root);
    g_clear_error(&progress.sheet.defect);
    return *outcome == COVERAGE_READ ? g_steal_pointer(&reading) : NULL;
}

void reading_free(Reading *reading)
{
    if (reading == NULL)
        return;
    g_ptr_array_unref(reading->files);
    g_ptr_array_unref(reading->sources);
    g_free(reading);
}
