"""A GoogleTest program of 5,000 cases, against CTest with gtest_discover_tests."""

from frame import Bench, Command, proctor

CASES = 5000

PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(many CXX)
enable_testing()
include(GoogleTest)
add_executable(tests tests.cpp)
target_link_libraries(tests gtest gtest_main pthread)
gtest_discover_tests(tests)
"""

# One case fails, and one in the middle crashes.
SOURCE = f"""
#include <gtest/gtest.h>
struct Sums : testing::TestWithParam<int> {{}};
TEST_P(Sums, Add) {{
    if (GetParam() == {CASES // 2}) abort();
    EXPECT_NE(GetParam(), 7);
}}
INSTANTIATE_TEST_SUITE_P(All, Sums, testing::Range(0, {CASES}));
"""


def measure(bench: Bench) -> None:
    folder = bench.folder("gtest")
    (folder / "CMakeLists.txt").write_text(PROJECT)
    (folder / "tests.cpp").write_text(SOURCE)
    (folder / "proctor.yaml").write_text("suites: {unit: {runner: gtest, path: build/tests}}\n")
    bench.run(Command(["cmake", "-B", "build", "-GNinja", "-DCMAKE_BUILD_TYPE=Release"], folder))
    bench.run(Command(["cmake", "--build", "build"], folder))

    tally = f"{CASES - 2:,} passed, 2 failed"
    (ours,) = bench.time(proctor("run", "--no-build", cwd=folder, status=1, prints=tally))
    ctest = Command(
        ["ctest", "-j2"], folder / "build", status=8, prints=f"2 tests failed out of {CASES}"
    )
    (theirs,) = bench.time(ctest, runs=1, warm_up=False)
    bench.faster(f"{CASES:,} GoogleTest cases, one crashing", ours, "ctest -j2", theirs, target=100)
