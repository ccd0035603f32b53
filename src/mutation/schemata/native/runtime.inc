/* What each woven file of C or C++ includes before all else; docs/schemata.md has the protocol.
 *
 * It is C89 and C++98 with GNU extensions. It includes no header of the C library, since the file
 * may yet define _GNU_SOURCE, and calls the kernel directly, since tests mock `open` and `malloc`.
 * All is weak and hidden, so each program and each shared library keeps one copy. */
#if !defined PROCTOR_RUNTIME && !defined __ASSEMBLER__
#define PROCTOR_RUNTIME
#pragma GCC system_header

#if !defined __GNUC__ || !defined __linux__ || !__STDC_HOSTED__ ||                        \
    !(defined __x86_64__ || defined __i386__ || defined __aarch64__ || defined __arm__ || \
      defined __riscv || defined __powerpc__ || defined __s390__)
#error the schemata engine needs GCC or Clang, building for Linux
#endif
#include <asm/unistd.h>

#define PROCTOR_SHARED __attribute__((__weak__, __visibility__("hidden")))
#define PROCTOR_FUNCTION __attribute__((__nothrow__)) PROCTOR_SHARED
#define PROCTOR_RARE __attribute__((__cold__)) PROCTOR_FUNCTION
#ifdef __clang__
#define PROCTOR_OFTEN PROCTOR_FUNCTION
#else
#define PROCTOR_OFTEN __attribute__((__optimize__("O2"))) PROCTOR_FUNCTION
#endif
#define PROCTOR_IMPORTED(name) __asm__(name) __attribute__((__visibility__("default")))

#ifdef __cplusplus
extern "C" {
#endif

extern long proctor_kernel(long, ...) PROCTOR_IMPORTED("syscall");
extern int *proctor_errno(void) PROCTOR_IMPORTED("__errno_location");
extern int proctor_fork(void) PROCTOR_IMPORTED("fork");
extern unsigned long proctor_auxiliary(unsigned long) PROCTOR_IMPORTED("getauxval");
extern char **proctor_environment PROCTOR_IMPORTED("environ");

enum {
    PROCTOR_CURRENT_FOLDER = -100,
    PROCTOR_APPEND_OR_CREATE = 02002101,
    PROCTOR_READ_AND_WRITE = 3,
    PROCTOR_PRIVATE_MEMORY = 0x22,
    PROCTOR_EXECUTED_FILE = 31,
    PROCTOR_STATUS_OVER = 125,
    PROCTOR_TEXT_SIZE = 1024,
    /* These three are also in os/linux/forker.c. */
    PROCTOR_SERVER_SOCKET = 199,
    PROCTOR_SIGNAL_STOP = 19,
    PROCTOR_ORDER_SIZE = 1 << 17
};

struct proctor_circle;

struct proctor_state {
    unsigned long limit;
    unsigned long due;     /* A total past this needs attention. */
    unsigned long *untold; /* For each counter. */
    unsigned char *seen;
    char *hits_folder, *over_file;
    int traps;
    long
        served; /* The process that a host's order made. One that a test made may loop by design. */
    struct proctor_circle *circle;
};

PROCTOR_SHARED unsigned char *proctor_on = 0;
PROCTOR_SHARED struct proctor_state proctor_state = {0, 0, 0, 0, 0, 0, 0, 0, 0};
/* For each thread, which needs no lock. One that loops passes the limit by itself. */
PROCTOR_SHARED __thread unsigned long proctor_total __attribute__((__tls_model__("initial-exec"))) =
    0;

/* What follows `start` in `words`, or 0. */
PROCTOR_RARE char *proctor_after(char *words, const char *start)
{
    while (*start != 0 && *words == *start)
        words++, start++;
    return *start == 0 ? words : 0;
}

PROCTOR_RARE char *proctor_variable(const char *start)
{
    char **entry = proctor_environment, *found = 0;
    while (entry != 0 && *entry != 0 && found == 0)
        found = proctor_after(*entry++, start);
    return found;
}

PROCTOR_RARE unsigned long proctor_read_number(char **digits)
{
    unsigned long number = 0;
    for (; **digits >= '0' && **digits <= '9'; ++*digits)
        number = number * 10 + (unsigned long)(**digits - '0');
    return number;
}

PROCTOR_RARE char *proctor_put_number(char *to, unsigned long number, char ending)
{
    if (number >= 10)
        to = proctor_put_number(to, number / 10, 0) - 1;
    to[0] = (char)('0' + number % 10);
    to[1] = ending;
    return to + 2;
}

PROCTOR_RARE char *proctor_map(unsigned long bytes, long kind)
{
#ifdef __NR_mmap2
    long call = __NR_mmap2;
#else
    long call = __NR_mmap;
#endif
    return (char *)proctor_kernel(call, 0L, bytes, (long)PROCTOR_READ_AND_WRITE, kind, -1L, 0L);
}

PROCTOR_RARE char *proctor_allocate(unsigned long bytes)
{
    return proctor_map(bytes, PROCTOR_PRIVATE_MEMORY);
}

PROCTOR_RARE void proctor_leave(long status)
{
    proctor_kernel(__NR_exit_group, status);
}

#include "circle.inc"

/* It keeps no descriptor, which a test could close or count. */
PROCTOR_RARE void proctor_append(const char *path, const char *bytes, long length)
{
    long descriptor = proctor_kernel(__NR_openat, (long)PROCTOR_CURRENT_FOLDER, path,
                                     (long)PROCTOR_APPEND_OR_CREATE, 0666L);
    proctor_kernel(__NR_write, descriptor, bytes, length);
    proctor_kernel(__NR_close, descriptor);
}

PROCTOR_RARE void proctor_tell(const char *bytes, long length)
{
    char path[PROCTOR_TEXT_SIZE], *to = path;
    const char *from = proctor_state.hits_folder;
    while (*from != 0 && to < path + sizeof path - 32)
        *to++ = *from++;
    *to++ = '/';
    proctor_put_number(to, (unsigned long)proctor_kernel(__NR_getpid), 0);
    proctor_append(path, bytes, length);
}

PROCTOR_RARE void proctor_tell_counters(unsigned long first, unsigned long past)
{
    char lines[PROCTOR_TEXT_SIZE], *to = lines;
    int error_before = *proctor_errno();
    for (; first < past; first++) {
        unsigned long *untold = &proctor_state.untold[first];
        if (__atomic_load_n(untold, __ATOMIC_RELAXED) != 0)
            to = proctor_put_number(proctor_put_number(to, first, ' '),
                                    __atomic_exchange_n(untold, 0, __ATOMIC_RELAXED), '\n');
        if (to > lines + sizeof lines - 64 || (first + 1 == past && to > lines)) {
            proctor_tell(lines, to - lines);
            to = lines;
        }
    }
    *proctor_errno() = error_before;
}

__attribute__((__destructor__(101))) PROCTOR_RARE void proctor_tell_all(void)
{
    if (proctor_state.hits_folder != 0)
        proctor_tell_counters(0, PROCTOR_STRAND_COUNT);
}

PROCTOR_RARE void proctor_read_settings(void)
{
    struct proctor_state *state = &proctor_state;
    char *mutants = proctor_variable("PROCTOR_MUTANTS=");
    char *limit = proctor_variable("PROCTOR_HIT_LIMIT=");
    char *folder = proctor_variable("PROCTOR_HITS=");
    char *offer = proctor_variable("PROCTOR_FORK_SERVER=");
    int error_before = *proctor_errno();
    /* Another library's copy is too late to serve: this one would keep these settings. */
    if (offer != 0)
        *offer = 0;
    state->untold =
        (unsigned long *)proctor_allocate(PROCTOR_STRAND_COUNT * (sizeof(unsigned long) + 2));
    state->seen = (unsigned char *)(state->untold + PROCTOR_STRAND_COUNT);
    proctor_on = state->seen + PROCTOR_STRAND_COUNT;
    state->traps = mutants != 0 && proctor_after(mutants, "trap") != 0;
    while (mutants != 0 && *mutants != 0 && !state->traps) {
        unsigned long number = proctor_read_number(&mutants);
        if (number < PROCTOR_STRAND_COUNT)
            proctor_on[number] = 1;
        mutants += *mutants != 0;
    }
    if (folder == 0 &&
        proctor_kernel(__NR_faccessat, (long)PROCTOR_CURRENT_FOLDER, PROCTOR_STRAYS, 0L) == 0)
        folder = (char *)PROCTOR_STRAYS;
    /* A copy, as a program may write its title over its environment. */
    if (folder != 0 && *folder != 0) {
        char *to = state->hits_folder = proctor_allocate(PROCTOR_TEXT_SIZE);
        while (*folder != 0 && to < state->hits_folder + PROCTOR_TEXT_SIZE - 1)
            *to++ = *folder++;
    }
    state->over_file = proctor_variable("PROCTOR_OVER=");
    state->limit = limit != 0 ? proctor_read_number(&limit) : 0;
    if (state->limit == 0)
        state->limit = ~0UL;
    state->due = state->traps || state->hits_folder != 0 ? 0 : state->limit;
    *proctor_errno() = error_before;
}

PROCTOR_RARE void proctor_go_over(void)
{
    struct proctor_state *state = &proctor_state;
    int error_before = *proctor_errno();
    if (state->hits_folder != 0)
        proctor_tell("over\n", 5);
    if (state->over_file != 0)
        proctor_append(state->over_file, "over\n", 5);
    if (state->served != proctor_kernel(__NR_getpid))
        proctor_leave(PROCTOR_STATUS_OVER);
    state->circle = proctor_begin_circle();
    *proctor_errno() = error_before;
}

PROCTOR_RARE void proctor_attend(unsigned counter)
{
    struct proctor_state *state = &proctor_state;
    if (proctor_on == 0)
        proctor_read_settings();
    if (state->traps)
        __builtin_trap();
    if (state->hits_folder != 0) {
        __atomic_fetch_add(&state->untold[counter], 1, __ATOMIC_RELAXED);
        if (!__atomic_exchange_n(&state->seen[counter], 1, __ATOMIC_RELAXED))
            proctor_tell_counters(counter, counter + 1);
        /* A process that leaves through _exit has then told at least half. */
        if (proctor_total > 0xFFF && (proctor_total & (proctor_total - 1)) == 0)
            proctor_tell_all();
    }
    if (proctor_total <= state->limit)
        return;
    if (state->circle == 0)
        proctor_go_over();
    proctor_total = state->limit; /* Or no two turns would be the same. */
    proctor_look_for_circle(state->circle, counter);
}

/* Threads may lose each other's counts, which only guide a limit; a lock would cost five times as
 * much. */
PROCTOR_OFTEN void proctor_reach(unsigned counter)
{
    unsigned long total = ++proctor_total, *untold;
    if (total <= proctor_state.due)
        return;
    if (total > proctor_state.limit || (total & (total - 1)) == 0 ||
        !__atomic_load_n(&proctor_state.seen[counter], __ATOMIC_RELAXED)) {
        proctor_attend(counter);
        return;
    }
    untold = &proctor_state.untold[counter];
    __atomic_store_n(untold, __atomic_load_n(untold, __ATOMIC_RELAXED) + 1, __ATOMIC_RELAXED);
}

/* An order is the arguments and then the environment, each string with its NUL. */
PROCTOR_RARE void proctor_take_order(char *order, char *past)
{
    long count = 0;
    char *word, **slot = proctor_environment;
    for (word = order; word < past; word++)
        count += *word == 0;
    while (*slot != 0)
        slot++;
    /* The kernel lays out both lists in a row, with a null pointer after each. */
    for (slot -= count + 1, word = order; word < past; word++) {
        slot += *slot == 0;
        *slot++ = word;
        while (*word != 0)
            word++;
    }
}

/* Returns only in a forked process; see os/forker.h. */
PROCTOR_RARE void proctor_serve(void)
{
    char *order = proctor_allocate(PROCTOR_ORDER_SIZE);
    long socket = PROCTOR_SERVER_SOCKET, length;
    proctor_kernel(__NR_kill, proctor_kernel(__NR_getpid), (long)PROCTOR_SIGNAL_STOP);
    while ((length = proctor_kernel(__NR_read, socket, order, (long)PROCTOR_ORDER_SIZE)) > 0) {
        int status = 0, child = proctor_fork();
        if (child == 0) {
            proctor_state.served = proctor_kernel(__NR_getpid);
            proctor_kernel(__NR_setpgid, 0L, 0L);
            proctor_kernel(__NR_close, socket);
            proctor_take_order(order, order + length);
            return;
        }
        proctor_kernel(__NR_write, socket, &child, (long)sizeof child);
        if (child < 0 || proctor_kernel(__NR_wait4, (long)child, &status, 0L, 0L) < 0)
            break;
        proctor_kernel(__NR_write, socket, &status, (long)sizeof status);
    }
    proctor_leave(0);
}

/* Whether this is the very program that was asked to serve, and `main` has not begun: a library
 * that dlopen() loads finds more on the stack. */
PROCTOR_RARE int proctor_is_server(char *frame)
{
    char *asked = proctor_variable("PROCTOR_FORK_SERVER="), **slot = proctor_environment;
    char *program = (char *)proctor_auxiliary(PROCTOR_EXECUTED_FILE), *rest;
    if (asked == 0 || program == 0 || (char *)slot < frame || (char *)slot > program)
        return 0;
    rest = proctor_after(asked, program);
    if (rest == 0 || *rest != ':')
        return 0;
    rest++;
    slot -= proctor_read_number(&rest);
    return (char *)slot - frame < PROCTOR_TEXT_SIZE;
}

/* Before the project's own constructors, and before a test can change the environment. */
__attribute__((__constructor__(101))) PROCTOR_RARE void proctor_start(void)
{
    int error_before = *proctor_errno();
    if (proctor_on != 0)
        return;
    if (proctor_is_server((char *)__builtin_frame_address(0)))
        proctor_serve();
    proctor_read_settings();
    *proctor_errno() = error_before;
}

#ifdef __cplusplus
}
#endif
#endif
