/* Python's row, and how its hosts start. */
#include "embedded/mutation/schemata/python/proctor_host.py.h"
#include "embedded/mutation/schemata/python/proctor_host_pytest.py.h"
#include "embedded/mutation/schemata/python/proctor_host_unittest.py.h"
#include "embedded/mutation/schemata/python/proctor_mutants.py.h"
#include "embedded/mutation/schemata/python/proctor_traces.py.h"
#include "mutation/schemata/python/python.h"

#include <string.h>

static gboolean find_word(const Step *step, const char *word, guint *place)
{
    return g_ptr_array_find_with_equal_func(step->argv, word, g_str_equal, place);
}

/* The planned step, with one more plugin or with another main module. */
static gboolean host(const Loom *loom, RunnerJob *job G_GNUC_UNUSED, const Step *planned,
                     GPtrArray *hosts)
{
    const char *search_path = g_environ_getenv(planned->env, "PYTHONPATH");
    guint place = 0;
    gboolean is_pytest = find_word(planned, "proctor_pytest", &place);
    if (search_path == NULL || strchr(loom->runtime_folder, G_SEARCHPATH_SEPARATOR) != NULL ||
        (!is_pytest && !find_word(planned, "proctor_unittest", &place)))
        return FALSE;
    Step *step = step_new();
    for (guint i = 0; i < planned->argv->len; i++) {
        if (i != place || is_pytest)
            step_add(step, planned->argv->pdata[i], NULL);
        if (i == place && is_pytest)
            step_add(step, "-p", "proctor_host_pytest", NULL);
        else if (i == place)
            step_add(step, "proctor_host_unittest", NULL);
    }
    step->cwd = g_strdup(planned->cwd);
    step->env = g_strdupv(planned->env);
    g_autofree char *longer =
        g_strjoin(G_SEARCHPATH_SEPARATOR_S, loom->runtime_folder, search_path, NULL);
    step->env = g_environ_setenv(step->env, "PYTHONPATH", longer, TRUE);
    g_ptr_array_add(hosts, step);
    return TRUE;
}

static const RuntimeFile runtime[] = {
    {"proctor_host.py", embedded_proctor_host_py},
    {"proctor_host_pytest.py", embedded_proctor_host_pytest_py},
    {"proctor_host_unittest.py", embedded_proctor_host_unittest_py},
    {"proctor_mutants.py", embedded_proctor_mutants_py},
    {"proctor_traces.py", embedded_proctor_traces_py},
    {NULL},
};

const Weaver weaver_python = {
    .languages = (const char *const[]){"python", NULL},
    .runtime = runtime,
    .weave = python_weave,
    .host = host,
};
