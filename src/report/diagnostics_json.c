/* diagnostics.json: what each suite cost, and no text that a test wrote, so that it can be
 * published where the rest of the bundle cannot. */
#include "report/formats.h"

#include "os/machine.h"
#include "report/phrase.h"

enum {
    DIAGNOSTICS_SCHEMA = 1
};

static void put_bytes(JsonWriter *json, const char *key, gint64 bytes)
{
    if (bytes > 0)
        json_put_int(json, key, bytes);
    else
        json_put_text(json, key, NULL);
}

static void put_suite(JsonWriter *json, const SuiteResult *suite)
{
    json_open_object(json, NULL);
    json_put_text(json, "name", suite->id);
    json_put_text(json, "lane", suite->lane);
    json_put_text(json, "verdict", verdict_name(suite->verdict));
    summary_json_put_counts(json, &suite->counts);
    json_put_seconds(json, "duration_s", suite->duration_us);
    json_put_seconds(json, "cpu_s", suite->cpu_us);
    put_bytes(json, "peak_memory_bytes", suite->peak_memory_bytes);
    put_bytes(json, "peak_private_bytes", suite->peak_private_bytes);
    put_bytes(json, "peak_tree_bytes", suite->peak_tree_bytes);
    json_open_object(json, "runtime");
    json_put_optional_text(json, "runner", suite->runner);
    json_put_optional_text(json, "framework", suite->framework);
    json_put_optional_text(json, "largest_process", suite->largest_process);
    json_close(json);
    json_close(json);
}

void diagnostics_json_write(OutFile *file, const RunResult *run)
{
    OsMachine machine;
    os_machine_describe(&machine);
    g_autofree char *started_at = phrase_timestamp(run->started_at_us);

    JsonWriter json = {.out = file->text, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", DIAGNOSTICS_SCHEMA);
    json_put_text(&json, "proctor", PROCTOR_VERSION);
    json_put_text(&json, "started_at", started_at);
    json_open_object(&json, "os");
    json_put_text(&json, "system", machine.system);
    json_put_text(&json, "release", machine.release);
    json_put_text(&json, "architecture", machine.architecture);
    json_put_int(&json, "processors", g_get_num_processors());
    json_close(&json);
    json_open_array(&json, "suites");
    for (guint i = 0; i < run->suites->len; i++) {
        put_suite(&json, run->suites->pdata[i]);
        out_file_spill(file);
    }
    json_close(&json);
    json_close(&json);
}
