#include "workspace/git_folder.h"

#include "workspace/paths.h"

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

/* Git never rewrites all of its files, so a folder in which none is left as it was is another. */
static gboolean has_survivor(const Entry *folder, const char *folder_path)
{
    for (guint32 i = 0; i < folder->child_count; i++) {
        const Entry *entry = &folder->children[i];
        g_autofree char *path = path_join(folder_path, entry->name);
        OsFileInfo now;
        if (entry->flags & ENTRY_LEFT_ALONE || os_file_info(path, false, &now) != 0 ||
            now.kind != entry->info.kind)
            continue;
        if (entry_is_folder(entry)
                ? has_survivor(entry, path)
                : now.modified_ns == entry->info.modified_ns && now.size == entry->info.size)
            return TRUE;
    }
    return FALSE;
}

gboolean git_folder_is_same(const Entry *root, const char *path, GitFolderRole roles)
{
    g_autofree char *refs = path_join(path, "refs");
    g_autofree char *unfinished = path_join(path, GIT_FOLDER_UNFINISHED);
    return !g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !path_is_taken(unfinished) &&
           (!(roles & GIT_FOLDER_COMMON) || g_file_test(refs, G_FILE_TEST_IS_DIR)) &&
           has_survivor(root, path);
}
