"""`files`, and the journal that undoes them."""

import itertools
import json
import os
import shutil
import subprocess
import tempfile
import xml.etree.ElementTree as ET

import pytest
from harness import REPOSITORY, is_alive, kill_together, wait_until
from workspaces import notes_of, workspace_of

SAMPLES = """
mkdir -p fixtures/payload/lib ~/host
echo fixture > fixtures/master.yaml; echo mine > master.yaml; chmod 640 master.yaml
echo one > fixtures/payload/a.dll; echo two > fixtures/payload/lib/b.dll
echo 'secret=$KEY' > fixtures/settings.in
echo '<AddIn><Assembly>old.dll</Assembly><Id>1</Id></AddIn>' > ~/host/App.addin
"""
EVERY_KIND = [
    {"to": "master.yaml", "from": "fixtures/master.yaml"},
    {"to": "staged/deep/payload", "from": "fixtures/payload"},
    {"to": "$PROCTOR_OUT/settings", "template": "fixtures/settings.in"},
    {"to": "$HOME/host/App.addin", "find": "old.dll", "replace": "new.dll"},
    {"to": "$HOME/host/App.addin", "match": r"(?<=<Id>)\d+", "replace": "2"},
]
ALL_IN_PLACE = """
grep -q fixture master.yaml; grep -q two staged/deep/payload/lib/b.dll
grep -q 'secret=hunter2' $PROCTOR_OUT/settings; grep -q 'new.dll.*>2<' ~/host/App.addin
"""
HOLD = "echo $$ $PPID > ../pids.new; mv ../pids.new ../pids; exec sleep 600"


def everything(place):
    return place.files(), place.files(place.home / "host")


def prepare(place, script, files=EVERY_KIND, **more):
    place.sh(SAMPLES)
    place.env["KEY"] = "hunter2"
    place.plan({"it": {"run": script, "files": files}}, **more)
    return everything(place)


def secrets_left(place):
    folders = (place.root / ".proctor", place.state_folder)
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    return [
        file for file in files if b"secret=hunter2" in file.read_bytes().replace(b"'secret", b"")
    ]


def start_holding(place):
    """Returns the run, and the ids of its test, slot and keeper."""
    run = place.start("--json", "run")
    pids = place.scratch / "pids"
    wait_until(pids.exists, "the suite runs")
    test, slot = map(int, pids.read_text().split())
    pids.unlink()
    keeper = int(place.sh(f"ps -o ppid= -p {slot}"))
    return run, test, slot, keeper


def kill_outright(place):
    run, *pids = start_holding(place)
    kill_together([run.pid, *reversed(pids)])
    place.finish(run)
    wait_until(lambda: not any(map(is_alive, pids)), "they are gone")


@pytest.mark.parametrize("mode", ["audit", "restore", "isolate", "copy"])
@pytest.mark.parametrize(("ending", "verdict"), [("", (0, [])), ("false", (1, ["test-failed"]))])
def test_files_are_in_place_and_then_undone(repo, mode, ending, verdict):
    before = prepare(repo, ALL_IN_PLACE + ending, workspace={"mode": mode})
    outcome = repo.run()
    assert outcome.verdict == verdict, outcome
    assert everything(repo) == before
    assert secrets_left(repo) == [] and repo.saved("*") == set()


@pytest.mark.parametrize("victim", ["interrupt", "front", "keeper"])
def test_files_are_undone_after_a_signal(repo, victim):
    before = prepare(repo, HOLD)
    run, test, _, keeper = start_holding(repo)
    assert everything(repo) != before
    os.kill(keeper if victim == "keeper" else run.pid, 2 if victim == "interrupt" else 9)
    repo.finish(run)
    wait_until(lambda: not is_alive(keeper), "the keeper is gone")
    assert everything(repo) == before and not is_alive(test)


def test_the_next_command_undoes_a_dead_run_and_not_a_live_one(repo):
    before = prepare(repo, HOLD)
    run, *_ = start_holding(repo)
    assert repo.proctor("recover").stdout == "nothing to recover\n"
    assert repo.proctor("run", "--lock-wait", "20ms").code == 4
    assert (repo.root / "master.yaml").read_text() == "fixture\n"
    run.terminate()
    repo.finish(run)

    kill_outright(repo)
    assert "would undo" in repo.proctor("recover", "--dry-run").stdout
    assert everything(repo) != before
    assert "undid what the run" in repo.proctor("check").stderr
    assert everything(repo) == before


def test_work_done_after_a_killed_run_stays_in_place(repo):
    prepare(repo, HOLD)
    kill_outright(repo)
    repo.sh("echo days of work > master.yaml; echo more > staged/deep/payload/a.dll")
    assert "master.yaml has changed" in repo.proctor("recover").stdout
    assert repo.sh("cat master.yaml staged/deep/payload/a.dll") == "days of work\nmore\n"
    assert repo.saved("*") == {b"mine\n"}


@pytest.mark.parametrize(
    ("change", "saved"),
    [
        ("echo edited >> master.yaml", {b"fixture\nedited\n"}),
        ("rm master.yaml; rm -r ~/host staged", set()),
        ("rm master.yaml; mkdir master.yaml; echo inner > master.yaml/f", {b"inner\n"}),
    ],
)
def test_a_file_that_changed_in_place_is_saved(repo, change, saved):
    before = prepare(repo, change)
    outcome = repo.run()
    assert (outcome.verdict, everything(repo), repo.saved("**/*")) == ((0, []), before, saved)
    assert ("changed while it was in place" in notes_of(outcome)) == bool(saved)


def test_the_original_keeps_its_links_and_gets_a_newer_time(repo):
    prepare(repo, "grep fixture link", [{"to": "link", "from": "fixtures/master.yaml"}])
    repo.sh("ln -s master.yaml link; ln master.yaml twin; touch -d '1 hour ago' master.yaml")
    then = (repo.root / "master.yaml").stat()
    assert repo.run().verdict == (0, [])
    now = (repo.root / "master.yaml").stat()
    assert (now.st_ino, now.st_nlink, now.st_mode) == (then.st_ino, 2, then.st_mode)
    assert now.st_mtime > then.st_mtime and (repo.root / "link").is_symlink()


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"to": "master.yaml", "find": "absent", "replace": ""}, "matches 0 times"),
        ({"to": "$HOME/host/App.addin", "match": "Id", "replace": ""}, "matches 2 times"),
        ({"to": "absent", "find": "a", "replace": "b"}, "no such file"),
        ({"to": "x", "from": "absent"}, "no such file"),
        ({"to": "src", "from": "master.yaml"}, "no regular file"),
        ({"to": "$UNSET_NAME/x", "from": "master.yaml"}, "$UNSET_NAME is not set"),
    ],
)
def test_an_entry_that_cannot_be_applied_changes_nothing(repo, entry, said):
    before = prepare(repo, "touch ran", [EVERY_KIND[1], entry])
    outcome = repo.run()
    assert outcome.verdict == (1, ["setup-failed"])
    assert said in outcome.finding("setup-failed")["message"]
    assert everything(repo) == before


@pytest.mark.parametrize(
    "entry",
    [
        {"from": "a"},
        {"to": "a"},
        {"to": "a", "from": "b", "template": "c"},
        {"to": "a", "find": "b"},
        {"to": "a", "match": "(", "replace": "b"},
        {"to": "a", "find": "b", "replace": "c", "keep": True},
    ],
)
def test_a_bad_entry_is_refused(repo, entry):
    repo.plan({"it": {"run": "true", "files": [entry]}})
    outcome = repo.proctor("run")
    assert outcome.code == 2 and "proctor.yaml:1:" in outcome.stderr


def test_templates_escape_values_for_json_and_xml(repo):
    value = 'C:\\new "x" & <y>'
    repo.write("a.in", '{"path": "$VALUE", "price": "$$5"}')
    repo.write("b.in", '<a b="$VALUE">${VALUE}</a>')
    repo.write("c.in", "[main]\npath=$VALUE")
    files = [{"to": name, "template": f"{name}.in", "keep": True} for name in "abc"]
    repo.plan({"it": {"run": "true", "files": files}})
    assert repo.run(env={"VALUE": value}).verdict == (0, [])
    assert json.loads((repo.root / "a").read_text()) == {"path": value, "price": "$5"}
    element = ET.parse(repo.root / "b").getroot()
    assert element.text == element.get("b") == value
    assert (repo.root / "c").read_text() == f"[main]\npath={value}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_replacement_keeps_mark_encoding_and_line_ends(repo, encoding):
    (repo.root / "m").write_bytes("\ufeff<é>\r\nold\r\n</é>\r\n".encode(encoding))
    entry = {"to": "m", "find": "old\n</", "replace": "$VALUE\n</"}
    repo.plan({"it": {"run": "cp m ../seen", "files": [entry]}})
    assert repo.run(env={"VALUE": "ü&"}).verdict == (0, [])
    expected = "\ufeff<é>\r\nü&amp;\r\n</é>\r\n"
    assert (repo.scratch / "seen").read_bytes() == expected.encode(encoding)


def test_a_kept_copy_follows_its_source_and_saves_what_is_not_its_own(repo):
    entry = {"to": "stage", "from": "fixtures/payload", "keep": True}
    prepare(repo, "true", [entry], workspace={"mode": "restore"})
    repo.sh("mkdir stage; echo precious > stage/a.dll; echo other > stage/other")
    assert repo.run().verdict == (0, [])
    repo.sh("echo rebuilt > fixtures/payload/a.dll; rm fixtures/payload/lib/b.dll")
    assert repo.run().verdict == (0, [])
    assert repo.sh("find stage -type f | sort | xargs cat") == "rebuilt\nother\n"
    assert repo.saved("*") == {b"precious\n"}


def test_no_other_suite_sees_a_placed_file(repo):
    repo.sh(SAMPLES)
    watch = "for i in $(seq 20); do grep -q mine master.yaml; sleep 0.01; done"
    repo.plan({"a": watch, "it": {"run": "sleep 0.3", "files": EVERY_KIND[:1]}, "b": watch})
    assert repo.run("-j3").verdict == (0, [])


@pytest.fixture(scope="module")
def kill_at():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        source = REPOSITORY / "tests" / "programs" / "kill_at.c"
        subprocess.run(["cc", "-Wall", "-Werror", "-o", f"{folder}/kill_at", source], check=True)
        yield f"{folder}/kill_at"


@pytest.fixture
def other_disk():
    folder = tempfile.mkdtemp(dir="/dev/shm")
    os.chmod(folder, 0o777)
    yield folder
    shutil.rmtree(folder)


@pytest.mark.parametrize("who", ["caller", "ordinary"])
@pytest.mark.heavy
def test_recovery_ends_in_the_original_state_after_a_kill_at_any_step(who, kill_at, other_disk):
    with workspace_of(who) as place:
        before = prepare(place, ALL_IN_PLACE)
        # Originals are linked on one disk and copied between two, so each user takes one way.
        if who == "ordinary":
            place.env["PROCTOR_HOME"] = other_disk
        # The leak checker traces its own process, which cannot be traced twice.
        traced = f"ASAN_OPTIONS=detect_leaks=0 {kill_at} %d {place.program} %s >&2 || echo $?"
        seen_in_place = 0
        for step in itertools.count(1):
            ending = place.sh(traced % (step, "run"))
            seen_in_place += everything(place) != before
            # Recovery is cut short too, at another step each time.
            place.sh(traced % (step % 23 + 1, "recover"))
            wait_until(
                lambda: place.proctor("recover").code == 0 and everything(place) == before,
                f"step {step} is undone",
            )
            if ending == "":
                break
            assert ending == "9\n"
        assert seen_in_place > 20
        assert not os.path.exists(place.env["PROCTOR_HOME"] + "/saved")
