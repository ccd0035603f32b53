#include "engine/near_names.h"

#include "base/nearest.h"
#include "engine/suite_run.h"

#include <string.h>

enum {
    MOST_NAMES_SHOWN = 3,
    MOST_SUITES_LISTED = 8, /* Each listing starts a tool. */
};

typedef struct {
    char *name;
    guint distance;
} Candidate;

typedef struct {
    GPtrArray *conditions; /* Filter *, borrowed. */
    Candidate best[MOST_NAMES_SHOWN];
} Search;

static void collect_conditions(const Filter *filter, GPtrArray *conditions)
{
    if (filter->kind == FILTER_CONDITION && !filter->negated)
        g_ptr_array_add(conditions, (gpointer)filter);
    for (guint i = 0; filter->kind != FILTER_CONDITION && i < filter->parts->len; i++)
        collect_conditions(filter->parts->pdata[i], conditions);
}

static void offer(Search *search, const char *name, guint distance)
{
    for (guint i = 0; i < MOST_NAMES_SHOWN; i++) {
        Candidate *place = &search->best[i];
        if (g_strcmp0(place->name, name) == 0)
            return;
        if (place->name != NULL && place->distance <= distance)
            continue;
        g_free(search->best[MOST_NAMES_SHOWN - 1].name);
        memmove(place + 1, place, (MOST_NAMES_SHOWN - 1 - i) * sizeof *place);
        *place = (Candidate){g_strdup(name), distance};
        return;
    }
}

/* People type the whole name, its end, or one of its words. */
static void compare(Search *search, const char *wanted, const char *name)
{
    gsize length = strlen(wanted);
    guint distance = G_MAXUINT;
    for (const char *start = name; *start != '\0'; start++) {
        if (start > name && g_ascii_isalnum(start[-1]))
            continue;
        g_autofree char *piece = g_strndup(start, length);
        distance = MIN(distance, nearest_distance(wanted, piece));
    }
    if (distance <= MAX(1, length / 3))
        offer(search, name, distance);
}

static void consider(Search *search, const TestCase *test)
{
    for (guint i = 0; i < search->conditions->len; i++) {
        const Filter *condition = search->conditions->pdata[i];
        if (condition->property == FILTER_CATEGORY || condition->property == FILTER_TRAIT) {
            g_auto(GStrv) traits = g_strsplit(test->traits != NULL ? test->traits : "", "\n", -1);
            for (char **trait = traits; *trait != NULL; trait++)
                compare(search, condition->value, *trait);
        } else {
            gboolean is_fixture = condition->property == FILTER_FIXTURE && test->fixture != NULL;
            compare(search, condition->value, is_fixture ? test->fixture : test->name);
        }
    }
}

/* The suite is judged already, so whatever goes wrong here is dropped. */
static void consider_listed(Search *search, SuiteRun *run)
{
    SuiteResult *judged = run->result;
    g_autoptr(SuiteResult) dropped = suite_result_new(judged->id);
    g_autoptr(Report) listing = report_new();
    run->result = run->attempt = dropped;
    if (suite_run_open(run, pool_first_slot(run->engine->pool)))
        run->planned->runner->list(&run->job, NULL, listing, NULL);
    suite_run_close(run);
    run->result = run->attempt = judged;
    for (guint i = 0; i < listing->cases->len; i++)
        consider(search, report_case(listing, i));
}

char *near_names_hint(const GPtrArray *runs)
{
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    Search search = {conditions};
    guint listed = 0;
    for (guint i = 0; i < runs->len; i++) {
        SuiteRun *run = runs->pdata[i];
        if (run->planned->filter == NULL)
            continue;
        if (conditions->len == 0)
            collect_conditions(run->planned->filter, conditions);
        if (run->planned->runner->list == NULL)
            consider(&search, &(TestCase){.name = run->result->name});
        else if (!run->is_over && conditions->len > 0 && listed++ < MOST_SUITES_LISTED)
            consider_listed(&search, run);
    }
    if (search.best[0].name == NULL)
        return NULL;
    GString *hint = g_string_new("did you mean ");
    for (guint i = 0; i < MOST_NAMES_SHOWN && search.best[i].name != NULL; i++) {
        g_string_append_printf(hint, "%s'%s'", i > 0 ? " or " : "", search.best[i].name);
        g_free(search.best[i].name);
    }
    return g_string_free(g_string_append_c(hint, '?'), FALSE);
}
