"""Files whose lines end in a lone CR read like any others."""

import json

import pytest
from coverage_reports import gocover, lcov
from harness import REPOSITORY

TESTS = "# Why\ndef test_adds():\n    assert add(1) == 2\n\ndef test_nothing():\n    pass\n"
PRODUCT = "// Why\nint add(int a)\n{\n    return a + 1;\n}\n"
LONG = {f"src/file{number}.c": {1: 1, 2: 0} for number in range(3000)}
SAMPLES = {
    "list": ("test_a.py", TESTS),
    "lint": ("test_a.py", TESTS),
    "mutate --list": ("a.c", PRODUCT),
    "coverage": ("lcov.info", lcov(LONG)),
    "coverage -v": ("go.out", gocover({"a.go": {1: 1, 2: 0}})),
    "verify": ("a.tap", (REPOSITORY / "tests/reports/tap.tap").read_text()),
    "verify -v": ("go.jsonl", (REPOSITORY / "tests/reports/gotest.jsonl").read_text()),
}


def without_times_and_offsets(fields):
    varying = ("duration_s", "started_at", "start_byte", "end_byte")
    return {name: value for name, value in fields.items() if name not in varying}


@pytest.mark.parametrize("words", SAMPLES)
def test_the_result_is_that_of_the_clean_file(project, words):
    name, text = SAMPLES[words]
    with_cr = text.replace("\n", "\r")
    results = []
    for stored in (text.encode(), with_cr.encode(), with_cr.encode("utf-16")):
        (project.root / name).write_bytes(stored)
        shown = project.proctor("--json", *words.split(), name).stdout
        results.append(json.loads(shown, object_hook=without_times_and_offsets))
    assert results[0] == results[1] == results[2]


def test_a_cr_among_other_line_ends_belongs_to_its_line(project):
    (project.root / "a.tap").write_bytes(b"ok 1 - a\rnot ok 2\n1..1\n")
    outcome = project.proctor("--json", "verify", "a.tap")
    assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 0))


def test_a_change_to_such_a_file_counts_for_all_its_lines(repo):
    file = repo.root / "a.c"
    file.write_bytes(PRODUCT.replace("\n", "\r").encode())
    repo.sh("git add -A; git commit -qm add")
    file.write_bytes(file.read_bytes().replace(b"+ 1", b"+ 2"))
    listed = repo.proctor("--json", "mutate", "--list", "--base", "HEAD").json
    assert {mutant["line"] for mutant in listed["mutants"]} == {4}
