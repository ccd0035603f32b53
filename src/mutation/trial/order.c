#include "mutation/trial/order.h"

#include "base/diag.h"
#include "base/out_file.h"
#include "mutation/trial/hits.h"
#include "store/result_json.h"

#include <glib/gstdio.h>

typedef struct {
    const char *key;
    gsize offset;
} Amount;

#define LIMIT(name)                        \
    {                                      \
#name, offsetof(TrialLimits, name) \
    }
#define COST(name)                       \
    {                                    \
#name, offsetof(TrialCost, name) \
    }

static const Amount limit_amounts[] = {
    LIMIT(cpu_us),     LIMIT(idle_us), LIMIT(build_cpu_us),       LIMIT(memory_bytes),
    LIMIT(disk_bytes), LIMIT(tasks),   LIMIT(build_memory_bytes), {NULL},
};
static const Amount cost_amounts[] = {
    COST(cpu_us), COST(wall_us), COST(build_cpu_us), COST(memory_bytes), COST(disk_bytes),
    COST(tasks),  {NULL},
};

static void put_amounts(JsonWriter *json, const Amount *amounts, gconstpointer owner)
{
    for (; amounts->key != NULL; amounts++)
        json_put_int(json, amounts->key, *(const gint64 *)((const char *)owner + amounts->offset));
}

static void take_amounts(const Json *json, const Amount *amounts, gpointer owner)
{
    for (; amounts->key != NULL; amounts++)
        G_STRUCT_MEMBER(gint64, owner, amounts->offset) = json_integer(json, amounts->key, 0);
}

/* Escaped, since a path may hold any bytes. */
static void put_text(JsonWriter *json, const char *key, const char *text)
{
    g_autofree char *escaped = text != NULL ? g_uri_escape_string(text, "/", TRUE) : NULL;
    json_put_text(json, key, escaped);
}

static void put_list(JsonWriter *json, const char *key, const char *const *texts, gsize most)
{
    if (texts == NULL)
        return;
    json_open_array(json, key);
    for (gsize i = 0; i < most && texts[i] != NULL; i++)
        put_text(json, NULL, texts[i]);
    json_close(json);
}

static void put_array(JsonWriter *json, const char *key, const GPtrArray *texts)
{
    if (texts != NULL)
        put_list(json, key, (const char *const *)texts->pdata, texts->len);
}

static char *content_path(const char *folder, guint edit)
{
    return g_strdup_printf("%s/edit-%u", folder, edit);
}

/* A file that is cut and written again is flushed to the disk, which a new one is not. */
static gboolean write_anew(const char *path, const char *bytes, gsize length, GError **error)
{
    (void)g_unlink(path);
    return out_file_put_whole(path, length > 0 ? bytes : "", (gssize)length, 0600, error);
}

static gboolean put_edits(JsonWriter *json, const TrialRequest *request, const char *folder,
                          GError **error)
{
    json_open_array(json, "edits");
    for (guint i = 0; i < request->edit_count; i++) {
        const TrialEdit *edit = &request->edits[i];
        json_open_object(json, NULL);
        put_text(json, "path", edit->path);
        json_put_bool(json, "writes", edit->content != NULL);
        json_close(json);
        g_autofree char *path = content_path(folder, i);
        if (edit->content != NULL && !write_anew(path, g_bytes_get_data(edit->content, NULL),
                                                 g_bytes_get_size(edit->content), error))
            return FALSE;
    }
    json_close(json);
    return TRUE;
}

gboolean order_write(const TrialOrder *order, const char *folder, GError **error)
{
    const TrialRequest *request = &order->request;
    g_autoptr(GString) text = g_string_new(NULL);
    JsonWriter json = {.out = text};
    json_open_object(&json, NULL);
    if (!put_edits(&json, request, folder, error))
        return FALSE;
    put_list(&json, "words", (const char *const *)request->selection->words, G_MAXSIZE);
    put_list(&json, "params", (const char *const *)request->selection->params, G_MAXSIZE);
    put_text(&json, "filter", request->selection->filter);
    json_put_bool(&json, "stops_early", request->stops_early);
    put_array(&json, "suite_order", request->suite_order);
    put_text(&json, "first_suite", request->first_suite);
    put_array(&json, "first_cases", request->first_cases);
    json_put_bool(&json, "only_first", request->only_first);
    json_put_bool(&json, "lays", request->weave.lays);
    put_array(&json, "languages", request->weave.languages);
    json_put_int(&json, "strand_count", request->weave.strand_count);
    put_text(&json, "mutants", request->weave.mutants);
    json_put_int(&json, "hit_limit", request->weave.hit_limit);

    put_text(&json, "config_file", order->config_file);
    put_text(&json, "runtime_folder", order->runtime_folder);
    json_put_bool(&json, "only_probes", order->only_probes);
    json_put_bool(&json, "is_session", order->is_session);
    json_put_bool(&json, "is_in_place", order->is_in_place);
    json_put_int(&json, "jobs", order->jobs);
    json_put_int(&json, "lock_wait_us", order->lock_wait_us);
    put_amounts(&json, limit_amounts, &order->limits);

    const OsConfinement *confinement = &order->confinement;
    put_list(&json, "folders", confinement->folders, G_MAXSIZE);
    put_list(&json, "inner", confinement->inner, G_MAXSIZE);
    json_put_int(&json, "required", (gint64)confinement->required);
    put_text(&json, "kept", confinement->kept);
    put_text(&json, "room", confinement->room);
    json_put_bool(&json, "keeps", confinement->keeps);
    json_put_int(&json, "layer", confinement->layer);
    json_put_int(&json, "room_bytes", confinement->room_bytes);
    json_put_int(&json, "most_tasks", confinement->most_tasks);
    json_put_bool(&json, "own_network", confinement->own_network);
    json_close(&json);
    g_autofree char *path = g_build_filename(folder, "order.json", NULL);
    return write_anew(path, text->str, text->len, error);
}

/* `storage` is a list of lists, each of which knows how to free its items. */
static GPtrArray *new_list(GPtrArray *storage, GDestroyNotify free_item)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(free_item);
    g_ptr_array_add(storage, list);
    return list;
}

static gpointer hold(GPtrArray *storage, gpointer item, GDestroyNotify free_item)
{
    g_ptr_array_add(new_list(storage, free_item), item);
    return item;
}

static const char *take_text(const Json *json, const char *key, GPtrArray *storage)
{
    return hold(storage, g_uri_unescape_string(json_text(json, key), NULL), g_free);
}

static GPtrArray *take_array(const Json *json, const char *key, GPtrArray *storage)
{
    const Json *items = json_member(json, key);
    GPtrArray *list = items != NULL ? new_list(storage, g_free) : NULL;
    for (gsize i = 0; i < json_length(items); i++)
        g_ptr_array_add(list, g_uri_unescape_string(json_text(json_item(items, i), NULL), NULL));
    return list;
}

static char **take_list(const Json *json, const char *key, GPtrArray *storage)
{
    GPtrArray *list = take_array(json, key, storage);
    if (list == NULL)
        return NULL;
    g_ptr_array_add(list, NULL);
    return (char **)list->pdata;
}

static gboolean take_edits(const Json *items, const char *folder, TrialRequest *request,
                           GPtrArray *storage, GError **error)
{
    request->edit_count = (guint)json_length(items);
    TrialEdit *edits = hold(storage, g_new0(TrialEdit, request->edit_count), g_free);
    request->edits = edits;
    for (guint i = 0; i < request->edit_count; i++) {
        const Json *item = json_item(items, i);
        edits[i].path = take_text(item, "path", storage);
        if (!json_is_true(item, "writes"))
            continue;
        g_autofree char *path = content_path(folder, i);
        char *bytes = NULL;
        gsize length = 0;
        if (!g_file_get_contents(path, &bytes, &length, error))
            return FALSE;
        edits[i].content =
            hold(storage, g_bytes_new_take(bytes, length), (GDestroyNotify)g_bytes_unref);
    }
    return TRUE;
}

gboolean order_read(const char *folder, TrialOrder *order, GPtrArray *storage, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "order.json", NULL);
    g_autoptr(Json) json = json_read_file(path, error);
    if (json == NULL)
        return FALSE;
    TrialSelection *selection = hold(storage, g_new0(TrialSelection, 1), g_free);
    *selection =
        (TrialSelection){take_list(json, "words", storage), take_list(json, "params", storage),
                         take_text(json, "filter", storage)};
    *order = (TrialOrder){
        .request = {.selection = selection,
                    .stops_early = json_is_true(json, "stops_early"),
                    .suite_order = take_array(json, "suite_order", storage),
                    .first_suite = take_text(json, "first_suite", storage),
                    .first_cases = take_array(json, "first_cases", storage),
                    .only_first = json_is_true(json, "only_first"),
                    .weave = {json_is_true(json, "lays"), take_array(json, "languages", storage),
                              (guint)json_integer(json, "strand_count", 0),
                              take_text(json, "mutants", storage),
                              json_integer(json, "hit_limit", 0)}},
        .runtime_folder = take_text(json, "runtime_folder", storage),
        .config_file = take_text(json, "config_file", storage),
        .only_probes = json_is_true(json, "only_probes"),
        .is_session = json_is_true(json, "is_session"),
        .is_in_place = json_is_true(json, "is_in_place"),
        .jobs = (guint)json_integer(json, "jobs", 0),
        .lock_wait_us = json_integer(json, "lock_wait_us", 0),
        .confinement = {.folders = (const char *const *)take_list(json, "folders", storage),
                        .required = (size_t)json_integer(json, "required", 0),
                        .inner = (const char *const *)take_list(json, "inner", storage),
                        .kept = take_text(json, "kept", storage),
                        .room = take_text(json, "room", storage),
                        .keeps = json_is_true(json, "keeps"),
                        .layer = (int)json_integer(json, "layer", 0),
                        .is_reused = json_is_true(json, "is_session"),
                        .room_bytes = json_integer(json, "room_bytes", 0),
                        .most_tasks = (int)json_integer(json, "most_tasks", 0),
                        .own_network = json_is_true(json, "own_network")},
    };
    take_amounts(json, limit_amounts, &order->limits);
    return take_edits(json_member(json, "edits"), folder, &order->request, storage, error);
}

void order_put_host(JsonWriter *json, const Step *host)
{
    json_open_object(json, NULL);
    put_array(json, "argv", host->argv);
    put_text(json, "cwd", host->cwd);
    put_list(json, "env", (const char *const *)host->env, G_MAXSIZE);
    json_close(json);
}

Step *order_take_host(const Json *json)
{
    g_autoptr(GPtrArray) storage =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    Step *host = step_new();
    step_add_all(host, take_list(json, "argv", storage));
    host->cwd = g_strdup(take_text(json, "cwd", storage));
    host->env = g_strdupv(take_list(json, "env", storage));
    return host;
}

static void put_footprint(JsonWriter *json, const Footprint *footprint)
{
    json_open_object(json, NULL);
    json_put_int(json, "kind", footprint->kind);
    json_put_text(json, "suite", footprint->suite);
    g_autoptr(GString) hits = g_string_new(NULL);
    hits_write(footprint->hits, hits);
    json_put_text(json, "hits", hits->str);
    json_put_bool(json, "is_hosted", footprint->is_hosted);
    json_put_bool(json, "may_write", footprint->may_write);
    json_open_array(json, "hosts");
    for (guint i = 0; i < footprint->hosts->len; i++)
        order_put_host(json, footprint->hosts->pdata[i]);
    json_close(json);
    json_close(json);
}

static Footprint *take_footprint(const Json *json)
{
    Footprint *footprint =
        footprint_new((FootprintKind)json_integer(json, "kind", 0), json_text(json, "suite"));
    hits_read(json_text(json, "hits"), footprint->hits);
    footprint->is_hosted = json_is_true(json, "is_hosted");
    footprint->may_write = json_is_true(json, "may_write");
    const Json *hosts = json_member(json, "hosts");
    for (gsize i = 0; i < json_length(hosts); i++)
        g_ptr_array_add(footprint->hosts, order_take_host(json_item(hosts, i)));
    return footprint;
}

void answer_write(GString *out, const Trial *trial, const TrialEnding *ending)
{
    JsonWriter json = {.out = out};
    json_open_object(&json, NULL);
    json_put_int(&json, "excess", ending->excess);
    json_put_bool(&json, "was_building", ending->was_building);
    json_put_bool(&json, "is_unconfined", ending->is_unconfined);
    json_put_bool(&json, "by_first", trial->by_first);
    json_put_bool(&json, "has_left_files", trial->has_left_files);
    put_amounts(&json, cost_amounts, &trial->cost);
    json_put_bool(&json, "went_over", trial->went_over);
    json_put_text(&json, "log", trial->log);
    json_open_array(&json, "footprints");
    for (guint i = 0; i < trial->footprints->len; i++)
        put_footprint(&json, trial->footprints->pdata[i]);
    json_close(&json);
    result_json_put_ending(&json, trial->run);
    json_open_array(&json, "suites");
    for (guint i = 0; i < trial->run->suites->len; i++) {
        const SuiteResult *suite = trial->run->suites->pdata[i];
        json_open_object(&json, NULL);
        result_json_put_suite(&json, suite);
        result_json_put_cases(&json, suite->report, 0, suite->report->cases->len);
        json_close(&json);
    }
    json_close(&json);
    json_close(&json);
}

gboolean answer_read(const GString *text, Trial *trial, TrialEnding *ending)
{
    g_autoptr(Json) json = json_read_bytes(text->str, text->len, "a trial", NULL);
    if (json == NULL)
        return FALSE;
    *ending =
        (TrialEnding){(Excess)CLAMP(json_integer(json, "excess", 0), 0, EXCESS_COUNT - 1),
                      json_is_true(json, "was_building"), json_is_true(json, "is_unconfined")};
    trial->by_first = json_is_true(json, "by_first");
    trial->has_left_files = json_is_true(json, "has_left_files");
    take_amounts(json, cost_amounts, &trial->cost);
    trial->went_over = json_is_true(json, "went_over");
    trial->log = g_strdup(json_text(json, "log"));
    const Json *footprints = json_member(json, "footprints");
    for (gsize i = 0; i < json_length(footprints); i++)
        g_ptr_array_add(trial->footprints, take_footprint(json_item(footprints, i)));
    result_json_take_ending(json, trial->run);
    const Json *suites = json_member(json, "suites");
    for (gsize i = 0; i < json_length(suites); i++) {
        SuiteResult *suite = suite_result_new("");
        result_json_take_cases(json_item(suites, i), suite->report);
        result_json_take_suite(json_item(suites, i), suite);
        counts_add(&trial->run->counts, &suite->counts);
        g_ptr_array_add(trial->run->suites, suite);
    }
    return TRUE;
}
