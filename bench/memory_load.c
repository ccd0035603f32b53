/* Uses a known amount of memory, for the benchmarks and the tests.
 *
 *     memory_load KIND MIB MILLISECONDS
 *
 * hold     one process holds MIB
 * spike    the same, with a quiet spell before and after
 * mapped   one process holds MIB of shared memory
 * shared   four processes share MIB, and each has a quarter as much of its own: 2 * MIB in all
 * spawning holds MIB while it starts short commands
 * growing  takes MIB, a little at a time */
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ;

static void *take(size_t mib, int sharing)
{
    void *memory = mmap(NULL, mib << 20, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        exit(1);
    return memset(memory, 1, mib << 20);
}

static void rest(long milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

static void share(size_t mib, long milliseconds)
{
    take(mib, MAP_PRIVATE);
    int ready[2];
    int done[2];
    if (pipe(ready) != 0 || pipe(done) != 0)
        exit(1);
    char byte;
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            take(mib / 4, MAP_PRIVATE);
            close(ready[1]);
            close(done[1]);
            _exit((int)read(done[0], &byte, 1));
        }
    }
    take(mib / 4, MAP_PRIVATE);
    close(ready[1]);
    if (read(ready[0], &byte, 1) != 0)
        exit(1);
    rest(milliseconds);
    close(done[1]);
    while (wait(NULL) > 0)
        continue;
}

static void spawn_commands(long count)
{
    for (pid_t pid; count-- > 0; waitpid(pid, NULL, 0)) {
        if (posix_spawn(&pid, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, environ) != 0)
            exit(1);
    }
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const char *kind = argv[1];
    size_t mib = strtoul(argv[2], NULL, 10);
    long milliseconds = strtol(argv[3], NULL, 10);

    if (strcmp(kind, "shared") == 0) {
        share(mib, milliseconds);
    } else if (strcmp(kind, "spike") == 0) {
        rest(200);
        void *memory = take(mib, MAP_PRIVATE);
        rest(milliseconds);
        munmap(memory, mib << 20);
        rest(200);
    } else if (strcmp(kind, "spawning") == 0) {
        take(mib, MAP_PRIVATE);
        spawn_commands(milliseconds);
    } else if (strcmp(kind, "growing") == 0) {
        for (size_t i = 0; i < mib; i++, rest(milliseconds))
            take(1, MAP_PRIVATE);
    } else {
        take(mib, strcmp(kind, "mapped") == 0 ? MAP_SHARED : MAP_PRIVATE);
        rest(milliseconds);
    }
    return 0;
}
