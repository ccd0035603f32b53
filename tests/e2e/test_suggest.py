"""`history --suggest`."""

CONFIGURATION = """
lanes:
  fast:
    jobs: 2
suites:
  unit:
    lane: fast
    each: "*.tap"
    run: cat "$PROCTOR_PATH"
    results: {from: stdout}
  "big: one":
    lane: fast
    run: dd if=/dev/zero of=/dev/null bs="${SIZE:-100M}" count=1
"""


def write_tests(project, name, *endings):
    lines = [f"ok {n} - t{n}{ending}\n" for n, ending in enumerate(endings, 1)]
    project.write(f"{name}.tap", f"1..{len(endings)}\n{''.join(lines)}")


def paste(suggested):
    """Puts each block of the text under the line of the file that has the same name."""
    text, block = CONFIGURATION, None
    for line in reversed(suggested.splitlines(keepends=True)):
        if line.startswith("    "):
            block = line + (block or "")
        elif line.startswith("  "):
            assert line in text
            text, block = text.replace(line, line + block), None
    return text


def test_the_pasted_text_passes_and_then_guards(project):
    project.configure(CONFIGURATION)
    assert "Nothing to suggest" in project.proctor("history", "--suggest").stdout
    write_tests(project, "a", "", "", " # SKIP")
    write_tests(project, "null", "", "")
    assert project.run().code == 0
    # One that was skipped before is left out of the floor, and a new one is in it.
    write_tests(project, "a", "", "", "", "")
    assert project.run().code == 0
    project.write("a.tap", "1..1\nnot ok 1\n")
    assert project.run().code == 1

    answer = project.proctor("--json", "history", "--suggest").json
    assert answer["lanes"] == [{"name": "fast", "min_tests": 6}]
    assert {suite["name"]: suite.get("min_tests") for suite in answer["suites"]} == {
        "unit/a": 3,
        "unit/null": 2,
        "big: one": None,
    }
    project.configure(paste(project.proctor("history", "--suggest").stdout))
    write_tests(project, "a", "", "", " # SKIP", "")
    assert project.run().verdict == (0, [])
    assert project.run(env={"SIZE": "200M"}).verdict == (1, ["memory-limit"])
    write_tests(project, "a", "", "", " # SKIP", " # SKIP")
    assert project.run().verdict == (3, ["too-few-tests"])
