#include "runners/javascript/checks.h"

#include "base/regex.h"
#include "runners/arguments.h"
#include "runners/javascript/script.h"

static const char checking_script[] =
    "\\A((test|check)[:-])?(lint|eslint|format|fmt|prettier|check-?coverage)(\\z|:)";
static const char checking_command[] =
    "\\A((\\w+=\\S*|cross-env|npx|bunx|npm|pnpm|yarn|exec)\\s+)*(\\S*/)?"
    "(eslint|oxlint|tslint|jshint|jscs|xo|(semi|ts-)?standard|prettier|biome|dprint|"
    "((npm|pnpm|yarn)(@(\"[^\"]*\"|'[^']*'|\\S*))?\\s+)?audit|aud|"
    "(c8|nyc|istanbul)\\s+(check-coverage|report))(\\s[^;&]*)?\\z";

static gboolean is_check(const ScriptCommand *command)
{
    return regex_finds(checking_command, command->shell) ||
           (command->script != NULL && regex_finds(checking_script, command->script));
}

static void replace_words(char ***words, Step *step)
{
    g_strfreev(*words);
    *words = g_new0(char *, step->argv->len + 1);
    for (guint i = 0; i < step->argv->len; i++)
        (*words)[i] = g_strdup(step->argv->pdata[i]);
    step_free(step);
}

/* Jest's and Vitest's own are turned off inside the tool. */
static void drop_thresholds(ScriptCommand *command)
{
    static const char of_node[] =
        "--test-coverage-lines --test-coverage-branches --test-coverage-functions";
    const char *wrapper = command->program[0];
    if (wrapper != NULL &&
        (arguments_name_program(wrapper, "c8") || arguments_name_program(wrapper, "nyc"))) {
        Step *program = step_new();
        step_add(program, wrapper, "--check-coverage=false", "--100=false", NULL);
        arguments_add_except(command->program + 1, "", "--check-coverage --100", program);
        replace_words(&command->program, program);
    }
    Step *args = step_new();
    arguments_add_except(command->args, of_node, of_node, args);
    replace_words(&command->args, args);
}

/* A limit may stand in the wrapper's own settings file. Says whether there was a wrapper. */
static gboolean drop_wrappers_threshold(ScriptCommand *command)
{
    g_autoptr(GRegex) wrapped =
        regex_new("\\A(?:(?:\\w+=\\S*|cross-env|npx)\\s+)*(?:c8|nyc)(?=\\s)", 0, NULL);
    if (!g_regex_match(wrapped, command->shell, 0, NULL))
        return FALSE;
    g_autoptr(GRegex) limit = regex_new("\\s--(check-coverage|100)(=true)?(?=\\s)", 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(limit, command->shell, -1, 0, "", 0, NULL);
    g_free(command->shell);
    command->shell =
        g_regex_replace(wrapped, plain, -1, 0, "\\0 --check-coverage=false --100=false", 0, NULL);
    return TRUE;
}

gboolean checks_leave_out(GPtrArray *commands)
{
    guint count = commands->len;
    gboolean has_wrapper = FALSE;
    for (guint i = count; i-- > 0;) {
        ScriptCommand *command = commands->pdata[i];
        if (command->tool != NULL)
            drop_thresholds(command);
        else if (is_check(command))
            g_ptr_array_remove_index(commands, i);
        else
            has_wrapper |= drop_wrappers_threshold(command);
    }
    return has_wrapper || commands->len < count;
}
