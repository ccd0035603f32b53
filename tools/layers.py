"""Checks that each folder of src/ includes only what lies beneath it. Usage: layers.py SRC"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may include itself and those before it.
ORDER = [
    *["os"],
    *["base"],
    *["model", "tree", "journal"],
    *["results", "metrics", "artifacts"],
    *["source", "coverage", "workspace", "host", "store", "verdict"],
    *["runners", "report"],
    *["config", "witness", "plan", "engine"],
    *["changes", "shards", "drivers"],
    *["mutation"],
    *["cli"],
]

# Outside os/, every other system header counts as the operating system's.
PORTABLE_HEADER = re.compile(
    r"(assert|ctype|errno|float|inttypes|limits|locale|math|setjmp|signal|std[a-z]+|string|time"
    r"|glib|glib/gstdio|glib/gprintf|expat|json\w*|linkhash|yaml|sqlite3|xxhash|tree_sitter/api)\.h"
)
GLIB_HEADER = re.compile(r"glib|gio/|gmodule")
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')
PLATFORM_CONDITION = re.compile(
    r"\s*#\s*(?:if|ifdef|ifndef|elif)\b.*?\b(_WIN\d\d|WIN32|_MSC_VER|G_OS_\w+|G_PLATFORM_\w+"
    r"|_POSIX_\w+|__(?:linux|unix|APPLE|MACH|MINGW\d\d|CYGWIN|GLIBC|\w+BSD)(?:__)?)\b"
)
GENERATED_FOLDER = "embedded"


def fault_in_line(folder: str, line: str) -> str | None:
    if folder != "os" and (condition := PLATFORM_CONDITION.match(line)):
        return f"a condition on {condition[1]} belongs in os/"
    include = INCLUDE.match(line)
    if include is None:
        return None
    bracket, header = include.groups()
    if folder == "os" and GLIB_HEADER.match(header):
        return "os/ may not use GLib"
    if bracket == "<":
        if folder == "os" or PORTABLE_HEADER.fullmatch(header):
            return None
        return f"<{header}> belongs in os/"
    target = header.partition("/")[0]
    if target == GENERATED_FOLDER:
        return None
    if target not in ORDER or ".." in header:
        return f'"{header}" must be named by its path from src/'
    if ORDER.index(target) > ORDER.index(folder):
        return f"{folder}/ may not include {target}/, which lies above it"
    return None


def faults(source: Path) -> Iterator[str]:
    for file in sorted(source.rglob("*.[ch]")):
        folder = file.relative_to(source).parts[0]
        if folder not in ORDER:
            yield f"{file}: {folder} has no place in the order of layers"
            continue
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if fault := fault_in_line(folder, line):
                yield f"{file}:{number}: {fault}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or 0)
