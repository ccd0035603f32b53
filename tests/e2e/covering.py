"""Reads the coverage that a run left, and holds it to the marks in a project's source.

A line that ends in the comment "hit" must have been reached, and one that ends in "miss" must be
known and not reached.
"""

import re


def hits_in(file):
    """{path: {line: hits}} from an LCOV file."""
    files = {}
    for record in file.read_text().splitlines():
        kind, _, rest = record.partition(":")
        if kind == "SF":
            lines = files.setdefault(rest, {})
        elif kind == "DA":
            number, count = rest.split(",")[:2]
            lines[int(number)] = int(count)
    return files


def hits_of(outcome):
    return hits_in(outcome.bundle / "coverage/lcov.info")


def reached(outcome, path):
    """The known lines of a file by their text, and whether each was reached."""
    texts = (outcome.project.root / path).read_text().splitlines()
    return {texts[line - 1].strip(): count > 0 for line, count in hits_of(outcome)[path].items()}


def check_marks(outcome, *paths, codes=()):
    """The run passed, and its coverage is of these files alone, as they are marked."""
    assert outcome.verdict == (0, list(codes)), outcome
    assert sorted(hits_of(outcome)) == sorted(paths)
    for path in paths:
        texts = (outcome.project.root / path).read_text().splitlines()
        marked = [text.strip() for text in texts if re.search(r"(//|#) (hit|miss)$", text)]
        assert marked
        found = reached(outcome, path)
        assert {text: found.get(text) for text in marked} == {
            text: text.endswith("hit") for text in marked
        }


def check_unmeasured(outcome, *words):
    """Its tests passed, and the finding has these words in its cause or its next step."""
    assert outcome.verdict == (3, ["unmeasured"]), outcome
    assert outcome.counts[0] > 0
    finding = outcome.finding("unmeasured")
    for word in words:
        assert word in f"{finding['message']} {finding['hint']}", finding


def files_of(project):
    """The project's files and their contents, apart from proctor's own and the tools' caches."""
    return {
        str(file.relative_to(project.root)): file.read_bytes()
        for file in project.root.rglob("*")
        if file.is_file() and not {".proctor", "__pycache__", ".pytest_cache"} & set(file.parts)
    }
