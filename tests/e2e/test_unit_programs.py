"""Runs each GLib test program, for the pass that does without proctor."""

import os
import subprocess

import pytest
from harness import PATIENCE_S, PROCTOR, REPOSITORY

SOURCES = sorted(REPOSITORY.glob("tests/unit/test_*.c"))


def environment(source, scratch):
    env = dict(os.environ)
    if "G_TEST_OPTION_ISOLATE_DIRS" in source.read_text():
        # GLib leaks those folders' names on purpose; only the slow unwinder sees who did it.
        (scratch / "leaks").write_text("leak:g_set_user_dirs\n")
        env["LSAN_OPTIONS"] = f"suppressions={scratch}/leaks:print_suppressions=0"
        env["ASAN_OPTIONS"] += ":fast_unwind_on_malloc=0"
    return env


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_program(source, tmp_path):
    done = subprocess.run(
        [PROCTOR.parent / "unit" / source.stem, "--tap"],
        env=environment(source, tmp_path),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=PATIENCE_S,
    )
    lines = done.stdout.splitlines()
    assert done.returncode == 0, "\n".join([*lines[-20:], done.stderr])
    passed = sum(line.startswith("ok ") for line in lines)
    assert passed > 0
    assert f"1..{passed}" in lines
