#include "mutation/red/red.h"

#include "base/diag.h"
#include "cli/keeping.h"
#include "cli/lab_options.h"
#include "mutation/red/view.h"

static RedRequest wanted;

static const GOptionEntry options[] = {
    {"base", 0, 0, G_OPTION_ARG_FILENAME, &wanted.base,
     "Compare with REF (default: the main branch)", "REF"},
    {"list", 0, 0, G_OPTION_ARG_NONE, &wanted.only_lists,
     "Show the tests and each file's side, and run nothing"},
    {"lane", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wanted.lanes,
     "Look for the tests in this lane or suite", "NAME"},
    {"production", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wanted.production,
     "Take these files back to the base", "GLOB"},
    {"support", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wanted.support,
     "Keep these files, as the tests are kept", "GLOB"},
    {"allow-empty", 0, 0, G_OPTION_ARG_NONE, &wanted.allows_empty,
     "Pass if the branch has no test to try"},
    LAB_OPTION_ENTRIES,
    {0},
};

static int work(const RunRequest *unused G_GNUC_UNUSED, const Invocation *invocation,
                GError **error)
{
    g_autoptr(Branch) branch = red_plan(&wanted, error);
    if (branch == NULL)
        return EXIT_BAD_INPUT;
    int code = wanted.only_lists ? EXIT_PASSED : (int)red_carry_out(branch, error);
    if (code != EXIT_PASSED)
        return code;
    if (!wanted.only_lists)
        code = red_judge(branch);
    g_autoptr(GString) out = g_string_new(NULL);
    if (invocation->json)
        branch_json(out, branch, code);
    else
        branch_text(out, branch,
                    &(MutationView){style_wants_color(invocation->color), invocation->verbose});
    return cli_print(out, error) || code != EXIT_PASSED ? code : EXIT_UNTRUSTED;
}

static int run(const Invocation *invocation, GError **error)
{
    if (invocation->words[0] != NULL) {
        diag_set(error, "red takes no argument, but was given '%s'", invocation->words[0]);
        diag_next(error, "name the base with --base REF");
        return EXIT_BAD_INPUT;
    }
    wanted.settings = (SettingsRequest){invocation->config_file, lab_flags.params};
    if (!lab_options_read(invocation, &wanted.lab, error))
        return EXIT_BAD_INPUT;
    return wanted.only_lists ? work(NULL, invocation, error)
                             : cli_keep(&(OsKeeperOptions){0}, work, NULL, invocation, error);
}

const CliCommand command_red = {
    .name = "red",
    .usage = "",
    .summary = "See that this branch's new and changed tests fail without its change",
    .options = options,
    .run = run,
};
