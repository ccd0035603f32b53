"""The runner for Go."""

import pytest
from harness import REPOSITORY
from manual import passes
from scenarios import Scenarios, exactly, executed_names

pytestmark = pytest.mark.heavy

MONEY = "example.com/shop.v1/money"
PASSES = 'package p\nimport "testing"\nfunc TestIt(t *testing.T) {}\n'


def use_shared_cache(project):
    project.env.update(GOCACHE=str(REPOSITORY / "build/go-cache"), GOPROXY="off")


class TestGo(Scenarios):
    runner = "go"
    sample = "tests/projects/go"
    total = 5
    failing = f"{MONEY}.TestAdds"
    hit = ("Name=testadds", 2)
    awkward_names = [f"{MONEY}.TestAdds"]
    edits = {"broken": {"money/broken.go": "package money\nfunc f() { nothing() }"}}
    hang_timeout = "8s"

    def prepare(self, project):
        use_shared_cache(project)
        assert project.run().verdict == (0, [])

    def test_a_hang(self, built):
        outcome = self.play(built, "hang", "--timeout", self.hang_timeout)
        assert "TestEnds" in outcome.finding("timeout")["message"]
        assert "money.TestEnds(" in (outcome.bundle / "console.log").read_text()

    @pytest.mark.parametrize("name", ['say_"hi",_(twice)', "a.*b|[c]", "x/y"])
    def test_a_subtest_is_selected_exactly(self, built, name):
        outcome = built.run(
            "-f", exactly(f"{MONEY}.TestRates/{name}"), env={"SCENARIO": "subtests"}
        )
        assert outcome.counts == (2, 0, 0), outcome
        assert any(each.endswith(name) for each in executed_names(outcome))

    def test_a_subtest_is_selected_by_part_of_its_name(self, built):
        outcome = built.run("-f", "TestRates/a", env={"SCENARIO": "subtests"})
        assert outcome.counts == (3, 0, 0), outcome

    def test_os_exit_in_a_test_fails(self, built):
        outcome = built.run(env={"SCENARIO": "os-exit"})
        assert outcome.code == 1
        assert [case["name"] for case in outcome.json["failed"]] == [f"{MONEY}.TestEnds"]

    def test_the_commands_in_the_manual(self, built):
        assert passes(built, "go") == [5, 2, 3, 4]

    def test_a_go_command_keeps_its_own_choice_of_tests(self, built):
        outcome = built.run("--shuffle", "--", "go", "test", "-run", "Adds", "./money", "-v")
        assert (outcome.verdict, outcome.counts) == ((0, []), (2, 0, 0))

    def test_inherited_flags_drop_no_test(self, built):
        assert built.run(env={"GOFLAGS": "-run=Ends -mod=mod"}).counts == (self.total, 0, 0)

    def test_no_result_comes_from_the_cache(self, built):
        assert "(cached)" not in (built.run().bundle / "console.log").read_text()

    def test_does_not_compile(self, built):
        for words in [], ["-f", "Adds"]:
            outcome = self.play(built, "broken", *words)
            assert "undefined: nothing" in (outcome.bundle / "failures.md").read_text()


def test_each_module_is_tested_once_whether_or_not_it_is_in_the_workspace(project):
    use_shared_cache(project)
    project.write("go.work", "go 1.19\nuse (\n./a\n./b\n)\n")
    for module in "a", "b", "a/outside":
        project.write(f"{module}/go.mod", f"module example.com/{module}\ngo 1.19\n")
        project.write(f"{module}/p_test.go", PASSES)
    outcome = project.run()
    assert (outcome.verdict, outcome.counts) == ((0, []), (3, 0, 0)), outcome
    project.configure("suites: {all: {runner: go}}")
    assert project.run().counts == (2, 0, 0)


def test_a_missing_tool_is_named_with_how_to_get_it(project):
    project.configure("suites: {unit: {runner: go, env: {PATH: /nowhere}}}")
    outcome = project.run()
    assert outcome.verdict == (3, ["not-started"])
    assert "install Go" in outcome.finding("not-started")["hint"]
