/* A ticket's file is named NUMBER-RANDOM.KIND. Its first line is the request, and a second line
 * says when it was granted. */
#include "host/ticket.h"

#include "base/diag.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/state_folder.h"
#include "tree/find.h"

#include <errno.h>
#include <string.h>

enum {
    SCHEMA = 1,
    NUMBER_DIGITS = 18,
    LONGEST_TICKET = 64 * 1024,
    MOST_TRIES = 1000,
};

static const char *const suffixes[] = {
    [TICKET_RUN] = ".run", [TICKET_MACHINE] = ".machine", [TICKET_NAMES] = ".names"};
static const char DRAFT_SUFFIX[] = ".draft";

void ticket_free(Ticket *ticket)
{
    if (ticket == NULL)
        return;
    g_free(ticket->file);
    g_strfreev(ticket->names);
    g_free(ticket->key);
    g_strfreev(ticket->outer);
    g_free(ticket->user);
    g_free(ticket->root);
    g_free(ticket->run);
    g_free(ticket->suite);
    g_free(ticket);
}

static gboolean is_moved(void)
{
    const char *home = g_getenv("PROCTOR_HOME");
    return home != NULL && *home != '\0';
}

static char *folder_path(void)
{
    return is_moved() ? state_folder_path("locks") : g_strdup(os_board_default_path());
}

static gboolean tickets_fail(int code, GError **error)
{
    g_autofree char *path = folder_path();
    diag_set_errno(error, code, "cannot use the lock folder");
    diag_at(error, "%s", path);
    if (code == ENOSPC)
        return diag_next(error, "free some space on its disk");
    return diag_next(error, "make it a folder, not a link, that every user can write; or set "
                            "PROCTOR_HOME alike for all runs that compete");
}

OsBoard *tickets_open_folder(gboolean create, GError **error)
{
    g_autofree char *path = folder_path();
    OsBoard *board = NULL;
    int code = os_board_open(path, create, &board);
    if (code == ENOENT && create && is_moved()) {
        g_free(state_folder_make(NULL, NULL));
        code = os_board_open(path, create, &board);
    }
    if (code != 0 && (create || code != ENOENT))
        tickets_fail(code, error);
    return board;
}

static gboolean kind_of(const char *file, TicketKind *kind)
{
    for (*kind = 0; *kind < G_N_ELEMENTS(suffixes); ++*kind) {
        if (g_str_has_suffix(file, suffixes[*kind]))
            return TRUE;
    }
    return FALSE;
}

static char *text_of(const Json *json, const char *key)
{
    const char *text = json_text(json, key);
    return g_strdup(text != NULL ? text : "");
}

static Ticket *parse(const char *file, TicketKind kind, const char *text)
{
    gsize first_length = strcspn(text, "\n");
    const char *rest = text + first_length + (text[first_length] != '\0');
    g_autoptr(Json) request = json_read_line(text, first_length);
    g_autoptr(Json) grant = json_read_line(rest, strlen(rest));
    Ticket *ticket = g_new(Ticket, 1);
    *ticket = (Ticket){
        .file = g_strdup(file),
        .kind = kind,
        .names = json_texts(request, "names"),
        .key = text_of(request, "key"),
        .outer = json_texts(request, "outer"),
        .user = text_of(request, "user"),
        .root = text_of(request, "root"),
        .run = text_of(request, "run"),
        .suite = text_of(request, "suite"),
        .pid = json_integer(request, "pid", 0),
        .since_us = json_integer(grant != NULL ? grant : request, "since_us", 0),
        .is_granted = grant != NULL,
    };
    return ticket;
}

static bool collect(const char *name, OsFileKind kind, void *files)
{
    if (kind == OS_FILE_REGULAR && strspn(name, G_CSET_DIGITS) == NUMBER_DIGITS)
        g_ptr_array_add(files, g_strdup(name));
    return true;
}

static gboolean holds_kind(const GPtrArray *files, TicketKind kind)
{
    for (guint i = 0; i < files->len; i++) {
        if (g_str_has_suffix(files->pdata[i], suffixes[kind]))
            return TRUE;
    }
    return FALSE;
}

GPtrArray *tickets_read(OsBoard *board, const Ticket *rival_of, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    int code = os_board_list(board, collect, files);
    if (code != 0) {
        tickets_fail(code, error);
        return NULL;
    }
    /* The usual run parses nothing, but still takes down what killed runs have left. */
    gboolean has_no_rival =
        rival_of != NULL && rival_of->kind == TICKET_RUN && !holds_kind(files, TICKET_MACHINE);
    tree_sort_paths(files);
    GPtrArray *tickets = g_ptr_array_new_with_free_func((GDestroyNotify)ticket_free);
    g_autofree char *text = g_malloc(LONGEST_TICKET);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        TicketKind kind;
        gboolean is_ticket = kind_of(file, &kind);
        if ((is_ticket || g_str_has_suffix(file, DRAFT_SUFFIX)) &&
            os_board_read(board, file, text, has_no_rival ? 0 : LONGEST_TICKET) && is_ticket &&
            !has_no_rival)
            g_ptr_array_add(tickets, parse(file, kind, text));
    }
    return tickets;
}

static void put_list(JsonWriter *json, const char *key, char *const *texts)
{
    json_open_array(json, key);
    for (; *texts != NULL; texts++)
        json_put_text(json, NULL, *texts);
    json_close(json);
}

static GString *format_request(const Ticket *ticket)
{
    JsonWriter json = {.out = g_string_new(NULL)};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", SCHEMA);
    put_list(&json, "names", ticket->names);
    json_put_text(&json, "key", ticket->key);
    put_list(&json, "outer", ticket->outer);
    json_put_text(&json, "user", ticket->user);
    json_put_text(&json, "root", ticket->root);
    json_put_text(&json, "run", ticket->run);
    json_put_text(&json, "suite", ticket->suite);
    json_put_int(&json, "pid", ticket->pid);
    json_put_int(&json, "since_us", ticket->since_us);
    json_close(&json);
    return json.out;
}

static char *file_name(gint64 number, const char *suffix)
{
    return g_strdup_printf("%0*" G_GINT64_FORMAT "-%08x%08x%s", NUMBER_DIGITS, number,
                           g_random_int(), g_random_int(), suffix);
}

static int post_as(OsBoard *board, const char *request, const char *file, OsNotice **notice)
{
    g_autofree char *draft = file_name(0, DRAFT_SUFFIX);
    int code = os_notice_post(board, draft, notice);
    if (code == 0)
        code = os_notice_append(*notice, request);
    return code != 0 ? code : os_notice_rename(*notice, file);
}

/* No mutex guards the folder, so a stopped process can block nobody who does not want its lock. A
 * ticket stands only if a listing made after it appeared shows no later rival; a rival that appears
 * after that is sure to see it. */
OsNotice *ticket_post(OsBoard *board, Ticket *ticket, GPtrArray **tickets, GError **error)
{
    g_autoptr(GString) request = format_request(ticket);
    int code = request->len < LONGEST_TICKET / 2 ? 0 : ENAMETOOLONG;
    gint64 number = 0;
    for (guint tries = 0; tries < MOST_TRIES && (code == 0 || code == ENOENT); tries++) {
        number = MAX(number, g_get_real_time());
        g_free(ticket->file);
        ticket->file = file_name(number, suffixes[ticket->kind]);
        OsNotice *notice = NULL;
        code = post_as(board, request->str, ticket->file, &notice);
        g_autoptr(GPtrArray) all = code == 0 ? tickets_read(board, ticket, error) : NULL;
        gboolean is_last = all != NULL;
        for (guint i = 0; all != NULL && i < all->len; i++) {
            const Ticket *other = all->pdata[i];
            if (strcmp(other->file, ticket->file) > 0 && tickets_clash(ticket, other)) {
                is_last = FALSE;
                number = g_ascii_strtoll(other->file, NULL, 10) + 1;
            }
        }
        if (is_last) {
            *tickets = g_steal_pointer(&all);
            return notice;
        }
        os_notice_take_down(notice);
        if (code == 0 && all == NULL)
            return NULL;
    }
    tickets_fail(code != 0 ? code : EBUSY, error);
    return NULL;
}

void ticket_mark_granted(OsNotice *notice)
{
    g_autofree char *line =
        g_strdup_printf("{\"since_us\":%" G_GINT64_FORMAT "}\n", g_get_real_time());
    /* Without it the ticket still keeps its place, and is only shown as waiting. */
    (void)os_notice_append(notice, line);
}

gboolean tickets_clash(const Ticket *one, const Ticket *other)
{
    if (one->kind != TICKET_NAMES && other->kind != TICKET_NAMES)
        return one->kind == TICKET_MACHINE || other->kind == TICKET_MACHINE;
    if (one->kind != other->kind)
        return FALSE;
    for (char **name = one->names; *name != NULL; name++) {
        for (char **rival = other->names; *rival != NULL; rival++) {
            if (g_ascii_strcasecmp(*name, *rival) == 0)
                return TRUE;
        }
    }
    /* A request that cannot be read may be for anything. */
    return one->names[0] == NULL || other->names[0] == NULL;
}

char *ticket_describe_locks(const Ticket *ticket)
{
    if (ticket->kind != TICKET_NAMES)
        return g_strdup("the machine");
    g_autofree char *names = g_strjoinv("', '", ticket->names);
    return g_strdup_printf("the lock%s '%s'", g_strv_length(ticket->names) > 1 ? "s" : "", names);
}

char *ticket_describe_owner(const Ticket *ticket)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(ticket->since_us / G_USEC_PER_SEC);
    g_autofree char *since = time != NULL ? g_date_time_format(time, " since %H:%M:%S") : NULL;
    gboolean has_suite = ticket->suite[0] != '\0';
    return g_strdup_printf("%s's run %s in %s (%s%s%spid %" G_GINT64_FORMAT ")%s", ticket->user,
                           ticket->run, ticket->root, has_suite ? "suite " : "", ticket->suite,
                           has_suite ? ", " : "", ticket->pid, since != NULL ? since : "");
}
