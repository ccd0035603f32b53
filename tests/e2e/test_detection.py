"""What proctor finds with no configuration, and the file that `init` writes for it."""

import json
import subprocess

import pytest

PYTEST = "def test_one():\n    assert 1 + 1 == 2\n"
MAKEFILE = "test:\n\t./run-tests\n"
UNSEARCHED = [
    "node_modules/x",
    "Vendor/x",
    "t/testdata",
    "examples/x",
    ".cache",
    "dist",
    "tree",
    "off/x",
]


def python_project(folder):
    return {f"{folder}/pyproject.toml": "", f"{folder}/test_a.py": PYTEST}


def package(script):
    return json.dumps({"scripts": {"test": script}})


def fill(project, files):
    for path, text in files.items():
        project.write(path, text)


def git(project, *words, cwd="."):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    subprocess.run(
        ["git", *identity, *words],
        cwd=project.root / cwd,
        env=project.env,
        check=True,
        capture_output=True,
    )


def found(project, *words, **options):
    """Each suite's name, and its runner or command."""
    suites = project.proctor("--json", "check", *words, **options).json["suites"]
    return {suite["name"]: suite["runner"] or suite["command"] for suite in suites}


LAYOUTS = {
    "one project": (python_project("."), {"pytest": "pytest"}),
    "several languages": (
        {
            **python_project("services/api"),
            "web/package.json": package("ava"),
            "c/Makefile": MAKEFILE,
        },
        {"api": "pytest", "web": "npm test", "c": "make test"},
    ),
    "folders of one name": (
        {**python_project("a/core"), **python_project("b/core"), **python_project("odd $name")},
        {"a-core": "pytest", "b-core": "pytest", "odd-name": "pytest"},
    ),
    "two tools in one folder": (
        {**python_project("app"), "app/package.json": package("ava")},
        {"app-npm": "npm test", "app-pytest": "pytest"},
    ),
    "a Makefile that wraps a runner": (
        {**python_project("api"), "Makefile": "all test: deps\n\tcd api && $(PYTHON) -m pytest\n"},
        {"api": "pytest"},
    ),
    "a Makefile with tests of its own": (
        {
            **python_project("tools"),
            "Makefile": "# not pytest\n" + MAKEFILE,
            "lib/Makefile": MAKEFILE,
        },
        {"make": "make test", "tools": "pytest"},
    ),
    "a Makefile that wraps cargo": (
        {
            "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n',
            "src/lib.rs": "#[test]\nfn one() {}\n",
            "Makefile": "test:\n\tcargo test\n",
        },
        {"cargo": "cargo"},
    ),
    "three build systems for one project": (
        {
            "CMakeLists.txt": "project(a C)\nenable_testing()\nadd_test(one true)\n",
            "meson.build": "project('a', 'c')\ntest('one', find_program('true'))\n",
            "Makefile": MAKEFILE,
        },
        {"ctest": "ctest"},
    ),
    "make check": ({"Makefile": "test := no\ncheck: all\n\t./run-tests\n"}, {"make": "make check"}),
    "make check beside a runner": (
        {**python_project("."), "Makefile": "check:\n\truff check\n"},
        {"pytest": "pytest"},
    ),
    "a script that wraps a runner": (
        {**python_project("."), "package.json": package("pytest -q")},
        {"pytest": "pytest"},
    ),
    "a workspace": (
        {
            "package.json": package("pnpm -r test"),
            "pnpm-lock.yaml": "",
            "packages/build/package.json": package("ava"),
            "packages/empty/package.json": package('echo "Error: no test specified" && exit 1'),
        },
        {"build": "pnpm test"},
    ),
    "folders that are not searched": (
        {
            "own/Makefile": MAKEFILE,
            "tree/CMakeCache.txt": "",
            "off/proctor_skip.yaml": "",
            **{f"{folder}/Makefile": MAKEFILE for folder in UNSEARCHED},
        },
        {"own": "make test"},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_detection_and_init_agree_inside_and_outside_git(project, layout):
    files, suites = LAYOUTS[layout]
    fill(project, files)
    assert found(project) == suites
    git(project, "init")
    detected = project.proctor("--json", "check").json["suites"]
    assert found(project) == suites

    assert project.proctor("init").code == 0
    loaded = project.proctor("--json", "check").json
    assert loaded["file"] == str(project.root / "proctor.yaml")
    assert loaded["suites"] == detected


def test_git_decides_what_belongs_to_the_project(project):
    folders = ["build", "ignored", "deleted", "hidden-marker"]
    fill(project, {f"{folder}/Makefile": MAKEFILE for folder in folders})
    fill(project, {".gitignore": "ignored\nproctor_skip.yaml\n"})
    git(project, "init")
    git(project, "add", ".")
    (project.root / "deleted/Makefile").unlink()
    fill(project, {"new/Makefile": MAKEFILE, "hidden-marker/proctor_skip.yaml": ""})
    assert set(found(project)) == {"build", "new"}


def test_repositories_of_other_owners_are_named_and_not_searched(project):
    origins = {".": "git@host.invalid:acme/all.git", "ours": "https://host.invalid/Acme/ours"}
    for folder, url in {**origins, "theirs": "https://host.invalid/else/theirs"}.items():
        project.write(f"{folder}/Makefile", MAKEFILE if folder != "." else "")
        git(project, "init", cwd=folder)
        git(project, "remote", "add", "origin", url, cwd=folder)
    git(project, "add", ".", cwd="ours")
    git(project, "commit", "-m", "Start", cwd="ours")
    git(project, "add", "ours")

    assert set(found(project)) == {"ours"}
    assert "other owners' repositories: theirs" in project.proctor("check").stdout
    assert set(found(project, "--exclude-projects", "ours")) == {"theirs"}


def test_a_file_with_no_suites_steers_detection(project):
    fill(project, {f"{name}/Makefile": MAKEFILE for name in ["a", "zom_b", "c", "basics/d"]})
    project.write("c/mine.skip", "")
    project.configure("exclude-projects: zom_*\nworkspace: {skip-markers: [mine.skip]}")
    assert set(found(project)) == {"a", "d"}
    assert set(found(project, "--exclude-projects", "basics/*")) == {"a"}


@pytest.mark.parametrize(
    ("folder", "root", "suites"),
    [
        ("apps/api/tests", "apps/api", {"pytest"}),
        ("apps", ".", {"api", "cli"}),
        ("docs", ".", {"api", "cli", "lib"}),
        ("examples/demo", "examples/demo", {"make"}),
    ],
)
def test_from_a_subfolder(project, folder, root, suites):
    fill(
        project,
        {"apps/api/pyproject.toml": "", "apps/api/tests/test_a.py": PYTEST, "docs/a.md": ""},
    )
    fill(project, {f"{name}/Makefile": MAKEFILE for name in ["apps/cli", "lib", "examples/demo"]})
    git(project, "init")
    answer = project.proctor("--json", "-C", folder, "check").json
    assert answer["root"] == str(project.root / root)
    assert {suite["name"] for suite in answer["suites"]} == suites


@pytest.mark.parametrize("command", ["run", "check", "init"])
def test_nothing_to_find_is_an_error_with_a_next_step(project, command):
    project.write("README.md", "Nothing yet.")
    outcome = project.proctor(command)
    assert outcome.code == 2
    assert f"found no tests in {project.root}" in outcome.stderr
    assert "proctor run -- COMMAND" in outcome.stderr
    assert not (project.root / "proctor.yaml").exists()


@pytest.mark.parametrize(("recipe", "code"), [("true", 0), ("false", 1)])
def test_make_is_judged_by_its_exit_status(project, recipe, code):
    project.write("Makefile", f"test:\n\t{recipe}\n")
    outcome = project.proctor("run")
    assert outcome.code == code, outcome
    assert code != 0 or "exit status only" in outcome.stdout


@pytest.mark.parametrize("name", ["proctor.yaml", "proctor.yml"])
@pytest.mark.parametrize("folder", [".", "tests"])
def test_init_never_replaces_or_shadows_a_file(project, name, folder):
    fill(project, {"pyproject.toml": "", "tests/test_a.py": PYTEST, name: "mine: ["})
    outcome = project.proctor("-C", folder, "init")
    assert outcome.code == 2
    assert f"{name} is there already" in outcome.stderr
    assert [file.read_text() for file in project.root.rglob("proctor.y*")] == ["mine: ["]


def test_init_writes_a_short_file_that_runs(project):
    fill(project, python_project("api"))
    assert project.proctor("init").stdout.endswith("with 1 suite: api\nnext: proctor run\n")
    lines = (project.root / "proctor.yaml").read_text().splitlines()
    settings = [line for line in lines if not line.lstrip().startswith("#")]
    assert settings == ["suites:", "  api:", "    runner: pytest", "    path: api"]
    outcome = project.run()
    assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 0))


def test_a_project_that_no_runner_knows_is_not_passed_over_in_silence(project):
    for path in ["ruby/Gemfile", "ruby/spec/cart_spec.rb", "site/Gemfile"]:
        project.write(path, "")
    assert "no runner for the tests of ruby/Gemfile\n" in project.proctor("run").stderr
    project.write("c/Makefile", "test:\n\ttrue\n")
    assert "no suite runs the tests of ruby/Gemfile:" in project.proctor("run").stdout
    project.write("ruby/Makefile", "test:\n\ttrue\n")
    assert "Gemfile" not in project.proctor("run").stdout


def test_a_cmake_project_that_declares_no_test_is_told_so(project):
    project.write("CMakeLists.txt", "project(shop)\nadd_executable(tests tests.c)")
    assert "add_test()" in project.proctor("run").stderr


@pytest.mark.parametrize(
    ("script", "is_read"),
    [
        ("eslint . && nyc tape 'test/**/*.js'", True),
        ("tape test/*.js | tap-spec", False),
        ("tape test/a.js && node test/b.js", False),
    ],
)
def test_what_tape_prints_is_read_where_it_is_one_stream(project, script, is_read):
    project.write("package.json", package(script))
    project.proctor("init")
    assert ("results: {format: tap" in (project.root / "proctor.yaml").read_text()) == is_read
    assert project.proctor("check").code == 0


@pytest.mark.parametrize("phony", ["", ".PHONY: all test\n"])
def test_a_folder_named_like_the_target_does_not_pass_for_the_tests(project, phony):
    fill(project, {"Makefile": f"{phony}test:\n\tfalse\n", "test/data": ""})
    assert project.run().code == 1
    assert (found(project) == {"make": "make test"}) == bool(phony)
