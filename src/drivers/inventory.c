#include "drivers/inventory.h"

#include "base/diag.h"
#include "config/detect.h"
#include "drivers/claims.h"
#include "tree/path.h"

#include <string.h>

typedef struct {
    const Settings *settings;
    InventoryReport report;
    gpointer data;
} Inventory;

static const char *name_of(const Inventory *inventory, const TestProject *project)
{
    const char *inside = path_below(inventory->settings->root, project->path);
    return inside != NULL ? inside : project->path;
}

static gboolean are_same_texts(char *const *a, char *const *b)
{
    static const char *const none[] = {NULL};
    return g_strv_equal(a != NULL ? (const char *const *)a : none,
                        b != NULL ? (const char *const *)b : none);
}

/* Whether both run the same build in the same way, whichever tests they choose. */
static gboolean are_same_variant(const Suite *a, const Suite *b)
{
    return g_strcmp0(a->runner, b->runner) == 0 && g_strcmp0(a->params, b->params) == 0 &&
           g_strcmp0(a->configuration, b->configuration) == 0 &&
           g_strcmp0(a->framework, b->framework) == 0 && g_strcmp0(a->platform, b->platform) == 0 &&
           g_strcmp0(a->runsettings, b->runsettings) == 0 &&
           g_strcmp0(a->run.shell, b->run.shell) == 0 && are_same_texts(a->run.argv, b->run.argv) &&
           are_same_texts(a->program, b->program) && are_same_texts(a->args, b->args);
}

/* Says nothing, and returns FALSE, if the two share the project's tests out between them. */
static gboolean report_overlap(const Inventory *inventory, const TestProject *project,
                               const Suite *a, const Suite *b)
{
    gboolean has_same_filter = g_strcmp0(a->filter, b->filter) == 0;
    if (a->lane == b->lane || !are_same_variant(a, b) ||
        (!has_same_filter && a->filter != NULL && b->filter != NULL))
        return FALSE;
    gboolean is_certain = has_same_filter && are_same_texts(a->env, b->env);
    GError *error = NULL;
    diag_set(&error, "the test project %s is %sin two lanes: %s (suite %s) and %s (suite %s)%s",
             name_of(inventory, project), has_same_filter ? "" : "partly ", a->lane->name, a->name,
             b->lane->name, b->name,
             has_same_filter && !is_certain ? ", with different `env`" : "");
    diag_at(&error, "%s", b->place);
    diag_next(&error, "take it out of one, or give each a `filter` for its own share");
    inventory->report(b->id, error, !is_certain, inventory->data);
    return is_certain;
}

static void find_overlaps(const Inventory *inventory, const TestProject *project)
{
    const GPtrArray *suites = project->whole;
    for (guint later = 1; later < suites->len; later++) {
        for (guint earlier = 0; earlier < later; earlier++) {
            if (report_overlap(inventory, project, suites->pdata[earlier], suites->pdata[later]))
                return;
        }
    }
}

static gboolean is_all_claimed(const Claims *claims)
{
    const GPtrArray *projects = claims_projects(claims);
    for (guint i = 0; i < projects->len; i++) {
        if (!((const TestProject *)projects->pdata[i])->is_claimed)
            return FALSE;
    }
    return TRUE;
}

/* The settings with every value of each parameter, as far as that loads. */
static Settings *load_all_values(const Settings *settings, const SettingsRequest *request)
{
    g_autoptr(GHashTable) choices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        for (char **choice = suite->param_choices; choice != NULL && *choice != NULL; choice++)
            g_hash_table_add(choices,
                             g_strdup_printf("%.*s=all", (int)strcspn(*choice, "="), *choice));
    }
    g_autofree char **all = (char **)g_hash_table_get_keys_as_array(choices, NULL);
    SettingsRequest wider = {request->config_file, all, request->exclude_projects};
    return all[0] != NULL ? settings_load(&wider, NULL) : NULL;
}

/* A path may depend on a parameter, so that other values reach other projects. */
static void claim_with_other_values(Claims *claims, const Settings *settings, const Settings *wider)
{
    const GPtrArray *suites = wider != NULL ? wider->suites : settings->suites;
    for (guint i = 0; i < suites->len; i++) {
        const Suite *suite = suites->pdata[i];
        if (wider != NULL)
            claims_add_suite(claims, suite);
        for (char **choice = suite->param_choices; choice != NULL && *choice != NULL; choice++) {
            /* Only a parameter of free text keeps "all" as its value. */
            const char *value = strchr(*choice, '=') + 1;
            if (wider == NULL || strcmp(value, "all") == 0)
                claims_add_any_value(claims, suite, value);
        }
    }
}

/* With no lanes the file makes no promise to be whole if it is a second one, or if it has a command
 * that could run anything. */
static gboolean may_be_partial(const Settings *settings)
{
    gboolean has_open_command = FALSE;
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        if (strcmp(suite->lane->name, "default") != 0)
            return FALSE;
        has_open_command |= suite->runner == NULL && suite->path == NULL;
    }
    return has_open_command || strcmp(path_name(settings->file), SETTINGS_FILE_NAME) != 0;
}

static void report_unclaimed(const Inventory *inventory, const TestProject *project,
                             gboolean is_doubtful)
{
    GError *error = NULL;
    diag_set(&error, "the test project %s (%s) is in no lane", name_of(inventory, project),
             project->tool);
    diag_at(&error, "%s", path_name(inventory->settings->file));
    diag_next(&error, "add it to a suite or a lane's solution; if a command runs it already, give "
                      "that suite its `path`; or list it in `exclude-projects`");
    inventory->report(NULL, error, is_doubtful, inventory->data);
}

void inventory_check(const Settings *settings, const SettingsRequest *request,
                     InventoryReport report, gpointer data)
{
    if (!settings->declares_suites)
        return;
    g_autoptr(Settings) found = settings_new(settings->root);
    found->exclusions = (Exclusions){g_strdupv(settings->exclusions.projects),
                                     g_strdupv(settings->exclusions.markers)};
    if (!settings_detect_all(found, NULL))
        return;
    Inventory inventory = {settings, report, data};
    g_autoptr(Claims) claims = claims_new(settings->root, found->suites);
    const GPtrArray *projects = claims_projects(claims);
    for (guint i = 0; i < settings->suites->len; i++)
        claims_add_suite(claims, settings->suites->pdata[i]);
    for (guint i = 0; i < projects->len; i++)
        find_overlaps(&inventory, projects->pdata[i]);

    if (is_all_claimed(claims))
        return;
    g_autoptr(Settings) wider = load_all_values(settings, request);
    claim_with_other_values(claims, settings, wider);
    gboolean is_doubtful = may_be_partial(settings);
    for (guint i = 0; i < projects->len; i++) {
        if (!((const TestProject *)projects->pdata[i])->is_claimed)
            report_unclaimed(&inventory, projects->pdata[i], is_doubtful);
    }
}
