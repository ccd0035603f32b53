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
    HANDLE file;
    wchar_t *wide = wide_path(path);
    file = CreateFileW(wide, GENERIC_WRITE | DELETE, 0, NULL, OPEN_EXISTING, AS_ITSELF, NULL);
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

static int rename_by_name(const char *from, const wchar_t *to)
{
    wchar_t *source = wide_path(from);
    DWORD present = GetFileAttributesW(to);
    bool unlocks = present != INVALID_FILE_ATTRIBUTES && present & FILE_ATTRIBUTE_READONLY &&
                   SetFileAttributesW(to, present & ~FILE_ATTRIBUTE_READONLY);
    int code = code_of(MoveFileExW(source, to, MOVEFILE_REPLACE_EXISTING));
    if (code != 0 && unlocks)
        SetFileAttributesW(to, present);
    free(source);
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
        /* The older call also knows long paths on more versions of Windows. */
        if (code != 0 && code != EXDEV)
            code = rename_by_name(from, target);
        if (code == EACCES && is_folder(to) && !is_folder(from))
            code = EISDIR;
        else if (code == EACCES && is_folder(to))
            code = RemoveDirectoryW(target) ? rename_by_name(from, target) : errno_of_last_error();
    } while ((code == EACCES || code == EBUSY) && may_try_again(&waited_ms));
    free(target);
    return code == EACCES ? blame_other_program(code, to) : code;
}

/* An open file would keep its name, and so its folder, until it is closed. */
static bool move_out_of_the_way(const wchar_t *path, wchar_t place[MAX_PATH])
{
    wchar_t folder[MAX_PATH + 1];
    if (GetTempPathW(MAX_PATH + 1, folder) == 0 || GetTempFileNameW(folder, L"old", 0, place) == 0)
        return false;
    if (MoveFileExW(path, place, MOVEFILE_REPLACE_EXISTING))
        return true;
    DeleteFileW(place);
    return false;
}

static int remove_by_name(const char *path)
{
    wchar_t *wide = wide_path(path);
    DWORD present = GetFileAttributesW(wide);
    bool unlocks = present != INVALID_FILE_ATTRIBUTES && present & FILE_ATTRIBUTE_READONLY &&
                   SetFileAttributesW(wide, present & ~FILE_ATTRIBUTE_READONLY);
    wchar_t place[MAX_PATH];
    int code;
    if (present != INVALID_FILE_ATTRIBUTES && present & FILE_ATTRIBUTE_DIRECTORY)
        code = code_of(RemoveDirectoryW(wide));
    else
        code = code_of(
            DeleteFileW(is_in_use(path) && move_out_of_the_way(wide, place) ? place : wide));
    if (code != 0 && unlocks)
        SetFileAttributesW(wide, present);
    free(wide);
    return code;
}

int windows_remove(const char *path, Removable kinds)
{
    HANDLE file;
    int code = handle_open(path, DELETE | FILE_READ_ATTRIBUTES, OPEN_EXISTING, AS_ITSELF, &file);
    if (code == EACCES) /* Some file systems do not even open a read-only file for this. */
        code = handle_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, AS_ITSELF, &file);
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
        code = remove_by_name(path);
    while ((code == EACCES || code == EBUSY) && may_try_again(&waited_ms));
    return code == EACCES ? blame_other_program(code, path) : code;
}
