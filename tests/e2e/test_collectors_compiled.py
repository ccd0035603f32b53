"""The collectors for C, C++, Go and Rust, against the real tools."""

import json
import subprocess

import pytest
from covering import check_marks, check_unmeasured, files_of, hits_of, reached
from test_runner_cargo import make_crate
from test_runner_go import use_shared_cache
from test_runner_gtest import configure_with_cmake

pytestmark = pytest.mark.heavy

SIGN_C = """
    int sign(int number)
    {
        if (number > 0)
            return 1; // hit
        if (number < 0)
            return -1; // hit
        return 0; // miss
    }
"""
CHECK_C = """
    #include <stdlib.h>
    int sign(int number);
    int main(int count, char **words) { return count != 2 || sign(atoi(words[1])) * WANTED == 0; }
"""
CMAKE = """
    cmake_minimum_required(VERSION 3.16)
    project(shop C)
    enable_testing()
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/bin)
    set(WANTED 0 CACHE STRING "The tests pass only if the user's choice is kept")
    add_library(shop src/sign.c src/unused.c)
    add_executable(check tests/check.c)
    target_compile_definitions(check PRIVATE WANTED=${WANTED})
    target_link_libraries(check shop)
    add_test(NAME above COMMAND check 1)
    add_test(NAME below COMMAND check -1)
"""
MESON = """
    project('shop', 'c')
    shop = static_library('shop', 'src/sign.c', 'src/unused.c')
    check = executable('check', 'tests/check.c', link_with: shop)
    test('above', check, args: '1')
    test('below', check, args: '-1')
"""


def configure(project, runner, **keys):
    project.configure(json.dumps({"suites": {"it": {"runner": runner, **keys}}}))


def sh(project, command):
    subprocess.run(command, shell=True, cwd=project.root, env=project.env, check=True)


@pytest.fixture
def library(project):
    project.write("src/sign.c", SIGN_C)
    project.write("src/unused.c", "int unused(void) { return 1; } // miss\n")
    project.write("tests/check.c", CHECK_C)
    return project


def test_ctest_builds_a_twin_with_the_options_of_the_users_build(library):
    library.write("CMakeLists.txt", CMAKE)
    configure(library, "ctest")
    configure_with_cmake(library, "-DWANTED=1", "-DCMAKE_BUILD_TYPE=Release")
    assert library.run().verdict == (0, [])
    check_unmeasured(library.run("--coverage", "--no-build"), "without --no-build")
    before = files_of(library)
    outcome = library.run("--coverage")
    check_marks(outcome, "src/sign.c", "src/unused.c")
    assert outcome.json["coverage"]["branches"] == {"covered": 3, "total": 4}
    assert files_of(library) == before

    for mode in ["isolate", "copy"]:
        outcome = library.run("--coverage", "--no-build", "-f", "above", "--workspace", mode)
        assert hits_of(outcome)["src/sign.c"] == {1: 1, 3: 1, 4: 1, 5: 0, 6: 0, 7: 0}, outcome


def test_meson_with_clang(library):
    library.write("meson.build", MESON)
    sh(library, "CC=clang meson setup build -Dc_args=-DWANTED=1")
    before = files_of(library)
    outcome = library.run("--coverage")
    check_marks(outcome, "src/sign.c", "src/unused.c")
    (commands,) = library.root.glob(".proctor/build/*/compile_commands.json")
    assert "clang -I" in commands.read_text()
    assert files_of(library) == before


def test_a_googletest_program_and_a_template(project):
    project.write("src/sign.h", "    template <class T>" + SIGN_C.replace("int number", "T number"))
    project.write(
        "tests/tests.cpp",
        """
        #include <gtest/gtest.h>
        #include "../src/sign.h"
        TEST(Sign, Above) { sign(1); }
        TEST(Sign, Below) { sign(-1L); }
        """,
    )
    project.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.16)
        project(shop CXX)
        add_executable(check tests/tests.cpp)
        target_link_libraries(check gtest gtest_main pthread)
        """,
    )
    configure_with_cmake(project)
    configure(project, "gtest", path="build/check", split=True)
    outcome = project.run("--coverage", "-j", "2")
    check_marks(outcome, "src/sign.h")
    assert hits_of(outcome)["src/sign.h"][4] == 2, "the instances of a template count once"
    assert not (project.root / "build/check").exists()


@pytest.mark.parametrize(
    "compiler", ["gcc --coverage", "clang -fprofile-instr-generate -fcoverage-mapping", "gcc"]
)
def test_a_catch2_program_that_the_user_built(library, compiler):
    """Catch2 takes long to compile, and this needs only its report."""
    library.write(
        "tests/main.c",
        r"""
        #include <stdio.h>
        int sign(int number);
        int main(int count, char **words)
        {
            fputs("<Catch2TestRun><TestCase name='signs'><OverallResult success='true'/>"
                  "</TestCase></Catch2TestRun>", fopen(words[count - 1], "w"));
            return sign(1) + sign(-1);
        }
        """,
    )
    sh(library, f"cd src && {compiler} sign.c ../tests/main.c -o ../check")
    configure(library, "catch2", path="check")
    before = files_of(library)
    outcome = library.run("--coverage")
    if compiler == "gcc":
        check_unmeasured(outcome, "link the test program with --coverage")
    else:
        check_marks(outcome, "src/sign.c")
    assert files_of(library) == before


def test_go_with_a_retry(project):
    use_shared_cache(project)
    project.write("service/go.mod", "module example.com/shop\ngo 1.19\n")
    project.write(
        "service/sign/sign.go",
        """
        package sign
        func Sign(number int) int {
            if number > 0 {
                return 1 // hit
            }
            if number < 0 {
                return -1 // hit
            }
            return 0 // miss
        }
        """,
    )
    project.write(
        "service/sign/sign_test.go",
        """
        package sign
        import ("os"; "testing")
        func TestAbove(t *testing.T) { Sign(1) }
        func TestBelow(t *testing.T) {
            if os.Getenv("PROCTOR_ATTEMPT") == "1" { t.Fatal("not yet") }
            Sign(-1)
        }
        """,
    )
    configure(project, "go", path="service", retries=1, args=["./...", "-args", "word"])
    assert "/cover.out -args word" in project.proctor("run", "--coverage", "--dry-run").stdout
    before = files_of(project)
    check_marks(project.run("--coverage"), "service/sign/sign.go", codes=["flaky"])
    assert files_of(project) == before


def test_cargo_and_nextest_keep_the_projects_flags_and_its_target_folder(project):
    make_crate(
        project,
        """
        #[cfg(chosen)]
        pub fn sign(number: i32) -> i32 {
            if number > 0 {
                return 1; // hit
            }
            if number < 0 {
                return -1; // hit
            }
            0 // miss
        }
        """,
    )
    project.write(".cargo/config.toml", '[build]\nrustflags = ["--cfg", "chosen"]\n')
    project.write("src/main.rs", "fn main() {\n    one::sign(-1); // hit\n}\n")
    project.write(
        "tests/sign.rs",
        """
        #[test] fn above() { one::sign(1); }
        use std::process::Command;
        #[test] fn below() { Command::new(env!("CARGO_BIN_EXE_one")).status().unwrap(); }
        """,
    )
    for runner in ["cargo", "nextest"]:
        configure(project, runner, policy={"tests-vanished": "allow"})
        check_marks(project.run("--coverage"), "src/lib.rs", "src/main.rs")
    assert not list(project.root.glob("*.profraw")) + list(project.root.glob("target/debug"))

    outcome = project.run("--coverage", "-f", "above")
    assert not reached(outcome, "src/lib.rs")["return -1; // hit"]
    outcome = project.run("--coverage", env={"LLVM_PROFDATA": "false"})
    check_unmeasured(outcome, "rustup component add llvm-tools")
