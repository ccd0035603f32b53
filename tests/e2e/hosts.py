"""Several projects on one machine, with suites that stay until a test lets them go."""

import json
import os
import signal

from harness import PROCTOR, Project, wait_until

HOLD = 'touch "$GATES/$NAME.in"; until [ -e "$GATES/$NAME.go" ]; do sleep 0.02; done'
SIGN = 'echo "$NAME" >> "$GATES/order"'


class Machine:
    """Its projects share one lock folder, as worktrees do."""

    def __init__(self, scratch):
        self.scratch = scratch
        self.gates = scratch / "gates"
        self.gates.mkdir()
        self.locks = scratch / "state" / "locks"
        self.started = []
        self.observer = self.project("observer")

    def project(self, name, **suites):
        (self.scratch / name).mkdir()
        project = Project(self.scratch / name)
        project.env.update(
            PROCTOR_HOME=str(self.locks.parent), GATES=str(self.gates), NAME=name, SELF=str(PROCTOR)
        )
        project.configure(json.dumps({"defaults": {"timeout": "2m"}, "suites": suites}))
        return project

    def start(self, name, *words, run=SIGN, **keys):
        """Starts a run of one suite, and returns a function that waits for its outcome."""
        project = self.project(name, it={"run": run, **keys})
        process = project.start("--json", "run", *words)
        self.started.append(process)
        return lambda: project.finish(process)

    def hold(self, name, **keys):
        finish = self.start(name, run=HOLD, **keys)
        self.wait_inside(name)
        return finish

    def queue(self, name, *words, **keys):
        finish = self.start(name, *words, **keys)
        wait_until(lambda: self.ticket(name, "waiting"), f"{name} waits")
        return finish

    def ticket(self, name, state):
        status = self.observer.proctor("--json", "status").json
        for ticket in status["locks"] + status["machine"]:
            if ticket["root"].endswith(f"/{name}/project") and ticket["state"] == state:
                return ticket
        return None

    def wait_inside(self, name):
        wait_until((self.gates / f"{name}.in").exists, f"{name} is inside")

    def let_go(self, name):
        (self.gates / f"{name}.go").touch()

    def order(self):
        order = self.gates / "order"
        return order.read_text().split() if order.exists() else []

    def clean_up(self):
        for entered in self.gates.glob("*.in"):
            self.let_go(entered.stem)
        for process in self.started:
            process.kill()
            process.wait()


def kill(pid):
    os.kill(pid, signal.SIGKILL)
