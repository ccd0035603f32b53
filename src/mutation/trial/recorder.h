/* recorder.h: inside a woven trial, turns its mutants on, and learns which counters its processes
 * come to. In the trial that lays the woven build, it also asks the weavers for hosts. */
#ifndef MUTATION_TRIAL_RECORDER_H
#define MUTATION_TRIAL_RECORDER_H

#include "engine/watcher.h"
#include "model/event.h"
#include "mutation/trial/order.h"

#include <glib.h>

typedef struct Recorder Recorder;

/* Call before any thread exists: it sets variables. NULL unless the trial is woven; the functions
 * below accept that. */
Recorder *recorder_begin(const TrialOrder *order, Trial *trial);
/* Fills the trial's `footprints`, `went_over` and `log`. */
void recorder_end(Recorder *recorder);

void recorder_follow(Recorder *recorder, const Event *event);
const StepWatcher *recorder_watcher(const Recorder *recorder);

#endif
