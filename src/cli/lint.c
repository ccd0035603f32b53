#include "cli/command.h"

#include "base/diag.h"
#include "base/out_file.h"
#include "drivers/lint.h"
#include "report/lint.h"
#include "source/language.h"

#include <glib/gstdio.h>

static LintCall call;
static char *sarif_path;

static const GOptionEntry options[] = {
    {"base", 0, 0, G_OPTION_ARG_FILENAME, &call.base,
     "Only the tests that changed since this branch left REF", "REF"},
    {"changed", 0, 0, G_OPTION_ARG_NONE, &call.changed, "The same, for the default branch", NULL},
    {"rule", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call.only, "Only this rule", "RULE"},
    {"enable", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call.enable, "Turn a rule on", "RULE"},
    {"disable", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call.disable, "Turn a rule off", "RULE"},
    {"sarif", 0, 0, G_OPTION_ARG_FILENAME, &sarif_path,
     "Also write the findings as SARIF; - prints only that", "PATH"},
    {"exclude-projects", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call.settings.exclude_projects,
     "Leave out the folders that GLOB names", "GLOB"},
    {0},
};

static gboolean write_sarif(const LintResult *result, GError **error)
{
    /* If this fails, so does the write, which says why. */
    g_autofree char *folder = g_path_get_dirname(sarif_path);
    (void)g_mkdir_with_parents(folder, 0777);
    OutFile *file = out_file_open(sarif_path);
    lint_put_sarif(file->text, result);
    return out_file_close(file, error);
}

/* `lint --sarif tests/a.py` is a slip that must not cost the file. */
static gboolean check_sarif_path(const Invocation *invocation, GError **error)
{
    if (sarif_path != NULL && language_for_path(sarif_path) != NULL) {
        diag_set(error, "--sarif would overwrite the source file '%s'", sarif_path);
        return diag_next(error, "give it a path of its own, as in --sarif lint.sarif");
    }
    if (invocation->json && g_strcmp0(sarif_path, "-") == 0) {
        diag_set(error, "--json and --sarif - both want standard output");
        return diag_next(error, "give --sarif the path of a file");
    }
    return TRUE;
}

static int run(const Invocation *invocation, GError **error)
{
    call.settings.config_file = invocation->config_file;
    call.paths = invocation->words;
    g_autoptr(LintResult) result =
        check_sarif_path(invocation, error) ? lint_project(&call, error) : NULL;
    if (result == NULL)
        return EXIT_BAD_INPUT;
    gboolean prints_sarif = g_strcmp0(sarif_path, "-") == 0;
    g_autoptr(GString) out = g_string_new(NULL);
    if (prints_sarif) {
        lint_put_sarif(out, result);
    } else if (invocation->json) {
        lint_put_json(out, result);
    } else {
        lint_annotate(out, result);
        lint_put_text(&(Canvas){out, style_wants_color(invocation->color)}, result,
                      invocation->verbose, invocation->quiet);
    }
    gboolean is_told =
        cli_print(out, error) && (sarif_path == NULL || prints_sarif || write_sarif(result, error));
    return is_told || result->verdict == VERDICT_FAILED ? result->exit_code : EXIT_UNTRUSTED;
}

const CliCommand command_lint = {
    .name = "lint",
    .usage = "[PATH...]",
    .summary = "Find the tests that cannot fail or do not run, with no build",
    .options = options,
    .run = run,
};
