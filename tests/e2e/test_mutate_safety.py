"""Mutants harm nothing. Each dangerous one has a bound of its own, in case proctor's fails."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import PROCTOR, Project, is_alive, kill_together, wait_until
from mutants import PYTHON, by_function, contents, fates, mutate, plant, statuses

pytestmark = pytest.mark.heavy

FAIL = "sys.exit(1)"
MODES = [[], ["--unconfined"], ["--in-place"]]
RUNAWAYS = {
    "loop": ("while time.process_time() < 60: pass", "of CPU time"),
    "deadlock": ("import threading; threading.Event().wait(120)", "sat idle"),
    "fork": (
        "os.system('f() { [ $1 = 9 ] || { f $(($1 + 1)) & f $(($1 + 1)) & }; sleep 60; }; f 0')\n"
        "time.sleep(60)",
        "processes and threads",
    ),
    "disk": (
        "with open('junk', 'wb') as junk:\n    for _ in range(400): junk.write(bytes(1 << 20))",
        "wrote over 32 MiB",
    ),
    "memory": ("held = [b'x' * (1 << 20) for _ in range(700)]; time.sleep(60)", "of memory"),
}


def test_runaways_are_ended_and_named(project):
    reactions = {name: code for name, (code, _) in RUNAWAYS.items()}
    plant(project, reactions, settings="mutate: {memory: 400MiB, disk: 32MiB}")
    before = contents(project.root)
    outcome = mutate(project, "-j3", "--engine=naive")
    assert outcome.verdict == (0, []), outcome
    for name, mutant in by_function(outcome).items():
        assert mutant["status"] == "hung" and RUNAWAYS[name][1] in mutant["reason"], mutant
    assert contents(project.root) == before


def test_a_mutant_that_is_only_slower_is_not_hung(project):
    plant(project, {"slow": "time.sleep(0.5)\nwhile time.process_time() < 0.3: pass"})
    assert statuses(mutate(project)) == ["survived"]


def remove(variable):
    """Refuses any folder but one that the test has made."""
    return (
        f"folder = {variable}\n"
        "assert os.path.exists(folder + '/scratch-mark')\n"
        "os.system(f'rm -rf {folder}/* {folder}/.[!.]*')\n"
    )


@pytest.mark.parametrize("mode", MODES)
def test_deleting_the_home_or_the_project_loses_nothing(repo, mode):
    needs_cache = "open(os.path.expanduser('~/.cache/tool/package')); open('unsaved.txt')"
    plant(
        repo,
        {
            "home": remove("os.environ['HOME']") + FAIL,
            "project": remove("os.getcwd()") + FAIL,
            "after": "",
        },
        needs_cache,
    )
    for folder in (repo.home, repo.root):
        (folder / "scratch-mark").touch()
    (repo.home / ".cache/tool").mkdir(parents=True)
    (repo.home / ".cache/tool/package").write_text("cached")
    repo.write("unsaved.txt", "never committed")
    repo.env["PYTHONDONTWRITEBYTECODE"] = "1"
    before = contents(repo.root), contents(repo.home), repo.sh("git log --all")

    outcome = mutate(repo, "-j1", *mode)

    assert fates(outcome) == {"home": "killed", "project": "killed", "after": "survived"}, outcome
    assert outcome.codes == []
    assert (contents(repo.root), contents(repo.home), repo.sh("git log --all")) == before


@pytest.fixture
def elsewhere():
    """A folder that is neither the workspace, nor in the home or the temporary folder."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield Path(folder)


def test_a_mutant_reaches_no_file_and_no_process(project, elsewhere):
    with subprocess.Popen(["sleep", "300"]) as bystander:
        try:
            write = "open({} + '/litter', 'w').close()"
            reactions = {
                "outside": write.format(repr(str(elsewhere))),
                "signal": f"os.kill({bystander.pid}, 15)",
                "home": write.format("os.environ['HOME']"),
                "tmp": write.format("os.environ['TMPDIR']"),
                "beside": write.format("'..'"),
            }
            unseen = "assert not os.path.exists(os.environ['TMPDIR'] + '/litter')"
            plant(project, reactions, unseen)
            found = fates(mutate(project, "-j1"))
            assert is_alive(bystander.pid)
        finally:
            bystander.kill()
    assert [found[name] for name in ("outside", "signal", "home", "tmp")] == [
        *["killed"] * 2,
        *["survived"] * 2,
    ]
    assert not [*elsewhere.iterdir(), *project.scratch.rglob("litter")]


def test_a_folder_can_be_made_private(project, elsewhere):
    plant(project, {"a": FAIL}, "open(os.environ['OUT'] + '/built', 'w')")
    project.env["OUT"] = str(elsewhere)
    assert "mutate.private" in mutate(project).finding("baseline-red")["hint"]
    with (project.root / "proctor.yaml").open("a") as config:
        config.write("mutate: {private: [$OUT]}")
    assert mutate(project).verdict == (0, [])
    assert not list(elsewhere.iterdir())


@pytest.mark.parametrize("mode", MODES)
def test_no_build_server_outlives_its_mutant(project, mode):
    """A stand-in with the name of a server that `proctor run` spares."""
    server = project.scratch / "sccache"
    shutil.copy(shutil.which("sleep"), server)
    build = f"build: {{run: '{server} 300 > /dev/null 2>&1 &'}}"
    plant(project, {"a": FAIL}, settings=build)
    assert mutate(project, *mode).verdict == (0, [])
    running = [link for link in Path("/proc").glob("[0-9]*/cmdline") if starts(link, server)]
    assert not running


def starts(arguments, program):
    try:
        return arguments.read_bytes().startswith(bytes(program))
    except OSError:
        return False


ODD_SOURCE = "\ufeff# café ☕\r\ndef größe():\r\n    return a()\r\n\r\n\r\na = int".encode()


@pytest.mark.parametrize("mode", MODES)
def test_a_file_comes_back_byte_for_byte(project, mode):
    plant(project, {"a": FAIL})
    source = project.root / "lib.py"
    source.write_bytes(ODD_SOURCE)
    source.chmod(0o555)
    project.write("check.py", "import lib\nassert lib.größe() == 0\n")
    assert statuses(mutate(project, *mode)) == ["killed"]
    assert (source.read_bytes(), source.stat().st_mode & 0o777) == (ODD_SOURCE, 0o555)
    assert project.run().code == 0


def descendants(pid):
    found = []
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            found += [child, *descendants(child)]
    return found


@pytest.mark.parametrize("whole_family", [False, True])
def test_a_run_in_place_that_is_killed_leaves_no_mutant_to_use(repo, whole_family):
    plant(repo, {"a": FAIL})
    repo.write("out/check.py", (repo.root / "check.py").read_text())
    repo.write(".gitignore", "out/\n__pycache__/\n")
    built = repo.scratch / "built"
    repo.write(
        "build.sh", f"cp lib.py out/; if grep None lib.py; then touch {built}; exec sleep 300; fi"
    )
    repo.configure(
        f"build: {{run: sh build.sh}}\nsuites: {{unit: {{run: [{PYTHON}, -SB, out/check.py]}}}}"
    )
    original = (repo.root / "lib.py").read_bytes()
    process = repo.start("mutate", "lib.py", "--in-place")
    wait_until(built.exists, "the mutant is built")
    family = descendants(process.pid)
    kill_together([process.pid, *(family if whole_family else [])])
    repo.finish(process)
    wait_until(lambda: not any(map(is_alive, family)), "its processes are gone")
    assert ((repo.root / "lib.py").read_bytes() != original) == whole_family

    assert repo.run("--no-build").verdict == (4, ["stale-build"])
    assert (repo.root / "lib.py").read_bytes() == original
    assert repo.run().code == 0
    assert repo.run("--no-build").code == 0


def test_a_run_in_place_ends_with_a_sound_build(project):
    plant(project, {"a": FAIL})
    project.write("out/check.py", (project.root / "check.py").read_text())
    project.configure(
        f"build: {{run: cp lib.py out}}\nsuites: {{unit: {{run: [{PYTHON}, -SB, out/check.py]}}}}"
    )
    assert mutate(project, "--in-place").verdict == (0, [])
    assert project.run("--no-build").code == 0


def test_kills_after_a_mutant_broke_the_surroundings_do_not_count(project):
    database = project.scratch / "database"
    database.touch()
    plant(project, {"a": f"os.unlink('{database}')", "b": ""}, f"open('{database}')")
    outcome = mutate(project, "--unconfined")
    assert "baseline-lost" in outcome.codes
    assert fates(outcome)["b"] == "unmeasured"


def test_trials_wait_for_the_locks_of_their_suites(project):
    plant(project, {"a": FAIL})
    held, done = project.scratch / "held", project.scratch / "done"
    project.configure(f"""
        suites:
          unit: {{run: [{PYTHON}, -S, check.py], locks: [db]}}
          hog: {{run: 'touch {held}; until [ -e {done} ]; do sleep 0.05; done', locks: [db]}}
    """)
    holder = project.start("run", "hog")
    try:
        wait_until(held.exists, "another run has the lock")
        outcome = mutate(project, "--lane", "unit", "--lock-wait", "0s")
    finally:
        done.touch()
        project.finish(holder)
    assert outcome.code == 3 and "the lock 'db'" in outcome.json["findings"][0]["message"]
    assert mutate(project, "--lane", "unit").verdict == (0, [])


def run_in(namespace_script, project):
    """`proctor mutate` after a script has changed the mounts of a namespace of its own."""
    shell = ["unshare", "-Urm", "sh", "-ec", f'{namespace_script}; exec "$@"', "sh"]
    process = subprocess.Popen(
        [*shell, PROCTOR, "--json", "mutate", "lib.py"],
        cwd=project.root,
        env=project.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    return project.finish(process)


def test_a_workspace_that_cannot_be_confined_is_refused(project):
    plant(project, {"a": FAIL})
    outcome = run_in("mkdir disk; mount -t tmpfs none disk", project)
    assert outcome.code == 4 and "--unconfined" in outcome.stderr, outcome


def test_the_home_that_java_uses_is_private_too(project, elsewhere):
    plant(project, {"a": FAIL}, f"open('{elsewhere}/.m2', 'w')")
    accounts = project.write("passwd", f"root:x:0:0::{elsewhere}:/bin/sh\n")
    outcome = run_in(f"mount --bind {accounts} /etc/passwd", project)
    assert outcome.verdict == (0, []), outcome
    assert not list(elsewhere.iterdir())


def test_the_runtime_folder_can_be_written_and_keeps_its_sockets(project, elsewhere):
    always = "os.chdir(os.environ['XDG_RUNTIME_DIR']); open('tool/a', 'w'); os.stat('tool/socket')"
    plant(project, {"a": FAIL}, always)
    (elsewhere / "tool").mkdir()
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(elsewhere / "tool/socket"))
    assert mutate(project, env={"XDG_RUNTIME_DIR": str(elsewhere)}).verdict == (0, [])
    assert os.listdir(elsewhere / "tool") == ["socket"]


def test_a_mount_in_the_home_folder_is_no_obstacle(project):
    plant(project, {"a": FAIL}, "open(os.path.expanduser('~/.cache/new'), 'w')")
    outcome = run_in("mkdir ~/disk ~/.cache; mount -t tmpfs none ~/disk", project)
    assert outcome.verdict == (0, []), outcome
    assert not list((project.home / ".cache").iterdir())


def test_a_container_whose_disk_cannot_hold_a_layer_uses_memory(project):
    plant(project, {"a": FAIL})
    overlay = "lowerdir=../low,upperdir=../up,workdir=../work,userxattr"
    script = f"mkdir ../low ../up ../work; mount -t overlay -o {overlay} none /var/tmp"
    assert run_in(script, project).verdict == (0, [])


def test_the_systems_sockets_count_as_the_network(project):
    plant(project, {"a": FAIL}, "os.stat('/run/database/socket')")
    outcome = run_in(
        "mount -t tmpfs none /run; mkdir /run/database; : > /run/database/socket", project
    )
    assert outcome.verdict == (0, []), outcome
    assert "need the machine's network" in outcome.json["notes"][0]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("workspace", ["restore", "isolate"])
def test_tests_that_change_the_tree_stay_protected(repo, workspace, mode):
    plant(repo, {"a": FAIL, "b": ""}, "os.unlink('data')", f"workspace: {{mode: {workspace}}}")
    repo.write("data", "kept")
    repo.env["PYTHONDONTWRITEBYTECODE"] = "1"
    before = contents(repo.root)
    outcome = mutate(repo, *mode)
    assert (outcome.codes, statuses(outcome)) == ([], ["killed", "survived"]), outcome
    assert contents(repo.root) == before


def test_an_ordinary_user_is_confined_too():
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        plant(project, {"a": FAIL, "b": "open(os.path.expanduser('~/litter'), 'w')"})
        project.configure("suites: {unit: {run: [/usr/bin/python3, -S, check.py]}}")
        program = shutil.copy(PROCTOR, folder)
        nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
        if nobody:
            subprocess.run(["chown", "-R", "65534:65534", folder], check=True)
            os.chown(folder, 0, 0)  # Above the project and the home lies another user's folder.
            os.chmod(folder, 0o777)
        outcome = mutate(project, executable=program, **nobody)
        assert fates(outcome) == {"a": "killed", "b": "survived"}
        assert not list(project.home.iterdir())
        if nobody:
            shared = project.write("shared/lib.py", "def one():\n    return 1\n").parent
            os.chown(shared, 65534, 100)
            outcome = mutate(project, "shared", executable=program, **nobody)
            assert outcome.verdict == (3, ["not-started"]), outcome
            assert f"group, as {shared} has" in outcome.json["notes"][0]
