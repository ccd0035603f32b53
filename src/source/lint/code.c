#include "source/lint/code.h"

#include <string.h>

enum {
    LONGEST_LITERAL = 120
};

/* From here to the next anchor, the file and the code advance together. */
typedef struct {
    guint32 in_file, in_code;
} Anchor;

typedef struct {
    GString *out;
    Code code;
    gboolean after_gap;
} Builder;

guint first_from(const GArray *items, guint32 offset)
{
    gsize size = g_array_get_element_size((GArray *)items);
    guint low = 0;
    for (guint high = items->len; low < high;) {
        guint middle = low + (high - low) / 2;
        guint32 key = 0;
        memcpy(&key, items->data + middle * size, sizeof key);
        if (key < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_anchor(Builder *builder, guint32 in_file)
{
    Anchor anchor = {in_file, (guint32)builder->out->len};
    g_array_append_val(builder->code.anchors, anchor);
}

static void note_line_ends(Builder *builder, const char *text, gsize length)
{
    guint32 start = (guint32)builder->out->len;
    for (gsize i = 0; i < length; i++) {
        if (text[i] == '\n')
            g_array_append_val(builder->code.line_starts, start);
    }
}

static void start_token(Builder *builder, guint32 in_file, char first)
{
    if (!builder->after_gap)
        return;
    builder->after_gap = FALSE;
    GString *out = builder->out;
    if (out->len > 0 && (code_is_word_byte(first) || first == '"' || first == '@')) {
        char last = out->str[out->len - 1];
        if (code_is_word_byte(last) || strchr(")]}\"", last) != NULL)
            g_string_append_c(out, ' ');
    }
    add_anchor(builder, in_file);
}

/* Literals that differ stay different. */
static void append_literal(GString *out, const char *text, gsize length)
{
    if (length >= 2 && (text[0] == '"' || text[0] == '\'') && text[length - 1] == text[0]) {
        text++;
        length -= 2;
    }
    g_string_append_c(out, '"');
    for (gsize i = 0; i < MIN(length, LONGEST_LITERAL); i++) {
        guchar byte = (guchar)text[i];
        if (g_ascii_isalnum(byte) || byte == '_' || byte == '.' || byte == '/' || byte == '-') {
            g_string_append_c(out, (char)byte);
        } else {
            static const char digits[] = "0123456789ABCDEF";
            g_string_append_len(out, (char[]){'_', digits[byte >> 4], digits[byte & 15]}, 3);
        }
    }
    if (length > LONGEST_LITERAL) {
        g_autoptr(GBytes) whole = g_bytes_new_static(text, length);
        g_string_append_printf(out, "_%x", g_bytes_hash(whole));
    }
    g_string_append_c(out, '"');
}

static void append_plain(Builder *builder, const char *text, guint32 from, guint32 to)
{
    for (guint32 at = from; at < to; at++) {
        /* A backslash only joins lines, and a quote here belongs to a literal that is broken. */
        if ((guchar)text[at] <= ' ' || text[at] == '\\' || text[at] == '"') {
            note_line_ends(builder, text + at, 1);
            builder->after_gap = TRUE;
        } else if (text[at] == '\xC2' && text[at + 1] == '\xA0') { /* A no-break space. */
            builder->after_gap = TRUE;
            at++;
        } else {
            start_token(builder, at, text[at]);
            g_string_append_c(builder->out, text[at]);
        }
    }
}

Code code_build(const SourceFile *file, const GArray *lexemes)
{
    Builder builder = {.out = g_string_sized_new(file->length)};
    builder.code.anchors = g_array_new(FALSE, FALSE, sizeof(Anchor));
    builder.code.line_starts = g_array_new(FALSE, TRUE, sizeof(guint32));
    g_array_set_size(builder.code.line_starts, 1);
    add_anchor(&builder, 0);
    guint32 done = 0;
    for (guint i = 0; i < lexemes->len; i++) {
        const Lexeme *lexeme = &g_array_index(lexemes, Lexeme, i);
        SourceRange range = lexeme->range;
        if (range.start < done)
            continue;
        append_plain(&builder, file->text, done, range.start);
        if (lexeme->is_comment) {
            builder.after_gap = TRUE;
        } else {
            start_token(&builder, range.start, '"');
            append_literal(builder.out, file->text + range.start, range.end - range.start);
            add_anchor(&builder, range.end);
        }
        note_line_ends(&builder, file->text + range.start, range.end - range.start);
        done = range.end;
    }
    append_plain(&builder, file->text, done, file->length);
    builder.code.length = (guint32)builder.out->len;
    builder.code.text = g_string_free(builder.out, FALSE);
    return builder.code;
}

void code_clear(Code *code)
{
    g_free(code->text);
    g_array_unref(code->anchors);
    g_array_unref(code->line_starts);
}

static guint32 offset_in_code(const Code *code, guint32 in_file)
{
    guint next = first_from(code->anchors, in_file + 1);
    const Anchor *anchor = &g_array_index(code->anchors, Anchor, next - 1);
    guint32 limit = next < code->anchors->len ? anchor[1].in_code : code->length;
    return MIN(anchor->in_code + (in_file - anchor->in_file), limit);
}

SourceRange code_range(const Code *code, SourceRange in_file)
{
    SourceRange range = {offset_in_code(code, in_file.start), offset_in_code(code, in_file.end)};
    while (range.end > range.start && code->text[range.end - 1] == ' ')
        range.end--;
    return range;
}

guint code_line(const Code *code, guint32 offset)
{
    return first_from(code->line_starts, offset + 1);
}

SourceRange code_of_lines(const Code *code, guint first, guint last)
{
    const GArray *starts = code->line_starts;
    return (SourceRange){first <= starts->len ? g_array_index(starts, guint32, MAX(first, 1) - 1)
                                              : code->length,
                         last < starts->len ? g_array_index(starts, guint32, last) : code->length};
}

gboolean code_next_word(const Code *code, SourceRange *rest, SourceRange *word)
{
    guint32 at = rest->start;
    for (gboolean in_string = FALSE; at < rest->end; at++) {
        if (code->text[at] == '"')
            in_string = !in_string;
        else if (!in_string && code_is_word_byte(code->text[at]))
            break;
    }
    word->start = at;
    while (at < rest->end && code_is_word_byte(code->text[at]))
        at++;
    rest->start = word->end = at;
    return !range_is_empty(*word);
}

gboolean code_is_member(const Code *code, guint32 offset)
{
    const char *before = code->text + offset;
    return (offset >= 1 && before[-1] == '.') ||
           (offset >= 2 && before[-2] == '-' && before[-1] == '>');
}

char *code_copy(const Code *code, SourceRange range)
{
    return g_strndup(code->text + range.start, range.end - range.start);
}

gboolean code_equal(const Code *code, SourceRange one, SourceRange other)
{
    return one.end - one.start == other.end - other.start &&
           memcmp(code->text + one.start, code->text + other.start, one.end - one.start) == 0;
}

SourceRange code_find_word(const Code *code, SourceRange within, SourceRange word)
{
    for (SourceRange found; code_next_word(code, &within, &found);) {
        if (code_equal(code, found, word) && !code_is_member(code, found.start))
            return found;
    }
    return (SourceRange){0};
}
