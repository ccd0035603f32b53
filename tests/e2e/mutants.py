"""What the tests of `proctor mutate` share."""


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
