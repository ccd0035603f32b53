#include "os/windows/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum {
    LONGEST_PATH = 32768,
};

typedef struct {
    char *bytes;
    size_t length;
} Text;

static void *allocated(void *memory)
{
    if (memory == NULL)
        abort();
    return memory;
}

/* Keeps a NUL after what it added. */
static void add(Text *text, const char *bytes, size_t length)
{
    text->bytes = allocated(realloc(text->bytes, text->length + length + 1));
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

static wchar_t *widen(const char *bytes, size_t length)
{
    wchar_t *wide = allocated(calloc(length + 2, sizeof *wide));
    MultiByteToWideChar(CP_UTF8, 0, bytes, (int)length, wide, (int)length);
    return wide;
}

static wchar_t *widen_and_free(Text text)
{
    wchar_t *wide = widen(text.bytes, text.length);
    free(text.bytes);
    return wide;
}

wchar_t *wide_text(const char *text)
{
    return widen(text, strlen(text));
}

/* The C runtime reads backslashes as escapes only when a quote follows them. */
static void add_quoted(Text *line, const char *word)
{
    add(line, "\"", 1);
    for (;; word++) {
        size_t backslashes = strspn(word, "\\");
        char next = word[backslashes];
        add(line, word, backslashes);
        if (next == '"' || next == '\0')
            add(line, word, backslashes);
        word += backslashes;
        if (next == '\0')
            break;
        if (next == '"')
            add(line, "\\", 1);
        add(line, word, 1);
    }
    add(line, "\"", 1);
}

static wchar_t *command_line(const char *const *argv)
{
    Text line = {0};
    for (const char *const *word = argv; *word != NULL; word++) {
        if (word != argv)
            add(&line, " ", 1);
        if (**word == '\0' || strpbrk(*word, " \t\n\v\"*?") != NULL)
            add_quoted(&line, *word);
        else
            add(&line, *word, strlen(*word));
    }
    return widen_and_free(line);
}

static wchar_t *environment_block(const char *const *env)
{
    Text block = {0};
    for (; *env != NULL; env++)
        add(&block, *env, strlen(*env) + 1);
    return widen_and_free(block);
}

/* Where the command's program may be, as a list like PATH. */
static const char *folders_to_search(const OsCommand *command)
{
    if (strpbrk(command->argv[0], "/\\") != NULL)
        return command->cwd != NULL ? command->cwd : ".";
    for (const char *const *variable = command->env; *variable != NULL; variable++) {
        if (_strnicmp(*variable, "PATH=", strlen("PATH=")) == 0)
            return *variable + strlen("PATH=");
    }
    return "";
}

static bool is_file(const wchar_t *path)
{
    DWORD attributes = GetFileAttributesW(path);
    return attributes != INVALID_FILE_ATTRIBUTES && !(attributes & FILE_ATTRIBUTE_DIRECTORY);
}

/* CreateProcess() would search this process's folders and PATH, not the command's. Gives NULL if
 * there is no such program. */
static wchar_t *find_program(const OsCommand *command)
{
    static const char *const suffixes[] = {".exe", ""};
    const char *name = command->argv[0];
    bool absolute = name[0] == '/' || name[0] == '\\' || (name[0] != '\0' && name[1] == ':');
    for (const char *folder = absolute ? "" : folders_to_search(command);; folder++) {
        size_t length = strcspn(folder, ";");
        for (size_t i = 0; i < 2 && (absolute || length > 0); i++) {
            Text path = {0};
            add(&path, folder, length);
            add(&path, "\\", length > 0);
            add(&path, name, strlen(name));
            add(&path, suffixes[i], strlen(suffixes[i]));
            wchar_t *candidate = widen_and_free(path);
            if (is_file(candidate))
                return candidate;
            free(candidate);
        }
        folder += length;
        if (*folder == '\0')
            return NULL;
    }
}

/* Windows hands these to cmd.exe, which would read their arguments as commands. */
static bool is_batch_file(const wchar_t *program)
{
    static _Thread_local wchar_t full[LONGEST_PATH];
    if (GetFullPathNameW(program, LONGEST_PATH, full, NULL) == 0)
        return false;
    const wchar_t *suffix = wcsrchr(full, L'.');
    return suffix != NULL && (_wcsicmp(suffix, L".bat") == 0 || _wcsicmp(suffix, L".cmd") == 0);
}

int errno_of_last_error(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_DIRECTORY:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
        return EACCES;
    case ERROR_BAD_EXE_FORMAT:
    case ERROR_EXE_MACHINE_TYPE_MISMATCH:
        return ENOEXEC;
    case ERROR_FILENAME_EXCED_RANGE:
        return E2BIG;
    case ERROR_NOT_ENOUGH_MEMORY:
        return ENOMEM;
    default:
        return EIO;
    }
}

static int create(const wchar_t *program, const OsCommand *command, STARTUPINFOEXW *startup,
                  PROCESS_INFORMATION *process)
{
    wchar_t *line = command_line(command->argv);
    wchar_t *environment = environment_block(command->env);
    wchar_t *folder = command->cwd != NULL ? wide_text(command->cwd) : NULL;
    DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT |
                  (command->attach ? 0 : CREATE_NO_WINDOW);
    bool created = CreateProcessW(program, line, NULL, NULL, !command->attach, flags, environment,
                                  folder, &startup->StartupInfo, process);
    int error = created ? 0 : errno_of_last_error();
    free(line);
    free(environment);
    free(folder);
    return error;
}

int launch_suspended(const OsCommand *command, HANDLE streams[3], PROCESS_INFORMATION *process)
{
    wchar_t *program = find_program(command);
    if (program == NULL)
        return ENOENT;

    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    STARTUPINFOEXW startup = {
        .StartupInfo.cb = sizeof startup,
        .lpAttributeList = allocated(malloc(size)),
    };
    InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
    if (!command->attach) {
        startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
        startup.StartupInfo.hStdInput = streams[0];
        startup.StartupInfo.hStdOutput = streams[1];
        startup.StartupInfo.hStdError = streams[2];
        /* The list may not name a handle twice. */
        size_t count = streams[1] == streams[2] ? 2 : 3;
        UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  streams, count * sizeof streams[0], NULL, NULL);
    }
    int error = is_batch_file(program) ? ENOEXEC : create(program, command, &startup, process);
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    free(startup.lpAttributeList);
    free(program);
    return error;
}
