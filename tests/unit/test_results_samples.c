/* One sample of each format: what it holds, in every encoding, amid noise, and cut at each byte. */
#include "results/results.h"

#include <string.h>

typedef struct {
    const char *file;
    const char *format;
    /* Of each case: name, fixture, short name, status, seconds, place, traits, message. */
    const char *cases;
    const char *failure_detail;
} Sample;

static const Sample samples[] = {
    {"junit.xml", "junit",
     "shop.Cart.adds €|shop.Cart|adds €|passed|0.25|:0|Category=Fast|\n"
     "shop.Cart.refunds|shop.Cart|refunds|failed|1.5|Cart.java:88||expected 1 but found 2\n"
     "shop.Cart.ships|shop.Cart|ships|skipped|0|:0||no carrier\n"
     "shop.Cart.totals|shop.Cart|totals|passed|0|:0||\n",
     "AssertionError\n\tat *(Cart.java:88)\n\npaid twice"},
    {"trx.trx", "trx",
     "Shop.Cart.Adds €|Shop.Cart|Adds €|passed|0.25|:0|Category=Fast|\n"
     "Shop.Cart.Refunds|Shop.Cart|Refunds|failed|1.5|C:\\My Shop\\Cart.cs:88||"
     "expected 1 but found 2\n"
     "Shop.Cart.Ships|Shop.Cart|Ships|skipped|0|:0||no carrier\n"
     "Shop.Cart.Totals (1)|Shop.Cart|Totals (1)|passed|0|:0||\n",
     "   at *line 88\n\npaid twice"},
    {"nunit3.xml", "nunit3",
     "Shop.Cart.Adds(\"€.\")|Shop.Cart|Adds(\"€.\")|passed|0.25|:0|Category=Fast|\n"
     "Shop.Cart.Refunds|Shop.Cart|Refunds|failed|1.5|/src/Cart.cs:88|Category=Fast|"
     "expected 1 but found 2\n"
     "Shop.Cart.Ships|Shop.Cart|Ships|skipped|0|:0|Category=Fast|no carrier\n"
     "Shop.Cart.Totals|Shop.Cart|Totals|passed|0|:0|Category=Fast|\n",
     "at *Cart.cs:88\n\npaid twice"},
    {"nunit2.xml", "nunit2",
     "Shop.Cart.Adds(\"€\")|Shop.Cart|Adds(\"€\")|passed|0.25|:0|Category=Fast|\n"
     "Shop.Cart.Refunds|Shop.Cart|Refunds|failed|1.5|c:\\src\\Cart.cs:88||expected 1 but found 2\n"
     "Shop.Cart.Ships|Shop.Cart|Ships|skipped|0|:0||no carrier\n"
     "Shop.Cart.Totals|Shop.Cart|Totals|passed|0|:0||\n",
     "bei *Zeile 88."},
    {"xunit.xml", "xunit",
     "Shop.Cart.Adds (adds €)|Shop.Cart|Adds (adds €)|passed|0.25|:0|Category=Fast|\n"
     "Shop.Cart.Refunds|Shop.Cart|Refunds|failed|1.5|/src/Cart.cs:88||expected 1 but found 2\n"
     "Shop.Cart.Ships|Shop.Cart|Ships|skipped|0|:0||no carrier\n"
     "Shop.Cart.Totals|Shop.Cart|Totals|passed|0|:0||\n",
     "   at *line 88\n\npaid twice"},
    {"tap.tap", "tap",
     "cart > adds €|cart|adds €|passed|0.25|:0||\n"
     "cart > refunds|cart|refunds|failed|1.5|/src/cart.js:88||expected 1 but found 2\n"
     "ships||ships|skipped|0|:0||no carrier\n"
     "totals||totals|passed|0|:0||\n",
     "duration_ms: 1500\n*\n  ok 7 - only output"},
    {"gotest.jsonl", "gotest",
     "shop.TestAdds€|shop|TestAdds€|passed|0.25|:0||\n"
     "shop.TestRefunds|shop|TestRefunds|failed|1.5|cart_test.go:88||"
     "cart_test.go:88: expected 1 but found 2\n"
     "shop.TestShips|shop|TestShips|skipped|0|:0||no carrier\n"
     "shop.TestTotals|shop|TestTotals|passed|0|:0||\n",
     ""},
    {"dart.jsonl", "dart",
     "cart adds €|cart|adds €|passed|0.25|test/cart_test.dart:5||\n"
     "cart refunds|cart|refunds|failed|1.5|test/cart_test.dart:88||expected 1 but found 2\n"
     "ships|test/cart_test.dart|ships|skipped|0|test/cart_test.dart:0||no carrier\n"
     "totals|test/cart_test.dart|totals|passed|0|test/cart_test.dart:0||\n",
     "test/cart_test.dart 88:5*paid twice"},
    {"libtest.jsonl", "libtest",
     "cart::adds_€|cart|adds_€|passed|0.25|:0||\n"
     "cart::refunds|cart|refunds|failed|1.5|src/cart.rs:88||"
     "panicked at src/cart.rs:88:9:\nexpected 1 but found 2\n"
     "ships||ships|skipped|0|:0||no carrier\n"
     "src/lib.rs - totals (line 7)|src/lib.rs|totals (line 7)|passed|0|src/lib.rs:7||\n",
     ""},
    {"libtest.txt", "libtest",
     "cart::adds_€|cart|adds_€|passed|0|:0||\n"
     "cart::refunds|cart|refunds|failed|0|src/cart.rs:88||"
     "panicked at src/cart.rs:88:9:\nexpected 1 but found 2\n"
     "ships||ships|skipped|0|:0||no carrier\n"
     "src/lib.rs - totals (line 7)|src/lib.rs|totals (line 7)|passed|0|src/lib.rs:7||\n",
     ""},
    {"ctrf.json", "ctrf",
     "shop > cart > adds €|shop > cart|adds €|passed|0.25|:0|Category=Fast|\n"
     "cart > refunds|cart|refunds|failed|1.5|src/cart.js:88||expected 1 but found 2\n"
     "ships||ships|skipped|0|:0||no carrier\n"
     "totals||totals|passed|0|:0||\n",
     "at refunds *\n\npaid twice"},
};

static GString *load(const Sample *sample)
{
    g_autofree char *path = g_build_filename(TESTS_FOLDER, "reports", sample->file, NULL);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return g_string_new(text);
}

static const char *or_empty(const char *text)
{
    return text != NULL ? text : "";
}

/* Plain text is read only when its format is named. */
static const char *least_format(const Sample *sample)
{
    return g_str_has_suffix(sample->file, ".txt") ? sample->format : NULL;
}

static void assert_reads_as(const Sample *sample, const char *bytes, gsize length)
{
    const char *const formats[] = {least_format(sample), sample->format};
    for (gsize f = 0; f < G_N_ELEMENTS(formats); f++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Report) report = results_read_bytes(bytes, length, "sample", formats[f], &error);
        g_assert_no_error(error);
        g_autoptr(GString) cases = g_string_new(NULL);
        for (guint i = 0; i < report->cases->len; i++) {
            const TestCase *test = report_case(report, i);
            g_string_append_printf(
                cases, "%s|%s|%s|%s|%g|%s:%u|%s|%s\n", test->name, or_empty(test->fixture),
                test->short_name, case_status_name(test->status), test->seconds,
                or_empty(test->file), test->line, or_empty(test->traits), or_empty(test->message));
        }
        g_assert_cmpstr(cases->str, ==, sample->cases);
        g_assert_null(report_case(report, 0)->detail);
        const char *detail = or_empty(report_case(report, 1)->detail);
        if (!g_pattern_match_simple(sample->failure_detail, detail))
            g_assert_cmpstr(detail, ==, sample->failure_detail);
        g_assert_cmpstr(report->defect, ==, NULL);
        g_assert_cmpuint(report->errors->len + report->unfinished->len, ==, 0);
    }
}

static void test_clean(gconstpointer sample)
{
    g_autoptr(GString) text = load(sample);
    assert_reads_as(sample, text->str, text->len);
}

static void test_as_windows_saves_it(gconstpointer sample)
{
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    g_autoptr(GString) text = g_string_prepend(load(sample), "\uFEFF");
    g_string_replace(text, "\n", "\r\n", 0);
    for (gsize i = 0; i < G_N_ELEMENTS(encodings); i++) {
        gsize length = 0;
        g_autofree char *bytes =
            g_convert(text->str, -1, encodings[i], "UTF-8", NULL, &length, NULL);
        assert_reads_as(sample, bytes, length);
    }
}

/* The noise has many lengths, so that the reader's blocks end at different places in the report. */
static void test_amid_noise(gconstpointer sample)
{
    g_autoptr(GString) clean = load(sample);
    for (int round = 0; round < 20; round++) {
        g_autoptr(GString) text =
            g_string_new("Building <shop> & more\n{\"level\":\"info\"}\n<b>\xFF\n[1, 2]\n\n");
        g_autofree char *padding =
            g_strnfill(65536 - text->len - g_test_rand_int_range(1, (gint32)clean->len), '.');
        g_string_append_printf(text, "%s\n%sDone in <1s & well\n", padding, clean->str);
        assert_reads_as(sample, text->str, text->len);
    }
}

static void assert_cuts_are_noticed(const char *bytes, gsize whole, const char *format)
{
    for (gsize length = 0; length < whole; length++) {
        g_autoptr(Report) report = results_read_bytes(bytes, length, "cut", format, NULL);
        if (report != NULL && report->defect == NULL)
            g_error("the first %" G_GSIZE_FORMAT " bytes pass for a whole report", length);
        /* With a third of it there, its format is plain to see. */
        g_assert_true(report != NULL || length < whole / 3);
    }
}

static void test_cut_at_every_byte(gconstpointer sample)
{
    g_autoptr(GString) text = load(sample);
    g_strchomp(text->str);
    assert_cuts_are_noticed(text->str, strlen(text->str), least_format(sample));
    assert_cuts_are_noticed(text->str, strlen(text->str), ((const Sample *)sample)->format);
}

static void test_damaged_at_random(gconstpointer sample)
{
    for (int round = 0; round < 200; round++) {
        g_autoptr(GString) text = load(sample);
        for (int i = 0; i < 3; i++)
            text->str[g_test_rand_int_range(0, (gint32)text->len)] = (char)g_test_rand_int();
        g_autoptr(GError) error = NULL;
        g_autoptr(Report) report =
            results_read_bytes(text->str, text->len, "damaged", least_format(sample), &error);
        g_assert_true((report == NULL) == (error != NULL));
        for (guint i = 0; report != NULL && i < report->cases->len; i++) {
            g_assert_true(g_utf8_validate(report_case(report, i)->name, -1, NULL));
            g_assert_true(g_utf8_validate(report_case(report, i)->short_name, -1, NULL));
        }
    }
}

static void test_every_format_has_a_sample(void)
{
    for (const char *const *name = results_format_names(); *name != NULL; name++) {
        gboolean found = FALSE;
        for (gsize i = 0; i < G_N_ELEMENTS(samples); i++)
            found |= strcmp(samples[i].format, *name) == 0;
        g_assert_true(found);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        GTestDataFunc run;
    } tests[] = {
        {"clean", test_clean},
        {"as-windows-saves-it", test_as_windows_saves_it},
        {"amid-noise", test_amid_noise},
        {"cut-at-every-byte", test_cut_at_every_byte},
        {"damaged-at-random", test_damaged_at_random},
    };
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (gsize i = 0; i < G_N_ELEMENTS(samples); i++) {
        for (gsize t = 0; t < G_N_ELEMENTS(tests); t++) {
            g_autofree char *path = g_strdup_printf("/%s/%s", samples[i].file, tests[t].name);
            g_test_add_data_func(path, &samples[i], tests[t].run);
        }
    }
    g_test_add_func("/every-format-has-a-sample", test_every_format_has_a_sample);
    return g_test_run();
}
