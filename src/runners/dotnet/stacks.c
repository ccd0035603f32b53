#include "runners/dotnet/stacks.h"

#include "base/glob.h"
#include "base/json.h"
#include "os/path.h"
#include "tree/find.h"

#include <string.h>

enum {
    MOST_FRAMES = 12
};

void dotnet_ask_for_stacks(const RunnerJob *job, const char *folder, Step *step)
{
    if (runner_job_getenv(job, "DOTNET_DbgEnableMiniDump") != NULL ||
        runner_job_getenv(job, "COMPlus_DbgEnableMiniDump") != NULL ||
        strchr(folder, '%') != NULL ||
        os_is_windows()) /* There it would write a whole dump instead. */
        return;
    g_autofree char *pattern = g_build_filename(folder, "stacks.%p", NULL);
    step_set_env(step, "DOTNET_DbgEnableMiniDump", "1");
    step_set_env(step, "DOTNET_EnableCrashReportOnly", "1");
    step_set_env(step, "DOTNET_DbgMiniDumpName", pattern);
}

gboolean dotnet_stacks_are_pending(const char *folder, const Step *step)
{
    g_autoptr(GPtrArray) names = tree_find(folder, "stacks.*.json");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autoptr(Json) report = json_read_file(path, NULL);
        if (report == NULL)
            return TRUE;
    }
    return names->len == 0 && g_environ_getenv(step->env, "DOTNET_DbgMiniDumpName") != NULL;
}

static gboolean is_users(const char *method, const char *assembly)
{
    g_autofree char *lower = g_ascii_strdown(assembly, -1);
    return strstr(method, ".<Main>") == NULL && strstr(method, "EntryPoint.Main") == NULL &&
           strstr(method, "InvokeStub_") == NULL &&
           !glob_match(
               "{system.*,microsoft.*,mstest*adapter*,mstest.testframework*,nunit.framework*,"
               "nunit.engine*,nunit3.*,xunit.{core,assert,execution,runner,v3}*,"
               "testhost*,vstest.*,dotnet.dll,msbuild.dll}",
               lower);
}

/* From its top down to the last frame of the user's code; nothing for a thread that has none. */
static void append_thread(GString *out, const Json *thread)
{
    gsize kept = out->len;
    guint count = 0;
    const Json *frames = json_member(thread, "stack_frames");
    g_string_append_printf(out, "\nthread %s", json_text(thread, "native_thread_id"));
    for (gsize i = 0; i < json_length(frames) && count < MOST_FRAMES; i++) {
        const char *method = json_text(json_item(frames, i), "method_name");
        const char *assembly = json_text(json_item(frames, i), "filename");
        if (method == NULL || assembly == NULL)
            continue;
        g_string_append_printf(out, "\n   at %s", method);
        count++;
        if (is_users(method, assembly))
            kept = out->len;
    }
    g_string_truncate(out, kept);
}

/* A test is the user's method that the framework called by reflection. */
static char *test_on_thread(const Json *thread)
{
    const char *outermost = NULL, *test = NULL;
    const Json *frames = json_member(thread, "stack_frames");
    for (gsize i = 0; i < json_length(frames); i++) {
        const char *method = json_text(json_item(frames, i), "method_name");
        const char *assembly = json_text(json_item(frames, i), "filename");
        if (method != NULL && assembly != NULL && is_users(method, assembly))
            outermost = method;
        else if (method != NULL && g_str_has_prefix(method, "System.Reflection."))
            test = outermost;
    }
    return test != NULL ? g_strndup(test, strcspn(test, "(")) : NULL;
}

char *dotnet_take_stacks(const char *folder, StepEvidence *evidence)
{
    char *culprit = NULL;
    g_autoptr(GPtrArray) names = tree_find(folder, "stacks.*.json");
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(GStrv) lines =
        g_strsplit(evidence->log_tail != NULL ? evidence->log_tail : "", "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        if (!g_str_has_prefix(*line, "[createdump]"))
            g_string_append_printf(text, "%s\n", *line);
    }
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autoptr(Json) report = json_read_file(path, NULL);
        const Json *threads = json_member(json_member(report, "payload"), "threads");
        for (gsize j = 0; j < json_length(threads); j++) {
            append_thread(text, json_item(threads, j));
            if (culprit == NULL && json_text_is(json_item(threads, j), "crashed", "true"))
                culprit = test_on_thread(json_item(threads, j));
        }
    }
    g_free(evidence->log_tail);
    evidence->log_tail = g_strstrip(text->str)[0] != '\0' ? g_strdup(text->str) : NULL;
    return culprit;
}
