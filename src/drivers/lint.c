#include "drivers/lint.h"

#include "tree/scope.h"

static gboolean adjust(RuleSet *rules, char *const *enable, char *const *disable, GError **error)
{
    RuleSet on = 0;
    RuleSet off = 0;
    if (!rules_named(enable, &on, error) || !rules_named(disable, &off, error))
        return FALSE;
    *rules = (*rules | on) & ~off;
    return TRUE;
}

static gboolean choose_rules(const LintCall *call, const LintSetting *setting, RuleSet *rules,
                             GError **error)
{
    *rules = rules_on_by_default();
    return (call->only != NULL ? rules_named(call->only, rules, error)
                               : adjust(rules, setting->enable, setting->disable, error)) &&
           adjust(rules, call->enable, call->disable, error);
}

LintResult *lint_project(const LintCall *call, GError **error)
{
    g_autoptr(Settings) settings = settings_load(&call->settings, error);
    RuleSet rules = 0;
    g_auto(TreeScope) scope = {0};
    if (settings == NULL || !choose_rules(call, &settings->lint, &rules, error) ||
        !tree_scope_find(&scope, settings->root, &settings->exclusions, call->paths, error))
        return NULL;
    g_autoptr(ChangedLines) changed = NULL;
    if ((call->changed || call->base != NULL) &&
        (changed = changed_lines_read(settings->root, call->base, error)) == NULL)
        return NULL;
    return lint_tests(&(LintRequest){settings->root, scope.files, (const char *const *)scope.paths,
                                     &settings->lint, rules, changed});
}
