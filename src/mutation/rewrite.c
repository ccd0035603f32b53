#include "mutation/rewrite.h"

#include "mutation/lenient.h"

#include <string.h>

static void splice_clear(gpointer splice)
{
    g_free(((Splice *)splice)->text);
}

GArray *splices_new(void)
{
    GArray *splices = g_array_new(FALSE, FALSE, sizeof(Splice));
    g_array_set_clear_func(splices, splice_clear);
    return splices;
}

gboolean splices_add(GArray *splices, const SourceFile *file, SourceRange range, char *text)
{
    g_autoptr(GString) lines = g_string_new(text);
    g_free(text);
    guint place = 0;
    for (guint i = 0; i < splices->len; i++) {
        SourceRange other = g_array_index(splices, Splice, i).range;
        if (other.start < range.end && range.start < other.end)
            return FALSE;
        place += other.end <= range.start;
    }
    const char *line_end = strchr(file->text, '\n');
    if (line_end != NULL && line_end > file->text && line_end[-1] == '\r') {
        g_string_replace(lines, "\r\n", "\n", 0);
        g_string_replace(lines, "\n", "\r\n", 0);
    }
    g_array_insert_vals(splices, place, &(Splice){range, g_strdup(lines->str)}, 1);
    return TRUE;
}

guint rewrite_line_at(const SourceFile *file, guint32 offset)
{
    guint line = 1;
    for (guint32 i = 0; i < offset; i++)
        line += file->text[i] == '\n';
    return line;
}

static MutantFile view_of(const SourceFile *file)
{
    return (MutantFile){.path = file->path,
                        .bytes = file->bytes,
                        .encoding = source_wide_encoding(file),
                        .text = file->text,
                        .text_length = file->length};
}

GBytes *rewrite_apply(const SourceFile *file, const GArray *splices)
{
    MutantFile version = view_of(file);
    g_bytes_ref(version.bytes);
    for (guint i = splices->len; i-- > 0;) {
        const Splice *splice = &g_array_index(splices, Splice, i);
        ByteRange stored = {(guint32)source_stored_offset(file, splice->range.start),
                            (guint32)source_stored_offset(file, splice->range.end)};
        g_autoptr(GBytes) before = version.bytes;
        version.bytes = mutant_file_splice(&version, stored, splice->text);
    }
    return version.bytes;
}

GBytes *rewrite_lenient(const SourceFile *file, GBytes *content)
{
    MutantFile view = view_of(file);
    return lenient_at_once(&view, content);
}

GBytes *rewrite_lenient_after(const SourceFile *file, GBytes *content, const Trial *trial)
{
    MutantFile view = view_of(file);
    return lenient_after(&view, content, trial);
}

static void edit_clear(gpointer data)
{
    TrialEdit *edit = data;
    g_free((char *)edit->path);
    g_bytes_unref(edit->content);
}

GArray *trial_edits_new(void)
{
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(TrialEdit));
    g_array_set_clear_func(edits, edit_clear);
    return edits;
}

void trial_edits_add(GArray *edits, const char *path, GBytes *content)
{
    g_array_append_vals(edits, &(TrialEdit){g_strdup(path), content}, 1);
}
