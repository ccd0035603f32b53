/* classes.h: the tests of C# and Java, which are marked methods of classes. One reader, index and
 * collector serve both; a Dialect holds what differs. */
#ifndef SOURCE_DISCOVERY_CLASSES_H
#define SOURCE_DISCOVERY_CLASSES_H

#include "source/discovery/marks.h"

typedef enum {
    IS_PUBLIC = 1 << 0,
    IS_PRIVATE = 1 << 1,
    IS_STATIC = 1 << 2,
    IS_ABSTRACT = 1 << 3, /* Or an interface. */
    IS_PARTIAL = 1 << 4,
    IS_OVERRIDE = 1 << 5,
    IS_CONSTANT = 1 << 6,
    IS_VOID = 1 << 7,
    IS_GENERIC = 1 << 8,
} Modifiers;

typedef struct Named {
    struct Named *next;
    const char *name;
    const char *value; /* A constant's expression; an import's alias, or "static". */
} Named;

typedef struct Method {
    struct Method *next;
    SourceTest place; /* With its short name. */
    Mark *marks;
    Modifiers modifiers;
    const char *signature;
    guint parameter_count;
    Named *parameters;          /* Only a constructor's. */
    const char *base_arguments; /* Likewise. */
} Method;

typedef struct Type {
    struct Type *next; /* In its file. */
    Unit *unit;
    struct Type *outer;
    const char *name;
    const char *path;     /* With dots throughout, as source spells it. */
    const char *reported; /* As the runner does. */
    Modifiers modifiers;
    Mark *marks;
    Named *bases, *constants;
    Method *methods, *constructors;

    struct Type *first_part, *next_part; /* Of a partial class; otherwise itself and NULL. */
    const struct Type **lineage;         /* See classes_lineage(). */
    gboolean has_derived;
} Type;

typedef struct {
    Type *types;
    Type top; /* The scope outside any type; its marks are the assembly's. */
    Named *imports;
    const char *project;
    const char *framework; /* The one whose name the file's text has, or NULL. */
    gboolean loaded;
    GArray *declared, *mentioned; /* Until it is loaded: hashes of names. */
} ClassFile;

typedef enum {
    MARK_TEST,
    MARK_ROWS, /* A test with data. */
    MARK_DATA, /* Data for a test, or for all of a class. */
    MARK_FIXTURE,
    MARK_CATEGORY,
    MARK_TRAIT,       /* A name and a value. */
    MARK_NAMED_TRAIT, /* A value, under the mark's own name. */
    MARK_SKIP,
    MARK_EXPLICIT,
    MARK_SUPPORT, /* Set-up and its like. */
} MarkRole;

typedef struct {
    const char *name;
    MarkRole role;
    const char *framework; /* NULL if several have it. */
    const char *skip_key;  /* The argument that skips the test. */
    const char *only_with; /* NULL, or what its arguments must hold for it to count. */
} KnownMark;

typedef enum {
    SYNTAX_NAMESPACE,
    SYNTAX_IMPORT,
    SYNTAX_TYPE,
    SYNTAX_INTERFACE,
    SYNTAX_BASES,
    SYNTAX_METHOD,
    SYNTAX_CONSTRUCTOR,
    SYNTAX_FIELD,
    SYNTAX_MARK,
    SYNTAX_ASSEMBLY_MARKS,
    SYNTAX_MODIFIERS, /* Holds marks, or words such as `public`. */
    SYNTAX_OTHER,
} SyntaxRole;

/* What the marks of a class or a method come to. */
typedef struct {
    guint roles; /* A bit for each MarkRole. */
    const char *framework;
    gboolean is_test_case;   /* The class derives from one called TestCase. */
    gboolean sees_internals; /* Its assembly lets MSTest run what is internal. */
    SourceTest *test;
    GPtrArray *categories, *traits;
} Meaning;

typedef struct {
    const Type *type; /* The class that would run it. */
    const Method *method;
    const Meaning *own, *of_class;
} Candidate;

typedef struct {
    LanguageId language;
    struct {
        const char *type;
        SyntaxRole role;
    } syntax[18];
    const char *nesting;       /* Between a class and one within it. */
    const char *mark_suffix;   /* That a mark's class has and its uses may leave out. */
    const char *markers[12];   /* A file with none of these has no test of its own. */
    const char *projects;      /* A glob for the names of project files. */
    const char *frameworks[8]; /* Pairs of a text and the framework that it shows. */
    const KnownMark *marks;    /* Ends with a NULL name. */
    /* Whether an overriding method has the marks of the one that it overrides. */
    gboolean (*inherits_marks)(const Method *method, const ClassFile *file);
    /* Whether it is written as a test. If so, sets the framework and perhaps `not_collected`. */
    gboolean (*collects)(const Candidate *candidate, SourceTest *test);
} Dialect;

static inline gboolean meaning_has(const Meaning *meaning, MarkRole role)
{
    return (meaning->roles & 1U << role) != 0;
}

void classes_find(const Dialect *dialect, const Search *search, const GPtrArray *units);

/* class_reader.c: fills the unit's ClassFile. */
void classes_read(const Dialect *dialect, Unit *unit, Outline *outline);

/* class_index.c: reads the files that bear on the tests in scope, and no others. */
typedef struct ClassIndex ClassIndex;
ClassIndex *classes_index(const Dialect *dialect, const Search *search, const GPtrArray *units);
void classes_index_free(ClassIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassIndex, classes_index_free)

/* The type that `name` means within `scope`, or NULL. */
Type *classes_look_up(ClassIndex *index, const Type *scope, const char *name);
/* The type itself, then all that it derives from in the project, then NULL. */
const Type *const *classes_lineage(ClassIndex *index, Type *type);
/* The value of an expression within `scope`; its spelling if that is not known. */
char *classes_evaluate(ClassIndex *index, const Type *scope, const char *expression);
const KnownMark *classes_known_mark(const Dialect *dialect, const char *name);

#endif
