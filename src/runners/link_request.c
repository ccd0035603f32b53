#include "runners/link_request.h"

#include "base/json_writer.h"
#include "base/state_folder.h"
#include "base/text.h"
#include "runners/link_events.h"

#include <string.h>

gboolean link_write_file(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *old = text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    return g_strcmp0(old, text) == 0 ||
           g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

static char *write_modules(const char *parent, const char *name, const LinkModule *modules,
                           GError **error)
{
    g_autofree char *folder = g_build_filename(parent, name, NULL);
    g_mkdir_with_parents(folder, 0777);
    for (; modules->name != NULL; modules++) {
        if (!link_write_file(folder, modules->name, modules->text, error))
            return NULL;
    }
    return g_steal_pointer(&folder);
}

char *link_modules_write(const RunnerJob *job, const Step *step, const char *name,
                         const LinkModule *modules, GError **error)
{
    /* Mocha splits a path at commas, and Vitest takes it for a URL. */
    g_autofree char *parent = strpbrk(job->state_folder, ",%#?") == NULL
                                  ? g_strdup(job->state_folder)
                                  : state_folder_path("modules/" PROCTOR_VERSION);
    char *kept = write_modules(parent, name, modules, NULL);
    /* The tree may be read-only. */
    return kept != NULL ? kept : write_modules(step->data, name, modules, error);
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
    return link_write_file(folder, "request.json", text->str, error);
}

gboolean link_request_write(RunnerJob *job, Step *step, const Selection *selection,
                            gboolean listing, GError **error)
{
    char *folder = runner_job_new_folder(job);
    step->data = folder;
    step->data_free = g_free;
    step->name_running = link_events_name_running;
    step->held_file = g_build_filename(folder, "events.jsonl", NULL);
    return write_request(folder, job, selection, listing, error);
}
