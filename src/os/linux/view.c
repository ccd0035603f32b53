/* A view is a mount namespace with an overlay on each folder. A short-lived child sets it up, and
 * open handles keep it, so there is no process to lose and nothing to unmount. */
#include "os/linux/view.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SHORT_PATH = 64,
};

static int code_of(long result)
{
    return result < 0 ? errno : 0;
}

static bool is_below(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    return strncmp(folder, path, length) == 0 && path[length] == '/';
}

bool view_hides_a_mount(const char *const *folders)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (table == NULL)
        return false;
    bool found = false;
    struct mntent row;
    char texts[2 * PATH_MAX];
    while (!found && getmntent_r(table, &row, texts, sizeof texts) != NULL) {
        for (const char *const *folder = folders; *folder != NULL; folder++)
            found = found || is_below(*folder, row.mnt_dir);
    }
    endmntent(table);
    return found;
}

int view_write_setting(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    int error = code_of(write(fd, text, strlen(text)));
    close(fd);
    return error;
}

static int map_own_id(const char *path, unsigned id)
{
    char line[SHORT_PATH];
    snprintf(line, sizeof line, "%u %u 1", id, id);
    return view_write_setting(path, line);
}

/* An administrator needs no user namespace, and would lose the other users' files in one. */
int view_leave_namespace(bool *privileged)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    *privileged = unshare(CLONE_NEWNS) == 0;
    int error = *privileged ? 0 : code_of(unshare(CLONE_NEWUSER | CLONE_NEWNS));
    if (error == 0 && !*privileged)
        error = view_write_setting("/proc/self/setgroups", "deny");
    if (error == 0 && !*privileged)
        error = map_own_id("/proc/self/uid_map", user);
    if (error == 0 && !*privileged)
        error = map_own_id("/proc/self/gid_map", group);
    return error != 0 ? error : code_of(mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL));
}

/* The view shows the mode and owner of a folder of the upper layer in place of the real one's. */
static int make_folder_like(int real_parent, const char *real_name, int parent, const char *name)
{
    struct stat real;
    if (fstatat(real_parent, real_name, &real, 0) != 0 || mkdirat(parent, name, S_IRWXU) != 0)
        return errno;
    (void)code_of(fchownat(parent, name, real.st_uid, real.st_gid, 0));
    return code_of(fchmodat(parent, name, (real.st_mode & 07777) | S_IRWXU, 0));
}

/* Makes the folders of the upper layer that lead to `path`, which is relative to both layers. */
static int make_way(int lower, int upper, char *path)
{
    int error = 0;
    for (char *slash = path; error == 0 && (slash = strchr(slash, '/')) != NULL; *slash++ = '/') {
        *slash = '\0';
        error = make_folder_like(lower, path, upper, path);
        error = error == EEXIST ? 0 : error;
    }
    return error;
}

/* In a user namespace the kernel cannot copy another user's folder up, which it has to do before
 * anything below that folder is written. */
static int make_ways(const char *folder, int lower, const char *upper_name,
                     const char *const *inner)
{
    int upper = open(upper_name, O_PATH | O_CLOEXEC);
    int error = code_of(upper);
    for (; error == 0 && *inner != NULL; inner++) {
        char path[PATH_MAX];
        if (!is_below(folder, *inner))
            continue;
        snprintf(path, sizeof path, "%s/", *inner + strlen(folder) + 1);
        error = make_way(lower, upper, path);
    }
    if (upper >= 0)
        close(upper);
    return error;
}

/* The passage is a link to a mount outside the folders. A mount inside them would let `git clean`
 * empty the real folder, and then fail on the mount point. */
static int link_passage(const OsViewPlan *plan, int lower, const char *upper_name)
{
    char target[PATH_MAX];
    char part[PATH_MAX];
    snprintf(target, sizeof target, "%s/passage", plan->scratch);
    snprintf(part, sizeof part, "%s", plan->passage + strlen(plan->folders[0]) + 1);
    int upper = open(upper_name, O_PATH | O_CLOEXEC);
    if (upper < 0 || mkdir(target, S_IRWXU) != 0 ||
        mount(plan->passage, target, NULL, MS_BIND, NULL) != 0)
        return errno;
    int error = make_way(lower, upper, part);
    return error != 0 ? error : code_of(symlinkat(target, upper, part));
}

/* Layers are named through handles, as options cannot hold every path. */
static int mount_overlay(const char *folder, int lower, const int *between, const char *upper,
                         bool privileged)
{
    char more[SHORT_PATH] = "";
    for (size_t used = 0; *between >= 0; used = strlen(more))
        snprintf(more + used, sizeof more - used, "/proc/self/fd/%d:", *between++);
    /* The first lets folders be renamed, and is for the machine's own administrator alone. Without
     * `volatile`, closing the view would flush the whole disk. */
    static const char *const abilities[] = {"redirect_dir=on", "userxattr"};
    int error = EPERM;
    for (size_t choice = privileged ? 0 : 1; error == EPERM && choice < 2; choice++) {
        char options[4 * SHORT_PATH];
        snprintf(options, sizeof options, "lowerdir=%s/proc/self/fd/%d,%s%s", more, lower, upper,
                 abilities[choice]);
        error = code_of(mount("proctor", folder, "overlay", 0, options));
    }
    return error;
}

/* `plan` is NULL unless its passage lies in this folder. */
static int cover(const char *folder, const int *between, size_t place, bool privileged,
                 const char *const *inner, const OsViewPlan *plan)
{
    char upper[SHORT_PATH];
    char work[SHORT_PATH];
    snprintf(upper, sizeof upper, "upper%zu", place);
    snprintf(work, sizeof work, "work%zu", place);
    int lower = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (lower < 0)
        return errno;
    int error = code_of(mkdir(work, S_IRWXU));
    if (error == 0)
        error = make_folder_like(lower, ".", AT_FDCWD, upper);
    if (error == 0 && inner != NULL)
        error = make_ways(folder, lower, upper, inner);
    if (error == 0 && plan != NULL)
        error = link_passage(plan, lower, upper);
    char writing[2 * SHORT_PATH];
    snprintf(writing, sizeof writing, "upperdir=upper%zu,workdir=work%zu,volatile,", place, place);
    if (error == 0)
        error = mount_overlay(folder, lower, between, writing, privileged);
    close(lower);
    return error;
}

int view_mirror(const char *folder, const int *between, size_t place, bool privileged)
{
    char name[SHORT_PATH];
    snprintf(name, sizeof name, "first%zu", place);
    int lower = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (lower < 0)
        return errno;
    int error = code_of(mkdir(name, S_IRWXU));
    if (error == 0)
        error = mount_overlay(name, lower, between, "", privileged);
    close(lower);
    return error;
}

int view_cover(const char *folder, const int *between, size_t place, bool privileged,
               const char *const *inner)
{
    return cover(folder, between, place, privileged, inner, NULL);
}

static int build(const OsViewPlan *plan, bool in_memory)
{
    bool privileged = false;
    int error = view_leave_namespace(&privileged);
    if (error == 0 && in_memory)
        error = code_of(mount("proctor", plan->scratch, "tmpfs", 0, "mode=700"));
    if (error == 0)
        error = code_of(chdir(plan->scratch));
    for (size_t place = 0; error == 0 && plan->folders[place] != NULL; place++)
        error = cover(plan->folders[place], (const int[]){-1}, place, privileged, NULL,
                      place == 0 && plan->passage != NULL ? plan : NULL);
    return error;
}

static int open_of(pid_t pid, const char *name, int flags)
{
    char path[2 * SHORT_PATH];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    return open(path, flags | O_CLOEXEC);
}

static bool is_own_user_namespace(int users)
{
    struct stat ours;
    struct stat theirs;
    return stat("/proc/self/ns/user", &ours) == 0 && fstat(users, &theirs) == 0 &&
           ours.st_ino == theirs.st_ino;
}

static int take_handles(pid_t builder, OsView *view)
{
    *view = (OsView){.owner = getpid(), .mounts = -1, .root = -1};
    if ((view->users = open_of(builder, "ns/user", O_RDONLY)) < 0 ||
        (view->mounts = open_of(builder, "ns/mnt", O_RDONLY)) < 0 ||
        (view->root = open_of(builder, "root", O_PATH)) < 0) {
        int error = errno;
        os_view_close(view);
        return error;
    }
    if (is_own_user_namespace(view->users)) {
        close(view->users);
        view->users = -1;
    }
    return 0;
}

static int open_through_builder(const OsViewPlan *plan, bool in_memory, OsView *view)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return errno;
    int error = 0;
    pid_t builder = fork();
    if (builder == 0) {
        close(pair[0]);
        error = build(plan, in_memory);
        if (send(pair[1], &error, sizeof error, MSG_NOSIGNAL) > 0)
            (void)TEMP_FAILURE_RETRY(recv(pair[1], &error, sizeof error, 0));
        _exit(0);
    }
    error = code_of(builder);
    close(pair[1]);
    if (error == 0 && TEMP_FAILURE_RETRY(recv(pair[0], &error, sizeof error, 0)) != sizeof error)
        error = ECHILD;
    if (error == 0)
        error = take_handles(builder, view);
    /* Not only closed: another thread's builder may have a copy. */
    shutdown(pair[0], SHUT_RDWR);
    close(pair[0]);
    if (builder > 0)
        (void)TEMP_FAILURE_RETRY(waitpid(builder, NULL, 0));
    return error;
}

int os_view_open(const OsViewPlan *plan, OsView *view)
{
    if (view_hides_a_mount(plan->folders))
        return EXDEV;
    int error = open_through_builder(plan, plan->in_memory, view);
    /* Some file systems cannot be an upper layer; a container's root is one. */
    return error == EINVAL ? open_through_builder(plan, true, view) : error;
}

void os_view_prefix(const OsView *view, char *prefix, size_t size)
{
    snprintf(prefix, size, "/proc/%d/fd/%d", view->owner, view->root);
}

void os_view_close(OsView *view)
{
    const int handles[] = {view->users, view->mounts, view->root};
    for (size_t i = 0; view->owner != 0 && i < sizeof handles / sizeof handles[0]; i++) {
        if (handles[i] >= 0)
            close(handles[i]);
    }
    *view = (OsView){0};
}

static int open_handle(const OsView *view, int handle)
{
    char name[SHORT_PATH];
    snprintf(name, sizeof name, "fd/%d", handle);
    return open_of(view->owner, name, O_RDONLY);
}

int view_enter(const OsView *view)
{
    if (view->owner == 0)
        return 0;
    int mounts = open_handle(view, view->mounts);
    if (mounts < 0)
        return errno;
    if (view->users >= 0) {
        int users = open_handle(view, view->users);
        if (users < 0 || setns(users, CLONE_NEWUSER) != 0)
            return errno;
    }
    return code_of(setns(mounts, CLONE_NEWNS));
}
