/* The least that any test runner can cost. Usage: spawn_loop COUNT JOBS PROGRAM */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

extern char **environ;

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    int left = atoi(argv[1]), jobs = atoi(argv[2]), running = 0;
    while (left > 0 || running > 0) {
        if (left > 0 && running < jobs) {
            pid_t child;
            if (posix_spawn(&child, argv[3], NULL, NULL, argv + 3, environ) != 0)
                return 1;
            left--;
            running++;
        } else {
            int status;
            if (wait(&status) < 0 || status != 0)
                return 1;
            running--;
        }
    }
    return 0;
}
