/* class_file.h: what a compiled class says about its tests, in any JVM language. */
#ifndef RUNNERS_JVM_CLASS_FILE_H
#define RUNNERS_JVM_CLASS_FILE_H

#include <glib.h>

/* A class or a method. Class names have dots, as in "shop.Orders$Refunds". */
typedef struct {
    char *name;
    guint flags;
    GPtrArray *annotations; /* Their class names. */
    GPtrArray *tags;        /* Of JUnit's Tag and Category, and TestNG's groups. */
} ClassMember;

enum {
    CLASS_PUBLIC = 0x1,
    CLASS_STATIC = 0x8,
    CLASS_INTERFACE = 0x200,
    CLASS_ABSTRACT = 0x400,
    CLASS_SYNTHETIC = 0x1000,
};

typedef struct {
    ClassMember self;
    GPtrArray *parents; /* The superclass, then the interfaces. */
    GArray *methods;    /* ClassMember */
    char *source_file;  /* NULL, or its name with no folder. */
} ClassFile;

/* NULL if it is no whole class file. */
ClassFile *class_file_read(const char *path);
void class_file_free(ClassFile *class);

#endif
