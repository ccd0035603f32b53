#include "report/cause.h"

#include "store/run_record.h"

#include <string.h>

enum {
    SHORTEST_OWN_NAME = 8, /* A shorter name may be an ordinary word of the message. */
    LONGEST_BLAND = 100,
};

/* What differs by chance. In a shape, 9 is a digit, f a hex digit and _ a byte of a path; + after
 * one of them repeats it. */
static const char *const chance_shapes[] = {
    "ffffffff-ffff-ffff-ffff-ffffffffffff",
    "0xffffffff+",
    "@ffffff+",
    "9999-99-99T99:99:99.9+",
    "9999-99-99T99:99:99",
    "99:99:99.9+",
    "99:99:99",
    ":9999+",
    "9+.9+ms",
    "9+.9+s",
    "9+ms",
    "9+ ms",
    "/tmp/_+",
    "pid 9+",
};

static gboolean fits(char wanted, char byte)
{
    switch (wanted) {
    case '9':
        return g_ascii_isdigit(byte);
    case 'f':
        return g_ascii_isxdigit(byte);
    case '_':
        return strchr(" \t\n'\":)", byte) == NULL;
    default:
        return byte == wanted;
    }
}

static gsize match_shape(const char *shape, const char *text)
{
    const char *at = text;
    for (; *shape != '\0'; shape++) {
        if (*shape != '+' && !fits(*shape, *at++))
            return 0;
        while (*shape == '+' && fits(shape[-1], *at))
            at++;
    }
    return (gsize)(at - text);
}

static gsize chance_length(const char *text)
{
    gsize length = 0;
    for (gsize i = 0; length == 0 && i < G_N_ELEMENTS(chance_shapes); i++)
        length = match_shape(chance_shapes[i], text);
    return length;
}

static gsize value_length(const char *text)
{
    const char *end = *text == '\'' || *text == '"' ? strchr(text + 1, *text) : NULL;
    return end != NULL ? (gsize)(end + 1 - text) : strspn(text, "0123456789.-");
}

/* Leaves out the test's own name, and whatever `loose_length` measures at the start of a word. */
static void append_masked(GString *out, const char *text, const TestCase *test,
                          gsize (*loose_length)(const char *))
{
    const char *name = test->short_name != NULL ? test->short_name : test->name;
    gsize name_length = strlen(name);
    while (*text != '\0') {
        gboolean is_name = name_length >= SHORTEST_OWN_NAME && g_str_has_prefix(text, name);
        gsize length = is_name ? name_length : *text == ' ' ? 0 : loose_length(text);
        if (length > 0) {
            g_string_append_c(out, '*');
        } else {
            for (length = 1; g_ascii_isalnum(text[0]) && g_ascii_isalnum(text[length]);)
                length++;
            g_string_append_len(out, text, (gssize)length);
        }
        text += length;
    }
}

/* "assert False" or "Expected: True But was: False", which any two unrelated tests can say. */
static gboolean is_bland(const char *message)
{
    if (strlen(message) > LONGEST_BLAND)
        return FALSE;
    g_autofree char *lower = g_ascii_strdown(message, -1);
    return (strstr(lower, "assert") != NULL || strstr(lower, "expect") != NULL) &&
           (strstr(lower, "true") != NULL || strstr(lower, "false") != NULL);
}

guint64 cause_by_message(const Failure *failure)
{
    const TestCase *test = failure->test;
    if (test->message == NULL || *test->message == '\0' || is_bland(test->message))
        return 0;
    g_autoptr(GString) key = g_string_new(NULL);
    append_masked(key, test->message, test, chance_length);
    /* A message such as "Failed", or a command's exit status, names no cause: the detail does. */
    gboolean is_terse = strchr(test->message, ' ') == NULL || failure->suite->counts.total == 1;
    if (is_terse && test->detail != NULL)
        append_masked(key, test->detail, test, chance_length);
    return name_hash(key->str);
}

guint64 cause_by_place(const Failure *failure)
{
    const TestCase *test = failure->test;
    if (test->file == NULL || test->line == 0 || test->message == NULL ||
        strchr(test->message, ' ') == NULL)
        return 0;
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%s:%u ", test->file, test->line);
    append_masked(key, test->message, test, value_length);
    return name_hash(key->str);
}
