/* wsl_spelling.h: what crosses between a suite and its Windows programs under WSL, in the spelling
 * of the side that reads it. */
#ifndef ENGINE_WSL_SPELLING_H
#define ENGINE_WSL_SPELLING_H

#include "engine/guard.h"

#include <glib.h>

/* Whether the suite's `run` or `program` plainly starts a Windows program. FALSE outside WSL. */
gboolean wsl_suite_starts_windows(const GuardedSuite *suite);

/* The step's environment with the mark, and with a WSLENV that hands the suite's variables on. */
char **wsl_environment(const GuardedStep *step, const char *mark);
/* The words of a Windows program, with their paths translated. */
char **wsl_arguments(const char *const *argv, GError **error);
/* NULL unless `text`, which `argv` hands to the shell, is one command. Otherwise the words that let
 * the shell expand it as usual, and have this program translate the result. */
char **wsl_arguments_for_shell(const char *const *argv, const char *text);
/* Call early in main(). When started by those words, it never returns. */
void wsl_translate_if_asked(int argc, char **argv);

/* Gives the Linux spelling to the places of a report that a Windows program wrote. */
void wsl_respell_report(Report *report, const char *root);

#endif
