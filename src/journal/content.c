#include "journal/content.h"

#include "base/diag.h"
#include "base/state_folder.h"
#include "os/disk.h"
#include "tree/path.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <xxhash.h>

static gboolean fail(GError **error, int code, const char *verb, const char *path)
{
    diag_set_errno(error, code, "cannot %s %s", verb, path);
    return diag_next(error, code == ENOSPC ? "free some space" : "check the path and its rights");
}

char *content_digest(GBytes *content)
{
    gsize length;
    const void *bytes = g_bytes_get_data(content, &length);
    XXH128_hash_t hash = XXH3_128bits(bytes, length);
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x",
                           (guint64)hash.high64, (guint64)hash.low64);
}

gboolean content_digest_at(const char *path, char **digest, GError **error)
{
    OsFileInfo info;
    int failure = os_file_info(path, false, &info);
    if (failure != 0)
        return failure == ENOENT || failure == ENOTDIR || fail(error, failure, "look at", path);
    if (info.kind != OS_FILE_REGULAR) {
        *digest = g_strdup("");
        return TRUE;
    }
    char *bytes;
    gsize length;
    if (!g_file_get_contents(path, &bytes, &length, error))
        return diag_next(error, "check its rights");
    g_autoptr(GBytes) content = g_bytes_new_take(bytes, length);
    *digest = content_digest(content);
    return TRUE;
}

static int clone_durably(const char *from, const char *to)
{
    OsFile file;
    OsFileInfo info;
    int failure = os_file_clone(from, to);
    if (failure == 0)
        failure = os_file_open(to, &file, &info);
    return failure != 0 ? failure : os_file_close(file, true);
}

/* A second name keeps the very file, with its owner, attributes and other hard links. */
gboolean content_keep(const char *path, const char *copy, GError **error)
{
    int failure = os_file_add_name(path, copy) == 0 ? 0 : clone_durably(path, copy);
    return failure == 0 || fail(error, failure, "save a copy of", path);
}

static gboolean move_into_place(const char *path, const char *draft, int failure, GError **error)
{
    if (failure == 0 && g_rename(draft, path) != 0)
        failure = errno;
    /* Renaming a file onto another of its own names leaves both. */
    g_unlink(draft);
    return failure == 0 || fail(error, failure, "write", path);
}

static void match_owner(const char *draft)
{
    g_autofree char *folder = g_path_get_dirname(draft);
    os_file_match_owner_of(draft, folder);
}

gboolean content_replace(const char *path, const char *draft, GBytes *content, guint mode,
                         GError **error)
{
    OsFileInfo present;
    /* MUTANT_SURVIVES(unreachable): journal_write() has refused a link, so none is followed */
    gboolean is_there = os_file_info(path, false, &present) == 0;
    if (is_there)
        mode = present.mode;
    OsFile file;
    int failure = os_file_create(draft, &file);
    if (failure != 0)
        return fail(error, failure, "write", path);
    gsize length;
    const char *bytes = g_bytes_get_data(content, &length);
    failure = os_file_write_at(file, bytes, length, 0);
    int closing = os_file_close(file, false);
    failure = failure != 0 ? failure : closing;
    match_owner(draft);
    if (failure == 0 && g_chmod(draft, (int)mode) != 0)
        failure = errno;
    return move_into_place(path, draft, failure, error);
}

gboolean content_remove(const char *path, GError **error)
{
    if (g_unlink(path) == 0 || errno == ENOENT || errno == ENOTDIR)
        return TRUE;
    diag_set_errno(error, errno, "cannot remove %s", path);
    return diag_next(error, "check its rights");
}

gboolean content_put_back(const char *path, const char *draft, const char *saved, GError **error)
{
    int failure = os_file_add_name(saved, draft);
    if (failure != 0) {
        failure = clone_durably(saved, draft);
        match_owner(draft);
    }
    /* Only an owner may set the time, and the content matters more. */
    (void)os_file_set_modified(draft, g_get_real_time() * 1000);
    return move_into_place(path, draft, failure, error);
}

char *content_rescue(const char *source, const char *path, GError **error)
{
    g_autofree char *folder = state_folder_make_dated("saved", "placed", error);
    if (folder == NULL)
        return NULL;
    g_autofree char *rescued = g_build_filename(folder, path_name(path), NULL);
    OsFileInfo info;
    int failure = os_file_info(source, false, &info);
    if (failure == 0 && info.kind == OS_FILE_REGULAR)
        failure = clone_durably(source, rescued);
    else if (failure == 0 && g_rename(source, rescued) != 0)
        failure = errno;
    if (failure == 0)
        return g_steal_pointer(&rescued);
    os_remove_tree(folder);
    fail(error, failure, "save a copy of", path);
    return NULL;
}
