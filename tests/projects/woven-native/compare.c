/* Exits with 0 if the traps do what those of the file with the given mutant in it do. */
#include "shared.h"

#include <stdlib.h>

typedef void Trap(int, int);
/* The test writes it: for each mutant the trap that is built in, and its mutated copy. */
extern Trap *const pairs[][2];

static unsigned long digest;
static int steps;

void see(double value)
{
    digest = digest * 1000003 + (unsigned long)(long)(value * 64) + 1;
}

void see_text(const char *text)
{
    while (*text != '\0')
        see(*text++);
}

int too_often(void)
{
    return ++steps > 20;
}

static unsigned long observe(Trap *trap)
{
    static const int inputs[][2] = {{1, 3}, {4, 4}, {3, 7}, {11, 1}, {2, 6}};
    digest = 0;
    for (int i = 0; i < 5; i++) {
        steps = 0;
        trap(inputs[i][0], inputs[i][1]);
    }
    return digest;
}

int main(int argc, char **argv)
{
    int differences = 0;
    for (int i = 1; i < argc; i++)
        differences += observe(pairs[atoi(argv[i])][0]) != observe(pairs[atoi(argv[i])][1]);
    return differences > 0;
}
