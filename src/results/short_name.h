/* short_name.h: a case's name without its fixture. */
#ifndef RESULTS_SHORT_NAME_H
#define RESULTS_SHORT_NAME_H

/* The end of `name` that follows `fixture` and a separator, or else all of it. */
const char *name_without_fixture(const char *name, const char *fixture);

#endif
