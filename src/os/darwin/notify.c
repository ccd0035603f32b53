/* Looks at the folders again and again. kqueue needs a descriptor for each file to hear a save, and
 * a process may have few. */
#include "os/notify.h"

#include "os/disk.h"
#include "os/posix/clock.h"
#include "os/posix/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    SHORTEST_REST_MS = 100,
    REST_FACTOR = 10, /* So looking takes a tenth of a core at most. */
};

typedef struct {
    uint64_t names, states; /* Sums, so that the order of entries does not count. */
    int64_t newest_ns;
} Look;

typedef struct Folder {
    char *path;
    Look look;
    struct Folder *next;
} Folder;

struct OsNotifier {
    int wakeups[2];
    pthread_mutex_t lock; /* For the next two. A folder stays once it is added. */
    Folder *first;
    void *paths;
    int64_t look_at;
};

typedef struct {
    const Folder *folder;
    Look look;
    OsChangeVisitor visit; /* NULL for the first look. */
    void *data;
} Looking;

static uint64_t mix(uint64_t digest, uint64_t value)
{
    return (digest ^ value) * UINT64_C(0x100000001b3);
}

static void look_at_entry(const char *name, const OsFileInfo *info, void *data)
{
    Looking *looking = data;
    uint64_t digest = 1;
    for (const char *letter = name; *letter != '\0'; letter++)
        digest = mix(digest, (unsigned char)*letter);
    looking->look.names += digest;
    if (info->kind == OS_FILE_FOLDER)
        return;
    looking->look.states += mix(mix(digest, (uint64_t)info->changed_ns), (uint64_t)info->size);
    looking->look.newest_ns = MAX(looking->look.newest_ns, info->changed_ns);
    if (looking->visit != NULL && info->changed_ns > looking->folder->look.newest_ns) {
        char path[PATH_MAX + NAME_MAX + 2];
        (void)snprintf(path, sizeof path, "%s/%s", looking->folder->path, name);
        looking->visit(path, looking->data);
    }
}

/* Returns whether it has changed. */
static bool look_at_folder(Folder *folder, OsChangeVisitor visit, void *data)
{
    Looking looking = {.folder = folder, .visit = visit, .data = data};
    (void)os_folder_scan(folder->path, look_at_entry, &looking);
    Look before = folder->look;
    Look now = folder->look = looking.look;
    bool changed = now.names != before.names || now.states != before.states;
    bool was_named = now.names == before.names && now.newest_ns > before.newest_ns;
    if (changed && !was_named && visit != NULL)
        visit(NULL, data);
    return changed;
}

static int by_text(const void *left, const void *right)
{
    return strcmp(left, right);
}

int os_notifier_open(OsNotifier **watch)
{
    OsNotifier *made = calloc(1, sizeof *made);
    if (made == NULL || system_pipe(made->wakeups) != 0) {
        int code = errno;
        free(made);
        return code;
    }
    (void)fcntl(made->wakeups[1], F_SETFL, O_NONBLOCK);
    pthread_mutex_init(&made->lock, NULL);
    *watch = made;
    return 0;
}

void os_notifier_close(OsNotifier *watch)
{
    if (watch == NULL)
        return;
    for (Folder *folder; (folder = watch->first) != NULL; free(folder)) {
        watch->first = folder->next;
        (void)tdelete(folder->path, &watch->paths, by_text);
        free(folder->path);
    }
    close(watch->wakeups[0]);
    close(watch->wakeups[1]);
    pthread_mutex_destroy(&watch->lock);
    free(watch);
}

static int add(OsNotifier *watch, const char *path)
{
    Folder *folder = calloc(1, sizeof *folder);
    char *copy = strdup(path);
    if (folder == NULL || copy == NULL || tsearch(copy, &watch->paths, by_text) == NULL) {
        free(folder);
        free(copy);
        return ENOMEM;
    }
    *folder = (Folder){.path = copy, .next = watch->first};
    (void)look_at_folder(folder, NULL, NULL);
    watch->first = folder;
    return 0;
}

int os_notifier_add(OsNotifier *watch, const char *folder)
{
    pthread_mutex_lock(&watch->lock);
    int code = tfind(folder, &watch->paths, by_text) != NULL ? 0 : add(watch, folder);
    pthread_mutex_unlock(&watch->lock);
    return code;
}

static bool look_at_all(OsNotifier *watch, OsChangeVisitor visit, void *data)
{
    int64_t began = clock_now_ms();
    pthread_mutex_lock(&watch->lock);
    Folder *folder = watch->first;
    pthread_mutex_unlock(&watch->lock);
    bool changed = false;
    for (; folder != NULL; folder = folder->next)
        changed |= look_at_folder(folder, visit, data);
    int64_t now = clock_now_ms();
    watch->look_at = now + MAX((now - began) * REST_FACTOR, SHORTEST_REST_MS);
    return changed;
}

bool os_notifier_wait(OsNotifier *watch, int timeout_ms, OsChangeVisitor visit, void *data)
{
    int64_t deadline = timeout_ms < 0 ? INT64_MAX : clock_now_ms() + timeout_ms;
    do {
        struct pollfd wakeup = {watch->wakeups[0], POLLIN};
        if (poll(&wakeup, 1, clock_ms_until(MIN(watch->look_at, deadline), INT_MAX)) > 0) {
            char heard[256];
            (void)!read(watch->wakeups[0], heard, sizeof heard);
            return false;
        }
        if (clock_now_ms() >= watch->look_at && look_at_all(watch, visit, data))
            return true;
    } while (clock_now_ms() < deadline);
    return false;
}

void os_notifier_wake(OsNotifier *watch)
{
    (void)!write(watch->wakeups[1], "", 1);
}
