/* meson.h: Meson's rules, for what runs its tests apart from the runner. */
#ifndef RUNNERS_CPP_MESON_H
#define RUNNERS_CPP_MESON_H

#include "runners/cpp/imported.h"

/* An ImportedRule. */
CaseStatus meson_rule(const ImportedTest *test, StepEvidence *evidence, char **why);

#endif
