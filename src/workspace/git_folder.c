#include "workspace/git_folder.h"

#include <string.h>

/* By how a path starts; the first row that fits decides. */
static const struct {
    const char *prefix;
    GitFolderRole role;
    GitPart part;
} parts[] = {
    {"objects", GIT_FOLDER_COMMON, GIT_PART_STORE},
    {"lfs", GIT_FOLDER_COMMON, GIT_PART_STORE},
    {"sharedindex.", GIT_FOLDER_OWN, GIT_PART_STORE},
    {"config.worktree", GIT_FOLDER_OWN, GIT_PART_STATE},
    {"config.", GIT_FOLDER_COMMON, GIT_PART_OTHER},
    {"config", GIT_FOLDER_COMMON, GIT_PART_STATE},
    {"hooks", GIT_FOLDER_COMMON, GIT_PART_STATE},
    {"info/sparse-checkout", GIT_FOLDER_OWN, GIT_PART_STATE},
    {"info/exclude", GIT_FOLDER_COMMON, GIT_PART_STATE},
    {"info/attributes", GIT_FOLDER_COMMON, GIT_PART_STATE},
    {"info/", GIT_FOLDER_OWN | GIT_FOLDER_COMMON, GIT_PART_OTHER},
    {"info", GIT_FOLDER_OWN | GIT_FOLDER_COMMON, GIT_PART_TRACE},
    {"commondir", GIT_FOLDER_OWN, GIT_PART_STATE},
    {"gitdir", GIT_FOLDER_OWN, GIT_PART_STATE},
    {"MERGE_", GIT_FOLDER_OWN, GIT_PART_STATE},
    {"BISECT_", GIT_FOLDER_OWN, GIT_PART_STATE},
    {"CHERRY_PICK_HEAD", GIT_FOLDER_OWN, GIT_PART_STATE},
    {"REVERT_HEAD", GIT_FOLDER_OWN, GIT_PART_STATE},
    {"SQUASH_MSG", GIT_FOLDER_OWN, GIT_PART_STATE},
    {"rebase-", GIT_FOLDER_OWN, GIT_PART_STATE},
    {"sequencer", GIT_FOLDER_OWN, GIT_PART_STATE},
    {"REBASE_HEAD", GIT_FOLDER_OWN, GIT_PART_TRACE},
    {"AUTO_MERGE", GIT_FOLDER_OWN, GIT_PART_TRACE},
    {"ORIG_HEAD", GIT_FOLDER_OWN, GIT_PART_TRACE},
    /* A killed git leaves these, and every later one stops at them. */
    {"index.lock", GIT_FOLDER_OWN, GIT_PART_TRACE},
    {"HEAD.lock", GIT_FOLDER_OWN, GIT_PART_TRACE},
};

gboolean git_file_is_passing(const char *path)
{
    return g_str_has_suffix(path, ".lock") || strcmp(path, "gc.pid") == 0 ||
           strcmp(path, GIT_FOLDER_UNFINISHED) == 0 || strcmp(path, "lfs/tmp") == 0 ||
           (g_str_has_prefix(path, "objects/") && (strstr(path, "/tmp_") || strstr(path, "/.tmp")));
}

GitPart git_part_of(const char *path, GitFolderRole roles)
{
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (g_str_has_prefix(path, parts[i].prefix))
            return roles & parts[i].role ? parts[i].part : GIT_PART_OTHER;
    }
    return GIT_PART_OTHER;
}
