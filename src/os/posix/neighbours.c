#include "os/neighbours.h"

#include "os/file.h"
#include "os/posix/family.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    WORDS_SIZE = 128 * 1024,
    DEEPEST_DESCENT = 4096,
    INTERPRETER_WORDS = 2, /* A #! line gives one argument at most, and then the script. */
};

/* Linux names a process after the script that it was asked to run, and cuts the name short. */
static const char *find_script(const Process *process, const OsNeighbour *neighbour)
{
    size_t length = strlen(process->name);
    const char *word = neighbour->arguments;
    const char *end = word + neighbour->arguments_length;
    for (int i = 0; length > 0 && i < INTERPRETER_WORDS && word < end; i++) {
        const char *slash = strrchr(word, '/');
        const char *base = slash != NULL ? slash + 1 : word;
        if (strnlen(base, sizeof process->name - 1) == length &&
            memcmp(base, process->name, length) == 0)
            return word;
        word += strlen(word) + 1;
    }
    return "";
}

void os_neighbours_visit(OsNeighbourVisitor visit, void *data)
{
    PidList list = process_list();
    char *words = malloc(WORDS_SIZE);
    bool goes_on = words != NULL;
    for (size_t i = 0; goes_on && i < list.count; i++) {
        pid_t pid = list.pids[i];
        size_t length = process_words(pid, words, WORDS_SIZE);
        if (length == 0)
            continue; /* Dead, or the kernel's own. */
        char executable[PATH_MAX];
        process_executable(pid, executable, sizeof executable);
        size_t first = strlen(words) + 1;
        OsNeighbour neighbour = {.pid = pid,
                                 .names = {executable, words},
                                 .arguments = words + first,
                                 .arguments_length = length > first ? length - first : 0};
        Process process;
        bool is_known = process_read(pid, &process);
        neighbour.names[2] = is_known ? find_script(&process, &neighbour) : "";
        neighbour.parent = is_known ? process.parent : 0;
        goes_on = visit(&neighbour, data);
    }
    free(words);
    free(list.pids);
}

typedef enum {
    DESCENT_NO,
    DESCENT_YES,
    DESCENT_UNKNOWN, /* A process on the way has just ended. */
} Descent;

static Descent descent_of(pid_t pid, pid_t ancestor)
{
    for (int depth = 0; pid != ancestor; depth++) {
        Process process;
        if (pid <= 1 || depth == DEEPEST_DESCENT)
            return DESCENT_NO;
        if (!process_read(pid, &process))
            return DESCENT_UNKNOWN;
        pid = process.parent;
    }
    return DESCENT_YES;
}

bool os_neighbour_is_foreign(long pid)
{
    return descent_of((pid_t)pid, getpid()) == DESCENT_NO &&
           descent_of(getpid(), (pid_t)pid) != DESCENT_YES;
}

bool os_neighbour_locks_file(const char *path)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    /* A lock of this kind cannot be asked about, only tried. */
    bool is_locked = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    (void)flock(file, LOCK_UN);
    close(file);
    return is_locked || os_file_lock_is_held(path);
}

long os_own_pid(void)
{
    return getpid();
}
