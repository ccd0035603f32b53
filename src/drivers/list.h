/* list.h: the tests in a project's source that a command line asks for. Prints nothing. */
#ifndef DRIVERS_LIST_H
#define DRIVERS_LIST_H

#include "drivers/run_filter.h"
#include "source/discover.h"

typedef struct {
    SettingsRequest settings;
    FilterRequest filter;
    char **words; /* Lanes, suites, and paths with perhaps "::name" after them. May be NULL. */
} ListRequest;

typedef struct {
    Settings *settings;
    Discovery *discovery;
    /* SourceTest *: those of the discovery's two lists that the words and filters choose. */
    GPtrArray *tests, *uncollected;
    gboolean is_narrowed; /* By a word or a filter. */
} TestList;

/* A project with no suites, or with no tests, is no error. */
TestList *list_tests(const ListRequest *request, GError **error);
void test_list_free(TestList *list); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestList, test_list_free)

/* Discovers within `scope` (paths from the root, ending in NULL; NULL is all), with the names that
 * the settings' suites give. `settings` must outlive the result. */
Discovery *list_discover(const Settings *settings, const char *const *scope);
/* Whether `suite` would run `test`, going by its folder, its runner and its own `filter`. */
gboolean list_suite_has(const Suite *suite, const SourceTest *test);

#endif
