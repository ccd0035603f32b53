/* outputs.h: writes a judged run as files. A write that fails is always returned. */
#ifndef REPORT_OUTPUTS_H
#define REPORT_OUTPUTS_H

#include "model/result.h"

#include <glib.h>

/* Writes summary.json, junit.xml, failures.md and the pages under failed/ into `folder`, which
 * exists. It may be called again after the run was judged anew. */
gboolean outputs_write_bundle(const RunResult *run, const char *folder, GError **error);

/* `requests` holds the values of --report, FORMAT=PATH, and ends in NULL; it may itself be NULL.
 * Check them before the run. Writing makes missing folders, and tries every request. */
gboolean outputs_check_requests(char *const *requests, GError **error);
/* Removes the files of an earlier run, so that a run that is killed leaves no verdict there. */
void outputs_withdraw_requests(char *const *requests);
gboolean outputs_write_requests(const RunResult *run, char *const *requests, GError **error);

/* For a command with formats of its own, whose `names` end in NULL. Parsing gives the index of the
 * format, or -1. */
gboolean outputs_check_requests_for(const char *const *names, char *const *requests,
                                    GError **error);
int outputs_parse_request(const char *const *names, const char *request, const char **path,
                          GError **error);

#endif
