/* fingerprint.h: names the content of a workspace, so that history can tell when a test gave both
 * outcomes on the same. */
#ifndef WORKSPACE_FINGERPRINT_H
#define WORKSPACE_FINGERPRINT_H

#include "workspace/survey.h"

/* Covers all that is not ignored or exempt, and reads no file. Different contents give different
 * texts; so may the same contents, once they are staged or touched. */
char *fingerprint_of(const Survey *survey);

#endif
