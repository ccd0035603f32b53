"""How a command is found, and that its words reach it as they were written."""

import json
import shutil

import pytest
from wine import (
    BUILD,
    GIT,
    IS_NATIVE,
    MSYS,
    act,
    backslashed,
    on_windows,
    only_under_wine,
    search_path,
)

WORDS = [
    *["", "plain", "two words", 'say "hi"', '"', "'", "é 日本 🙂", "tab\there"],
    *["end\\", "end with space\\", "\\\\server\\share", '\\"', "C:\\a b\\\\c\\", 'c:"x" \\"'],
    *["a&b", "a|b", "<in>", "^", "(x)", "a,b;c=d", "%PATH%", "100%", "!PATH!"],
    *["*", "?", "{a,b}", "[a-z]*", "~", "@proctor.yaml", "`id`", '" & echo injected > hacked & "'],
]


def configure(project, **suite):
    project.configure(json.dumps({"suites": {"it": suite}}, ensure_ascii=False))


def recorded(project):
    return (project.root / "got").read_text().split("\0")[:-1]


def test_words_reach_a_program(project):
    configure(project, run=["actor", "record", "got", *WORDS, "line\nbreak"])
    assert project.run().verdict == (0, [])
    assert recorded(project) == [*WORDS, "line\nbreak"]


def test_words_from_the_command_line_reach_it_too(project):
    assert project.run("--", "actor", "record", "got", *WORDS).verdict == (0, [])
    assert recorded(project) == WORDS


def test_words_reach_a_script_for_bash(project):
    project.write("a script", "#!/usr/bin/env bash\nprintf '%s\\0' \"$@\" > got\n")
    configure(project, run=["./a script", *WORDS, "line\nbreak"])
    assert project.run().verdict == (0, [])
    assert recorded(project) == [*WORDS, "line\nbreak"]


def test_words_reach_the_program_behind_a_batch_file(project):
    # Wine's cmd.exe, unlike Windows's, expands the variables in a variable's value.
    words = [word for word in WORDS if IS_NATIVE or "%" not in word]
    project.write("a & b/shim", "#!/bin/sh\nexit 1\n")
    project.write("a & b/shim.cmd", "@actor record got %*\r\n")
    configure(project, run=["a & b/shim", *words])
    assert project.run().verdict == (0, [])
    assert recorded(project) == words
    assert not (project.root / "hacked").exists()


def test_a_batch_file_gives_its_status_and_takes_no_line_break(project):
    project.write("tool.BAT", "@exit /b 7\r\n")
    suites = {"fails": {"run": [".\\tool"]}, "broken": {"run": ["./tool", "a\necho b"]}}
    project.configure(json.dumps({"suites": suites}))
    outcome = project.run()
    assert "status 7" in (outcome.bundle / "failures.md").read_text()
    assert "line break" in outcome.finding("not-started")["hint"]


def test_a_program_is_not_looked_for_in_the_project(project):
    shutil.copy(BUILD / "actor.exe", project.root / "planted.exe")
    configure(project, run=["planted"])
    assert project.run().verdict == (3, ["not-started"])


def test_a_string_runs_with_errexit_and_pipefail(project):
    configure(project, run="shopt -qo pipefail; echo 'a\\\\b \"é\"' > before; false; touch after")
    assert project.run().code == 1
    assert (project.root / "before").read_text() == 'a\\\\b "é"\n'
    assert not (project.root / "after").exists()


@only_under_wine
def test_bash_is_the_one_beside_git_and_never_that_of_wsl(project):
    installed = project.scratch / "Program Files/Git"
    wsl = project.scratch / "Windows/System32"
    for folder in (installed / "cmd", wsl):
        folder.mkdir(parents=True)
    shutil.copy(BUILD / "actor.exe", wsl / "bash.exe")
    (installed / "cmd/git.exe").symlink_to(GIT / "git.exe")
    configure(project, run="touch ran")
    env = {"WINEPATH": search_path(wsl, installed / "cmd")}
    assert "Git for Windows" in project.run(env=env).finding("not-started")["hint"]
    (installed / "bin").symlink_to(MSYS)
    assert project.run(env=env).verdict == (0, [])
    assert (project.root / "ran").exists()


@pytest.mark.parametrize("run", [["actor", "crash"], act("crash")], ids=["list", "string"])
def test_an_exception_is_a_crash(project, run):
    configure(project, run=run)
    assert project.run().verdict == (1, ["crashed"])


def test_paths_may_be_written_the_windows_way(project):
    project.root = project.root / "Öl [1] 日本"
    project.write("sub/dir/source.tap", "1..1\nok 1 - é\n")
    project.write("sub/dir/out/keep", "")
    suites = {
        "plain": {"cwd": "sub\\dir", "results": {"from": "out\\a.tap"}},
        "glob": {"cwd": "$PROCTOR_ROOT\\sub\\dir", "results": {"from": "out\\*.log"}},
    }
    suites["plain"]["run"] = ["actor", "cp", "source.tap", "out\\a.tap"]
    suites["glob"]["run"] = [
        "actor",
        "cp",
        "source.tap",
        "out/b.log",
        "record",
        "$PROCTOR_ROOT/got",
        "$PROCTOR_ROOT",
        "$GIVEN",
    ]
    project.configure(json.dumps({"suites": suites}))
    typed = backslashed(project.root / "sub").lower()
    outcome = project.run("-C", typed, cwd=project.home, env={"GIVEN": "ü %PATH%"})
    assert (outcome.verdict, outcome.counts) == ((0, []), (2, 0, 0))
    assert recorded(project) == [on_windows(project.root), "ü %PATH%"]


def test_output_is_utf_8_with_plain_line_ends(project):
    configure(
        project, run="printf '1..1\\r\\nnot ok 1 - é\\032日本\\r\\n'", results={"from": "stdout"}
    )
    process = project.start("run", encoding=None)
    outcome = project.finish(process)
    assert outcome.code == 1
    assert "日本".encode() in outcome.stdout
    (bundle,) = project.root.glob(".proctor/runs/*")
    for text in (
        outcome.stdout,
        *((bundle / n).read_bytes() for n in ("summary.json", "junit.xml")),
    ):
        assert b"\r" not in text
