"""The runner for Cargo."""

import os
from pathlib import Path

import pytest
from harness import REPOSITORY
from manual import passes
from scenarios import Scenarios

pytestmark = pytest.mark.heavy


def use_installed_toolchain(project):
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    project.env.update(CARGO_NET_OFFLINE="true", RUST_BACKTRACE="0")


def make_crate(project, source):
    use_installed_toolchain(project)
    project.write("Cargo.toml", '[package]\nname = "one"\nversion = "0.1.0"\nedition = "2021"\n')
    project.write("src/lib.rs", source)


class TestCargo(Scenarios):
    runner = "cargo"
    sample = "tests/projects/cargo"
    total = 7
    failing = "shop::money::adds"
    hit = ("Name=adds", 2)
    awkward_names = [
        "shop/doc::src/lib.rs - open (line 4)",
        "shop/doc::src/till.rs - till::Till<A,B>::count (line 4)",
        "shop-util::money::adds",
        "shop/test/script",
    ]
    edits = {"broken": {"tests/broken.rs": "this is not Rust"}}

    def prepare(self, project):
        use_installed_toolchain(project)
        assert project.run().verdict == (0, [])

    def test_all_skipped(self, project):
        make_crate(project, "#[test] #[ignore] fn later() {}")
        outcome = project.run()
        assert (outcome.verdict, outcome.counts) == ((3, ["no-tests"]), (0, 0, 1))

    def test_zero_tests(self, project):
        make_crate(project, "")
        assert project.run().verdict == (3, ["no-tests"])

    def test_a_hang(self, built):
        outcome = self.play(built, "hang", "--timeout", self.hang_timeout)
        assert "shop::money::ends" in outcome.finding("timeout")["message"]

    def test_a_crash_names_the_case_and_other_programs_still_run(self, built):
        outcome = built.run(env={"SCENARIO": "crash"})
        assert outcome.code == 1
        assert "SIGABRT" in outcome.finding("crashed")["message"]
        assert "shop::money::ends" in [case["name"] for case in outcome.json["failed"]]
        assert outcome.counts[0] >= 4

    def test_a_harness_of_the_projects_own_is_one_case(self, built):
        outcome = built.run(env={"SCENARIO": "script-fails"})
        assert outcome.verdict == (1, ["test-failed"])
        assert [case["name"] for case in outcome.json["failed"]] == ["shop/test/script"]

    def test_a_source_file_selects_its_cases(self, built):
        assert built.run("src/money.rs").counts == (3, 0, 0)

    def test_the_commands_in_the_manual(self, built):
        assert passes(built, "cargo") == [7, 1, 2]

    def test_a_cargo_command_keeps_its_own_choice_of_tests(self, built):
        outcome = built.run("--", "cargo", "test", "-q", "--lib", "adds", "--", "--nocapture")
        assert (outcome.verdict, outcome.counts) == ((0, []), (2, 0, 0)), outcome


def test_a_change_outside_the_rust_files_is_built_too(project):
    make_crate(project, '#[test] fn reads() { assert!(include!("../answer.txt")); }')
    for answer, words, verdict in [
        ("true", [], (0, [])),
        ("false", [], (1, ["test-failed"])),
        ("not Rust", [], (1, ["build-failed"])),
        ("not Rust", ["-f", "reads"], (1, ["build-failed"])),
    ]:
        project.write("answer.txt", answer)
        assert project.run(*words).verdict == verdict


def test_a_binary_beside_a_library_can_be_filtered(project):
    make_crate(project, "")
    package = '[package]\nname = "app"\nversion = "0.1.0"\n[dependencies]\none = {path = ".."}'
    project.write("app/Cargo.toml", package)
    project.write("app/src/main.rs", "fn main() {} #[test] fn a() {} #[test] fn b() {}")
    project.configure("suites: {app: {runner: cargo, path: app}}")
    outcome = project.run("-f", "FullyQualifiedName=app/bin/app::b")
    assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 0)), outcome


class TestNextest(Scenarios):
    runner = "nextest"
    sample = "tests/projects/cargo"
    suite = {"args": ["--workspace", "--lib"], "case-timeout": "3s"}
    total = 4
    failing = "shop.money::adds"
    hit = ("Name=money::adds", 2)
    awkward_names = ["shop-util.money::adds"]
    edits = {"broken": {"src/till.rs": "this is not Rust"}}
    verdicts = {"hang": (1, ["test-failed"])}
    hang_timeout = "60s"

    def prepare(self, project):
        use_installed_toolchain(project)
        project.env["PATH"] += f":{REPOSITORY}/build/tools/bin"

    def test_zero_tests(self, project):
        self.prepare(project)
        make_crate(project, "#[test] #[ignore] fn later() {}")
        assert project.run("--", "cargo", "nextest", "run").verdict == (3, ["no-tests"])

    test_all_skipped = None  # Its report leaves out ignored tests, so that is the case above.

    def test_the_commands_in_the_manual(self, built):
        assert passes(built, "nextest") == [3]
