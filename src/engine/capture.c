#include "engine/capture.h"

#include "base/units.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

enum {
    HEAD_BYTES = 8 << 20,
    TAIL_BYTES = 512 << 10, /* At least this much, and at most twice as much. */
    LAST_LINES = 20,
    LAST_LINES_BYTES = 8 << 10,
};

static void open_spool(Capture *capture)
{
    static gint serial;
    g_mkdir_with_parents(capture->spool_folder, 0777);
    capture->spool_path = g_strdup_printf("%s/unfinished-%d.log", capture->spool_folder,
                                          g_atomic_int_add(&serial, 1) + 1);
    capture->head = g_fopen(capture->spool_path, "w+be");
    if (capture->head == NULL)
        capture->failure = errno;
}

static void evict(Capture *capture, gsize length)
{
    if (capture->spool_path == NULL)
        open_spool(capture);
    gboolean has_room = capture->failure == 0 && capture->head_length < HEAD_BYTES;
    if (has_room && (fwrite(capture->tail->str, 1, length, capture->head) < length ||
                     fflush(capture->head) != 0))
        capture->failure = errno;
    if (has_room && capture->failure == 0)
        capture->head_length += (gint64)length;
    else
        capture->dropped += (gint64)length;
    g_string_erase(capture->tail, 0, (gssize)length);
}

void capture_add(Capture *capture, const char *bytes, gsize length)
{
    if (capture->tail == NULL)
        capture->tail = g_string_sized_new(length);
    g_string_append_len(capture->tail, bytes, (gssize)length);
    if (capture->tail->len >= (gsize)2 * TAIL_BYTES)
        evict(capture, capture->tail->len - TAIL_BYTES);
}

static void blank_nuls(char *text, gsize length)
{
    for (char *nul = text; (nul = memchr(nul, '\0', text + length - nul)) != NULL;)
        *nul = ' ';
}

char *capture_last_lines(const Capture *capture)
{
    if (capture->tail == NULL)
        return NULL;
    const char *text = capture->tail->str;
    gsize end = capture->tail->len;
    while (end > 0 && g_ascii_isspace(text[end - 1]))
        end--;
    gsize start = end;
    for (guint lines = 0; start > 0 && end - start < LAST_LINES_BYTES; start--) {
        if (text[start - 1] == '\n' && ++lines == LAST_LINES)
            break;
    }
    if (start == end)
        return NULL;
    g_autofree char *lines = g_memdup2(text + start, end - start);
    blank_nuls(lines, end - start);
    return g_utf8_make_valid(lines, (gssize)(end - start));
}

static void mark_gap(Capture *capture)
{
    if (capture->dropped == 0)
        return;
    g_autofree char *size = units_format_size(capture->dropped);
    g_autofree char *mark = g_strdup_printf("\n[proctor left out %s of output here]\n", size);
    g_string_prepend(capture->tail, mark);
    capture->dropped = 0;
}

char *capture_text(Capture *capture)
{
    GString *text = g_string_new(NULL);
    if (capture->head_length > 0 && fseek(capture->head, 0, SEEK_SET) == 0) {
        g_string_set_size(text, (gsize)capture->head_length);
        g_string_truncate(text, fread(text->str, 1, text->len, capture->head));
    }
    mark_gap(capture);
    if (capture->tail != NULL)
        g_string_append_len(text, capture->tail->str, (gssize)capture->tail->len);
    blank_nuls(text->str, text->len);
    return g_string_free(text, FALSE);
}

LogSpan capture_store(Capture *capture, Bundle *bundle, const char *heading)
{
    if (capture->tail == NULL)
        return (LogSpan){0};
    mark_gap(capture);
    return bundle_append_log(bundle, heading, capture->head, capture->head_length, capture->tail);
}

void capture_clear(Capture *capture)
{
    if (capture->head != NULL) {
        (void)fclose(capture->head);
        g_unlink(capture->spool_path);
    }
    g_free(capture->spool_path);
    if (capture->tail != NULL)
        g_string_free(capture->tail, TRUE);
    *capture = (Capture){0};
}
