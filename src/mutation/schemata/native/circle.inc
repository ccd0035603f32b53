/* Part of runtime.inc: the proof that a process is in an endless loop.
 *
 * If nothing outside can reach a process, and it comes back to a counter with all its registers and
 * memory as they were, it will do so for ever. Whatever goes wrong here only ends the process. */
#pragma GCC system_header

enum {
    PROCTOR_STATUS_CIRCLE = 213, /* Also in host.c. */
    PROCTOR_SHARED_MEMORY = 0x21,
    PROCTOR_MOST_AREAS = 1024,
    PROCTOR_MOST_WORDS = 1 << 22,
    /* The first turns may still leave their traces on the stack. */
    PROCTOR_FIRST_COPY = 32,
    PROCTOR_MOST_TURNS = 1 << 19,
    PROCTOR_MOST_SEARCHES = 64,
    /* SIGINT, SIGTERM, those of crashes, and the two that the C library keeps for threads. */
    PROCTOR_QUIET_SIGNALS = 0x44FA
};

struct proctor_circle {
    volatile unsigned long *starts[PROCTOR_MOST_AREAS], *ends[PROCTOR_MOST_AREAS];
    unsigned long area_count; /* The first is the stack. */
    volatile unsigned long *lowest_frame;
    unsigned long turns, next_copy, searches;
    unsigned counter;
    volatile unsigned long *differs, differs_from; /* What spoiled the last search. */
    char text[1 << 17];
    unsigned long copy[PROCTOR_MOST_WORDS];
};

PROCTOR_RARE unsigned long proctor_read_hex(char **digits)
{
    unsigned long number = 0;
    for (; (**digits >= '0' && **digits <= '9') || (**digits >= 'a' && **digits <= 'f'); ++*digits)
        number = number * 16 + (unsigned long)(**digits - (**digits <= '9' ? '0' : 'a' - 10));
    return number;
}

/* Into `text`, with a NUL for each line's end. Gives the end of the last. */
PROCTOR_RARE char *proctor_read_lines(struct proctor_circle *circle, const char *path)
{
    long file = proctor_kernel(__NR_openat, (long)PROCTOR_CURRENT_FOLDER, path, 0L), length;
    char *to = circle->text, *full = to + sizeof circle->text;
    while ((length = proctor_kernel(__NR_read, file, to, (long)(full - to))) > 0) {
        for (; length > 0; length--, to++)
            *to = (char)(*to == '\n' ? 0 : *to);
    }
    if (length < 0 || to == full)
        proctor_leave(PROCTOR_STATUS_OVER);
    return to;
}

/* What follows `part` in the line, or 0. */
PROCTOR_RARE char *proctor_find(char *line, const char *part)
{
    while (*line != 0 && proctor_after(line, part) == 0)
        line++;
    return proctor_after(line, part);
}

PROCTOR_RARE char *proctor_next_line(char *line)
{
    while (*line != 0)
        line++;
    return line + 1;
}

/* Whether it has no other thread, and no handler that a timer or a child could call. */
PROCTOR_RARE int proctor_is_alone(struct proctor_circle *circle)
{
    char *line = circle->text, *past = proctor_read_lines(circle, "/proc/self/status"), *value;
    unsigned long quiet = PROCTOR_QUIET_SIGNALS | 3UL << 31;
    int signs = 0;
    for (; line < past; line = proctor_next_line(line)) {
        if ((value = proctor_after(line, "Threads:\t")) != 0)
            signs += proctor_read_number(&value) == 1;
        else if ((value = proctor_after(line, "SigCgt:\t")) != 0)
            signs += (proctor_read_hex(&value) & ~quiet) == 0;
    }
    return signs == 2;
}

/* Lists the memory that it can write, and takes away that from which it could read the time. 0 if
 * it shares any, or has too much. */
PROCTOR_RARE int proctor_survey(struct proctor_circle *circle)
{
    char *line = circle->text, *past = proctor_read_lines(circle, "/proc/self/maps");
    unsigned long words = 0;
    for (circle->area_count = 1; line < past; line = proctor_next_line(line)) {
        unsigned long start = proctor_read_hex(&line), end, place;
        line++;
        end = proctor_read_hex(&line);
        if (start == (unsigned long)circle)
            continue;
        if (line[4] == 's' || circle->area_count == PROCTOR_MOST_AREAS ||
            (proctor_find(line, " [vvar") && proctor_kernel(__NR_munmap, start, end - start) != 0))
            return 0;
        if (line[2] != 'w')
            continue;
        place = proctor_find(line, " [stack]") ? 0 : circle->area_count++;
        circle->starts[place] = (unsigned long *)start;
        circle->ends[place] = (unsigned long *)end;
        words += (end - start) / sizeof words;
    }
    circle->lowest_frame = circle->starts[0];
    return words <= PROCTOR_MOST_WORDS;
}

/* From here on, it dies of any call to the kernel but the last, and of reading the time. */
PROCTOR_RARE int proctor_shut_in(void)
{
    enum {
        SET_DUMPABLE = 4,
        SET_SECCOMP = 22,
        SET_TSC = 26,
        SET_NO_NEW_PRIVS = 38
    };
    enum {
        LOAD_CALL = 0x20,
        JUMP_IF_EQUAL = 0x15,
        RETURN = 6,
        TRAP = 0x30000,
        ALLOW = 0x7FFF0000
    };
    static const struct {
        unsigned short code;
        unsigned char if_true, if_false;
        unsigned value;
    } rules[] = {{LOAD_CALL, 0, 0, 0},
                 {JUMP_IF_EQUAL, 0, 1, __NR_exit_group},
                 {RETURN, 0, 0, ALLOW},
                 {RETURN, 0, 0, TRAP}};
    static const struct {
        unsigned short count;
        const void *rules;
    } filter = {sizeof rules / sizeof *rules, rules};
    proctor_kernel(__NR_prctl, (long)SET_DUMPABLE, 0L, 0L, 0L, 0L);
    proctor_kernel(__NR_prctl, (long)SET_TSC, 2L, 0L, 0L, 0L);
    proctor_kernel(__NR_prctl, (long)SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    return proctor_kernel(__NR_prctl, (long)SET_SECCOMP, 2L, &filter, 0L, 0L) == 0;
}

/* Copies all memory, or else says whether it is as in the copy. */
PROCTOR_OFTEN int proctor_sweep(struct proctor_circle *circle, int copies)
{
    unsigned long *copy = circle->copy, area;
    for (area = 0; area < circle->area_count; area++) {
        volatile unsigned long *word = circle->starts[area], *end = circle->ends[area];
        for (; word < end; word++, copy++) {
            if (copies) {
                *copy = *word;
            } else if (*copy != *word) {
                circle->differs = word;
                circle->differs_from = *copy;
                return 0;
            }
        }
    }
    return 1;
}

PROCTOR_RARE void proctor_take_turn(struct proctor_circle *circle, unsigned counter)
{
    unsigned long *frame = (unsigned long *)__builtin_frame_address(0);
    if (++circle->turns == PROCTOR_MOST_TURNS || circle->searches == PROCTOR_MOST_SEARCHES ||
        frame < circle->lowest_frame || frame > circle->ends[0])
        proctor_leave(PROCTOR_STATUS_OVER);
    if (circle->turns == circle->next_copy) {
        circle->next_copy *= 16;
        circle->counter = counter;
        circle->starts[0] = frame;
        circle->differs = 0;
        proctor_sweep(circle, 1);
    } else if (counter == circle->counter && frame == circle->starts[0] &&
               (circle->differs == 0 || *circle->differs == circle->differs_from)) {
        circle->searches++;
        if (proctor_sweep(circle, 0))
            proctor_leave(PROCTOR_STATUS_CIRCLE);
    }
}

PROCTOR_RARE struct proctor_circle *proctor_begin_circle(void)
{
    struct proctor_circle *circle =
        (struct proctor_circle *)proctor_map(sizeof *circle, PROCTOR_SHARED_MEMORY);
    if ((long)circle == -1 || !proctor_is_alone(circle) || !proctor_survey(circle) ||
        !proctor_shut_in())
        proctor_leave(PROCTOR_STATUS_OVER);
    circle->next_copy = PROCTOR_FIRST_COPY;
    return circle;
}

/* For each hit past the limit. */
PROCTOR_RARE void proctor_look_for_circle(struct proctor_circle *circle, unsigned counter)
{
    /* This puts the registers on the stack, and the last line keeps them there during the call. */
    __builtin_unwind_init();
    proctor_take_turn(circle, counter);
    __asm__ volatile("" : : : "memory");
}
