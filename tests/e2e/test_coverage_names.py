"""`proctor coverage`: which names are one file, and which files count."""

from functools import partial

import pytest
from coverage_reports import cobertura, covered, gocover, jacoco, lcov, merge


def report(path, names, write=lcov):
    return path, names.split(), write


def case(title, files, reports, expected):
    """Report N covers line N of two, so a file of both reports is 2/2."""
    return pytest.param(files.split(), reports, expected, id=title)


def below(*sources):
    return partial(cobertura, sources=sources)


JAVA = "a/src/main/java/p/A.java b/src/main/java/p/A.java"
CASES = [
    case("other roots and separators", "src/x.c",
         [report("1", "/ci/w/src/x.c"), report("2", r"d:\a\W\SRC\x.c")], {"src/x.c": "2/2"}),
    case("one name in two folders", "a/x.c b/x.c x.c",
         [report("1", "/ci/a/x.c"), report("2", "/ci/b/x.c")], {"a/x.c": "1/2", "b/x.c": "1/2"}),
    case("a root named like a folder", "app/m.py m.py z.py",
         [report("1", "/ci/app/m.py /ci/app/z.py")], {"m.py": "1/2", "z.py": "1/2"}),
    case("a file that is gone", "a.c b.c lib/x.c",
         [report("1", "/ci/a.c /ci/b.c /ci/old/x.c")],
         {"a.c": "1/2", "b.c": "1/2", "old/x.c": "1/2"}),
    case("a container's folder", "api/lib/x.js web/y.js",
         [report("1", "/app/lib/x.js")], {"api/lib/x.js": "1/2"}),
    case("a dependency's file", "src/lib.rs",
         [report("1", "/h/.cargo/d/src/lib.rs"), report("2", "src/lib.rs")],
         {"/h/.cargo/d/src/lib.rs": "1/2", "src/lib.rs": "1/2"}),
    case("packages with the same report", "a/src/i.js b/src/i.js src/i.js",
         [report("a/coverage/1", "src/i.js"), report("b/coverage/2", "src/i.js")],
         {"a/src/i.js": "1/2", "b/src/i.js": "1/2"}),
    case("a toss-up", "a/src/i.js b/src/i.js", [report("1", "src/i.js")], {"src/i.js": "1/2"}),
    case("several sources", "lib/a.py app/b.py",
         [report("1", "a.py b.py", below("/ci/lib", "/ci/app"))],
         {"app/b.py": "1/2", "lib/a.py": "1/2"}),
    case("coverlet's source for each assembly", "A/U.cs B/U.cs",
         [report("1", "U.cs", below("C:\\w\\A\\")), report("2", "U.cs", below("C:\\w\\B\\"))],
         {"A/U.cs": "1/2", "B/U.cs": "1/2"}),
    case("the report's own Java module", JAVA, [report("b/target/1", "p/A.java", jacoco)],
         {"b/src/main/java/p/A.java": "1/2"}),
    case("a Java group", JAVA, [report("1", "p/A.java", partial(jacoco, group="b"))],
         {"b/src/main/java/p/A.java": "1/2"}),
    case("a Go module", "s/go.mod s/u.go s/u/u.go", [report("1", "x.org/u/u.go", gocover)],
         {"s/u.go": "1/2"}),
    case("no checkout: two machines", "",
         [report("1", "/home/a/p/src/x.c /home/a/p/lib/x.c"),
          report("2", r"C:\p\src\x.c C:\p\lib\x.c")],
         {"/home/a/p/lib/x.c": "2/2", "/home/a/p/src/x.c": "2/2"}),
    case("no checkout: numbered agents", "",
         [report("1", "/w/1/src/x.c"), report("2", "/w/2/src/x.c")], {"/w/1/src/x.c": "2/2"}),
    case("no checkout: named agents", "",
         [report("1", "/w/red/x.c /w/red/y.c"), report("2", "/w/blue/x.c /w/blue/y.c")],
         {"/w/blue/x.c": "2/2", "/w/blue/y.c": "2/2"}),
    case("no checkout: relative and absolute", "",
         [report("1", "/w/src/x.c"), report("2", r".\src\x.c")], {"src/x.c": "2/2"}),
    case("no checkout: two packages", "",
         [report("1", "/w/a/src/x.c"), report("2", "/w/b/src/x.c")],
         {"/w/a/src/x.c": "1/2", "/w/b/src/x.c": "1/2"}),
    case("no checkout: two folders on two machines", "",
         [report("1", "/v/a/x.c /v/lib/y.c"), report("2", "/w/b/x.c /w/lib/y.c")],
         {"/v/a/x.c": "1/2", "/v/lib/y.c": "2/2", "/w/b/x.c": "1/2"}),
    case("no checkout: relative names", "",
         [report("1", "src/x.c"), report("2", "lib/src/x.c")],
         {"lib/src/x.c": "1/2", "src/x.c": "1/2"}),
]  # fmt: skip


@pytest.mark.parametrize(("files", "reports", "expected"), CASES)
def test_names(project, files, reports, expected):
    project.configure("")
    for file in files:
        project.write(file, "module x.org/u\n")
    texts = {
        path: write({name: {1: int(index == 0), 2: index} for name in names})
        for index, (path, names, write) in enumerate(reports)
    }
    assert covered(merge(project, texts)) == expected


def test_a_neighbouring_project_is_told_from_a_second_checkout(project):
    project.write("src/x.c", "ours\n")
    project.write("../twin/src/x.c", "ours\n")
    project.write("../other/src/x.c", "theirs\n")
    twin, other = (f"{project.scratch}/{name}/src/x.c" for name in ("twin", "other"))
    outcome = merge(project, {"1": lcov({twin: {1: 0}}), "2": lcov({other: {1: 1}})})
    assert covered(outcome) == {"src/x.c": "0/1", other: "1/1"}


PRODUCT = [
    "Models/Vendor/a.cs",
    "src/cart.c",
    "src/main/java/spec/ABTest.java",
    "src/contest.py",
    "lib/latest/x.js",
]
OTHER = [
    "src/ThirdParty/a.cs",
    "lib/3rdParty/b.cs",
    *["tests/a.c", "Shop.UnitTests/A.cs", "src/test/java/A.java", "src/a_test.go", "src/test_a.py"],
    *["src/a.spec.ts", "src/obj/A.cs", "src/A.g.cs", "node_modules/a/a.js", "src/marked.go"],
]


def test_which_files_count(project):
    for path in PRODUCT + OTHER:
        project.write(path, "// Code generated by x. DO NOT EDIT.\n" * ("marked" in path))
    reports = {"r": lcov({path: {1: 1} for path in [*PRODUCT, *OTHER, "/usr/include/a.h"]})}

    def counted(*options):
        return set(covered(merge(project, reports, *options)))

    assert len(counted()) == len(PRODUCT + OTHER) + 1
    assert counted("--product-only") == set(PRODUCT)
    assert counted("--product-only", "--include", "tests/**") == {"tests/a.c"}
    project.configure("coverage: {include: [src], exclude: ['*.{go,cs,java}']}")
    assert counted("--exclude", "**/*.py") == {"src/cart.c", "src/a.spec.ts"}
    nothing = merge(project, reports, "--include", "source/**")
    assert (nothing.code, nothing.stdout) == (3, "")
    assert "every source file of the reports is left out" in nothing.stderr


def test_patterns_apply_without_a_checkout(project):
    reports = {"r": lcov({"/ci/w/src/a.c": {1: 1}, "/ci/w/tools/b.c": {1: 1}})}
    assert covered(merge(project, reports, "--include", "src/**")) == {"/ci/w/src/a.c": "1/1"}
