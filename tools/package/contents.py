"""What every package is made from."""

import platform
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import notices

REPOSITORY = Path(__file__).resolve().parents[2]
SUMMARY = "Runs test suites in any language, and gives a verdict that can be trusted"
MAKERS = "The proctor authors"


@dataclass(frozen=True)
class Contents:
    version: str
    processor: str  # As npm and .NET name it.
    glibc: str  # The oldest that the Linux program runs on.
    tree: Path  # What `cmake --install` gives, with the notices.
    windows_program: Path
    scratch: Path

    @property
    def program(self) -> Path:
        return self.tree / "bin" / "proctor"

    @property
    def papers(self) -> dict[str, Path]:
        """The files that go wherever a program goes."""
        folder = self.tree / "share" / "doc" / "proctor"
        return {name: folder / name for name in ("LICENSE", "NOTICES", "README.md")}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def oldest_glibc(program: Path) -> str:
    headers = output_of("objdump", "-p", program)
    shared = re.findall(r"NEEDED +(\S+)", headers)
    if others := [name for name in shared if not re.match(r"lib[cm]\.so|ld-linux", name)]:
        raise SystemExit(
            f"error: {program.name} needs {', '.join(others)}, so it is not self-contained\n"
            " next: build it with -DPROCTOR_STATIC=ON"
        )
    return f"2.{max(map(int, re.findall(r'GLIBC_2[.]([0-9]+)', headers)))}"


def gather(build: Path, windows_program: Path, scratch: Path) -> Contents:
    tree = scratch / "tree"
    output_of("cmake", "--install", build, "--prefix", tree, "--strip")
    stripped = scratch / "proctor.exe"
    output_of("x86_64-w64-mingw32-strip", "-o", stripped, windows_program)
    program = tree / "bin" / "proctor"
    contents = Contents(
        version=output_of(program, "--version").split()[1],
        processor={"x86_64": "x64", "aarch64": "arm64"}[platform.machine()],
        glibc=oldest_glibc(program),
        tree=tree,
        windows_program=stripped,
        scratch=scratch,
    )
    contents.papers["NOTICES"].write_text(notices.text(REPOSITORY), encoding="utf-8")
    return contents
