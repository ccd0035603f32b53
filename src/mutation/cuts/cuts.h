/* cuts.h: disables whole mechanisms, and finds the cases that still pass. Prints nothing.
 *
 * Call order: plan, then (from a keeper, unless only validating) carry out, then judge. */
#ifndef MUTATION_CUTS_CUTS_H
#define MUTATION_CUTS_CUTS_H

#include "drivers/check.h"
#include "mutation/cuts/map.h"
#include "mutation/lab.h"
#include "source/parse.h"

#include <glib.h>

/* Borrowed until the sweep is freed. Any pointer may be NULL. */
typedef struct {
    SettingsRequest settings;
    LabOptions lab; /* The mode, the jobs, the patience and the viewer. */
    char **cuts, **fixtures, **lanes;
    char *baseline; /* The file of known holes. */
    gboolean updates_baseline;
    gboolean only_validates;
} CutsRequest;

/* What a cut does to one file. */
typedef struct {
    const SourceFile *source;
    GArray *splices;
    guint line; /* Of its first edit. */
} CutFile;

typedef struct {
    const Cut *cut;
    GArray *files; /* CutFile */
} PlacedCut;

typedef struct {
    char *suite, *name, *short_name;
    const char *result; /* Under the cut: "passed", "skipped" or "inconclusive". */
    gboolean is_known;
} Hole;

/* One cut, asked of one fixture. */
typedef struct {
    const PlacedCut *placed;
    const CutFixture *fixture;
    gboolean is_measured; /* Every case in scope has an answer. */
    guint in_scope, caught;
    GPtrArray *holes; /* Hole *, by name. */
} Pairing;

typedef struct {
    const CutsRequest *request;
    Settings *settings;
    CutMap *map;
    GHashTable *sources; /* A path to its SourceFile. */
    GPtrArray *placed;   /* PlacedCut *: those aimed at. */
    GPtrArray *pairings; /* Pairing *, by cut. */
    struct KnownHoles *known;
    gboolean is_broken;     /* Some edit has no place, so nothing can run. */
    MutationResult *result; /* The findings, the notes and the verdict. */
    GString *baseline_failures;
} Sweep;

/* Reads the map, and places every edit. What is wrong with an edit is a finding. */
Sweep *cuts_plan(const CutsRequest *request, GError **error);
void sweep_free(Sweep *sweep); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

/* EXIT_PASSED, whatever it finds; or another code, with an error, if it could not begin. */
ExitCode cuts_carry_out(Sweep *sweep, GError **error);
/* Compares with the known holes, or updates them, and sets the verdict. Returns the exit code. */
int cuts_judge(Sweep *sweep);

/* Adds what is wrong with the project's map, if it has one. */
void cuts_check(CheckResult *check);

/* For the parts of this folder: adds a finding at a line of the map. Takes `message`. */
void sweep_report(Sweep *sweep, guint line, const char *code, Severity severity, const char *hint,
                  char *message);

#endif
