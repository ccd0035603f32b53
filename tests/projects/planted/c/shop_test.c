#include "shop.h"

#include <string.h>

int main(int argc, char **argv)
{
    /* The weak test misses the boundary. */
    if (argc > 1 && strcmp(argv[1], "weak") == 0)
        return weak_ships_free(10, 50) || !weak_ships_free(90, 50);
    return strong_ships_free(49, 50) || !strong_ships_free(50, 50);
}
