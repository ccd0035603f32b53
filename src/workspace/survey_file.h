/* survey_file.h: a survey that was taken to restore, as a file. docs/internals.md outlines the
 * format.
 */
#ifndef WORKSPACE_SURVEY_FILE_H
#define WORKSPACE_SURVEY_FILE_H

#include "workspace/survey.h"

/* The file appears whole and on the disk, or not at all. */
gboolean survey_save(const Survey *survey, const char *path, GError **error);
/* A file that is damaged, or of a later version, is an error. */
Survey *survey_load(const char *path, GError **error);

#endif
