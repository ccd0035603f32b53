#include "os/windows/streams.h"

#include <fcntl.h>
#include <io.h>

enum {
    PIECE_BYTES = 16 * 1024,
    READS_ESCAPES = 0x4, /* ENABLE_VIRTUAL_TERMINAL_PROCESSING */
};

/* A write to a pipe cannot be given a time limit, so a thread does it and the caller waits. */
typedef struct {
    SRWLOCK lock;
    HANDLE idle; /* NULL until it is first used. */
    HANDLE stream;
    char piece[PIECE_BYTES];
    DWORD length;
    int error;
} Outlet;

static Outlet outlets[2];
static UINT former_code_page;
static DWORD former_modes[2];

HANDLE stream_handle(OsStream stream)
{
    return GetStdHandle(stream == OS_STDOUT ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

int stream_width(OsStream stream)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(stream_handle(stream), &screen)
               ? screen.srWindow.Right - screen.srWindow.Left + 1
               : 0;
}

static void restore_console(void)
{
    SetConsoleOutputCP(former_code_page);
    /* Backwards, since both streams may be one console. */
    for (int stream = OS_STDERR; stream >= OS_STDOUT; stream--) {
        if (former_modes[stream] != 0)
            SetConsoleMode(stream_handle(stream), former_modes[stream]);
    }
}

void streams_prepare(void)
{
    for (int descriptor = 0; descriptor <= 2; descriptor++)
        (void)_setmode(descriptor, _O_BINARY);
    if (stream_width(OS_STDOUT) == 0 && stream_width(OS_STDERR) == 0)
        return;
    former_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    for (OsStream stream = OS_STDOUT; stream <= OS_STDERR; stream++) {
        if (GetConsoleMode(stream_handle(stream), &former_modes[stream]))
            SetConsoleMode(stream_handle(stream), former_modes[stream] | READS_ESCAPES);
    }
    (void)atexit(restore_console);
}

void streams_silence(void)
{
    static const DWORD names[] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    int nothing = _open("NUL", _O_RDWR | _O_BINARY);
    for (int descriptor = 0; descriptor <= 2; descriptor++) {
        (void)_dup2(nothing, descriptor);
        SetStdHandle(names[descriptor], (HANDLE)_get_osfhandle(descriptor));
    }
    _close(nothing);
}

static DWORD WINAPI write_piece(void *data)
{
    Outlet *outlet = data;
    DWORD count = 1;
    for (DWORD done = 0; done < outlet->length && outlet->error == 0; done += count)
        outlet->error = code_of(
            WriteFile(outlet->stream, outlet->piece + done, outlet->length - done, &count, NULL));
    SetEvent(outlet->idle);
    return 0;
}

/* A piece that was handed to the thread counts as written, since it cannot be taken back. */
int os_terminal_write(OsStream stream, const char *bytes, size_t length, int patience_ms,
                      size_t *written)
{
    Outlet *outlet = &outlets[stream];
    AcquireSRWLockExclusive(&outlet->lock);
    if (outlet->idle == NULL)
        outlet->idle = CreateEventW(NULL, TRUE, TRUE, NULL);
    int error = 0;
    for (*written = 0; error == 0; *written += outlet->length) {
        bool is_idle =
            WaitForSingleObject(outlet->idle, patience_ms < 0 ? INFINITE : (DWORD)patience_ms) ==
            WAIT_OBJECT_0;
        error = is_idle ? outlet->error : ETIMEDOUT;
        if (error != 0 || *written == length)
            break;
        outlet->stream = stream_handle(stream);
        outlet->length = (DWORD)min(length - *written, PIECE_BYTES);
        memcpy(outlet->piece, bytes + *written, outlet->length);
        ResetEvent(outlet->idle);
        if (GetFileType(outlet->stream) == FILE_TYPE_DISK ||
            !QueueUserWorkItem(write_piece, outlet, WT_EXECUTELONGFUNCTION))
            write_piece(outlet);
    }
    ReleaseSRWLockExclusive(&outlet->lock);
    return error;
}
