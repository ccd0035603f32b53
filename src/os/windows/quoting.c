#include "os/windows/quoting.h"

enum {
    LONGEST_LINE = 32766,
    LONGEST_BATCH_LINE = 8100,
};

/* The C runtime reads backslashes as escapes only when a quote follows them. `quote` is what makes
 * a quote plain: cmd.exe counts them, and knows no backslash. */
static void add_quoted(Text *line, const char *word, const char *quote)
{
    text_add(line, "\"");
    for (;; word++) {
        size_t backslashes = strspn(word, "\\");
        char next = word[backslashes];
        text_add_bytes(line, word, backslashes);
        if (next == '"' || next == '\0')
            text_add_bytes(line, word, backslashes);
        word += backslashes;
        if (next == '\0')
            break;
        if (next == '"')
            text_add(line, quote);
        text_add_bytes(line, word, 1);
    }
    text_add(line, "\"");
}

/* MSYS expands wildcards, braces, ~ and @file outside quotes, and escapes inside them. A word that
 * starts with a drive has other rules, unless an empty text comes first. */
static void add_quoted_for_msys(Text *line, const char *word)
{
    text_add(line, has_drive(word) ? "''\"" : "\"");
    for (const char *at = word; *at != '\0'; at++) {
        if (*at == '"' || *at == '\\')
            text_add(line, "\\");
        text_add_bytes(line, at, 1);
    }
    text_add(line, "\"");
}

static void add_word(Text *line, const char *word, ProgramKind kind)
{
    static const char harmless[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+.:/";
    text_add(line, " ");
    bool is_plain = kind == PROGRAM_NATIVE ? strpbrk(word, " \t\r\n\v\"*?") == NULL
                                           : word[strspn(word, harmless)] == '\0';
    if (is_plain && *word != '\0')
        text_add(line, word);
    else if (kind == PROGRAM_MSYS)
        add_quoted_for_msys(line, word);
    else
        add_quoted(line, word, kind == PROGRAM_BATCH ? "\"" : "\\");
}

int quote_command(const Program *program, const char *const *arguments, Text *line)
{
    /* cmd.exe, for one, would read slashes in its own name as options. */
    text_add(line, "\"");
    for (const char *at = program->path; *at != '\0'; at++)
        text_add_bytes(line, *at == '/' && program->kind != PROGRAM_MSYS ? "\\" : at, 1);
    text_add(line, "\"");
    const Text *leading = &program->leading;
    for (size_t at = 0; at < leading->length; at += strlen(leading->bytes + at) + 1)
        add_word(line, leading->bytes + at, program->kind);
    for (; *arguments != NULL; arguments++)
        add_word(line, *arguments, program->kind);

    bool is_batch = program->kind == PROGRAM_BATCH;
    if (is_batch && strpbrk(line->bytes, "\r\n") != NULL)
        return EINVAL;
    int length = MultiByteToWideChar(CP_UTF8, 0, line->bytes, (int)line->length, NULL, 0);
    return length > (is_batch ? LONGEST_BATCH_LINE : LONGEST_LINE) ? E2BIG : 0;
}
