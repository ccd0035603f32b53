#include "source/mend.h"

#include "base/regex.h"

#include <string.h>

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

char *mend_for_grammar(const SourceFile *file)
{
    static GRegex *patterns[G_N_ELEMENTS(mends)];
    char *mended = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(mends); i++) {
        if ((mends[i].languages >> file->language->id & 1) == 0)
            continue;
        if (g_once_init_enter(&patterns[i]))
            g_once_init_leave(&patterns[i], regex_new(mends[i].rejected, 0, NULL));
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
