#include "drivers/lint.h"

#include "tree/scope.h"

static gboolean adjust(LintRequest *request, char *const *enable, char *const *disable,
                       GError **error)
{
    RuleSet on = 0;
    RuleSet off = 0;
    if (!rules_named(enable, &on, error) || !rules_named(disable, &off, error))
        return FALSE;
    request->rules = (request->rules | on) & ~off;
    request->asked |= on;
    return TRUE;
}

static gboolean choose_rules(const LintCall *call, const LintSetting *setting, LintRequest *request,
                             GError **error)
{
    request->rules = call->only != NULL ? 0 : rules_on_by_default();
    return (call->only != NULL ? adjust(request, call->only, NULL, error)
                               : adjust(request, setting->enable, setting->disable, error)) &&
           adjust(request, call->enable, call->disable, error);
}

LintResult *lint_project(const LintCall *call, GError **error)
{
    g_autoptr(Settings) settings = settings_load(&call->settings, error);
    LintRequest request = {0};
    g_auto(TreeScope) scope = {0};
    if (settings == NULL || !choose_rules(call, &settings->lint, &request, error) ||
        !tree_scope_find(&scope, settings->root, &settings->exclusions, call->paths, error))
        return NULL;
    g_autoptr(ChangedLines) changed = NULL;
    if ((call->changed || call->base != NULL) &&
        (changed = changed_lines_read(settings->root, call->base, error)) == NULL)
        return NULL;
    return lint_tests(&(LintRequest){settings->root, scope.files, (const char *const *)scope.paths,
                                     &settings->lint, request.rules, request.asked, changed});
}
