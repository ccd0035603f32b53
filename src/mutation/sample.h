/* sample.h: a part of the mutants, chosen by nothing but a seed and their ids. */
#ifndef MUTATION_SAMPLE_H
#define MUTATION_SAMPLE_H

#include "model/mutant.h"

#include <glib.h>

typedef struct {
    guint size; /* 0: all. */
    guint64 seed;
} Sample;

/* From the texts of --sample and --seed, which may be NULL. */
gboolean sample_parse(const char *size, const char *seed, Sample *sample, GError **error);

/* Frees the other mutants, and says so in a note. FALSE if the sample is all of them. */
gboolean sample_keep(MutationResult *result, Sample sample);

#endif
