#include "runners/runner.h"

#include "base/diag.h"

extern const Runner runner_command;
extern const Runner runner_bats;
extern const Runner runner_cargo;
extern const Runner runner_catch2;
extern const Runner runner_ctest;
extern const Runner runner_dart;
extern const Runner runner_django;
extern const Runner runner_dotnet;
extern const Runner runner_go;
extern const Runner runner_gradle;
extern const Runner runner_gtest;
extern const Runner runner_jest;
extern const Runner runner_maven;
extern const Runner runner_meson;
extern const Runner runner_mocha;
extern const Runner runner_nextest;
extern const Runner runner_node;
extern const Runner runner_pytest;
extern const Runner runner_unittest;
extern const Runner runner_unity;
extern const Runner runner_vitest;

/* Detection asks in this order. */
static const Runner *const runners[] = {
    &runner_pytest, &runner_unittest, &runner_django, &runner_go,
    &runner_cargo,  &runner_nextest,  &runner_ctest,  &runner_meson,
    &runner_gtest,  &runner_catch2,   &runner_unity,  &runner_dotnet,
    &runner_jest,   &runner_vitest,   &runner_mocha,  &runner_node,
    &runner_maven,  &runner_gradle,   &runner_dart,   &runner_bats,
    NULL,
};

Suite *runner_add_suite(GPtrArray *suites, const char *runner, const ProjectFolder *folder)
{
    Suite *suite = suite_new(runner);
    suite->runner = g_strdup(runner);
    suite->path = g_strdup(folder->path);
    g_ptr_array_add(suites, suite);
    return suite;
}

const Runner *const *runner_all(void)
{
    return runners;
}

const Runner *runner_find(const char *name, GError **error)
{
    if (name == NULL)
        return &runner_command;
    const char *names[G_N_ELEMENTS(runners)] = {NULL};
    for (gsize i = 0; runners[i] != NULL; i++) {
        if (g_ascii_strcasecmp(runners[i]->name, name) == 0)
            return runners[i];
        names[i] = runners[i]->name;
    }
    diag_set(error, "unknown runner '%s'", name);
    diag_suggest(error, name, names);
    return NULL;
}
