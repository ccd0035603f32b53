#include "model/finding.h"

#include "base/diag.h"

#include <string.h>

static const FindingKind kinds[FINDING_CODE_COUNT] = {
    [FINDING_TEST_FAILED] = {"test-failed", SEVERITY_FAILED},
    [FINDING_EXIT_STATUS] = {"exit-status", SEVERITY_FAILED},
    [FINDING_CRASHED] = {"crashed", SEVERITY_FAILED},
    [FINDING_TIMEOUT] = {"timeout", SEVERITY_FAILED},
    [FINDING_RUN_ERROR] = {"run-error", SEVERITY_FAILED},
    [FINDING_LOG_MATCH] = {"log-match", SEVERITY_FAILED},
    [FINDING_SETUP_FAILED] = {"setup-failed", SEVERITY_FAILED},
    [FINDING_BUILD_FAILED] = {"build-failed", SEVERITY_FAILED},
    [FINDING_ARTIFACT] = {"artifact", SEVERITY_FAILED},
    [FINDING_NOT_STARTED] = {"not-started", SEVERITY_UNTRUSTED},
    [FINDING_NO_RESULTS] = {"no-results", SEVERITY_UNTRUSTED},
    [FINDING_STALE_RESULTS] = {"stale-results", SEVERITY_UNTRUSTED},
    [FINDING_INCOMPLETE_RESULTS] = {"incomplete-results", SEVERITY_UNTRUSTED},
    [FINDING_FOREIGN_RESULTS] = {"foreign-results", SEVERITY_UNTRUSTED, .adjustable = TRUE},
    [FINDING_EVIDENCE_LOST] = {"evidence-lost", SEVERITY_UNTRUSTED},
    [FINDING_NO_TESTS] = {"no-tests", SEVERITY_UNTRUSTED, .adjustable = TRUE},
    [FINDING_TOO_FEW_TESTS] = {"too-few-tests", SEVERITY_UNTRUSTED},
    [FINDING_INCONCLUSIVE] = {"inconclusive", SEVERITY_UNTRUSTED, .adjustable = TRUE},
    [FINDING_FLAKY] = {"flaky", SEVERITY_WARNING, .adjustable = TRUE},
    [FINDING_QUARANTINED] = {"quarantined", SEVERITY_WARNING, .adjustable = TRUE},
    [FINDING_ORPHANS] = {"orphans", SEVERITY_WARNING, .adjustable = TRUE},
    [FINDING_TESTS_VANISHED] = {"tests-vanished", SEVERITY_WARNING, .adjustable = TRUE},
    [FINDING_MEMORY_LIMIT] = {"memory-limit", SEVERITY_FAILED},
    [FINDING_MEMORY_WARNING] = {"memory-warning", SEVERITY_WARNING, .adjustable = TRUE},
    [FINDING_BOUNDARY] = {"boundary", SEVERITY_FAILED},
    [FINDING_METRIC] = {"metric", SEVERITY_FAILED},
    [FINDING_UNMEASURED] = {"unmeasured", SEVERITY_UNTRUSTED, .adjustable = TRUE},
    [FINDING_CONTENDED] = {"contended", SEVERITY_UNTRUSTED, .adjustable = TRUE},
    [FINDING_SHARD_MISMATCH] = {"shard-mismatch", SEVERITY_UNTRUSTED},
    [FINDING_STALE_BUILD] = {"stale-build", SEVERITY_REFUSED},
    [FINDING_WORKSPACE_CHANGED] = {"workspace-changed", SEVERITY_UNTRUSTED, .adjustable = TRUE},
    [FINDING_WORKSPACE_LITTER] = {"workspace-litter", SEVERITY_WARNING, .adjustable = TRUE},
    [FINDING_DIRTY_WORKSPACE] = {"dirty-workspace", SEVERITY_REFUSED},
    [FINDING_WORKSPACE_UNPROTECTED] = {"workspace-unprotected", SEVERITY_REFUSED},
    [FINDING_RESTORE_FAILED] = {"restore-failed", SEVERITY_UNTRUSTED},
    [FINDING_OUT_OF_DATE] = {"out-of-date", SEVERITY_FAILED},
    [FINDING_LOCK_BUSY] = {"lock-busy", SEVERITY_REFUSED},
};

const FindingKind *finding_kind(FindingCode code)
{
    return &kinds[code];
}

gboolean finding_code_from_name(const char *name, FindingCode *code)
{
    for (FindingCode each = 0; each < FINDING_CODE_COUNT; each++) {
        if (g_ascii_strcasecmp(kinds[each].name, name) == 0) {
            *code = each;
            return TRUE;
        }
    }
    return FALSE;
}

const char *severity_name(Severity severity)
{
    static const char *const names[] = {"allowed", "warning", "untrusted", "refused", "failed"};
    return names[severity];
}

static void finding_free(gpointer data)
{
    Finding *finding = data;
    g_free(finding->suite);
    g_free(finding->message);
    g_free(finding->hint);
    g_free(finding->detail);
    g_free(finding);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func(finding_free);
}

Finding *findings_add(GPtrArray *findings, FindingCode code, const char *hint, const char *format,
                      ...)
{
    Finding *finding = g_new0(Finding, 1);
    finding->code = code;
    finding->severity = kinds[code].severity;
    finding->hint = g_strdup(hint != NULL ? hint : "");
    va_list arguments;
    va_start(arguments, format);
    finding->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(findings, finding);
    return finding;
}

Finding *findings_add_error(GPtrArray *findings, FindingCode code, const GError *error)
{
    const char *place = diag_place(error);
    const char *hint = diag_next_step(error);
    if (place == NULL)
        return findings_add(findings, code, hint, "%s", error->message);
    return findings_add(findings, code, hint, "%s (%s)", error->message, place);
}

void findings_absorb(GPtrArray *into, GPtrArray *from)
{
    gsize count = 0;
    g_autofree gpointer *moved = g_ptr_array_steal(from, &count);
    for (gsize i = 0; i < count; i++)
        g_ptr_array_add(into, moved[i]);
}

gboolean findings_contain(const GPtrArray *findings, FindingCode code)
{
    for (guint i = 0; i < findings->len; i++) {
        if (((const Finding *)findings->pdata[i])->code == code)
            return TRUE;
    }
    return FALSE;
}

static gboolean refuse_code(const char *name, gboolean exists, GError **error)
{
    const char *adjustable[FINDING_CODE_COUNT + 1] = {NULL};
    gsize count = 0;
    for (FindingCode code = 0; code < FINDING_CODE_COUNT; code++) {
        if (kinds[code].adjustable)
            adjustable[count++] = kinds[code].name;
    }
    if (exists)
        diag_set(error, "no policy can change the finding '%s'", name);
    else
        diag_set(error, "unknown finding '%s'", name);
    return diag_suggest(error, exists ? "" : name, adjustable);
}

gboolean policy_set(Policy *policy, const char *code, const char *choice, GError **error)
{
    static const char *const choices[] = {"allow", "warn", "fail", NULL};
    FindingCode found;
    gboolean exists = finding_code_from_name(code, &found);
    if (!exists || !kinds[found].adjustable)
        return refuse_code(code, exists, error);
    for (guint8 i = 0; choices[i] != NULL; i++) {
        if (g_ascii_strcasecmp(choices[i], choice) == 0) {
            policy->choices[found] = POLICY_ALLOW + i;
            return TRUE;
        }
    }
    diag_set(error, "unknown policy '%s'", choice);
    return diag_suggest(error, choice, choices);
}
