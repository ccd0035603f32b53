"""Runs the scope's contract (tests/scope) natively, and its Windows build under Wine."""

import os
import shutil
import subprocess

from harness import PATIENCE_S, PROCTOR, REPOSITORY

WINDOWS_SOURCES = ["tests/scope/*.c", "src/os/*.c", "src/os/windows/*.c"]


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


def test_under_wine(tmp_path):
    program = tmp_path / "with space" / "test_scope.exe"
    program.parent.mkdir()
    sources = [source for pattern in WINDOWS_SOURCES for source in REPOSITORY.glob(pattern)]
    flags = ["-std=gnu11", "-Wall", "-Wextra", "-Werror", "-I", REPOSITORY / "src"]
    subprocess.run(
        ["x86_64-w64-mingw32-gcc", *flags, *sources, "-lntdll", "-o", program], check=True
    )
    prefix = tmp_path / "wine"
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
    }
    try:
        assert_contract_holds(["wine", program], tmp_path, env)
    finally:
        subprocess.run(["wineserver", "--kill"], env=env)
        subprocess.run(["wineserver", "--wait"], env=env, timeout=PATIENCE_S)
        shutil.rmtree(prefix, ignore_errors=True)
