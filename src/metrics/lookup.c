#include "metrics/lookup.h"

#include "metrics/tools.h"

#include <math.h>
#include <string.h>

enum {
    MOST_NAMES_LISTED = 5000
};

struct MetricReport {
    Json *json;
    GPtrArray *benchmarks;
};

MetricReport *metric_report_new(Json *json)
{
    MetricReport *report = g_new(MetricReport, 1);
    *report = (MetricReport){json, tools_read_benchmarks(json)};
    return report;
}

void metric_report_free(MetricReport *report)
{
    if (report == NULL)
        return;
    g_ptr_array_unref(report->benchmarks);
    json_free(report->json);
    g_free(report);
}

static void reading_clear(gpointer data)
{
    Reading *reading = data;
    g_free(reading->name);
    g_free(reading->fault);
}

GArray *readings_new(void)
{
    GArray *readings = g_array_new(FALSE, FALSE, sizeof(Reading));
    g_array_set_clear_func(readings, reading_clear);
    return readings;
}

void readings_number_namesakes(GArray *readings)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < readings->len; i++) {
        Reading *reading = &g_array_index(readings, Reading, i);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(counts, reading->name)) + 1;
        /* The table keeps the first one's text as its key. */
        g_hash_table_insert(counts, reading->name, GUINT_TO_POINTER(number));
        if (number > 1) {
            g_autofree char *shared = reading->name;
            reading->name = g_strdup_printf("%s#%u", shared, number);
        }
    }
}

typedef struct {
    GArray *readings;
    GString *trail;             /* The path so far. */
    const Benchmark *benchmark; /* NULL outside one. */
} Search;

/* One way to cut the first step off a path. */
typedef struct {
    const char *step, *step_end;
    const char *rest; /* "", or from the "." or "[" of the next step. */
} Cut;

static Cut cut_begin(const char *path)
{
    const char *step = path + (*path == '.' || *path == '[');
    return (Cut){step, step, path};
}

/* Moves to the next longer step. */
static gboolean cut_next(Cut *cut, const char *path)
{
    while (*cut->step_end != '\0') {
        const char *end = ++cut->step_end;
        if (*path == '[' && *end != ']')
            continue;
        cut->rest = end + (*path == '[');
        if (*cut->rest == '\0' || *cut->rest == '.' || *cut->rest == '[')
            return TRUE;
    }
    return FALSE;
}

/* Not a glob, since benchmarks have slashes, brackets and braces in their names. */
static gboolean step_matches(const Cut *cut, const char *label)
{
    const char *at = cut->step;
    const char *after_star = NULL;
    const char *resume = NULL;
    while (*label != '\0') {
        if (at < cut->step_end && *at == '*') {
            after_star = ++at;
            resume = label;
        } else if (at < cut->step_end && g_ascii_tolower(*at) == g_ascii_tolower(*label)) {
            at++;
            label++;
        } else if (after_star != NULL) {
            at = after_star;
            label = ++resume;
        } else {
            return FALSE;
        }
    }
    while (at < cut->step_end && *at == '*')
        at++;
    return at == cut->step_end;
}

static gsize trail_push(GString *trail, const char *label)
{
    gsize length = trail->len;
    if (length > 0)
        g_string_append_c(trail, '.');
    g_string_append(trail, label);
    return length;
}

static void add_fault(Search *search, const char *rest, const char *fault)
{
    Reading reading = {g_strconcat(search->trail->str, rest, NULL), .fault = g_strdup(fault)};
    g_array_append_val(search->readings, reading);
}

static const char *fault_of(const Json *value)
{
    switch (json_object_get_type(value)) {
    case json_type_null:
        return "it is null";
    case json_type_boolean:
        return "it is true or false, and not a number";
    case json_type_string:
        return "it is text, and not a number";
    case json_type_array:
        return "it is a list, and not a number";
    case json_type_object:
        return "it is an object, and not a number";
    default:
        return isfinite(json_object_get_double(value)) ? NULL : "it is not a finite number";
    }
}

static void add_value(Search *search, const Json *value, const char *key)
{
    const char *fault = fault_of(value);
    if (fault != NULL) {
        add_fault(search, "", fault);
        return;
    }
    gboolean is_time = search->benchmark != NULL && tools_field_is_time(key);
    Reading reading = {g_strdup(search->trail->str), is_time ? search->benchmark->time_unit : NULL,
                       json_object_get_double(value)};
    g_array_append_val(search->readings, reading);
}

static const char *item_name(const Json *item)
{
    static const char *const keys[] = {"name", "Name", "scenario", "Scenario", "id", "Id", "label"};
    const char *name = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(keys) && name == NULL; i++)
        name = json_text(item, keys[i]);
    return name;
}

static void descend(Search *search, Json *parent, const char *path);

/* `owes_rest`: like its neighbours, it ought to have what the rest of the path names. */
static void try_child(Search *search, Json *child, const char *label, const char *other_label,
                      const char *path, gboolean owes_rest)
{
    guint before = search->readings->len;
    const char *owed = NULL;
    for (Cut cut = cut_begin(path); search->readings->len == before && cut_next(&cut, path);) {
        if (!step_matches(&cut, label) && (other_label == NULL || !step_matches(&cut, other_label)))
            continue;
        gsize length = trail_push(search->trail, label);
        if (*cut.rest == '\0')
            add_value(search, child, label);
        else
            descend(search, child, cut.rest);
        g_string_truncate(search->trail, length);
        owed = cut.rest;
    }
    if (owed != NULL && owes_rest && search->readings->len == before) {
        gsize length = trail_push(search->trail, label);
        add_fault(search, owed, "the report does not have it");
        g_string_truncate(search->trail, length);
    }
}

static void descend(Search *search, Json *parent, const char *path)
{
    /* A name without a wildcard that leads nowhere gets a better message from the caller. */
    gboolean is_wild = memchr(path, '*', strcspn(path + (*path != '\0'), ".[") + 1) != NULL;
    if (json_object_is_type(parent, json_type_object)) {
        /* The top of a report also has keys that describe it. */
        gboolean are_alike = is_wild && search->trail->len > 0;
        json_object_object_foreach(parent, key, child)
        {
            gboolean is_entry = child == NULL || json_object_is_type(child, json_type_object);
            try_child(search, child, key, NULL, path, are_alike && is_entry);
        }
    }
    for (gsize i = 0; i < json_length(parent); i++) {
        char position[24];
        g_snprintf(position, sizeof position, "%" G_GSIZE_FORMAT, i);
        Json *item = json_item(parent, i);
        const char *name = item_name(item);
        try_child(search, item, name != NULL ? name : position, position, path, is_wild);
    }
}

static gboolean benchmark_matches(const Cut *cut, const Benchmark *benchmark)
{
    gboolean matches = step_matches(cut, benchmark->name);
    for (guint i = 0; !matches && i < benchmark->labels->len; i++)
        matches = step_matches(cut, benchmark->labels->pdata[i]);
    return matches;
}

/* Gives the part of `path` that named a field, or NULL if nothing was read. */
static const char *try_benchmark(Search *search, const Benchmark *benchmark, const char *path)
{
    guint before = search->readings->len;
    const char *rest = NULL;
    search->benchmark = benchmark;
    g_string_assign(search->trail, benchmark->name);
    for (Cut cut = cut_begin(path); search->readings->len == before && cut_next(&cut, path);) {
        if (*cut.rest == '\0' || !benchmark_matches(&cut, benchmark))
            continue;
        rest = cut.rest;
        if (benchmark->fault == NULL)
            descend(search, benchmark->fields, rest);
    }
    if (rest != NULL && benchmark->fault != NULL)
        add_fault(search, rest, benchmark->fault);
    return search->readings->len > before ? rest : NULL;
}

static void ask_for_field(Search *search, const Benchmark *benchmark, const char *path,
                          const char *field)
{
    g_string_assign(search->trail, benchmark->name);
    for (Cut cut = cut_begin(path); cut_next(&cut, path);) {
        if (cut.rest == field && benchmark_matches(&cut, benchmark))
            add_fault(search, field, "the report does not have it");
    }
}

void metric_report_find(const MetricReport *report, const char *path, GArray *readings)
{
    g_autoptr(GString) trail = g_string_new(NULL);
    Search search = {readings, trail};
    guint before = readings->len;
    g_autoptr(GPtrArray) silent = g_ptr_array_new();
    const char *field = NULL;
    for (guint i = 0; i < report->benchmarks->len; i++) {
        Benchmark *benchmark = report->benchmarks->pdata[i];
        const char *found = try_benchmark(&search, benchmark, path);
        if (found == NULL)
            g_ptr_array_add(silent, benchmark);
        else if (benchmark->fault == NULL)
            field = found;
    }
    for (guint i = 0; field != NULL && i < silent->len; i++)
        ask_for_field(&search, silent->pdata[i], path, field);
    if (readings->len == before)
        descend(&(Search){readings, g_string_truncate(trail, 0)}, report->json, path);
}

static void list_numbers(Json *json, GString *trail, const char *label, GPtrArray *names)
{
    if (names->len >= MOST_NAMES_LISTED)
        return;
    gsize length = trail_push(trail, label);
    if (fault_of(json) == NULL)
        g_ptr_array_add(names, g_strdup(trail->str));
    if (json_object_is_type(json, json_type_object)) {
        json_object_object_foreach(json, key, child) list_numbers(child, trail, key, names);
    }
    for (gsize i = 0; i < json_length(json); i++) {
        const char *name = item_name(json_item(json, i));
        if (name != NULL || i == 0)
            list_numbers(json_item(json, i), trail, name != NULL ? name : "0", names);
    }
    g_string_truncate(trail, length);
}

void metric_report_list(const MetricReport *report, GPtrArray *names)
{
    g_autoptr(GString) trail = g_string_new(NULL);
    for (guint i = 0; i < report->benchmarks->len; i++) {
        const Benchmark *benchmark = report->benchmarks->pdata[i];
        list_numbers(benchmark->fields, trail, benchmark->name, names);
    }
    if (report->benchmarks->len == 0)
        list_numbers(report->json, trail, "", names);
}
