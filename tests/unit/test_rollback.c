/* Which strands a compiler's errors take out of the woven build. */
#include "mutation/schemata/rollback.h"

#include <string.h>

static char text[] = "int f() {\n  a;\n  b;\n}\nint g() {\n  c;\n}\n";

/* In each file: one strand around all of f, one on each of its lines, and a copy of g. */
static const struct {
    ByteRange function;
    guint first_line, last_line;
    gboolean is_verbatim;
} places[] = {{{0, 21}, 1, 4}, {{0, 21}, 2, 2}, {{0, 21}, 3, 3}, {{22, 38}, 101, 103, TRUE}};

static MutationResult *two_files(void)
{
    MutationResult *result = mutation_result_new();
    for (const char *const *path = (const char *const[]){"a/x.c", "b/x.c", NULL}; *path; path++) {
        MutantFile *file = g_new(MutantFile, 1);
        *file =
            (MutantFile){g_strdup(*path), "c",         g_bytes_new_static(text, strlen(text)), NULL,
                         g_strdup(text),  strlen(text)};
        g_ptr_array_add(result->files, file);
        for (gsize i = 0; i < G_N_ELEMENTS(places); i++)
            g_ptr_array_add(
                result->mutants,
                g_memdup2(&(Mutant){file, .function = places[i].function}, sizeof(Mutant)));
    }
    return result;
}

/* A letter for each strand: it stays, is taken out, or is certain not to compile. */
static char *fates_after(const char *log, gboolean by_file)
{
    g_autoptr(MutationResult) result = two_files();
    Fabric *fabric = fabric_new(result, "/w");
    for (guint i = 0; i < fabric->cloth_count; i++) {
        fabric->cloths[i].woven = g_bytes_new("", 0);
        fabric->cloths[i].is_stale = FALSE;
    }
    for (guint i = 0; i < fabric->count; i++) {
        gsize place = i % G_N_ELEMENTS(places);
        fabric->strands[i].first_line = places[place].first_line;
        fabric->strands[i].last_line = places[place].last_line;
        fabric->strands[i].is_verbatim = places[place].is_verbatim;
    }
    g_autoptr(Trial) trial = trial_new();
    trial->log = g_strdup(log);
    GString *fates = g_string_new(rollback(fabric, trial, by_file) ? "" : "none ");
    for (guint i = 0; i < fabric->count; i++)
        g_string_append(fates, fabric->errors[i] != NULL            ? "U"
                               : fabric->strands[i].refusal != NULL ? "x"
                                                                    : ".");
    fabric_free(fabric);
    return g_string_free(fates, FALSE);
}

static void errors_blame_the_fewest(void)
{
    static const struct {
        const char *log, *fates;
        gboolean by_file;
    } rows[] = {
        {"/w/a/x.c:2:3: error: no\n/w/a/x.c:2:9: error: no", ".x......"},
        {"..\\b\\x.c(3,1): error CS1: no", "......x."},
        {"a/x.c:4:1: error: no\na/x.c:2:1: note: declared here", "x......."},
        {"a/x.c:2:1: warning: odd\nb/x.c:102:1: error: no", ".......U"},
        {"m.h:9:1: error: no\nb/x.c:102:1: note: in expansion of macro", ".......x"},
        {"File \"/w/a/x.c\", line 3\nSyntaxError: no", "..x....."},
        {"a/x.c:6:1: error: no return", "...x...."},
        {"a/x.c:900:1: error: no", "xxxx...."},
        {"ld: b/x.c.o: undefined reference", "....xxxx"},
        {"a/x.c:2:3: error: no", "xxxx....", TRUE},
        {"a/max.c:2:3: error: no\na/x.cc:2:3: error: no", "none ........"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *fates = fates_after(rows[i].log, rows[i].by_file);
        g_test_message("%s", rows[i].log);
        g_assert_cmpstr(fates, ==, rows[i].fates);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/rollback/errors-blame-the-fewest", errors_blame_the_fewest);
    return g_test_run();
}
