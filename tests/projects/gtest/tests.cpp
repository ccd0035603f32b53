#include "scenario.h"

#include <gtest/gtest.h>
#include <unistd.h>

struct Sample : testing::Test {
    void SetUp() override
    {
        if (scenario("skip"))
            GTEST_SKIP() << "not today";
    }
};

struct Money : Sample {
    static void TearDownTestSuite() { ASSERT_FALSE(scenario("teardown")); }
};

TEST_F(Money, Money) { printf("no line end"); }
TEST_F(Money, Adds) { EXPECT_EQ(2, scenario("fail") || scenario("crash") ? 3 : 2) << "in cents"; }

TEST_F(Money, Ends)
{
    if (scenario("exit"))
        exit(0);
    if (scenario("crash"))
        abort();
    while (scenario("hang"))
        pause();
}

struct Rates : Sample, testing::WithParamInterface<int> {};
TEST_P(Rates, ArePositive) { EXPECT_GT(GetParam(), 0); }
INSTANTIATE_TEST_SUITE_P(Some, Rates, testing::Values(1, 2));

struct Environment : testing::Environment {
    void SetUp() override
    {
        if (scenario("no-environment"))
            GTEST_SKIP();
    }
};

void add(const std::string &fixture, const std::string &name)
{
    testing::RegisterTest(fixture.c_str(), name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          []() -> Sample * {
                              struct Passes : Sample {
                                  void TestBody() override {}
                              };
                              return new Passes;
                          });
}

int main(int argc, char **argv)
{
    testing::InitGoogleTest(&argc, argv);
    testing::AddGlobalTestEnvironment(new Environment);
    for (const char *name : {"a-b:c", "a_b_c", "st*r", "say \"hi\", (twice)"})
        add("Odd", name);
    for (int i = 0; getenv("MANY") != nullptr && i < 6000; i++)
        add("Many", "a_rather_long_name_" + std::to_string(i));
    if (scenario("empty"))
        testing::GTEST_FLAG(filter) = "-*";
    return RUN_ALL_TESTS();
}
