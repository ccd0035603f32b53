#include "runners/dotnet/options.h"

#include "runners/arguments.h"

#include <string.h>

const char DOTNET_VALUED_OPTIONS[] =
    "-c --configuration -f --framework -s --settings --filter -p --property -r --runtime -a --arch "
    "--os -o --output --artifacts-path -v --verbosity -l --logger --collect -d --diag -e "
    "--environment --results-directory --test-adapter-path --project --solution "
    "--minimum-expected-tests";

static gboolean is_build_option(const Argument *arg)
{
    const char *word = arg->words[0];
    if (argument_is(arg, "--output")) /* The testing platform has an option of the same name. */
        return arg->value != NULL && g_ascii_strcasecmp(arg->value, "detailed") != 0 &&
               g_ascii_strcasecmp(arg->value, "normal") != 0;
    return g_str_has_prefix(word, "/p:") || g_str_has_prefix(word, "--property:") ||
           g_str_has_prefix(word, "-m:") ||
           argument_is(arg, "-p --property -r --runtime -a --arch --os -o --artifacts-path "
                            "--disable-build-servers");
}

static void add_words(GPtrArray *words, const Argument *arg)
{
    for (guint i = 0; i < arg->count; i++)
        g_ptr_array_add(words, arg->words[i]);
}

void dotnet_options_read(const RunnerJob *job, DotnetOptions *options)
{
    const char *runsettings = job->runsettings;
    *options = (DotnetOptions){
        .words = g_strdupv(job->args),
        .configuration = job->suite->configuration,
        .framework = job->suite->framework,
        .no_build = job->no_build,
        .build_args = g_ptr_array_new(),
        .test_args = g_ptr_array_new(),
    };
    gboolean is_past_separator = FALSE;
    for (Argument arg = arguments_begin(options->words, DOTNET_VALUED_OPTIONS);
         arguments_next(&arg);) {
        is_past_separator |= strcmp(arg.words[0], "--") == 0;
        if (argument_is(&arg, "--filter"))
            options->filter = arg.value;
        else if (argument_is(&arg, "-s --settings"))
            runsettings = arg.value;
        else if (is_past_separator)
            add_words(options->test_args, &arg);
        else if (argument_is(&arg, "-c --configuration"))
            options->configuration = arg.value;
        else if (argument_is(&arg, "-f --framework"))
            options->framework = arg.value;
        else if (argument_is(&arg, "--no-build"))
            options->no_build = TRUE;
        else if (argument_is(&arg, "--no-restore"))
            options->no_restore = TRUE;
        else if (!argument_is(&arg, "--nologo -v --verbosity -d --diag"))
            add_words(is_build_option(&arg) ? options->build_args : options->test_args, &arg);
    }
    g_ptr_array_add(options->test_args, NULL);
    g_ptr_array_add(options->build_args, NULL);
    if (runsettings != NULL)
        options->runsettings = g_canonicalize_filename(
            runsettings, runsettings == job->runsettings ? job->root : job->cwd);
}

void dotnet_options_clear(DotnetOptions *options)
{
    g_strfreev(options->words);
    g_free(options->runsettings);
    g_ptr_array_unref(options->build_args);
    g_ptr_array_unref(options->test_args);
}
