#include "model/filter.h"

#include "rows.h"

#define HOW "; write NAME, or PROPERTY=VALUE with =, !=, ~ or !~; join them with & and |"

static void test_parsing(void)
{
    static const char *const rows[][2] = {
        {" Orders ", "Orders"},
        {"category = Slow & Name !~ a b", "category=Slow&Name!~a b"},
        {"a|b&c", "a|b&c"},
        {" ( a | b ) & ((c))", "(a|b)&c"},
        {"Name=F\\(1\\,2\\)", "column 10 of the filter 'Name=F\\(1\\,2\\)': a backslash in a "
                              "filter escapes only \\ ( ) & | = ! ~; write \\\\ for a backslash"},
        {"Name=\\\\\\(\\)\\&\\|\\=\\!\\~", "Name=\\\\\\(\\)\\&\\|\\=\\!\\~"},
        {"", "column 1 of the filter '': the filter ends where a condition should be" HOW},
        {"é&", "column 3 of the filter 'é&': the filter ends where a condition should be" HOW},
        {"a&&b",
         "column 3 of the filter 'a&&b': the filter has '&' where a condition should be" HOW},
        {"a==b", "column 3 of the filter 'a==b': the filter has '=' where a value should be" HOW},
        {"a=", "column 3 of the filter 'a=': the filter ends where a value should be" HOW},
        {"!a", "column 1 of the filter '!a': the filter has '!' where a condition should be" HOW},
        {"(a)b", "column 4 of the filter '(a)b': the filter needs & or | after ')'" HOW},
        {"a&(b|c", "column 3 of the filter 'a&(b|c': a '(' in the filter is never closed; close "
                   "it, or write \\( if it is part of a name"},
        {"F(1)", "column 2 of the filter 'F(1)': unexpected '(' in the filter; if it is part of a "
                 "name, write \\("},
        {"a)", "column 2 of the filter 'a)': unexpected ')' in the filter; if it is part of a "
               "name, write \\)"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Filter) filter = filter_parse(rows[i][0], &error);
        g_autofree char *got = filter != NULL ? filter_format(filter) : describe_error(error);
        expect_text(rows[i][0], got, rows[i][1]);
    }
}

static void test_depth_is_limited(void)
{
    g_autofree char *text = g_strnfill(100000, '(');
    g_autoptr(GError) error = NULL;
    g_assert_null(filter_parse(text, &error));
    g_assert_cmpstr(error->message, ==, "the filter's brackets are over 100 deep");
}

static void test_matching_and_negating(void)
{
    static const TestCase test = {.name = "Shop.Orders.Café(1)",
                                  .fixture = "Shop.Orders",
                                  .short_name = "Café(1)",
                                  .traits = "Category=Slow\nTestCategory=Live\nOwner=a=b"};
    static const char *const rows[][2] = {
        {"orders", "yes"},
        {"FullyQualifiedName=Shop.Orders", "no"},
        {"fullyqualifiedname=SHOP.ORDERS.CAFÉ\\(1\\)", "yes"},
        {"Name~Orders", "no"},
        {"DisplayName~caf", "yes"},
        {"ClassName=Shop.Orders", "yes"},
        {"Category=live", "yes"},
        {"TestCategory=Slo", "no"},
        {"Category!=Slow", "no"},
        {"Category!~x", "yes"},
        {"owner=a\\=b", "yes"},
        {"Priority=1", "no"},
        {"Priority!=1", "yes"},
        {"orders|x&y", "yes"},
        {"(orders|x)&y", "no"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Filter) filter = filter_parse(rows[i][0], NULL);
        g_assert_nonnull(filter);
        expect_text(rows[i][0], filter_matches(filter, &test) ? "yes" : "no", rows[i][1]);
        g_autoptr(Filter) negated = filter_negate(filter);
        g_autofree char *text = filter_format(negated);
        g_autoptr(Filter) read_back = filter_parse(text, NULL);
        g_assert_nonnull(read_back);
        expect_text(text, filter_matches(read_back, &test) ? "no" : "yes", rows[i][1]);
    }
}

static void test_joining(void)
{
    g_autoptr(Filter) either = filter_parse("a|b", NULL);
    g_autoptr(Filter) joined = filter_join(
        FILTER_AND, filter_join(FILTER_AND, NULL, filter_copy(either)),
        filter_join(FILTER_AND, filter_condition("Name", "=", "f(x)"), filter_negate(either)));
    g_autofree char *text = filter_format(joined);
    g_assert_cmpstr(text, ==, "(a|b)&Name=f\\(x\\)&FullyQualifiedName!~a&FullyQualifiedName!~b");
    g_assert_cmpuint(joined->parts->len, ==, 4);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/filter/parsing", test_parsing);
    g_test_add_func("/filter/depth-is-limited", test_depth_is_limited);
    g_test_add_func("/filter/matching-and-negating", test_matching_and_negating);
    g_test_add_func("/filter/joining", test_joining);
    return g_test_run();
}
