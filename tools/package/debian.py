"""The .deb."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from contents import MAKERS, SUMMARY, Contents, output_of


def write(contents: Contents) -> Iterator[Path]:
    root = contents.scratch / "debian"
    shutil.copytree(contents.tree, root / "usr")
    share = root / "usr" / "share"
    (share / "zsh/site-functions").rename(share / "zsh/vendor-completions")
    (share / "doc/proctor/LICENSE").rename(share / "doc/proctor/copyright")
    output_of("gzip", "-9n", share / "man/man1/proctor.1")

    architecture = output_of("dpkg", "--print-architecture").strip()
    fields = {
        "Package": "proctor",
        "Version": contents.version,
        "Architecture": architecture,
        "Maintainer": MAKERS,
        "Section": "devel",
        "Priority": "optional",
        "Installed-Size": output_of("du", "-sk", root).split()[0],
        "Depends": f"libc6 (>= {contents.glibc}), git",
        "Description": f"{SUMMARY}\n It replaces the scripts around a test runner.",
    }
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/control").write_text("".join(f"{k}: {v}\n" for k, v in fields.items()))
    output_of("chmod", "-R", "u=rwX,go=rX", root)
    package = contents.scratch / f"proctor_{contents.version}_{architecture}.deb"
    output_of("dpkg-deb", "--root-owner-group", "-Zgzip", "-z6", "--build", root, package)
    yield package
