/* Lint's result as SARIF 2.1.0, which code scanning services and editors read. */
#include "report/lint.h"

#include "base/json_writer.h"
#include "tree/git.h"
#include "tree/path.h"

typedef struct {
    JsonWriter json;
    const LintResult *result;
    const char *top; /* What the paths start from. */
} Sarif;

static void put_message(JsonWriter *json, const char *key, const char *text)
{
    json_open_object(json, key);
    json_put_text(json, "text", text);
    json_close(json);
}

/* In a result's message, braces would be placeholders and square brackets links. */
static void put_result_message(JsonWriter *json, const char *text)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "{", "{{", 0);
    g_string_replace(plain, "}", "}}", 0);
    g_string_replace(plain, "[", "\\[", 0);
    g_string_replace(plain, "]", "\\]", 0);
    put_message(json, "message", plain->str);
}

static void put_tool(JsonWriter *json, RuleSet enabled)
{
    json_open_object(json, "tool");
    json_open_object(json, "driver");
    json_put_text(json, "name", "proctor");
    json_put_text(json, "version", PROCTOR_VERSION);
    json_open_array(json, "rules");
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        json_open_object(json, NULL);
        json_put_text(json, "id", rule_get(id)->code);
        put_message(json, "shortDescription", rule_get(id)->meaning);
        put_message(json, "help", rule_get(id)->advice);
        json_open_object(json, "defaultConfiguration");
        json_put_bool(json, "enabled", rule_set_has(enabled, id));
        json_put_text(json, "level", "error");
        json_close(json);
        json_close(json);
    }
    json_close(json);
    json_close(json);
    json_close(json);
}

static void put_location(Sarif *sarif, const char *file, guint line, const char *test)
{
    JsonWriter *json = &sarif->json;
    g_autofree char *full = g_build_filename(sarif->result->root, file, NULL);
    g_autofree char *uri = g_uri_escape_string(path_below(sarif->top, full), "/", FALSE);
    json_open_array(json, "locations");
    json_open_object(json, NULL);
    json_open_object(json, "physicalLocation");
    json_open_object(json, "artifactLocation");
    json_put_text(json, "uri", uri);
    json_put_text(json, "uriBaseId", "SRCROOT");
    json_close(json);
    json_open_object(json, "region");
    json_put_int(json, "startLine", MAX(line, 1));
    json_close(json);
    json_close(json);
    if (test != NULL) {
        json_open_array(json, "logicalLocations");
        json_open_object(json, NULL);
        json_put_text(json, "fullyQualifiedName", test);
        json_close(json);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static void put_results(Sarif *sarif, const GPtrArray *findings)
{
    JsonWriter *json = &sarif->json;
    for (guint i = 0; i < findings->len; i++) {
        const LintFinding *finding = findings->pdata[i];
        json_open_object(json, NULL);
        json_put_text(json, "ruleId", rule_get(finding->rule)->code);
        json_put_int(json, "ruleIndex", finding->rule);
        json_put_text(json, "level", "error");
        put_result_message(json, finding->message);
        put_location(sarif, finding->file, finding->line, finding->test);
        if (finding->excuse != NULL) {
            json_open_array(json, "suppressions");
            json_open_object(json, NULL);
            json_put_text(json, "kind", "inSource");
            json_put_text(json, "justification", finding->excuse);
            json_close(json);
            json_close(json);
        }
        json_close(json);
    }
}

static void put_invocation(Sarif *sarif)
{
    JsonWriter *json = &sarif->json;
    const LintResult *result = sarif->result;
    json_open_array(json, "invocations");
    json_open_object(json, NULL);
    json_put_bool(json, "executionSuccessful",
                  result->tests_found > 0 && result->files_unread == 0);
    json_put_int(json, "exitCode", result->exit_code);
    json_open_array(json, "toolExecutionNotifications");
    for (guint i = 0; i < result->problems->len; i++) {
        const SourceProblem *problem = &g_array_index(result->problems, SourceProblem, i);
        json_open_object(json, NULL);
        json_put_text(json, "level", problem->line != 0 ? "warning" : "error");
        put_result_message(json, problem->message);
        put_location(sarif, problem->file, problem->line, NULL);
        json_close(json);
    }
    json_close(json);
    json_close(json);
    json_close(json);
}

void lint_put_sarif(GString *out, const LintResult *result)
{
    g_autofree char *top = git_find_top(result->root);
    Sarif sarif = {{.out = out, .line_depth = 4}, result, result->root};
    if (top != NULL && path_below(top, result->root) != NULL)
        sarif.top = top;
    JsonWriter *json = &sarif.json;
    json_open_object(json, NULL);
    json_put_text(json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json_put_text(json, "version", "2.1.0");
    json_open_array(json, "runs");
    json_open_object(json, NULL);
    put_tool(json, result->rules);
    g_autofree char *folder = g_build_filename(sarif.top, "/", NULL);
    g_autofree char *base = g_filename_to_uri(folder, NULL, NULL);
    json_open_object(json, "originalUriBaseIds");
    json_open_object(json, "SRCROOT");
    json_put_optional_text(json, "uri", base);
    json_close(json);
    json_close(json);
    put_invocation(&sarif);
    json_open_object(json, "properties");
    json_put_int(json, "tests", result->tests);
    json_close(json);
    json_open_array(json, "results");
    put_results(&sarif, result->findings);
    put_results(&sarif, result->suppressed);
    while (json->depth > 0)
        json_close(json);
}
