#include "shop.h"

int strong_ships_free(int total, int threshold)
{
    return total >= threshold;
}
