/* kill_at N COMMAND...: runs the command, and kills all of its processes at once just before the
 * Nth call, by any of them, that changes a file. Exits with 9 if it did, and otherwise with 0. */
#include <linux/ptrace.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static long trace(long request, pid_t pid, long address, long data)
{
    return syscall(SYS_ptrace, request, pid, address, data);
}

static bool changes_a_file(unsigned long long call)
{
    static const unsigned long long calls[] = {
        SYS_renameat2, SYS_linkat,    SYS_unlinkat,        SYS_mkdirat,  SYS_fsync, SYS_pwrite64,
        SYS_fchmod,    SYS_utimensat, SYS_copy_file_range, SYS_fchmodat,
#ifdef SYS_rename
        SYS_rename,    SYS_link,      SYS_unlink,          SYS_mkdir,    SYS_rmdir, SYS_chmod,
#endif
        SYS_renameat,
    };
    for (size_t i = 0; i < sizeof calls / sizeof calls[0]; i++) {
        if (calls[i] == call)
            return true;
    }
    return false;
}

static bool is_about_to_change_a_file(pid_t pid)
{
    struct ptrace_syscall_info info = {0};
    trace(PTRACE_GET_SYSCALL_INFO, pid, sizeof info, (long)&info);
    return info.op == PTRACE_SYSCALL_INFO_ENTRY && changes_a_file(info.entry.nr);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    long left = strtol(argv[1], NULL, 10);
    pid_t first = fork();
    if (first == 0) {
        trace(PTRACE_TRACEME, 0, 0, 0);
        execv(argv[2], argv + 2);
        _exit(127);
    }
    int status;
    waitpid(first, &status, 0);
    if (trace(PTRACE_SETOPTIONS, first, 0,
              PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                  PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC) != 0)
        return 2;
    trace(PTRACE_SYSCALL, first, 0, 0);
    for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status))
            continue;
        int stop = WSTOPSIG(status);
        /* Leaving kills every traced process. */
        if (stop == (SIGTRAP | 0x80) && is_about_to_change_a_file(pid) && --left == 0)
            return 9;
        bool is_for_tracer = (stop & 0x7f) == SIGTRAP || stop == SIGSTOP;
        trace(PTRACE_SYSCALL, pid, 0, is_for_tracer ? 0 : stop);
    }
    return 0;
}
