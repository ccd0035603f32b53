/* native.h: the weaver of C and C++, and its host. */
#ifndef MUTATION_SCHEMATA_NATIVE_NATIVE_H
#define MUTATION_SCHEMATA_NATIVE_NATIVE_H

#include "mutation/schemata/weaver.h"

extern const Weaver weaver_native;

/* Weaver.host. The host is this program, started again, which runs the test program. */
gboolean native_host_plan(const Loom *loom, RunnerJob *job, const Step *planned, GPtrArray *hosts);
/* Weaver.join */
gboolean native_host_join(const RunnerJob *job, const Step *planned, Step *host);
/* Call first in main(); in a host it never returns. */
void native_host_serve_if_asked(int argc, char **argv);

#endif
