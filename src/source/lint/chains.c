#include "source/lint/chains.h"

#include <string.h>

enum {
    LONGEST_SHAPE = 1000,
    LONGEST_TYPE_ARGUMENTS = 200
};

/* The chain being read at one depth of brackets. */
typedef struct {
    SourceRange range;
    gsize shape_start; /* In the scanner's `shapes`. */
    gboolean wants_member;
} Level;

typedef struct {
    const Code *code;
    Vocabulary *vocabulary;
    GArray *chains;
    GString *shapes; /* Those of the unfinished chains, the outermost first. */
    GArray *outer;   /* Level */
    Level level;
} Scanner;

static gboolean is_in_chain(const Scanner *scanner)
{
    return scanner->shapes->len > scanner->level.shape_start;
}

static void end_chain(Scanner *scanner)
{
    Level *level = &scanner->level;
    const char *shape = scanner->shapes->str + level->shape_start;
    if (strpbrk(shape, "(.!") != NULL) {
        Chain chain = {level->range, vocabulary_roles(scanner->vocabulary, shape)};
        if (chain.roles != 0)
            g_array_append_val(scanner->chains, chain);
    }
    g_string_truncate(scanner->shapes, level->shape_start);
    level->wants_member = FALSE;
}

static void extend_chain(Scanner *scanner, SourceRange part, const char *shape, gsize length)
{
    Level *level = &scanner->level;
    if (!is_in_chain(scanner))
        level->range.start = part.start;
    level->range.end = part.end;
    level->wants_member = FALSE;
    if (scanner->shapes->len - level->shape_start < LONGEST_SHAPE)
        g_string_append_len(scanner->shapes, shape, (gssize)MIN(length, LONGEST_SHAPE));
}

static void open_bracket(Scanner *scanner, guint32 at)
{
    extend_chain(scanner, (SourceRange){at, at + 1}, scanner->code->text[at] == '(' ? "()" : "[]",
                 2);
    g_array_append_val(scanner->outer, scanner->level);
    scanner->level = (Level){.shape_start = scanner->shapes->len};
}

static void close_bracket(Scanner *scanner, guint32 end)
{
    end_chain(scanner);
    if (scanner->outer->len == 0)
        return;
    scanner->level = g_array_index(scanner->outer, Level, scanner->outer->len - 1);
    scanner->level.range.end = end;
    g_array_set_size(scanner->outer, scanner->outer->len - 1);
}

/* Of `<...>` before a call or a member; 0 if `text` starts with a comparison. */
static guint32 type_arguments_length(const char *text)
{
    guint angles = 0;
    guint brackets = 0;
    for (guint32 i = 0; i < LONGEST_TYPE_ARGUMENTS && text[i] != '\0'; i++) {
        angles += (text[i] == '<') - (text[i] == '>');
        if (text[i] == '"' || (brackets == 0 && strchr(")]};=", text[i]) != NULL))
            return 0;
        brackets += (strchr("([{", text[i]) != NULL) - (strchr(")]}", text[i]) != NULL);
        if (angles == 0)
            return brackets == 0 && text[i + 1] != '\0' && strchr("(.:", text[i + 1]) ? i + 1 : 0;
    }
    return 0;
}

static guint32 connector_length(const char *text)
{
    static const char *const pairs[] = {"?.", "!.", "..", "::", "->"};
    for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
        if (text[0] == pairs[i][0] && text[1] == pairs[i][1])
            return 2;
    }
    return text[0] == '.';
}

static guint32 read_word_or_string(Scanner *scanner, guint32 at)
{
    const char *text = scanner->code->text;
    guint32 end = at + 1;
    gboolean is_member = scanner->level.wants_member;
    if (!is_member)
        end_chain(scanner);
    if (text[at] == '"') {
        end += (guint32)strcspn(text + end, "\"") + 1;
        extend_chain(scanner, (SourceRange){at, end}, "\"\"", 2);
        return end;
    }
    while (code_is_word_byte(text[end]))
        end++;
    /* The mark of a Rust macro is part of its name. */
    end += text[end] == '!' && text[end + 1] != '\0' && strchr("([{", text[end + 1]) != NULL;
    if (is_member)
        extend_chain(scanner, (SourceRange){at, at}, ".", 1);
    extend_chain(scanner, (SourceRange){at, end}, text + at, end - at);
    return end;
}

/* Returns the offset after what it read. */
static guint32 read_punctuation(Scanner *scanner, guint32 at)
{
    const char *text = scanner->code->text + at;
    guint32 length = 0;
    if (*text == '(' || *text == '[')
        open_bracket(scanner, at);
    else if (*text == ')' || *text == ']')
        close_bracket(scanner, at + 1);
    else if (is_in_chain(scanner) && (length = connector_length(text)) > 0)
        scanner->level.wants_member = TRUE;
    else if (!is_in_chain(scanner) || *text != '<' || (length = type_arguments_length(text)) == 0)
        end_chain(scanner);
    return at + MAX(length, 1);
}

void chains_find(const Code *code, Vocabulary *vocabulary, GArray *chains)
{
    g_autoptr(GString) shapes = g_string_new(NULL);
    g_autoptr(GArray) outer = g_array_new(FALSE, FALSE, sizeof(Level));
    Scanner scanner = {code, vocabulary, chains, shapes, outer};
    for (guint32 at = 0; at < code->length;) {
        gboolean is_operand = code_is_word_byte(code->text[at]) || code->text[at] == '"';
        at = is_operand ? read_word_or_string(&scanner, at) : read_punctuation(&scanner, at);
    }
    while (outer->len > 0)
        close_bracket(&scanner, code->length);
    end_chain(&scanner);
}
