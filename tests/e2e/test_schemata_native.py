"""The schemata engine on C and C++, with real compilers."""

import re

import pytest

pytestmark = pytest.mark.heavy

GCC = "-Wall -Wextra -Wcast-qual -Wshadow -Wredundant-decls -Werror -Wno-parentheses"
GCC += " -Wno-type-limits -Wno-implicit-fallthrough -Wno-unused-parameter"
CLANG = "-Wall -Wextra -Wunreachable-code -Wreserved-identifier -Werror -Wno-parentheses"
CLANG += " -Wno-overlength-strings -Wno-unused-parameter"
COMPILERS = {
    "traps.c": [f"gcc -std=c89 -pedantic-errors -O1 {GCC}", f"clang -std=c2x -pedantic {CLANG}"],
    "traps.cpp": [
        f"g++ -std=c++17 -pedantic {GCC} -Wold-style-cast",
        f"clang++ -std=c++20 -pedantic {CLANG}",
    ],
}
# Nothing may jump over a guard's declaration, so that is left to the naive engine.
NOT_WOVEN = {"traps.c": [], "traps.cpp": [("GUARD(a);", "killed")]}


def mutate(project, *words):
    outcome = project.proctor("--json", "mutate", "-j1", *words)
    assert outcome.stdout, outcome
    return outcome


def write_oracle(project, file, mutants):
    """Each mutant's function as the naive engine would write it, and then each original."""
    text = (project.root / file).read_text()
    traps = list(re.finditer(r"^void (\w+)\(.*?^}", text, re.S | re.M))
    parts, pairs = ['#include "shared.h"'], []
    for number, edit in enumerate([*mutants, *traps]):
        is_mutant = number < len(mutants)
        start, end = (edit["start_byte"], edit["end_byte"]) if is_mutant else (edit.end(),) * 2
        (trap,) = [each for each in traps if each.start() < start <= each.end()]
        line = text.count("\n", 0, trap.start()) + 1
        changed = edit["replacement"] if is_mutant else ""
        rest = text[trap.end(1) : start] + changed + text[end : trap.end()]
        parts += [
            f"void {trap[1]}(int, int);\n#line {line}",
            f"static void copy_{number}{rest}",
        ]
        pairs.append(f"{{{trap[1]}, copy_{number}}}")
    linkage = 'extern "C"' if file.endswith("pp") else ""
    parts.append(f"{linkage} void (*const pairs[][2])(int, int) = {{{', '.join(pairs)}}};")
    (project.root / file.replace("traps", "oracle")).write_text("\n".join(parts))
    return " ".join(map(str, range(len(mutants), len(pairs))))


@pytest.mark.parametrize("file", COMPILERS)
def test_a_woven_mutant_does_just_what_the_edited_file_would(project, file):
    """The one test fails if, and only if, a mutant is on and each build of it does so."""
    project.copy("tests/projects/woven-native")
    project.configure("suites: {unit: {run: [sh, check.sh]}}\nbuild: {run: make}")
    mutants = mutate(project, "--list", file).json["mutants"]
    originals = write_oracle(project, file, mutants)
    first, second = COMPILERS[file]
    linker = first.split()[0]
    project.write(
        "Makefile",
        f"all: one two\n"
        f"one: {file} rest.o\n\t{first} -o $@ $^\n"
        f"two: {file} rest.o\n\t{second} -o $@ $^\n"
        f"rest.o:\n\tgcc -c compare.c\n\t{linker} -w -r -o $@ compare.o oracle.c*\n",
    )
    project.write(
        "check.sh",
        f"""
        case $PROCTOR_MUTANTS in
        [0-9]*) ! {{ ./one $PROCTOR_MUTANTS && ./two $PROCTOR_MUTANTS; }} ;;
        *) ./one {originals} && ./two {originals} ;;
        esac
        """,
    )

    outcome = mutate(project, file)

    found = outcome.json["mutants"]
    others = [
        (each["original"].splitlines()[0], each["status"])
        for each in found
        if (each["status"], each.get("engine")) != ("killed", "schemata")
        and each.get("branch") != "#ifdef NEVER_DEFINED"
    ]
    assert others == NOT_WOVEN[file], outcome
    assert len(found) > 40


def fates(outcome):
    """By the text of a comment on the mutant's line."""
    assert "mutants" in outcome.json, outcome
    found = {}
    for each in outcome.json["mutants"]:
        line = (outcome.project.root / each["file"]).read_text().splitlines()[each["line"] - 1]
        if mark := re.search(r"/\* (.*) \*/", line):
            found.setdefault(mark[1], set()).add((each["status"], each["engine"]))
    return {name: fate.pop() if len(fate) == 1 else fate for name, fate in found.items()}


def test_what_a_compiler_must_know_goes_to_the_naive_engine(project):
    project.write(
        "lib.cpp",
        """
        #define LIMIT 5
        #define WIDTH 6
        #define DECLARE(name) int name = WIDTH
        enum { FIRST = 2 + 2 }; /* enum: no mutant */
        static int start = 7; /* static */
        constexpr int sides() { return 4; } /* constexpr */
        static_assert(sides() == 4, "");
        struct Box { int depth = 9; }; /* member */
        template <class T> T twice(T value) { return value + value; } /* template */
        template <class T> T unused(T value) { return value; }
        int *nothing(int *pointer) {
            ++pointer;
            return 0; /* null */
        }
        void declares(int &out) {
            DECLARE(local); /* declaring macro */
            out = local;
        }
        extern int sum;
        int main() {
            declares(sum);
            return sum - WIDTH || LIMIT != twice(start) - Box().depth;
        }
        int sum;
        """,
    )
    project.configure(
        "suites: {unit: {run: [./check]}}\nbuild: {run: gcc -fno-exceptions -o check lib.cpp}"
    )

    outcome = mutate(project, "lib.cpp")

    assert fates(outcome) == {
        "static": ("killed", "naive"),
        "constexpr": ("uncompilable", "naive"),
        "member": ("killed", "naive"),
        "template": ("killed", "schemata"),
        "null": ("uncompilable", "schemata"),
        "declaring macro": ("uncompilable", "naive"),
    }
    first = outcome.json["mutants"][0]
    assert (first["original"], first["status"], first["engine"]) == ("5", "killed", "naive")


def test_libraries_headers_threads_and_mocks(project):
    """Three copies of the runtime: in a program, a hidden shared library and a plugin."""
    project.write("src/inline.h", "inline int seven(void) { return 7; } /* header */\n")
    project.write(
        "src/shared.c",
        """
        #define _GNU_SOURCE
        #include "inline.h"
        #include <string.h>
        extern int seven(void);
        int early;
        __attribute__((constructor)) static void prepare(void) { early = seven(); } /* early */
        __attribute__((visibility("default"))) int was_early(const char *text) {
            return early == *strchrnul(text, *text);
        }
        """,
    )
    project.write(
        "src/archive.c",
        """
        int three(void) { return 3; } /* threads */
        int only_in_child(void) { return 4; } /* child */
        int never(void) { return 5; } /* never */
        int ignored(void) { return 6; } /* ignored */
        """,
    )
    project.write("src/plugin.c", "int plugged(void) { return 8; } /* plugin */\n")
    project.write(
        "check.c",
        """
        #include "src/inline.h"
        #include <dlfcn.h>
        #include <errno.h>
        #include <pthread.h>
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        extern int seven(void);
        int three(void), only_in_child(void), ignored(void), was_early(const char *);
        int __wrap_open(void) { abort(); }
        int __wrap_write(void) { abort(); }
        static void *work(void *unused) { return three() == 3 ? NULL : &errno; }
        int main(int argc, char **argv) {
            pthread_t threads[4];
            void *failed;
            int status;
            if (argc > 1)
                _exit(only_in_child() != 4);
            errno = EDOM;
            if (ignored() < 0 || errno != EDOM || seven() != 7 || !was_early("\\7"))
                return 1;
            for (int i = 0; i < 4; i++)
                pthread_create(&threads[i], NULL, work, NULL);
            for (int i = 0; i < 4; i++)
                if (pthread_join(threads[i], &failed) != 0 || failed != NULL)
                    return 1;
            if (fork() == 0)
                execl(argv[0], argv[0], "child", NULL);
            int (*plugged)(void) = dlsym(dlopen("./plugin.so", RTLD_NOW), "plugged");
            return wait(&status) < 0 || status != 0 || plugged() != 8;
        }
        """,
    )
    project.write(
        "build.sh",
        """
        set -e
        gcc -Werror -shared -fPIC -fvisibility=hidden -o libshared.so src/shared.c
        gcc -shared -fPIC -o plugin.so src/plugin.c
        gcc -c src/archive.c
        ar rcs archive.a archive.o
        gcc -o check check.c archive.a ./libshared.so -pthread -Wl,--wrap=open,--wrap=write
        """,
    )
    project.configure("suites: {unit: {run: [./check]}}\nbuild: {run: sh build.sh}")

    found = fates(mutate(project, "src"))

    killed = ["header", "early", "threads", "child", "plugin"]
    assert found == {
        **dict.fromkeys(killed, ("killed", "schemata")),
        "never": ("unreached", "schemata"),
        "ignored": ("survived", "schemata"),
    }


def test_a_test_that_minds_line_numbers_gets_no_false_kill(project):
    project.write("where.h", "#define where(ignored) ((void)(ignored), __LINE__)\n")
    project.write("lib.c", '#include "where.h"\nint line(void) { return 2 - where(7); }\n')
    project.write("check.c", "int line(void); int main(void) { return line(); }\n")
    project.configure("suites: {unit: {run: [./check]}}\nbuild: {run: gcc -o check lib.c check.c}")
    outcome = mutate(project, "lib.c")
    assert [each["status"] for each in outcome.json["mutants"] if each["original"] == "7"] == [
        "survived"
    ]


WARM = """
int checked(void) { return 5; } /* checked */
int second(void) { return 6; } /* second */
int ignored(void) { return 7; } /* ignored */
int crashes(const int *pointer) { return pointer ? *pointer : 'x'; }
"""
DECLARED = "int checked(void), second(void), ignored(void), crashes(const int *);\n"
KILLED, SURVIVED = ("killed", "schemata"), ("survived", "schemata")


def killers(outcome):
    """What a warm host named, by line. It words its reasons in its own way."""
    assert outcome.json["notes"] == []
    found = {}
    for each in outcome.json["mutants"]:
        if each["status"] == "killed" and "test failed" not in each["reason"]:
            found.setdefault(each["line"], set()).update(each["killed_by"])
    return found


@pytest.mark.parametrize(
    ("start", "fate"),
    [
        ("", KILLED),
        ("pthread_t thread; pthread_create(&thread, 0, (void *(*)(void *))pause, 0);", SURVIVED),
        ('fopen("lib.c", "r");', SURVIVED),
    ],
)
def test_a_program_is_forked_unless_a_library_has_a_thread_or_a_file(project, start, fate):
    """Its test notices a mutant only in a process whose parent is the same program."""
    project.write("lib.c", WARM)
    includes = "#include <pthread.h>\n#include <stdio.h>\n#include <unistd.h>\n"
    project.write("early.c", f"{includes}__attribute__((constructor)) void run(void) {{ {start} }}")
    project.write(
        "check.c",
        includes
        + DECLARED
        + """
        int main(void) {
            char path[64], name[8] = "";
            sprintf(path, "/proc/%d/comm", getppid());
            fgets(name, sizeof name, fopen(path, "r"));
            return (checked() != 5 || second() != 6 || ignored() < 0) && name[0] == 'Z';
        }
        """,
    )
    project.write(
        "Makefile",
        "Z: lib.c check.o early.so\n\tgcc -o Z lib.c check.o -Wl,--no-as-needed ./early.so\n"
        "early.so:\n\tgcc -shared -fPIC -o $@ early.c\n",
    )
    project.configure("suites: {unit: {run: [./Z]}}\nbuild: {run: make}")
    outcome = mutate(project, "lib.c")
    assert fates(outcome) == {"checked": fate, "second": fate, "ignored": SURVIVED}
    assert outcome.json["notes"] == []


CHECK = """
#include <stdio.h>
int main(int argc, char **argv) {
    if (argv[1][0] == 'w')
        return second() == 6;
    printf("1..2\\n%s 1 - one\\n", checked() == 5 ? "ok" : "not ok");
    printf("ok 2 - two %d\\n", crashes(0) * 0);
    return argv[1][0] == 'p' ? ignored() : !ignored();
}
"""
RULES = {
    "ctest": {
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.20)
            set(CMAKE_C_COMPILER_WORKS 1)
            project(p C)
            enable_testing()
            add_executable(check check.c lib.c)
            add_test(NAME one COMMAND check pattern)
            add_test(NAME two COMMAND check will-fail)
            set_tests_properties(one PROPERTIES PASS_REGULAR_EXPRESSION "\\nok 1")
            set_tests_properties(two PROPERTIES WILL_FAIL ON)
            """
    },
    "meson": {
        "meson.build": """
            project('p', 'c')
            check = executable('check', 'check.c', 'lib.c')
            test('one', check, args: 'tap', protocol: 'tap')
            test('two', check, args: 'will-fail', should_fail: true)
            """
    },
    "each": {
        "proctor.yaml": """
            build: {run: gcc -o check-1 check.c lib.c}
            suites:
              tap: {each: check-*, run: [$PROCTOR_PATH, tap], results: {format: tap, from: stdout}}
              two: {run: "! ./check-1 will-fail"}
            """
    },
}


@pytest.mark.parametrize("files", RULES.values(), ids=RULES)
def test_a_host_judges_a_program_by_its_runners_rules(project, files):
    for name, text in {"lib.c": WARM, "check.c": DECLARED + CHECK, **files}.items():
        project.write(name, text)
    outcome = mutate(project, "lib.c")
    assert fates(outcome) == {"checked": KILLED, "second": KILLED, "ignored": SURVIVED}
    named = killers(outcome)
    assert [name[-3:] for line in (1, 2) for name in named[line]] == ["one", "two"]
    assert any("SIGSEGV" in each.get("reason", "") for each in outcome.json["mutants"])


FRAMEWORKS = {
    "gtest": (
        "#include <gtest/gtest.h>\n#define CASE(name) TEST(Lib, name)\n#define CHECK EXPECT_TRUE\n"
        "TEST(Lib, skips) { GTEST_SKIP(); }\nTEST(Lib, DISABLED_old) {}",
        "-lgtest_main -lgtest",
    ),
    "catch2": (
        '#include <catch2/catch.hpp>\n#define CASE(name) TEST_CASE("Lib." #name)',
        "-lCatch2WithMain",
    ),
}


@pytest.mark.parametrize("runner", FRAMEWORKS)
def test_a_host_runs_only_the_cases_that_come_to_a_mutant(project, runner):
    head, libraries = FRAMEWORKS[runner]
    project.write("lib.c", WARM)
    project.write(
        "check.cpp",
        f"""{head}
        extern "C" {DECLARED}
        static bool is_filled;
        CASE(fills) {{ is_filled = ignored(); }}
        CASE(checks) {{ CHECK(checked() == 5); }}
        CASE(crashes) {{ crashes(nullptr); }}
        CASE(after_fills) {{ CHECK((!is_filled || second() == 6)); }}
        """,
    )
    project.write("Makefile", f"check: lib.o check.o\n\tg++ -o $@ $^ {libraries}\n")
    project.configure(f"suites: {{unit: {{runner: {runner}, path: check}}}}\nbuild: {{run: make}}")
    outcome = mutate(project, "lib.c")
    assert fates(outcome) == {"checked": KILLED, "second": KILLED, "ignored": SURVIVED}
    named = killers(outcome)
    assert (named[1], named[4]) == ({"Lib.checks"}, {"Lib.crashes"})


# Each loop is entered only under a mutant, and all but the first end. Their turns look the same.
LOOPS = {
    "circle": "for (;;) turn();",
    "register": "for (long n = 0; n < 9000000; n++) turn();",
    "heap": "for (volatile long *n = calloc(1, 8); *n < 9000000; ++*n) turn();",
    "clock": "for (long end = tenths() + 2; tenths() < end;) turn();",
    "kernel": "if (!fork()) { usleep(200000); _exit(0); } while (!waitpid(-1, 0, WNOHANG)) spin();",
    "timer": "signal(SIGALRM, ring); ualarm(200000, 0); while (!rang) turn();",
    "thread": "pthread_t it; pthread_create(&it, 0, ring_later, 0); while (!rang) turn();",
    "shared": "volatile int *word = mmap(0, 4, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0);"
    " if (!fork()) { usleep(200000); *word = 1; _exit(0); } while (!*word) turn();",
    "child": "int child = fork(), status; while (!child) turn();"
    " usleep(200000); kill(child, SIGKILL); wait(&status);"
    " if (WIFEXITED(status)) return WEXITSTATUS(status);",
}
LOOPING = """
void turn(void);
static volatile int rang;
static void ring(int signal) { rang = 1; }
static void *ring_later(void *nothing) { usleep(200000); rang = 1; return 0; }
static void spin(void) { for (volatile int n = 0; n < 20; n++) turn(); }
static long tenths(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 10 + now.tv_nsec / 100000000;
}
"""


def test_only_a_loop_that_nothing_can_end_is_called_a_circle(project):
    getters = "".join(f"int in_{name}(void) {{\nreturn 0; /* {name} */\n}}\n" for name in LOOPS)
    project.write("lib.c", getters + "int turns;\nvoid turn(void) { turns = 0; }\n")
    headers = ["pthread", "signal", "stdlib", "time", "unistd", "sys/mman", "sys/wait"]
    project.write(
        "check.c",
        "".join(f"#include <{name}.h>\n" for name in headers)
        + "".join(f"int in_{name}(void);\n" for name in LOOPS)
        + LOOPING
        + "int main(void) {\n"
        + "".join(f"if (in_{name}()) {{ {loop} }}\n" for name, loop in LOOPS.items())
        + "}\n",
    )
    project.write("Makefile", "check: lib.c check.o\n\tgcc -O1 -o $@ $^ -pthread\nCFLAGS = -O1\n")
    project.configure("suites: {unit: {run: [./check]}}\nbuild: {run: make}")
    found = fates(mutate(project, "lib.c"))
    assert found == {**dict.fromkeys(LOOPS, ("survived", "naive")), "circle": ("hung", "schemata")}


@pytest.mark.parametrize("engine", ["schemata", "naive"])
def test_an_entry_never_reads_what_another_left_in_the_build_folder(project, engine):
    project.write("lib.c", WARM)
    project.write(
        "check.c",
        "#include <stdio.h>\n#include <unistd.h>\n"
        + DECLARED
        + """
        int main(int argc, char **argv) {
            if (argc > 1)
                return usleep(500000) || fputc(checked() + ignored(), fopen("saved", "w")) < 0;
            return fgetc(fopen("saved", "r")) != checked() + ignored() || second() != 6;
        }
        """,
    )
    project.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.20)
        project(saving C)
        enable_testing()
        add_executable(check check.c lib.c)
        add_test(NAME writes COMMAND check w)
        add_test(NAME checked COMMAND check)
        """,
    )
    found = fates(mutate(project, "lib.c", "--engine", engine))
    assert [found[name][0] for name in ("checked", "second", "ignored")] == [
        "survived",
        "killed",
        "survived",
    ]
