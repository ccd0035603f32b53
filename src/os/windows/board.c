#include "os/board.h"

#include "os/path.h"
#include "os/windows/calls.h"
#include "os/windows/lock.h"

#include <shlobj.h>

struct OsBoard {
    char *path;
};

struct OsNotice {
    const OsBoard *board;
    char *path;
    HANDLE file;
    OsFileLock *lock; /* Owns `file`. */
};

static BOOL CALLBACK find_default_path(INIT_ONCE *once, void *path, void **unused)
{
    (void)once;
    (void)unused;
    wchar_t wide[MAX_PATH] = L"C:\\ProgramData";
    SHGetFolderPathW(NULL, CSIDL_COMMON_APPDATA, NULL, SHGFP_TYPE_CURRENT, wide);
    char *folder = os_path_respell(narrow_text(wide, -1));
    *(char **)path = joined(folder, "/proctor-locks", NULL);
    free(folder);
    return TRUE;
}

/* A folder in ProgramData inherits the rights that a board needs: all may add files, and read. */
const char *os_board_default_path(void)
{
    static INIT_ONCE once;
    static char *path;
    InitOnceExecuteOnce(&once, find_default_path, (void *)&path, NULL);
    return path;
}

int os_board_open(const char *path, bool create, OsBoard **board)
{
    OsFileInfo info;
    int code = os_file_info(path, false, &info);
    if (code == ENOENT && create) {
        wchar_t *wide = wide_path(path);
        code = code_of(CreateDirectoryW(wide, NULL));
        free(wide);
        if (code == 0 || code == EEXIST)
            code = os_file_info(path, false, &info);
    }
    if (code != 0 || info.kind != OS_FILE_FOLDER)
        return code != 0 ? code : ENOTDIR;
    *board = allocated(malloc(sizeof **board));
    (*board)->path = joined(path, NULL);
    return 0;
}

void os_board_close(OsBoard *board)
{
    if (board != NULL)
        free(board->path);
    free(board);
}

int os_board_list(OsBoard *board, OsFolderVisitor visit, void *data)
{
    return os_folder_list(board->path, visit, data);
}

static bool look_at(const OsBoard *board, const char *name, char *text, size_t size, bool tidies)
{
    char *path = joined(board->path, "/", name, NULL);
    HANDLE file;
    int code = handle_open(path, GENERIC_READ, OPEN_EXISTING, AS_ITSELF, &file);
    /* These say nothing about the notice. */
    bool is_live = code == 0 ? lock_is_on(file) : code == EBUSY || code == EMFILE || code == ENOMEM;
    DWORD length = 0;
    if (code == 0 && is_live && size > 0)
        ReadFile(file, text, (DWORD)size - 1, &length, NULL);
    if (size > 0)
        text[length] = '\0';
    close_if_open(file);
    if (code == 0 && !is_live && tidies) {
        /* One try: another user's is not ours to take down. */
        wchar_t *wide = wide_path(path);
        DeleteFileW(wide);
        free(wide);
    }
    free(path);
    return is_live;
}

bool os_board_is_live(OsBoard *board, const char *name)
{
    return look_at(board, name, NULL, 0, false);
}

bool os_board_read(OsBoard *board, const char *name, char *text, size_t size)
{
    return look_at(board, name, text, size, true);
}

int os_notice_post(OsBoard *board, const char *name, OsNotice **notice)
{
    OsNotice made = {board, joined(board->path, "/", name, NULL)};
    int code = handle_open(made.path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, 0, &made.file);
    if (code == 0)
        code = lock_take(made.file, &made.lock);
    if (code != 0) {
        free(made.path);
        return code;
    }
    *notice = allocated(malloc(sizeof made));
    **notice = made;
    return 0;
}

int os_notice_append(OsNotice *notice, const char *text)
{
    return code_of(WriteFile(notice->file, text, (DWORD)strlen(text), &(DWORD){0}, NULL));
}

int os_notice_rename(OsNotice *notice, const char *name)
{
    char *path = joined(notice->board->path, "/", name, NULL);
    int code = windows_rename(notice->path, path);
    free(code == 0 ? notice->path : path);
    if (code == 0)
        notice->path = path;
    return code;
}

void os_notice_take_down(OsNotice *notice)
{
    if (notice == NULL)
        return;
    os_file_lock_release(notice->lock);
    (void)windows_remove(notice->path, REMOVE_FILE);
    free(notice->path);
    free(notice);
}
