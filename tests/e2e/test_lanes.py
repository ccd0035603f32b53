"""Which suites run, when, and what they must add up to."""

import json

import pytest

# Notes each start and end, and holds on until WITH others have started too.
MEET = """
echo "+ $PROCTOR_SUITE" >> trace
until [ "$(grep -c '^+' trace)" -gt "${WITH:-0}" ]; do sleep 0.01; done
sleep 0.05
echo "- $PROCTOR_SUITE" >> trace
"""


def configure(project, suites, **top):
    defaults = {"run": MEET, "timeout": "60s"}
    project.configure(json.dumps({"defaults": defaults, "suites": suites, **top}))


def trace(project):
    lines = (project.root / "trace").read_text().splitlines()
    (project.root / "trace").unlink()
    return lines


def started(project):
    return [line[2:] for line in trace(project) if line[0] == "+"]


def overlaps(project):
    """The set of running suites after each start."""
    running, seen = set(), []
    for line in trace(project):
        running ^= {line[2:]}
        if line[0] == "+":
            seen.append(set(running))
    return seen


def tap(passed, skipped=0):
    lines = [f"1..{passed + skipped}"] + ["ok"] * passed + ["ok # SKIP"] * skipped
    return {"run": ["printf", "\n".join(lines) + "\n"], "results": {"from": "stdout"}}


def test_jobs_are_used_and_not_exceeded(project):
    configure(project, {name: {"env": {"WITH": "2"}} for name in "abcdefg"})
    assert project.run("-j3").verdict == (0, [])
    assert max(map(len, overlaps(project))) == 3


def test_a_full_lane_does_not_hold_up_another(project):
    suites = {name: {"lane": "slow", "env": {"WITH": "1"}} for name in "abc"} | {"free": {}}
    configure(project, suites, lanes={"slow": {"jobs": 1}})
    assert project.run("-j4").verdict == (0, [])
    assert max(len(running - {"free"}) for running in overlaps(project)) == 1


def test_an_exclusive_suite_runs_alone(project):
    configure(project, {"a": {}, "b": {}, "alone": {"exclusive": True}, "c": {}, "d": {}})
    assert project.run("-j4").verdict == (0, [])
    assert [running for running in overlaps(project) if "alone" in running] == [{"alone"}]


def test_needs_come_first_and_are_pulled_in(project):
    configure(project, {"api": {"needs": ["db"]}, "db": {"needs": ["disk"]}, "disk": {}, "no": {}})
    assert project.run("api", "-j4").verdict == (0, [])
    assert trace(project) == ["+ disk", "- disk", "+ db", "- db", "+ api", "- api"]


def test_a_failed_need_stops_only_its_dependants(project):
    configure(project, {"db": {"run": "false"}, "api": {"needs": ["db"]}, "other": {}})
    assert project.run().verdict == (1, ["not-started", "test-failed"])
    assert started(project) == ["other"]


def test_a_suite_needs_only_its_own_parameters(project):
    configure(
        project,
        {"db": {"run": "test $PARAM_YEAR = 1"}, "api": {"needs": ["db"], "run": "true"}},
        params={"year": {"default": 1, "values": {"1": {}, "2": {}}}},
    )
    outcome = project.run("-p", "year=all")
    assert outcome.suite("api[year=1]")["verdict"] == "passed"
    assert outcome.suite("api[year=2]")["verdict"] == "untrusted"


def test_a_needed_suite_does_not_hide_an_empty_selection(project):
    api = {"needs": ["db"], "filter-by": "env", **tap(0)}
    configure(project, {"db": {}, "api": api})
    assert project.run("-f", "typo").verdict == (3, ["no-tests"])
    assert started(project) == ["db"]


def test_a_suite_that_is_left_out_needs_nothing(project):
    configure(project, {"db": {}, "api": {"needs": ["db"]}, "unit": {}})
    assert project.run("-f", "unit").verdict == (0, [])
    assert started(project) == ["unit"]


def test_fail_fast_owns_up_to_what_it_did_not_run(project):
    configure(project, {"a": {}, "b": {"run": "false"}, "c": {}})
    outcome = project.run("-j1", "--fail-fast")
    assert outcome.verdict == (1, ["not-started", "test-failed"])
    assert (started(project), outcome.finding("not-started")["suite"]) == (["a"], "c")


def test_a_seed_gives_its_order_again(project):
    names = list("abcdefghijkl")
    configure(project, {name: {"run": 'echo "+ $PROCTOR_SUITE" >> trace'} for name in names})
    seed = project.proctor("run", "-j1", "--shuffle").stdout.split("--seed ")[1].split()[0]
    order = started(project)
    assert order != names == sorted(order)
    project.run("-j1", "--seed", seed)
    assert started(project) == order


def test_an_opt_in_lane_runs_only_by_name(project):
    configure(project, {"a": {}, "b": {"lane": "perf"}}, lanes={"perf": {"opt-in": True}})
    project.run()
    assert started(project) == ["a"]
    project.run("perf")
    assert started(project) == ["b"]


def test_a_path_chooses_the_suites_below_it(project):
    for path in ("t/one/a.sh", "t/one/b.sh", "t/two/c.sh"):
        project.write(path, "")
    configure(project, {"s": {"each": "t/**/*.sh"}})
    assert project.run("-j1", "t/one").verdict == (0, [])
    assert started(project) == ["s/a", "s/b"]
    assert project.run("c.sh", cwd=project.root / "t/two").verdict == (0, [])
    assert started(project) == ["s/c"]


@pytest.mark.parametrize(
    ("suites", "floor", "words", "verdict"),
    [
        ({"a": tap(2), "b": tap(1)}, 3, [], (0, [])),
        ({"a": tap(2), "b": tap(1, skipped=5)}, 4, [], (3, ["too-few-tests"])),
        ({"a": tap(2), "b": tap(1)}, 4, ["a", "b"], (3, ["too-few-tests"])),
        ({"a": tap(2), "b": tap(1)}, 4, ["a"], (0, [])),
        ({"a": tap(2), "b": tap(1)}, 4, ["-f", "a|b"], (0, [])),
        ({"a": tap(2), "b": tap(0)}, 0, [], (3, ["no-tests"])),
        ({"a": tap(2), "b": tap(0)}, 0, ["-f", "a|b"], (0, [])),
        ({"a": tap(2), "b": {"each": "*.yaml", **tap(0)}}, 0, [], (0, [])),
        ({"b": {"each": "*.yaml", **tap(0)}}, 0, [], (3, ["no-tests"])),
        ({"a": tap(2), "b": {"each": "*.none"}}, 0, [], (3, ["no-tests"])),
        ({"a": {**tap(0), "policy": {"no-tests": "allow"}}}, 0, [], (0, [])),
        ({"a": {**tap(0), "policy": {"no-tests": "warn"}}}, 0, [], (0, ["no-tests"])),
        ({"a": {**tap(0), "policy": {"no-tests": "fail"}}}, 0, [], (1, ["no-tests"])),
        ({"a": {**tap(0), "policy": {"no-tests": "allow"}}}, 1, [], (3, ["too-few-tests"])),
        ({"a": {"requires-env": ["UNSET_KEY"]}}, 0, [], (3, ["no-tests"])),
    ],
)
def test_floors_and_empty_suites(project, suites, floor, words, verdict):
    configure(project, suites, lanes={"default": {"min-tests": floor}})
    outcome = project.run(*words)
    assert outcome.verdict == verdict, outcome


def test_every_lane_that_runs_must_execute_something(project):
    suites = {"a": tap(1), "b": {"lane": "other", "each": "*.yaml", **tap(0)}}
    configure(project, suites, lanes={"other": {}})
    assert "'other'" in project.run().finding("no-tests")["message"]


def test_a_lane_of_optional_suites_may_be_left_out(project):
    suites = {"a": tap(1), "live": {"lane": "other", "requires-env": ["UNSET_KEY"]}}
    configure(project, suites, lanes={"other": {}})
    outcome = project.run()
    assert (outcome.verdict, outcome.suite("live")["verdict"]) == ((0, []), "skipped")
    assert "UNSET_KEY is not set" in project.proctor("run").stdout


def test_a_command_that_reads_the_filter_gets_it(project):
    configure(
        project,
        {"own": {"run": 'echo "$PROCTOR_FILTER" > got'}, "blind": {}},
        selections={"headless": "Category!=UI"},
    )
    outcome = project.proctor("run", "-f", "Orders", "--select", "!headless", "--category", "A")
    assert outcome.code == 0
    assert (project.root / "got").read_text() == "Orders&Category=UI&Category=A\n"
    assert "blind: left out: it cannot be filtered" in outcome.stdout


@pytest.mark.parametrize(
    ("name", "words", "code"), [("new", [], 0), ("nwe", [], 3), ("new", ["--no-build"], 2)]
)
def test_an_override_may_be_for_what_the_build_is_yet_to_make(project, name, words, code):
    project.write("old.sh", "true")
    project.configure(f"""
        build: {{run: echo 'test $WORD' > new.sh}}
        suites:
          all:
            each: '*.sh'
            run: [sh, $PROCTOR_PATH]
            overrides: {{{name}: {{env: {{WORD: x}}}}}}
        """)
    outcome = project.run(*words)
    assert outcome.code == code, outcome
    assert ("is not among the matches" in outcome.stdout + outcome.stderr) == (code != 0)
