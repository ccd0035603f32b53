/* step.h: one process to run, and the evidence that it left. Plain data. */
#ifndef MODEL_STEP_H
#define MODEL_STEP_H

#include "model/report.h"
#include "model/suite.h"
#include "os/scope.h"

#include <glib.h>

typedef enum {
    REPORT_NONE,     /* None is read: the runner's `interpret` supplies the cases. */
    REPORT_OPTIONAL, /* Read if it was written. */
    REPORT_REQUIRED,
} ReportNeed;

/* The step owns all of this. Text is literal: no variable is expanded. */
typedef struct Step {
    char *label;       /* NULL, or what tells it from the suite's other steps, such as "net8.0". */
    GPtrArray *argv;   /* char *, with no NULL at the end. */
    char *shell_text;  /* NULL, or the string that `argv` hands to the shell. */
    char *cwd;         /* Absolute; NULL is the suite's working folder. */
    char **env;        /* NAME=VALUE added to the suite's environment; a bare NAME removes it. */
    gint64 timeout_us; /* 0: only the suite's limit applies. */
    /* NULL, or asked now and then while it runs: the limit that a case has passed, or else 0. */
    gint64 (*overdue)(const struct Step *step);
    /* NULL, or adds copies of the names of the cases in progress. Any thread, while it runs. */
    void (*name_running)(const struct Step *step, GPtrArray *names);
    /* If one of these is missing when its turn comes, or `argv` is empty, no process starts, and
     * the evidence is ENDING_NOT_STARTED. */
    char **required_files;

    ReportNeed report_need;
    char *report_from;         /* An absolute glob; see glob_escape(). NULL is `stdout_file`. */
    gboolean report_or_stdout; /* If `report_from` was not written, `stdout_file` is read. */
    char *report_format;       /* NULL: what the content shows. */
    char *stdout_file;         /* NULL, or where standard output is also saved, whole. */
    gboolean quiet_stdout; /* Standard output goes to `stdout_file` alone, and not to the log. */
    gboolean with_stderr;  /* `stdout_file` gets standard error too, in order. */
    char *log_file;        /* NULL, or a log that the process writes. */
    gboolean keep_output;  /* The evidence gets `output`. */
    /* NULL, or a file that the process keeps open and appends to. It is made empty before the
     * step, and is there afterwards even if a test removed it. */
    char *held_file;
    char *coverage_from; /* NULL, or an absolute glob for the coverage reports that it writes. */

    /* Among the steps of one attempt. Each array may be NULL. */
    GPtrArray *after; /* Step *, borrowed: starts once those are over. */
    GPtrArray *needs; /* Step *, borrowed: the same, but never starts if one of them failed. */
    char **locks;     /* Steps that share a name never overlap. */
    gboolean alone;

    gpointer data; /* The runner's own. */
    GDestroyNotify data_free;
} Step;

Step *step_new(void);
void step_free(Step *step); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Step, step_free)

void step_add(Step *step, const char *word, ...) G_GNUC_NULL_TERMINATED;
void step_add_printf(Step *step, const char *format, ...) G_GNUC_PRINTF(2, 3);
void step_add_all(Step *step, char *const *words); /* Accepts NULL. */
/* Puts words before the one at `place`. */
void step_insert(Step *step, guint place, const char *word, ...) G_GNUC_NULL_TERMINATED;
/* A NULL value removes the variable. */
void step_set_env(Step *step, const char *name, const char *value);
/* Takes `env`, and gives it with the step's own variables. */
char **step_apply_env(const Step *step, char **env);

typedef enum {
    ENDING_EXITED,      /* `code` is the status. */
    ENDING_SIGNALLED,   /* `code` is the signal. */
    ENDING_TIMED_OUT,   /* After `limit_us`. */
    ENDING_OVER_MEMORY, /* Far past `memory_budget`. */
    ENDING_NOT_STARTED, /* `why_not_started` says. */
    ENDING_CANCELLED,   /* By a signal to proctor. */
    ENDING_STOPPED,     /* By a guard, whose finding says why. */
    ENDING_LOST,        /* Its supervisor was killed. */
    ENDING_UNKNOWN,     /* It ran elsewhere, as for `verify`. */
} Ending;

typedef struct {
    char *label;   /* The step's. */
    char *command; /* As a person would type it. */
    Ending ending;
    int code;
    char *why_not_started;
    char *next_step; /* NULL, or better advice about that ending than the judge has. */
    gint64 duration_us;
    gint64 limit_us;
    const MemoryBudget *memory_budget; /* NULL, or the suite's. */
    OsExit usage;                      /* CPU time, memory and leftovers. */

    Report *report;          /* Never NULL. */
    guint report_count;      /* The files that it was read from. */
    gboolean report_missing; /* One was required, and this step wrote none. */
    char **stale_files;      /* NULL, or reports that matched but were there before. */
    char *log_match;         /* NULL, or the first line that matched `fail-on-log`. */
    char *log_tail;          /* NULL, or the last lines of its output. */
    gboolean output_is_cut;  /* `output` lacks its middle. */
    char *output;            /* With `keep_output`: all of it, or head and tail past the cap. */

    /* From the runner: the way it ended is no fault, or is accounted for in `report`. */
    gboolean ending_explained;
    /* From the runner: the report's defect is that the tool chose to stop, as with -x. */
    gboolean chose_to_stop;
    /* What a runner or the engine saw that has no field here. The judge gives them their weight. */
    GPtrArray *findings;
} StepEvidence;

StepEvidence *step_evidence_new(void);
void step_evidence_free(StepEvidence *evidence); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StepEvidence, step_evidence_free)

static inline gboolean step_exited_with(const StepEvidence *evidence, int status)
{
    return evidence->ending == ENDING_EXITED && evidence->code == status;
}

#endif
