#include "scenario.h"

#include <gtest/gtest.h>

TEST(More, InAnotherFile)
{
    if (scenario("skip"))
        GTEST_SKIP();
}
