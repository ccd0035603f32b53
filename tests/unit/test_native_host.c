#include "mutation/schemata/native/native.h"

#include "base/json.h"
#include "runners/cpp/imported.h"

static char *new_folder(RunnerJob *job G_GNUC_UNUSED)
{
    return g_strdup("folder");
}

static void test_entries_of_one_program_share_a_host(void)
{
    static const struct {
        const char *name, *program, *variable;
        gboolean joins;
    } rows[] = {
        {"first", "one", "A=1"},         {"second", "one", "A=1", TRUE},
        {"other program", "two", "A=1"}, {"other variable", "one", "A=2"},
        {"third", "one", "A=1", TRUE},   {"second", "one", "A=1"},
    };
    g_autoptr(Json) origin = json_read_line("{}", 2);
    g_autoptr(GPtrArray) tests = imported_tests_new();
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        ImportedTest *test = imported_tests_add(tests, rows[i].name);
        test->argv = g_strdupv((char *[]){(char *)rows[i].program, (char *)rows[i].name, NULL});
        test->env = g_strdupv((char *[]){(char *)rows[i].variable, NULL});
        test->origin = origin;
    }
    Suite *suite = suite_new("unit");
    suite->runner = g_strdup("ctest");
    RunnerJob job = {.suite = suite,
                     .env = (const char *const[]){NULL},
                     .services = &(RunnerServices){.new_folder = new_folder}};
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
    g_assert_true(imported_plan(&job, tests, NULL, steps, NULL));

    g_assert_true(native_host_plan(NULL, &job, steps->pdata[0], hosts));
    for (guint i = 1; i < steps->len; i++)
        g_assert_cmpint(native_host_join(&job, steps->pdata[i], hosts->pdata[0]), ==,
                        rows[i].joins);
    suite_free(suite);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/native-host/entries-of-one-program-share-a-host",
                    test_entries_of_one_program_share_a_host);
    return g_test_run();
}
