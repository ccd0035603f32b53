/* detect_unknown.h: projects with tests for which proctor has no runner, so that none is passed
 * over in silence. */
#ifndef CONFIG_DETECT_UNKNOWN_H
#define CONFIG_DETECT_UNKNOWN_H

#include <glib.h>

/* "ruby/Gemfile, php/composer.json": each such project's manifest among the sorted `files`, unless
 * a plain command among `suites` may run it. NULL if there is none. */
char *detect_unknown_projects(const char *root, const GPtrArray *files, const GPtrArray *suites);

#endif
