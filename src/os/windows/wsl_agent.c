#include "os/windows/wsl_agent.h"

#include "os/neighbours.h"
#include "os/windows/adoption.h"
#include "os/windows/system.h"

#include <stdio.h>

static bool receive(void *bytes, DWORD length)
{
    for (DWORD done = 0, count; done < length; done += count) {
        if (!ReadFile(GetStdHandle(STD_INPUT_HANDLE), (char *)bytes + done, length - done, &count,
                      NULL) ||
            count == 0)
            return false;
    }
    return true;
}

static bool say(const void *bytes, size_t length)
{
    DWORD count;
    return length == 0 ||
           WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), bytes, (DWORD)length, &count, NULL);
}

static void begin(const WslRequest *request, const char *text)
{
    OsProcessPattern *spared = allocated(calloc((size_t)request->length + 1, sizeof *spared));
    OsCommand command = {.spared = spared,
                         .memory_figure = (OsMemoryFigure)request->memory_figure,
                         .memory_limit = request->value};
    for (const char *word = text; word < text + request->length;) {
        const char *argument = word + strlen(word) + 1;
        spared[command.spared_count++] =
            (OsProcessPattern){word, argument[0] != '\0' ? argument : NULL};
        word = argument + strlen(argument) + 1;
    }
    brood_begin(request->mark, &command);
    free(spared);
}

static void add_word(Text *text, const char *word)
{
    text_add_bytes(text, word, strlen(word) + 1);
}

static void add_number(Text *text, long number)
{
    char word[16];
    (void)snprintf(word, sizeof word, "%ld", number);
    add_word(text, word);
}

static bool add_neighbour(const OsNeighbour *neighbour, void *text)
{
    long count = 0;
    for (size_t i = 0; i < neighbour->arguments_length; i++)
        count += neighbour->arguments[i] == '\0';
    add_number(text, neighbour->pid);
    add_word(text, neighbour->names[0]);
    add_word(text, neighbour->names[1]);
    add_number(text, count);
    if (count > 0)
        text_add_bytes(text, neighbour->arguments, neighbour->arguments_length);
    return true;
}

static void serve_brood(const WslRequest *request, WslReply *reply)
{
    Brood *brood = brood_find(request->mark);
    if (brood == NULL)
        return;
    if (request->kind == WSL_CLOSE) {
        brood_close(brood);
        return;
    }
    broods_adopt(request->kind == WSL_KILL || request->value != 0);
    if (request->kind == WSL_KILL)
        brood_kill(brood, request->value != 0);
    brood_describe(brood, reply);
}

static bool serve(const WslRequest *request, const char *text)
{
    WslReply reply = {0};
    Text answer = {0};
    if (request->kind == WSL_BEGIN) {
        begin(request, text);
    } else if (request->kind == WSL_LIST) {
        os_neighbours_visit(add_neighbour, &answer);
    } else if (request->kind == WSL_ASK_FOREIGN) {
        broods_adopt(true);
        reply.alive = os_neighbour_is_foreign((long)request->value);
    } else {
        serve_brood(request, &reply);
    }
    reply.length = (int32_t)answer.length;
    bool is_said = say(&reply, sizeof reply) && say(answer.bytes, answer.length);
    free(answer.bytes);
    return is_said;
}

static bool is_sound(WslRequest *request)
{
    request->mark[WSL_MARK_SIZE - 1] = '\0';
    return request->length >= 0 && request->length <= WSL_LONGEST_TEXT &&
           request->memory_figure >= 0 && request->memory_figure < OS_MEMORY_FIGURE_COUNT;
}

void wsl_agent_serve_if_asked(int argc, char **argv)
{
    if (argc != 2 || strcmp(argv[1], WSL_AGENT_WORD) != 0)
        return;
    /* Nobody could remove or rename the folder that it was started in. */
    wchar_t neutral[MAX_PATH] = L"";
    GetSystemDirectoryW(neutral, MAX_PATH);
    SetCurrentDirectoryW(neutral);

    WslRequest request;
    bool goes_on = say(WSL_GREETING, strlen(WSL_GREETING));
    while (goes_on && receive(&request, sizeof request) && is_sound(&request)) {
        char *text = allocated(calloc((size_t)request.length + 2, 1));
        goes_on = receive(text, (DWORD)request.length) && serve(&request, text);
        free(text);
    }
    broods_adopt(true);
    broods_close();
    ExitProcess(0);
}
