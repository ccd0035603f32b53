/* Prints the percentages of false alarms, and of missed regressions in time and in throughput. */
#include "../tests/unit/regression_rates.h"

#include <stdio.h>

int main(void)
{
    printf("%f %f %f\n", simulate_failures(1, BETTER_LOWER),
           100 - simulate_failures(1.25, BETTER_LOWER),
           100 - simulate_failures(0.75, BETTER_HIGHER));
    return 0;
}
