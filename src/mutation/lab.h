/* lab.h: runs trials, several at once, where they can do no harm.
 *
 * Call order, from a keeper's main thread: open, baseline, any number of lab_each() whose work
 * calls lab_try(), close. Every trial starts from what the baseline built, and never from what
 * another trial wrote. */
#ifndef MUTATION_LAB_H
#define MUTATION_LAB_H

#include "config/settings.h"
#include "model/mutant.h"
#include "mutation/trial.h"

#include <glib.h>

typedef enum {
    LAB_CONFINED,   /* In private views, with all else read-only. */
    LAB_UNCONFINED, /* In a copy of the workspace for each worker. */
    LAB_IN_PLACE,   /* In the real tree, through the journal, one at a time. */
} LabMode;

/* Hears one line that says how far the work has come, about ten times a second, and NULL when
 * lab_each() is over. */
typedef struct {
    void (*show)(const char *line, gpointer data);
    gpointer data;
} LabViewer;

typedef struct Lab Lab;

/* May take the place of the baseline's second run, with trials from lab_lay(). Says whether one of
 * them, which edited the same files, agreed with the baseline. If not, it is asked again with
 * `is_sound`, once the second run has shown that the project is not at fault. */
typedef struct {
    gboolean (*run)(Lab *lab, gboolean is_sound, gpointer data);
    gpointer data;
} LabStandIn;

/* Borrowed until the lab is closed. */
typedef struct {
    const Settings *settings; /* After settings_detect_all(), unless it declares its suites. */
    TrialSelection selection; /* Of the baseline. */
    LabMode mode;
    guint jobs; /* 0: as many as the processors, the memory and the tests allow. */
    gint64 lock_wait_us;
    LabViewer viewer;
    LabStandIn stand_in;
    MutationResult *result; /* Gets the lab's findings and notes, and its `signal`. */
} LabOptions;

/* An error that sets `*is_refusal` is the machine's fault; any other is bad input. */
Lab *lab_open(const LabOptions *options, gboolean *is_refusal, GError **error);

/* Builds and tests the project, and then again with `harmless`: edits that change no behaviour, to
 * the files that trials will edit. Both must pass, with the same results. Otherwise gives FALSE and
 * adds the finding, unless it was interrupted. `most_trials` is a bound on useful workers. */
gboolean lab_baseline(Lab *lab, const TrialEdit *harmless, guint count, guint most_trials);
/* The baseline, or the trial that kept it from standing. NULL before it. */
const Trial *lab_reference(const Lab *lab);

/* Only from a stand-in, in a confined lab. Runs a trial that `lays`, in the place of any earlier
 * one. Unless it agrees with the baseline, `*disagreement` says how. */
Trial *lab_lay(Lab *lab, const char *title, const TrialRequest *request, char **disagreement);
/* In a confined lab: a folder outside the workspace that trials see, and can write in. */
const char *lab_runtime_folder(const Lab *lab);

typedef struct LabBatch {
    const char *title; /* "mutants" */
    guint count;
    /* On several threads, with the items in order. */
    void (*work)(Lab *lab, guint worker, guint item, gpointer data);
    /* NULL, or appends to the progress line. On the calling thread. */
    void (*tally)(GString *line, gpointer data);
    gpointer data;
    /* NULL, or called on each thread after its last item. */
    void (*finish)(Lab *lab, guint worker, gpointer data);
    /* NULL, or more items, which follow with no wait for the last of these. */
    const struct LabBatch *then;
} LabBatch;

/* FALSE once the lab is interrupted or broken; then some items were left out. */
gboolean lab_each(Lab *lab, const LabBatch *batch);
/* Only from `work`. Never NULL. */
Trial *lab_try(Lab *lab, guint worker, const TrialRequest *request);
/* Any thread. Adds to the result's notes, unless it has those words. */
G_GNUC_PRINTF(2, 3) void lab_note(Lab *lab, const char *format, ...);
/* Any thread. What trials gave since this became true means nothing. */
gboolean lab_is_stopped(const Lab *lab);
/* Whether a trial that takes `cpu_us` more would be allowed much more than one with `before_us`. */
gboolean lab_would_allow_more(const Lab *lab, gint64 before_us, gint64 cpu_us);

/* Once the baseline stands: what a mutant's tests may take, and what the baseline's took. */
gint64 lab_cpu_limit(const Lab *lab);
const TrialCost *lab_usual(const Lab *lab);
guint lab_worker_count(const Lab *lab);

/* Whether trials are shut in altogether, so that none can break what the next one needs. */
gboolean lab_is_sealed(const Lab *lab);
/* Only from `work`. Whether the unchanged project still gives the baseline's results. If not, the
 * lab stops, with a finding. */
gboolean lab_check(Lab *lab, guint worker);

/* Whether `path` is in one of the folders that the lab made for this run. */
gboolean lab_owns(const Lab *lab, const char *path);

/* Names the content of the workspace as it was when the lab opened. */
guint64 lab_fingerprint(const Lab *lab);

typedef enum {
    LAB_HELD_STILL,
    LAB_SOURCE_CHANGED, /* Someone edited it during the trials. */
    LAB_LOST_BASELINE,  /* Trials since the last one that passed may have failed for that. */
} LabEnding;

/* Checks that the workspace, and all else that the trials relied on, held still; otherwise adds a
 * finding. Accepts NULL. */
LabEnding lab_close(Lab *lab);

#endif
