#include "cli/command.h"

#include "base/diag.h"
#include "cli/workspace_output.h"
#include "model/result.h"

#include <string.h>

static const char *const names[] = {"begin", "restore", "diff", "verify", "end", NULL};
static const WorkspaceAction actions[] = {workspace_begin, workspace_restore, workspace_diff,
                                          workspace_diff, workspace_end};

static WorkspaceAction find_action(char *const *words, GError **error)
{
    if (words[0] == NULL || words[1] != NULL) {
        diag_set(error, "workspace takes one action");
        diag_suggest(error, "", names);
        return NULL;
    }
    for (gsize i = 0; names[i] != NULL; i++) {
        if (strcmp(words[0], names[i]) == 0)
            return actions[i];
    }
    diag_set(error, "unknown action '%s'", words[0]);
    diag_suggest(error, words[0], names);
    return NULL;
}

static int run(const Invocation *invocation, GError **error)
{
    WorkspaceAction action = find_action(invocation->words, error);
    if (action == NULL)
        return EXIT_BAD_INPUT;
    g_auto(WorkspaceOutcome) outcome = {0};
    gboolean ok = action(invocation->config_file, &outcome, error);
    if (outcome.snapshot == NULL)
        return workspace_failure_code(&outcome);

    g_autoptr(GString) out = g_string_new(NULL);
    if (invocation->json) {
        JsonWriter json = {.out = out, .line_depth = 2};
        json_open_object(&json, NULL);
        json_put_bool(&json, "complete", ok);
        workspace_put_json(&json, &outcome);
        json_close(&json);
    } else if (!invocation->quiet) {
        workspace_append_text(out, &outcome);
    }
    if (!cli_print(out, ok ? error : NULL) || !ok)
        return EXIT_UNTRUSTED;
    gboolean must_be_same = strcmp(invocation->words[0], "verify") == 0;
    return must_be_same && workspace_count_changes(&outcome) > 0 ? EXIT_FAILED : EXIT_PASSED;
}

const CliCommand command_workspace = {
    .name = "workspace",
    .usage = "begin|restore|diff|verify|end",
    .summary = "Protect the working tree from a test's own setup and teardown",
    .run = run,
};
