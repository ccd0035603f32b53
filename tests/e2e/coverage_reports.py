"""Small coverage reports. A file is {line: hits} or {line: (hits, [hits of each branch])}."""

from xml.sax.saxutils import quoteattr


def spelt_out(marks):
    return [(n, *(mark if isinstance(mark, tuple) else (mark, []))) for n, mark in marks.items()]


def lcov(files):
    text = ""
    for name, marks in files.items():
        text += f"SF:{name}\n"
        for number, hits, ways in spelt_out(marks):
            text += f"DA:{number},{hits}\n"
            text += "".join(f"BRDA:{number},0,{way},{n}\n" for way, n in enumerate(ways))
        text += "end_of_record\n"
    return text


def cobertura(files, sources=()):
    text = f"<coverage><sources>{''.join(f'<source>{s}</source>' for s in sources)}</sources>"
    text += "<packages><package><classes>"
    for name, marks in files.items():
        text += f"<class filename={quoteattr(name)}><lines>"
        for number, hits, ways in spelt_out(marks):
            count = f' condition-coverage="0% ({sum(map(bool, ways))}/{len(ways)})"' * bool(ways)
            text += f'<line number="{number}" hits="{hits}"{count}/>'
        text += "</lines></class>"
    return text + "</classes></package></packages></coverage>"


def jacoco(files, group=None):
    text = ""
    for name, marks in files.items():
        package, _, file = name.rpartition("/")
        lines = "".join(f'<line nr="{n}" ci="{hits}" mi="1"/>' for n, hits, _ in spelt_out(marks))
        text += (
            f'<package name="{package}"><sourcefile name="{file}">{lines}</sourcefile></package>'
        )
    return (
        f'<report><group name="{group}">{text}</group></report>'
        if group
        else f"<report>{text}</report>"
    )


def gocover(files):
    return "mode: count\n" + "".join(
        f"{name}:{n}.1,{n}.9 1 {hits}\n"
        for name, marks in files.items()
        for n, hits in marks.items()
    )


def merge(project, reports, *options, **more):
    """Writes {path: text}, and gives the outcome of `proctor coverage --json` on them."""
    for path, text in reports.items():
        project.write(path, text)
    return project.proctor("coverage", "--json", *reports, *options, **more)


def covered(outcome):
    """{path: "covered/total"} of lines."""
    assert outcome.code == 0, outcome
    return {f["path"]: "{covered}/{total}".format(**f["lines"]) for f in outcome.json["by_file"]}
