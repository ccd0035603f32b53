#include "shards/evidence.h"

#include "base/diag.h"
#include "os/disk.h"
#include "tree/path.h"

#include <errno.h>
#include <glib/gstdio.h>

typedef struct {
    const char *from, *to;
    int failure;
} Copying;

static int copy_folder(const char *from, const char *to);

/* Evidence is never rewritten, so a second name for the file serves where one can be made. */
static int copy_file(const char *from, const char *folder, const char *to)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return errno;
    return os_file_add_name(from, to) == 0 ? 0 : os_file_clone(from, to);
}

/* A link in a bundle from elsewhere could lead to any file here, so links stay behind. */
static bool copy_entry(const char *name, OsFileKind kind, void *data)
{
    Copying *copying = data;
    g_autofree char *from = g_build_filename(copying->from, name, NULL);
    g_autofree char *to = g_build_filename(copying->to, name, NULL);
    if (kind == OS_FILE_FOLDER)
        copying->failure = copy_folder(from, to);
    else if (kind == OS_FILE_REGULAR)
        copying->failure = copy_file(from, copying->to, to);
    /* A test may leave a file that nobody can read. */
    if (copying->failure == EACCES)
        copying->failure = 0;
    return copying->failure == 0;
}

static int copy_folder(const char *from, const char *to)
{
    Copying copying = {from, to};
    int failure = os_folder_list(from, copy_entry, &copying);
    return copying.failure != 0 ? copying.failure : failure;
}

static gboolean is_a(OsFileKind kind, const char *path, OsFileInfo *info)
{
    return os_file_info(path, false, info) == 0 && info->kind == kind;
}

static void append_log(const ShardBundle *shard, Bundle *bundle)
{
    g_autofree char *path = g_build_filename(shard->folder, BUNDLE_LOG, NULL);
    OsFileInfo info;
    FILE *log = is_a(OS_FILE_REGULAR, path, &info) && info.size > 0 ? g_fopen(path, "rb") : NULL;
    LogSpan whole = {0};
    if (log != NULL) {
        g_autofree char *heading = g_strdup_printf("#### shard %u/%u", shard->receipt->shard.number,
                                                   shard->receipt->shard.count);
        whole = bundle_append_log(bundle, heading, log, info.size, NULL);
        (void)fclose(log);
    }
    const GPtrArray *suites = shard->stored->run->suites;
    for (guint i = 0; i < suites->len; i++) {
        GArray *spans = ((SuiteResult *)suites->pdata[i])->log;
        for (guint n = spans->len; n-- > 0;) {
            LogSpan *span = &g_array_index(spans, LogSpan, n);
            if (span->offset + span->length > whole.length)
                g_array_remove_index(spans, n);
            else
                span->offset += whole.offset;
        }
    }
}

gboolean evidence_gather(const RollCall *call, Bundle *bundle, GError **error)
{
    int failure = 0;
    for (guint number = 1; number <= call->manifest->shard_count; number++) {
        const ShardBundle *shard = call->shards[number];
        if (shard == NULL)
            continue;
        append_log(shard, bundle);
        g_autofree char *from = g_build_filename(shard->folder, BUNDLE_SUITES, NULL);
        g_autofree char *to = g_strdup_printf("%s/" BUNDLE_SHARDS "/%u/" BUNDLE_SUITES,
                                              bundle_folder(bundle), number);
        OsFileInfo info;
        if (failure == 0 && path_below(bundle_folder(bundle), from) == NULL &&
            is_a(OS_FILE_FOLDER, from, &info))
            failure = copy_folder(from, to);
    }
    if (failure == 0)
        return TRUE;
    diag_set_errno(error, failure, "cannot copy the shards' files to %s", bundle_folder(bundle));
    return diag_next(error, "make room there, or choose another folder with --bundle");
}
