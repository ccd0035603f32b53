#include "os/windows/launch.h"

#include "os/windows/quoting.h"

/* cmd.exe expands %NAME% once, even in quotes. A line that arrives by that keeps its own percents.
 */
#define BATCH_VARIABLE "PROCTOR_BATCH_LINE"
#define BATCH_LINE L"cmd.exe /d /e:on /v:off /s /c \"%" BATCH_VARIABLE "%\""

/* The list may not name a handle twice. */
static size_t add_inherited(HANDLE *list, size_t count, HANDLE handle)
{
    for (size_t i = 0; i < count; i++) {
        if (list[i] == handle)
            return count;
    }
    list[count] = handle;
    return count + (handle != NULL && handle != INVALID_HANDLE_VALUE &&
                    SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT));
}

int launch(const Launch *what, PROCESS_INFORMATION *process)
{
    HANDLE inherited[STREAM_COUNT + MOST_GIFTS];
    size_t count = 0;
    for (size_t i = 0; i < STREAM_COUNT; i++)
        count = add_inherited(inherited, count, what->streams[i]);
    for (size_t i = 0; i < MOST_GIFTS; i++)
        count = add_inherited(inherited, count, what->gifts[i]);

    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    STARTUPINFOEXW startup = {
        .StartupInfo = {.cb = sizeof startup,
                        .dwFlags = STARTF_USESTDHANDLES,
                        .hStdInput = what->streams[0],
                        .hStdOutput = what->streams[1],
                        .hStdError = what->streams[2]},
        .lpAttributeList = allocated(malloc(size)),
    };
    InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
    if (count > 0)
        UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  (void *)inherited, count * sizeof inherited[0], NULL, NULL);
    DWORD flags = what->flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
    int code =
        code_of(CreateProcessW(what->program, what->line, NULL, NULL, count > 0, flags,
                               what->environment, what->folder, &startup.StartupInfo, process));
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    free(startup.lpAttributeList);
    return code;
}

static wchar_t *environment_block(const char *const *env, const char *batch_line)
{
    Text block = {0};
    for (; *env != NULL; env++) {
        if (_strnicmp(*env, BATCH_VARIABLE "=", strlen(BATCH_VARIABLE "=")) != 0)
            text_add_bytes(&block, *env, strlen(*env) + 1);
    }
    if (batch_line != NULL) {
        text_add(&block, BATCH_VARIABLE "=");
        text_add_bytes(&block, batch_line, strlen(batch_line) + 1);
    }
    wchar_t *wide = wide_bytes(block.bytes, block.length);
    free(block.bytes);
    return wide;
}

static wchar_t *command_interpreter(void)
{
    wchar_t path[MAX_PATH + sizeof "\\cmd.exe"] = L"";
    GetSystemDirectoryW(path, MAX_PATH);
    return allocated(_wcsdup(wcscat(path, L"\\cmd.exe")));
}

/* No process can start in a longer folder, except by its short name. */
static wchar_t *working_folder(const char *cwd)
{
    wchar_t *folder = cwd != NULL ? wide_path(cwd) : NULL;
    if (folder != NULL && wcslen(folder) > MAX_PATH - 2)
        GetShortPathNameW(folder, folder, (DWORD)wcslen(folder) + 1);
    return folder;
}

static int launch_line(const OsCommand *command, const Program *program, const char *line,
                       HANDLE streams[STREAM_COUNT], PROCESS_INFORMATION *process)
{
    bool is_batch = program->kind == PROGRAM_BATCH;
    wchar_t *path = is_batch ? command_interpreter() : wide_path(program->path);
    wchar_t *folder = working_folder(command->cwd);
    Launch what = {
        .program = path,
        .line = is_batch ? allocated(_wcsdup(BATCH_LINE)) : wide_text(line),
        .environment = environment_block(command->env, is_batch ? line : NULL),
        .folder = folder,
        .flags = CREATE_SUSPENDED | (command->attach ? 0 : CREATE_NO_WINDOW),
        .streams = {streams[0], streams[1], streams[2]},
    };
    int code = launch(&what, process);
    free(what.environment);
    free(what.line);
    free(folder);
    free(path);
    return code == ENOTDIR ? ENOENT : code;
}

int launch_suspended(const OsCommand *command, HANDLE streams[STREAM_COUNT],
                     PROCESS_INFORMATION *process)
{
    Program program;
    Text line = {0};
    int code = program_find(command->argv[0], command->env, command->cwd, &program);
    if (code == 0)
        code = quote_command(&program, command->argv + 1, &line);
    if (code == 0)
        code = launch_line(command, &program, line.bytes, streams, process);
    free(line.bytes);
    program_clear(&program);
    return code;
}
