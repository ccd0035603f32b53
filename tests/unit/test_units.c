#include "base/units.h"

#include "rows.h"

#define DURATIONS "; write it like 250ms, 90s, 4m or 1h30m"
#define SIZES "; write it like 512KiB, 700MiB or 2GB"

static void check(gboolean (*parse)(const char *, gint64 *, GError **), const char *const row[2])
{
    g_autoptr(GError) error = NULL;
    gint64 value = -1;
    g_autofree char *got = parse(row[0], &value, &error)
                               ? g_strdup_printf("%" G_GINT64_FORMAT, value)
                               : describe_error(error);
    expect_text(row[0], got, row[1]);
}

static void test_durations(void)
{
    static const char *const rows[][2] = {
        {"250ms", "250000"},
        {"90s", "90000000"},
        {"1.5m", "90000000"},
        {"1,5m", "90000000"},
        {".5s", "500000"},
        {"0,250s", "250000"},
        {"1h30m", "5400000000"},
        {" 1 H 30 Min ", "5400000000"},
        {"7d", "604800000000"},
        {"90", "'90' is not a duration: it has no unit" DURATIONS},
        {"1h30", "'1h30' is not a duration: it has no unit" DURATIONS},
        {"1,500s",
         "'1,500s' is not a duration: its comma could mean decimals or thousands" DURATIONS},
        {"4 moons", "'4 moons' is not a duration: its unit is not known" DURATIONS},
        {"-4s", "'-4s' is not a duration" DURATIONS},
        {"1:30", "'1:30' is not a duration" DURATIONS},
        {"", "'' is not a duration" DURATIONS},
        {"99999999999999999999d",
         "'99999999999999999999d' is not a duration: it is too large" DURATIONS},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++)
        check(units_parse_duration, rows[i]);
}

static void test_sizes(void)
{
    static const char *const rows[][2] = {
        {"700MiB", "734003200"},
        {"2 GB", "2000000000"},
        {"1.5kib", "1536"},
        {"700", "'700' is not a size: it has no unit" SIZES},
        {"700M", "'700M' is not a size: its unit is not known" SIZES},
        {"1,812 MiB",
         "'1,812 MiB' is not a size: its comma could mean decimals or thousands" SIZES},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++)
        check(units_parse_size, rows[i]);
}

static void test_formats(void)
{
    static const struct {
        char *(*format)(gint64);
        gint64 value;
        const char *text;
    } rows[] = {
        {units_format_duration, 0, "0.0s"},
        {units_format_duration, 349999, "0.3s"},
        {units_format_duration, 41000000, "41.0s"},
        {units_format_duration, 59960000, "1m 00s"},
        {units_format_duration, 245000000, "4m 05s"},
        {units_format_duration, 3599600000, "1h 00m"},
        {units_format_size, 12, "12 B"},
        {units_format_size, 2048, "2 KiB"},
        {units_format_size, (gint64)1812 << 20, "1,812 MiB"},
        {units_format_size, (gint64)1 << 40, "1,048,576 MiB"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *got = rows[i].format(rows[i].value);
        expect_text(rows[i].text, got, rows[i].text);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/units/durations", test_durations);
    g_test_add_func("/units/sizes", test_sizes);
    g_test_add_func("/units/formats", test_formats);
    return g_test_run();
}
