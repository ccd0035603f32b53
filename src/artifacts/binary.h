/* binary.h: what a .NET assembly, or a PE or ELF program or library, says about itself. */
#ifndef ARTIFACTS_BINARY_H
#define ARTIFACTS_BINARY_H

#include "artifacts/image.h"

#include <glib.h>

typedef enum {
    BINARY_ELF,
    BINARY_PE,     /* With no .NET metadata. */
    BINARY_MODULE, /* With metadata, but no manifest. */
    BINARY_ASSEMBLY,
} BinaryFormat;

typedef enum {
    NAMES_ASSEMBLIES, /* That it refers to. */
    NAMES_LIBRARIES,  /* Native ones that it imports, also by P/Invoke. */
    NAMES_NAMESPACES, /* In which it defines a type. */
    NAMES_RESOURCES,  /* Embedded ones. */
    NAMES_PACKED,     /* The entries of its .g.resources, as WPF spells them. */
    NAMES_COUNT,
} NameList;

/* Text is valid UTF-8. */
typedef struct {
    BinaryFormat format;
    char *framework;                /* ".NETCoreApp,Version=v8.0"; NULL if it does not say. */
    char *platform;                 /* "Windows7.0", likewise. */
    GHashTable *names[NAMES_COUNT]; /* Sets. */
    gsize names_size;
} Binary;

/* An error names what the file is instead, or what is wrong with it. It has no place. */
Binary *binary_read(Image *image, GError **error);
void binary_free(Binary *binary); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binary, binary_free)

/* For the readers. A NULL name is one that was out of bounds, and an empty one is passed over. */
gboolean binary_add_name(Binary *binary, NameList list, const char *name, GError **error);

#endif
