/* cargo_evidence.h: turns the transcript of one `cargo test` into cases and findings. */
#ifndef RUNNERS_RUST_CARGO_EVIDENCE_H
#define RUNNERS_RUST_CARGO_EVIDENCE_H

#include "model/step.h"

typedef struct {
    const Step *step; /* Its `data` is NULL, or the set of names that it was planned for. */
    const char *const *env;
    const GPtrArray *choice; /* The user's arguments for the test programs. */
    guint threads;           /* How many tests a program runs at once. */
} CargoRun;

void cargo_evidence_complete(const CargoRun *run, StepEvidence *evidence);
/* Only the part of that which finds a failed build. */
void cargo_evidence_note_build(const Step *step, StepEvidence *evidence);

#endif
