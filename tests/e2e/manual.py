"""The commands that the pages show, and a way to type them.

A command is a line of an `sh` block, a span of code that starts proctor, or a step of a CI recipe.
It must exit with 0, or as a comment such as `# exit 3` on its line says. It is run in the project
of test_manual.py, unless PLACES sends it to the test that has the tools for it, or NOT_RUN has it.
"""

import re
import shlex
import signal
import subprocess
from dataclasses import dataclass

from harness import PROCTOR, REPOSITORY

PAGES = sorted(
    str(page.relative_to(REPOSITORY))
    for pattern in ("*.md", "docs/**/*.md", "examples/*/README.md")
    for page in REPOSITORY.glob(pattern)
)
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

# In both tables a pattern is searched for in "PAGE: COMMAND", and the first that is found decides.
NOT_RUN = {
    r": make (demo|test)$": "it installs packages and builds; clean_root.sh and CI type it",
    r"sudo |tool install|npm install": "it installs; tests/packages does so in a scratch root",
    r"macos\.md: ": "it needs macOS",
    r"windows\.md: (pacman|npm|cmake)": "it needs Windows",
    r": systemd-run ": "it needs a login session of systemd",
    r": xvfb-run ": "only a real Unity editor needs a display",
    r" --attach -- gdb ": "it waits for a person; test_processes.py attaches a stand-in",
}
PLACES = {
    r"generate bash": "bash",
    r"generate zsh": "zsh",
    r"generate fish": "fish",
    r"generate powershell": "powershell",
    r"--on slurm": "slurm",
    r"-- dotnet test": "dotnet",
    r"-- mvn ": "maven",
    r"-- meson ": "meson",
    r"-- build/tests": "gtest",
    r"-- cargo nextest": "nextest",
    r"runners/go\.md: |: go test": "go",
    r"runners/java\.md: ": "gradle",
    r"runners/rust\.md: ": "cargo",
    r"runners/bats\.md: ": "bats",
    r"runners/dart\.md: ": "dart",
    r"runners/javascript\.md: ": "jest",
    r"runners/python\.md: ": "pytest",
    r"runners/c-and-cpp\.md: |migrating\.md: (?!proctor verify)": "cmake",
    r"start\.md: ": "tour",
    r"examples/service/|runners/dotnet\.md: ": "service",
    r"examples/hosted-addin/": "hosted-addin",
    r"examples/unity-library/": "unity-library",
    r"examples/real-workspace/": "real-workspace",
}
# What a reader has done before, where the page does not show it.
PRELUDES = {
    "proctor run --failed": "TESTS_FAIL=1 proctor run # exit 1",
    "proctor init": "rm proctor.yaml",
}


@dataclass(frozen=True)
class Command:
    page: str
    text: str
    status: int = 0

    def look_up(self, table):
        found = (each for key, each in table.items() if re.search(key, f"{self.page}: {self.text}"))
        return next(found, None)

    @property
    def place(self):
        return None if self.look_up(NOT_RUN) else self.look_up(PLACES) or "shop"


def text_of(page):
    return (REPOSITORY / page).read_text()


def blocks(page):
    """The language and the text of each block of code."""
    return BLOCK.findall(text_of(page))


def spans(page):
    prose = BLOCK.sub("", text_of(page))
    return [" ".join(span.split()).replace(r"\|", "|") for span in re.findall("`([^`]+)`", prose)]


def commands_in(page, script):
    for line in script.replace("\\\n", " ").splitlines():
        text, _, comment = f" {line}".partition(" #")
        status = re.match(r" exit (\d+)", comment)
        if text.strip():
            yield Command(page, text.strip(), int(status[1]) if status else 0)


def listed(page):
    """The commands of the `sh` blocks. Each may rest on those before it."""
    scripts = [text for language, text in blocks(page) if language == "sh"]
    return list(commands_in(page, "".join(scripts)))


def mentioned(page):
    """The commands that stand alone: in a sentence, a table, a CI recipe or a transcript."""
    found = [span for span in spans(page) if re.search(r"(^|\(|-run )proctor [a-z-]+", span)]
    found += [span for span in spans(page) if re.search("sudo .|tool install|npm install", span)]
    for language, text in blocks(page):
        if language in ("yaml", ""):
            found += re.findall(
                r"(?:\brun: |script: |# |^\$ )(proctor [a-z].*)", text, re.MULTILINE
            )
            found += [f"proctor {words}" for words in re.findall(r"arguments: (.*)", text)]
    return [Command(page, text) for text in found]


def shown(place):
    """The commands for one of PLACES, each once. Pages with more of them come first."""
    pages = [[each for each in listed(page) if each.place == place] for page in PAGES]
    commands = [each for page in sorted(pages, key=len, reverse=True) for each in page]
    commands += [each for page in PAGES for each in mentioned(page) if each.place == place]
    first = {}
    for command in commands:
        first.setdefault(command.text, command)
    assert first, f"no page has a command for {place}"
    return list(first.values())


class Shell:
    """Keeps its folder and its variables from one command to the next."""

    def __init__(self, project, prefix=()):
        self.project = project
        self.prefix = prefix
        self.env = {**project.env, "PWD": str(project.root)}
        self.env["PATH"] = f"{PROCTOR.parent}:{self.env['PATH']}"

    def start(self, script):
        return subprocess.Popen(
            [*self.prefix, "bash", "-o", "pipefail", "-ac", script],
            cwd=self.env["PWD"],
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def watch(self, text):
        """Ends a command that would go on for ever, once it has given a pass."""
        process = self.start(f"exec {text}")
        tally = next((line for line in process.stdout if re.match("[A-Z]{6,} ", line)), "")
        process.send_signal(signal.SIGINT)
        outcome = self.project.finish(process)
        assert tally.startswith("PASSED"), f"{text}\n{tally}{outcome}"
        return outcome

    def type(self, command):
        if " --watch" in command.text:
            return self.watch(command.text)
        if command.text in PRELUDES and command.place != "tour":
            self.type(*commands_in(command.page, PRELUDES[command.text]))
        saved = self.project.scratch / "variables"
        script = f"trap {shlex.quote(f'env -0 > {shlex.quote(str(saved))}')} EXIT\n{command.text}"
        outcome = self.project.finish(self.start(script))
        assert outcome.code == command.status, f"{command.page}: {command.text}\n{outcome}"
        self.env = dict(each.split("=", 1) for each in saved.read_text().split("\0") if each)
        return outcome


def follow(project, place, prefix=()):
    """Types the commands for a place. Gives each one's outcome, and of a run as under --json."""
    shell = Shell(project, prefix)
    outcomes = {}
    for command in shown(place):
        outcomes[command.text] = shell.type(command)
        if re.search(r"proctor (run|merge|wait)\b(?!.*--detach)", command.text):
            outcomes[command.text] = project.proctor("--json", "show")
            assert outcomes[command.text].json["exit_code"] == command.status
            outcomes[command.text].code = command.status
    return outcomes


def passes(project, place, prefix=()):
    """How many tests each run among the commands for a place has passed, in their order."""
    outcomes = follow(project, place, prefix)
    return [outcome.counts[0] for text, outcome in outcomes.items() if "proctor run" in text]
