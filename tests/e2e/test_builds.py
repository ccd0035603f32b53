"""Fresh builds: `build.inputs`, `build.outputs`, `proctor build` and `--no-build`."""

import json
import os
import subprocess
import time

import pytest
from harness import wait_until

COMPILE = "echo >> count; mkdir -p out; cat src/*.c > out/app; eval ${DURING-}"
STALE = (4, ["stale-build"])
PASSED = (0, [])


def configure(project, top=None, **keys):
    build = {"run": COMPILE, "inputs": ["src/**"], "outputs": ["out/**"], **keys}
    build = {key: value for key, value in build.items() if value is not None}
    project.configure(json.dumps({**(top or {}), "build": build, "suites": {"it": {"run": ":"}}}))


def builds(project):
    return (project.root / "count").read_text().count("\n")


def shell(project, script):
    subprocess.run(["bash", "-ec", script], cwd=project.root, env=project.env, check=True)


@pytest.fixture
def app(project):
    project.write("src/a.c", "one")
    project.write("src/deep/b.h", "two")
    configure(project)
    return project


@pytest.fixture
def built(app):
    outcome = app.proctor("build")
    assert (outcome.code, outcome.stdout[:5]) == (0, "BUILT"), outcome
    return app


def test_run_builds_only_what_is_stale(app):
    assert app.run("--no-build").verdict == STALE
    assert [app.run().verdict, app.run().verdict, builds(app)] == [PASSED, PASSED, 1]
    assert "the build is fresh" in app.proctor("run", "--dry-run").stdout
    app.write("src/a.c", "new")
    assert "cat src" in app.proctor("run", "--dry-run").stdout
    assert [app.run().verdict, builds(app)] == [PASSED, 2]
    assert [app.proctor("build").code, builds(app)] == [0, 3]


@pytest.mark.parametrize(
    ("script", "change"),
    [
        ("cp -p src/a.c t; printf eno > src/a.c; touch -r t src/a.c", "src/a.c (changed)"),
        ("rm src/deep/b.h", "src/deep/b.h (deleted)"),
        ("touch src/deep/.c", "src/deep/.c (added)"),
        ("mv src/a.c src/z.c", "src/z.c (added)"),
        ("chmod +x src/a.c", "src/a.c (changed)"),
        ("printf eno > t; touch -r out/app t; mv t out/app", "out/app (changed)"),
        ("rm -r out", "out/app (deleted)"),
        ("sed -i s/count/other/ proctor.yaml", "the `build` key has changed"),
        ("truncate -s 30 .proctor/builds/*.stamp", "no build"),
    ],
)
def test_a_change_is_stale(built, script, change):
    shell(built, script)
    outcome = built.run("--no-build")
    assert outcome.verdict == STALE
    assert change in outcome.finding("stale-build")["message"]


def test_what_leaves_the_content_alone_is_not_stale(built):
    for script in [
        "touch src/a.c out/app",
        "cp -r src t; rm -r src; mv t src",
        "echo log > out/test.log; mkdir src/__pycache__; touch src/__pycache__/a.pyc",
        "echo more >> out/test.log",
    ]:
        shell(built, script)
        assert built.run("--no-build").verdict == PASSED, script


def test_an_edit_is_seen_once_the_stamp_trusts_file_times(built):
    made = (built.root / "out/app").stat().st_ctime
    wait_until(lambda: time.time() > made + 0.1, "the files have settled")
    assert built.run("--no-build").verdict == PASSED
    (stamp,) = built.root.glob(".proctor/builds/*.stamp")
    renewed = stamp.stat().st_ino
    assert (built.run("--no-build").verdict, stamp.stat().st_ino) == (PASSED, renewed)
    before = (built.root / "src/a.c").stat()
    built.write("src/a.c", "eno")
    os.utime(built.root / "src/a.c", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert built.run("--no-build").verdict == STALE


@pytest.mark.parametrize(
    ("edit", "undo"),
    [("printf new > src/a.c", "printf one > src/a.c"), ("touch src/n.c", "rm src/n.c")],
)
def test_an_edit_during_the_build_is_stale_even_if_undone(app, edit, undo):
    assert "changed during the build" in app.proctor("build", env={"DURING": edit}).stdout
    assert app.run("--no-build").verdict == STALE
    shell(app, undo)
    assert app.run("--no-build").verdict == STALE


def test_what_a_build_writes_beside_the_sources_is_no_edit_if_git_ignores_it(app):
    shell(app, "git init -q; printf 'obj/\\nout/\\ncount\\n' > .gitignore")
    assert app.proctor("build", env={"DURING": "mkdir src/obj; touch src/obj/a.o"}).code == 0
    assert app.run("--no-build").verdict == PASSED


def test_a_failed_build_withdraws_the_stamp(built):
    failed = built.proctor("--json", "build", env={"DURING": "false"})
    assert failed.verdict == (1, ["build-failed"])
    assert built.run("--no-build").verdict == STALE


def test_a_build_is_no_run(built):
    assert built.proctor("show").code == 2


def test_globs_take_folders_leave_out_files_and_follow_links(app):
    shell(app, "mkdir ../lib; echo 1 > ../lib/l.h; ln -s ../../lib src/lib; ln -s .. src/deep/up")
    configure(app, inputs=["./src/", "!**/*.md", "*.mk"])
    assert "'*.mk' in `build.inputs` matches no file" in app.proctor("build").stdout
    app.write("src/deep/notes.md", "")
    assert app.run("--no-build").verdict == PASSED
    shell(app, "echo 2 > ../lib/l.h")
    assert "src/lib/l.h" in app.run("--no-build").finding("stale-build")["message"]


def test_globs_that_match_nothing_never_pass_for_fresh(app):
    configure(app, inputs=["scr/**"])
    assert [app.run().code, app.run().code, builds(app)] == [0, 0, 2]
    configure(app, outputs=["bin/app"])
    assert "'bin/app'" in app.run().finding("build-failed")["message"]
    configure(app, inputs=None)
    assert app.proctor("run").code == 2


YEARS = {"params": {"year": {"default": 2026, "values": [2024, 2026]}}}


@pytest.mark.parametrize("outputs", [["out/**"], ["out/$PARAM_YEAR"], None], ids=str)
def test_builds_for_several_parameters_stand_side_by_side(app, outputs):
    command = "mkdir -p out/$PARAM_YEAR; date +%N > out/$PARAM_YEAR/app"
    configure(app, YEARS, run=command, outputs=outputs)
    assert app.proctor("build").code == 0
    assert app.run("--no-build", "-p", "year=2024").verdict == STALE
    for _ in range(3):
        assert app.proctor("build", "-p", "year=all").code == 0
        assert app.run("--no-build", "-p", "year=all").verdict == PASSED


@pytest.mark.parametrize("outputs", [["out/**"], None], ids=str)
def test_a_build_that_overwrites_anothers_makes_that_stale(app, outputs):
    configure(app, YEARS, run="mkdir -p out; echo $PARAM_YEAR > out/app", outputs=outputs)
    for year in (2024, 2026):
        assert app.proctor("build", "-p", f"year={year}").code == 0
    assert app.run("--no-build", "-p", "year=2024").verdict == STALE
    assert app.run("--no-build", "-p", "year=2026").verdict == PASSED


def test_it_says_when_the_build_differs_from_the_last_that_passed(built):
    note = "the build differs from the last one that passed"
    passed = built.run()
    built.write("src/a.c", "new")
    assert f"{note}, in {passed.bundle.name}" in built.proctor("run").stdout
    assert note not in built.proctor("run").stdout


def test_runs_that_start_together_build_once(app):
    processes = [app.start("--json", "run", env={"DURING": "sleep 0.2"}) for _ in range(4)]
    assert [app.finish(process).verdict for process in processes] == [PASSED] * 4
    assert builds(app) == 1


@pytest.mark.parametrize(
    ("error", "noise", "keeps_noise"),
    [
        ("a.c:3:1: error: no rate", "[7/9] Building b.o", True),
        ("error[E0425]: no rate", "warning: unused", True),
        ("a.cs(3,1): error CS0103: no rate", "a.csproj : warning NU1603: newer", False),
    ],
)
def test_a_failed_build_shows_its_command_and_its_error(project, error, noise, keeps_noise):
    project.write("make", f"echo '{error}'; for n in $(seq 99); do echo '{noise}'; done; exit 1")
    project.configure("build: {run: sh make}\nsuites: {a: {run: 'true'}}")
    detail = project.run().finding("build-failed")["detail"]
    assert detail.startswith(f"$ sh make\n{error}\n")
    assert (noise in detail) == keeps_noise
