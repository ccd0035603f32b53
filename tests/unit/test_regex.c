#include "base/regex.h"

#include "rows.h"

static void test_blanks_and_line_ends_are_ascii(void)
{
    /* The pattern, the text, and the group. The letters end in the bytes A0 and 85. */
    static const char *const rows[][3] = {
        {"(.*)", "Åland\r\nnext", "Åland"},    {"(?m)^(l.*)", "Åland\nlast", "last"},
        {"(\\S+)", " voilàÅ\tx", "voilàÅ"},    {"([^\\s\"]+)", "\"voilàÅ x", "voilàÅ"},
        {"(.*?)\\h", "voilà x", "voilà"},      {"([\\s\\S]+)", "à\n\377", "à\n\377"},
        {"([]\\s]+)", "à] ]", "] ]"},          {"([^]\\s]+)", "] à]", "à"},
        {"([[:digit:]\\s]+)", "à1 2]", "1 2"}, {"([[:]\\s[:])", "[ :", "[ :"},
        {"([\\h-]+)", "a -\t!", " -\t"},       {"(\\[\\s\\\\s)", "[ \\s", "[ \\s"},
        {"(\\Q[\\s\\E\\s)", "[\\s ", "[\\s "}, {"(a)", NULL, NULL},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *group = regex_first_group(rows[i][0], rows[i][1]);
        expect_text(rows[i][0], group, rows[i][2]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/regex/blanks-and-line-ends-are-ascii", test_blanks_and_line_ends_are_ascii);
    return g_test_run();
}
