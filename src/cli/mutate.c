#include "mutation/mutate.h"

#include "base/diag.h"
#include "cli/keeping.h"
#include "cli/lab_options.h"
#include "report/mutation.h"

static MutateRequest wanted;
static gboolean only_lists;
static char *shard;
static char *sample_size;
static char *seed;

static char *engine;

static const GOptionEntry options[] = {
    {"all", 0, 0, G_OPTION_ARG_NONE, &wanted.sites.all, "Mutate every file, changed or not"},
    {"base", 0, 0, G_OPTION_ARG_STRING, &wanted.sites.base,
     "Mutate the lines changed since REF (default: the main branch)", "REF"},
    {"arrange", 0, 0, G_OPTION_ARG_NONE, &wanted.sites.arrange,
     "Remove the tests' own set-up statements instead"},
    {"list", 0, 0, G_OPTION_ARG_NONE, &only_lists, "Show the mutants, and run nothing"},
    {"lane", 0, 0, G_OPTION_ARG_STRING_ARRAY, &wanted.lanes,
     "Run this lane or suite on each mutant", "NAME"},
    {"engine", 0, 0, G_OPTION_ARG_STRING, &engine,
     "naive builds each mutant; schemata (default) builds them all at once", "NAME"},
    {"by-test", 0, 0, G_OPTION_ARG_NONE, &wanted.by_test,
     "Run every test on every mutant, and list those that killed nothing"},
    {"shard", 0, 0, G_OPTION_ARG_STRING, &shard, "Take the I-th of N equal parts", "I/N"},
    {"sample", 0, 0, G_OPTION_ARG_STRING, &sample_size, "Take only N of the mutants", "N"},
    {"seed", 0, 0, G_OPTION_ARG_STRING, &seed, "Choose another sample (default: 1)", "S"},
    {"fresh", 0, 0, G_OPTION_ARG_NONE, &wanted.is_fresh,
     "Take no result from an earlier or interrupted run"},
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &wanted.out_folder,
     "Write the reports to DIR (default: .proctor/mutation)", "DIR"},
    LAB_OPTION_ENTRIES,
    {0},
};

static gboolean print_result(const Invocation *invocation, const Mutation *mutation, GError **error)
{
    MutationView view = {style_wants_color(invocation->color), invocation->verbose,
                         wanted.by_test && mutation->result->tests->len > 0};
    g_autoptr(GString) out = g_string_new(NULL);
    if (invocation->json) {
        mutation_json(out, mutation->result, only_lists);
    } else if (only_lists) {
        mutation_list_text(out, mutation->result, &view);
    } else {
        if (mutation->baseline_failures != NULL)
            g_string_append_printf(out, "%s\n", mutation->baseline_failures);
        mutation_annotate(out, mutation->result, mutation->settings->root);
        mutation_summary_text(out, mutation->result, &view);
    }
    return cli_print(out, error);
}

static int work(const RunRequest *unused G_GNUC_UNUSED, const Invocation *invocation,
                GError **error)
{
    g_autoptr(Mutation) mutation = mutate_plan(&wanted, error);
    if (mutation == NULL)
        return EXIT_BAD_INPUT;
    int code = only_lists ? EXIT_PASSED : (int)mutate_carry_out(mutation, error);
    if (code != EXIT_PASSED)
        return code;
    if (!only_lists)
        code = mutation_result_exit_code(mutation->result);
    return print_result(invocation, mutation, error) || code != EXIT_PASSED ? code : EXIT_UNTRUSTED;
}

static int run(const Invocation *invocation, GError **error)
{
    wanted.settings = (SettingsRequest){invocation->config_file, lab_flags.params};
    wanted.sites.paths = invocation->words[0] != NULL ? invocation->words : NULL;
    if (!shard_parse(shard, &wanted.shard, error) ||
        !sample_parse(sample_size, seed, &wanted.sample, error) ||
        !lab_options_read(invocation, &wanted.lab, error))
        return EXIT_BAD_INPUT;
    wanted.engine = mutant_engine_from_name(engine);
    if (engine != NULL && wanted.engine == MUTANT_ENGINE_NONE) {
        diag_set(error, "there is no engine '%s'", engine);
        diag_next(error, "give --engine naive or --engine schemata");
        return EXIT_BAD_INPUT;
    }
    if (wanted.by_test && (wanted.sites.arrange || wanted.shard.count > 1 || sample_size != NULL)) {
        diag_set(error, "--by-test needs all the mutants of the code, so it goes with none of "
                        "--arrange, --shard and --sample");
        diag_next(error, "leave out one of them");
        return EXIT_BAD_INPUT;
    }
    return only_lists ? work(NULL, invocation, error)
                      : cli_keep(&(OsKeeperOptions){0}, work, NULL, invocation, error);
}

const CliCommand command_mutate = {
    .name = "mutate",
    .usage = "[FILE|FOLDER...]",
    .summary = "Change the code in small ways, and see whether the tests notice",
    .options = options,
    .run = run,
};
