/* order.h: what the lab tells the process of one trial, in a file, and what that prints back. Both
 * ends are one program, so neither is a stored format. */
#ifndef MUTATION_TRIAL_ORDER_H
#define MUTATION_TRIAL_ORDER_H

#include "base/json.h"
#include "base/json_writer.h"
#include "mutation/trial.h"
#include "os/confine.h"

#include <glib.h>

#define TRIAL_PROGRAM_WORD "--serve-trial"
/* Printed once the process can take an interrupt. */
#define TRIAL_READY "\n"

/* 0 is no limit. */
typedef struct {
    gint64 cpu_us, idle_us, build_cpu_us;
    gint64 memory_bytes, build_memory_bytes;
    gint64 disk_bytes, tasks;
} TrialLimits;

typedef struct {
    TrialRequest request; /* With a selection, and with absolute paths. */
    const char *config_file;
    const char *runtime_folder; /* For a woven trial; see Loom. */
    gboolean only_probes;       /* Whether it can be confined. */
    gboolean is_session;        /* It keeps a warm host; see warden.h. */
    gboolean is_in_place;
    guint jobs;
    gint64 lock_wait_us;
    TrialLimits limits;
    OsConfinement confinement; /* With no `folders`, it is not confined. */
} TrialOrder;

gboolean order_write(const TrialOrder *order, const char *folder, GError **error);
/* All that the order points to belongs to `storage`, which must free what it holds. */
gboolean order_read(const char *folder, TrialOrder *order, GPtrArray *storage, GError **error);

/* A host's `argv`, `cwd` and `env`. */
void order_put_host(JsonWriter *json, const Step *host);
Step *order_take_host(const Json *json);

typedef enum {
    EXCESS_NONE,
    EXCESS_CPU,
    EXCESS_IDLE,
    EXCESS_MEMORY,
    EXCESS_DISK,
    EXCESS_TASKS,
    EXCESS_COUNT,
} Excess;

typedef struct {
    Excess excess; /* The limit for which it was ended. */
    gboolean was_building;
    gboolean is_unconfined; /* Nothing ran, and the run's finding says why. */
} TrialEnding;

void answer_write(GString *out, const Trial *trial, const TrialEnding *ending);
/* Fills all that the trial's own process knows. FALSE if the text is no whole answer. */
gboolean answer_read(const GString *text, Trial *trial, TrialEnding *ending);

#endif
