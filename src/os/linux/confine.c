/* A confinement is a set of namespaces. Each folder gets an overlay whose upper layer is in a tmpfs
 * of limited size, so what a mutant wrote is gone with its last process, however that ends. */
#include "os/confine.h"

#include "os/linux/view.h"
#include "os/posix/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <net/if.h>
#include <pwd.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHARED_MEMORY "/dev/shm"
#define SOCKETS "/run/"

enum {
    SHORT_PATH = 64,
    RESERVED_PIDS = 300,
    BYTES_PER_FILE = 4096,
    RECURSIVELY = 0x8000, /* AT_RECURSIVE */
    READ_ONLY = 1,        /* MOUNT_ATTR_RDONLY */
};

static int code_of(long result)
{
    return result < 0 ? errno : 0;
}

static bool kernel_is_at_least(long major, long minor)
{
    struct utsname name;
    if (uname(&name) != 0)
        return false;
    char *rest = NULL;
    long found = strtol(name.release, &rest, 10);
    return found != major ? found > major : strtol(rest + 1, NULL, 10) >= minor;
}

/* By number, as C libraries before 2022 have no name for it. */
static int set_read_only(const char *path, bool read_only)
{
    const uint64_t attributes[4] = {read_only ? READ_ONLY : 0, read_only ? 0 : READ_ONLY};
    return code_of(syscall(SYS_mount_setattr, AT_FDCWD, path, read_only ? RECURSIVELY : 0,
                           attributes, sizeof attributes));
}

static int raise_loopback(void)
{
    int handle = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (handle < 0)
        return errno;
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    int error = code_of(ioctl(handle, SIOCSIFFLAGS, &request));
    close(handle);
    return error;
}

/* Returns only in the first process of the new namespace. */
static int fork_first_process(void)
{
    pid_t first = fork();
    if (first < 0)
        return errno;
    if (first == 0)
        return code_of(prctl(PR_SET_PDEATHSIG, SIGKILL));
    int status = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(first, &status, 0));
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static int open_room(const OsConfinement *plan)
{
    char options[2 * SHORT_PATH] = "mode=700";
    if (!plan->keeps)
        (void)snprintf(options, sizeof options, "mode=700,size=%lld,nr_inodes=%lld",
                       (long long)plan->room_bytes, (long long)plan->room_bytes / BYTES_PER_FILE);
    if (mount("proctor", plan->room, "tmpfs", 0, options) != 0 || chdir(plan->room) != 0 ||
        mkdir("shm", 0) != 0 || chmod("shm", 01777) != 0)
        return errno;
    if (!plan->keeps)
        return 0;
    char layer[SHORT_PATH];
    (void)snprintf(layer, sizeof layer, "%d", plan->layer);
    return chdir(plan->kept) != 0 || mkdir(layer, S_IRWXU) != 0 || chdir(layer) != 0 ? errno : 0;
}

static int open_layer(const OsConfinement *plan, int layer, size_t place)
{
    char kept[PATH_MAX];
    (void)snprintf(kept, sizeof kept, "%s/%d/upper%zu", plan->kept, layer, place);
    return open(kept, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static int cover(const OsConfinement *plan, size_t place, bool privileged)
{
    int between[] = {-1, -1, -1};
    size_t count = 0;
    if (!plan->keeps && plan->layer != 0)
        between[count++] = open_layer(plan, plan->layer, place);
    if (!plan->keeps || plan->layer != 0)
        between[count++] = open_layer(plan, 0, place);
    int error = plan->is_reused ? view_mirror(plan->folders[place], between, place, privileged) : 0;
    if (error == 0)
        error = view_cover(plan->folders[place], between, place, privileged,
                           count == 0 && !privileged ? plan->inner : NULL);
    for (size_t i = 0; i < count; i++) {
        if (between[i] >= 0)
            close(between[i]);
    }
    return error;
}

static int cover_all(const OsConfinement *plan, bool privileged, bool *is_covered)
{
    for (size_t place = 0; plan->folders[place] != NULL; place++) {
        int error = cover(plan, place, privileged);
        if (error != 0 && place < plan->required)
            return error;
        is_covered[place] = error == 0;
    }
    return 0;
}

static bool has_folder_in(const OsConfinement *plan, const char *parent)
{
    bool found = false;
    for (const char *const *folder = plan->folders; *folder != NULL; folder++)
        found |= strncmp(*folder, parent, strlen(parent)) == 0;
    return found;
}

/* A read-only mount does not keep a database's or Docker's socket from being used. The links stay,
 * since some systems reach all their programs through them. */
static int hide_sockets(void)
{
    DIR *real = opendir(SOCKETS);
    if (real == NULL)
        return 0;
    int error = code_of(mount("proctor", SOCKETS, "tmpfs", 0, "mode=755"));
    for (const struct dirent *entry; error == 0 && (entry = readdir(real)) != NULL;) {
        char target[PATH_MAX] = "";
        char link[PATH_MAX];
        (void)snprintf(link, sizeof link, SOCKETS "%s", entry->d_name);
        if (readlinkat(dirfd(real), entry->d_name, target, sizeof target - 1) > 0)
            error = code_of(symlink(target, link));
    }
    closedir(real);
    return error;
}

static int seal(const OsConfinement *plan, const bool *is_covered)
{
    bool has_own = !has_folder_in(plan, SHARED_MEMORY) && chdir(plan->room) == 0 &&
                   mount("shm", SHARED_MEMORY, NULL, MS_BIND, NULL) == 0;
    int error = plan->own_network && !has_folder_in(plan, SOCKETS) ? hide_sockets() : 0;
    if (error == 0)
        error = set_read_only("/", true);
    if (error == 0)
        error = set_read_only("/proc", false);
    if (error == 0 && has_own)
        error = set_read_only(SHARED_MEMORY, false);
    for (size_t place = 0; error == 0 && plan->folders[place] != NULL; place++)
        error = is_covered[place] ? set_read_only(plan->folders[place], false) : 0;
    return error;
}

/* Older kernels would apply the first to the whole machine, and the second to all that the user
 * runs. The second never binds an administrator. */
static void limit_tasks(int most, bool privileged)
{
    char text[SHORT_PATH];
    (void)snprintf(text, sizeof text, "%d", most + RESERVED_PIDS);
    struct rlimit limit;
    if (kernel_is_at_least(6, 14) && getpid() == 1) {
        (void)view_write_setting("/proc/sys/kernel/pid_max", text);
    } else if (!privileged && kernel_is_at_least(5, 14) && getrlimit(RLIMIT_NPROC, &limit) == 0 &&
               limit.rlim_cur > (rlim_t)most) {
        limit.rlim_cur = (rlim_t)most;
        (void)setrlimit(RLIMIT_NPROC, &limit);
    }
}

static int shut_in(const OsConfinement *plan, bool *is_covered, const char **what)
{
    bool privileged = false;
    *what = "private mounts";
    int error = view_leave_namespace(&privileged);
    if (error != 0)
        return error;
    *what = "private processes";
    if (unshare(CLONE_NEWPID | CLONE_NEWIPC) != 0)
        return errno;
    if ((error = fork_first_process()) != 0)
        return error;
    if (mount("proctor", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) != 0)
        return errno;
    if (plan->most_tasks > 0)
        limit_tasks(plan->most_tasks, privileged);
    *what = "a private network";
    if (plan->own_network && (unshare(CLONE_NEWNET) != 0 || raise_loopback() != 0))
        return errno;
    if (plan->own_network && plan->is_reused)
        (void)view_write_setting("/proc/sys/net/ipv4/tcp_max_tw_buckets", "0");
    *what = "overlay mounts";
    if ((error = open_room(plan)) != 0 || (error = cover_all(plan, privileged, is_covered)) != 0)
        return error;
    *what = "read-only mounts";
    return seal(plan, is_covered);
}

int os_confine(const OsConfinement *plan, const char **what)
{
    size_t count = 0;
    while (plan->folders[count] != NULL)
        count++;
    bool *is_covered = calloc(count + 1, sizeof *is_covered);
    char here[PATH_MAX];
    *what = "the working folder";
    int error = is_covered == NULL || getcwd(here, sizeof here) == NULL ? errno : 0;
    if (error == 0 && is_covered != NULL)
        error = shut_in(plan, is_covered, what);
    free(is_covered);
    /* The folder that it had open lies beneath the overlay. */
    return error != 0 ? error : code_of(chdir(here));
}

int64_t os_confine_room_used(const char *room)
{
    struct statvfs info;
    if (statvfs(room, &info) != 0)
        return 0;
    int64_t in_blocks = (int64_t)((info.f_blocks - info.f_bfree) * info.f_frsize);
    int64_t in_files = (int64_t)(info.f_files - info.f_ffree) * BYTES_PER_FILE;
    return in_blocks > in_files ? in_blocks : in_files;
}

/* Ours are this process, its one slot and the command. The slot adopts orphans. */
bool os_confine_has_orphans(size_t *seen)
{
    PidList all = process_list();
    size_t heads = 0;
    pid_t slot = 0;
    for (size_t i = 0; all.count > *seen && i < all.count; i++) {
        Process process;
        if (!process_read(all.pids[i], &process) || process.state == 'Z')
            continue;
        if (slot == 0 && process.parent == getpid())
            slot = process.pid;
        heads += slot != 0 && process.parent == slot;
    }
    free(all.pids);
    *seen = all.count;
    return heads > 1;
}

const char *os_confine_scratch(void)
{
    return access("/var/tmp", W_OK | X_OK) == 0 ? "/var/tmp" : NULL;
}

const char *os_account_home(void)
{
    const struct passwd *account = getpwuid(geteuid());
    return account != NULL ? account->pw_dir : NULL;
}

bool os_confine_is_foreign(const char *path)
{
    struct stat info;
    return geteuid() != 0 && lstat(path, &info) == 0 &&
           (info.st_uid != geteuid() || info.st_gid != getegid());
}

bool os_has_mount_inside(const char *folder)
{
    return view_hides_a_mount((const char *const[]){folder, NULL});
}
