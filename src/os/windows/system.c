#include "os/windows/system.h"

#include <stdarg.h>
#include <winternl.h>

NTSTATUS NTAPI RtlGetLastNtStatus(void);

/* These are not in mingw-w64 10. */
#define DELETE_IS_PENDING ((NTSTATUS)0xC0000056)
#define ELEVATION_IS_REQUIRED 740
#define QUOTA_IS_EXCEEDED 1295

void *allocated(void *memory)
{
    if (memory == NULL)
        abort();
    return memory;
}

void text_add_bytes(Text *text, const char *bytes, size_t length)
{
    text->bytes = allocated(realloc(text->bytes, text->length + length + 1));
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(Text *text, const char *more)
{
    text_add_bytes(text, more, strlen(more));
}

char *joined(const char *first, ...)
{
    Text text = {0};
    va_list parts;
    va_start(parts, first);
    for (const char *part = first; part != NULL; part = va_arg(parts, const char *))
        text_add(&text, part);
    va_end(parts);
    return text.bytes;
}

wchar_t *wide_bytes(const char *bytes, size_t length)
{
    wchar_t *wide = allocated(calloc(length + 2, sizeof *wide));
    MultiByteToWideChar(CP_UTF8, 0, bytes, (int)length, wide, (int)length);
    return wide;
}

wchar_t *wide_text(const char *text)
{
    return wide_bytes(text, strlen(text));
}

wchar_t *wide_path(const char *path)
{
    wchar_t *wide = wide_text(path);
    for (wchar_t *slash = wide; (slash = wcschr(slash, L'/')) != NULL;)
        *slash = L'\\';
    return wide;
}

char *narrow_text(const wchar_t *wide, int length)
{
    int count = length < 0 ? (int)wcslen(wide) : length;
    char *text = allocated(calloc(3 * (size_t)count + 1, 1));
    WideCharToMultiByte(CP_UTF8, 0, wide, count, text, 3 * count, NULL, NULL);
    return text;
}

bool has_drive(const char *path)
{
    return (path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z' && path[1] == ':';
}

int errno_of_last_error(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_DELETE_PENDING:
        return ENOENT;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_ACCESS_DENIED:
        return RtlGetLastNtStatus() == DELETE_IS_PENDING ? ENOENT : EACCES;
    case ERROR_PRIVILEGE_NOT_HELD:
    case ELEVATION_IS_REQUIRED:
        return EPERM;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
        return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DIR_NOT_EMPTY:
        return ENOTEMPTY;
    case ERROR_NOT_SAME_DEVICE:
        return EXDEV;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case QUOTA_IS_EXCEEDED:
        return ENOSPC;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
        return EPIPE;
    case ERROR_INVALID_HANDLE:
        return EBADF;
    case ERROR_INVALID_PARAMETER:
    case ERROR_INVALID_FUNCTION:
    case ERROR_NOT_SUPPORTED:
    case ERROR_CALL_NOT_IMPLEMENTED:
        return ENOSYS;
    case ERROR_BAD_EXE_FORMAT:
    case ERROR_EXE_MACHINE_TYPE_MISMATCH:
        return ENOEXEC;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_TOO_MANY_OPEN_FILES:
        return EMFILE;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
        return ENOMEM;
    default:
        return EIO;
    }
}

int code_of(bool succeeded)
{
    return succeeded ? 0 : errno_of_last_error();
}

void close_if_open(HANDLE handle)
{
    if (handle != NULL && handle != INVALID_HANDLE_VALUE)
        CloseHandle(handle);
}
