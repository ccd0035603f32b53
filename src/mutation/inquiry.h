/* inquiry.h: what each of some cases does under some edits. `cuts` and `red` are built on it.
 *
 * A crash or a hang hides the cases after it, so those are asked again until each has an answer. A
 * failure counts only if the case passes, in the same company, on the unchanged code. */
#ifndef MUTATION_INQUIRY_H
#define MUTATION_INQUIRY_H

#include "model/filter.h"
#include "mutation/lab.h"

#include <glib.h>

typedef enum {
    ANSWER_UNMEASURED,
    ANSWER_ABSENT, /* The run was sound, and had no such case. */
    ANSWER_NOT_BUILT,
    ANSWER_NOT_LOADED, /* An error outside any case kept it from running. */
    ANSWER_PASSED,
    ANSWER_SKIPPED,
    ANSWER_INCONCLUSIVE,
    ANSWER_FAILED, /* Also by a crash or a hang. */
} Answer;

/* A case that passed at baseline. The pointers are borrowed; the first two from the inquiry. */
typedef struct {
    const SuiteResult *suite;
    const TestCase *test;
    const Filter *group; /* Selects it, with those that it is usually run with. May be NULL. */
    gpointer owner;      /* The caller's. */
    Answer answer;
    char *reason; /* NULL, or one line. */
} Asked;

void asked_free(gpointer asked);

/* Borrowed until the inquiry is closed. */
typedef struct {
    LabOptions lab;         /* Without a filter. */
    const Filter *filter;   /* Of the baseline; NULL runs the suites whole. */
    const GArray *harmless; /* TrialEdit; see lab_baseline(). */
    guint most_trials;
    const char *hint_if_empty;
} InquiryOptions;

typedef struct Inquiry Inquiry;

/* Opens the lab and takes the baseline. NULL with `*code` and an error if the lab cannot open. */
Inquiry *inquiry_open(const InquiryOptions *options, ExitCode *code, GError **error);
/* NULL if the baseline does not stand; the lab's result then has the finding. Its cases have short
 * names, and no traits. */
const RunResult *inquiry_baseline(const Inquiry *inquiry);
/* Appends what failed in a baseline that does not stand, as `run` would show it. */
void inquiry_explain(const Inquiry *inquiry, GString *out);
/* As lab_each(). */
gboolean inquiry_each(Inquiry *inquiry, const LabBatch *batch);

/* Only from a batch's `work`. Answers each of `cases` (Asked *) under `edits` (TrialEdit), and
 * returns the trials that it took, of which there is at least one. */
GPtrArray *inquiry_ask(Inquiry *inquiry, guint worker, const GArray *edits, const GPtrArray *cases);

/* Whether the answers stand: see lab_close(). */
gboolean inquiry_close(Inquiry *inquiry);

/* Sets the verdict from the findings, the signal, and `least`. */
void inquiry_judge(MutationResult *result, Severity least);

#endif
