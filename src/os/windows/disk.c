#include "os/disk.h"

#include "os/path.h"
#include "os/windows/calls.h"
#include "os/windows/handle.h"
#include "os/windows/streams.h"

enum {
    LONGEST_TRANSFER = 1 << 24,
};

/* Windows promises that 32 bits of a handle are enough. */
static HANDLE handle_of(OsFile file)
{
    return LongToHandle(file);
}

typedef struct {
    const char *folder;
    OsEntryVisitor visit;
    void *data;
    int error;
} Scan;

static int inspect(const char *folder, const char *name, OsFileInfo *info)
{
    char *path = joined(folder, "/", name, NULL);
    int code = os_file_info(path, false, info);
    free(path);
    return code;
}

/* Each file is asked itself: its folder's entry lags behind while it is open or has two names. */
static bool scan_entry(const char *name, OsFileKind kind, void *data)
{
    (void)kind;
    Scan *scan = data;
    OsFileInfo info;
    int code = inspect(scan->folder, name, &info);
    if (code == 0)
        scan->visit(name, &info, scan->data);
    scan->error = code != ENOENT ? code : 0;
    return scan->error == 0;
}

static int check_folder(const char *path)
{
    OsFileInfo info;
    int code = os_file_info(path, false, &info);
    return code == 0 && info.kind != OS_FILE_FOLDER ? ENOTDIR : code;
}

int os_folder_scan(const char *path, OsEntryVisitor visit, void *data)
{
    Scan scan = {path, visit, data};
    int code = check_folder(path);
    if (code == 0)
        code = os_folder_list(path, scan_entry, &scan);
    return code != 0 ? code : scan.error;
}

int os_folder_inspect(const char *path, const char *const *names, size_t count, OsFileInfo *infos)
{
    int code = check_folder(path);
    for (size_t i = 0; i < count && code == 0; i++)
        code = inspect(path, names[i], &infos[i]);
    return code;
}

int os_file_open(const char *path, OsFile *file, OsFileInfo *info)
{
    /* Not opened as itself, which for a file in the cloud would skip fetching it. */
    int code = os_file_info(path, false, info);
    if (code == 0 && info->kind != OS_FILE_REGULAR)
        code = EINVAL;
    HANDLE handle = NULL;
    if (code == 0)
        code = handle_open(path, GENERIC_READ, OPEN_EXISTING, 0, &handle);
    if (code == 0)
        code = handle_info(handle, info);
    if (code != 0)
        close_if_open(handle);
    *file = code == 0 ? HandleToLong(handle) : -1;
    return code;
}

int os_file_create(const char *path, OsFile *file)
{
    HANDLE handle;
    int code = handle_open(path, GENERIC_WRITE, CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT, &handle);
    *file = HandleToLong(handle);
    return code;
}

static int transfer(OsFile file, char *bytes, size_t length, int64_t offset, bool writes)
{
    for (DWORD count = 0; length > 0; bytes += count, offset += count, length -= count) {
        OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
        DWORD wanted = (DWORD)min(length, LONGEST_TRANSFER);
        int code = code_of(writes ? WriteFile(handle_of(file), bytes, wanted, &count, &place)
                                  : ReadFile(handle_of(file), bytes, wanted, &count, &place));
        if (code != 0 || count == 0)
            return code != 0 ? code : EIO;
    }
    return 0;
}

int os_file_read_at(OsFile file, char *bytes, size_t length, int64_t offset)
{
    return transfer(file, bytes, length, offset, false);
}

int os_file_write_at(OsFile file, const char *bytes, size_t length, int64_t offset)
{
    return transfer(file, (char *)bytes, length, offset, true);
}

static char *final_path(HANDLE file)
{
    wchar_t *wide = allocated(malloc(LONGEST_PATH * sizeof *wide));
    bool is_known = GetFinalPathNameByHandleW(file, wide, LONGEST_PATH, 0) > 0;
    char *path = is_known ? os_path_respell(narrow_text(wide, -1)) : NULL;
    free(wide);
    return path;
}

/* That takes the right to write, so a read-only file is unlocked meanwhile. */
static int flush_file(const char *path)
{
    OsFileInfo info;
    bool unlocks = os_file_info(path, false, &info) == 0 && !(info.mode & 0200) &&
                   windows_set_mode(path, 0644) == 0;
    wchar_t *wide = wide_path(path);
    HANDLE file = CreateFileW(wide, GENERIC_WRITE, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    /* One that is closed to us was not written by us. */
    int code = code_of(file == INVALID_HANDLE_VALUE || FlushFileBuffers(file));
    close_if_open(file);
    free(wide);
    if (unlocks)
        (void)windows_set_mode(path, 0444);
    return code;
}

int os_file_close(OsFile file, bool durable)
{
    int code = durable ? code_of(FlushFileBuffers(handle_of(file))) : 0;
    char *path = code == EACCES ? final_path(handle_of(file)) : NULL;
    int closing = code_of(CloseHandle(handle_of(file)));
    if (path != NULL)
        code = flush_file(path);
    free(path);
    return code != 0 ? code : closing;
}

int os_file_clone(const char *from, const char *to)
{
    wchar_t *source = wide_path(from);
    wchar_t *target = wide_path(to);
    int code;
    int waited_ms = 0;
    do
        code = code_of(CopyFileW(source, target, TRUE));
    while (code == EBUSY && may_try_again(&waited_ms));
    free(source);
    free(target);
    return code;
}

int os_file_add_name(const char *existing, const char *path)
{
    wchar_t *source = wide_path(existing);
    wchar_t *target = wide_path(path);
    int code = code_of(CreateHardLinkW(target, source, NULL));
    free(source);
    free(target);
    return code;
}

int os_file_set_modified(const char *path, int64_t modified_ns)
{
    HANDLE file;
    int code = handle_open(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, AS_ITSELF, &file);
    FILE_BASIC_INFO basics = {.LastWriteTime.QuadPart = file_time_of(modified_ns)};
    if (code == 0)
        code = code_of(SetFileInformationByHandle(file, FileBasicInfo, &basics, sizeof basics));
    close_if_open(file);
    return code;
}

/* A new file inherits its folder's rights. */
void os_file_match_owner_of(const char *path, const char *folder)
{
    (void)path;
    (void)folder;
}

typedef struct {
    const char *folder;
    int64_t since;
    int error;
} Flush;

static bool flush_entry(const char *name, const FILE_ID_BOTH_DIR_INFO *entry, void *data)
{
    Flush *flush = data;
    char *path = joined(flush->folder, "/", name, NULL);
    OsFileKind kind = kind_of(entry->FileAttributes, entry->EaSize);
    if (kind == OS_FILE_FOLDER) {
        Flush below = {path, flush->since};
        (void)folder_visit(path, flush_entry, &below);
        flush->error = below.error;
    } else if (kind == OS_FILE_REGULAR &&
               max(entry->ChangeTime.QuadPart, entry->CreationTime.QuadPart) >= flush->since) {
        flush->error = flush_file(path);
    }
    free(path);
    return flush->error == 0;
}

/* Only an administrator can flush a volume, so this flushes each file below `path` that has changed
 * since this process began. */
int os_disk_flush(const char *path)
{
    FILETIME began;
    FILETIME unused;
    GetProcessTimes(GetCurrentProcess(), &began, &unused, &unused, &unused);
    Flush flush = {path, (int64_t)began.dwHighDateTime << 32 | began.dwLowDateTime};
    int code = folder_visit(path, flush_entry, &flush);
    return code != 0 ? code : flush.error;
}

char *os_real_path(const char *path)
{
    HANDLE file;
    if (handle_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, &file) !=
        0)
        return NULL;
    char *real = final_path(file);
    CloseHandle(file);
    if (real != NULL && has_drive(real))
        return real;
    /* A network drive keeps its letter, since cmd.exe cannot start in //server/share. */
    free(real);
    wchar_t *wide = wide_path(path);
    wchar_t *full = allocated(calloc(LONGEST_PATH, sizeof *full));
    GetFullPathNameW(wide, LONGEST_PATH, full, NULL);
    real = os_path_respell(narrow_text(full, -1));
    free(full);
    free(wide);
    return real;
}

bool os_file_is_own_output(const OsFileInfo *info)
{
    for (OsStream stream = OS_STDOUT; stream <= OS_STDERR; stream++) {
        OsFileInfo own;
        if (handle_info(stream_handle(stream), &own) == 0 && own.kind == OS_FILE_REGULAR &&
            own.inode == info->inode && own.device == info->device)
            return true;
    }
    return false;
}
