/* llvm_cov.h: LLVM's source-based coverage, which Clang and Rust share. */
#ifndef RUNNERS_LLVM_COV_H
#define RUNNERS_LLVM_COV_H

#include "runners/job.h"

#include <glib.h>

/* Where the tools are looked for. Each may be NULL or 0. */
typedef struct {
    const char *folder; /* The compiler's own. */
    guint version;      /* Of the compiler's LLVM. */
    const char *how_to_install;
} LlvmTools;

/* Has the step's programs write their profiles into `folder`. */
void llvm_cov_equip(Step *step, const char *folder);
gboolean llvm_cov_has_profiles(const char *folder);

/* The path of "llvm-cov" or "llvm-profdata". LLVM_COV and LLVM_PROFDATA prevail. */
char *llvm_cov_find_tool(const RunnerJob *job, const LlvmTools *tools, const char *name,
                         GError **error);
/* Writes LCOV for the `programs` (char *) from the profiles in `folder`. */
gboolean llvm_cov_export(RunnerJob *job, const LlvmTools *tools, const char *folder,
                         const GPtrArray *programs, const char *report, GError **error);

#endif
