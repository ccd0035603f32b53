"""The runner for Bats: Debian's release, and a current one, which gathers tests differently."""

import pytest
from harness import REPOSITORY
from manual import passes
from scenarios import Scenarios, exactly, executed_names

pytestmark = pytest.mark.heavy

MONEY = "test/money.bats"
ORDERS = "test/slow/orders.bats"
CURRENT = str(REPOSITORY / "build/tools/bin/bats")


class TestBats(Scenarios):
    runner = "bats"
    sample = "tests/projects/bats"
    total = 7
    failing = f"{MONEY}::adds"
    hit = ("Name=ADDS", 2)
    awkward_names = [
        f'{MONEY}::says "hi", (twice) for $5',
        f"{MONEY}::a.*b|[c] # skip in 5ms",
        f"{MONEY}::a.*b",
        f"{MONEY}::opens the open till",
    ]
    edits = {
        "broken": {"test/broken.bats": '@test "x" {\n  if then\n}\n'},
        "empty": {MONEY: "", ORDERS: ""},
    }
    verdicts = {"exit": (1, ["test-failed"])}
    hang_timeout = "8s"

    def test_a_hang(self, built):
        outcome = self.play(built, "hang", "--timeout", self.hang_timeout, f"{MONEY}::ends")
        assert f"{MONEY}::ends" in outcome.finding("timeout")["message"]

    def test_a_test_that_replaces_its_shell_is_named(self, built):
        outcome = built.run(env={"SCENARIO": "exec"})
        assert (outcome.verdict, outcome.counts) == ((3, ["incomplete-results"]), (6, 0, 0))
        assert f"{MONEY}::ends" in outcome.finding("incomplete-results")["message"]

    def test_a_failed_setup_file_is_no_test(self, built):
        outcome = built.run(env={"SCENARIO": "fixture"})
        assert (outcome.verdict, outcome.counts) == ((1, ["run-error"]), (1, 0, 0))
        assert f"{MONEY}::setup_file" in outcome.finding("run-error")["message"]


class TestCurrentBats(TestBats):
    suite = {"program": [CURRENT]}


def test_names_in_other_alphabets_are_chosen(project):
    project.write("a.bats", '@test "вход voilà" { true; }\n@test "other" { false; }\n')
    project.configure("suites: {s: {runner: bats, path: a.bats}}")
    outcome = project.run("-f", "Name~вход")
    assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 0))


@pytest.fixture
def sample(project):
    project.copy("tests/projects/bats")
    return project


def test_it_is_detected_without_the_tests_of_its_libraries(sample):
    sample.write("test/test_helper/bats-assert/test/own.bats", '@test "theirs" {\n false\n}\n')
    outcome = sample.run("--shuffle")
    assert (outcome.verdict, outcome.counts) == ((0, []), (7, 0, 0))
    assert outcome.suite("bats")


def test_the_commands_in_the_manual(sample):
    assert passes(sample, "bats") == [7, 2, 1, 7]


def test_a_test_that_is_left_out_does_not_start(sample):
    assert sample.run("--exclude-category", "risky", env={"SCENARIO": "exit"}).counts == (6, 0, 0)


def test_a_bats_command_keeps_its_own_choice(sample):
    assert sample.run("--", "bats", "-pT", "test").counts == (6, 0, 0)
    assert sample.run("-f", "Name!=ends", "--", "bats", "-r", "-f", "ds", "test").counts == (
        2,
        0,
        0,
    )


def test_a_case_timeout_ends_only_that_test(sample):
    sample.configure("suites: {s: {runner: bats, case-timeout: 3s}}")
    outcome = sample.run("-f", "Name=ends|Name=a.*b", env={"SCENARIO": "hang"})
    assert (outcome.verdict, outcome.counts) == ((1, ["test-failed"]), (1, 1, 0))
    assert "timeout after 3s" in outcome.json["failed"][0]["message"]


def test_split_runs_each_test_once(sample):
    sample.write(MONEY, (sample.root / MONEY).read_text().replace("the $TILL", "the"))
    sample.configure("suites: {s: {runner: bats, split: true}}")
    outcome = sample.run("-j", "2")
    assert (outcome.verdict, outcome.counts) == ((0, []), (7, 0, 0))


@pytest.mark.parametrize("tolerated", ["", "1"])
def test_focus_does_not_pass(sample, tolerated):
    sample.write("test/new.bats", '# bats test_tags=bats:focus\n@test "only" {\n true\n}\n')
    outcome = sample.run("--", CURRENT, "test", env={"BATS_NO_FAIL_FOCUS_RUN": tolerated})
    assert outcome.verdict == (3, ["incomplete-results"])
    assert "bats:focus" in outcome.finding("incomplete-results")["message"]


def test_a_registered_test_is_selected_by_its_full_name(project):
    project.write(
        "rows.bats",
        """
        positive() { [ "$1" -gt 0 ]; }
        for n in 1 2; do bats_test_function --description "row $n" -- positive "$n"; done
        """,
    )
    outcome = project.run("-f", exactly("rows.bats::row 2"), "--", CURRENT, ".")
    assert [name[-5:] for name in executed_names(outcome)] == ["row 2"]


def test_a_missing_bats_is_named(sample):
    outcome = sample.run(env={"PATH": "/nowhere"})
    assert outcome.verdict == (3, ["not-started"])
    assert "apt install bats" in outcome.finding("not-started")["hint"]
