#include "cli/command.h"

#include "base/diag.h"
#include "base/escape.h"
#include "cli/workspace_output.h"
#include "journal/journal.h"
#include "model/result.h"

static gboolean dry_run, discard;

static const GOptionEntry options[] = {
    {"dry-run", 0, 0, G_OPTION_ARG_NONE, &dry_run, "Show what would be undone, and change nothing"},
    {"discard", 0, 0, G_OPTION_ARG_NONE, &discard,
     "Keep the workspace as it is, and delete the snapshot"},
    {0},
};

static void append_text(GString *out, const GPtrArray *undone, const WorkspaceOutcome *outcome,
                        const char *folder, gboolean ok)
{
    for (guint i = 0; i < undone->len; i++) {
        escape_terminal(out, undone->pdata[i]);
        g_string_append_c(out, '\n');
    }
    if (folder == NULL) {
        g_string_append(out, undone->len == 0 ? "nothing to recover\n" : "");
        return;
    }
    g_autofree char *when = snapshot_describe_time(folder);
    if (dry_run)
        g_string_append_printf(out, "changes since the snapshot of %s:%s\n", when,
                               ok && workspace_count_changes(outcome) == 0 ? " none" : "");
    else if (ok)
        g_string_append_printf(out, "%s the snapshot of %s\n", discard ? "discarded" : "restored",
                               when);
    workspace_append_text(out, outcome);
    guint older = outcome->depth - (dry_run || !ok ? 1 : 0);
    if (older > 0)
        g_string_append_printf(
            out, "older snapshots left: %u; `proctor recover` takes one at a time\n", older);
}

static int run(const Invocation *invocation, GError **error)
{
    if (invocation->words[0] != NULL || (dry_run && discard)) {
        diag_set(error, "recover takes no argument, and only one of --dry-run and --discard");
        diag_next(error, "for another project, use -C DIR");
        return EXIT_BAD_INPUT;
    }
    /* A snapshot is older than the files that were placed after it. */
    g_autoptr(GPtrArray) undone = g_ptr_array_new_with_free_func(g_free);
    if (!journal_recover(dry_run, undone, error))
        return EXIT_UNTRUSTED;
    RecoverChoice choice = dry_run ? RECOVER_SHOW : discard ? RECOVER_DISCARD : RECOVER_APPLY;
    g_auto(WorkspaceOutcome) outcome = {0};
    g_autofree char *folder = NULL;
    gboolean ok = workspace_recover(invocation->config_file, choice, &outcome, &folder, error);
    if (!ok && outcome.snapshot == NULL)
        return workspace_failure_code(&outcome);

    g_autoptr(GString) out = g_string_new(NULL);
    if (invocation->json) {
        JsonWriter json = {.out = out, .line_depth = 2};
        json_open_object(&json, NULL);
        json_put_bool(&json, "complete", ok);
        json_put_texts(&json, "journals", undone);
        json_put_text(&json, "snapshot", folder);
        workspace_put_json(&json, &outcome);
        json_close(&json);
    } else if (!invocation->quiet) {
        append_text(out, undone, &outcome, folder, ok);
    }
    return cli_print(out, ok ? error : NULL) && ok ? EXIT_PASSED : EXIT_UNTRUSTED;
}

const CliCommand command_recover = {
    .name = "recover",
    .usage = "",
    .summary = "Undo what a killed run left behind",
    .options = options,
    .recovers_itself = TRUE,
    .run = run,
};
