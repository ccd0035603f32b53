/* No tool's own report survives an early exit, or tells a test that was filtered out from one that
 * was skipped. So modules of proctor's run in the tool, read request.json, and write an event log.
 */
#include "runners/javascript/javascript.h"

#include "base/json_writer.h"
#include "base/text.h"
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

#include <string.h>

/* Transpilers and coverage tools leave alone what is in a folder of this name. */
#define MODULES "node_modules/proctor"

static const struct {
    const char *name, *text;
} modules[] = {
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
};

static gboolean write_file(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *old = text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    return g_strcmp0(old, text) == 0 ||
           g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

static char *write_modules(const char *parent, GError **error)
{
    g_autofree char *folder = g_build_filename(parent, MODULES, NULL);
    g_mkdir_with_parents(folder, 0777);
    for (gsize i = 0; i < G_N_ELEMENTS(modules); i++) {
        if (!write_file(folder, modules[i].name, modules[i].text, error))
            return NULL;
    }
    return g_steal_pointer(&folder);
}

static void put_filter(JsonWriter *json, const char *key, const Filter *filter)
{
    static const char *const fields[] = {
        [FILTER_FULL_NAME] = "name",  [FILTER_SHORT_NAME] = "short_name",
        [FILTER_FIXTURE] = "fixture", [FILTER_CATEGORY] = "categories",
        [FILTER_TRAIT] = "none",
    };
    json_open_object(json, key);
    if (filter->kind == FILTER_CONDITION) {
        json_put_text(json, "property", fields[filter->property]);
        json_put_bool(json, "contains", filter->contains);
        json_put_bool(json, "negated", filter->negated);
        json_put_text(json, "value", filter->value);
    } else {
        json_open_array(json, filter->kind == FILTER_AND ? "all" : "any");
        for (guint i = 0; i < filter->parts->len; i++)
            put_filter(json, NULL, filter->parts->pdata[i]);
        json_close(json);
    }
    json_close(json);
}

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

static gboolean write_request(const char *folder, const RunnerJob *job, const Selection *selection,
                              gboolean listing, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    JsonWriter json = {.out = text};
    json_open_object(&json, NULL);
    json_put_bool(&json, "list", listing);
    json_put_seconds(&json, "case_timeout", job->attached ? 0 : job->suite->case_timeout_us);
    json_put_int(&json, "shuffle_seed", job->shuffle_seed);
    json_put_text(&json, "cwd", job->cwd);
    if (strcmp(job->path, job->cwd) != 0)
        json_put_text(&json, "within", job->path);
    if (selection->filter != NULL)
        put_filter(&json, "filter", selection->filter);
    json_open_array(&json, "names");
    for (guint i = 0; selection->names != NULL && i < selection->names->len; i++)
        json_put_text(&json, NULL, selection->names->pdata[i]);
    json_close(&json);
    json_open_array(&json, "paths");
    for (char *const *path = selection->paths; path != NULL && *path != NULL; path++)
        json_put_text(&json, NULL, *path);
    json_close(&json);
    json_close(&json);
    return write_file(folder, "request.json", text->str, error);
}

char *javascript_link_open(RunnerJob *job, Step *step, const Selection *selection, gboolean listing,
                           GError **error)
{
    char *folder = runner_job_new_folder(job);
    step->data = folder;
    step->data_free = g_free;
    step->name_running = link_events_name_running;
    step->held_file = g_build_filename(folder, "events.jsonl", NULL);
    step_set_env(step, "PROCTOR_LINK", folder);
    if (!write_request(folder, job, selection, listing, error))
        return NULL;
    char *kept = write_modules(job->state_folder, NULL);
    return kept != NULL ? kept : write_modules(folder, error); /* The tree may be read-only. */
}
