#include "report/outputs.h"

#include "base/diag.h"
#include "os/file.h"
#include "report/formats.h"
#include "store/bundle.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

typedef struct {
    const char *name;
    FormatWriter write;
} Format;

/* What --report can ask for. */
static const char *const format_names[] = {"junit", "ctrf", "markdown", "html", NULL};
static const FormatWriter format_writers[] = {junit_xml_write, ctrf_json_write,
                                              markdown_write_summary, html_write};

/* What every bundle gets, besides the summary. */
static const Format bundle_files[] = {
    {BUNDLE_JUNIT, junit_xml_write},
    {BUNDLE_DIAGNOSTICS, diagnostics_json_write},
    {BUNDLE_DIGEST, markdown_write_digest},
    {BUNDLE_HTML, html_write},
};

static gboolean write_document(OutFile *file, FormatWriter write, const RunResult *run,
                               GError **error)
{
    write(file, run);
    return out_file_close(file, error);
}

static gboolean write_pages(const RunResult *run, const char *folder, GError **error)
{
    g_autoptr(GArray) failures = failures_collect(run);
    if (failures->len == 0)
        return TRUE;
    g_autofree char *pages = g_build_filename(folder, BUNDLE_PAGES, NULL);
    if (g_mkdir(pages, 0777) != 0 && errno != EEXIST)
        return diag_set_errno(error, errno, "cannot make the folder %s", pages);
    for (guint i = 0; i < failures->len; i++) {
        const Failure *failure = &g_array_index(failures, Failure, i);
        g_autofree char *page = failure_page(failure);
        if (page == NULL)
            break;
        g_autofree char *path = g_build_filename(folder, page, NULL);
        OutFile *file = out_file_open(path);
        markdown_write_page(file, failure);
        if (!out_file_close(file, error))
            return FALSE;
    }
    return TRUE;
}

gboolean outputs_write_bundle(const RunResult *run, const char *folder, GError **error)
{
    gboolean whole = write_pages(run, folder, error);
    for (gsize i = 0; i < G_N_ELEMENTS(bundle_files); i++) {
        g_autofree char *path = g_build_filename(folder, bundle_files[i].name, NULL);
        whole &=
            write_document(out_file_open(path), bundle_files[i].write, run, whole ? error : NULL);
    }

    /* The summary comes last, and never claims a pass for a bundle that is not whole. */
    g_autofree char *summary = g_build_filename(folder, BUNDLE_SUMMARY, NULL);
    (void)g_remove(summary);
    if (whole || run->verdict != VERDICT_PASSED)
        whole &= write_document(out_file_replace(summary), summary_json_write, run,
                                whole ? error : NULL);
    return whole;
}

int outputs_parse_request(const char *const *names, const char *request, const char **path,
                          GError **error)
{
    const char *equals = strchr(request, '=');
    if (equals == NULL || equals[1] == '\0') {
        diag_set(error, "the report '%s' is not of the form FORMAT=PATH", request);
        diag_next(error, "write it like this: --report %s=results.xml", names[0]);
        return -1;
    }
    *path = equals + 1;
    g_autofree char *name = g_strndup(request, (gsize)(equals - request));
    for (int i = 0; names[i] != NULL; i++) {
        if (g_ascii_strcasecmp(names[i], name) == 0)
            return i;
    }
    diag_set(error, "unknown report format '%s'", name);
    diag_suggest(error, name, names);
    return -1;
}

static gboolean check_path(const char *path, GError **error)
{
    OsFileInfo info;
    int failure = os_file_info(path, true, &info);
    if ((failure == 0 && info.kind == OS_FILE_FOLDER) || g_str_has_suffix(path, "/"))
        failure = EISDIR;
    if (failure == 0 || failure == ENOENT)
        return TRUE;
    diag_set_errno(error, failure, "cannot write a report to %s", path);
    return diag_next(error, "give --report the path of a file");
}

void outputs_withdraw_requests(char *const *requests)
{
    for (; requests != NULL && *requests != NULL; requests++) {
        const char *path = strchr(*requests, '=') + 1;
        OsFileInfo info;
        if (os_file_info(path, false, &info) == 0 && info.kind == OS_FILE_REGULAR)
            (void)g_remove(path);
    }
}

gboolean outputs_check_requests(char *const *requests, GError **error)
{
    return outputs_check_requests_for(format_names, requests, error);
}

gboolean outputs_check_requests_for(const char *const *names, char *const *requests, GError **error)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; requests != NULL && *requests != NULL; requests++) {
        const char *path;
        if (outputs_parse_request(names, *requests, &path, error) < 0 || !check_path(path, error))
            return FALSE;
        if (!g_hash_table_add(taken, g_canonicalize_filename(path, NULL))) {
            diag_set(error, "two reports would be written to %s", path);
            return diag_next(error, "give each --report a path of its own");
        }
    }
    return TRUE;
}

static gboolean write_request(const RunResult *run, const char *request, GError **error)
{
    const char *path;
    int format = outputs_parse_request(format_names, request, &path, error);
    if (format < 0)
        return FALSE;
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return diag_set_errno(error, errno, "cannot make the folder %s", folder);
    /* In place, so that a failed write cannot leave an earlier run's report standing. */
    return write_document(out_file_open(path), format_writers[format], run, error);
}

gboolean outputs_write_requests(const RunResult *run, char *const *requests, GError **error)
{
    gboolean whole = TRUE;
    for (; requests != NULL && *requests != NULL; requests++)
        whole &= write_request(run, *requests, whole ? error : NULL);
    return whole;
}
