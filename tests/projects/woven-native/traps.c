#include "shared.h"

void arms_of_different_types(int a, int b)
{
    double half = a * 0.25;
    unsigned many = (unsigned)b;
    double sum = -a + !half;
    double wide = 2147483648 - 4294967295u;
    see(sum);
    see(!many - 3 < 0);
    see(wide);
}

void precedence(int a, int b)
{
    int mixed = a & b & 6 ^ 9;
    see(mixed);
    if (a > 9 || b > 2 && a < 4)
        see(1);
}

void sizes(int a, int b)
{
    const int count = 4;
    char bytes[2 + 1] = {1, 2};
    char small = (char)a;
    see(sizeof bytes + sizeof(small + 1) + bytes[1] + count);
    SEE_SIZE(-small);
    (void)b;
}

void spelt_arguments(int a, int b)
{
    SEE_SPELLING(a + 2 < b);
}

void statements_from_macros(int a, int b)
{
    int i;
    if (a > 2)
        SEE_TWICE(a - 3);
    else
        SEE_TWICE(b);
    SEE_BOTH(a + 2, b);
    EACH(i) {
        see(i + 5);
    }
    LEAVE_IF(b == 3);
    see(7);
}

void labels_of_cases(int a, int b)
{
    switch (a % 3 + 1) {
    case 10 - 7:
        see(b);
    case 1:
        see(8);
        break;
    default:
        see(9);
    }
}

void static_locals_and_labels(int a, int b)
{
    static int calls = 5;
    static const char steps[] = {2, 3};
    if (a == 1)
        goto out;
    calls += steps[a > b];
out:
    see(calls);
}

void lines_and_branches(int a, int b)
{
#ifdef NEVER_DEFINED
    see(a +
        b);
#else
    see(a +
        __LINE__);
#endif
    if (a > /* among the lines */
        __LINE__ % 7)
        SEE_LINE(3);
    see_text("one\
two");
    SEE_LINE(b);
}

void loops(int a, int b)
{
    int i = 0, left = a;
    for (i = 2; i < b; i++) {
        STEP;
        see(i);
    }
    do {
        STEP;
    } while (--left > 0);
    see(left);
}

void aggregates(int a, int b)
{
    struct pair both = {3, 0.5};
    struct pair copy = a > b ? both : both;
    see(copy.first + copy.second);
}

void blocks_in_expressions(int a, int b)
{
    int value = __extension__({
        int part = a + 2;
        part - b;
    });
    see(value);
}
