/* python.h: the names that Python modules and classes bind, and the rules that collect tests. */
#ifndef SOURCE_DISCOVERY_PYTHON_H
#define SOURCE_DISCOVERY_PYTHON_H

#include "source/discovery/marks.h"

typedef enum {
    BINDS_FUNCTION,
    BINDS_CLASS,
    BINDS_MODULE, /* Only a file's own, which has no name. */
    BINDS_IMPORT,
    BINDS_VALUE,
    BINDS_NOTHING, /* del */
} BindingKind;

/* One statement that gives a name a meaning. */
typedef struct Binding {
    struct Binding *next;
    struct Binding *scope;
    Unit *unit;
    BindingKind kind;
    const char *name;   /* "*" for an import of all. */
    const char *target; /* An import's dotted path, with its leading dots; a value's text. */
    Mark *marks;        /* Decorators; for a value, each item that it lists. */
    Mark *bases;
    struct Binding *members;
    GHashTable *by_name;            /* The last of `members` that has each name. */
    const struct Binding *replaces; /* The one before it with its name. */
    SourceTest place;
} Binding;

/* python_reader.c: the module of a file, which is read on the first call. */
const Binding *python_module(Unit *unit);

/* python_names.c */
/* What a dotted name in `scope` stands for once imports and aliases are followed. NULL, or an
 * import or value, if that leads outside the project. */
const Binding *python_look_up(const Binding *scope, const char *name);
const Binding *python_follow(const Binding *binding);
/* The last binding of a name in the class or module itself, or NULL. */
const Binding *python_member(const Binding *scope, const char *name);
/* A class and its bases in the project (Binding *), in the order in which Python searches them. */
GPtrArray *python_lineage(const Binding *class, gboolean *is_test_case);

/* python_rules.c: how the tests in one folder are collected and named. */
typedef struct {
    gboolean is_pytest;
    char *folder;                         /* From which names start. */
    char **files, **classes, **functions; /* Globs. */
    char **only_in, **not_in;             /* Paths and globs; either may be NULL. */
} PythonRules;

PythonRules *python_rules_for(Unit *unit);
void python_rules_free(PythonRules *rules);
gboolean python_rules_take_file(const PythonRules *rules, const Unit *unit);
/* "tests/test_a.py" or "tests.test_a". */
char *python_rules_name_file(const PythonRules *rules, const Unit *unit);

#endif
