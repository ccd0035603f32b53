#include "model/result.h"

#include "model/metric.h"

SuiteResult *suite_result_new(const char *id)
{
    SuiteResult *result = g_new0(SuiteResult, 1);
    result->id = g_strdup(id);
    result->report = report_new();
    result->findings = findings_new();
    result->notes = g_ptr_array_new_with_free_func(g_free);
    result->log = g_array_new(FALSE, FALSE, sizeof(LogSpan));
    return result;
}

void suite_result_free(SuiteResult *result)
{
    if (result == NULL)
        return;
    g_free(result->id);
    g_free(result->name);
    g_free(result->params);
    g_free(result->lane);
    g_free(result->runner);
    g_free(result->command);
    g_free(result->folder);
    g_free(result->rerun);
    g_free(result->largest_process);
    g_free(result->framework);
    measurements_free(result->measurements);
    report_free(result->report);
    g_ptr_array_unref(result->findings);
    g_ptr_array_unref(result->notes);
    g_array_unref(result->log);
    g_clear_pointer(&result->excerpts, g_hash_table_unref);
    g_free(result);
}

void suite_result_add_usage(SuiteResult *result, const OsExit *usage)
{
    const int64_t *peaks = usage->peak_bytes;
    result->cpu_us += usage->cpu_us;
    if (peaks[OS_MEMORY_PROCESS] > result->peak_memory_bytes) {
        const char *name = usage->largest_process;
        result->peak_memory_bytes = peaks[OS_MEMORY_PROCESS];
        g_free(result->largest_process);
        result->largest_process = name[0] != '\0' ? g_utf8_make_valid(name, -1) : NULL;
    }
    result->peak_private_bytes = MAX(result->peak_private_bytes, peaks[OS_MEMORY_PRIVATE]);
    result->peak_tree_bytes = MAX(result->peak_tree_bytes, peaks[OS_MEMORY_TREE]);
}

RunResult *run_result_new(void)
{
    RunResult *result = g_new0(RunResult, 1);
    result->suites = g_ptr_array_new_with_free_func((GDestroyNotify)suite_result_free);
    result->findings = findings_new();
    result->notes = g_ptr_array_new_with_free_func(g_free);
    return result;
}

void run_result_free(RunResult *result)
{
    if (result == NULL)
        return;
    g_free(result->label);
    g_free(result->root);
    g_free(result->bundle);
    g_free(result->branch);
    g_free(result->triage_note);
    g_free(result->typed);
    g_free(result->fingerprint);
    g_ptr_array_unref(result->suites);
    g_ptr_array_unref(result->findings);
    g_ptr_array_unref(result->notes);
    g_free(result);
}

GPtrArray *run_result_all_findings(const RunResult *result)
{
    GPtrArray *all = g_ptr_array_new();
    for (guint i = 0; i < result->suites->len; i++) {
        const SuiteResult *suite = result->suites->pdata[i];
        g_ptr_array_extend(all, suite->findings, NULL, NULL);
    }
    g_ptr_array_extend(all, result->findings, NULL, NULL);
    return all;
}

int run_result_exit_code(const RunResult *result)
{
    switch (result->verdict) {
    case VERDICT_PASSED:
        return EXIT_PASSED;
    case VERDICT_FAILED:
        return EXIT_FAILED;
    case VERDICT_REFUSED:
        return EXIT_REFUSED;
    case VERDICT_RUNNING:
        return EXIT_STILL_RUNNING;
    case VERDICT_INTERRUPTED:
        return EXIT_SIGNAL_BASE + result->signal;
    default:
        return EXIT_UNTRUSTED;
    }
}

const char *verdict_name(Verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {
        "passed", "failed", "untrusted", "refused", "interrupted", "skipped", "reused", "running"};
    return names[verdict];
}

Verdict verdict_from_name(const char *name)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (g_strcmp0(name, verdict_name(verdict)) == 0)
            return verdict;
    }
    return VERDICT_UNTRUSTED;
}
