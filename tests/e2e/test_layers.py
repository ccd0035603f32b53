"""The check on the order of layers."""

import subprocess
import sys

import pytest
from harness import REPOSITORY


def check(source):
    command = [sys.executable, REPOSITORY / "tools" / "layers.py", source]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    ("path", "line", "fault"),
    [
        ("base/a.c", '#include "cli/command.h"', "base/ may not include cli/"),
        ("model/a.h", '#include "tree/find.h"', "model/ may not include tree/"),
        ("base/a.c", '#include "../cli/command.h"', "must be named by its path"),
        ("os/posix/a.c", "#include <glib.h>", "os/ may not use GLib"),
        ("os/a.c", '#include "base/diag.h"', "os/ may not include base/"),
        ("engine/a.c", "#include <unistd.h>", "<unistd.h> belongs in os/"),
        ("engine/a.c", "#  if defined(__linux__)", "__linux__ belongs in os/"),
        ("cli/a.c", "#ifdef G_OS_WIN32", "G_OS_WIN32 belongs in os/"),
        ("misc/a.c", "", "misc has no place"),
    ],
)
def test_names_a_fault(project, path, line, fault):
    project.write(path, line)
    code, output = check(project.root)
    assert code == 1
    assert path in output
    assert fault in output


def test_accepts_the_right_order(project):
    project.write("tree/a.c", '#include "model/report.h"\n#include <glib.h>\n#include <stdio.h>')
    project.write("os/posix/a.c", "#ifdef __APPLE__\n#include <unistd.h>\n#endif")
    assert check(project.root) == (0, "")
