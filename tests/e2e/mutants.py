"""What the tests of `proctor mutate` share."""

import json
import os
import sys
import textwrap


def contents(folder):
    """Every file's bytes, but for proctor's own and git's."""
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not {".proctor", ".git"} & set(path.relative_to(folder).parts)
    }


def statuses(outcome, file=None):
    assert outcome.stdout, outcome
    return [each["status"] for each in outcome.json["mutants"] if file in (None, each["file"])]


def by_function(outcome):
    """The mutants of a project from `plant`, which has one in each function."""
    assert outcome.stdout, outcome
    return {each["original"].removesuffix("()"): each for each in outcome.json["mutants"]}


def fates(outcome):
    return {name: mutant["status"] for name, mutant in by_function(outcome).items()}


PYTHON = json.dumps(os.path.realpath(sys.executable))


def plant(project, reactions, always="", settings=""):
    """A project with one mutant for each name. When a mutant is in place, the one test runs the
    code that `reactions` has for it."""
    functions = [f"def get_{name}():\n    return {name}()\n" for name in reactions]
    project.write("lib.py", "\n\n".join([" = ".join([*reactions, "int\n"]), *functions]))
    script = ["import os, sys, time, lib", textwrap.dedent(always)]
    for name, code in reactions.items():
        body = textwrap.indent(textwrap.dedent(code).strip() or "pass", "    ")
        script.append(f"if lib.get_{name}() is None:\n{body}")
    project.write("check.py", "\n".join(script) + "\n")
    project.configure(f"suites: {{unit: {{run: [{PYTHON}, -S, check.py]}}}}\n{settings}")


def mutate(project, *words, **options):
    return project.proctor("--json", "mutate", "lib.py", *words, **options)
