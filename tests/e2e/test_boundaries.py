"""`forbid` and `allow`. Every connection goes to a server that the test itself has opened."""

import json
import os
import shutil
import socket
import sqlite3
import sys
import textwrap
from contextlib import closing

import pytest
from harness import NODE_MODULES, PROCTOR, REPOSITORY, is_alive

ALL = ["spawn", "network", "listen", "database"]
HEADER = "import contextlib, os, socket, sqlite3, subprocess, tempfile, threading\n"
CONNECT = "socket.create_connection(('127.0.0.1', int(os.environ['PORT'])))"
SERVE = "socket.create_server(('127.0.0.1', 0))"
TOUCH = "subprocess.run(['touch', 'touched'])"
FORK = "os.wait() if os.fork() else os._exit(0)"


@pytest.fixture
def server(project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        project.env["PORT"] = str(listener.getsockname()[1])
        yield listener


def configure(project, **keys):
    project.configure(json.dumps({"suites": {"it": {"forbid": ALL, **keys}}}))


def play(project, code, *words, **keys):
    """Runs a program that swallows every error."""
    body = textwrap.indent(code, "    ")
    project.write("it.py", f"{HEADER}with contextlib.suppress(Exception):\n{body}\n")
    configure(project, **{"run": [sys.executable, "it.py"], **keys})
    return project.run(*words)


def crossings(outcome):
    assert outcome.code == 1, outcome
    return [each["message"] for each in outcome.json["findings"] if each["code"] == "boundary"]


@pytest.mark.parametrize(
    ("code", "boundary", "deed"),
    [
        (TOUCH, "spawn", "start touch"),
        ("os.system('true')", "spawn", "start sh"),
        ("os.posix_spawnp('true', ['true'], {})", "spawn", "start true"),
        (FORK, "spawn", "fork a child process"),
        (CONNECT, "network", "connect to 127.0.0.1:{PORT}"),
        (
            f"threading.Thread(target=lambda: {CONNECT}).start()",
            "network",
            "connect to 127.0.0.1:{PORT}",
        ),
        (SERVE, "listen", "listen on a port of 127.0.0.1"),
        ("sqlite3.connect('new.db')", "database", "open the SQLite file new.db"),
        (
            "sqlite3.connect('odd').execute('create table t(a)')",
            "database",
            "open the SQLite file odd",
        ),
        ("sqlite3.connect('file:old?mode=ro', uri=True)", "database", "open the SQLite file old"),
    ],
)
def test_a_swallowed_error_fails_and_the_hint_mends_it(project, server, code, boundary, deed):
    with closing(sqlite3.connect(project.root / "old")) as old:
        old.execute("create table t(a)")
    outcome = play(project, code)
    deed = deed.format(**project.env)
    assert crossings(outcome) == [f"a test tried to {deed}, and `{boundary}` is forbidden"]
    assert not (project.root / "touched").exists()
    assert not (project.root / "new.db").exists()
    with pytest.raises(BlockingIOError):
        server.accept()

    pattern = outcome.finding("boundary")["hint"].split('"')[1]
    assert play(project, code, allow={boundary: [pattern]}).verdict == (0, [])
    others = [each for each in ALL if each != boundary]
    assert play(project, code, forbid=others).verdict == (0, [])


def test_ordinary_work_crosses_nothing(project):
    code = """
        import asyncio, dbm.dumb, fcntl, platform, shutil
        asyncio.run(asyncio.to_thread(platform.platform))
        sqlite3.connect(':memory:').execute('create table t(a)')
        with tempfile.NamedTemporaryFile(suffix='.db') as file, open('notes.db', 'w+') as notes:
            fcntl.lockf(notes, fcntl.LOCK_EX | fcntl.LOCK_NB)
        socket.socket().bind(('127.0.0.1', 0))
        socket.socketpair()[0].close()
        socket.create_server('own.sock', family=socket.AF_UNIX)
        open('done', 'w').close()
    """
    assert play(project, textwrap.dedent(code)).verdict == (0, [])
    assert (project.root / "done").exists()


@pytest.mark.parametrize("call", ["sendto(b'x', ADDRESS)", "sendmsg([b'x'], [], 0, ADDRESS)"])
def test_a_datagram_is_network(project, call):
    with socket.socket(type=socket.SOCK_DGRAM) as own:
        own.bind(("127.0.0.1", 0))
        call = call.replace("ADDRESS", repr(own.getsockname()))
        (message,) = crossings(play(project, f"socket.socket(type=socket.SOCK_DGRAM).{call}"))
        assert f"127.0.0.1:{own.getsockname()[1]}" in message


def test_a_database_server_is_known_by_its_port_or_socket(project):
    address = (f"127.77.{os.getpid() >> 8 & 255}.{os.getpid() % 250 + 1}", 26257)
    with socket.create_server(address):
        code = f"socket.create_connection({address})"
        (message,) = crossings(play(project, code, allow={"network": ["localhost"]}))
        assert "the port of CockroachDB, and `database`" in message
        assert play(project, code, allow={"database": 26257}).verdict == (0, [])
    with socket.create_server(str(project.root / ".s.PGSQL.5432"), family=socket.AF_UNIX):
        code = "socket.socket(socket.AF_UNIX).connect('.s.PGSQL.5432')"
        assert "the socket of PostgreSQL" in crossings(play(project, code))[0]


@pytest.mark.parametrize(
    ("allow", "status"),
    [
        ("localhost", 0),
        ("127.*:$PORT", 0),
        ("$PORT", 0),
        ("network", 0),
        ("localhost:1", 1),
        ("10.*", 1),
        ("listen", 1),
        ("$NOT_SET", 3),
    ],
)
def test_forms_of_allow(project, server, allow, status):
    assert play(project, CONNECT, allow=[allow]).code == status


def test_an_allowed_program_may_start_others_but_keeps_the_other_boundaries(project, server):
    code = "subprocess.run(['bash', '-c', 'touch touched; : >/dev/tcp/127.0.0.1/$PORT'])"
    (message,) = crossings(play(project, code, allow=["bash"]))
    assert "`network`" in message
    assert (project.root / "touched").exists()


def test_a_suite_adds_to_what_its_lane_forbids(project):
    project.write("it.py", f"{HEADER}with contextlib.suppress(OSError): {TOUCH}\n{SERVE}")
    suite = {"lane": "fast", "run": [sys.executable, "it.py"], "forbid": "listen"}
    project.configure(
        json.dumps({"lanes": {"fast": {"forbid": ["spawn"]}}, "suites": {"it": suite}})
    )
    assert len(crossings(project.run())) == 2


def test_only_the_boundaries_of_this_system_hold(project):
    forbid = {"linux": ["listen"], "windows": ["spawn"], "macos": "spawn"}
    (crossing,) = crossings(play(project, f"{TOUCH}\n{SERVE}", forbid=forbid))
    assert "`listen`" in crossing
    assert (project.root / "touched").exists()


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ({"forbid": ["netwrk"]}, "network"),
        ({"forbid": {"linx": ["spawn"]}}, "did you mean 'linux'"),
        ({"forbid": {"windows": ["netwrk"]}}, "did you mean 'network'"),
        ({"allow": {"spwan": ["git"]}}, "spawn"),
        ({"allow": {"network": ["example.com"]}}, "not an address in numbers"),
    ],
)
def test_a_bad_key_is_refused(project, keys, text):
    configure(project, run="true", **keys)
    outcome = project.proctor("run")
    assert outcome.code == 2 and text in outcome.stderr, outcome


def test_a_retry_excuses_nothing(project):
    project.write("it.sh", '#!/bin/bash\n[ "$PROCTOR_ATTEMPT" = 2 ] || touch x\n', executable=True)
    configure(project, run="./it.sh", retries=1)
    assert "start touch" in crossings(project.run())[0]


def test_the_shell_the_build_setup_and_teardown_are_outside(project):
    project.write("chore", "#!/bin/bash\ntouch a; touch b\n", executable=True)
    run = 'x=$(echo 1 | cat); env timeout 60 true && test "$x" = 1'
    suite = {"run": run, "setup": "./chore", "teardown": "./chore", "forbid": ALL}
    project.configure(json.dumps({"build": {"run": "./chore"}, "suites": {"it": suite}}))
    assert project.run().verdict == (0, [])


def test_proctor_inside_proctor_is_unmeasured(project):
    project.write("inner/proctor.yaml", "suites: {it: {run: touch ran, forbid: [listen]}}")
    configure(project, run=f"{PROCTOR} -C inner --json run >inner.json || true", forbid="listen")
    assert project.run().verdict == (0, [])
    inner = json.loads((project.root / "inner.json").read_text())
    assert (inner["exit_code"], [each["code"] for each in inner["findings"]]) == (3, ["unmeasured"])
    assert (project.root / "inner/ran").exists()


def test_a_build_server_does_not_outlive_the_watch(project):
    shutil.copy(shutil.which("sleep"), project.root / "VBCSCompiler")
    started = "until grep -q VBCS /proc/$!/comm; do sleep 0.01; done"
    configure(project, run=f"./VBCSCompiler 600 & echo $! >pid; {started}")
    assert project.run().verdict == (0, [])
    assert not is_alive(int((project.root / "pid").read_text()))


PYTESTS = f"""{HEADER}
def test_before(): pass
def test_culprit():
    with contextlib.suppress(OSError):
        if 'CROSS' in os.environ: {TOUCH}
def test_after(): pass
"""


@pytest.mark.parametrize("args", [[], ["-n", "2", "--cov=."]])
def test_pytest_behind_a_wrapper(project, args):
    project.write("test_it.py", PYTESTS)
    wrapper = f'#!/bin/bash\nhere=$(dirname "$0")\n{sys.executable} "$@"\n'
    project.write("python", wrapper, executable=True)
    configure(project, runner="pytest", args=args, program=["./python", "-m", "pytest"])
    assert project.run().verdict == (0, [])
    (message,) = crossings(project.run(env={"CROSS": "1"}))
    assert "test_it.py::test_culprit tried to start touch" in message


def test_only_the_server_of_a_pytest_plugin_is_let_through(project, server):
    tests = f"def test_serves(): {SERVE}\ndef test_connects(): {CONNECT}\n"
    project.write("test_it.py", HEADER + tests)
    configure(project, run=f"{sys.executable} -m pytest -n 1")
    assert crossings(project.run()) == [
        "a test tried to listen on a port of 127.0.0.1, and `listen` is forbidden",
        f"a test tried to connect to 127.0.0.1:{project.env['PORT']}, and `network` is forbidden",
    ]


def test_a_shim_in_a_plain_command(project):
    shim = f'#!/usr/bin/env bash\nhere=$(dirname "$0")\nexec {sys.executable} "$@"\n'
    project.write("shims/python", shim, executable=True)
    assert play(project, "pass", run="shims/python it.py").verdict == (0, [])
    assert "start touch" in crossings(play(project, TOUCH, run="shims/python it.py"))[0]


JS_CROSSES = "try { require('node:child_process').execFileSync('touch', ['x']) } catch {}"
JS_HEADERS = {"vitest": "", "node": "const { it } = require('node:test');"}


@pytest.mark.parametrize(
    ("runner", "keys"),
    [
        (
            "jest",
            {"args": ["--maxWorkers=2", "--no-cache"], "program": ["npx", "--offline", "jest"]},
        ),
        ("vitest", {"args": ["--globals"]}),
        ("mocha", {"args": ["--parallel", "--jobs=2"]}),
        ("node", {}),
    ],
)
def test_javascript_workers(project, runner, keys):
    (project.root / "node_modules").symlink_to(NODE_MODULES)
    project.env.update(TMPDIR=str(project.home), npm_config_update_notifier="false")
    project.write("package.json", "{}")
    for name, body in {"a": "", "b": JS_CROSSES}.items():
        case = (
            f"it('{name}', {'{timeout: 60000}, ' if runner == 'vitest' else ''}() => {{ {body} }});"
        )
        project.write(f"test/{name}.test.js", JS_HEADERS.get(runner, "") + case)
    configure(project, runner=runner, **keys)
    (message,) = crossings(project.run())
    assert "tried to start touch" in message


def test_the_compiler_under_go_test(project):
    project.env.update(GOCACHE=str(REPOSITORY / "build/go-cache"), GOPROXY="off")
    project.write("go.mod", "module example.com/it\ngo 1.19\n")
    body = 'func TestIt(t *testing.T) { _ = exec.Command("touch", "x").Run() }'
    project.write("it_test.go", f'package it\nimport ("os/exec"; "testing")\n{body}\n')
    configure(project, runner="go")
    assert crossings(project.run()) == ["a test tried to start touch, and `spawn` is forbidden"]


def test_cargo_and_its_doc_tests(project):
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
    project.write("Cargo.toml", '[package]\nname = "it"\nversion = "0.1.0"\nedition = "2021"\n')
    doc_test = '//! ```\n//! let _ = std::process::Command::new("touch").status();\n//! ```\n'
    project.write("src/lib.rs", doc_test + "#[test]\nfn passes() {}\n")
    configure(project, runner="cargo")
    assert crossings(project.run()) == ["a test tried to start touch, and `spawn` is forbidden"]


def test_files_are_seen_in_a_private_workspace(repo):
    repo.write("it.py", HEADER + "[sqlite3.connect(name) for name in ('ok.db', 'other.db')]")
    suite = {"run": [sys.executable, "it.py"], "forbid": ALL, "allow": ["./ok.db"]}
    repo.configure(json.dumps({"workspace": {"mode": "isolate"}, "suites": {"it": suite}}))
    (message,) = crossings(repo.run())
    assert "open the SQLite file other.db" in message


def test_a_runner_that_cannot_be_told_from_its_tests_is_unmeasured(project):
    project.write("test/it.bats", '@test "it" { true; }\n')
    configure(project, runner="bats", path="test")
    assert project.run().verdict == (3, ["unmeasured"])
    configure(project, runner="bats", path="test", allow=["spawn"])
    assert project.run().verdict == (0, [])
