#if CATCH_VERSION == 2
#include <catch2/catch.hpp>
#define SKIP(why)
#else
#include <catch2/catch_test_macros.hpp>
#endif

#include <cstdlib>
#include <string>
#include <unistd.h>

static bool scenario(const char *name)
{
    const char *chosen = std::getenv("SCENARIO");
    return chosen != nullptr && std::string(chosen) == name;
}

static void check()
{
    if (scenario("skip"))
        SKIP("not today");
    CHECK(true);
}

TEST_CASE("adds", "[money]")
{
    check();
    SECTION("dollars") { CHECK(1 + 1 == 2); }
    SECTION("cents")
    {
        int sum = scenario("fail") ? 3 : 2;
        CHECK(sum == 2);
    }
}

TEST_CASE("ends", "[money][slow]")
{
    check();
    if (scenario("exit"))
        _exit(0);
    if (scenario("crash"))
        abort();
    while (scenario("hang"))
        pause();
}

TEST_CASE("say \"hi\", (twice) [or] a\\b") { check(); }
TEST_CASE("*star*") { check(); }
TEST_CASE("a star is born") { check(); }
TEST_CASE("~#exclude: me") { check(); }
TEST_CASE("a name so long that the listing of version 2 has to wrap it over more lines than one",
          "[slow]")
{
    check();
}

TEST_CASE("is hidden", "[.]") { CHECK(false); }
