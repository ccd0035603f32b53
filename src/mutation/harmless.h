/* harmless.h: an edit that changes no behaviour, and has a file built as a mutant's would be. */
#ifndef MUTATION_HARMLESS_H
#define MUTATION_HARMLESS_H

#include "model/mutant.h"

#include <glib.h>

/* `content` is the file's own bytes, or another version with the same encoding. */
GBytes *harmless_version(const MutantFile *file, GBytes *content);

#endif
