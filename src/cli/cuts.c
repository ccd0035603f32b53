#include "mutation/cuts/cuts.h"

#include "base/diag.h"
#include "cli/keeping.h"
#include "cli/lab_options.h"
#include "mutation/cuts/view.h"

static CutsRequest wanted;

static const GOptionEntry options[] = {
    {"validate", 0, 0, G_OPTION_ARG_NONE, &wanted.only_validates,
     "Check the map and every anchor, and run nothing"},
    {"cut", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wanted.cuts, "Apply only this cut", "NAME"},
    {"fixture", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wanted.fixtures, "Ask only this fixture",
     "NAME"},
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &wanted.baseline,
     "Compare with the known holes in FILE", "FILE"},
    {"update-baseline", 0, 0, G_OPTION_ARG_NONE, &wanted.updates_baseline,
     "Write the holes to the file of --baseline"},
    {"lane", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wanted.lanes,
     "Look for the fixtures in this lane or suite", "NAME"},
    LAB_OPTION_ENTRIES,
    {0},
};

static int work(const RunRequest *unused G_GNUC_UNUSED, const Invocation *invocation,
                GError **error)
{
    g_autoptr(Sweep) sweep = cuts_plan(&wanted, error);
    if (sweep == NULL)
        return EXIT_BAD_INPUT;
    gboolean runs = !wanted.only_validates && !sweep->is_broken;
    int code = runs ? (int)cuts_carry_out(sweep, error) : EXIT_PASSED;
    if (code != EXIT_PASSED)
        return code;
    code = cuts_judge(sweep);
    g_autoptr(GString) out = g_string_new(NULL);
    if (invocation->json)
        sweep_json(out, sweep, code);
    else
        sweep_text(out, sweep,
                   &(MutationView){style_wants_color(invocation->color), invocation->verbose});
    return cli_print(out, error) || code != EXIT_PASSED ? code : EXIT_UNTRUSTED;
}

static gboolean check_usage(const Invocation *invocation, GError **error)
{
    if (invocation->words[0] != NULL) {
        diag_set(error, "cuts takes no argument, but was given '%s'", invocation->words[0]);
        return diag_next(error, "aim it with --cut NAME or --fixture NAME");
    }
    if (wanted.updates_baseline && (wanted.baseline == NULL || wanted.only_validates)) {
        diag_set(error, "--update-baseline needs a file, and a run");
        return diag_next(error, "give --baseline FILE, and no --validate");
    }
    return TRUE;
}

static int run(const Invocation *invocation, GError **error)
{
    wanted.settings = (SettingsRequest){invocation->config_file, lab_flags.params};
    if (!check_usage(invocation, error) || !lab_options_read(invocation, &wanted.lab, error))
        return EXIT_BAD_INPUT;
    return wanted.only_validates ? work(NULL, invocation, error)
                                 : cli_keep(&(OsKeeperOptions){0}, work, NULL, invocation, error);
}

const CliCommand command_cuts = {
    .name = "cuts",
    .usage = "",
    .summary = "Disable whole mechanisms, and list the tests that still pass",
    .options = options,
    .run = run,
};
