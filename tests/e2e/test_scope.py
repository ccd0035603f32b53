"""Runs the scope's contract (tests/scope)."""

import subprocess

from harness import PATIENCE_S, PROCTOR


def assert_contract_holds(command, scratch, env=None):
    folder = scratch / "folder"
    folder.mkdir()
    # A file, as Wine's own services would keep a pipe open.
    with (scratch / "tap").open("w") as tap:
        done = subprocess.run(
            command, cwd=folder, env=env, stdout=tap, stderr=tap, timeout=PATIENCE_S
        )
    text = (scratch / "tap").read_text(errors="replace")
    passed = sum(line.startswith("ok ") for line in text.splitlines())
    assert done.returncode == 0, text
    assert passed > 0
    assert f"1..{passed}" in text.splitlines(), text


def test_natively(tmp_path):
    assert_contract_holds([PROCTOR.parent / "scope" / "test_scope"], tmp_path)
