/* lenient.h: keeps a compiler's warnings about a mutant from failing its build. The switches go in
 * the file itself, where they outrank the project's flags and make nothing else build again. */
#ifndef MUTATION_LENIENT_H
#define MUTATION_LENIENT_H

#include "model/mutant.h"
#include "mutation/trial.h"

#include <glib.h>

/* `content`, which is a version of `file`, with what is always safe to add. Lines keep their
 * numbers, but for one more at the top in TypeScript. */
GBytes *lenient_at_once(const MutantFile *file, GBytes *content);
guint lenient_added_lines(const MutantFile *file);
/* NULL, unless `trial` failed on a warning that another version of `content` would not. */
GBytes *lenient_after(const MutantFile *file, GBytes *content, const Trial *trial);

#endif
