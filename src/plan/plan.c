#include "plan/plan.h"

#include "plan/choice.h"

static void planned_suite_free(gpointer data)
{
    PlannedSuite *planned = data;
    if (planned == NULL)
        return;
    g_strfreev(planned->paths);
    g_clear_pointer(&planned->names, g_ptr_array_unref);
    g_clear_pointer(&planned->needs, g_array_unref);
    g_free(planned);
}

static PlannedSuite *planned_suite_new(const Suite *suite, const PlanRequest *request,
                                       SuitePast *past)
{
    if (request->recall != NULL)
        request->recall(suite, past, request->recall_data);
    PlannedSuite *planned = g_new0(PlannedSuite, 1);
    planned->suite = suite;
    planned->runner = runner_find(suite->runner, NULL);
    planned->expected_us = past->duration_us;
    planned->expected_bytes = past->peak_bytes;
    return planned;
}

/* NULL if --failed leaves it out. */
static PlannedSuite *plan_chosen(const Suite *suite, const SuiteChoice *choice,
                                 const PlanRequest *request)
{
    SuitePast past = {0};
    PlannedSuite *planned = planned_suite_new(suite, request, &past);
    g_autoptr(GPtrArray) failed_names = past.failed_names;
    if (request->only_failed && !past.failed) {
        planned_suite_free(planned);
        return NULL;
    }
    if (request->only_failed && failed_names != NULL && failed_names->len > 0)
        planned->names = g_steal_pointer(&failed_names);
    planned->chosen = TRUE;
    planned->filter = request->filter;
    planned->runner_args = request->runner_args;
    if (!choice->whole) {
        g_ptr_array_add(choice->paths, NULL);
        planned->paths = (char **)g_ptr_array_steal(choice->paths, NULL);
    }
    return planned;
}

/* A suite needs those of its own year, say, and not those of every year. */
static gboolean params_agree(const Suite *one, const Suite *other)
{
    for (char **entry = one->param_env; entry != NULL && *entry != NULL; entry++) {
        g_auto(GStrv) pair = g_strsplit(*entry, "=", 2);
        const char *value = g_environ_getenv(other->param_env, pair[0]);
        if (value != NULL && !g_str_equal(value, pair[1]))
            return FALSE;
    }
    return TRUE;
}

static void index_under(GHashTable *index, const char *word, guint place)
{
    GArray *places = g_hash_table_lookup(index, word);
    if (places == NULL) {
        places = g_array_new(FALSE, FALSE, sizeof(guint));
        g_hash_table_insert(index, (gpointer)word, places);
    }
    if (places->len == 0 || g_array_index(places, guint, places->len - 1) != place)
        g_array_append_val(places, place);
}

/* From each word that `needs` may hold to the places of the suites that it names. */
static GHashTable *index_suites(const GPtrArray *suites)
{
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < suites->len; i++) {
        const Suite *suite = suites->pdata[i];
        index_under(index, suite->name, i);
        index_under(index, suite->group, i);
    }
    /* A suite's name hides a lane's. */
    g_autoptr(GHashTable) hidden = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < suites->len; i++) {
        char *lane = ((const Suite *)suites->pdata[i])->lane->name;
        if (g_hash_table_add(seen, lane) && g_hash_table_contains(index, lane))
            g_hash_table_add(hidden, lane);
        if (!g_hash_table_contains(hidden, lane))
            index_under(index, lane, i);
    }
    return index;
}

/* `planned` has one entry for each of the settings' suites, NULL where it is not in the run. */
static void add_needed(GPtrArray *planned, const Settings *settings, const PlanRequest *request)
{
    g_autoptr(GHashTable) index = NULL;
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_extend(pending, planned, NULL, NULL);
    for (guint next = 0; next < pending->len; next++) {
        PlannedSuite *needy = pending->pdata[next];
        if (needy == NULL || needy->suite->needs == NULL)
            continue;
        if (index == NULL)
            index = index_suites(settings->suites);
        needy->needs = g_array_new(FALSE, FALSE, sizeof(guint));
        for (char **word = needy->suite->needs; *word != NULL; word++) {
            const GArray *places = g_hash_table_lookup(index, *word);
            for (guint i = 0; places != NULL && i < places->len; i++) {
                guint place = g_array_index(places, guint, i);
                const Suite *suite = settings->suites->pdata[place];
                if (suite == needy->suite || !params_agree(needy->suite, suite))
                    continue;
                if (planned->pdata[place] == NULL) {
                    SuitePast past = {0};
                    planned->pdata[place] = planned_suite_new(suite, request, &past);
                    g_clear_pointer(&past.failed_names, g_ptr_array_unref);
                    g_ptr_array_add(pending, planned->pdata[place]);
                }
                g_array_append_val(needy->needs, place);
            }
        }
    }
}

static void close_gaps(Plan *plan, const GPtrArray *planned)
{
    g_autofree guint *new_places = g_new0(guint, planned->len);
    for (guint i = 0; i < planned->len; i++) {
        new_places[i] = plan->suites->len;
        if (planned->pdata[i] != NULL)
            g_ptr_array_add(plan->suites, planned->pdata[i]);
    }
    for (guint i = 0; i < plan->suites->len; i++) {
        GArray *needs = plan_suite(plan, i)->needs;
        for (guint n = 0; needs != NULL && n < needs->len; n++)
            g_array_index(needs, guint, n) = new_places[g_array_index(needs, guint, n)];
    }
    guint kept = 0;
    for (guint i = 0; i < plan->order->len; i++) {
        guint place = g_array_index(plan->order, guint, i);
        if (planned->pdata[place] != NULL)
            g_array_index(plan->order, guint, kept++) = new_places[place];
    }
    g_array_set_size(plan->order, kept);
}

static void find_whole_lanes(Plan *plan, const Settings *settings, const GPtrArray *planned,
                             char *const *words)
{
    for (guint n = 0; n < settings->lanes->len; n++) {
        Lane *lane = settings->lanes->pdata[n];
        guint members = 0;
        guint present = 0;
        for (guint i = 0; i < planned->len; i++) {
            gboolean is_member = ((const Suite *)settings->suites->pdata[i])->lane == lane;
            members += is_member;
            present += is_member && planned->pdata[i] != NULL;
        }
        /* A lane with no suites counts if it was asked for, or has a floor to meet. */
        gboolean is_asked = words != NULL && words[0] != NULL
                                ? g_strv_contains((const char *const *)words, lane->name)
                                : !lane->opt_in && lane->min_tests > 0;
        if (present == members && (members > 0 || is_asked))
            g_ptr_array_add(plan->whole_lanes, lane);
    }
}

/* Longest first, so that no long suite is left to run alone at the end. One with no past may be
 * long too. Those that take no time to speak of keep their order. */
static gint64 urgency(const PlannedSuite *planned)
{
    return planned->expected_us == 0 ? G_MAXINT64 : planned->expected_us / 100000;
}

static int compare_urgency(gconstpointer a, gconstpointer b, gpointer plan)
{
    gint64 left = urgency(plan_suite(plan, *(const guint *)a));
    gint64 right = urgency(plan_suite(plan, *(const guint *)b));
    return (left < right) - (left > right);
}

static void order_suites(Plan *plan, const PlanRequest *request)
{
    for (guint i = 0; i < plan->suites->len; i++)
        g_array_append_val(plan->order, i);
    if (request->shuffle_seed == 0) {
        if (!request->one_at_a_time)
            g_array_sort_with_data(plan->order, compare_urgency, plan);
        return;
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(request->shuffle_seed);
    guint *order = &g_array_index(plan->order, guint, 0);
    for (guint i = 1; i < plan->order->len; i++) {
        guint other = (guint)g_rand_int_range(random, 0, (gint32)i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

static gboolean has_words(char *const *words)
{
    return words != NULL && words[0] != NULL;
}

Plan *plan_new_empty(void)
{
    Plan *plan = g_new0(Plan, 1);
    plan->suites = g_ptr_array_new_with_free_func(planned_suite_free);
    plan->order = g_array_new(FALSE, FALSE, sizeof(guint));
    plan->whole_lanes = g_ptr_array_new();
    return plan;
}

PlannedSuite *plan_add(Plan *plan, const Suite *suite)
{
    PlannedSuite *planned = planned_suite_new(suite, &(PlanRequest){0}, &(SuitePast){0});
    g_array_append_val(plan->order, plan->suites->len);
    g_ptr_array_add(plan->suites, planned);
    return planned;
}

static void want_needs(const Plan *plan, guint place, gboolean *wanted)
{
    const GArray *needs = plan_suite(plan, place)->needs;
    for (guint i = 0; needs != NULL && i < needs->len; i++) {
        guint needed = g_array_index(needs, guint, i);
        if (!wanted[needed]) {
            wanted[needed] = TRUE;
            want_needs(plan, needed, wanted);
        }
    }
}

void plan_keep(Plan *plan, gboolean *wanted)
{
    for (guint i = 0; i < plan->suites->len; i++) {
        if (wanted[i])
            want_needs(plan, i, wanted);
    }
    g_autoptr(GPtrArray) planned = plan->suites;
    g_ptr_array_set_free_func(planned, NULL);
    for (guint i = 0; i < planned->len; i++) {
        if (!wanted[i])
            planned_suite_free(g_steal_pointer(&planned->pdata[i]));
    }
    plan->suites = g_ptr_array_new_with_free_func(planned_suite_free);
    close_gaps(plan, planned);
}

Plan *plan_new(const Settings *settings, const PlanRequest *request, GError **error)
{
    guint count = settings->suites->len;
    g_autofree SuiteChoice *choices = g_new0(SuiteChoice, count);
    gboolean by_path = FALSE;
    gboolean understood = choice_from_words(settings, request->words, choices, &by_path, error);
    g_autoptr(GPtrArray) planned = g_ptr_array_sized_new(count);
    for (guint i = 0; i < count; i++) {
        gboolean is_chosen = understood && (choices[i].whole || choices[i].paths != NULL);
        g_ptr_array_add(planned, is_chosen
                                     ? plan_chosen(settings->suites->pdata[i], &choices[i], request)
                                     : NULL);
        g_clear_pointer(&choices[i].paths, g_ptr_array_unref);
    }
    if (!understood)
        return NULL;
    add_needed(planned, settings, request);

    Plan *plan = plan_new_empty();
    plan->filtered = by_path || request->filter != NULL || request->only_failed ||
                     has_words(request->runner_args);
    plan->label = has_words(request->words) ? g_strjoinv("-", request->words) : g_strdup("all");
    close_gaps(plan, planned);
    find_whole_lanes(plan, settings, planned, request->words);
    order_suites(plan, request);
    return plan;
}

void plan_free(Plan *plan)
{
    if (plan == NULL)
        return;
    g_ptr_array_unref(plan->suites);
    g_array_unref(plan->order);
    g_ptr_array_unref(plan->whole_lanes);
    g_free(plan->label);
    g_free(plan);
}
