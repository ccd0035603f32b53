#include "tree/fork_point.h"

#include "base/diag.h"
#include "tree/git.h"

static const char *const target_variables[] = {"GITHUB_BASE_REF",
                                               "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"};
static const char *const usual_bases[] = {"origin/HEAD", "origin/main", "origin/master",
                                          "main",        "master",      "trunk"};

/* The short name of the branch that `name` stands for, or NULL. */
static char *find_branch(const char *folder, const char *name)
{
    return git_line(folder, GIT_ARGS("rev-parse", "--verify", "--quiet", "--abbrev-ref", name),
                    NULL);
}

char *fork_default_base(const char *folder, GError **error)
{
    char *found = NULL;
    for (gsize i = 0; found == NULL && i < G_N_ELEMENTS(target_variables); i++) {
        const char *target = g_getenv(target_variables[i]);
        g_autofree char *remote = g_strconcat("origin/", target, NULL);
        if (target != NULL && *target != '\0')
            found = find_branch(folder, remote);
    }
    for (gsize i = 0; found == NULL && i < G_N_ELEMENTS(usual_bases); i++)
        found = find_branch(folder, usual_bases[i]);
    if (found == NULL) {
        diag_set(error, "git has no main or master branch to compare with");
        diag_at(error, "%s", folder);
        diag_next(error, "name a branch or commit with --base");
    }
    return found;
}

char *fork_point(const char *folder, const char *base, GError **error)
{
    char *fork = git_line(folder, GIT_ARGS("merge-base", "--", base, "HEAD"), NULL);
    if (fork == NULL) {
        diag_set(error, "git finds no commit that '%s' and HEAD have in common", base);
        diag_at(error, "--base");
        diag_next(error, "check the name; a shallow clone needs: git fetch --unshallow");
    }
    return fork;
}
