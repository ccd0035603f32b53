#include "host/windows_side.h"

#include "base/diag.h"
#include "os/machine.h"
#include "os/wsl.h"

#include <stdlib.h>
#include <string.h>

enum {
    PATIENCE_MS = 30000, /* A virus scanner may read all of the program first. */
};

static GMutex mutex;
static OsWslChannel *channel;
static GError *absence;
static gboolean is_forbidden;

/* The second place is the npm package's. */
static char *find_agent(void)
{
    static const char *const places[] = {"../proctor.exe", "../../win32-x64/proctor.exe"};
    char *own = os_machine_own_program();
    char *found = NULL;
    for (gsize i = 0; own != NULL && found == NULL && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_canonicalize_filename(places[i], own);
        found = g_find_program_in_path(path);
    }
    free(own);
    return found != NULL ? found : g_find_program_in_path("proctor.exe");
}

static void start_agent(void)
{
    g_autofree char *program = find_agent();
    if (program == NULL) {
        diag_set(&absence, "there is no proctor.exe to watch Windows with");
        diag_next(&absence, "put the proctor.exe of this version on PATH, or beside proctor");
        return;
    }
    char greeting[sizeof WSL_GREETING] = "";
    channel = os_wsl_channel_open((const char *const[]){program, WSL_AGENT_WORD, NULL});
    if (channel != NULL &&
        os_wsl_channel_receive(channel, greeting, strlen(WSL_GREETING), PATIENCE_MS) &&
        strcmp(greeting, WSL_GREETING) == 0)
        return;
    g_clear_pointer(&channel, os_wsl_channel_close);
    diag_set(&absence, "%s does not answer as this version's would", program);
    diag_next(&absence, "see that `proctor.exe --version` works here, and says " PROCTOR_VERSION);
}

static gboolean is_reached(void)
{
    if (channel == NULL && absence == NULL)
        start_agent();
    return channel != NULL;
}

gboolean windows_side_reach(GError **error)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
    if (!is_reached())
        g_propagate_error(error, g_error_copy(absence));
    return channel != NULL;
}

void windows_side_close(void)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
    g_clear_pointer(&channel, os_wsl_channel_close);
    g_clear_error(&absence);
}

/* Gives the reply's text, or NULL. */
static char *exchange(const WslRequest *request, const char *text, WslReply *reply)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
    if (!is_reached())
        return NULL;
    WslReply heard;
    if (os_wsl_channel_send(channel, request, sizeof *request) &&
        os_wsl_channel_send(channel, text, (gsize)request->length) &&
        os_wsl_channel_receive(channel, &heard, sizeof heard, PATIENCE_MS) && heard.length >= 0 &&
        heard.length <= WSL_LONGEST_TEXT) {
        g_autofree char *answer = g_malloc0((gsize)heard.length + 1);
        if (os_wsl_channel_receive(channel, answer, (gsize)heard.length, PATIENCE_MS)) {
            *reply = heard;
            return g_steal_pointer(&answer);
        }
    }
    g_clear_pointer(&channel, os_wsl_channel_close);
    diag_set(&absence, "proctor.exe, which watches Windows, was ended");
    diag_next(&absence, "run again, and keep the tests from ending it");
    return NULL;
}

static gboolean request_for(const char *mark, WslRequest *request, const char *text,
                            WslReply *reply)
{
    g_strlcpy(request->mark, mark, sizeof request->mark);
    g_autofree char *answer = exchange(request, text, reply);
    return answer != NULL;
}

static void add_word(GString *text, const char *word)
{
    g_string_append(text, word != NULL ? word : "");
    g_string_append_c(text, '\0');
}

gboolean windows_side_begin(const char *mark, const OsCommand *command)
{
    g_autoptr(GString) servers = g_string_new(NULL);
    for (gsize i = 0; i < command->spared_count; i++) {
        add_word(servers, command->spared[i].program);
        add_word(servers, command->spared[i].argument);
    }
    WslRequest request = {WSL_BEGIN, (gint32)servers->len, command->memory_figure,
                          command->memory_limit};
    return request_for(mark, &request, servers->str, &(WslReply){0});
}

gboolean windows_side_ask(WslRequestKind kind, const char *mark, gint64 value, WslReply *reply)
{
    return request_for(mark, &(WslRequest){kind, .value = value}, NULL, reply);
}

/* Past `end` each word is empty. */
static const char *take_word(const char **at, const char *end)
{
    const char *word = *at;
    *at = MIN(word + strlen(word) + 1, end);
    return word;
}

gboolean windows_side_visit(OsNeighbourVisitor visit, void *data)
{
    WslReply reply = {0};
    g_autofree char *list = exchange(&(WslRequest){WSL_LIST}, NULL, &reply);
    if (list == NULL)
        return FALSE;
    const char *end = list + reply.length;
    for (const char *at = list; at < end;) {
        OsNeighbour neighbour = {.pid = strtol(take_word(&at, end), NULL, 10), .names[2] = ""};
        neighbour.names[0] = take_word(&at, end);
        neighbour.names[1] = take_word(&at, end);
        long count = strtol(take_word(&at, end), NULL, 10);
        for (neighbour.arguments = at; count > 0 && at < end; count--)
            take_word(&at, end);
        neighbour.arguments_length = (gsize)(at - neighbour.arguments);
        if (!visit(&neighbour, data))
            break;
    }
    return TRUE;
}

gboolean windows_side_is_foreign(long pid)
{
    WslReply reply;
    return windows_side_ask(WSL_ASK_FOREIGN, "", pid, &reply) && reply.alive != 0;
}

void windows_side_forbid(void)
{
    is_forbidden = TRUE;
}

gboolean windows_side_is_forbidden(void)
{
    return is_forbidden;
}
