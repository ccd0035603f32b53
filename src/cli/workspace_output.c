#include "cli/workspace_output.h"

#include "model/result.h"
#include "workspace/paths.h"

static GPtrArray *listed_changes(const WorkspaceOutcome *outcome, ChangeTest test)
{
    const GPtrArray *changes = outcome->done.changes;
    return changes != NULL ? changes_select(changes, test) : g_ptr_array_new();
}

guint workspace_count_changes(const WorkspaceOutcome *outcome)
{
    g_autoptr(GPtrArray) changes = listed_changes(outcome, NULL);
    return changes->len;
}

static gboolean is_left_as_it_is(const Change *change)
{
    return change->kind == CHANGE_REF;
}

void workspace_append_text(GString *out, const WorkspaceOutcome *outcome)
{
    g_autoptr(GPtrArray) changes =
        listed_changes(outcome, outcome->undone ? is_left_as_it_is : NULL);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    if (outcome->undone)
        restoration_describe(&outcome->done, lines);
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(out, "%s\n", (const char *)lines->pdata[i]);
    for (guint i = 0; i < changes->len; i++) {
        g_autofree char *line =
            change_describe(changes->pdata[i], outcome->snapshot->survey->bounds->top);
        g_string_append_printf(out, "%s%s\n", outcome->undone ? "not undone: " : "", line);
    }
}

void workspace_put_json(JsonWriter *json, const WorkspaceOutcome *outcome)
{
    const char *top = outcome->snapshot != NULL ? outcome->snapshot->survey->bounds->top : NULL;
    g_autoptr(GPtrArray) changes = listed_changes(outcome, NULL);
    json_put_text(json, "workspace", top);
    json_put_int(json, "depth", outcome->depth);
    json_open_array(json, "changes");
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        json_open_object(json, NULL);
        json_put_text(json, "kind", change_kind_name(change->kind));
        json_put_text(json, "path", path_seen_from(top, change->path));
        json_put_bool(json, "untracked", change->untracked);
        json_put_optional_text(json, "detail", change->detail);
        json_close(json);
    }
    json_close(json);
    if (outcome->undone) {
        json_put_text(json, "saved", outcome->done.rescue.folder);
        json_put_texts(json, "kept_refs", outcome->done.kept_refs);
    }
}

int workspace_failure_code(const WorkspaceOutcome *outcome)
{
    if (outcome->refused)
        return EXIT_REFUSED;
    return outcome->snapshot != NULL ? EXIT_UNTRUSTED : EXIT_BAD_INPUT;
}
