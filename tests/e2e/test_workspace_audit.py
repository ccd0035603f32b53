"""The default mode: what changed is reported, and a healthy project hears nothing."""

import shutil
import time

import pytest
from workspaces import DIRTY, SUBMODULE, notes_of

CHANGED, LITTER = "workspace-changed", "workspace-litter"
NESTED = "git init -q nest; echo n > nest/n; git -C nest add n; git -C nest commit -qm n"
KEEP_TIME = "touch -r {0} ../t; {1} > {0}; touch -r ../t {0}"


def settle(repo):
    """Makes git trust its index, as it does for any file older than a moment."""
    repo.sh("find . -path ./.git -prune -o -type f -exec touch -d '1 hour ago' {} +; git status")
    time.sleep(0.03)


@pytest.mark.parametrize(
    ("before", "script", "code", "words"),
    [
        ("", "echo x >> top.txt", CHANGED, "modified top.txt"),
        ("", KEEP_TIME.format("top.txt", "echo pot"), CHANGED, "modified top.txt"),
        ("", "rm -r src", CHANGED, "deleted src/a.txt, deleted src/b.txt"),
        ("", "chmod +x top.txt", CHANGED, "mode top.txt"),
        ("", "git rm -q --cached top.txt", CHANGED, "staged top.txt"),
        ("", "git commit -q --allow-empty -m leaked", CHANGED, " leaked, main moved from"),
        ("", "git switch -qc other", CHANGED, "HEAD switched from main to other"),
        ("git pack-refs --all", "git commit -q --allow-empty -m leaked", CHANGED, "leaked"),
        ("git checkout -q --detach", "git commit -q --allow-empty -m leaked", CHANGED, "leaked"),
        ("", "rm -rf .git", CHANGED, "deleted .git"),
        ("", "echo junk > .git/index", CHANGED, "cannot tell whether"),
        (DIRTY, "git checkout -q src/a.txt", CHANGED, "modified src/a.txt"),
        ("echo ONE > src/a.txt", "git checkout -q src/a.txt", CHANGED, "modified src/a.txt"),
        ("rm top.txt", "git checkout -q top.txt", CHANGED, "added top.txt"),
        ("git update-index --assume-unchanged top.txt", "echo pot > top.txt", CHANGED, "top.txt"),
        (SUBMODULE, "echo x >> lib/lib.txt", CHANGED, "modified lib/lib.txt"),
        (SUBMODULE, "git -C lib switch -qc other", CHANGED, "to other in lib"),
        (NESTED, "git -C nest commit -q --allow-empty -m leaked", CHANGED, "leaked in nest"),
        ("", "touch src/proctor_skip.yaml; git add src; git commit -qm x", CHANGED, "new commit"),
        ("", "mkdir -p a/b; touch a/b/c $'new\\nline'", LITTER, "added a/b/c, added new"),
        (DIRTY, "rm notes.txt", LITTER, "deleted notes.txt"),
        (DIRTY, "echo other > notes.txt", LITTER, "modified notes.txt"),
    ],
)
def test_names_the_change(repo, before, script, code, words):
    repo.sh(before)
    repo.plan(script)
    settle(repo)
    outcome = repo.run()
    assert outcome.verdict == (0, [code]), outcome
    assert words in outcome.finding(code)["message"]


@pytest.mark.parametrize(
    ("before", "script"),
    [
        (DIRTY, "git status; git diff"),
        (DIRTY + SUBMODULE, "touch top.txt src/a.txt notes.txt lib/lib.txt; git status"),
        ("", "cp top.txt t; mv t top.txt; chmod g+w top.txt"),
        ("", "mkdir out empty; touch out/x src/run.log"),
        ("", "mkdir tool; echo '*' > tool/.gitignore; touch tool/x"),
        ("", "mkdir src/__pycache__; touch src/__pycache__/a.pyc .coverage"),
        ("touch src/proctor_skip.yaml", "echo x > src/a.txt; touch src/new; git add src/a.txt"),
        ("git worktree add -q ../other", "git -C ../other commit -q --allow-empty -m theirs"),
        ("git worktree add -q inside", "echo x > inside/top.txt; git -C inside commit -qam x"),
        ("", "git gc -q"),
        ("git config core.autocrlf true; rm top.txt; git checkout -q top.txt", "touch top.txt"),
        ("mkdir -p data/.git; touch data/.git/HEAD", "true"),
        ("touch $'odd\\n\\xff\"' ':(x)'; git add -A; git commit -qm odd", "touch odd* :*"),
    ],
)
def test_raises_no_false_alarm(repo, before, script):
    repo.sh(before)
    repo.plan(script, {})
    settle(repo)
    outcome = repo.run()
    assert outcome.verdict == (0, []), outcome


@pytest.mark.parametrize(
    ("keys", "env", "words", "verdict"),
    [
        ({}, {"CI": "true"}, [], (3, [CHANGED])),
        ({}, {"CI": "false"}, [], (0, [CHANGED])),
        ({"workspace": {}}, {}, [], (3, [CHANGED])),
        ({"workspace": {"mode": "off"}}, {}, [], (0, [])),
        ({"workspace": {}}, {}, ["--workspace", "off"], (0, [])),
        ({"workspace": {"writable": ["src/**"]}}, {}, [], (0, [])),
        ({"workspace": {"skip-markers": ["b.txt"]}}, {}, [], (0, [])),
        ({"policy": {CHANGED: "fail"}}, {}, [], (1, [CHANGED])),
        ({"defaults": {"policy": {CHANGED: "allow"}}}, {"CI": "1"}, [], (0, [])),
    ],
)
def test_weight(repo, keys, env, words, verdict):
    repo.plan("echo x >> src/a.txt", **keys)
    assert repo.run(*words, env=env).verdict == verdict


def test_own_outputs_are_no_litter(repo):
    suite = {"run": "printf '1..1\\nok\\n' > report.tap", "results": {"from": "report.tap"}}
    repo.plan({"it": suite})
    output = repo.sh("proctor run -v --bundle evidence > run.txt; cat run.txt")
    assert "PASSED" in output
    assert "workspace" not in output


def test_declared_outputs_are_no_litter_however_they_are_named(repo):
    tap = "printf '1..1\\nok\\n' > "
    repo.sh("mkdir -p parts/one; touch parts/one/file")
    suites = {
        "braces": {"run": tap + "a.tap", "results": {"from": "${PROCTOR_ROOT}/a.tap"}},
        "part": {
            "each": "parts/*",
            "run": tap + "$PROCTOR_PATH/b.tap",
            "results": {"from": "$PROCTOR_PATH/b.tap"},
        },
        "bench": {
            "run": """echo '{"errors": 0}' > c.json""",
            "metrics": {"from": "c.json", "gates": {"errors": {"max": 0}}},
        },
    }
    repo.plan(suites)
    assert repo.run().verdict == (0, [])


def test_a_glob_for_reports_does_not_hide_a_tracked_file(repo):
    script = "printf '1..1\\nok\\n' | tee report.txt top.txt"
    repo.plan({"it": {"run": script, "results": {"from": "*.txt"}}}, {})
    outcome = repo.run()
    assert outcome.verdict == (3, [CHANGED])
    assert "modified top.txt" in outcome.finding(CHANGED)["message"]


def test_a_build_may_add_files_but_not_change_them(repo):
    repo.plan("test -f app", {}, build={"run": "touch app"})
    assert repo.run().verdict == (0, [])
    repo.plan("true", {}, build={"run": "echo x >> top.txt"})
    assert "during the build: modified top.txt" in repo.run().finding(CHANGED)["message"]


def fake_git(project, script):
    tool = project.scratch / "tools" / "git"
    tool.parent.mkdir()
    tool.write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("git")} "$@"\n')
    tool.chmod(0o755)
    return {"PATH": f"{tool.parent}:{project.env['PATH']}"}


def test_a_failed_git_call_is_not_read_as_no_change(repo):
    repo.plan("true", {})
    outcome = repo.run(env=fake_git(repo, "echo 'fatal: out of luck' >&2; exit 128"))
    assert outcome.verdict == (3, [CHANGED])
    assert "out of luck" in outcome.finding(CHANGED)["message"]


def test_without_git_it_only_says_so(repo):
    repo.plan({"it": {"run": ["/bin/true"]}})
    outcome = repo.run(env={"PATH": "/nowhere", "CI": "1"})
    assert outcome.verdict == (0, [])
    assert "not audited" in notes_of(outcome)


def test_git_is_not_asked_for_each_suite_nor_outside_a_repository(repo):
    calls = repo.scratch / "calls"
    env = fake_git(repo, f"echo >> {calls}")
    repo.plan({f"s{number}": "true" for number in range(20)})
    # The first run also asks what git ignores, and keeps the answer for --changed.
    # A file as young as the run cannot be judged by its time, which costs a few more calls.
    for _ in range(2):
        assert repo.run(env=env).verdict == (0, [])
        assert 0 < len(calls.read_text()) < 8
        calls.unlink()
    shutil.rmtree(repo.root / ".git")
    repo.plan("touch new", {})
    assert repo.run(env=env).verdict == (0, [])
    assert not calls.exists()


def test_a_repository_that_tracks_nothing_of_the_project_is_not_its_own(repo):
    repo.write("loose/proctor.yaml", "suites: {it: {run: echo x >> ../top.txt}}")
    assert repo.run(cwd=repo.root / "loose").verdict == (0, [])
    repo.sh("git add loose")
    assert repo.run(cwd=repo.root / "loose").verdict == (0, [CHANGED])


def test_tests_started_by_a_hook_cannot_reach_the_repository(repo):
    repo.plan('cd "$PROCTOR_OUT"; git init -q; touch x; git add x; git commit -qm scratch', {})
    hook = "#!/bin/sh\nGIT_DIR=$PWD/.git proctor run\n"
    repo.write(".git/hooks/pre-commit", hook, executable=True)
    repo.sh("echo x >> top.txt; git commit -qam second")
    assert repo.sh("git log --format=%s; git ls-files x") == "second\nfirst\n"


def test_a_misspelt_mode_is_refused(repo):
    repo.plan("true")
    outcome = repo.run("--workspace", "restor")
    assert (outcome.code, "did you mean 'restore'?" in outcome.stderr) == (2, True)
