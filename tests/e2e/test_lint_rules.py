"""What each rule of `lint` finds and accepts: the docs' examples, and the cases in tests/lint."""

import re

import pytest
from harness import REPOSITORY, Project

OPT_IN = "no-assertion, only-mock-assertions, own-class-mocked, only-mock-called"
RULES_PAGE = (REPOSITORY / "docs/reference/lint-rules.md").read_text()
CASES = sorted((REPOSITORY / "tests" / "lint").glob("*.cases"))

# For a fenced language: the file that an example goes in, and what stands before and after it.
FRAMES = {
    "python": ("test_example.py", "", ""),
    "js": ("example.test.js", "", ""),
    "csharp": ("Example.cs", "using NUnit.Framework;\npublic class Example {\n", "}"),
    "java": ("ExampleTest.java", "import org.junit.jupiter.api.Test;\nclass ExampleTest {\n", "}"),
    "go": ("example_test.go", 'package example\nimport "testing"\n', ""),
    "rust": ("tests/example.rs", "", ""),
    "dart": ("test/example_test.dart", "import 'package:test/test.dart';\nvoid main() {\n", "}"),
    "cpp": ("example_test.cc", "#include <gtest/gtest.h>\n", ""),
}
MANIFESTS = {
    "js": ("package.json", '{"devDependencies": {"jest": "29"}}'),
    "dart": ("pubspec.yaml", "name: example"),
    "rust": ("Cargo.toml", '[package]\nname = "example"\n'),
}


def examples():
    for section in RULES_PAGE.split("\n### ")[1:]:
        rule = section.partition("\n")[0]
        for kind, language, code in re.findall(
            r"\n(Bad|Good)\b.*:\n\n```(\w+)\n([^`]*)```", section
        ):
            yield rule, kind, language, code


def test_the_examples_in_the_docs_are_as_they_say(project):
    project.configure(f"lint: {{enable: [{OPT_IN}]}}")
    project.write("src/Prices.cs", "public class Prices { }")
    for rule, kind, language, code in examples():
        name, before, after = FRAMES[language]
        # A name that another example has would count as a use of it.
        unique = code.replace("Counts", f"Counts{kind}")
        frame = before.replace("Example ", f"Example_{kind}_{rule.replace('-', '_')} ")
        project.write(f"{kind}/{rule}/{name}", frame + unique + after)
        if language in MANIFESTS:
            project.write(f"{kind}/{rule}/{MANIFESTS[language][0]}", MANIFESTS[language][1])
    rules = [rule["code"] for rule in project.proctor("--json", "explain").json["lint_rules"]]

    found = project.proctor("--json", "lint").json
    listed = project.proctor("--json", "list").json["tests"]

    assert sorted((*f["file"].split("/")[:2], f["code"]) for f in found["findings"]) == sorted(
        ("Bad", rule, rule) for rule in rules
    )
    assert {test["file"].split("/")[1] for test in listed if test["file"].startswith("Good/")} == {
        *rules
    }
    assert found["problems"] == []


def test_the_docs_say_which_rules_are_opt_in(project):
    rules = project.proctor("--json", "explain").json["lint_rules"]
    for rule in rules:
        assert (f"### {rule['code']}\n\nOpt-in." in RULES_PAGE) == rule["opt_in"], rule


def write_cases(project, cases, encode):
    """`=== PATH` starts a file, and `<<CODE` ends each line at which a finding is expected."""
    expected = []
    for part in cases.read_text().split("=== ")[1:]:
        path, *lines = part.splitlines()
        kept = []
        for number, line in enumerate(lines, 1):
            code, _, rule = line.partition("  <<")
            kept.append(code + "\n")
            expected += [(path, number, rule)] if rule else []
        is_source = not path.endswith((".json", ".toml", ".mod", ".yaml"))
        project.write(path, "").write_bytes((encode if is_source else str.encode)("".join(kept)))
    return sorted(expected)


ENCODINGS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "wide": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize(
    ("cases", "encoding"),
    [(cases, "plain") for cases in CASES]
    + [(cases, "windows") for cases in CASES if cases.stem in ("csharp", "python", "c")]
    + [(cases, "wide") for cases in CASES if cases.stem == "csharp"],
    ids=lambda value: getattr(value, "stem", value),
)
def test_cases(tmp_path, cases, encoding):
    project = Project(tmp_path)
    project.configure(f"lint: {{enable: [{OPT_IN}], assertions: golden.match*}}")
    expected = write_cases(project, cases, ENCODINGS[encoding])

    found = project.proctor("--json", "lint").json

    places = [(finding["file"], finding["line"], finding["code"]) for finding in found["findings"]]
    assert set(places) == set(expected) and len(places) == len(expected)
    assert found["problems"] == []
