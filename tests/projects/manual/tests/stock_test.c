#include <stdlib.h>

int in_stock(int count);

int main(void)
{
    return in_stock(3) != 3 || getenv("TESTS_FAIL") != NULL;
}
