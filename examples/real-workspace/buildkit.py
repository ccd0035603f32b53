"""The tool under test. It changes the workspace that it stands in: buildkit.py version|publish"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def version() -> None:
    """Raises the version of every package, if master.yaml says so."""
    if "bump: minor" not in (ROOT / "master.yaml").read_text():
        return
    for file in sorted(ROOT.glob("packages/*/VERSION")):
        if not file.parent.name.startswith("zom_"):
            major, minor, _ = file.read_text().split(".")
            file.write_text(f"{major}.{int(minor) + 1}.0\n")
            file.with_name("CHANGES").write_text("A new minor version.\n")


def publish() -> None:
    """Commits everything."""
    git = ["git", "-C", str(ROOT), "-c", "user.name=buildkit", "-c", "user.email=kit@example.com"]
    subprocess.run([*git, "add", "."], check=True)
    subprocess.run([*git, "commit", "--quiet", "--allow-empty", "-m", "Publish"], check=True)


if __name__ == "__main__":
    {"version": version, "publish": publish}[sys.argv[1]]()
