/* filter.h: the one filter language, VSTest's, as a tree that runners translate or apply. */
#ifndef MODEL_FILTER_H
#define MODEL_FILTER_H

#include "model/report.h"

#include <glib.h>

typedef enum {
    FILTER_AND,
    FILTER_OR,
    FILTER_CONDITION,
} FilterKind;

typedef enum {
    FILTER_FULL_NAME,  /* FullyQualifiedName */
    FILTER_SHORT_NAME, /* Name, DisplayName */
    FILTER_FIXTURE,    /* ClassName */
    FILTER_CATEGORY,   /* Category, TestCategory */
    FILTER_TRAIT,      /* Any other. */
} FilterProperty;

typedef struct Filter {
    FilterKind kind;
    GPtrArray *parts; /* Of AND and OR: two or more Filter *. */

    FilterProperty property;
    char *property_name; /* As it was written; NULL for a bare value. */
    gboolean contains;   /* ~ or !~, rather than = or != */
    gboolean negated;
    char *value; /* Unescaped. Letter case does not matter. */
} Filter;

#define FILTER_SPECIAL_CHARACTERS "\\()&|=!~"

/* An error's place gives the column. */
Filter *filter_parse(const char *text, GError **error);
/* A NULL property is the full name. The operator is "=", "!=", "~" or "!~". */
Filter *filter_condition(const char *property_name, const char *operator_text, const char *value);
/* Takes both sides. Either may be NULL, which gives the other. */
Filter *filter_join(FilterKind kind, Filter *left, Filter *right);
Filter *filter_copy(const Filter *filter); /* NULL gives NULL. */
Filter *filter_negate(const Filter *filter);
void filter_free(Filter *filter); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_free)

/* A NULL filter matches every case. */
gboolean filter_matches(const Filter *filter, const TestCase *test);
/* Text that parses to the same filter, with the properties spelled as they were written. */
char *filter_format(const Filter *filter);
/* Appends `value` with the grammar's special characters escaped. */
void filter_escape(GString *out, const char *value);

#endif
