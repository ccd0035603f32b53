"""The Linux proctor with Windows programs, under the stand-in for WSL that wsl.py describes."""

import json
import os
import signal

import pytest
from harness import wait_until
from wine import only_under_wine
from wsl import Wsl, WslProject

pytestmark = only_under_wine

HOST = "host.exe write up x await never"
LEAVES_A_HOST = ["actor.exe", "start", HOST, "await", "up"]
HANGS_WITH_A_HOST = [*LEAVES_A_HOST, "await", "never"]


@pytest.fixture(scope="module")
def wsl(tmp_path_factory, wine):
    machine = Wsl(tmp_path_factory.mktemp("wsl"), wine)
    yield machine
    machine.close()


@pytest.fixture
def project(tmp_path, wsl):
    return WslProject(tmp_path, wsl)


def configure(project, **suite):
    project.configure(json.dumps({"suites": {"hosted": suite}}))


def start_and_await_host(project):
    run = project.start("--json", "run")
    project.await_file("up")
    project.wsl.await_looks()
    return run


def finish_once_seen(project):
    """For a command that writes `up` and awaits `go`."""
    run = start_and_await_host(project)
    project.write("go", "")
    return project.finish(run)


def test_paths_in_a_list_are_translated_and_switches_are_not(project, wsl):
    root, drive = project.root, wsl.drive
    spelled = wsl.spell(root)
    words = {
        "$PROCTOR_ROOT/new folder/é.trx": rf"{spelled}\new folder\é.trx",
        f"{drive}/a": r"W:\a",
        f"{drive}/": "W:\\",
        f"/Settings:{drive}/a": r"/Settings:W:\a",
        f"/r:{drive}/a": r"/r:W:\a",
        f"@{drive}/a": r"@W:\a",
        f"trx;LogFileName={drive}/a;b={drive}/b": r"trx;LogFileName=W:\a;b=W:\b",
        "--in=${PROCTOR_ROOT:windows}": f"--in={spelled}",
    }
    kept = ["/c", "/bin", "/lib:x", "/*/*/Walls/*", "a/b", "C:/tmp/x", "https://tmp/x", "/api/v1"]
    configure(project, run=["actor.exe", "record", "words", *words, *kept])
    assert project.run().verdict == (0, [])
    assert (root / "words").read_text().split("\0")[:-1] == [*words.values(), *kept]


@pytest.mark.parametrize(
    ("script", "is_translated"),
    [
        ('actor.exe record words \\\n "a;b=$PROCTOR_ROOT/x" 2>&1\n', True),
        ('exec "$TOOL" record words \'a;b=\'"$PROCTOR_ROOT"/x', True),
        ('actor.exe record words "a;b=$PROCTOR_ROOT/x" && test -e "$PROCTOR_ROOT/words"', False),
    ],
)
def test_a_string_of_one_command_is_translated_too(project, wsl, script, is_translated):
    configure(project, run=script, env={"TOOL": f"{wsl.programs}/actor.exe"})
    assert project.run().verdict == (0, [])
    path = wsl.spell(project.root / "x") if is_translated else project.root / "x"
    assert (project.root / "words").read_text() == f"a;b={path}\0"


def test_variables_cross_and_a_linux_program_keeps_its_own(project, wsl):
    project.write("tool.exe", '#!/bin/sh\necho "$1 $DATA" > linux', executable=True)
    shown = "%PROCTOR_ROOT% %PROCTOR_SUITE% %DATA% %WORD% %MINE% %PARAM_YEAR%"
    project.configure(f"""
        params: {{year: {{default: 2027}}}}
        suites:
          hosted:
            env: {{DATA: {wsl.drive}/data, WORD: a/b, MINE: {wsl.drive}/mine}}
            setup: [./tool.exe, $DATA]
            run: cmd.exe /c echo {shown} > windows
    """)
    assert project.run(env={"WSLENV": "MINE"}).verdict == (0, [])
    crossed = [wsl.spell(project.root), "hosted", r"W:\data", "a/b", f"{wsl.drive}/mine", "2027"]
    assert (project.root / "windows").read_text().split() == crossed
    assert (project.root / "linux").read_text().split() == [f"{wsl.drive}/data"] * 2


def test_an_add_in_gets_its_settings_and_manifest_and_its_failure_comes_back(project, wsl):
    spelled = wsl.spell(project.root)
    manifest = wsl.drive / "addins.xml"
    manifest.write_text(original := r"<Assembly>W:\installed\Walls.dll</Assembly>")
    project.write("settings.in", '{"for": "$PROCTOR_ROOT", "own": "${PROCTOR_ROOT:plain}"}')
    place = spelled.replace("wsl.localhost", "wsl$") + r"\src\Walls.cs"
    project.write(
        "report.xml",
        rf"""<testsuite tests="1"><testcase name="Joins" file="{spelled}\src\Walls.cs" line="2">
        <failure message="no">at Joins() in {place}:line 2</failure></testcase></testsuite>""",
    )
    copies = [
        ("$PROCTOR_OUT/settings", "settings"),
        (str(manifest), "manifest"),
        ("report.xml", "$PROCTOR_RESULTS"),
    ]
    configure(
        project,
        env={"OLD": f"{wsl.drive}/installed", "NEW": f"{wsl.drive}/payload"},
        files=[
            {"to": "$PROCTOR_OUT/settings", "template": "settings.in"},
            {"to": str(manifest), "find": "$OLD", "replace": "$NEW"},
        ],
        run=["actor.exe", *(word for pair in copies for word in ("cp", *pair))],
    )
    outcome = project.run()
    assert outcome.verdict == (1, ["test-failed"])
    settings = json.loads((project.root / "settings").read_text())
    assert settings == {"for": spelled, "own": str(project.root)}
    assert (project.root / "manifest").read_text() == original.replace("installed", "payload")
    assert manifest.read_text() == original
    shown = project.proctor("show").stdout
    assert f"({project.root}/src/Walls.cs:2)" in shown
    assert f"in {project.root}/src/Walls.cs:line 2" in shown


def test_a_host_that_a_script_leaves_is_ended_before_teardown_and_no_other(project):
    foreign = project.start_foreign("write", "foreign", "x", "await", "over")
    try:
        project.await_file("foreign")
        script = f"#!/bin/sh\nactor.exe start '{HOST}' await up"
        project.write("test.sh", script, executable=True)
        configure(
            project, run=["./test.sh"], teardown="touch down; until [ -e go ]; do sleep .02; done"
        )
        run = project.start("--json", "run")
        project.await_file("down")
        wait_until(lambda: project.hosts() == [foreign.pid], "only the foreign host is left")
        project.write("go", "")
        message = project.finish(run).finding("orphans")["message"]
        assert "host (pid" in message and "on Windows" in message
    finally:
        project.write("over", "")
    assert foreign.wait() == 0


def test_a_leftover_that_holds_the_output_open_is_no_timeout(project):
    script = f"start /b {HOST} & actor.exe await up"
    configure(project, run=["cmd.exe", "/c", script], timeout="60s")
    assert project.run().codes == ["orphans"]
    wait_until(lambda: not project.hosts(), "the host is gone")


def test_a_host_from_setup_lasts_until_the_end_and_is_no_conflict(project):
    project.hides_wine = True
    configure(
        project,
        setup=LEAVES_A_HOST,
        run="touch running; until [ -e go ]; do sleep .02; done",
        conflicts=[{"program": "host.exe"}],
    )
    run = project.start("--json", "run")
    project.await_file("running")
    assert len(project.hosts()) == 1
    project.write("go", "")
    assert project.finish(run).verdict == (0, [])
    wait_until(lambda: not project.hosts(), "the host is gone")


def test_a_timeout_ends_the_whole_tree(project):
    configure(project, run=HANGS_WITH_A_HOST, timeout="3s")
    assert project.run().codes == ["timeout"]
    wait_until(lambda: not project.hosts(), "the host is gone")


@pytest.mark.parametrize("victim", ["ctrl-c", "front", "keeper"])
def test_the_tree_ends_however_proctor_does(project, victim):
    configure(project, run=HANGS_WITH_A_HOST)
    run = start_and_await_host(project)
    assert project.hosts()
    if victim == "keeper":
        with open(f"/proc/{run.pid}/task/{run.pid}/children") as children:
            os.kill(int(children.read()), signal.SIGKILL)
    else:
        run.send_signal(signal.SIGINT if victim == "ctrl-c" else signal.SIGKILL)
    assert project.finish(run).code != 0
    wait_until(lambda: not project.hosts(), "the host is gone")


def test_memory_is_measured_on_windows(project):
    configure(project, run=["actor.exe", "take", "150", "await", "never"], memory={"fail": "60MiB"})
    outcome = project.run()
    assert outcome.codes == ["memory-limit"]
    assert "(actor)" in outcome.finding("memory-limit")["message"]

    run = ["actor.exe", "write", "up", "x", "await", "go"]
    configure(project, run=run, memory={"fail": "60MiB"})
    assert finish_once_seen(project).verdict == (0, [])


def test_a_status_keeps_all_its_bits(project):
    """Wine itself turns 256 into 1, where WSL would give 0."""
    run = ["actor.exe", "write", "up", "x", "await", "go", "start", "cmd /c exit 258", "wait"]
    configure(project, run=run)
    outcome = finish_once_seen(project)
    assert outcome.code == 1
    assert "status 258" in project.proctor("show").stdout


def test_boundaries_are_unmeasured(project):
    for run in (["actor.exe"], "actor.exe"):
        configure(project, run=run, forbid=["spawn", "network"])
        outcome = project.run()
        assert outcome.verdict == (3, ["unmeasured"])
        assert "Windows program" in outcome.finding("unmeasured")["message"]


def test_a_conflict_on_windows_is_seen(project):
    project.hides_wine = True
    foreign = project.start_foreign("write", "foreign", "x", "await", "over")
    try:
        project.await_file("foreign")
        configure(project, run="true", conflicts=[{"program": "Host", "args": ["for*n"]}])
        outcome = project.run("--lock-wait", "0s")
    finally:
        project.write("over", "")
    assert foreign.wait() == 0
    assert "on Windows" in outcome.finding("lock-busy")["message"]


def test_isolation_and_the_dotnet_runner_refuse_a_windows_program(project):
    configure(project, run=["actor.exe", "write", "damage", "x"])
    assert "`copy`" in project.run("--workspace", "isolate").finding("not-started")["hint"]
    assert not (project.root / "damage").exists()
    configure(project, runner="dotnet", program=["actor.exe"])
    assert "dotnet.exe" in project.run().finding("not-started")["hint"]


def test_with_no_agent_only_suites_that_keep_to_linux_pass(project):
    project.write("test.sh", "#!/bin/sh\nactor.exe sleep 1000", executable=True)
    project.configure("""
        suites:
          linux: {run: "true", memory: {fail: 1GiB}, conflicts: [{program: no-such-program}]}
          plain: {run: actor.exe write damage x}
          hidden: {run: [./test.sh]}
          wary: {run: "true", conflicts: [{program: Revit.exe}]}
    """)
    outcome = project.run(env={"PATH": project.path_without_agent})
    findings = outcome.json["findings"]
    assert {finding["suite"]: finding["code"] for finding in findings} == {
        "plain": "not-started",
        "hidden": "unmeasured",
        "wary": "unmeasured",
    }
    assert all("proctor.exe" in finding["hint"] for finding in findings)
    assert not (project.root / "damage").exists()


def test_losing_the_agent_ends_its_processes_and_is_no_pass(project, wsl):
    configure(project, run=HANGS_WITH_A_HOST)
    run = start_and_await_host(project)
    wsl.agent_process.kill()
    assert "was ended" in project.finish(run).finding("unmeasured")["message"]
    wait_until(lambda: not project.hosts(), "the host is gone")


def test_outside_wsl_a_spelling_changes_nothing(project):
    del project.env["WSL_DISTRO_NAME"]
    configure(project, run=["test", "${PROCTOR_ROOT:windows}", "=", str(project.root)])
    assert project.run().verdict == (0, [])
