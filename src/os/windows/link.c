/* Symbolic links and junctions, which are both links to the rest of proctor. */
#include "os/disk.h"
#include "os/path.h"
#include "os/windows/calls.h"
#include "os/windows/handle.h"

#include <stddef.h>
#include <winioctl.h>

enum {
    WITHOUT_PRIVILEGE = 2, /* SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE */
    MOST_NAME_UNITS = MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(wchar_t),
};

/* REPARSE_DATA_BUFFER, which only the headers for drivers have. Offsets and lengths are bytes. */
typedef struct {
    DWORD tag;
    WORD length, unused;
    WORD target_at, target_length, shown_at, shown_length;
    wchar_t names[MOST_NAME_UNITS]; /* In a symbolic link, after four bytes of flags. */
} Reparse;

char *handle_link_target(HANDLE handle)
{
    Reparse link;
    DWORD size;
    if (!DeviceIoControl(handle, FSCTL_GET_REPARSE_POINT, NULL, 0, &link, sizeof link, &size,
                         NULL) ||
        kind_of(FILE_ATTRIBUTE_REPARSE_POINT, link.tag) != OS_FILE_LINK)
        return NULL;
    const wchar_t *names = link.names + (link.tag == IO_REPARSE_TAG_SYMLINK ? 2 : 0);
    char *target = narrow_text(names + link.target_at / 2, link.target_length / 2);
    if (strncmp(target, "\\??\\", 4) == 0)
        target[1] = '\\';
    return os_path_respell(target);
}

char *windows_read_link(const char *path)
{
    HANDLE link;
    if (handle_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, AS_ITSELF, &link) != 0)
        return NULL;
    char *target = handle_link_target(link);
    CloseHandle(link);
    return target;
}

static int create_junction(const char *target, const char *path, const wchar_t *wide)
{
    char *spelled = joined("/?", "?/", target, NULL);
    wchar_t *name = wide_path(spelled);
    size_t bytes = wcslen(name) * sizeof *name;
    Reparse link = {
        .tag = IO_REPARSE_TAG_MOUNT_POINT,
        .length = (WORD)(4 * sizeof(WORD) + bytes + 2 * sizeof *name),
        .target_length = (WORD)bytes,
        .shown_at = (WORD)(bytes + sizeof *name),
    };
    int code = bytes < sizeof link.names / 2 ? code_of(CreateDirectoryW(wide, NULL)) : ENAMETOOLONG;
    if (code == 0) {
        memcpy(link.names, name, bytes);
        HANDLE folder;
        code = handle_open(path, GENERIC_WRITE, OPEN_EXISTING, AS_ITSELF, &folder);
        if (code == 0)
            code = code_of(DeviceIoControl(folder, FSCTL_SET_REPARSE_POINT, &link,
                                           offsetof(Reparse, target_at) + link.length, NULL, 0,
                                           &(DWORD){0}, NULL));
        close_if_open(folder);
        if (code != 0)
            RemoveDirectoryW(wide);
    }
    free(name);
    free(spelled);
    return code;
}

/* Windows must be told. A target that is not there yet is guessed from its name. */
static bool leads_to_folder(const char *target, const char *path)
{
    bool is_absolute = has_drive(target) || target[0] == '/';
    char *place = is_absolute ? joined(target, NULL) : joined(path, "/../", target, NULL);
    OsFileInfo info;
    bool exists = os_file_info(place, true, &info) == 0;
    free(place);
    const char *slash = strrchr(target, '/');
    return exists ? info.kind == OS_FILE_FOLDER : strchr(slash ? slash : target, '.') == NULL;
}

int os_link_create(const char *target, const char *path)
{
    bool is_folder = leads_to_folder(target, path);
    wchar_t *wide = wide_path(path);
    wchar_t *wide_target = wide_path(target);
    DWORD flags = WITHOUT_PRIVILEGE | (is_folder ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0);
    int code = code_of(CreateSymbolicLinkW(wide, wide_target, flags));
    /* Outside Developer Mode, that is the only link an ordinary user can make. */
    if (code == EPERM && is_folder && has_drive(target))
        code = create_junction(target, path, wide);
    free(wide_target);
    free(wide);
    OsFileInfo info;
    /* Wine claims success, and makes nothing. */
    return code == 0 && os_file_info(path, false, &info) != 0 ? ENOSYS : code;
}
