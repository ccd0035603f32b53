"""What can be shown of the macOS layer without macOS."""

import ctypes
import re
import subprocess

import pytest
from harness import REPOSITORY

pytestmark = pytest.mark.heavy

OS = REPOSITORY / "src" / "os"
WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wno-missing-field-initializers", "-Werror"]
COMMON = ["-std=gnu11", f"-I{OS.parent}", *WARNINGS]
MACH_O_64 = bytes.fromhex("cffaedfe")
VISITOR = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p)


def sources(*folders):
    return [file for folder in folders for file in sorted((OS / folder).glob("*.c"))]


def test_every_function_of_the_layer_compiles_and_links(tmp_path):
    headers = sorted(OS.glob("*.h"))
    declared = {
        name
        for header in headers
        for name in re.findall(r"^\w[^(\n]*\b(os_\w+)\(", header.read_text(), re.MULTILINE)
    }
    assert len(declared) > 50
    main = tmp_path / "main.c"
    main.write_text(
        "".join(f'#include "os/{header.name}"\n' for header in headers)
        + f"void *volatile all[] = {{{', '.join(sorted(declared))}}};\n"
        + "int main(void) { return all[0] == 0; }\n"
    )
    program = tmp_path / "program"
    compiler = ["zig", "cc", "-target", "aarch64-macos.13.0", "-O0", "-fno-sanitize=undefined"]
    files = sources(".", "posix", "darwin", "absent")
    cache = [f"ZIG_{kind}_CACHE_DIR={tmp_path}/cache" for kind in ("GLOBAL", "LOCAL")]
    subprocess.run(["env", *cache, *compiler, *COMMON, main, *files, "-o", program], check=True)
    assert program.read_bytes().startswith(MACH_O_64)


def test_its_notifier_hears_saves_and_removals(tmp_path):
    """That one file needs nothing of macOS, so it can run here."""
    library = tmp_path / "notify.so"
    files = ["darwin/notify.c", "posix/disk.c", "posix/file.c", "linux/system.c"]
    compiler = ["gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", *COMMON]
    subprocess.run([*compiler, *(OS / file for file in files), "-o", library], check=True)
    layer = ctypes.CDLL(str(library))
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / "old").write_text("")
    notifier = ctypes.c_void_p()
    assert layer.os_notifier_open(ctypes.byref(notifier)) == 0
    assert layer.os_notifier_add(notifier, bytes(folder)) == 0

    def heard(timeout_ms=-1):
        paths = []
        visitor = VISITOR(lambda path, _: paths.append(path))
        layer.os_notifier_wait(notifier, timeout_ms, visitor, None)
        return paths

    assert heard(250) == []
    (folder / "old").write_text("saved")
    assert heard() == [bytes(folder / "old")]
    (folder / "old").unlink()
    assert heard() == [None]
    layer.os_notifier_wake(notifier)
    assert heard() == []
    layer.os_notifier_close(notifier)
