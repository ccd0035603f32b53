/* A Windows program for the tests. Its arguments are a list of acts, each a word and its operands.
 * It stands in for tools such as sleep and rm, and for the other programs of a user's machine. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum {
    PATIENCE_MS = 120 * 1000,
    POLL_MS = 20,
};

static PROCESS_INFORMATION child;
static const char *farewell;

static void must(bool succeeded, const char *what)
{
    if (succeeded)
        return;
    fprintf(stderr, "actor: %s failed with %lu\n", what, GetLastError());
    exit(99);
}

static void write_file(char **operands)
{
    FILE *file = fopen(operands[0], "wb");
    must(file != NULL && fputs(operands[1], file) >= 0 && fclose(file) == 0, operands[0]);
}

static void await(char **operands)
{
    for (int waited = 0; GetFileAttributesA(operands[0]) == INVALID_FILE_ATTRIBUTES; Sleep(POLL_MS))
        must((waited += POLL_MS) < PATIENCE_MS, operands[0]);
}

static void remove_file(char **operands)
{
    must(SetFileAttributesA(operands[0], FILE_ATTRIBUTE_NORMAL) && DeleteFileA(operands[0]), "rm");
}

static void make_folder(char **operands)
{
    must(CreateDirectoryA(operands[0], NULL), "mkdir");
}

static void copy(char **operands)
{
    must(CopyFileA(operands[0], operands[1], FALSE), "cp");
}

static void move(char **operands)
{
    must(MoveFileA(operands[0], operands[1]), "mv");
}

static void keep_open(char **operands)
{
    must(CreateFileA(operands[0], GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL) !=
             INVALID_HANDLE_VALUE,
         operands[0]);
}

static void pause_for(char **operands)
{
    Sleep((DWORD)atoi(operands[0]));
}

static void take_mebibytes(char **operands)
{
    static char *volatile memory;
    size_t size = (size_t)atoi(operands[0]) << 20;
    memory = memset(malloc(size), 1, size);
    must(memory != NULL, "malloc");
}

static void start(char **operands)
{
    must(CreateProcessA(NULL, operands[0], NULL, NULL, FALSE, DETACHED_PROCESS, NULL, NULL,
                        &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)}, &child),
         operands[0]);
}

static void start_on_new_console(char **operands)
{
    must(CreateProcessA(NULL, operands[0], NULL, NULL, FALSE, CREATE_NO_WINDOW, NULL, NULL,
                        &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)}, &child),
         operands[0]);
}

static void press_ctrl_c(char **operands)
{
    (void)operands;
    FreeConsole();
    must(AttachConsole(child.dwProcessId) && SetConsoleCtrlHandler(NULL, TRUE) &&
             GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0),
         "Ctrl-C");
}

static void exit_as_child(char **operands)
{
    (void)operands;
    DWORD status;
    must(WaitForSingleObject(child.hProcess, PATIENCE_MS) == WAIT_OBJECT_0 &&
             GetExitCodeProcess(child.hProcess, &status),
         "wait");
    exit((int)status);
}

static void kill_child(char **operands)
{
    (void)operands;
    must(TerminateProcess(child.hProcess, 1), "kill");
}

/* With the status of a pass, which must not be taken for one. */
static void kill_process(char **operands)
{
    must(TerminateProcess(OpenProcess(PROCESS_TERMINATE, FALSE, (DWORD)atoi(operands[0])), 0),
         "kill");
}

static BOOL WINAPI say_farewell(DWORD event)
{
    (void)event;
    write_file((char *[]){(char *)farewell, ""});
    return FALSE;
}

static void note_ctrl_c(char **operands)
{
    farewell = operands[0];
    SetConsoleCtrlHandler(say_farewell, TRUE);
}

static void ignore_ctrl_c(char **operands)
{
    (void)operands;
    SetConsoleCtrlHandler(NULL, TRUE);
}

static void crash(char **operands)
{
    (void)operands;
    RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, NULL);
}

/* The rest of the arguments go to a file, each ending in NUL. */
static void record(char **operands)
{
    FILE *file = fopen(operands[0], "wb");
    while (*++operands != NULL)
        fwrite(*operands, 1, strlen(*operands) + 1, file);
    exit(fclose(file));
}

static const struct {
    const char *word;
    int operand_count;
    void (*play)(char **operands);
} acts[] = {
    {"write", 2, write_file},
    {"await", 1, await},
    {"rm", 1, remove_file},
    {"mkdir", 1, make_folder},
    {"cp", 2, copy},
    {"mv", 2, move},
    {"open", 1, keep_open},
    {"sleep", 1, pause_for},
    {"take", 1, take_mebibytes},
    {"start", 1, start},
    {"console", 1, start_on_new_console},
    {"ctrl-c", 0, press_ctrl_c},
    {"wait", 0, exit_as_child},
    {"kill-child", 0, kill_child},
    {"kill", 1, kill_process},
    {"on-ctrl-c", 1, note_ctrl_c},
    {"deaf", 0, ignore_ctrl_c},
    {"crash", 0, crash},
    {"record", 1, record},
};

/* By the rules of today's C runtimes, which msvcrt.dll predates: "" in quotes is a quote. */
static char **split_command_line(void)
{
    static char *words[256];
    char *to = _strdup(GetCommandLineA());
    const char *from = GetCommandLineA();
    for (int count = 0; *(from += strspn(from, " \t")) != '\0'; *to++ = '\0') {
        words[count++] = to;
        for (bool quoted = false; *from != '\0' && (quoted || strchr(" \t", *from) == NULL);) {
            size_t backslashes = strspn(from, "\\");
            bool before_quote = from[backslashes] == '"';
            size_t kept = before_quote ? backslashes / 2 : backslashes;
            to = (char *)memset(to, '\\', kept) + kept;
            from += backslashes;
            if (before_quote && backslashes % 2 == 0 && !(quoted && from[1] == '"')) {
                quoted = !quoted;
                from++;
            } else if (before_quote || backslashes == 0) {
                from += before_quote && backslashes % 2 == 0;
                *to++ = *from++;
            }
        }
    }
    return words;
}

int main(void)
{
    for (char **word = split_command_line() + 1; *word != NULL;) {
        size_t i = 0;
        while (strcmp(acts[i].word, *word) != 0)
            must(++i < ARRAYSIZE(acts), *word);
        acts[i].play(word + 1);
        word += 1 + acts[i].operand_count;
    }
    return 0;
}
