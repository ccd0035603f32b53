/* No tool's own report survives an early exit, or tells a test that was filtered out from one that
 * was skipped. So modules of proctor's run in the tool, read request.json, and write an event log.
 */
#include "runners/javascript/javascript.h"

#include "embedded/runners/javascript/jest_preload.cjs.h"
#include "embedded/runners/javascript/jest_reporter.cjs.h"
#include "embedded/runners/javascript/jest_runner.cjs.h"
#include "embedded/runners/javascript/link.cjs.h"
#include "embedded/runners/javascript/mocha_plugin.cjs.h"
#include "embedded/runners/javascript/node_preload.cjs.h"
#include "embedded/runners/javascript/vitest_reporter.mjs.h"
#include "embedded/runners/javascript/vitest_runner.mjs.h"
#include "embedded/runners/javascript/vitest_tasks.cjs.h"
#include "embedded/runners/javascript/watchdog.cjs.h"
#include "runners/link_events.h"
#include "runners/link_request.h"

#include <string.h>

static const LinkModule modules[] = {
    {"link.cjs", embedded_link_cjs},
    {"watchdog.cjs", embedded_watchdog_cjs},
    {"jest_preload.cjs", embedded_jest_preload_cjs},
    {"jest_reporter.cjs", embedded_jest_reporter_cjs},
    {"jest_runner.cjs", embedded_jest_runner_cjs},
    {"mocha_plugin.cjs", embedded_mocha_plugin_cjs},
    {"node_preload.cjs", embedded_node_preload_cjs},
    {"vitest_reporter.mjs", embedded_vitest_reporter_mjs},
    {"vitest_runner.mjs", embedded_vitest_runner_mjs},
    {"vitest_tasks.cjs", embedded_vitest_tasks_cjs},
    {NULL},
};

static guint depth_of(const Filter *filter)
{
    guint deepest = 0;
    for (guint i = 0; filter->kind != FILTER_CONDITION && i < filter->parts->len; i++) {
        guint depth = depth_of(filter->parts->pdata[i]);
        deepest = MAX(deepest, depth);
    }
    return deepest + 1;
}

gboolean javascript_can_select(RunnerJob *job, const Selection *selection)
{
    (void)job;
    /* The JSON writer nests 64 deep, and each level takes two. */
    return selection->filter == NULL || depth_of(selection->filter) < 30;
}

char *javascript_link_open(RunnerJob *job, Step *step, const Selection *selection, gboolean listing,
                           GError **error)
{
    if (!link_request_write(job, step, selection, listing, error))
        return NULL;
    step_set_env(step, "PROCTOR_LINK", step->data);
    return link_modules_write(job, step, JAVASCRIPT_MODULES, modules, error);
}
