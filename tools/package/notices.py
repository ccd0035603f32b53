"""The licences of all that is linked into the programs."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

# The Windows program is built from the sources of the same packages.
DEBIAN_PACKAGES = [
    *["libglib2.0-dev", "libpcre2-dev", "libexpat1-dev", "libjson-c-dev", "libyaml-dev"],
    *["libsqlite3-dev", "zlib1g-dev", "libxxhash-dev", "libseccomp-dev", "mingw-w64-common"],
]
PREFACE = """\
proctor is under the MIT licence: see LICENSE. These programs also contain the libraries below.

GLib and libseccomp are under the GNU LGPL, version 2.1, and are linked statically. You may change
them and link proctor again: proctor's source archive builds against whichever copies pkg-config
finds. The libraries are Debian's, in the versions given, and `apt-get source` gives their source.
"""


def debian_notices() -> Iterator[tuple[str, str]]:
    cited: set[str] = set()
    for package in DEBIAN_PACKAGES:
        query = ["dpkg-query", "-W", "-f", "${source:Package} ${source:Version}", package]
        notice = Path("/usr/share/doc", package, "copyright").read_text(encoding="utf-8")
        cited.update(re.findall(r"/usr/share/common-licenses/([\w.-]*\w)", notice))
        yield subprocess.check_output(query, text=True), notice
    for name in sorted(cited):
        licence = Path("/usr/share/common-licenses", name)
        if licence.exists():
            yield str(licence), licence.read_text(encoding="utf-8")


def grammar_notices(packages: Path) -> Iterator[tuple[str, str]]:
    for pattern in ("tree-sitter*/LICENSE", "@*/*/LICENSE", "tree-sitter/vendor/**/LICENSE"):
        for licence in sorted(packages.glob(pattern)):
            yield str(licence.parent.relative_to(packages)), licence.read_text(encoding="utf-8")


def text(repository: Path) -> str:
    notices = [*debian_notices(), *grammar_notices(repository / "tools/grammars/node_modules")]
    rule = "=" * 80
    return PREFACE + "".join(f"\n{rule}\n{name}\n{rule}\n{notice}" for name, notice in notices)
