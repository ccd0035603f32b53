#include "base/escape.h"

#include <string.h>

enum {
    ESC = 0x1b,
    DEL = 0x7f,
    CONTROL_PICTURES = 0x2400, /* U+2400 shows NUL, and so on for the other C0 controls. */
    DEL_PICTURE = 0x2421,
    REPLACEMENT = 0xfffd,
    LONGEST_FILE_STEM = 60,
    FILE_HASH_DIGITS = 10,
};

/* For each printable ASCII character: NULL if it stands for itself, or else what to write. */
typedef const char *const Spellings[128];
/* Writes a control character or one beyond ASCII. */
typedef void (*AppendOther)(GString *out, gunichar character);

/* A byte that is not UTF-8 reads as U+FFFD. */
static gunichar take_character(const char **text)
{
    gunichar character = g_utf8_get_char_validated(*text, -1);
    if (character > 0x10ffff) {
        ++*text;
        return REPLACEMENT;
    }
    *text = g_utf8_next_char(*text);
    return character;
}

static const char *skip_range(const char *text, char first, char last)
{
    while (*text >= first && *text <= last)
        text++;
    return text;
}

/* The end of the ECMA-48 sequence that starts with the ESC at `text`, or `text` if none does. A
 * string that is never closed is no sequence, so that it cannot hide what follows. */
static const char *skip_sequence(const char *text)
{
    if (text[1] != '\0' && strchr("]PX^_", text[1]) != NULL) {
        const char *end = text + 2 + strcspn(text + 2, "\a\033\n");
        if (*end == '\a')
            return end + 1;
        return end[0] == ESC && end[1] == '\\' ? end + 2 : text;
    }
    gboolean has_parameters = text[1] == '[';
    const char *end =
        skip_range(has_parameters ? text + 2 : text + 1, ' ', has_parameters ? '?' : '/');
    return *end >= '0' && *end <= '~' ? end + 1 : text;
}

static inline void transcribe(GString *out, const char *text, Spellings spellings,
                              gboolean drop_sequences, AppendOther append_other)
{
    while (TRUE) {
        const char *plain = text;
        guchar byte;
        while ((byte = (guchar)*text) >= ' ' && byte < DEL && spellings[byte] == NULL)
            text++;
        g_string_append_len(out, plain, text - plain);
        if (byte == '\0')
            return;
        const char *after = byte == ESC && drop_sequences ? skip_sequence(text) : text;
        if (after != text)
            text = after;
        else if (byte < DEL && spellings[byte] != NULL)
            g_string_append(out, spellings[(guchar)*text++]);
        else
            append_other(out, take_character(&text));
    }
}

/* These make a terminal or a browser show the text around them in another order. */
static gboolean overrides_direction(gunichar character)
{
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static void append_legal(GString *out, gunichar character)
{
    if (character < ' ')
        character += CONTROL_PICTURES;
    else if (character == DEL)
        character = DEL_PICTURE;
    else if (character < 0xa0 || character == 0xfffe || character == 0xffff)
        character = REPLACEMENT;
    g_string_append_unichar(out, character);
}

static void append_visible(GString *out, gunichar character)
{
    append_legal(out, overrides_direction(character) ? REPLACEMENT : character);
}

static void append_json(GString *out, gunichar character)
{
    if (character < 0xa0 || character == 0x2028 || character == 0x2029)
        g_string_append_printf(out, "\\u%04x", character);
    else
        g_string_append_unichar(out, character);
}

/* GitHub Actions, Azure Pipelines and TeamCity obey these anywhere in a line of their log. Gives
 * the bracket of the first, or NULL. */
static const char *find_ci_marker(const char *text)
{
    static const char *const markers[] = {"##[", "##vso[", "##teamcity["};
    for (; (text = strchr(text, '#')) != NULL; text++) {
        for (gsize i = 0; text[1] == '#' && i < G_N_ELEMENTS(markers); i++) {
            if (g_ascii_strncasecmp(text, markers[i], strlen(markers[i])) == 0)
                return text + strlen(markers[i]) - 1;
        }
    }
    return NULL;
}

static void respell_ci_markers(GString *out, gsize from, const char *bracket)
{
    if (find_ci_marker(out->str + from) == NULL)
        return;
    g_autofree char *text = g_strdup(out->str + from);
    const char *rest = text;
    g_string_truncate(out, from);
    for (const char *at; (at = find_ci_marker(rest)) != NULL; rest = at + 1)
        g_string_append(g_string_append_len(out, rest, at - rest), bracket);
    g_string_append(out, rest);
}

/* GitHub Actions obeys these at the start of a line, however far it is indented. */
static void disarm_leading_command(GString *out, gsize from)
{
    static const char *const commands[] = {
        "add-mask", "add-matcher",   "add-path",   "debug",   "echo",
        "endgroup", "error",         "group",      "notice",  "remove-matcher",
        "set-env",  "stop-commands", "set-output", "warning", "save-state",
    };
    const char *start = out->str + from;
    while (g_unichar_isspace(g_utf8_get_char(start)))
        start = g_utf8_next_char(start);
    if (start[0] != ':' || start[1] != ':')
        return;
    const char *name = start + 2;
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_ascii_strncasecmp(name, commands[i], strlen(commands[i])) == 0) {
            g_string_insert_c(out, start - out->str, '\\');
            return;
        }
    }
}

void escape_xml(GString *out, const char *text)
{
    /* A parser turns a literal line end or tab in an attribute into a space. */
    static Spellings spellings = {
        ['&'] = "&amp;",  ['<'] = "&lt;",   ['>'] = "&gt;",   ['"'] = "&quot;",
        ['\''] = "&#39;", ['\n'] = "&#10;", ['\r'] = "&#13;", ['\t'] = "&#9;",
    };
    transcribe(out, text, spellings, TRUE, append_legal);
}

void escape_json(GString *out, const char *text)
{
    static Spellings spellings = {
        ['"'] = "\\\"", ['\\'] = "\\\\", ['\n'] = "\\n", ['\r'] = "\\r", ['\t'] = "\\t",
    };
    gsize from = out->len;
    transcribe(out, text, spellings, FALSE, append_json);
    respell_ci_markers(out, from, "\\u005b");
}

/* Whether `text` would open a list or underline a heading at the start of a line. */
static gboolean is_block_marker(const char *text, const char *marker)
{
    if (marker == text)
        return *marker == '-' || *marker == '+' || *marker == '=';
    return (*marker == '.' || *marker == ')') && (marker[1] == ' ' || marker[1] == '\0');
}

void escape_markdown(GString *out, const char *text)
{
    static Spellings spellings = {
        ['\\'] = "\\\\", ['`'] = "\\`", ['*'] = "\\*",  ['_'] = "\\_",
        ['['] = "\\[",   [']'] = "\\]", ['<'] = "&lt;", ['>'] = "&gt;",
        ['&'] = "&amp;", ['|'] = "\\|", ['#'] = "\\#",  ['~'] = "\\~",
        ['$'] = "\\$",   ['\n'] = " ",  ['\r'] = "",    ['\t'] = " ",
    };
    text += strspn(text, " \t\r\n");
    const char *marker = skip_range(text, '0', '9');
    if (is_block_marker(text, marker)) {
        g_string_append_len(out, text, marker - text);
        g_string_append_c(out, '\\');
        text = marker;
    }
    transcribe(out, text, spellings, TRUE, append_visible);
}

void escape_markdown_block(GString *out, const char *text)
{
    static Spellings spellings = {['\n'] = "\n", ['\r'] = "", ['\t'] = "\t"};
    g_autoptr(GString) body = g_string_new(NULL);
    transcribe(body, text, spellings, TRUE, append_visible);
    while (body->len > 0 && body->str[body->len - 1] == '\n')
        g_string_truncate(body, body->len - 1);

    gsize fence_length = 3;
    for (const char *run = strchr(body->str, '`'); run != NULL; run = strchr(run, '`')) {
        gsize length = strspn(run, "`");
        fence_length = MAX(fence_length, length + 1);
        run += length;
    }
    g_autofree char *fence = g_strnfill(fence_length, '`');
    g_string_append_printf(out, "%s\n%s\n%s\n", fence, body->str, fence);
}

void escape_terminal(GString *out, const char *text)
{
    static Spellings spellings = {['\t'] = "    "};
    gsize from = out->len;
    transcribe(out, text, spellings, TRUE, append_visible);
    respell_ci_markers(out, from, "\\[");
    disarm_leading_command(out, from);
}

void escape_screen(GString *out, const char *text, gsize length)
{
    static Spellings spellings = {['\n'] = "\n", ['\r'] = "\r", ['\t'] = "\t"};
    g_autoptr(GString) ended = g_string_new_len(text, (gssize)length);
    for (const char *part = ended->str; part < ended->str + length; part += strlen(part) + 1)
        transcribe(out, part, spellings, TRUE, append_visible);
}

static gboolean is_safe_to_show(const char *text)
{
    if (find_ci_marker(text) != NULL)
        return FALSE;
    while (*text != '\0') {
        gunichar character = take_character(&text);
        if (g_unichar_iscntrl(character) || overrides_direction(character) ||
            character == REPLACEMENT)
            return FALSE;
    }
    return TRUE;
}

/* The $'...' form, so that the word survives being printed and pasted. */
static void append_shell_bytes(GString *out, const char *text)
{
    g_autofree char *escaped = g_strescape(text, "\"");
    gsize from = out->len;
    g_string_append(out, "$'");
    for (const char *at = escaped; *at != '\0'; at++) {
        if (*at == '\'')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
    }
    g_string_append_c(out, '\'');
    respell_ci_markers(out, from, "\\133");
}

void escape_shell(GString *out, const char *text)
{
    gsize plain = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,/:@%");
    if (plain > 0 && text[plain] == '\0') {
        g_string_append(out, text);
    } else if (is_safe_to_show(text)) {
        g_autofree char *quoted = g_shell_quote(text);
        g_string_append(out, quoted);
    } else {
        append_shell_bytes(out, text);
    }
}

char *escape_command(const char *const *argv)
{
    GString *command = g_string_new(NULL);
    for (const char *const *word = argv; *word != NULL; word++) {
        if (word != argv)
            g_string_append_c(command, ' ');
        escape_shell(command, *word);
    }
    return g_string_free(command, FALSE);
}

/* Windows keeps these names for devices, whatever extension follows. */
static gboolean is_device_name(const char *name)
{
    gsize length = strcspn(name, ".");
    gboolean numbered = length == 4 && g_ascii_isdigit(name[3]);
    const char *devices = numbered ? "COMLPT" : length == 3 ? "CONPRNAUXNUL" : "";
    for (; *devices != '\0'; devices += 3) {
        if (g_ascii_strncasecmp(name, devices, 3) == 0)
            return TRUE;
    }
    return FALSE;
}

char *escape_file_name(const char *text)
{
    GString *name = g_string_new(NULL);
    for (const char *at = text; *at != '\0' && name->len < LONGEST_FILE_STEM; at++) {
        if (g_ascii_isalnum(*at) || *at == '_' || (name->len > 0 && (*at == '.' || *at == '-')))
            g_string_append_c(name, *at);
        else if (name->len > 0 && name->str[name->len - 1] != '-')
            g_string_append_c(name, '-');
    }
    if (is_device_name(name->str))
        g_string_prepend_c(name, '_');
    if (name->len == 0 || strcmp(name->str, text) != 0 || name->str[name->len - 1] == '.') {
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
        if (name->len > 0 && name->str[name->len - 1] != '-')
            g_string_append_c(name, '-');
        g_string_append_len(name, hash, FILE_HASH_DIGITS);
    }
    return g_string_free(name, FALSE);
}
