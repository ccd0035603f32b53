/* rewrite.h: several changes to one source file, as the content of a trial's edit. */
#ifndef MUTATION_REWRITE_H
#define MUTATION_REWRITE_H

#include "mutation/trial.h"
#include "source/parse.h"

#include <glib.h>

typedef struct {
    SourceRange range; /* In the file's text. */
    char *text;
} Splice;

/* An array of Splice that owns their texts. */
GArray *splices_new(void);
/* Takes `text`, whose line ends become the file's. Keeps the array in order. FALSE, with nothing
 * added, if the range overlaps another. */
gboolean splices_add(GArray *splices, const SourceFile *file, SourceRange range, char *text);

/* From 1. Needs no syntax tree. */
guint rewrite_line_at(const SourceFile *file, guint32 offset);
/* The file's bytes with the splices in them, in its own encoding. */
GBytes *rewrite_apply(const SourceFile *file, const GArray *splices);
/* As lenient_at_once() and lenient_after(), for a version of `file`. */
GBytes *rewrite_lenient(const SourceFile *file, GBytes *content);
GBytes *rewrite_lenient_after(const SourceFile *file, GBytes *content, const Trial *trial);

/* An array of TrialEdit that owns their paths and contents. */
GArray *trial_edits_new(void);
/* Copies `path`, and takes `content`. */
void trial_edits_add(GArray *edits, const char *path, GBytes *content);

#endif
