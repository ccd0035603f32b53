"""`run --changed`, `--base` and `--watch`."""

import random
import signal
import threading
import time

import pytest
from harness import wait_until

# Each suite logs its run outside the project, and fails if a file that it reads says "bad".
SUITES = """
suites:
  a: {run: 'echo a >> ../ran; ! grep -rq bad a shared top', inputs: [a/**, shared]}
  b: {run: 'echo b >> ../ran; ! grep -rq bad b top', inputs: [b]}
"""


def seed(project, configuration=SUITES):
    for path in ("a/one.txt", "b/one.txt", "shared/one.txt", "top/one.txt"):
        project.write(path, "good\n")
    project.configure(configuration)
    return project


def ran(project, *words, **options):
    outcome = project.run("--changed", *words, **options)
    assert outcome.code in (0, 1), outcome
    return [suite["name"] for suite in outcome.json["suites"] if suite["verdict"] != "reused"]


def reasons(project, *words, **options):
    suites = project.run("--changed", "-v", *words, **options).json["suites"]
    return {suite["name"]: suite["notes"][0] for suite in suites if "notes" in suite}


def log(project):
    file = project.scratch / "ran"
    return "".join(file.read_text().split()) if file.exists() else ""


@pytest.fixture(params=["project", "repo"])
def either(request):
    return request.getfixturevalue(request.param)


def test_reuses_an_ordinary_run_and_counts_it_toward_the_floor(either):
    seed(either, "lanes: {default: {min-tests: 2}}" + SUITES)
    assert either.run().code == 0
    outcome = either.proctor("run", "--changed")
    assert outcome.code == 0 and "2 passed, 2 suites reused" in outcome.stdout, outcome
    assert sorted(log(either)) == ["a", "b"]
    assert "2 suites reused" in either.proctor("show").stdout


def test_says_why_each_suite_ran(either):
    seed(either)
    assert reasons(either)["a"] == "ran because no pass of it is on record"
    either.write("shared/one.txt", "fine\n")
    assert reasons(either) == {"a": "ran because shared/one.txt changed"}
    either.write("shared/one.txt", "fine\n")
    assert reasons(either) == {}
    either.write("new.txt", "")
    why = "ran because new.txt changed, which no suite claims"
    assert reasons(either) == {"a": why, "b": why}
    assert reasons(either, env={"KEY": "hunter2"})["b"] == "ran because the environment changed"
    for file in (either.root / ".proctor" / "changes").iterdir():
        assert b"hunter2" not in file.read_bytes()


def test_a_failure_or_a_filtered_pass_is_never_reused(project):
    seed(project, SUITES + "  c: {run: 'test ! -e ../broken', inputs: [c]}")
    project.run("-f", "FullyQualifiedName~a")
    assert ran(project) == ["a", "b", "c"]
    (project.scratch / "broken").touch()
    assert project.run("c", "-f", "FullyQualifiedName~c").code == 1
    assert ran(project) == ["c"] == ran(project)


def test_needs_run_in_both_directions(project):
    seed(project, SUITES + "  c: {run: 'true', inputs: [c], needs: [b]}")
    ran(project)
    project.write("c/one.txt", "")
    assert ran(project) == ["b", "c"]
    project.write("b/one.txt", "fine")
    assert ran(project, "b") == ["b"]
    assert ran(project) == ["b", "c"]


def test_an_edit_during_the_run_is_not_recorded_even_if_undone(project):
    edit = "if rm ../once; then echo x > c/f; echo good > c/f; fi"
    seed(project, SUITES + f"  c: {{run: '{edit}', inputs: [c]}}")
    project.write("c/f", "good\n")
    (project.scratch / "once").touch()
    assert "c/f changed during the run" in project.run("--changed").json["notes"][0]
    assert ran(project) == ["c"]
    assert ran(project) == []


def test_ignored_files_count_when_named_or_local_settings(repo):
    seed(repo, SUITES + "  c: {run: out/tool, inputs: [out/data]}\nnot-inputs: ['*.md']")
    repo.sh("echo .env >> .gitignore")
    repo.write("out/tool", "#!/bin/sh\n", executable=True)
    ran(repo)
    repo.sh("touch x.log a/x.log out/other README.md")
    assert ran(repo) == []
    for change in ("echo true >> out/tool", "touch out/data"):
        repo.sh(change)
        assert ran(repo) == ["c"]
    repo.sh("touch .env")
    assert ran(repo) == ["a", "b", "c"]


def test_the_source_of_a_placed_file_is_an_input(repo):
    placing = "files: [{to: placed, from: out/built}]"
    seed(repo, SUITES + f"  c: {{run: 'test -e placed', inputs: [c], {placing}}}")
    repo.write("out/built", "one")
    ran(repo)
    assert ran(repo) == []
    repo.write("out/built", "two")
    assert ran(repo) == ["c"]


def test_a_build_that_changes_a_reused_suites_program_runs_it(repo):
    build = "build: {run: 'mkdir -p out; cp b/tool out/tool'}"
    seed(repo, build + SUITES + "  c: {run: out/tool, inputs: [c]}")
    repo.write("b/tool", "#!/bin/sh\n", executable=True)
    ran(repo)
    assert ran(repo) == []
    repo.write("b/tool", "#!/bin/sh\nexit 1\n")
    assert repo.run("--changed").suite("c")["verdict"] == "failed"


def test_damaged_state_runs_everything(project):
    ran(seed(project))
    passes = project.root / ".proctor/changes/passes"
    passes.write_bytes(passes.read_bytes()[:-9])
    assert ran(project) == ["a", "b"]


def test_base_chooses_by_the_diff(repo):
    seed(repo, "lanes: {default: {min-tests: 2}}" + SUITES)
    repo.sh("git add -A; git commit -qm all; git checkout -qb work")
    assert ran(repo, "--base", "main") == []
    repo.sh("echo fine > b/two.txt")
    assert ran(repo, "--base", "main") == ["b"]
    repo.sh("git mv a/one.txt b/moved.txt; mkdir -p a; git commit -qm move")
    assert ran(repo, "--base", "main") == ["a", "b"]
    unknown = repo.proctor("run", "--changed", "--base", "mian")
    assert unknown.code == 2 and "'mian'" in unknown.stderr


CSPROJ = '<Project Sdk="Microsoft.NET.Sdk"><ItemGroup>%s</ItemGroup></Project>'
CRATE = '[package]\nname = "%s"\nversion = "0.1.0"\n[dependencies]\n%s\n'
GRAPHS = {
    "dotnet": {
        "a/a.csproj": CSPROJ % r'<ProjectReference Include="..\mid\mid.csproj"/>',
        "mid/mid.csproj": CSPROJ % '<ProjectReference Include="../lib/lib.csproj"/>',
        "b/b.csproj": CSPROJ % "",
        "lib/lib.csproj": CSPROJ % "",
        "lib/x.cs": "",
    },
    "go": {
        "go.mod": "module example.com/m\n",
        "a/a_test.go": 'package a\nimport _ "example.com/m/mid"\n',
        "mid/m.go": 'package mid\nimport _ "example.com/m/lib"\n',
        "b/b_test.go": "package b\n",
        "lib/x.go": "package lib\n",
    },
    "cargo": {
        "Cargo.toml": '[workspace]\n[workspace.dependencies]\nlib = { path = "lib" }\n',
        "a/Cargo.toml": CRATE % ("a", 'mid = { path = "../mid" }'),
        "mid/Cargo.toml": CRATE % ("mid", "lib.workspace = true"),
        "b/Cargo.toml": CRATE % ("b", ""),
        "lib/Cargo.toml": CRATE % ("lib", ""),
        "lib/src/x.rs": "",
    },
}


@pytest.mark.parametrize("runner", GRAPHS)
def test_follows_the_project_graph(repo, runner):
    def reused():
        outcome = repo.run("--changed", "--base", "main", "--dry-run")
        return [suite["name"] for suite in outcome.json["suites"] if "reused" in suite["notes"]]

    for path, text in GRAPHS[runner].items():
        source = repo.write(path, text)
    repo.configure(f"defaults: {{runner: {runner}}}\nsuites: {{a: {{path: a}}, b: {{path: b}}}}")
    repo.sh("git add -A; git commit -qm all")
    assert reused() == ["a", "b"]
    source.write_text("// changed\n")
    assert reused() == ["b"]
    repo.write("lib/data.json", "")
    assert reused() == []


def change_at_random(chance, project):
    def place():
        folder = chance.choice(["a", "b", "b/deep", "shared", "loose", "top", "top"])
        (project.root / folder).mkdir(parents=True, exist_ok=True)
        return project.root / folder / f"{chance.randrange(3)}.txt"

    files = sorted(project.root.glob("[ablst]*/**/[0-9].txt"))
    spoiled = [file for file in files if "bad" in file.read_text()]
    kind = chance.choice(["write", "write", "mend", "mend", "rename", "delete", "configure"])
    if kind == "mend" and spoiled:
        for file in spoiled:
            file.write_text("fin\n")
    elif kind == "rename" and files:
        chance.choice(files).rename(place())
    elif kind == "delete" and files:
        chance.choice(files).unlink()
    elif kind == "configure":
        word = chance.choice(["bad", "bad", "fin"])
        inputs = chance.choice(["", ", inputs: [c]", ", inputs: [loose]"])
        more = f"  c: {{run: '! grep -rqs {word} loose'{inputs}}}"
        project.configure(SUITES + chance.choice([more, "  c: {run: 'test -e a/0.txt'}"]))
    else:
        place().write_text(chance.choice(["bad\n", "fin\n", "fun\n"]))


@pytest.mark.parametrize("number", range(2))
def test_never_passes_where_a_full_run_fails(either, number):
    chance = random.Random(number)
    seed(either)
    state, aside = either.root / ".proctor/changes", either.scratch / "aside"
    seen = set()
    for step in range(25):
        change_at_random(chance, either)
        changed = either.run("--changed").json["suites"]
        # Mostly the full run must teach --changed nothing.
        is_hidden = chance.random() < 0.8
        if is_hidden:
            state.rename(aside)
        full = either.run("--no-build" if is_hidden else "-j1", "--workspace", "off").json["suites"]
        if is_hidden:
            aside.rename(state)
        for ours, theirs in zip(changed, full, strict=True):
            assert ours["verdict"].replace("reused", "passed") == theirs["verdict"], step
            seen.add(ours["verdict"])
    assert seen == {"passed", "failed", "reused"}


class Watch:
    def __init__(self, project):
        self.project = project
        self.process = project.start("run", "--watch", "-j1", stderr=-2)
        self.lines = []
        self.reader = threading.Thread(target=self.read)
        self.reader.start()

    def read(self):
        for line in self.process.stdout:
            self.lines.append(line)

    def count(self, text):
        return sum(text in line for line in self.lines)

    def rests(self, times):
        wait_until(lambda: self.count("watching for changes") >= times, f"run {times} ends")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGTERM)
        self.reader.join()
        self.process.stdout.close()
        print("".join(self.lines))
        assert self.process.wait() == 128 + signal.SIGTERM


def test_watch_reruns_what_a_save_affects_with_failures_first(either):
    with Watch(seed(either)) as watch:
        watch.rests(1)
        either.write("b/new/deep.txt", "bad\n")
        watch.rests(2)
        assert log(either) == "abb"
        either.write("a/one.txt", "fine\n")
        watch.rests(3)
        assert log(either) == "abbba"
        either.configure("suits: {}")
        wait_until(lambda: watch.count("unknown key"), "the mistake is shown")
        either.configure(SUITES)
        watch.rests(4)


def test_watch_cancels_a_run_that_is_out_of_date(project):
    script = "seen=$(cat flag); echo a >> ../ran; test $seen = go || sleep 600"
    project.configure(f"suites: {{a: {{run: '{script}'}}}}")
    project.write("flag", "stay")
    with Watch(project) as watch:
        wait_until(lambda: log(project), "the first run starts")
        project.write("flag", "go")
        watch.rests(1)
        assert (log(project), watch.count("out of date"), watch.count("1 passed")) == ("aa", 1, 1)


def test_watch_is_not_set_off_by_a_tests_own_writes(either):
    either.configure("suites: {a: {run: 'echo a >> ../ran; date +%N > made.txt; touch x.log'}}")
    with Watch(either) as watch:
        for runs in (1, 2):
            watch.rests(runs)
            time.sleep(0.2)  # Gives a wrong rerun its chance; a slow machine cannot fail for it.
            assert log(either) == "a" * runs
            either.write("code.py", str(runs))


def test_watch_refuses_to_restore(repo):
    outcome = seed(repo).proctor("run", "--watch", "--workspace", "restore")
    assert outcome.code == 2 and "undo your saves" in outcome.stderr
