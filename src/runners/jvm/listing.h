/* listing.h: the tests of compiled classes. Neither Maven nor Gradle can list tests with their
 * tags, and their own patterns cannot express most filters. */
#ifndef RUNNERS_JVM_LISTING_H
#define RUNNERS_JVM_LISTING_H

#include "runners/job.h"

typedef struct JvmClasses JvmClasses;

JvmClasses *jvm_classes_new(void);
void jvm_classes_free(JvmClasses *classes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JvmClasses, jvm_classes_free)

/* Reads the classes below `folder`, whose sources are in `module`. Both are absolute. */
void jvm_classes_add(JvmClasses *classes, const RunnerJob *job, const char *module,
                     const char *folder);

/* Whether the build would run the outermost class `name` of that module. */
typedef gboolean (*JvmAdmits)(const char *module, const char *name, gpointer data);

/* Adds a case for each test method. A class whose framework makes up its tests as it runs, as
 * Spock and Cucumber do, is one case with no short name. `admits` may be NULL. */
void jvm_classes_list(const JvmClasses *classes, JvmAdmits admits, gpointer data, Report *cases);

#endif
