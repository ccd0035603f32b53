#include "os/windows/streams.h"

#include <fcntl.h>
#include <io.h>

enum {
    PIECE_BYTES = 16 * 1024,
    HEAD_START_MS = 100, /* For the thread, before a reader can count as slow. */
    READS_ESCAPES = 0x4, /* ENABLE_VIRTUAL_TERMINAL_PROCESSING */
};

/* A write to a pipe cannot be given a time limit, so a thread does it and the caller waits. */
typedef struct {
    SRWLOCK lock;
    HANDLE idle; /* NULL until it is first used. */
    HANDLE stream;
    char piece[PIECE_BYTES];
    DWORD length; /* 0 while no piece is under way. */
    bool is_given_up;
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

static void hand_over(Outlet *outlet, OsStream stream, const char *bytes, size_t length)
{
    outlet->stream = stream_handle(stream);
    outlet->length = (DWORD)min(length, PIECE_BYTES);
    memcpy(outlet->piece, bytes, outlet->length);
    ResetEvent(outlet->idle);
    if (GetFileType(outlet->stream) == FILE_TYPE_DISK ||
        !QueueUserWorkItem(write_piece, outlet, WT_EXECUTELONGFUNCTION))
        write_piece(outlet);
}

/* A piece that is under way when the time runs out cannot be taken back. It counts as written only
 * in the next call, which brings it again unless the caller has given it up. */
int os_terminal_write(OsStream stream, const char *bytes, size_t length, int patience_ms,
                      size_t *written)
{
    Outlet *outlet = &outlets[stream];
    AcquireSRWLockExclusive(&outlet->lock);
    if (outlet->idle == NULL)
        outlet->idle = CreateEventW(NULL, TRUE, TRUE, NULL);
    if (outlet->length > length || memcmp(outlet->piece, bytes, outlet->length) != 0)
        outlet->is_given_up = true;
    int error = 0;
    for (*written = 0; *written < length && error == 0;) {
        int least_ms = outlet->length == 0 ? HEAD_START_MS : 0;
        DWORD patience = patience_ms < 0 ? INFINITE : (DWORD)max(patience_ms, least_ms);
        if (outlet->length == 0)
            hand_over(outlet, stream, bytes + *written, length - *written);
        bool is_done = WaitForSingleObject(outlet->idle, patience) == WAIT_OBJECT_0;
        error = is_done ? outlet->error : ETIMEDOUT;
        if (error == 0) {
            *written += outlet->is_given_up ? 0 : outlet->length;
            outlet->length = 0;
            outlet->is_given_up = false;
        }
    }
    ReleaseSRWLockExclusive(&outlet->lock);
    return error;
}
