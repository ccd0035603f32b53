"""Loading and detection, through `check`. No peer does this job, so each is set beside a tenth."""

from frame import Bench, Command, proctor


def declared(bench: Bench, count: int) -> Command:
    folder = bench.folder(f"declared-{count}")
    lines = [f"  t{i}: {{run: [/bin/true, '{i}'], timeout: 90s}}\n" for i in range(count)]
    (folder / "proctor.yaml").write_text("suites:\n" + "".join(lines))
    return proctor("check", cwd=folder, prints=f"{count} suites")


def matched(bench: Bench, count: int) -> Command:
    folder = bench.folder(f"matched-{count}")
    for i in range(count):
        (folder / f"t{i}.sh").touch()
    (folder / "proctor.yaml").write_text("suites: {t: {each: '*.sh', run: [sh, $PROCTOR_PATH]}}")
    return proctor("check", cwd=folder, prints=f"{count} suites")


def detected(bench: Bench, count: int) -> Command:
    """A repository with one Python project for every 500 files."""
    folder = bench.folder(f"detected-{count}")
    for i in range(count):
        file = folder / f"p{i // 500}" / f"m{i // 10}" / f"f{i}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    for i in range(count // 500):
        (folder / f"p{i}" / "pytest.ini").touch()
    bench.run(Command(["git", "init"], cwd=folder))
    bench.run(Command(["git", "add", "."], cwd=folder))
    return proctor("check", cwd=folder, prints=f"{count // 500} suites")


def measure(bench: Bench) -> None:
    for make, count, things in [
        (declared, 2000, "suites"),
        (matched, 2000, "matches of each"),
        (detected, 5000, "files, detected"),
    ]:
        usual, large = bench.time(make(bench, count), make(bench, 10 * count), runs=5)
        bench.within(f"check, {10 * count:,} {things}", large, f"{count:,}", usual, target=12)
