/* state.h: what the parts of the lab share. Private to mutation/lab/. */
#ifndef MUTATION_LAB_STATE_H
#define MUTATION_LAB_STATE_H

#include "host/lock.h"
#include "mutation/lab.h"
#include "mutation/lab/tree.h"
#include "mutation/trial/order.h"
#include "os/scope.h"
#include "os/watch.h"
#include "workspace/survey.h"

#include <glib.h>

/* One share of the machine, or all of it, and the suites' named locks. */
typedef struct {
    char *key;
    Lock *machine, *names;
} Holding;

typedef struct {
    OsScope *scope;
    char *folder; /* For its orders. */
    Tree *tree;   /* NULL when trials are confined. */
    Holding for_sessions;
    guint sessions, sessions_ever;
} Worker;

struct Lab {
    LabOptions options;
    Bounds *bounds;
    Survey *survey; /* Of the real workspace, as it was. May be NULL. */
    guint64 fingerprint;

    char *scratch;
    OsFileLock *scratch_lock;
    OsFileLock *taint; /* Held while it works in place. */
    OsView ground;     /* Holds the baseline's layer, where no disk can. */
    char **declared_folders;
    GPtrArray *folders, *wanted_folders;
    OsConfinement confinement;
    char *kept, *room, *private_folder, *runtime_folder;
    int woven_layer; /* See OsConfinement. */

    /* The locks of all the suites, which each trial holds. */
    GPtrArray *lock_names;
    gboolean needs_machine;

    GPtrArray *workers; /* Worker * */
    guint inner_jobs;
    TrialLimits limits;
    TrialCost usual;
    Trial *reference, *failed_control;
    gboolean has_baseline;
    gboolean is_keeping; /* The trial to come is the baseline. */
    gboolean is_probing;

    GMutex lock; /* For the result, and for the next two. */
    char *obstacle;
    GPtrArray *session_scopes;
    gint interrupts, is_broken, has_lost_baseline, is_paused, trials_with_edits;
    gint64 began_us;
};

/* Any thread. Takes `error`, as a finding, and stops the lab. */
void lab_break(Lab *lab, GError *error);

gboolean lab_make_empty(const char *folder, GError **error);
gboolean lab_add_worker(Lab *lab, GError **error);
/* Release follows whatever this returns. An error breaks the lab. */
gboolean lab_hold(Lab *lab, Holding *holding);
void lab_release(Holding *holding);

typedef struct {
    const TrialRequest *request; /* With a selection, and with absolute paths. */
    const char *lock_key;
    OsScope *scope;
    const char *folder;
    gboolean is_session;
    OsWatch *watch; /* May be NULL. */
} Launch;

gboolean lab_launch(const Lab *lab, const Worker *worker, const Launch *launch, GError **error);
/* One trial, from the main thread. */
Trial *lab_try_one(Lab *lab, const char *title, const TrialRequest *request);

void lab_raise_usual(Lab *lab, const TrialCost *cost);
gint64 lab_memory_to_use(void);
guint lab_count_workers(const Lab *lab, guint most_trials, gint64 memory);
/* Sets the limits of memory and disk, and the jobs of each trial. */
void lab_share_machine(Lab *lab, guint workers, gint64 memory);
TrialLimits lab_limits_for(const Lab *lab, const TrialRequest *request);

/* Fills `folders` and `confinement`, and proves that they work. */
gboolean lab_plan_confinement(Lab *lab, GError **error);
/* After a failure: says so if the workspace has files that confined trials cannot change. */
void lab_note_foreign_files(Lab *lab);
/* Fills `declared_folders` from the settings. */
gboolean lab_read_folders(Lab *lab, GError **error);
/* The environment of a trial. */
char **lab_environment(const Lab *lab, const Worker *worker, gboolean has_edits);

#endif
