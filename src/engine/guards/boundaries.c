/* Holds a suite's tests to what it forbids. Its build, setup and teardown are not watched. The
 * findings belong to the suite and not to an attempt, so no retry excuses them. */
#include "engine/guard.h"

#include "base/vars.h"
#include "engine/guards/crossing.h"
#include "runners/machinery.h"
#include "tree/find.h"

#include <string.h>

enum {
    MOST_CROSSINGS = 10, /* Of each boundary. */
    MOST_NAMES = 3,
    /* Tools report from a queue, so it takes a while to hear of the test that is being held. */
    LOOK_EVERY_US = 100000,
    STEADY_LOOKS = 5,
    MOST_LOOKS = 20,
};

typedef struct {
    BoundaryRules rules;
    guint asked;  /* The forbidden boundaries, */
    guint unseen; /* and those of them that were not wholly watched. */
    const char *why_unseen;

    GMutex lock;
    GHashTable *deeds; /* The set of those that have a finding. */
    guint counts[BOUNDARY_COUNT];
    GPtrArray *findings;
} SuiteWatch;

typedef struct {
    SuiteWatch *suite;
    const GuardedStep *step;
    Border *border;
    OsWatch *watch;
    char **env;
} StepWatch;

static gboolean enter_suite(GuardedSuite *guarded, GuardState *state)
{
    const Suite *suite = guarded->planned->suite;
    if (suite->forbid == 0 || guarded->run->options->attach)
        return TRUE;
    SuiteWatch *watch = state->suite = g_new0(SuiteWatch, 1);
    g_mutex_init(&watch->lock);
    watch->deeds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    watch->findings = findings_new();
    watch->asked = suite->forbid;

    guint count = suite->allow != NULL ? g_strv_length(suite->allow) : 0;
    BoundaryRules *rules = &watch->rules;
    *rules = (BoundaryRules){.allow = g_new0(char *, count + 1),
                             .root = guarded->root,
                             .runner = guarded->planned->runner->name};
    for (guint i = 0; i < count; i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *pattern =
            vars_expand(allowance_pattern(suite->allow[i]), guarded->env, &error);
        if (pattern == NULL) {
            findings_add_error(guarded->result->findings, FINDING_NOT_STARTED, error);
            return FALSE;
        }
        guint boundaries = allowance_boundaries(suite->allow[i]);
        rules->allow[i] = allowance_new(boundaries, pattern);
        if (g_str_equal(pattern, "*"))
            watch->asked &= ~boundaries;
    }
    watch->unseen = watch->asked & machinery_blind_spots(rules->runner, &watch->why_unseen);
    rules->forbidden = watch->asked & ~watch->unseen;
    return TRUE;
}

static char *running_tests(const Step *step)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    step->name_running(step, names);
    if (names->len == 0 || names->len > MOST_NAMES)
        return NULL;
    tree_sort_paths(names);
    g_ptr_array_add(names, NULL);
    return g_strjoinv(" or ", (char **)names->pdata);
}

/* The culprit waits meanwhile, and tests beside it end. NULL unless the answer comes to rest. */
static char *find_culprit(const GuardedStep *step)
{
    g_autofree char *names = NULL;
    guint steady = 0;
    for (guint look = 0; steady < STEADY_LOOKS; look++) {
        if (step->step->name_running == NULL || look == MOST_LOOKS ||
            guard_is_interrupted(step->run))
            return NULL;
        g_usleep(LOOK_EVERY_US);
        g_autofree char *before = names;
        names = running_tests(step->step);
        steady = g_strcmp0(before, names) == 0 ? steady + 1 : 1;
    }
    return g_steal_pointer(&names);
}

static gboolean is_news(SuiteWatch *watch, const Crossing *crossing)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&watch->lock);
    return watch->counts[crossing->boundary] < MOST_CROSSINGS &&
           g_hash_table_add(watch->deeds, g_strdup(crossing->deed)) &&
           ++watch->counts[crossing->boundary] > 0;
}

static void add_finding(SuiteWatch *watch, const Crossing *crossing, const char *culprit)
{
    const char *boundary = boundary_names[crossing->boundary];
    g_autofree char *hint =
        g_strdup_printf("use a test double, move the test to another lane, or add "
                        "`allow: {%s: [\"%s\"]}`",
                        boundary, crossing->pattern);
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&watch->lock);
    findings_add(watch->findings, FINDING_BOUNDARY, hint, "%s tried to %s, and `%s` is forbidden",
                 culprit != NULL ? culprit : "a test", crossing->deed, boundary)
        ->detail = g_strdup(crossing->detail);
}

static bool judge(const OsAttempt *attempt, void *data)
{
    StepWatch *watch = data;
    Crossing *crossing = border_check(watch->border, attempt);
    if (crossing == NULL)
        return true;
    if (is_news(watch->suite, crossing)) {
        g_autofree char *culprit = find_culprit(watch->step);
        add_finding(watch->suite, crossing, culprit);
    }
    crossing_free(crossing);
    return false;
}

static OsWatchTopics topics_for(guint boundaries)
{
    static const OsWatchTopics needed[BOUNDARY_COUNT] = {
        [BOUNDARY_SPAWN] = OS_WATCH_PROCESSES,
        [BOUNDARY_NETWORK] = OS_WATCH_CONNECTIONS | OS_WATCH_PORTS, /* To know a tool's server. */
        [BOUNDARY_LISTEN] = OS_WATCH_PORTS,
        [BOUNDARY_DATABASE] = OS_WATCH_CONNECTIONS | OS_WATCH_SQLITE,
    };
    OsWatchTopics topics = 0;
    for (Boundary each = 0; each < BOUNDARY_COUNT; each++)
        topics |= (boundaries & BOUNDARY_BIT(each)) != 0 ? needed[each] : 0;
    return topics;
}

static gboolean enter_step(GuardedStep *step, GuardState *state)
{
    SuiteWatch *suite = step->purpose == STEP_TESTS ? state->suite : NULL;
    if (suite == NULL || suite->rules.forbidden == 0)
        return TRUE;
    StepWatch *watch = state->step = g_new0(StepWatch, 1);
    *watch = (StepWatch){suite, step, border_new(&suite->rules)};
    watch->env = g_strdupv((char **)step->command->env);
    for (const char *const *entry = machinery_environment; *entry != NULL; entry++) {
        g_auto(GStrv) pair = g_strsplit(*entry, "=", 2);
        watch->env = g_environ_setenv(watch->env, pair[0], pair[1], TRUE);
    }
    step->command->env = (const char *const *)watch->env;
    step->command->watch = watch->watch =
        os_watch_new(topics_for(suite->rules.forbidden), judge, watch);
    return TRUE;
}

static void leave_step(GuardedStep *step, GuardState *state)
{
    StepWatch *watch = state->step;
    if (watch == NULL)
        return;
    SuiteWatch *suite = watch->suite;
    const char *why_unseen =
        watch->watch != NULL ? os_watch_end(watch->watch) : "this system has no way to watch them";
    if (step->reaches_windows)
        why_unseen = "it starts a Windows program, which Linux cannot watch";
    Crossing *fork = border_close(watch->border);
    if (fork != NULL && is_news(suite, fork))
        add_finding(suite, fork, NULL);
    crossing_free(fork);

    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&suite->lock);
    if (why_unseen != NULL) {
        suite->unseen = suite->asked;
        suite->why_unseen = why_unseen;
    }
    step->command->env = NULL;
    g_strfreev(watch->env);
    g_free(watch);
}

static void report_unseen(const SuiteWatch *watch, GPtrArray *findings)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (Boundary each = 0; each < BOUNDARY_COUNT; each++) {
        if ((watch->unseen & BOUNDARY_BIT(each)) != 0)
            g_string_append_printf(names, "%s`%s`", names->len > 0 ? ", " : "",
                                   boundary_names[each]);
    }
    findings_add(findings, FINDING_UNMEASURED,
                 "lift that with `allow`, keep it to one system with `forbid: {linux: [...]}`, "
                 "or accept it here with `policy: {unmeasured: warn}`",
                 "it forbids %s, which could not be watched: %s", names->str, watch->why_unseen);
}

static void leave_suite(GuardedSuite *guarded, GuardState *state)
{
    SuiteWatch *watch = state->suite;
    if (watch == NULL)
        return;
    findings_absorb(guarded->result->findings, watch->findings);
    if (watch->unseen != 0 && guarded->result->command != NULL)
        report_unseen(watch, guarded->result->findings);
    g_strfreev(watch->rules.allow);
    g_hash_table_unref(watch->deeds);
    g_ptr_array_unref(watch->findings);
    g_mutex_clear(&watch->lock);
    g_free(watch);
}

const Guard guard_boundaries = {
    .enter_suite = enter_suite,
    .leave_suite = leave_suite,
    .enter_step = enter_step,
    .leave_step = leave_step,
};
