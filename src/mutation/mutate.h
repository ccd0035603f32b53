/* mutate.h: from what the user asked for to judged mutants. Prints nothing. */
#ifndef MUTATION_MUTATE_H
#define MUTATION_MUTATE_H

#include "model/mutant.h"
#include "model/shard.h"
#include "mutation/lab.h"
#include "mutation/sample.h"
#include "source/sites/sites.h"

#include <glib.h>

/* Borrowed. */
typedef struct {
    SettingsRequest settings;
    SitesRequest sites; /* The settings add the root and the globs. */
    char **lanes;       /* NULL: those of the settings. */
    Sample sample;
    Shard shard;         /* Of the sample. */
    MutantEngine engine; /* None: schemata, where it applies. */
    gboolean by_test;
    gboolean is_fresh;      /* It resumes and reuses nothing. */
    const char *out_folder; /* NULL: in .proctor. */
    LabOptions lab;         /* Its mode, jobs, patience and viewer. */
} MutateRequest;

typedef struct {
    const MutateRequest *request;
    Settings *settings;
    MutationResult *result;
    gboolean is_part;        /* A sample or a shard: the scope has other mutants. */
    gboolean is_empty_shard; /* Other shards have all the mutants. */
    char *baseline_failures; /* NULL, or what failed before any mutant, as `run` shows it. */
} Mutation;

/* Finds the mutants, and runs nothing. An error is bad input. */
Mutation *mutate_plan(const MutateRequest *request, GError **error);
void mutation_free(Mutation *mutation); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mutation, mutation_free)

/* Call in a keeper. Gives EXIT_PASSED once the result has its verdict and its reports; otherwise
 * the exit code for the error. */
ExitCode mutate_carry_out(Mutation *mutation, GError **error);

#endif
