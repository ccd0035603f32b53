#include "os/program.h"

#include "os/windows/scope.h"

/* A file, which needs no feeding while the output is read. */
static int store_input(const OsProgram *program, HANDLE *input)
{
    wchar_t folder[MAX_PATH + 1];
    wchar_t path[MAX_PATH];
    if (GetTempPathW(MAX_PATH + 1, folder) == 0 || GetTempFileNameW(folder, L"in", 0, path) == 0)
        return errno_of_last_error();
    *input = CreateFileW(path, GENERIC_READ | GENERIC_WRITE, SHARE_ALL, NULL, CREATE_ALWAYS,
                         FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    return code_of(
        *input != INVALID_HANDLE_VALUE &&
        WriteFile(*input, program->input, (DWORD)program->input_length, &(DWORD){0}, NULL) &&
        SetFilePointer(*input, 0, NULL, FILE_BEGIN) == 0);
}

static int supervise(const OsProgram *program, OsScope *scope, int *status)
{
    ULONGLONG deadline = GetTickCount64() + (ULONGLONG)program->timeout_ms;
    for (ULONGLONG now; (now = GetTickCount64()) < deadline;) {
        OsScopeEvent event;
        os_scope_wait(scope, (int)(deadline - now), &event);
        if (event.kind == OS_SCOPE_OUTPUT || event.kind == OS_SCOPE_STDOUT) {
            program->on_output(event.kind == OS_SCOPE_OUTPUT, event.bytes, event.length,
                               program->data);
        } else if (event.kind == OS_SCOPE_ENDED) {
            return event.exit.kind == OS_NOT_STARTED ? event.exit.code : EIO;
        } else if (event.kind == OS_SCOPE_EXITED) {
            /* Callers take a small status for an answer, and a crash's is negative. */
            *status = event.exit.kind == OS_EXITED && event.exit.code >= 0 ? event.exit.code : 255;
            scope_let_go(scope);
            return 0;
        }
    }
    return ETIMEDOUT;
}

int os_program_run(const OsProgram *program, int *status)
{
    HANDLE input = NULL;
    int code = program->input_length > 0 ? store_input(program, &input) : 0;
    if (code == 0) {
        OsScope *scope = os_scope_new();
        scope_set_input(scope, input);
        os_scope_start(scope, &(OsCommand){.argv = program->argv,
                                           .env = program->env,
                                           .separate_stdout = true,
                                           .keep_leftovers = true});
        code = supervise(program, scope, status);
        os_scope_free(scope);
    }
    close_if_open(input);
    return code;
}
