/* maven.h: what the parts of the Maven runner share. */
#ifndef RUNNERS_JVM_MAVEN_H
#define RUNNERS_JVM_MAVEN_H

#include "runners/runner.h"

/* Whether a module's tests are Surefire's or Failsafe's to run. */
typedef enum {
    MAVEN_SUREFIRE,
    MAVEN_FAILSAFE,
} MavenPlugin;

/* Remembers the POMs that it has read. */
typedef struct MavenPoms MavenPoms;
MavenPoms *maven_poms_new(void);
void maven_poms_free(MavenPoms *poms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MavenPoms, maven_poms_free)

/* Whether the plugin's includes and excludes, in the module's POM or one above it, take `class`. */
gboolean maven_poms_admit(MavenPoms *poms, MavenPlugin plugin, const char *module,
                          const char *class);

/* Whether a value of -Dtest takes `class`, or some of its methods. */
gboolean maven_choice_admits(const char *choice, const char *class);

/* Records the errors of a build that did not get to its tests. */
void maven_explain_build(StepEvidence *evidence);
/* Adds what only the log shows: JVMs that died or hang, and goals that failed. */
void maven_read_log(const RunnerJob *job, const char *log_file, StepEvidence *evidence);

#endif
