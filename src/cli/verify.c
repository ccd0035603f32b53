#include "drivers/verify.h"

#include "base/diag.h"
#include "cli/command.h"
#include "report/console.h"
#include "report/outputs.h"

static char *format, *runner, *log_file, *since, *min_tests, *source;
static char **fail_on_log, **policies, **reports;

static const GOptionEntry options[] = {
    {"min-tests", 0, 0, G_OPTION_ARG_STRING, &min_tests,
     "Require N executed tests in all the files together", "N"},
    {"since", 0, 0, G_OPTION_ARG_FILENAME, &since,
     "Count only reports written since WHEN: a file's time, a date and time, or an age", "WHEN"},
    {"format", 0, 0, G_OPTION_ARG_STRING, &format, "Read the files as FORMAT, not by their content",
     "FORMAT"},
    {"runner", 0, 0, G_OPTION_ARG_STRING, &runner, "Apply what the runner NAME knows of its tool",
     "NAME"},
    {"source", 0, 0, G_OPTION_ARG_FILENAME, &source,
     "Hold the reports against the tests in the project at DIR", "DIR"},
    {"log", 0, 0, G_OPTION_ARG_FILENAME, &log_file, "Take FILE as the log of the run", "FILE"},
    {"fail-on-log", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &fail_on_log,
     "Fail if a line of the log matches PATTERN", "PATTERN"},
    {"policy", 0, 0, G_OPTION_ARG_STRING_ARRAY, &policies,
     "Change the weight of a finding to allow, warn or fail", "CODE=CHOICE"},
    {"report", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reports,
     "Also write the result as junit, ctrf, markdown or html", "FORMAT=PATH"},
    {0},
};

static gboolean read_policies(Policy *policy, GError **error)
{
    for (char **text = policies; text != NULL && *text != NULL; text++) {
        g_auto(GStrv) sides = g_strsplit(*text, "=", 2);
        if (g_strv_length(sides) != 2) {
            diag_set(error, "--policy '%s' has no choice", *text);
            return diag_next(error, "write it as CODE=CHOICE, such as inconclusive=allow");
        }
        if (!policy_set(policy, sides[0], sides[1], error))
            return FALSE;
    }
    return TRUE;
}

static gboolean complete_request(VerifyRequest *request, GError **error)
{
    guint64 floor = 0;
    if (request->files[0] == NULL) {
        diag_set(error, "no report given");
        return diag_next(error, "name the files to judge, as in: proctor verify results.xml");
    }
    if (fail_on_log != NULL && log_file == NULL) {
        diag_set(error, "--fail-on-log has no log to search");
        return diag_next(error, "name it with --log FILE");
    }
    if (min_tests != NULL &&
        !g_ascii_string_to_unsigned(min_tests, 10, 0, G_MAXINT32, &floor, NULL)) {
        diag_set(error, "--min-tests '%s' is not a number of tests", min_tests);
        return diag_next(error, "give a whole number, such as 365");
    }
    request->min_tests = (guint)floor;
    return read_policies(&request->policy, error) && outputs_check_requests(reports, error);
}

static gboolean show(const RunResult *run, const Invocation *invocation, GError **error)
{
    ConsoleOptions console_options = cli_console_options(invocation);
    g_autoptr(Console) console = console_new(&console_options);
    console_handle(&(Event){.kind = EVENT_RUN_FINISHED, .run = run}, console);
    return console_flush(console, error);
}

static int run_verify(const Invocation *invocation, GError **error)
{
    VerifyRequest request = {.files = invocation->words,
                             .format = format,
                             .runner = runner,
                             .log = log_file,
                             .source = source,
                             .fail_on_log = fail_on_log,
                             .since = since,
                             .outputs = reports};
    if (!complete_request(&request, error))
        return EXIT_BAD_INPUT;
    g_autoptr(RunResult) run = verify_reports(&request, error);
    if (run == NULL)
        return EXIT_BAD_INPUT;
    int code = run_result_exit_code(run);
    return show(run, invocation, error) || code != EXIT_PASSED ? code : EXIT_UNTRUSTED;
}

const CliCommand command_verify = {
    .name = "verify",
    .usage = "FILE...",
    .summary = "Judge reports that something else produced",
    .options = options,
    .run = run_verify,
};
