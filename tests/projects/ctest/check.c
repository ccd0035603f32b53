#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int scenario(const char *name)
{
    const char *chosen = getenv("SCENARIO");
    return chosen != NULL && strcmp(chosen, name) == 0;
}

int main(int argc, char **argv)
{
    const char *name = argv[argc - 1];
    if (scenario("skip"))
        return 77;
    if (strcmp(name, "money.ends") == 0) {
        /* As GoogleTest does when it starts. */
        if (scenario("exit"))
            fclose(fopen(getenv("TEST_PREMATURE_EXIT_FILE"), "w"));
        while (scenario("hang"))
            pause();
    }
    return scenario("fail") && strcmp(name, "money.adds") == 0 && puts("expected 2 cents");
}
