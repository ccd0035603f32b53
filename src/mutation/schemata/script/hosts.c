/* A warm host is the planned command with one more module, which takes the tool over once that has
 * read its settings and found its files. */
#include "embedded/mutation/schemata/script/host.cjs.h"
#include "embedded/mutation/schemata/script/host_answers.cjs.h"
#include "embedded/mutation/schemata/script/host_handles.cjs.h"
#include "embedded/mutation/schemata/script/host_internals.cjs.h"
#include "embedded/mutation/schemata/script/host_jest.cjs.h"
#include "embedded/mutation/schemata/script/host_mocha.cjs.h"
#include "embedded/mutation/schemata/script/host_modules.cjs.h"
#include "embedded/mutation/schemata/script/host_node.cjs.h"
#include "embedded/mutation/schemata/script/host_state.cjs.h"
#include "embedded/mutation/schemata/script/host_vitest.mjs.h"
#include "embedded/mutation/schemata/script/host_vitest_runner.mjs.h"
#include "embedded/mutation/schemata/script/switches.cjs.h"
#include "mutation/schemata/script/script.h"
#include "runners/javascript/javascript.h"
#include "runners/link_request.h"

#include <string.h>

static const LinkModule modules[] = {
    {"host.cjs", embedded_host_cjs},
    {"host_answers.cjs", embedded_host_answers_cjs},
    {"host_handles.cjs", embedded_host_handles_cjs},
    {"host_internals.cjs", embedded_host_internals_cjs},
    {"host_jest.cjs", embedded_host_jest_cjs},
    {"host_mocha.cjs", embedded_host_mocha_cjs},
    {"host_modules.cjs", embedded_host_modules_cjs},
    {"host_node.cjs", embedded_host_node_cjs},
    {"host_state.cjs", embedded_host_state_cjs},
    {"host_vitest.mjs", embedded_host_vitest_mjs},
    {"host_vitest_runner.mjs", embedded_host_vitest_runner_mjs},
    {"switches.cjs", embedded_switches_cjs},
    {NULL},
};

/* Each host stands in for the runner's module, and loads it. */
static const struct {
    const char *runner, *usual, *host;
} swaps[] = {
    {"jest", "/jest_preload.cjs", "/host_jest.cjs"},
    {"mocha", "/mocha_plugin.cjs", "/host_mocha.cjs"},
    {"node", "/node_preload.cjs", "/host_node.cjs"},
    {"vitest", "/vitest_reporter.mjs", "/host_vitest.mjs"},
};

static guint swap_in(char **word, const char *usual, const char *host)
{
    GString *text = g_string_new(*word);
    guint count = g_string_replace(text, usual, host, 0);
    g_free(*word);
    *word = g_string_free(text, FALSE);
    return count;
}

gboolean script_host(const Loom *loom, RunnerJob *job, const Step *planned, GPtrArray *hosts)
{
    (void)loom;
    gsize row = 0;
    while (row < G_N_ELEMENTS(swaps) && g_strcmp0(swaps[row].runner, job->suite->runner) != 0)
        row++;
    if (row == G_N_ELEMENTS(swaps) || planned->data == NULL)
        return FALSE;
    g_autofree char *folder = link_modules_write(job, planned, JAVASCRIPT_MODULES, modules, NULL);
    g_autoptr(Step) host = step_new();
    host->cwd = g_strdup(planned->cwd);
    host->env = g_strdupv(planned->env);
    guint swapped = 0;
    for (guint i = 0; i < planned->argv->len; i++) {
        step_add(host, planned->argv->pdata[i], NULL);
        swapped += swap_in((char **)&host->argv->pdata[i], swaps[row].usual, swaps[row].host);
    }
    for (char **entry = host->env; *entry != NULL; entry++)
        swapped += swap_in(entry, swaps[row].usual, swaps[row].host);
    if (folder == NULL || swapped != 1)
        return FALSE;
    /* For code that runs before the host takes over, such as a global set-up. */
    g_autofree char *early_hits = runner_job_new_folder(job);
    step_set_env(host, "PROCTOR_HITS", early_hits);
    g_ptr_array_add(hosts, g_steal_pointer(&host));
    return TRUE;
}
