/* A handle on a folder keeps every folder above it from being renamed. So only the topmost folders
 * are opened, with all below them, and changes in folders that were not added are dropped. */
#include "os/notify.h"

#include "os/path.h"
#include "os/windows/handle.h"

enum {
    BUCKET_COUNT = 1 << 14,
    LOCAL_BYTES = 1 << 20,
    NETWORK_BYTES = 1 << 16, /* The most that a file server takes. */
    CHANGES = FILE_NOTIFY_CHANGE_FILE_NAME | FILE_NOTIFY_CHANGE_DIR_NAME |
              FILE_NOTIFY_CHANGE_LAST_WRITE | FILE_NOTIFY_CHANGE_SIZE,
};

typedef struct Folder {
    struct Folder *next;
    char *path;
} Folder;

typedef struct Tree {
    struct Tree *next;
    char *path;
    HANDLE handle;
    OVERLAPPED arrival;
    bool is_awaited;
    DWORD changes[LOCAL_BYTES / sizeof(DWORD)];
} Tree;

struct OsNotifier {
    HANDLE port; /* A packet's key is its tree, or 0 for a wake-up. */
    SRWLOCK lock;
    Tree *trees;
    Folder *folders[BUCKET_COUNT];
};

int os_notifier_open(OsNotifier **watch)
{
    HANDLE port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 0);
    if (port == NULL)
        return errno_of_last_error();
    *watch = allocated(calloc(1, sizeof **watch));
    (*watch)->port = port;
    return 0;
}

static void tree_free(Tree *tree)
{
    if (tree->is_awaited) {
        CancelIoEx(tree->handle, &tree->arrival);
        GetOverlappedResult(tree->handle, &tree->arrival, &(DWORD){0}, TRUE);
    }
    close_if_open(tree->handle);
    free(tree->path);
    free(tree);
}

void os_notifier_close(OsNotifier *watch)
{
    if (watch == NULL)
        return;
    for (Tree *tree; (tree = watch->trees) != NULL; tree_free(tree))
        watch->trees = tree->next;
    for (Folder **bucket = watch->folders; bucket < watch->folders + BUCKET_COUNT; bucket++) {
        for (Folder *folder; (folder = *bucket) != NULL; free(folder)) {
            *bucket = folder->next;
            free(folder->path);
        }
    }
    CloseHandle(watch->port);
    free(watch);
}

/* Where the folder is in the table, or would be. */
static Folder **find_folder(OsNotifier *watch, const char *path, size_t length)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)path[i];
    Folder **link = &watch->folders[hash % BUCKET_COUNT];
    while (*link != NULL && (strncmp((*link)->path, path, length) != 0 || (*link)->path[length]))
        link = &(*link)->next;
    return link;
}

static bool await_changes(Tree *tree)
{
    tree->is_awaited = ReadDirectoryChangesW(tree->handle, tree->changes, LOCAL_BYTES, TRUE,
                                             CHANGES, NULL, &tree->arrival, NULL) ||
                       ReadDirectoryChangesW(tree->handle, tree->changes, NETWORK_BYTES, TRUE,
                                             CHANGES, NULL, &tree->arrival, NULL);
    return tree->is_awaited;
}

static int cover(OsNotifier *watch, const char *folder)
{
    for (const Tree *tree = watch->trees; tree != NULL; tree = tree->next) {
        size_t length = strlen(tree->path);
        if (tree->is_awaited && strncmp(folder, tree->path, length) == 0 &&
            (folder[length] == '/' || folder[length] == '\0'))
            return 0;
    }
    Tree *tree = allocated(calloc(1, sizeof *tree));
    tree->path = joined(folder, NULL);
    int code = handle_open(folder, FILE_LIST_DIRECTORY, OPEN_EXISTING,
                           FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OVERLAPPED, &tree->handle);
    if (code == 0)
        code = code_of(CreateIoCompletionPort(tree->handle, watch->port, (ULONG_PTR)tree, 0) &&
                       await_changes(tree));
    if (code != 0) {
        tree_free(tree);
        return code;
    }
    tree->next = watch->trees;
    watch->trees = tree;
    return 0;
}

int os_notifier_add(OsNotifier *watch, const char *folder)
{
    AcquireSRWLockExclusive(&watch->lock);
    int code = cover(watch, folder);
    Folder **place = find_folder(watch, folder, strlen(folder));
    if (code == 0 && *place == NULL) {
        *place = allocated(malloc(sizeof **place));
        **place = (Folder){.path = joined(folder, NULL)};
    }
    ReleaseSRWLockExclusive(&watch->lock);
    return code;
}

static bool tell(OsNotifier *watch, const Tree *tree, const FILE_NOTIFY_INFORMATION *change,
                 OsChangeVisitor visit, void *data)
{
    char *name = narrow_text(change->FileName, (int)(change->FileNameLength / sizeof(wchar_t)));
    char *path = joined(tree->path, "/", os_path_respell(name), NULL);
    AcquireSRWLockShared(&watch->lock);
    bool is_news = *find_folder(watch, path, (size_t)(strrchr(path, '/') - path)) != NULL;
    ReleaseSRWLockShared(&watch->lock);
    /* A folder counts as modified whenever something in it is. */
    OsFileInfo info;
    if (is_news && change->Action == FILE_ACTION_MODIFIED && os_file_info(path, false, &info) == 0)
        is_news = info.kind != OS_FILE_FOLDER;
    if (is_news)
        visit(path, data);
    free(path);
    free(name);
    return is_news;
}

static bool tell_all(OsNotifier *watch, const Tree *tree, OsChangeVisitor visit, void *data)
{
    bool has_news = false;
    for (const char *at = (const char *)tree->changes;;) {
        const FILE_NOTIFY_INFORMATION *change = (const FILE_NOTIFY_INFORMATION *)at;
        has_news |= tell(watch, tree, change, visit, data);
        if (change->NextEntryOffset == 0)
            return has_news;
        at += change->NextEntryOffset;
    }
}

bool os_notifier_wait(OsNotifier *watch, int timeout_ms, OsChangeVisitor visit, void *data)
{
    ULONGLONG deadline = GetTickCount64() + (ULONGLONG)timeout_ms;
    for (bool has_news = false; !has_news;) {
        ULONGLONG now = GetTickCount64();
        DWORD left_ms = timeout_ms < 0 ? INFINITE : (DWORD)(max(deadline, now) - now);
        DWORD length = 0;
        ULONG_PTR key = 0;
        OVERLAPPED *arrival = NULL;
        bool is_whole = GetQueuedCompletionStatus(watch->port, &length, &key, &arrival, left_ms);
        if (arrival == NULL)
            return false;
        /* The system ends a wait with the thread that began it, and nothing is missed by that. */
        bool was_handed_over = !is_whole && GetLastError() == ERROR_OPERATION_ABORTED;
        Tree *tree = (Tree *)key;
        if (is_whole && length > 0) {
            has_news = tell_all(watch, tree, visit, data);
        } else if (!was_handed_over) {
            visit(NULL, data);
            has_news = true;
        }
        AcquireSRWLockExclusive(&watch->lock);
        (void)await_changes(tree);
        ReleaseSRWLockExclusive(&watch->lock);
    }
    return true;
}

void os_notifier_wake(OsNotifier *watch)
{
    PostQueuedCompletionStatus(watch->port, 0, 0, NULL);
}
