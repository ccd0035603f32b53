"""A real Slurm of two nodes. It lives in namespaces of its own, where loopback is the only network,
and every process of it ends with them."""

import os
import subprocess
from pathlib import Path

from harness import PROCTOR, REPOSITORY, wait_until

UNPACKED = REPOSITORY / "build" / "unpacked" / "usr"
SETTINGS = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=daemon
SlurmdUser=daemon
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/controller.log
SlurmdLogFile={folder}/%n.log
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
NodeName=one NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 CPUs=1
NodeName=two NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 CPUs=1
PartitionName=main Nodes=ALL Default=YES State=UP
"""
START = """
hostname localhost
ip link set lo up
# With no address but 127.0.0.1, the C library resolves no name for Slurm.
ip address add 127.0.0.2/8 dev lo
mungekey --create --keyfile key
munged --force --key-file key --socket "$PWD/munge.socket" --pid-file "$PWD/munge.pid" \\
    --log-file "$PWD/munge.log" --seed-file "$PWD/munge.seed"
slurmctld-wlm
for node in one two; do slurmd-wlm -N $node -d "$(command -v slurmstepd-wlm)"; done
touch started
while :; do sleep 3600 & wait; done
"""


class Cluster:
    def __init__(self, folder):
        self.folder = Path(folder)
        (self.folder / "slurm.conf").write_text(SETTINGS.format(folder=folder))
        self.env = {
            "SLURM_CONF": str(self.folder / "slurm.conf"),
            "PATH": f"{UNPACKED}/bin:{UNPACKED}/sbin:{os.environ['PATH']}",
        }
        spaces = ["--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
        # Whoever runs the tests is `daemon` in there. As root, Slurm would insist on setgroups(),
        # which a user namespace refuses.
        user = ["--map-user=daemon", "--map-group=daemon", "--keep-caps"]
        self.holder = subprocess.Popen(
            ["unshare", *user, *spaces, "bash", "-ec", START],
            cwd=folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
        )
        self.enter = ["nsenter", f"--target={self.holder.pid}", "--net", "--uts"]
        self.enter += ["--user", "--preserve-credentials"]

    def wait_until_up(self):
        def has_started():
            assert self.holder.poll() is None, "Slurm did not start"
            return (self.folder / "started").exists()

        wait_until(has_started, "Slurm's daemons run")
        self.wait_until_idle()

    def wait_until_idle(self):
        wait_until(lambda: self.ask("sinfo", "-hNo", "%T") == ["idle"] * 2, "both nodes are idle")

    def ask(self, *argv):
        """The words that one of Slurm's programs prints."""
        return subprocess.check_output([*self.enter, *argv], env=self.env, text=True).split()

    def start(self, project, *words):
        """Starts proctor where it can reach the controller. `project.finish` waits for it."""
        return project.start(
            *self.enter[1:], PROCTOR, *words, executable=self.enter[0], env=self.env
        )

    def close(self):
        self.holder.kill()
        self.holder.wait()
