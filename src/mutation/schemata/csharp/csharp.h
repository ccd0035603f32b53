/* csharp.h: the weaver for C#. */
#ifndef MUTATION_SCHEMATA_CSHARP_CSHARP_H
#define MUTATION_SCHEMATA_CSHARP_CSHARP_H

#include "mutation/schemata/weaver.h"

/* Weaver.weave and Weaver.host. */
GBytes *csharp_weave(const Loom *loom, const MutantFile *file, Strand *strands, guint count);
gboolean csharp_host(const Loom *loom, RunnerJob *job, const Step *planned, GPtrArray *hosts);

#endif
