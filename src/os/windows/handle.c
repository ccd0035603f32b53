#include "os/windows/handle.h"

enum {
    /* Virus scanners and indexers hold a file for a moment after it was written. */
    PATIENCE_MS = 1500,
    LISTING_BYTES = 32 * 1024,
    TICK_NS = 100,
};

/* Windows counts from 1601. */
#define TICKS_UNTIL_1970 116444736000000000

bool may_try_again(int *waited_ms)
{
    if (*waited_ms >= PATIENCE_MS)
        return false;
    int pause_ms = 1 + *waited_ms / 2;
    Sleep((DWORD)pause_ms);
    *waited_ms += pause_ms;
    return true;
}

int handle_open(const char *path, DWORD access, DWORD creation, DWORD flags, HANDLE *handle)
{
    wchar_t *wide = wide_path(path);
    int code;
    int waited_ms = 0;
    do {
        *handle = CreateFileW(wide, access, SHARE_ALL, NULL, creation, flags, NULL);
        code = code_of(*handle != INVALID_HANDLE_VALUE);
    } while (code == EBUSY && may_try_again(&waited_ms));
    DWORD attributes = code == EACCES ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    if (attributes != INVALID_FILE_ATTRIBUTES && creation == CREATE_NEW)
        code = EEXIST;
    else if (attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY &&
             !(flags & FILE_FLAG_BACKUP_SEMANTICS))
        code = EISDIR;
    free(wide);
    return code;
}

int64_t nanoseconds_of(int64_t file_time)
{
    return (int64_t)((uint64_t)(file_time - TICKS_UNTIL_1970) * TICK_NS);
}

int64_t file_time_of(int64_t nanoseconds)
{
    return nanoseconds / TICK_NS + TICKS_UNTIL_1970;
}

/* Other reparse points, such as OneDrive's, are ordinary files and folders to their users. */
OsFileKind kind_of(DWORD attributes, DWORD reparse_tag)
{
    if (attributes & FILE_ATTRIBUTE_REPARSE_POINT &&
        (reparse_tag == IO_REPARSE_TAG_SYMLINK || reparse_tag == IO_REPARSE_TAG_MOUNT_POINT))
        return OS_FILE_LINK;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FILE_FOLDER : OS_FILE_REGULAR;
}

int handle_info(HANDLE handle, OsFileInfo *info)
{
    *info = (OsFileInfo){.kind = OS_FILE_OTHER};
    if (GetFileType(handle) != FILE_TYPE_DISK)
        return 0;
    BY_HANDLE_FILE_INFORMATION file;
    FILE_BASIC_INFO times;
    if (!GetFileInformationByHandle(handle, &file) ||
        !GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times))
        return errno_of_last_error();
    FILE_ATTRIBUTE_TAG_INFO reparse = {0};
    if (file.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
        !GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &reparse, sizeof reparse))
        return errno_of_last_error();
    info->kind = kind_of(file.dwFileAttributes, reparse.ReparseTag);
    char *target = info->kind == OS_FILE_LINK ? handle_link_target(handle) : NULL;
    info->mode = 0755;
    if (info->kind == OS_FILE_REGULAR) {
        info->mode = file.dwFileAttributes & FILE_ATTRIBUTE_READONLY ? 0444 : 0644;
        info->size = (int64_t)file.nFileSizeHigh << 32 | file.nFileSizeLow;
    } else if (target != NULL) {
        info->size = (int64_t)strlen(target);
    }
    info->modified_ns = nanoseconds_of(times.LastWriteTime.QuadPart);
    /* FAT keeps no time of change. */
    info->changed_ns = times.ChangeTime.QuadPart != 0 ? nanoseconds_of(times.ChangeTime.QuadPart)
                                                      : info->modified_ns;
    info->device = file.dwVolumeSerialNumber;
    info->inode = (uint64_t)file.nFileIndexHigh << 32 | file.nFileIndexLow;
    free(target);
    return 0;
}

static bool visit_batch(const char *batch, ListingVisitor visit, void *data)
{
    for (;;) {
        const FILE_ID_BOTH_DIR_INFO *entry = (const FILE_ID_BOTH_DIR_INFO *)batch;
        char *name = narrow_text(entry->FileName, (int)(entry->FileNameLength / sizeof(wchar_t)));
        bool goes_on =
            strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || visit(name, entry, data);
        free(name);
        if (!goes_on || entry->NextEntryOffset == 0)
            return goes_on;
        batch += entry->NextEntryOffset;
    }
}

int folder_visit(const char *path, ListingVisitor visit, void *data)
{
    HANDLE folder;
    int code = handle_open(path, FILE_LIST_DIRECTORY | FILE_READ_ATTRIBUTES | SYNCHRONIZE,
                           OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, &folder);
    if (code != 0)
        return code;
    char *batch = allocated(malloc(LISTING_BYTES));
    FILE_BASIC_INFO basics;
    code = code_of(GetFileInformationByHandleEx(folder, FileBasicInfo, &basics, sizeof basics));
    if (code == 0 && !(basics.FileAttributes & FILE_ATTRIBUTE_DIRECTORY))
        code = ENOTDIR;
    while (code == 0) {
        if (!GetFileInformationByHandleEx(folder, FileIdBothDirectoryInfo, batch, LISTING_BYTES)) {
            /* The second: an empty drive, which has no "." either. */
            code = code_of(GetLastError() == ERROR_NO_MORE_FILES ||
                           GetLastError() == ERROR_FILE_NOT_FOUND);
            break;
        }
        if (!visit_batch(batch, visit, data))
            break;
    }
    free(batch);
    CloseHandle(folder);
    return code;
}
