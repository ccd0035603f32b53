"""The README and docs/: their commands run, their settings load, and their links lead somewhere.
manual.py says which commands other tests run, and which none does."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from harness import PROCTOR, REPOSITORY, Project
from manual import (
    BLOCK,
    NOT_RUN,
    PAGES,
    PLACES,
    Shell,
    blocks,
    commands_in,
    listed,
    mentioned,
    passes,
    spans,
    text_of,
)
from scenarios import executed_names
from workspaces import Workspace

pytestmark = pytest.mark.heavy

LISTED = [command for page in PAGES for command in listed(page)]
MENTIONED = [command for page in PAGES for command in mentioned(page)]

# In a sentence these name a command that needs arguments.
NAMES = {f"proctor {name}" for name in ("verify", "coverage", "workspace", "generate", "merge")}
PLACEHOLDERS = {
    r" \[.*?\]": "",
    r"\$\{\{.*?\}\}": "1",
    r"--metric NAME": "--metric storage",
    r"\b(NAME|SUITE)\b": "cart",
    r"\bCODE\b": "flaky",
    r"\bREF\b": "main",
    r"\bBUNDLE…": "shards",
    r"\bFILE\b…?": "src/stock.c",
    r"\b[NS]\b": "2",
}
# pytest takes long to start, so only these pages get the suite that has categories.
PAGES_WITH_PYTEST = {"docs/running.md", "docs/reference/filters.md"}


def filled_in(command):
    text = command.text
    for placeholder, value in PLACEHOLDERS.items():
        text = re.sub(placeholder, value, text)
    return replace(command, text=f"{text} --help" if text in NAMES else text)


def stand_alone():
    """Each once, less those that a block has too."""
    in_blocks = {command.text for command in LISTED if command.place}
    commands = [filled_in(command) for command in MENTIONED if command.place == "shop"]
    return list({each.text: each for each in commands if each.text not in in_blocks}.values())


def use_this_python(project):
    """It has pytest and coverage.py, which a version manager's may lack."""
    project.env["PATH"] = f"{Path(sys.executable).parent}:{project.env['PATH']}"
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("manual"))
    workspace.copy("tests/projects/manual")
    use_this_python(workspace)
    workspace.sh("./prepare.sh")
    return workspace


@pytest.fixture
def shop(prepared, tmp_path):
    """A branch of tests/projects/manual, with the past runs and files that the pages assume."""
    workspace = Workspace(tmp_path)
    subprocess.run(["cp", "-a", prepared.root, prepared.home, tmp_path], check=True)
    workspace.env.update(
        CI_NODE_INDEX="1",
        CI_NODE_TOTAL="2",
        GITHUB_STEP_SUMMARY=str(tmp_path / "summary.md"),
    )
    use_this_python(workspace)
    return workspace


@pytest.mark.parametrize("page", sorted({each.page for each in LISTED if each.place == "shop"}))
def test_the_blocks_of_a_page_run(shop, page):
    if page in PAGES_WITH_PYTEST:
        shop.env["WITH_PYTEST"] = "1"
    shell = Shell(shop)
    for command in listed(page):
        if command.place == "shop":
            shell.type(command)


@pytest.mark.parametrize("command", stand_alone(), ids=lambda each: f"{each.page}: {each.text}")
def test_a_command_in_a_sentence_runs(shop, command):
    Shell(shop).type(command)


def masked(output):
    return re.sub(r" +\d+\.\ds|\d{8}-[\d.]+", "", output).strip()


def test_the_tour_prints_what_it_shows(project):
    (project.root / "examples").symlink_to(REPOSITORY / "examples")
    use_this_python(project)
    shell = Shell(project)
    for language, text in blocks("docs/start.md"):
        if language == "sh":
            last = [shell.type(command) for command in commands_in("docs/start.md", text)][-1]
        elif language == "yaml":
            (project.home / "billing/proctor.yaml").write_text(text)
        else:
            assert masked(last.stdout) == masked(text)


def test_the_demo_prints_what_the_readme_shows(project):
    project.copy("examples/demo")
    shutil.rmtree(project.root / ".proctor", ignore_errors=True)
    printed = subprocess.check_output(
        [sys.executable, "show.py", PROCTOR], cwd=project.root, env=project.env, text=True
    )
    (transcript,) = [text for language, text in blocks("README.md") if not language]
    assert [line for line in masked(transcript).splitlines() if line not in masked(printed)] == []


@pytest.fixture(scope="module")
def cmake(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("cmake"))
    project.write("run-tests.sh", "#!/bin/sh\n", executable=True)
    project.write(
        "check.c", '#include <stdlib.h>\nint main(void) { return !!getenv("TESTS_FAIL"); }'
    )
    project.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.22)
        project(shop C)
        enable_testing()
        add_executable(check check.c)
        foreach(name adds refunds net_refunds net_retries net_closes)
          add_test(${name} check)
        endforeach()
        set_tests_properties(adds refunds PROPERTIES LABELS unit)
        set_tests_properties(net_retries PROPERTIES LABELS slow)
        """,
    )
    script = "cmake -B build -G Ninja && cmake --build build"
    subprocess.run(script, shell=True, cwd=project.root, env=project.env, check=True)
    return project


def test_the_commands_for_cmake_run(cmake):
    assert all(passes(cmake, "cmake"))


def test_ctest_and_proctor_choose_the_same_tests(cmake):
    row = r"^\|[^|]+\| `(-(?:R|E|L|LE) \w+)` .*`proctor run (.*)` \|$"
    rows = re.findall(row, text_of("docs/migrating.md"), re.MULTILINE)
    assert len(rows) == 4
    for theirs, ours in rows:
        ctest = ["ctest", "--test-dir", "build", "--show-only=json-v1", *theirs.split()]
        tests = json.loads(subprocess.check_output(ctest, cwd=cmake.root))["tests"]
        outcome = cmake.run(*shlex.split(ours))
        assert 0 < len(tests) < 5
        assert sorted(executed_names(outcome)) == sorted(test["name"] for test in tests)


def test_what_is_not_run_is_parsed(project):
    commands = [command for command in LISTED + MENTIONED if command.place is None]
    assert {command.look_up(NOT_RUN) for command in commands} == set(NOT_RUN.values())
    for command in commands:
        subprocess.run(["bash", "-nc", command.text], check=True)
        for words in re.findall(r"\bproctor (run\b.*)", command.text):
            assert project.proctor("--help", *shlex.split(words)).code == 0, command


def test_every_place_has_its_test():
    tests = "".join(file.read_text() for file in REPOSITORY.glob("tests/e2e/test_*.py"))
    used = set(re.findall(r'(?:follow|passes|shown|example)\((?:\w+, )?"([\w-]+)"', tests))
    assert set(PLACES.values()) - used == {"tour"}


def test_every_target_of_make_exists():
    targets = set(re.findall(r"^([\w-]+):", text_of("Makefile"), re.MULTILINE))
    # On that page they are the user's targets.
    pages = [page for page in PAGES if not page.endswith("detection.md")]
    texts = [span for page in pages for span in spans(page)] + [each.text for each in LISTED]
    named = {found[1] for text in texts if (found := re.match(r"make ([a-z][\w-]*)", text))}
    assert named and named - targets == set()


@pytest.fixture(scope="module")
def options(prepared):
    """Those of each command."""
    return {
        name: set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", prepared.sh(f"proctor {name} -h"), re.M))
        for name in prepared.sh("proctor generate candidates -- ''").split()
    }


def test_a_command_that_is_named_without_proctor_has_its_options(options):
    short = [span.split(" -- ")[0].split() for page in PAGES for span in spans(page) if span]
    named = [(words[0], word) for words in short if words[0] in options for word in words]
    named = [(name, word.split("=")[0]) for name, word in named if re.match(r"--\w", word)]
    assert named and [each for each in named if each[1] not in options[each[0]]] == []


def test_every_command_and_option_is_on_some_page(options):
    everything = "".join(map(text_of, PAGES))
    words = {f"proctor {name}" for name in options} | set().union(*options.values())
    assert [word for word in sorted(words) if not re.search(rf"{word}(?![\w-])", everything)] == []


def test_the_settings_on_every_page_load(project):
    keys = set(project.proctor("generate", "schema").json["properties"])
    examples = [text for page in PAGES for language, text in blocks(page) if language == "yaml"]
    # A cut map has `cuts`, and a workflow `jobs`.
    settings = [
        text
        for text in examples
        if isinstance(top := yaml.safe_load(text), dict) and set(top) & (keys - {"cuts", "jobs"})
    ]
    assert len(settings) > 30
    for text in settings:
        # Some show only the keys that their page is about.
        rest = {"defaults": "{run: 'true'}", "suites": "{it: {run: 'true'}}"}
        added = [
            f"{key}: {value}\n" for key, value in rest.items() if f"\n{key}:" not in f"\n{text}"
        ]
        project.configure(text + "".join(added))
        outcome = project.proctor("--json", "check")
        assert outcome.json["suites"], f"{text}\n{outcome}"


def prose_of(file):
    return BLOCK.sub("", file.read_text())


def links(page):
    """The file and the heading that each leads to."""
    file = REPOSITORY / page
    targets = re.findall(r'(?:\]\(|href="|src=")(?!https?:)([^)"#]*)#?([^)"]*)', prose_of(file))
    return [((file.parent / (path or file.name)).resolve(), anchor) for path, anchor in targets]


def anchors(file):
    headings = re.findall(r"^#+ (.*)", prose_of(file), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        (page, file.name, anchor)
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    reached = {file for file, _ in links("README.md")}
    left_out = {page for page in PAGES if REPOSITORY / page not in reached}
    assert left_out == {"README.md", "CHANGELOG.md"}
