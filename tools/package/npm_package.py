"""The npm package. It holds every program, so installing it runs no script and fetches nothing."""

import json
from collections.abc import Iterator
from pathlib import Path

from archives import write_tar
from contents import MAKERS, SUMMARY, Contents


def write(contents: Contents) -> Iterator[Path]:
    manifest = contents.scratch / "package.json"
    fields = {
        "name": "proctor",
        "version": contents.version,
        "description": SUMMARY,
        "author": MAKERS,
        "license": "MIT",
        "bin": {"proctor": "proctor.cjs"},
    }
    manifest.write_text(json.dumps(fields, indent=2) + "\n")
    files = {
        "package.json": manifest,
        "proctor.cjs": Path(__file__).parent / "npm" / "proctor.cjs",
        f"linux-{contents.processor}/proctor": contents.program,
        "win32-x64/proctor.exe": contents.windows_program,
        **contents.papers,
    }
    yield write_tar(contents.scratch / f"proctor-{contents.version}.tgz", "package", files)
