#include "os/file.h"

#include "os/windows/calls.h"
#include "os/windows/handle.h"

#include <fcntl.h>
#include <io.h>

int os_file_info(const char *path, bool follow_links, OsFileInfo *info)
{
    HANDLE file;
    int code = handle_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING,
                           follow_links ? FILE_FLAG_BACKUP_SEMANTICS : AS_ITSELF, &file);
    /* The Store's aliases of programs lead nowhere that can be opened. */
    if (follow_links && code == EIO && GetLastError() == ERROR_CANT_ACCESS_FILE)
        return os_file_info(path, false, info);
    if (code == 0)
        code = handle_info(file, info);
    close_if_open(file);
    return code;
}

typedef struct {
    OsFolderVisitor visit;
    void *data;
} Listing;

static bool list_entry(const char *name, const FILE_ID_BOTH_DIR_INFO *entry, void *data)
{
    const Listing *listing = data;
    /* For a reparse point, EaSize holds the tag. */
    return listing->visit(name, kind_of(entry->FileAttributes, entry->EaSize), listing->data);
}

int os_folder_list(const char *path, OsFolderVisitor visit, void *data)
{
    return folder_visit(path, list_entry, &(Listing){visit, data});
}

typedef struct {
    const char *folder;
    int first_error;
} Removal;

static bool remove_entry(const char *name, OsFileKind kind, void *data)
{
    (void)kind;
    Removal *removal = data;
    char *path = joined(removal->folder, "/", name, NULL);
    int error = os_remove_tree(path);
    free(path);
    if (removal->first_error == 0)
        removal->first_error = error;
    return true;
}

int os_remove_tree(const char *path)
{
    int error = windows_remove(path, REMOVE_FILE | REMOVE_FOLDER);
    if (error == ENOTEMPTY || error == EBUSY) {
        OsFileInfo info;
        if (os_file_info(path, false, &info) != 0 || info.kind != OS_FILE_FOLDER)
            return error;
        Removal removal = {path};
        (void)os_folder_list(path, remove_entry, &removal);
        error =
            removal.first_error != 0 ? removal.first_error : windows_remove(path, REMOVE_FOLDER);
    }
    return error == ENOENT ? 0 : error;
}

int windows_open_stream(const char *path, const char *mode, FILE **stream)
{
    bool updates = strchr(mode, '+') != NULL;
    DWORD access = mode[0] == 'r' || updates ? GENERIC_READ : FILE_READ_ATTRIBUTES;
    DWORD creation = OPEN_EXISTING;
    if (mode[0] == 'a') {
        /* Without the right to overwrite, each write lands at the end, whoever else appends. */
        access |= FILE_GENERIC_WRITE & ~FILE_WRITE_DATA;
        creation = OPEN_ALWAYS;
    } else if (mode[0] == 'w') {
        access |= GENERIC_WRITE;
        creation = strchr(mode, 'x') != NULL ? CREATE_NEW : OPEN_ALWAYS;
    } else if (updates) {
        access |= GENERIC_WRITE;
    }
    HANDLE file;
    int code = handle_open(path, access, creation, 0, &file);
    /* CREATE_ALWAYS would refuse a hidden file. */
    if (code == 0 && mode[0] == 'w' && GetLastError() == ERROR_ALREADY_EXISTS &&
        GetFileType(file) == FILE_TYPE_DISK)
        code = code_of(SetEndOfFile(file));
    int flags = _O_BINARY | _O_NOINHERIT | (mode[0] == 'a' ? _O_APPEND : 0);
    int descriptor = code == 0 ? _open_osfhandle((intptr_t)file, flags) : -1;
    if (descriptor < 0) {
        close_if_open(file);
        return code != 0 ? code : EMFILE;
    }
    *stream = _fdopen(descriptor, (char[]){mode[0], 'b', updates ? '+' : '\0', '\0'});
    if (*stream == NULL)
        _close(descriptor);
    return *stream != NULL ? 0 : EMFILE;
}
