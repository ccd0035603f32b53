"""No process outlives its suite, and none but proctor's own is ever signalled."""

import fcntl
import json
import os
import pty
import select
import shutil
import signal
import subprocess
import tempfile
import termios
import time
from pathlib import Path

import pytest
from harness import PROCTOR, Project, is_alive, kill_together, wait_until

# Leaves one of each kind that is hard to end, and writes `pids` when all are there. One that
# ignores SIGTERM costs the whole grace, so tests that are about something else ask for `polite`.
BROOD = """
    #!/bin/bash
    sleep 300 & plain=$!
    daemon=$(setsid sleep 300 >/dev/null 2>&1 & echo $!)
    sleep 300 & stopped=$!
    until [ "$(cat /proc/$stopped/comm)" = sleep ]; do :; done
    kill -STOP $stopped
    [ "$1" = polite ] || trap '' TERM HUP INT
    sleep 300 & deaf=$!
    echo $$ $plain $daemon $stopped $deaf > pids.new
    mv pids.new pids
    [ "$1" = leave ] || wait $deaf
"""


def stat_fields(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def parent_of(pid):
    return int(stat_fields(pid)[1])


def is_stopped(pid):
    return stat_fields(pid)[0] == "T"


def one_suite(project, run, **keys):
    project.configure(json.dumps({"suites": {"one": {"run": run, **keys}}}))


def brood_suite(project, *arguments, **keys):
    project.write("brood", BROOD, executable=True)
    one_suite(project, ["./brood", *arguments], **keys)


def read_pids(project, name="pids"):
    file = project.root / name
    wait_until(lambda: file.exists() and file.read_text().endswith("\n"), f"{name} is written")
    return [int(word) for word in file.read_text().split()]


def supervisors(leader):
    slot = parent_of(leader)
    keeper = parent_of(slot)
    assert Path(f"/proc/{slot}/comm").read_text() == "proctor-slot\n"
    assert Path(f"/proc/{keeper}/comm").read_text() == "proctor-keeper\n"
    return {"slot": slot, "keeper": keeper, "front": parent_of(keeper)}


def survivors(pids):
    return [pid for pid in pids if is_alive(pid)]


def latest_summary(project):
    return project.proctor("--json", "show").json


class Terminal:
    """An interactive shell on a terminal of its own."""

    def __init__(self, project):
        self.master, self.device = pty.openpty()
        self.screen = ""
        self.shell = subprocess.Popen(
            ["setsid", "--ctty", "bash", "--norc", "--noediting", "-i"],
            cwd=project.root,
            env={**project.env, "PS1": "prompt> ", "P": str(PROCTOR)},
            stdin=self.device,
            stdout=self.device,
            stderr=self.device,
        )
        self.expect("prompt> ")

    def type(self, text):
        os.write(self.master, text.encode())

    def expect(self, text):
        """Waits for the text, and forgets the screen up to its end."""
        deadline = time.monotonic() + 60
        while text not in self.screen:
            assert time.monotonic() < deadline, f"no {text!r} in {self.screen!r}"
            if select.select([self.master], [], [], 0.1)[0]:
                self.screen += os.read(self.master, 4096).decode(errors="replace")
        self.screen = self.screen.partition(text)[2]

    def expect_status(self, status):
        self.expect("prompt> ")
        self.type("echo status=$?.\n")
        self.expect(f"status={status}.")

    def close(self):
        if self.shell.returncode is None:
            os.close(self.master)
            os.close(self.device)
            self.shell.wait(60)


@pytest.fixture
def terminal(project):
    terminal = Terminal(project)
    yield terminal
    terminal.close()


def test_leftovers_are_ended_and_named(project):
    brood_suite(project, "leave")
    outcome = project.run()
    assert outcome.verdict == (0, ["orphans"])
    pids = read_pids(project)
    assert not survivors(pids)
    for pid in pids[1:]:
        assert f"sleep (pid {pid})" in outcome.finding("orphans")["message"]


def test_a_child_that_is_about_to_finish_is_no_orphan(project):
    one_suite(project, "echo hello > >(cat > copy); sleep 300 & kill $!")
    assert project.run().verdict == (0, [])
    assert (project.root / "copy").read_text() == "hello\n"


def test_a_leftover_is_not_blamed_on_the_next_suite(project):
    project.configure("""
        suites:
          first: {run: setsid sleep 300 &}
          second: {run: sleep 0.3, needs: [first]}
    """)
    assert project.run("-j1").finding("orphans")["suite"] == "first"


def test_a_timeout_ends_everything(project):
    brood_suite(project, "polite", timeout="1500ms")
    assert project.run().verdict == (1, ["timeout"])
    assert not survivors(read_pids(project))


def test_a_timeout_asks_before_it_kills(project):
    one_suite(project, "trap 'touch asked; exit' TERM; sleep 300 & wait", timeout="1s")
    assert project.run().verdict == (1, ["timeout"])
    assert (project.root / "asked").exists()


def test_processes_that_keep_forking_are_ended(project):
    # Each link of a chain is gone before /proc can be read. All hold the lock while they live.
    project.write(
        "swarm.py",
        """
        import fcntl, os, signal, time
        lock = open("alive", "w")
        fcntl.flock(lock, fcntl.LOCK_SH)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        until = time.monotonic() + 60
        if os.fork() == 0:
            os.setsid()
            while time.monotonic() < until and os.fork() == 0:
                pass
            os._exit(0)
        for _ in range(6):
            os.fork()
        time.sleep(60)
        """,
    )
    one_suite(project, ["python3", "swarm.py"], timeout="1s")
    assert project.run().verdict == (1, ["timeout"])
    assert subprocess.call(["flock", "--nonblock", project.root / "alive", "true"]) == 0


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_everything_before_proctor_exits(project, name):
    number = signal.Signals[name]
    brood_suite(project, "deaf" if name == "SIGTERM" else "polite")
    process = project.start(
        "--json", "run", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    )
    pids = read_pids(project)
    pids += supervisors(pids[0]).values()
    process.send_signal(number)
    process.wait(60)
    assert not survivors(pids)
    outcome = project.finish(process)
    assert (outcome.code, outcome.json["verdict"]) == (128 + number, "interrupted")


@pytest.mark.parametrize(
    "victims", ["front", "keeper", "slot", "front keeper", "keeper slot", "front slot"]
)
def test_nothing_survives_the_killing_of_supervisors(project, victims):
    brood_suite(project)
    process = project.start("run")
    pids = read_pids(project)
    chain = supervisors(pids[0])
    kill_together([chain[victim] for victim in victims.split()])
    assert process.wait(60) != 0
    if "front" in victims:
        wait_until(lambda: not survivors([*pids, *chain.values()]), "all have ended")
    assert not survivors([*pids, *chain.values()])
    project.finish(process)
    if victims == "front":
        assert latest_summary(project)["verdict"] == "interrupted"


def test_a_killed_keepers_locks_last_until_its_suites_have_ended(project):
    brood_suite(project)
    process = project.start("run", "--bundle", "bundle")
    pids = read_pids(project)
    with (project.root / "bundle/.live").open("r+") as lock:
        os.kill(supervisors(pids[0])["keeper"], signal.SIGKILL)
        fcntl.lockf(lock, fcntl.LOCK_EX)
        assert not survivors(pids)
    assert project.finish(process).code == 3


def test_a_killed_slot_takes_only_its_own_suite_with_it(project):
    project.configure("""
        suites:
          victim:
            run: until [ -e started ]; do sleep 0.01; done; sleep 300 & echo $! >pids; kill -9 $PPID
          neighbour:
            run: |
              touch started
              until [ -s pids ]; do sleep 0.01; done
              while kill -0 "$(cat pids)"; do sleep 0.01; done
          later: {run: "true"}
    """)
    outcome = project.run("-j2")
    assert outcome.verdict == (3, ["incomplete-results"])
    verdicts = [outcome.suite(name)["verdict"] for name in ("victim", "neighbour", "later")]
    assert verdicts == ["untrusted", "passed", "passed"]


def test_a_test_that_signals_its_group_or_stops_its_parent_harms_only_itself(project):
    project.configure("""
        suites:
          group: {run: kill -9 0}
          parent: {run: kill -STOP $PPID; sleep 300, timeout: 300ms}
          later: {run: "true"}
    """)
    outcome = project.run("-j1")
    assert outcome.verdict == (1, ["crashed", "timeout"])
    assert outcome.suite("later")["verdict"] == "passed"


@pytest.mark.parametrize("victim", [None, "keeper"])
def test_bystanders_are_left_alone(project, victim):
    """Even those in proctor's group, those that it inherited, and their orphans."""
    brood_suite(project, "polite")
    script = """
        sleep 300 >/dev/null 2>&1 & echo $! > inherited
        (until [ -e pids ]; do sleep 0.01; done; sleep 300 & echo $! > orphan) >/dev/null 2>&1 &
        exec "$0" run
    """
    process = subprocess.Popen(["bash", "-c", script, PROCTOR], cwd=project.root, env=project.env)
    pids = read_pids(project)
    bystanders = read_pids(project, "inherited") + read_pids(project, "orphan")
    if victim:
        os.kill(supervisors(pids[0])[victim], signal.SIGKILL)
    else:
        process.terminate()
    assert process.wait(60) == (3 if victim else 128 + signal.SIGTERM)
    assert not survivors(pids)
    assert survivors(bystanders) == bystanders
    for pid in bystanders:
        os.kill(pid, signal.SIGKILL)


def test_what_setup_starts_lives_until_teardown(project):
    is_up = 'sleep 0.4; kill -0 "$(cat pids)"'
    one_suite(project, is_up, setup="setsid sleep 300 & echo $! > pids", teardown=is_up)
    assert project.run().verdict == (0, [])
    assert not survivors(read_pids(project))


@pytest.mark.parametrize("ending", ["true", "kill -9 $PPID"])
def test_a_build_server_lives_on_and_is_not_blamed(project, ending):
    shutil.copy("/bin/sleep", project.root / "sccache")
    project.configure(f"""
        suites:
          build:
            run: |
              setsid ./sccache 300 & echo $! > pids
              until [ "$(cat /proc/$!/comm)" = sccache ]; do :; done
              {ending}
          later: {{run: "true"}}
    """)
    # This also waits until nothing holds proctor's output.
    outcome = project.run("-j1")
    (server,) = read_pids(project)
    assert is_alive(server)
    held = [os.readlink(link) for link in Path(f"/proc/{server}/fd").iterdir()]
    os.kill(server, signal.SIGKILL)
    assert "orphans" not in outcome.codes
    assert outcome.suite("later")["verdict"] == "passed"
    assert len(held) == 3


def test_a_command_starts_from_a_clean_state(project):
    def spoil():
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    project.configure("""
        defaults: {timeout: 60s}
        suites:
          signals: {run: [cp, /proc/self/status, status]}
          descriptors: {run: [sh, -c, "exec ls /proc/self/fd > descriptors"]}
          input: {run: cat > input}
    """)
    reader, writer = os.pipe()
    os.write(writer, b"typed")
    outcome = project.run(stdin=reader, pass_fds=[writer], preexec_fn=spoil)
    os.close(reader)
    os.close(writer)
    assert outcome.verdict == (0, [])
    status = dict(line.split(":", 1) for line in (project.root / "status").read_text().splitlines())
    assert int(status["SigIgn"], 16) == int(status["SigBlk"], 16) == 0
    assert (project.root / "descriptors").read_text().split() == ["0", "1", "2", "3"]
    assert (project.root / "input").read_text() == ""


def test_an_empty_program_does_not_pass(project):
    project.write("truncated", "", executable=True)
    one_suite(project, ["./truncated"])
    assert project.run().verdict == (3, ["not-started"])


def test_proctor_inside_proctor_is_ended_with_its_suites(project):
    brood_suite(project, "polite")
    outer = project.write("outer.yaml", json.dumps({"suites": {"o": {"run": f"{PROCTOR} run"}}}))
    process = project.start("--config", outer, "run")
    pids = read_pids(project)
    pids += supervisors(pids[0]).values()
    process.terminate()
    assert project.finish(process).code == 143
    assert not survivors(pids)


def test_slots_start_after_the_program_was_replaced(project):
    program = shutil.copy(PROCTOR, project.scratch / "proctor")
    project.configure(f"""
        suites:
          replace: {{run: "rm {program}; cp /bin/false {program}"}}
          a: {{run: "touch a; until [ -e b ]; do sleep 0.01; done", needs: [replace]}}
          b: {{run: "touch b; until [ -e a ]; do sleep 0.01; done", needs: [replace]}}
    """)
    assert project.run("-j2", executable=program).verdict == (0, [])


def test_an_ordinary_user_needs_no_privilege():
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(scratch)
        brood_suite(project, "leave")
        program = shutil.copy(PROCTOR, scratch)
        subprocess.run(["chmod", "-R", "a+rwX", scratch], check=True)
        nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
        # A sanitizer's report goes to standard error, as this user may not write the shared one.
        env = {"ASAN_OPTIONS": "", "UBSAN_OPTIONS": ""}
        assert project.run(executable=program, env=env, **nobody).verdict == (0, ["orphans"])
        assert not survivors(read_pids(project))


def test_tests_get_no_terminal(project, terminal):
    one_suite(project, "if [ -t 0 ] || [ -t 1 ] || [ -t 2 ] || (: </dev/tty); then exit 1; fi")
    terminal.type("$P run\n")
    terminal.expect_status(0)


def test_ctrl_c(project, terminal):
    brood_suite(project, "polite")
    terminal.type("$P run\n")
    pids = read_pids(project)
    terminal.type("\x03")
    terminal.expect_status(130)
    assert not survivors(pids)


def test_a_closed_terminal_interrupts(project, terminal):
    brood_suite(project, "polite")
    terminal.type("env --default-signal=HUP $P run\n")
    pids = read_pids(project)
    pids += supervisors(pids[0]).values()
    terminal.close()
    wait_until(lambda: not survivors(pids), "all have ended")
    assert latest_summary(project)["verdict"] == "interrupted"


def test_a_closed_terminal_does_not_interrupt_under_nohup(project, terminal):
    one_suite(project, "echo $$ > pids; until [ -e closed ]; do sleep 0.01; done; sleep 0.2")
    terminal.type("nohup $P run\n")
    front = supervisors(read_pids(project)[0])["front"]
    terminal.close()
    project.write("closed", "")
    wait_until(lambda: not is_alive(front), "the run is over")
    assert latest_summary(project)["verdict"] == "passed"


def test_ctrl_z_stops_suites_and_their_clocks(project, terminal):
    run = "setsid sleep 300 & echo $$ $! > pids; read -r < go; kill $!"
    one_suite(project, run, timeout="3s")
    os.mkfifo(project.root / "go")
    terminal.type("$P run\n")
    pids = read_pids(project)
    terminal.type("\x1a")
    terminal.expect("Stopped")
    terminal.expect("prompt> ")
    wait_until(lambda: all(map(is_stopped, pids)), "the suite is stopped")
    time.sleep(3.2)  # Past its timeout.
    terminal.type("fg\n")
    wait_until(lambda: not any(map(is_stopped, pids)), "the suite goes on")
    (project.root / "go").write_text("\n")
    terminal.expect_status(0)


def test_a_suspended_run_can_be_killed(project, terminal):
    brood_suite(project, "polite", teardown="touch torn-down")
    terminal.type("$P run\n")
    pids = read_pids(project)
    chain = supervisors(pids[0])
    terminal.type("\x1a")
    wait_until(lambda: all(map(is_stopped, pids)), "the suite is stopped")
    os.kill(chain["front"], signal.SIGKILL)
    wait_until(lambda: not survivors([*pids, *chain.values()]), "all have ended")
    assert (project.root / "torn-down").exists()


def test_attach_gives_the_terminal_and_ctrl_c_to_the_command(project, terminal):
    project.write(
        "debugger.py",
        """
        import signal, time
        print("you said", input("(debugger) "), "and", open("/dev/tty").readline().strip())
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        print("running")
        signal.sigwait([signal.SIGINT])
        time.sleep(0.3)
        print("paused")
        """,
    )
    one_suite(project, ["python3", "debugger.py"], timeout="100ms", setup="! (: </dev/tty)")
    terminal.type("$P run --attach\n")
    terminal.expect("(debugger) ")
    terminal.type("step\nnext\n")
    terminal.expect("you said step and next")
    terminal.expect("running")
    terminal.type("\x03")
    terminal.expect("paused")
    terminal.expect_status(0)


def test_attach_takes_the_terminal_back_from_a_killed_debugger(project, terminal):
    one_suite(project, ["bash", "--norc", "-i", "-c", "stty raw -echo; kill -9 $$$$"])
    terminal.type("sh -c '$P run --attach; echo over=$?; read line; echo got=$line'\n")
    terminal.expect("over=1")
    assert termios.tcgetattr(terminal.device)[3] & termios.ECHO
    terminal.type("more\n")
    terminal.expect("got=more")
