"""The archives that are only unpacked: Linux, Windows and the source."""

import tarfile
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from contents import REPOSITORY, Contents, output_of

GRAMMARS = Path("tools/grammars/node_modules")
# Not their bindings and prebuilt libraries.
GRAMMAR_PARTS = [
    *["installed.json", "tree-sitter/LICENSE", "tree-sitter/vendor/**/*"],
    *["tree-sitter-*/LICENSE", "tree-sitter-*/src/**/*.[ch]", "@*/*/LICENSE", "@*/*/src/**/*.[ch]"],
    *["tree-sitter-typescript/*/src/**/*.[ch]", "tree-sitter-typescript/common/*.h"],
]


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def write_tar(path: Path, top: str, files: Mapping[str, Path]) -> Path:
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, file in sorted(files.items()):
            archive.add(file, f"{top}/{name}", filter=without_owner)
    return path


def write_zip(path: Path, files: Mapping[str, Path | str]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, content in files.items():
            if isinstance(content, Path):
                archive.write(content, name)
            else:
                archive.writestr(name, content)
    return path


def source_files() -> dict[str, Path]:
    names = output_of("git", "-C", REPOSITORY, "ls-files", "-z").split("\0")[:-1]
    for pattern in GRAMMAR_PARTS:
        found = (REPOSITORY / GRAMMARS).glob(pattern)
        names += [str(file.relative_to(REPOSITORY)) for file in found if file.is_file()]
    return {name: REPOSITORY / name for name in names}


def write(contents: Contents) -> Iterator[Path]:
    name = f"proctor-{contents.version}"
    linux = f"{name}-linux-{contents.processor}"
    installed = {part.name: part for part in contents.tree.iterdir()}
    yield write_tar(contents.scratch / f"{linux}.tar.gz", linux, installed)
    windows = {"proctor.exe": contents.windows_program, **contents.papers}
    yield write_zip(contents.scratch / f"{name}-windows-x64.zip", windows)
    if (REPOSITORY / ".git").exists():
        yield write_tar(contents.scratch / f"{name}-source.tar.gz", name, source_files())
