#include "shards/manifest.h"

#include "base/json.h"
#include "base/json_writer.h"
#include "changes/digest.h"
#include "model/quarantine.h"
#include "tree/path.h"
#include "verdict/quarantine.h"

enum {
    MANIFEST_SCHEMA = 1
};

static const char *const choice_names[] = {
    [POLICY_ALLOW] = "allow", [POLICY_WARN] = "warn", [POLICY_FAIL] = "fail"};

static const char *const origin_names[] = {
    [SUITE_DECLARED] = "declared",         [SUITE_MEMBER] = "member",
    [SUITE_EMPTY_EACH] = "empty-each",     [SUITE_DETECTED] = "detected",
    [SUITE_COMMAND_LINE] = "command-line",
};

static void put_policy(JsonWriter *json, const Policy *policy)
{
    json_open_object(json, "policy");
    for (FindingCode code = 0; code < FINDING_CODE_COUNT; code++)
        json_put_optional_text(json, finding_kind(code)->name, choice_names[policy->choices[code]]);
    json_close(json);
}

static void take_policy(const Json *json, Policy *policy)
{
    Json *choices = json_member(json, "policy");
    if (!json_object_is_type(choices, json_type_object))
        return;
    json_object_object_foreach(choices, code, choice)
    {
        if (json_text(choice, NULL) != NULL)
            (void)policy_set(policy, code, json_text(choice, NULL), NULL);
    }
}

/* As text, so that the line endings of a checkout do not count. */
static void put_file_digest(JsonWriter *json, const char *key, const char *path)
{
    g_autofree char *text = path != NULL ? text_read_file(path, JSON_SIZE_LIMIT, NULL, NULL) : NULL;
    g_autofree char *digest = text != NULL ? digest_format(digest_text(0, text)) : NULL;
    json_put_text(json, key, digest);
}

static guint64 digest_words(guint64 digest, char *const *words, const char *root)
{
    for (; words != NULL && *words != NULL; words++) {
        const char *inside = path_below(root, *words);
        digest = digest_text(digest, inside != NULL ? inside : *words);
    }
    return digest;
}

/* All that narrows a suite. Only a digest, as arguments may hold secrets. */
static void put_selection(JsonWriter *json, const PlannedSuite *planned, const char *root)
{
    g_autofree char *filter = planned->filter != NULL ? filter_format(planned->filter) : NULL;
    guint64 digest = digest_words(0, (char *const[]){filter, NULL}, root);
    digest = digest_words(digest_words(digest, planned->paths, root), planned->runner_args, root);
    g_autofree char *text = digest != 0 ? digest_format(digest) : NULL;
    json_put_optional_text(json, "selection", text);
}

static void put_suite(JsonWriter *json, const ManifestSource *source, guint place)
{
    const PlannedSuite *planned = plan_suite(source->plan, place);
    const Suite *suite = planned->suite;
    const Hand *hand = &source->deal->hands[place];
    json_open_object(json, NULL);
    json_put_text(json, "id", suite->id);
    json_put_text(json, "name", suite->name);
    json_put_text(json, "group", suite->group);
    json_put_optional_text(json, "params", suite->params);
    json_put_text(json, "lane", suite->lane->name);
    json_put_text(json, "origin", origin_names[suite->origin]);
    json_put_optional_text(json, "each", suite->origin == SUITE_EMPTY_EACH ? suite->each : NULL);
    json_put_int(json, "min_tests", suite->min_tests);
    json_put_bool(json, "keep_output", suite->keep_output);
    json_put_bool(json, "checks_aside",
                  suite->artifacts != NULL && !suite_only_checks_artifacts(suite));
    put_policy(json, &suite->policy);
    json_put_bool(json, "chosen", planned->chosen);
    put_selection(json, planned, source->settings->root);
    json_put_bool(json, "divided", hand->division != NULL);
    json_open_array(json, "shards");
    for (guint number = 1; number <= source->deal->shard.count; number++) {
        if (hand_is_of(hand, number))
            json_put_int(json, NULL, number);
    }
    json_close(json);
    json_close(json);
}

static void put_lanes(JsonWriter *json, const ManifestSource *source)
{
    json_open_array(json, "lanes");
    for (guint i = 0; i < source->settings->lanes->len; i++) {
        const Lane *lane = source->settings->lanes->pdata[i];
        json_open_object(json, NULL);
        json_put_text(json, "name", lane->name);
        json_put_int(json, "min_tests", lane->min_tests);
        json_put_bool(json, "whole", g_ptr_array_find(source->plan->whole_lanes, lane, NULL));
        json_close(json);
    }
    json_close(json);
}

static void put_quarantine(JsonWriter *json, const Settings *settings)
{
    json_open_array(json, "quarantine");
    for (guint i = 0; settings->quarantine != NULL && i < settings->quarantine->len; i++) {
        const Quarantine *entry = &g_array_index(settings->quarantine, Quarantine, i);
        if (quarantine_is_for_opt_in_lane(entry, settings->suites))
            continue;
        json_open_object(json, NULL);
        json_put_text(json, "test", entry->test);
        json_put_optional_text(json, "suite", entry->suite);
        json_put_text(json, "place", path_name(entry->place));
        json_close(json);
    }
    json_close(json);
}

static gboolean lacks_covered_suites(const ManifestSource *source)
{
    /* The plan has the settings' order. */
    guint next = 0;
    for (guint i = 0; source->options->coverage && i < source->settings->suites->len; i++) {
        const Suite *suite = source->settings->suites->pdata[i];
        if (next < source->plan->suites->len && plan_suite(source->plan, next)->suite == suite)
            next++;
        else if (!suite->lane->opt_in && suite_is_for_coverage(suite))
            return TRUE;
    }
    return FALSE;
}

char *manifest_format(const ManifestSource *source)
{
    const Settings *settings = source->settings;
    g_autofree char *timings = g_build_filename(settings->root, TIMINGS_FILE_NAME, NULL);
    JsonWriter json = {.out = g_string_new(NULL), .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", MANIFEST_SCHEMA);
    json_put_text(&json, "version", PROCTOR_VERSION);
    json_put_int(&json, "shard_count", source->deal->shard.count);
    json_put_text(&json, "settings_file",
                  settings->file != NULL ? path_name(settings->file) : NULL);
    put_file_digest(&json, "settings", settings->file);
    put_file_digest(&json, "timings", timings);
    json_put_bool(&json, "coverage", source->options->coverage);
    json_put_double(&json, "coverage_min", settings->coverage.min);
    json_put_bool(&json, "coverage_includes", settings->coverage.include != NULL);
    json_put_bool(&json, "lacks_covered_suites", lacks_covered_suites(source));
    json_put_int(&json, "repeat", source->options->repeat);
    json_put_bool(&json, "changed", source->only_changed);
    json_put_text(&json, "base", source->base);
    json_put_bool(&json, "filtered", source->plan->filtered);
    json_put_bool(&json, "excludes_projects", source->excludes_projects);
    json_put_bool(&json, "full", source->is_full);
    put_policy(&json, &settings->policy);
    put_lanes(&json, source);
    put_quarantine(&json, settings);
    json_open_array(&json, "suites");
    for (guint i = 0; i < source->plan->suites->len; i++)
        put_suite(&json, source, i);
    json_close(&json);
    json_close(&json);
    return g_string_free(json.out, FALSE);
}

static void take_text(const Json *json, const char *key, char **text)
{
    g_free(*text);
    *text = g_strdup(json_text_or_empty(json, key));
}

static guint number_of(const Json *json, const char *key, guint most)
{
    return (guint)CLAMP(json_integer(json, key, 0), 0, most);
}

static const Lane *find_lane(Settings *settings, const char *name)
{
    for (guint i = 0; i < settings->lanes->len; i++) {
        if (g_str_equal(((const Lane *)settings->lanes->pdata[i])->name, name))
            return settings->lanes->pdata[i];
    }
    return settings_default_lane(settings);
}

static Suite *take_suite(const Json *json, Settings *settings)
{
    Suite *suite = suite_new(json_text_or_empty(json, "name"));
    take_text(json, "id", &suite->id);
    take_text(json, "group", &suite->group);
    take_text(json, "params", &suite->params);
    take_text(json, "each", &suite->each);
    suite->lane = find_lane(settings, json_text_or_empty(json, "lane"));
    for (SuiteOrigin origin = 0; origin < G_N_ELEMENTS(origin_names); origin++) {
        if (json_text_is(json, "origin", origin_names[origin]))
            suite->origin = origin;
    }
    suite->min_tests = number_of(json, "min_tests", G_MAXINT32);
    suite->keep_output = json_is_true(json, "keep_output");
    if (json_is_true(json, "checks_aside")) {
        suite->artifacts = g_ptr_array_new();
        suite->run.shell = g_strdup("");
    }
    take_policy(json, &suite->policy);
    g_ptr_array_add(settings->suites, suite);
    return suite;
}

static void allotment_clear(gpointer data)
{
    g_array_unref(((Allotment *)data)->shards);
}

static void take_suites(const Json *items, Manifest *manifest)
{
    for (gsize i = 0; i < json_length(items); i++) {
        const Json *item = json_item(items, i);
        plan_add(manifest->plan, take_suite(item, manifest->settings))->chosen =
            json_is_true(item, "chosen");
        Allotment allotment = {json_text(item, "selection") != NULL,
                               g_array_new(FALSE, FALSE, sizeof(guint)),
                               json_is_true(item, "divided")};
        const Json *shards = json_member(item, "shards");
        for (gsize n = 0; n < json_length(shards); n++) {
            guint number = number_of(json_item(shards, n), NULL, manifest->shard_count);
            g_array_append_val(allotment.shards, number);
        }
        g_array_append_val(manifest->allotments, allotment);
    }
}

static void take_lanes(const Json *items, Manifest *manifest)
{
    for (gsize i = 0; i < json_length(items); i++) {
        const Json *item = json_item(items, i);
        Lane *lane = lane_new(json_text_or_empty(item, "name"));
        lane->min_tests = number_of(item, "min_tests", G_MAXINT32);
        g_ptr_array_add(manifest->settings->lanes, lane);
        if (json_is_true(item, "whole"))
            g_ptr_array_add(manifest->plan->whole_lanes, lane);
    }
}

static void take_quarantine(const Json *items, Settings *settings)
{
    settings->quarantine = quarantine_list_new();
    for (gsize i = 0; i < json_length(items); i++) {
        const Json *item = json_item(items, i);
        Quarantine entry = {.test = g_strdup(json_text_or_empty(item, "test")),
                            .suite = g_strdup(json_text(item, "suite")),
                            .place = g_strdup(json_text_or_empty(item, "place"))};
        g_array_append_val(settings->quarantine, entry);
    }
}

Manifest *manifest_read(const char *path, const char *root)
{
    g_autoptr(Json) json = path != NULL ? json_read_file(path, NULL) : NULL;
    if (json_integer(json, "schema", 0) != MANIFEST_SCHEMA)
        g_clear_pointer(&json, json_free);
    Manifest *manifest = g_new0(Manifest, 1);
    manifest->settings = settings_new(root);
    manifest->settings->file = g_strdup(json_text(json, "settings_file"));
    manifest->settings->coverage.min = json_number(json, "coverage_min", 0);
    /* The shards have applied the globs. */
    if (json_is_true(json, "coverage_includes"))
        manifest->settings->coverage.include = g_new0(char *, 1);
    manifest->plan = plan_new_empty();
    manifest->plan->filtered = json_is_true(json, "filtered");
    manifest->allotments = g_array_new(FALSE, FALSE, sizeof(Allotment));
    g_array_set_clear_func(manifest->allotments, allotment_clear);
    manifest->shard_count = number_of(json, "shard_count", MOST_SHARDS);
    manifest->is_full = json_is_true(json, "full");
    manifest->excludes_projects = json_is_true(json, "excludes_projects");
    manifest->with_coverage = json_is_true(json, "coverage");
    manifest->lacks_covered_suites = json_is_true(json, "lacks_covered_suites");
    take_policy(json, &manifest->settings->policy);
    take_lanes(json_member(json, "lanes"), manifest);
    take_quarantine(json_member(json, "quarantine"), manifest->settings);
    take_suites(json_member(json, "suites"), manifest);
    return manifest;
}

void manifest_free(Manifest *manifest)
{
    if (manifest == NULL)
        return;
    plan_free(manifest->plan);
    settings_free(manifest->settings);
    g_array_unref(manifest->allotments);
    g_free(manifest);
}

static gboolean differ(const Json *one, const Json *other, const char *key)
{
    return !json_object_equal(json_member(one, key), json_member(other, key));
}

/* NULL if every suite of `one` is in `other`. */
static const char *find_extra_suite(const Json *one, const Json *other)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; i < json_length(other); i++)
        g_hash_table_add(ids, (gpointer)json_text_or_empty(json_item(other, i), "id"));
    for (gsize i = 0; i < json_length(one); i++) {
        if (!g_hash_table_contains(ids, json_text_or_empty(json_item(one, i), "id")))
            return json_text_or_empty(json_item(one, i), "id");
    }
    return NULL;
}

static char *describe_suites(const Json *own, const Json *usual)
{
    const char *id = find_extra_suite(own, usual);
    if (id != NULL)
        return g_strdup_printf("it also has the suite '%s'", id);
    id = find_extra_suite(usual, own);
    if (id != NULL)
        return g_strdup_printf("it lacks the suite '%s'", id);
    for (gsize i = 0; i < json_length(own); i++) {
        if (differ(json_item(own, i), json_item(usual, i), "params"))
            return g_strdup("its parameters differ");
        if (differ(json_item(own, i), json_item(usual, i), "selection"))
            return g_strdup("its filter, paths or arguments differ");
    }
    return g_strdup("its command line differs");
}

char *manifest_difference(const char *path, const char *usual_path)
{
    static const struct {
        const char *key, *words;
    } terms[] = {
        {"version", "the release of proctor differs"},
        {"shard_count", "the number of shards differs"},
        {"settings", "the configuration differs"},
        {"timings", TIMINGS_FILE_NAME " differs"},
        {"coverage", "only one of them had --coverage"},
        {"repeat", "--repeat differs"},
        {"changed", "only one of them had --changed"},
        {"base", "--base differs"},
    };
    g_autoptr(Json) own = json_read_file(path, NULL);
    g_autoptr(Json) usual = json_read_file(usual_path, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(terms); i++) {
        if (differ(own, usual, terms[i].key))
            return g_strdup(terms[i].words);
    }
    return describe_suites(json_member(own, "suites"), json_member(usual, "suites"));
}
