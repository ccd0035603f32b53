#include "shop.h"

int weak_ships_free(int total, int threshold)
{
    return total >= threshold;
}
