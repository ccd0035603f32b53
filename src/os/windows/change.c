/* Renames and removals that ignore the read-only attribute and outwait other programs. On NTFS the
 * name goes at once, even while the file is open; other file systems get the older calls. */
#include "os/windows/calls.h"
#include "os/windows/handle.h"

/* From headers newer than mingw-w64 10. */
#define DISPOSITION_INFO_EX ((FILE_INFO_BY_HANDLE_CLASS)21)
#define RENAME_INFO_EX ((FILE_INFO_BY_HANDLE_CLASS)22)
enum {
    DELETE_AT_ONCE_EVEN_IF_READ_ONLY = 0x01 | 0x02 | 0x10,
    REPLACE_AT_ONCE_EVEN_IF_READ_ONLY = 0x01 | 0x02 | 0x40,
};

typedef struct {
    DWORD flags;
    HANDLE folder;
    DWORD length;
    wchar_t name[LONGEST_PATH];
} Renaming;

int windows_set_mode(const char *path, int mode)
{
    wchar_t *wide = wide_path(path);
    DWORD present = GetFileAttributesW(wide);
    DWORD wanted =
        mode & 0200 ? present & ~FILE_ATTRIBUTE_READONLY : present | FILE_ATTRIBUTE_READONLY;
    /* On a folder the attribute means something else. */
    int code = code_of(present != INVALID_FILE_ATTRIBUTES &&
                       (present & FILE_ATTRIBUTE_DIRECTORY || wanted == present ||
                        SetFileAttributesW(wide, wanted)));
    free(wide);
    return code;
}

/* Windows gives the same answer for a file that is in use and one that is not ours. */
static int blame_other_program(int code, const char *path)
{
    wchar_t *wide = wide_path(path);
    HANDLE file = CreateFileW(wide, GENERIC_READ | DELETE, 0, NULL, OPEN_EXISTING, AS_ITSELF, NULL);
    bool is_in_use = code_of(file != INVALID_HANDLE_VALUE) == EBUSY;
    close_if_open(file);
    free(wide);
    return is_in_use ? EBUSY : code;
}

static bool is_in_use(const char *path)
{
    return blame_other_program(0, path) != 0;
}

static int rename_by_handle(const char *from, const wchar_t *to)
{
    Renaming *renaming = allocated(calloc(1, sizeof *renaming));
    renaming->flags = REPLACE_AT_ONCE_EVEN_IF_READ_ONLY;
    renaming->length = GetFullPathNameW(to, LONGEST_PATH, renaming->name, NULL) * sizeof *to;
    HANDLE file;
    int code = handle_open(from, DELETE | SYNCHRONIZE, OPEN_EXISTING, AS_ITSELF, &file);
    if (code == 0)
        code =
            code_of(SetFileInformationByHandle(file, RENAME_INFO_EX, renaming, sizeof *renaming));
    close_if_open(file);
    free(renaming);
    return code;
}

static bool is_read_only_file(const wchar_t *path)
{
    DWORD kind = GetFileAttributesW(path) & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY);
    return kind == FILE_ATTRIBUTE_READONLY;
}

/* A read-only file is moved aside, since unlocking it would unlock its other names too. */
static int rename_by_name(const char *from, const char *to)
{
    char *aside = joined(to, ".proctor-old", NULL);
    wchar_t *source = wide_path(from);
    wchar_t *target = wide_path(to);
    wchar_t *wide_aside = wide_path(aside);
    bool is_aside = is_read_only_file(target) && MoveFileExW(target, wide_aside, 0);
    int code = code_of(MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING));
    if (is_aside && code != 0)
        MoveFileExW(wide_aside, target, 0);
    else if (is_aside)
        (void)windows_remove(aside, REMOVE_FILE);
    free(wide_aside);
    free(target);
    free(source);
    free(aside);
    return code;
}

static bool is_folder(const char *path)
{
    OsFileInfo info;
    return os_file_info(path, false, &info) == 0 && info.kind == OS_FILE_FOLDER;
}

int windows_rename(const char *from, const char *to)
{
    wchar_t *target = wide_path(to);
    int code;
    int waited_ms = 0;
    do {
        code = rename_by_handle(from, target);
        if (code == EBUSY && is_in_use(from))
            break; /* Opening it has had its patience. */
        if (code != 0 && code != EXDEV)
            code = rename_by_name(from, to);
        if (code == EACCES && is_folder(to) && !is_folder(from))
            code = EISDIR;
        else if (code == EACCES && is_folder(to))
            code = RemoveDirectoryW(target) ? rename_by_name(from, to) : errno_of_last_error();
    } while ((code == EACCES || code == EBUSY) && may_try_again(&waited_ms));
    free(target);
    return code == EACCES ? blame_other_program(code, to) : code;
}

/* An open file would keep its name, and so its folder, until it is closed. */
static void move_out_of_the_way(const char *path)
{
    wchar_t folder[MAX_PATH + 1];
    wchar_t place[MAX_PATH];
    wchar_t *wide = wide_path(path);
    if (GetTempPathW(MAX_PATH + 1, folder) > 0 && GetTempFileNameW(folder, L"old", 0, place) != 0 &&
        !MoveFileExW(wide, place, MOVEFILE_REPLACE_EXISTING))
        DeleteFileW(place);
    free(wide);
}

static bool set_attributes(HANDLE file, DWORD attributes)
{
    FILE_BASIC_INFO basics = {.FileAttributes =
                                  attributes != 0 ? attributes : FILE_ATTRIBUTE_NORMAL};
    return SetFileInformationByHandle(file, FileBasicInfo, &basics, sizeof basics);
}

static int remove_on_close(const char *path)
{
    bool is_open = is_in_use(path);
    HANDLE file;
    int code = handle_open(path, DELETE | FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES,
                           OPEN_EXISTING, AS_ITSELF, &file);
    if (code != 0)
        return code;
    FILE_BASIC_INFO basics = {0};
    GetFileInformationByHandleEx(file, FileBasicInfo, &basics, sizeof basics);
    DWORD present = basics.FileAttributes;
    bool unlocks = present & FILE_ATTRIBUTE_READONLY &&
                   set_attributes(file, present & ~FILE_ATTRIBUTE_READONLY);
    if (is_open && !(present & FILE_ATTRIBUTE_DIRECTORY))
        move_out_of_the_way(path);
    FILE_DISPOSITION_INFO doom = {TRUE};
    code = code_of(SetFileInformationByHandle(file, FileDispositionInfo, &doom, sizeof doom));
    /* For the file's other names. */
    if (unlocks)
        set_attributes(file, present);
    CloseHandle(file);
    return code;
}

int windows_remove(const char *path, Removable kinds)
{
    HANDLE file;
    int code = handle_open(path, DELETE | FILE_READ_ATTRIBUTES, OPEN_EXISTING, AS_ITSELF, &file);
    OsFileInfo info = {0};
    if (code == 0)
        code = handle_info(file, &info);
    if (code == 0 && !(kinds & (info.kind == OS_FILE_FOLDER ? REMOVE_FOLDER : REMOVE_FILE)))
        code = info.kind == OS_FILE_FOLDER ? EISDIR : ENOTDIR;
    DWORD flags = DELETE_AT_ONCE_EVEN_IF_READ_ONLY;
    bool is_settled =
        code != 0 || SetFileInformationByHandle(file, DISPOSITION_INFO_EX, &flags, sizeof flags);
    close_if_open(file);
    if (is_settled)
        return code;
    int waited_ms = 0;
    do
        code = remove_on_close(path);
    while (code == EACCES && may_try_again(&waited_ms));
    return code == EACCES ? blame_other_program(code, path) : code;
}
