"""What proctor adds to Go and Cargo, and how it compares with CTest and Meson on their tests."""

from frame import Bench, Command, proctor

TRUE = "/bin/true"
OFF = "workspace: {mode: off}\n"


def imported(bench: Bench, count: int) -> None:
    folder = bench.folder("imported")
    tests = "".join(f"add_test(NAME t{i} COMMAND {TRUE})\n" for i in range(count))
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\nenable_testing()\n{tests}"
    )
    tests = "".join(f"test('t{i}', t)\n" for i in range(count))
    (folder / "meson.build").write_text(f"project('p')\nt = find_program('{TRUE}')\n{tests}")
    bench.run(Command(["cmake", "-B", "by-cmake", "-G", "Ninja"], folder))
    bench.run(Command(["meson", "setup", "by-meson"], folder))
    for words in (
        ["ctest", "--test-dir", "by-cmake", "-j2"],
        ["meson", "test", "-C", "by-meson", "--num-processes", "2"],
    ):
        ours, theirs = bench.time(
            proctor("run", "--", *words, cwd=folder, prints=f"{count:,} passed"),
            Command(words, folder),
            runs=3,
        )
        bench.faster(f"{count:,} trivial tests of {words[0]}", ours, words[0], theirs)


def overhead(bench: Bench, runner: str, files: dict[str, str], words: list[str]) -> None:
    folder = bench.folder(runner)
    files["proctor.yaml"] = f"{OFF}suites: {{unit: {{runner: {runner}}}}}\n"
    for name, text in files.items():
        (folder / name).write_text(text)
    ours, theirs = bench.time(
        proctor("run", cwd=folder, prints="1 passed"), Command(words, folder), runs=5
    )
    bench.within(f"a {runner} suite of 1 s", ours, " ".join(words[:2]), theirs, target=1.02)


def measure(bench: Bench) -> None:
    imported(bench, 1000)
    go_files = {
        "go.mod": "module example.com/m\ngo 1.19\n",
        "m_test.go": 'package m\nimport ("testing"; "time")\n'
        "func TestWaits(t *testing.T) { time.Sleep(time.Second) }\n",
    }
    overhead(bench, "go", go_files, ["go", "test", "-count=1", "./..."])
    rust_files = {
        "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\n[lib]\npath = "m.rs"\n',
        "m.rs": "#[test] fn waits() { std::thread::sleep(std::time::Duration::from_secs(1)) }\n",
    }
    overhead(bench, "cargo", rust_files, ["cargo", "test"])
