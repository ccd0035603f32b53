/* suite.h: suites and lanes as configured, after inheritance, `each` and parameters are applied.
 * Plain data that does not change during a run. Text and lists are NULL when not given. */
#ifndef MODEL_SUITE_H
#define MODEL_SUITE_H

#include "model/finding.h"
#include "os/scope.h"

#include <glib.h>

/* At most one of the two is set. Variables in `argv` are expanded when it runs. */
typedef struct {
    char *shell;
    char **argv;
} Command;

typedef struct {
    char *name;
    guint jobs; /* 0: only the run's limit applies. */
    guint min_tests;
    gboolean opt_in;
    Policy policy; /* With the top level's choices folded in. */
} Lane;

typedef struct {
    gboolean required; /* The suite has a `results` key. */
    char *format;      /* NULL: what the content shows. */
    char *from;        /* "stdout", a path or a glob; NULL is $PROCTOR_RESULTS. */
} ResultsSetting;

typedef struct {
    gboolean is_off; /* The suite stands aside under --coverage. */
    char *from;      /* NULL, or a path or a glob that takes the place of the runner's collector. */
} SuiteCoverage;

typedef struct {
    char *filter; /* The tests that need the variables; NULL is all of them. */
    char **requires_env;
} OptionalSetting;

typedef struct {
    gint64 warn_bytes, fail_bytes; /* 0: none. */
    OsMemoryFigure figure;
} MemoryBudget;

typedef enum {
    EXCLUSIVE_NOT,
    EXCLUSIVE_IN_RUN,
    EXCLUSIVE_ON_MACHINE,
} Exclusive;

/* A foreign process that spoils a suite's results. */
typedef struct {
    char *program;
    char **args;
} Conflict;

typedef enum {
    SUITE_DECLARED,     /* By name. */
    SUITE_MEMBER,       /* One match of `each`, so it may be empty. */
    SUITE_EMPTY_EACH,   /* Stands for an `each` that matched nothing. */
    SUITE_DETECTED,     /* Found with no configuration, so it may be empty. */
    SUITE_COMMAND_LINE, /* From `run -- CMD`: its words are literal, with no variables. */
} SuiteOrigin;

typedef enum {
    FILTER_BY_RUNNER,
    FILTER_BY_ENV,    /* The command applies $PROCTOR_FILTER itself. */
    FILTER_BY_SOURCE, /* proctor applies filters to the tests in source, and passes names. */
} FilterBy;

typedef struct {
    char *id;    /* Unique in a run: the name, then "[year=2024]" if several values are chosen. */
    char *name;  /* "api", or "unit/Core.Tests" for a match of `each`. */
    char *group; /* The key under `suites:`. */
    char *place; /* "proctor.yaml:12:3" */
    char *description;
    char *typed; /* What followed "proctor run", for a suite from the command line. */
    SuiteOrigin origin;
    const Lane *lane;
    /* NULL, or the parameter or variable that it lacks: an error only if the suite is to run. */
    GError *unready;

    char *params;         /* "year=2024,tool=walls": those that it uses, in the order declared. */
    char **param_choices; /* The same, one by one. */
    char **param_env;     /* The same as PARAM_YEAR=2024, with the variables that the values add. */

    /* Expanded already, and relative to the project root unless absolute. */
    char *each;
    char *path; /* The match of `each`, or the key `path`. */
    char *cwd;

    /* Variables in these are expanded when the suite runs. */
    char **env; /* NAME=VALUE, in order; a later one may use an earlier one. */
    char **args;
    char **locks;
    GArray *conflicts; /* Conflict */
    Command run, setup, teardown;
    ResultsSetting results;
    SuiteCoverage coverage;
    char *log;
    GPtrArray *artifacts; /* Artifact * */

    gint64 timeout_us;
    gint64 case_timeout_us; /* 0: none. */
    guint retries;
    guint min_tests;
    char **fail_on_log; /* Regular expressions, known to compile. */
    char **regenerates; /* Globs, relative to the project root. */
    char **inputs;      /* The same, with variables. */
    char **needs;       /* Groups or suite names, or else lanes; known, and with no cycle. */
    GArray *files;      /* Placement */
    struct MetricsSetting *metrics; /* See metric.h. */
    MemoryBudget memory;
    gboolean keep_output;
    Exclusive exclusive;
    gboolean split;
    FilterBy filter_by;
    guint forbid; /* Boundary bits; see boundary.h for both. */
    char **allow;
    char **requires_env;
    OptionalSetting optional;
    Policy policy; /* With the lane's and the top level's choices folded in. */

    char *runner;   /* NULL for a plain command. */
    char **program; /* Replaces the words that start the runner's tool. */
    char *filter;   /* Always applied; known to parse. */
    char *configuration;
    char *framework;
    char *runsettings;
    char *platform;
} Suite;

/* The variables that only a run can give a value, ending in NULL. */
extern const char *const suite_run_variables[];

/* A suite with the default settings; `id`, `name` and `group` are copies of `name`. */
Suite *suite_new(const char *name);
void suite_free(Suite *suite); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

/* Whether all of it will be skipped, for want of a variable in proctor's own environment. */
gboolean suite_lacks_variables(const Suite *suite);

/* Whether --coverage measures it: it does not stand aside, and runs the project's code. */
gboolean suite_is_for_coverage(const Suite *suite);

Lane *lane_new(const char *name);
void lane_free(Lane *lane);

void command_clear(Command *command);

static inline gboolean memory_budget_is_set(const MemoryBudget *budget)
{
    return budget->warn_bytes > 0 || budget->fail_bytes > 0;
}

static inline gboolean command_is_set(const Command *command)
{
    return command->shell != NULL || command->argv != NULL;
}

static inline gboolean suite_only_checks_artifacts(const Suite *suite)
{
    return suite->artifacts != NULL && suite->runner == NULL && !command_is_set(&suite->run);
}

#endif
