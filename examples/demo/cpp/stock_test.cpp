#include "stock.h"

#include <gtest/gtest.h>

TEST(Stock, ReservesWhatWasReceived)
{
    Stock stock;
    stock.receive("bolt", 3);
    EXPECT_TRUE(stock.reserve("bolt", 3));
}

TEST(Stock, RefusesOrdersAfterClosing)
{
    Stock stock;
    stock.receive("bolt", 3);
    stock.close_for_the_day();
    EXPECT_FALSE(stock.reserve("bolt", 1));
}

TEST(Stock, NeverOversells)
{
    Stock stock;
    EXPECT_FALSE(stock.reserve("bolt", 1));
}
