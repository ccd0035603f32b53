/* guarding.h: calls the guards' hooks, in order. After each enter, whatever it returned, the
 * matching leave must follow. */
#ifndef ENGINE_GUARDING_H
#define ENGINE_GUARDING_H

#include "engine/state.h"

#include <glib.h>

gboolean guards_admit_run(GuardStack *stack, GuardedRun *run);
gboolean guards_enter_run(GuardStack *stack, GuardedRun *run);
void guards_leave_run(GuardStack *stack, GuardedRun *run);

gboolean guards_enter_suite(GuardStack *stack, const GuardStack *outer, GuardedSuite *suite);
void guards_leave_suite(GuardStack *stack, GuardedSuite *suite);

gboolean guards_enter_attempt(GuardStack *stack, const GuardStack *outer, GuardedAttempt *attempt);
void guards_leave_attempt(GuardStack *stack, GuardedAttempt *attempt);

gboolean guards_enter_step(GuardStack *stack, const GuardStack *outer, GuardedStep *step);
gboolean guards_watch_step(GuardStack *stack, GuardedStep *step);
void guards_leave_step(GuardStack *stack, GuardedStep *step);

#endif
