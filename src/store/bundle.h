/* bundle.h: the folder of evidence that one run leaves, and the store of them in .proctor/runs. */
#ifndef STORE_BUNDLE_H
#define STORE_BUNDLE_H

#include "model/event.h"

#include <glib.h>
#include <stdio.h>

/* What a bundle holds. bundle.c lists these too, to clear a folder that is used again. */
#define BUNDLE_EVENTS "events.jsonl"
#define BUNDLE_SUMMARY "summary.json"
#define BUNDLE_DIAGNOSTICS "diagnostics.json"
#define BUNDLE_JUNIT "junit.xml"
#define BUNDLE_DIGEST "failures.md"
#define BUNDLE_HTML "report.html"
#define BUNDLE_PAGES "failed"
#define BUNDLE_LOG "console.log"
#define BUNDLE_SUITES "suites"
#define BUNDLE_COVERAGE "coverage"
#define BUNDLE_PLAN "plan.json"
#define BUNDLE_RECEIPT "shard.json"
#define BUNDLE_SHARDS "shards"
#define BUNDLE_LOCK ".live"
#define BUNDLE_STOP ".stop"
#define BUNDLE_OUTER ".outer" /* The name of this project's run whose suite started this one. */

typedef struct Bundle Bundle;

/* Makes a fresh bundle under `root`, or at `folder` if that is not NULL, and marks it as live until
 * it is freed. A folder that holds anything but an earlier bundle is refused. With a NULL `root`
 * it is no project's run. */
Bundle *bundle_create(const char *root, const char *label, const char *folder, GError **error);
void bundle_free(Bundle *bundle); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bundle, bundle_free)

const char *bundle_folder(const Bundle *bundle); /* Absolute. */
/* Whether it is a shard's, inside that of the whole run. Only the latter is in the store. */
gboolean bundle_is_nested(const Bundle *bundle);
/* The file, in the bundle at `folder`, for the coverage of one suite. */
char *bundle_coverage_of_suite(const char *folder, const char *suite_id);

/* Appends to events.jsonl, buffered, and flushes at ticks. Output is not stored here. */
void bundle_record(Bundle *bundle, const Event *event);

/* Any thread. Appends a line with `heading`, the first `head_length` bytes of `head`, and then
 * `tail` (NULL for none) to console.log in one piece. The span leaves out the heading. */
LogSpan bundle_append_log(Bundle *bundle, const char *heading, FILE *head, gint64 head_length,
                          const GString *tail);

/* As by a test that runs `git clean -x`. */
gboolean bundle_was_removed(const Bundle *bundle);
/* Flushes, and puts back the log and the events if they were removed. Fails with the first write
 * that failed since the bundle was made. */
gboolean bundle_flush(Bundle *bundle, GError **error);

/* Whether bundle_ask_to_stop() was called since this was last asked. */
gboolean bundle_take_stop_request(Bundle *bundle);

/* Removes the oldest bundles past the limits on count and size, and never a live one. */
void bundle_prune(const char *root);

/* The folder of `run`: a bundle's name, its path, or "latest" (also NULL). */
char *bundle_find(const char *root, const char *run, GError **error);
/* The folders (char *) of the project's bundles, the latest first. */
GPtrArray *bundle_list(const char *root);
/* Its run goes on, or was killed and has processes that are still being ended. */
gboolean bundle_is_live(const char *folder);
/* Only the first of those. */
gboolean bundle_has_keeper(const char *folder);
/* By a file, which needs no process id and no right to signal. */
gboolean bundle_ask_to_stop(const char *folder, GError **error);

#endif
