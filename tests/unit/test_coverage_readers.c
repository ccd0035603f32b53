#include "coverage/names.h"
#include "coverage/reading.h"
#include "rows.h"

#include <string.h>

/* "a.c 1=3 2=0(1/2)" for each file, or else the error without its next step. */
static char *describe(const char *bytes, gsize length)
{
    g_autoptr(TextSource) source = text_open_bytes(bytes, length, "r");
    g_autoptr(GError) error = NULL;
    CoverageOutcome outcome;
    g_autoptr(Reading) reading = reading_new(source, &outcome, &error);
    if (reading == NULL)
        return g_strdup_printf("%s %s: %s", outcome == COVERAGE_UNSOUND ? "unsound" : "unknown",
                               diag_place(error), error->message);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < reading->files->len; i++) {
        CoverageFile *file = ((ReadFile *)reading->files->pdata[i])->file;
        coverage_file_total(file);
        g_string_append_printf(text, "%s%s", i > 0 ? "; " : "", file->path);
        for (guint k = 0; k < file->lines->len; k++) {
            const CoverageLine *line = coverage_line(file, k);
            g_string_append_printf(text, " %u", line->number);
            if (!line->only_branches)
                g_string_append_printf(text, "=%" G_GUINT64_FORMAT, (guint64)line->hits);
            if (line->branches > 0)
                g_string_append_printf(text, "(%u/%u)", line->branches_covered, line->branches);
        }
    }
    return g_string_free(text, FALSE);
}

static void expect_reading(const char *row, const char *bytes, gsize length, const char *expected)
{
    g_autofree char *got = describe(bytes, length);
    expect_text(row, got, expected);
}

static const struct {
    const char *file, *says;
} samples[] = {
    {"lcov/shop.info", "src/cart.c 1=3 2=3(1/2) 4=0"},
    {"cobertura/shop.xml", "cart.c 1=3 2=3(1/2) 4=0"},
    {"jacoco/shop.xml", "src/cart.c 1=1 2=1(1/2) 4=0"},
    {"opencover/shop.xml", "C:\\shop\\src\\cart.c 1=3 2=3(1/2) 4=0"},
    {"clover/shop.xml", "/work/shop/src/cart.c 1=3 2=3(1/2) 4=0"},
    {"gocover/shop.out", "example.com/shop/src/cart.c 1=3 2=3 4=0"},
};

static char *load_sample(gsize index)
{
    g_autofree char *path = g_strconcat(TESTS_FOLDER "/fuzz/seeds/", samples[index].file, NULL);
    char *text = text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    g_assert_nonnull(text);
    return text;
}

static void test_samples_however_saved(void)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\n\n", " \n"};
    for (gsize i = 0; i < G_N_ELEMENTS(samples); i++) {
        for (gsize k = 0; k < G_N_ELEMENTS(line_ends); k++) {
            g_autofree char *sample = load_sample(i);
            g_autoptr(GString) text = g_string_new(g_strchomp(sample));
            g_string_replace(text, "\n", line_ends[k], 0);
            expect_reading(samples[i].file, text->str, text->len, samples[i].says);
            g_string_prepend(text, "\xEF\xBB\xBF\n");
            expect_reading(samples[i].file, text->str, text->len, samples[i].says);
            gsize length;
            g_autofree char *wide =
                g_convert(text->str, -1, "UTF-16LE", "UTF-8", NULL, &length, NULL);
            expect_reading(samples[i].file, wide, length, samples[i].says);
        }
    }
}

/* A Go profile has no mark for its end, so it can show only a cut within a line. */
static void test_every_cut_is_unsound(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *text = load_sample(i);
        gboolean is_go = g_str_has_prefix(text, "mode:");
        for (gsize cut = 0; cut + 1 < strlen(text); cut++) {
            if (is_go &&
                (cut <= strlen("mode: count") || text[cut] == '\n' || text[cut - 1] == '\n'))
                continue;
            g_autofree char *got = describe(text, cut);
            g_autofree char *row = g_strdup_printf("%s cut at %zu", samples[i].file, cut);
            if (!g_str_has_prefix(got, "unsound r"))
                expect_text(row, got, "unsound");
        }
    }
}

#define LCOV(records) "SF:a\n" records "end_of_record\n"
#define COBERTURA(lines)                                                                    \
    "<coverage><packages><class filename='a'><lines>" lines "</lines></class></packages></" \
    "coverage>"
#define OPENCOVER(points) \
    "<CoverageSession><Module><File uid='1' fullPath='a'/>" points "</Module></CoverageSession>"
#define JACOCO(lines) \
    "<report><package name=''><sourcefile name='a'>" lines "</sourcefile></package></report>"
#define BRANCH_POINT(hits) "<BranchPoint vc='" hits "' sl='1' offset='2' path='0' fileid='1'/>"

static void test_traps(void)
{
    static const char *const rows[][2] = {
        {LCOV("DA:2,1\nDA:1,0\nDA:2,2\n") LCOV("DA:1,4\n"), "a 1=4 2=3"},
        {LCOV("DA:1,5000000000\nDA:2,-7\nDA:3,1.2e+3\nDA:0,1\n"), "a 1=5000000000 2=0 3=1200"},
        {LCOV("DA:1,99999999999999999999999\nDA:1,5\n"), "a 1=9223372036854775807"},
        {LCOV("DA:1,1\nBRDA:1,e0,f(a, b),1\nBRDA:1,e0,f(a, c),0\nBRDA:2,0,0,1\n"),
         "a 1=1(1/2) 2(1/1)"},
        {"# made by x\nTN:\n" LCOV("VER:1\nMCDC:1,2\nDA:1,1\n"), "a 1=1"},
        {"TN:\nend_of_record\n", ""},
        {LCOV("DA:1,1\nDA:2,x\n"),
         "unsound r:3: 'DA:2,x' is not DA:LINE,HITS, in the part about a"},
        {"SF:a\nDA:1,1\n" LCOV(""),
         "unsound r:3: a record has no end_of_record, in the part about a"},
        {"TN:\nDA:1,1\n", "unsound r:2: 'DA:1,1' follows no SF record that would name its file"},
        {LCOV("DA:4294967297,1\n"),
         "unsound r:2: a line number is above the limit of 2,147,483,647, in the part about a"},
        {COBERTURA("<line number='1' hits='2.0'/>") "<!-- end -->\n", "a 1=2"},
        {COBERTURA("<line number='1'/>"), "unsound r: a <line> has no 'hits', in the part about a"},
        {COBERTURA("<line number='1' hits='1' condition-coverage='150% (3/2)'/>"),
         "unsound r: a line has more covered branches than branches, in the part about a"},
        {COBERTURA("") COBERTURA(""), "unsound r: more follows the end of the XML"},
        {"<!DOCTYPE c [<!ENTITY x SYSTEM 'x'>]><coverage/>",
         "unsound r:1: the XML declares an entity, which proctor does not read"},
        {OPENCOVER(BRANCH_POINT("1") BRANCH_POINT("0")), "a 1(1/2)"},
        {OPENCOVER("<SequencePoint vc='1' sl='1' fileid='2'/>"),
         "unsound r: a <SequencePoint> is in file 2, which its module does not list"},
        {JACOCO("<line nr='1'/><counter type='LINE' missed='0' covered='1'/>"), "a 1=1"},
        {JACOCO("<line nr='1'/><line nr='2'/><counter type='LINE' missed='1' covered='1'/>"),
         "a 1=0 2=0"},
        {"<coverage><project><file name='a'><line num='1' type='cond' count='2' truecount='3' "
         "falsecount='1'/></file></project></coverage>",
         "a 1=2(3/4)"},
        {"mode: set\nC:/a.go:1.1,1.9 1 0\nmode: set\nC:/a.go:1.1,1.9 1 1\n", "C:/a.go 1=1"},
        {"mode: set\na:1.1,2000000000.1 1 1\n",
         "unsound r:2: the blocks span more lines than the limit of 2,000,000 and 100 each, in the "
         "part about a"},
        {" \n", "unsound r: the coverage report is empty"},
        {"<testsuites><testsuite", "unknown r: this is no coverage report of a known format"},
        {"<coverage><file path='a'/></coverage>",
         "unknown r: this is no coverage report of a known format"},
        {"{\"total\": 3}", "unknown r: this is no coverage report of a known format"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++)
        expect_reading(rows[i][0], rows[i][0], strlen(rows[i][0]), rows[i][1]);
}

static void test_tidy_names(void)
{
    static const char *const rows[][2] = {
        {"./a//b/../c.c", "a/c.c"},         {"../../a/../b", "../../b"}, {"/../a", "/a"},
        {"c:\\x\\..\\..\\y.cs", "C:/y.cs"}, {"\\\\?\\D:\\a", "D:/a"},    {".", ""},
        {"file:///c:/a%20b/c", "C:/a b/c"}, {"file:///a/b", "/a/b"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *got = name_tidy(rows[i][0]);
        expect_text(rows[i][0], got, rows[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/coverage/samples-however-saved", test_samples_however_saved);
    g_test_add_func("/coverage/every-cut-is-unsound", test_every_cut_is_unsound);
    g_test_add_func("/coverage/traps", test_traps);
    g_test_add_func("/coverage/tidy-names", test_tidy_names);
    return g_test_run();
}
