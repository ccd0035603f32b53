#include "os/windows/process.h"

#include "os/disk.h"
#include "os/machine.h"
#include "os/path.h"

#include <shellapi.h>
#include <winternl.h>

#define PROCESS_COMMAND_LINE ((PROCESSINFOCLASS)60)

enum {
    LARGEST_ENVIRONMENT = 16 << 20,
};

typedef struct {
    UNICODE_STRING text;
    wchar_t room[LONGEST_PATH + 1];
} CommandLine;

char *process_path(HANDLE process)
{
    wchar_t path[8 * MAX_PATH] = L"";
    QueryFullProcessImageNameW(process, 0, path, &(DWORD){ARRAYSIZE(path)});
    return os_path_respell(narrow_text(path, -1));
}

static PROCESS_BASIC_INFORMATION basics_of(HANDLE process)
{
    PROCESS_BASIC_INFORMATION basics = {0};
    NtQueryInformationProcess(process, ProcessBasicInformation, &basics, sizeof basics, NULL);
    return basics;
}

DWORD process_parent(HANDLE process)
{
    return (DWORD)basics_of(process).InheritedFromUniqueProcessId;
}

/* Wine cannot be asked for it. */
static bool read_from_memory(HANDLE process, CommandLine *line)
{
    PEB block;
    RTL_USER_PROCESS_PARAMETERS parameters;
    line->text.Buffer = line->room;
    return ReadProcessMemory(process, basics_of(process).PebBaseAddress, &block, sizeof block,
                             NULL) &&
           ReadProcessMemory(process, block.ProcessParameters, &parameters, sizeof parameters,
                             NULL) &&
           ReadProcessMemory(process, parameters.CommandLine.Buffer, line->room,
                             parameters.CommandLine.Length, NULL);
}

Text process_arguments(HANDLE process)
{
    CommandLine *line = allocated(calloc(1, sizeof *line));
    bool is_read = NT_SUCCESS(NtQueryInformationProcess(process, PROCESS_COMMAND_LINE, line,
                                                        sizeof *line - sizeof(wchar_t), NULL)) ||
                   read_from_memory(process, line);
    int count = 0;
    wchar_t **words =
        is_read && line->text.Buffer != NULL ? CommandLineToArgvW(line->text.Buffer, &count) : NULL;
    Text arguments = {0};
    for (int i = 1; words != NULL && i < count; i++) {
        char *word = narrow_text(words[i], -1);
        text_add_bytes(&arguments, word, strlen(word) + 1);
        free(word);
    }
    LocalFree((void *)words);
    free(line);
    return arguments;
}

/* RTL_USER_PROCESS_PARAMETERS on 64-bit Windows, whose header stops short of these fields. */
typedef struct {
    char before[0x80];
    const wchar_t *environment;
    char between[0x3F0 - 0x88];
    size_t environment_size;
} Parameters;

char *process_variable(HANDLE process, const wchar_t *name)
{
    PEB block;
    Parameters parameters;
    if (!ReadProcessMemory(process, basics_of(process).PebBaseAddress, &block, sizeof block,
                           NULL) ||
        !ReadProcessMemory(process, block.ProcessParameters, &parameters, sizeof parameters,
                           NULL) ||
        parameters.environment_size > LARGEST_ENVIRONMENT)
        return NULL;
    wchar_t *all = allocated(calloc(parameters.environment_size / sizeof *all + 3, sizeof *all));
    ReadProcessMemory(process, parameters.environment, all, parameters.environment_size, NULL);
    size_t length = wcslen(name);
    const wchar_t *entry = all;
    while (*entry != L'\0' && !(wcsncmp(entry, name, length) == 0 && entry[length] == L'='))
        entry += wcslen(entry) + 1;
    char *value = *entry != L'\0' ? narrow_text(entry + length + 1, -1) : NULL;
    free(all);
    return value;
}

static wchar_t own_program[LONGEST_PATH];
static char *own_program_respelled;

static BOOL CALLBACK find_own_program(INIT_ONCE *once, void *data, void **context)
{
    (void)once;
    (void)data;
    (void)context;
    GetModuleFileNameW(NULL, own_program, LONGEST_PATH);
    own_program_respelled = os_path_respell(narrow_text(own_program, -1));
    return TRUE;
}

const wchar_t *process_own_program(void)
{
    static INIT_ONCE once;
    InitOnceExecuteOnce(&once, find_own_program, NULL, NULL);
    return own_program;
}

char *os_machine_own_program(void)
{
    return os_real_path(os_own_program());
}

const char *os_own_program(void)
{
    process_own_program();
    return own_program_respelled;
}
