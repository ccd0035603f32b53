/* names.h: finds a user's pattern among the names in a binary, by the rules of each list. */
#ifndef ARTIFACTS_NAMES_H
#define ARTIFACTS_NAMES_H

#include "artifacts/binary.h"

/* Adds the names (borrowed) of `list` that the glob matches to `found`. NULL matches all. */
void names_find(const Binary *binary, NameList list, const char *pattern, GPtrArray *found);

#endif
