#include "base/diag.h"
#include "cli/stored.h"
#include "config/settings.h"
#include "drivers/stored_runs.h"
#include "report/closing.h"
#include "report/console.h"
#include "report/formats.h"
#include "store/bundle.h"

static gboolean failed;

static const GOptionEntry options[] = {
    {"failed", 0, 0, G_OPTION_ARG_NONE, &failed,
     "Show in full the latest failures whose name contains PATTERN, or any", NULL},
    {0},
};

static gboolean show_run(const Invocation *invocation, const char *root, GError **error)
{
    g_autofree char *folder = bundle_find(root, invocation->words[0], error);
    g_autoptr(StoredRun) stored = folder != NULL ? stored_runs_open(root, folder, error) : NULL;
    return stored != NULL && cli_show_run(invocation, stored, error);
}

static gboolean show_failures(const Invocation *invocation, const char *root, GError **error)
{
    const char *pattern = invocation->words[0];
    g_autoptr(PastFailure) past = stored_runs_find_failure(root, pattern);
    if (past == NULL && pattern != NULL) {
        diag_set(error, "no stored run has a failure that matches '%s'", pattern);
        return diag_next(error, "list what fails with: proctor history --failed");
    }
    OutFile *answer = out_file_in_memory();
    Canvas canvas = {answer->text, style_wants_color(invocation->color)};
    if (past == NULL)
        g_string_append(answer->text, invocation->json ? "{\"failed\": [], \"findings\": []}\n"
                                                       : "no stored run has failed\n");
    else if (invocation->json)
        summary_json_write_in_detail(answer, past->stored->run, past->failures);
    else
        closing_put_whole(&canvas, past->stored->run, past->failures, past->findings);
    gboolean printed = cli_print(answer->text, error);
    out_file_close(answer, NULL);
    return printed;
}

static int run_show(const Invocation *invocation, GError **error)
{
    if (g_strv_length(invocation->words) > 1) {
        diag_set(error, "show takes one %s, and '%s' is a second", failed ? "pattern" : "run",
                 invocation->words[1]);
        diag_next(error, "give only one, in quotes if it has spaces");
        return EXIT_BAD_INPUT;
    }
    g_autofree char *root = settings_find_root(invocation->config_file);
    return (failed ? show_failures : show_run)(invocation, root, error) ? 0 : EXIT_BAD_INPUT;
}

const CliCommand command_show = {
    .name = "show",
    .usage = "[RUN | --failed [PATTERN]]",
    .summary = "Show a past run again",
    .options = options,
    .run = run_show,
};
