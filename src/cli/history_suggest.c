#include "cli/history_suggest.h"

#include "base/json_writer.h"
#include "base/units.h"
#include "config/compose.h"
#include "report/phrase.h"

#include <string.h>

static void append_key(GString *out, int indent, const char *name)
{
    g_string_append_printf(out, "%*s", indent, "");
    settings_compose_text(out, name);
    g_string_append(out, ":\n");
}

static void append_suite(GString *out, int indent, const SuiteSuggestion *suggestion)
{
    if (suggestion->min_tests > 0)
        g_string_append_printf(out, "%*smin-tests: %u\n", indent, "", suggestion->min_tests);
    if (suggestion->warn_bytes == 0)
        return;
    g_autofree char *peak = units_format_size(suggestion->peak_bytes);
    g_string_append_printf(out, "%*smemory: {warn: %uMiB, fail: %uMiB}   # at most %s in ", indent,
                           "", (guint)(suggestion->warn_bytes >> 20),
                           (guint)(suggestion->fail_bytes >> 20), peak);
    phrase_count(out, suggestion->runs, "run");
    g_string_append_c(out, '\n');
}

void suggestions_append_yaml(GString *out, const Suggestions *suggestions, const Settings *settings)
{
    if (suggestions->suites->len + suggestions->lanes->len == 0) {
        g_string_append(out, "# Nothing to suggest: no suite has yet passed with no filter.\n");
        return;
    }
    g_string_append(out, settings->declares_suites
                             ? "# Add each line under the same name in " SETTINGS_FILE_NAME ".\n"
                             : "# Write " SETTINGS_FILE_NAME
                               " with `proctor init`, and add each line under the same name.\n");
    for (guint i = 0; i < suggestions->lanes->len; i++) {
        const LaneSuggestion *lane = &g_array_index(suggestions->lanes, LaneSuggestion, i);
        append_key(g_string_append(out, i == 0 ? "lanes:\n" : ""), 2, lane->lane->name);
        g_string_append_printf(out, "    min-tests: %u\n", lane->min_tests);
    }
    const char *group = NULL;
    for (guint i = 0; i < suggestions->suites->len; i++) {
        const SuiteSuggestion *each = &g_array_index(suggestions->suites, SuiteSuggestion, i);
        const Suite *suite = each->suite;
        g_string_append(out, i == 0 ? "suites:\n" : "");
        if (suite->origin != SUITE_MEMBER) {
            append_key(out, 2, suite->name);
            append_suite(out, 4, each);
            continue;
        }
        if (g_strcmp0(group, suite->group) != 0) {
            append_key(out, 2, group = suite->group);
            append_key(out, 4, "overrides");
        }
        append_key(out, 6, suite->name + strlen(suite->group) + 1);
        append_suite(out, 8, each);
    }
}

static void put_suite(JsonWriter *json, const SuiteSuggestion *suggestion)
{
    json_open_object(json, NULL);
    json_put_text(json, "name", suggestion->suite->name);
    json_put_int(json, "runs", suggestion->runs);
    if (suggestion->min_tests > 0)
        json_put_int(json, "min_tests", suggestion->min_tests);
    json_put_int(json, "peak_memory_bytes", suggestion->peak_bytes);
    if (suggestion->warn_bytes > 0) {
        json_put_int(json, "warn_bytes", suggestion->warn_bytes);
        json_put_int(json, "fail_bytes", suggestion->fail_bytes);
    }
    json_close(json);
}

void suggestions_append_json(GString *out, const Suggestions *suggestions)
{
    JsonWriter json = {.out = out, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", 1);
    json_open_array(&json, "lanes");
    for (guint i = 0; i < suggestions->lanes->len; i++) {
        const LaneSuggestion *lane = &g_array_index(suggestions->lanes, LaneSuggestion, i);
        json_open_object(&json, NULL);
        json_put_text(&json, "name", lane->lane->name);
        json_put_int(&json, "min_tests", lane->min_tests);
        json_close(&json);
    }
    json_close(&json);
    json_open_array(&json, "suites");
    for (guint i = 0; i < suggestions->suites->len; i++)
        put_suite(&json, &g_array_index(suggestions->suites, SuiteSuggestion, i));
    json_close(&json);
    json_close(&json);
}
