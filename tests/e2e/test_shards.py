"""`run --shard`, `timings` and `merge`."""

import json
import re
import shutil
import signal
import subprocess
from collections import Counter
from xml.etree import ElementTree

import pytest
import yaml
from covering import hits_in, hits_of
from harness import REPOSITORY, Project, wait_until
from workspaces import Workspace

SIGN = 'echo "$PROCTOR_SUITE" >> "$HOME/ran"'
MISMATCH = (3, ["shard-mismatch"])
CASES = """
import os, pathlib, pytest

@pytest.mark.parametrize("n", range(int(os.environ.get("CASES", 12))))
def test_it(n):
    home = pathlib.Path.home()
    with open(home / "ran", "a") as ran:
        print(n, file=ran)
    if str(n) == os.environ.get("FLAKY") and not (home / "tried").exists():
        (home / "tried").touch()
        assert False
    assert str(n) not in os.environ.get("FAILS", "").split()
"""


def tap(count):
    script = f"{SIGN}; echo 1..{count}; for n in $(seq {count}); do echo ok $n - t$n; done"
    return {"run": script, "results": {"from": "stdout"}}


def configure(project, suites, **more):
    suites = {name: {"run": it} if isinstance(it, str) else it for name, it in suites.items()}
    project.configure(json.dumps({**more, "suites": suites}))


def write_timings(project, suites):
    project.write("proctor-timings.json", json.dumps({"schema": 1, "suites": suites}))


def shard(project, number, count, *words, **options):
    """The bundles of all checkouts in one scratch folder lie side by side."""
    bundle = project.scratch / "bundles" / str(number)
    return project.run("--shard", f"{number}/{count}", "--bundle", bundle, *words, **options)


def shards(project, count, *words, **options):
    return [shard(project, number, count, *words, **options) for number in range(1, count + 1)]


def merge(project, *words, **options):
    return project.proctor("--json", "merge", *(words or [project.scratch / "bundles"]), **options)


def ran(project):
    return Counter((project.home / "ran").read_text().split())


def names(outcome):
    return [suite["name"] for suite in outcome.json["suites"]]


def essence(outcome):
    """What a merge must have in common with a run on one machine."""
    findings = [(f["code"], f["severity"], f["suite"] or "") for f in outcome.json["findings"]]
    suites = [(it["name"], it["verdict"], it["counts"]) for it in outcome.json["suites"]]
    return outcome.code, sorted(findings), suites


def checkout(project, name, *options):
    """Another machine's clone."""
    other = Workspace.__new__(Workspace)
    vars(other).update(vars(project), root=project.scratch / name)
    project.sh(f"git clone -q {' '.join(options)} . '{other.root}'")
    return other


def commit(project):
    project.sh("git add -A; git commit -qm more")


FLAKY = {"run": 'test "$PROCTOR_ATTEMPT" = 2', "retries": 1}
TWO_FAIL = {"run": "printf '1..2\\nnot ok 1 - a\\nok 2 - b\\n'", "results": {"from": "stdout"}}
QUARANTINE = {"reason": "races", "until": "2999-01-01"}
YEARS = {"year": {"default": 1, "values": {"1": {}, "2": {}}}}
ALIKE = {
    "healthy": (0, {"a": tap(2), "b": tap(3)}, {"lanes": {"default": {"min-tests": 7}}}),
    "lane floor": (3, {"a": tap(2), "b": tap(3)}, {"lanes": {"default": {"min-tests": 8}}}),
    "suite floor": (3, {"a": {**tap(2), "min-tests": 3}}, {}),
    "empty suite": (3, {"a": tap(0)}, {}),
    "empty allowed": (0, {"a": {**tap(0), "policy": {"no-tests": "warn"}}}, {}),
    "empty each": (3, {"a": {"each": "none/*", "run": "true"}}, {}),
    "empty lane": (
        3,
        {"a": {"run": "exit 77", "each": "*.yaml", "lane": "x"}},
        {"lanes": {"x": {}}},
    ),
    "opt-in": (0, {"a": {"run": "false", "lane": "x"}}, {"lanes": {"x": {"opt-in": True}}}),
    "failure": (1, {"a": TWO_FAIL, "b": "kill -SEGV $$"}, {}),
    "flaky": (0, {"a": FLAKY}, {}),
    "flaky fails": (1, {"a": FLAKY}, {"policy": {"flaky": "fail"}}),
    "quarantine": (0, {"a": TWO_FAIL}, {"quarantine": [{"test": "a", **QUARANTINE}]}),
    "quarantine and floor": (
        3,
        {"a": {**tap(2), "min-tests": 2}},
        {"quarantine": [{"test": "t1", **QUARANTINE}, {"test": "gone", **QUARANTINE}]},
    ),
    "optional": (0, {"a": {"run": "false", "requires-env": ["UNSET"]}}, {}),
    "failed need": (1, {"a": "false", "b": {"run": "true", "needs": ["a"]}}, {}),
    "checks beside no test": (3, {"a": {**tap(0), "artifacts": [{"path": "/bin/sh"}]}}, {}),
    "parameters": (1, {"a": 'test "$PARAM_YEAR" = 1'}, {"params": YEARS}, "-pyear=all"),
    "filter": (0, {"a": {**tap(1), "min-tests": 5}}, {}, "-f", "one"),
    "filter for none": (3, {}, {}, "-f", "nothing"),
}


@pytest.mark.parametrize("row", ALIKE.values(), ids=ALIKE)
def test_a_merge_says_what_one_machine_says(project, row):
    code, suites, more, *words = row
    configure(project, {**suites, "one": "true", "two": "true"}, **more)
    shards(project, 3, *words)
    merged = merge(project)
    assert merged.code == code, merged
    assert essence(merged) == essence(project.run(*words))


def test_each_suite_runs_once_and_floors_wait_for_the_merge(project):
    suites = {f"s{n}": tap(2) for n in range(7)}
    configure(project, {**suites, "s0": {**tap(2), "min-tests": 3}})
    parts = shards(project, 3)
    assert [part.verdict for part in parts] == [(0, [])] * 3
    assert sorted(len(names(part)) for part in parts) == [2, 2, 3]
    assert ran(project) == Counter(suites.keys())
    assert merge(project).verdict == (3, ["too-few-tests"])


def test_a_shard_with_nothing_to_run_is_no_pass_but_spoils_no_merge(project):
    configure(project, {"a": "true"})
    assert [part.verdict for part in shards(project, 2)] == [(0, []), (3, ["no-tests"])]
    assert merge(project).verdict == (0, [])


def test_the_timings_file_balances_and_history_does_not(project):
    configure(project, {"a": "true", "slow": "sleep 0.5", "b": "true", "c": "true"})
    before = names(shard(project, 1, 2))
    project.run()
    assert names(shard(project, 1, 2)) == before == ["a", "b"]
    assert project.proctor("timings").code == 0
    assert list(json.loads((project.root / "proctor-timings.json").read_text())["suites"]) == before
    write_timings(project, {"a": 1, "slow": 5, "b": 2, "gone": 9})
    assert [names(part) for part in shards(project, 2)] == [["slow"], ["a", "b", "c"]]
    merged = merge(project)
    assert project.proctor("--json", "timings").json["timed"] == 4
    written = json.loads((project.root / "proctor-timings.json").read_text())["suites"]
    assert written["slow"] == merged.suite("slow")["duration_s"] >= 0.5


def test_timings_need_a_suite_that_ran_whole(project):
    configure(project, {"a": "true"})
    project.run("-f", "a")
    outcome = project.proctor("timings")
    assert (outcome.code, (project.root / "proctor-timings.json").exists()) == (2, False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "proctor-timings.json"),
        ('{"schema": 1, "suites": {\n<<<<<<< HEAD\n', "proctor-timings.json:2"),
        ('{"schema": 2, "suites": {}}', "not a timings file of schema 1"),
        ('{"schema": 1, "suites": {"a": "1,5"}}', "the time of 'a' is not a number"),
        ('{"schema": 1, "suites": {"a": {"seconds": 1, "cases": {"t": -1}}}}', "the time of 't'"),
    ],
)
def test_bad_timings_are_refused(project, text, cause):
    configure(project, {"a": "true"})
    project.write("proctor-timings.json", text)
    outcome = shard(project, 1, 2)
    assert (outcome.code, cause in outcome.stderr) == (2, True), outcome


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        *[
            (f"run --shard {value}", "for --shard")
            for value in ("0/2", "3/2", "2", "1/1001", "a/b")
        ],
        ("run --shard 1/2 --failed", "this machine's history"),
        ("run --shard 1/2 --watch", "neither --attach nor --watch"),
        ("run --shards 2", "options of --on slurm"),
        ("run --on slurm", "needs their number"),
        ("run --on slrum --shards 2", "did you mean 'slurm'"),
        ("run --on slurm --shards 2", "needs sbatch"),
        ("merge", "no bundle given"),
        ("merge nowhere", "nowhere"),
        ("merge .", "not a bundle"),
        ("merge shards", "no folder or run 'shards'"),
    ],
)
def test_bad_command_lines(project, words, cause):
    configure(project, {"a": "true"})
    outcome = project.proctor(*words.split(), env={"PATH": "/nowhere"})
    assert (outcome.code, cause in outcome.stderr) == (2, True), outcome


def test_a_need_runs_beside_what_needs_it_and_counts_once(project):
    needy = {"run": f'test -e "$HERE/made"; {SIGN}', "needs": ["base"]}
    base = f'mkdir "$HERE"; touch "$HERE/made"; {SIGN}; test ! "$BREAKS"'
    configure(project, {"base": base, "a": needy, "b": needy})
    write_timings(project, {"base": 1, "a": 10, "b": 10})
    for number in (1, 2):
        shard(project, number, 2, env={"HERE": str(project.home / f"{number}"), "BREAKS": ""})
    assert ran(project) == {"base": 2, "a": 1, "b": 1}
    merged = merge(project)
    assert (merged.verdict, merged.counts) == ((0, []), (3, 0, 0))
    shard(project, 2, 2, env={"HERE": str(project.home / "3"), "BREAKS": "yes"})
    merged = merge(project)
    assert (merged.code, merged.suite("base")["verdict"]) == (1, "failed")


def test_a_need_is_not_repeated_where_that_gains_nothing(project):
    needy = {"run": SIGN, "needs": ["base"]}
    configure(project, {"base": SIGN, "a": needy, "b": needy, "x": SIGN, "y": SIGN, "z": SIGN})
    shards(project, 2)
    assert ran(project) == Counter(["base", *"abxyz"])


def test_each_is_matched_after_the_build_on_every_shard(repo):
    build = {"run": "mkdir out; touch out/a out/b out/c out/d"}
    configure(repo, {"made": {"each": "out/*", "run": SIGN}}, build=build)
    commit(repo)
    for number in (1, 2, 3):
        assert shard(checkout(repo, f"m{number}"), number, 3).code == 0
    merged = merge(repo)
    assert (merged.verdict, names(merged)) == ((0, []), sorted(ran(repo)))
    assert list(ran(repo).values()) == [1] * 4


def test_changed_reuses_within_a_shard_and_moves_nothing(repo):
    suites = {name: {**tap(2), "inputs": [f"src/{name}.txt"]} for name in "ab"}
    configure(repo, suites, lanes={"default": {"min-tests": 4}})
    commit(repo)
    assert repo.run().code == 0
    fresh = checkout(repo, "fresh")
    shard(repo, 1, 2, "--changed")
    shard(fresh, 2, 2, "--changed")
    merged = merge(fresh)
    assert (merged.verdict, merged.counts) == ((0, []), (4, 0, 0)), merged
    assert [suite["verdict"] for suite in merged.json["suites"]] == ["reused", "passed"]
    assert shard(fresh, 2, 2, "--changed").suite("b")["verdict"] == "reused"


def test_other_roots_line_endings_and_litter_are_the_same_tree(repo):
    configure(repo, {"a": "echo $RANDOM >> litter.txt", "b": "echo said; touch $PROCTOR_OUT/kept"})
    commit(repo)
    windows = checkout(repo, "other root", "-c core.autocrlf=true")
    windows.write("download.zip", "only here")
    for _ in range(2):
        shard(repo, 1, 2)
    windows.write("litter.txt", "unlike the other")
    shard(windows, 2, 2)
    merged = merge(repo, repo.scratch / "bundles", "--report=junit=all.xml", cwd=repo.home)
    assert merged.code == 0, merged
    shutil.rmtree(repo.scratch / "bundles")
    bundle = repo.home / merged.json["bundle"]
    assert "said" in (bundle / "console.log").read_text()
    assert list(bundle.glob("shards/2/suites/*/out/kept"))
    assert len(list(ElementTree.parse(repo.home / "all.xml").iter("testcase"))) == 2
    assert repo.proctor("--json", "show", bundle).counts == (2, 0, 0)


@pytest.mark.parametrize(
    ("script", "words", "cause"),
    [
        ("echo more >> top.txt", [], "other files than shard 1/2: top.txt"),
        ("rm top.txt", [], "other files than shard 1/2: top.txt"),
        ("echo more >> top.txt; git commit -qam more", [], "other files than shard 1/2: commit"),
        ("echo pass > new.py", [], "other files than shard 1/2: new.py"),
        ("echo other > notes.txt", [], "other files than shard 1/2: notes.txt"),
        ("echo '# more' >> proctor.yaml", [], "the configuration differs"),
        ("""echo '{"schema": 1, "suites": {}}' > proctor-timings.json""", [], "timings.json"),
        ("touch out/c", [], "it also has the suite 'it/c'"),
        ("", ["-pyear=2"], "its parameters differ"),
        ("", ["-f", "it"], "its filter, paths or arguments differ"),
        ("", ["--shard=2/3"], "the number of shards differs"),
    ],
)
def test_shards_of_other_trees_or_plans(repo, script, words, cause):
    configure(repo, {"it": {"each": "out/*", "run": "true"}}, params=YEARS)
    commit(repo)
    repo.sh("mkdir out; touch out/a out/b; echo notes > notes.txt")
    shard(repo, 1, 2)
    repo.sh(script)
    shard(repo, 2, 2, *words)
    merged = merge(repo)
    assert (merged.verdict, cause in merged.stdout) == (MISMATCH, True), merged


def test_outside_git_the_files_are_compared_and_outputs_are_not(project):
    configure(project, {"a": "echo a >> log.txt", "b": "echo b >> log.txt", "c": "true"})
    project.write("data.txt", "one")
    for number in "123":
        project.run(f"--shard={number}/3", f"--bundle=b{number}", "--report=junit=last.xml")
    assert merge(project, "b1", "b2", "b3").verdict == (0, [])
    project.write("data.txt", "two")
    project.run("--shard=3/3", "--bundle=b3")
    assert merge(project, "b3", "b1", "b2").verdict == MISMATCH


@pytest.fixture(scope="module")
def three_shards(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("three"))
    configure(project, {name: tap(2) for name in "abc"})
    shards(project, 3)
    project.run("--bundle", project.scratch / "bundles" / "whole")
    return project.scratch / "bundles"


@pytest.mark.parametrize(
    ("script", "given", "cause"),
    [
        ("", "1 3", "shard 2/3 is missing, with tests of b"),
        ("", "2", "shards 1/3, 3/3 are missing"),
        ("", "1 2 2 3", "repeats"),
        ("cp -r 1 copy", "1 copy 3", "repeats"),
        ("", "1 2 3 whole", "whole is not the bundle of a shard"),
        ("", "whole", "whole is not the bundle of a shard"),
        ("truncate -s -20 2/events.jsonl", ".", "damaged: events.jsonl"),
        ("sed -i s/t2/t3/ 2/events.jsonl", ".", "damaged: events.jsonl"),
        ("cp 1/events.jsonl 2", ".", "damaged: events.jsonl"),
        ("rm 2/events.jsonl", ".", "damaged: events.jsonl"),
        ("sed -i s/default/other/ 1/plan.json", ".", "damaged: plan.json"),
        ("rm */plan.json", ".", "damaged: plan.json"),
        ("truncate -s 30 2/shard.json", ".", "shard.json cannot be read"),
        ("rm 2/shard.json", ".", "shard.json cannot be read"),
        ("""cp -r 1 4; sed -i 's/"shard": 1/"shard": 2/' 4/shard.json""", "1 4 3", "no result"),
    ],
)
def test_bundles_that_do_not_add_up(project, three_shards, script, given, cause):
    shutil.copytree(three_shards, project.root, dirs_exist_ok=True)
    subprocess.run(["sh", "-ec", script], cwd=project.root, check=True)
    merged = merge(project, *given.split())
    assert (merged.verdict, cause in merged.stdout) == (MISMATCH, True), merged
    assert merged.counts[0] <= 6
    assert "<error" in (merged.bundle / "junit.xml").read_text()


def test_the_merged_bundle_may_not_replace_a_shards(project, three_shards):
    shutil.copytree(three_shards, project.root, dirs_exist_ok=True)
    assert merge(project, ".", "--bundle", "1").code == 2
    assert merge(project, ".", "--bundle", "all").verdict == (0, [])
    assert merge(project, ".", "--bundle", "all").verdict == (0, [])


def test_a_second_run_of_a_shard_hides_no_failure(project):
    configure(project, {"a": 'test ! "$BREAKS"'})
    project.run("--shard=1/1", "--bundle=a", env={"BREAKS": ""})
    project.run("--shard=1/1", "--bundle=b", env={"BREAKS": "yes"})
    assert merge(project, "a", "b").code == 1


def test_a_shard_that_is_running_interrupted_or_killed(project):
    configure(project, {"a": "true", "b": f"{SIGN}; sleep 600"})
    shard(project, 1, 2)
    second = project.scratch / "bundles" / "2"
    process = project.start("run", "--shard=2/2", "--bundle", second)
    wait_until((project.home / "ran").exists, "it runs")
    assert "is still running" in merge(project).finding("shard-mismatch")["message"]
    killed = shutil.copytree(second, project.scratch / "killed")
    process.send_signal(signal.SIGTERM)
    project.finish(process)
    for bundle, cause in [(second, "interrupted by SIGTERM"), (killed, "never finished")]:
        merged = merge(project, second.with_name("1"), bundle)
        assert (merged.code, cause in merged.finding("shard-mismatch")["message"]) == (3, True)


def test_merges_notice_vanished_tests_and_record_each_case_once(project):
    configure(project, {"a": tap(2), "b": TWO_FAIL})
    shards(project, 2)
    history = project.proctor("--json", "history", "--test", "t1").stdout
    merge(project)
    assert project.proctor("--json", "history", "--test", "t1").stdout == history
    merge(project, cwd=project.home)
    assert project.proctor("history", "--test", "t1", cwd=project.home).code == 0
    for count, verdict in [(2, (0, [])), (1, (0, ["tests-vanished"]))]:
        configure(project, {"a": tap(count), "b": "true"})
        assert [part.verdict for part in shards(project, 2)] == [(0, [])] * 2
        assert merge(project).verdict == verdict


def test_coverage_is_joined_across_roots_and_its_minimum_waits_for_all(repo):
    def covers(first, second):
        record = f"SF:%s/src/a.c\\nDA:1,{first}\\nDA:2,{second}\\nDA:3,0\\nend_of_record\\n"
        return f'printf "{record}" "$PWD" > "$PROCTOR_COVERAGE"'

    repo.write("src/a.c", "one();\ntwo();\nthree();\n")
    suites = {"a": covers(1, 0), "b": covers(2, 1), "c": covers(0, 1)}
    configure(repo, suites, coverage={"min": 70, "out": "out/cov"})
    commit(repo)
    other = checkout(repo, "other")
    parts = [shard(repo, 1, 2, "--coverage"), shard(other, 2, 2, "--coverage")]
    assert [part.verdict for part in parts] == [(0, [])] * 2
    assert not (repo.root / "out").exists()
    merged = merge(repo)
    assert (merged.verdict, hits_of(merged)) == ((1, ["metric"]), {"src/a.c": {1: 3, 2: 2, 3: 0}})
    assert (repo.root / "out/cov/index.html").exists()
    assert merge(repo, repo.scratch / "bundles", cwd=repo.home).verdict == (1, ["metric"])
    assert merge(repo, parts[0].bundle).verdict == MISMATCH
    (parts[1].bundle / "coverage" / "lcov.info").unlink()
    assert merge(repo).verdict == MISMATCH
    shard(other, 2, 2)
    assert "--coverage" in merge(repo).finding("shard-mismatch")["message"]
    shards(repo, 2, "--coverage", "a", "b")
    assert merge(repo).verdict == (0, [])


def test_only_a_file_that_no_shard_loads_counts_as_not_covered(repo):
    for name in "abc":
        repo.write(f"src/{name}.js", "f();\nf();\n")
    report = 'printf "SF:src/$PROCTOR_SUITE.js\\nDA:1,1\\nend_of_record\\n" > "$PROCTOR_COVERAGE"'
    configure(repo, {"a": report, "b": report}, coverage={"min": 100, "include": ["src"]})
    commit(repo)
    parts = shards(repo, 2, "--coverage")
    merged = merge(repo, repo.scratch / "bundles", cwd=repo.home)
    assert merged.verdict == (1, ["metric"]), merged
    assert hits_in(repo.home / merged.json["bundle"] / "coverage/lcov.info") == {
        "src/a.js": {1: 1},
        "src/b.js": {1: 1},
        "src/c.js": {1: 0, 2: 0},
    }
    (parts[0].bundle / "coverage/unloaded.info").write_text("TN:\nend_of_record\n")
    assert merge(repo).verdict == MISMATCH


def test_the_bundles_of_an_earlier_commit_do_not_pass_for_this_one(repo):
    configure(repo, {"a": "true", "b": "true"})
    commit(repo)
    shards(repo, 2)
    repo.sh("git commit -q --allow-empty -m same")
    assert merge(repo).verdict == (0, [])
    repo.configure("no-such-key: 1")
    commit(repo)
    assert [part.code for part in shards(repo, 2)] == [2, 2]
    assert merge(repo).verdict == merge(checkout(repo, "other")).verdict == MISMATCH
    repo.sh("cd ~; mkdir unrelated; cd unrelated; git init -q; git commit -q --allow-empty -m a")
    assert merge(repo, repo.scratch / "bundles", cwd=repo.home / "unrelated").verdict == (0, [])


@pytest.mark.heavy
def test_a_divided_suite_owes_lines_in_sum(project):
    project.write("go.mod", "module example.com/shop\n")
    tests = "".join(f"func Test{name}(t *testing.T) {{}}\n" for name in "AB")
    project.write("a_test.go", f'package shop\nimport "testing"\n{tests}')
    project.write("src/a.c", "one();\n")
    other = 'printf "SF:src/a.c\\nDA:1,1\\nend_of_record\\n" > "$PROCTOR_COVERAGE"'
    configure(project, {"it": {"runner": "go", "split": True}, "other": other})
    write_timings(project, {"it": 100, "other": 1})
    assert [part.code for part in shards(project, 2, "--coverage")] == [0, 0]
    assert merge(project).verdict == (3, ["unmeasured"])


def split_suite(project, **more):
    project.write("test_it.py", CASES)
    suite = {"runner": "pytest", "split": True, "min-tests": 11, "retries": 1}
    configure(project, {"it": suite}, jobs=1, **more)
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"


@pytest.mark.heavy
def test_a_split_suite_is_divided_by_its_timings_with_retries_and_quarantine(project):
    split_suite(project, quarantine=[{"test": "test_it.py::test_it[5]", **QUARANTINE}])
    cases = {"test_it.py::test_it[0]": 11, "test_it.py::gone": 0.1}
    write_timings(
        project, {"it": {"seconds": 22, "other_cases": 11, "other_seconds": 11, "cases": cases}}
    )
    parts = shards(project, 2, env={"FLAKY": "3", "FAILS": "5"})
    assert sorted(part.json["counts"]["total"] for part in parts) == [1, 11]
    assert ran(project) == Counter(map(str, [*range(12), 3]))
    merged = merge(project)
    assert (merged.verdict, merged.counts) == ((0, ["flaky", "quarantined"]), (11, 0, 1)), merged
    assert project.proctor("timings").code == 0
    timing = json.loads((project.root / "proctor-timings.json").read_text())["suites"]["it"]
    assert len(timing["cases"]) + timing["other_cases"] == 12


@pytest.mark.heavy
def test_parts_of_a_split_suite_must_come_from_one_listing(project):
    split_suite(project)
    shards(project, 2, "--retries=0", env={"CASES": "10", "FAILS": "0 1"})
    assert ran(project) == Counter(map(str, range(10)))
    merged = merge(project)
    assert (merged.verdict, merged.counts) == ((1, ["test-failed", "too-few-tests"]), (8, 2, 0))
    assert merged.finding("test-failed")["message"].startswith("2 tests failed")
    shard(project, 2, 2)
    message = merge(project).finding("shard-mismatch")["message"]
    assert message == "shard 1 found 10 tests in it, and shard 2 found 12"


def recipes():
    return re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs" / "shards.md").read_text(), re.S)


def test_the_github_recipe_is_a_valid_workflow():
    (workflow,) = [text for text in recipes() if "runs-on" in text]
    subprocess.run(["actionlint", "-"], input=workflow, text=True, check=True)


def test_the_gitlab_recipe_runs(repo):
    (jobs,) = [yaml.safe_load(text) for text in recipes() if "parallel" in text]
    configure(repo, dict.fromkeys("abcde", SIGN))
    commit(repo)
    count = jobs["test"]["parallel"]
    last = checkout(repo, "last")
    for number in range(1, count + 1):
        machine = checkout(repo, f"m{number}")
        machine.sh(
            f"export CI=1 CI_NODE_INDEX={number} CI_NODE_TOTAL={count}\n{jobs['test']['script']}"
        )
        for path in jobs["test"]["artifacts"]["paths"]:
            shutil.copytree(machine.root / path, last.root / path, dirs_exist_ok=True)
    last.sh(jobs["verdict"]["script"])
    report = last.root / jobs["verdict"]["artifacts"]["reports"]["junit"]
    assert report.read_text().count("<testcase ") == 5


@pytest.mark.parametrize(
    ("before", "after", "in_ci", "differs"),
    [
        ("", "echo 2 >> app.py", "true", "app.py"),
        ("echo 2 >> app.py", "echo 3 >> app.py", "true", "app.py"),
        ("echo 2 >> app.py", "git checkout -q app.py", "", "app.py"),
        ("", "echo 'no-such-key: 1' > proctor.yaml", "", "proctor.yaml"),
        ("", "echo 1 > new.py", "", "new.py"),
        ("echo 2 >> app.py", "echo 1 > notes.txt; echo 2 >> unread.py", "", None),
        # Only the shards' jobs stamp a version, and only the merge's installs packages.
        ("echo 2 >> app.py", "git checkout -q app.py; echo 2 >> top.txt", "true", None),
    ],
)
def test_the_bundles_of_other_uncommitted_edits_do_not_pass(repo, before, after, in_ci, differs):
    configure(repo, {"a": "true", "b": "true"}, **{"not-inputs": ["unread.py"]})
    repo.sh("echo 1 | tee app.py unread.py")
    commit(repo)
    repo.sh(before)
    shards(repo, 2)
    repo.sh(after)
    merged = merge(repo, env={"CI": in_ci})
    assert merged.verdict == (MISMATCH if differs else (0, [])), merged
    assert not differs or merged.finding("shard-mismatch")["message"].endswith(f"here: {differs}")


def test_what_a_shard_wrote_in_the_checkout_is_no_edit(repo):
    configure(repo, {"a": "echo 2 | tee -a app.py made.py"}, workspace={"mode": "off"})
    repo.write("app.py", "1")
    commit(repo)
    shards(repo, 1)
    assert merge(repo, env={"CI": ""}).verdict == (0, [])
