#include "os/notify.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

struct OsNotifier {
    int changes, wakeups;
    pthread_mutex_t lock;
    char **folders; /* By watch descriptor. */
    size_t room;
};

int os_notifier_open(OsNotifier **watch)
{
    OsNotifier *made = calloc(1, sizeof *made);
    if (made == NULL)
        return ENOMEM;
    pthread_mutex_init(&made->lock, NULL);
    made->wakeups = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    made->changes = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (made->wakeups < 0 || made->changes < 0) {
        int code = errno;
        os_notifier_close(made);
        return code;
    }
    *watch = made;
    return 0;
}

void os_notifier_close(OsNotifier *watch)
{
    if (watch == NULL)
        return;
    close(watch->changes);
    close(watch->wakeups);
    for (size_t i = 0; i < watch->room; i++)
        free(watch->folders[i]);
    free((void *)watch->folders);
    pthread_mutex_destroy(&watch->lock);
    free(watch);
}

static int remember(OsNotifier *watch, size_t number, const char *folder)
{
    if (number >= watch->room) {
        size_t room = 2 * number + 64;
        char **folders = (char **)realloc((void *)watch->folders, room * sizeof *folders);
        if (folders == NULL)
            return ENOMEM;
        memset((void *)(folders + watch->room), 0, (room - watch->room) * sizeof *folders);
        watch->folders = folders;
        watch->room = room;
    }
    free(watch->folders[number]);
    watch->folders[number] = strdup(folder);
    return watch->folders[number] != NULL ? 0 : ENOMEM;
}

int os_notifier_add(OsNotifier *watch, const char *folder)
{
    pthread_mutex_lock(&watch->lock);
    int number = inotify_add_watch(watch->changes, folder,
                                   IN_CLOSE_WRITE | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE |
                                       IN_ONLYDIR | IN_EXCL_UNLINK);
    int code = number < 0 ? errno : remember(watch, (size_t)number, folder);
    pthread_mutex_unlock(&watch->lock);
    return code;
}

static void tell(OsNotifier *watch, const struct inotify_event *event, OsChangeVisitor visit,
                 void *data)
{
    char path[PATH_MAX + NAME_MAX + 2] = "";
    pthread_mutex_lock(&watch->lock);
    if (event->len > 0 && (size_t)event->wd < watch->room && watch->folders[event->wd] != NULL)
        (void)snprintf(path, sizeof path, "%s/%s", watch->folders[event->wd], event->name);
    pthread_mutex_unlock(&watch->lock);
    if (event->mask & IN_Q_OVERFLOW)
        visit(NULL, data);
    else if (path[0] != '\0')
        visit(path, data);
}

bool os_notifier_wait(OsNotifier *watch, int timeout_ms, OsChangeVisitor visit, void *data)
{
    struct pollfd sources[] = {{watch->changes, POLLIN}, {watch->wakeups, POLLIN}};
    if (poll(sources, 2, timeout_ms) <= 0)
        return false;
    if (sources[1].revents != 0) {
        eventfd_t count;
        (void)eventfd_read(watch->wakeups, &count);
        return false;
    }
    _Alignas(struct inotify_event) char buffer[32 << 10];
    ssize_t length = read(watch->changes, buffer, sizeof buffer);
    for (ssize_t at = 0; at < length;) {
        const struct inotify_event *event = (const struct inotify_event *)(buffer + at);
        tell(watch, event, visit, data);
        at += (ssize_t)(sizeof *event + event->len);
    }
    return true;
}

void os_notifier_wake(OsNotifier *watch)
{
    (void)eventfd_write(watch->wakeups, 1);
}
