#include "verdict/weight.h"

Severity weight_of(FindingCode code, const Policy *policy)
{
    switch (policy->choices[code]) {
    case POLICY_ALLOW:
        return SEVERITY_ALLOWED;
    case POLICY_WARN:
        return SEVERITY_WARNING;
    case POLICY_FAIL:
        return SEVERITY_FAILED;
    default:
        return finding_kind(code)->severity;
    }
}

Severity weight_of_finding(const Finding *finding, const Policy *policy)
{
    if (finding->tentative && policy->choices[finding->code] == POLICY_UNSET)
        return SEVERITY_WARNING;
    return weight_of(finding->code, policy);
}

Severity weight_heaviest(const GPtrArray *findings)
{
    Severity heaviest = SEVERITY_ALLOWED;
    for (guint i = 0; i < findings->len; i++)
        heaviest = MAX(heaviest, ((const Finding *)findings->pdata[i])->severity);
    return heaviest;
}

void weight_drop_allowed(GPtrArray *findings)
{
    for (guint i = findings->len; i-- > 0;) {
        if (((const Finding *)findings->pdata[i])->severity == SEVERITY_ALLOWED)
            g_ptr_array_remove_index(findings, i);
    }
}

Verdict weight_verdict(Severity heaviest)
{
    switch (heaviest) {
    case SEVERITY_FAILED:
        return VERDICT_FAILED;
    case SEVERITY_REFUSED:
        return VERDICT_REFUSED;
    case SEVERITY_UNTRUSTED:
        return VERDICT_UNTRUSTED;
    default:
        return VERDICT_PASSED;
    }
}
