r"""A stand-in for WSL, after its source: the Linux proctor, with Wine for Windows.

In a private namespace the kernel hands each Windows program to stand_in.c, as it would to /init. A
server outside proctor's processes then starts it under Wine, with only the variables of WSLENV, and
kills that one process if its stand-in dies. Windows sees one folder as W:, and all else as
\\wsl.localhost\Test.
"""

import contextlib
import os
import shutil
import socket
import struct
import subprocess
import tempfile
import threading
from pathlib import Path

from harness import PROCTOR, Project, wait_until
from wine import BUILD

SHARE = r"\\wsl.localhost\Test"
WSLPATH = r"""#!/bin/bash
[ "$1" = -w ] && [ -e "$2" ] || exit 1
case $2 in
"$DRIVE") path='W:\' ;;
"$DRIVE"/*) path=W:${2#"$DRIVE"} ;;
*) path='\\wsl.localhost\Test'$2 ;;
esac
printf '%s\n' "${path//\//\\}"
"""
ENTER = 'mount -t binfmt_misc none "$1" && echo ":WSLInterop:M::MZ::$2:P" > "$1/register"'


def words_of(pid, name):
    return os.fsdecode(Path(f"/proc/{pid}/{name}").read_bytes()).split("\0")[:-1]


class Wsl:
    def __init__(self, scratch, wine):
        self.wine = wine
        self.drive, self.programs, self.agent, self.registry = folders = [
            scratch / name for name in ("drive", "programs", "agent", "registry")
        ]
        for folder in folders:
            folder.mkdir()
        self.stand_in = scratch / "init"
        source = Path(__file__).with_name("stand_in.c")
        subprocess.run(["cc", "-o", self.stand_in, source], check=True)
        (self.programs / "wslpath").write_text(WSLPATH.replace("$DRIVE", str(self.drive)))
        shutil.copy(BUILD / "actor.exe", self.programs)
        shutil.copy(BUILD / "actor.exe", self.programs / "host.exe")
        shutil.copy(wine.prefix / "drive_c/windows/system32/cmd.exe", self.programs)
        for program in self.programs.iterdir():
            program.chmod(0o755)
        (self.agent / "proctor.exe").symlink_to(BUILD / "proctor.exe")

        devices = wine.prefix / "dosdevices"
        (devices / "unc/wsl.localhost").mkdir(parents=True)
        self.links = {devices / "w:": self.drive, devices / "unc/wsl.localhost/test": Path("/")}
        for link, target in self.links.items():
            link.symlink_to(target)

        self.agent_replies = 0
        self.agent_process = None
        # A socket's path must be short.
        self.socket_folder = Path(tempfile.mkdtemp(prefix="wsl-"))
        self.listener = socket.create_server(
            str(self.socket_folder / "interop"), family=socket.AF_UNIX
        )
        threading.Thread(target=self.listen, daemon=True).start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        shutil.rmtree(self.socket_folder)
        for link in self.links:
            link.unlink()

    def spell(self, path):
        path = Path(path)
        if path.is_relative_to(self.drive):
            return "W:\\" + str(path.relative_to(self.drive)).replace("/", "\\")
        return SHARE + str(path).replace("/", "\\")

    def await_looks(self):
        """Until proctor has looked at Windows several times."""
        enough = self.agent_replies + 4
        wait_until(lambda: self.agent_replies >= enough, "proctor has looked")

    def environment(self, linux=None):
        env = {**self.wine.env, "WINEPATH": "Z:" + str(self.programs).replace("/", "\\")}
        for entry in filter(None, (linux or {}).get("WSLENV", "").split(":")):
            name, _, flags = entry.partition("/")
            if value := linux.get(name):
                env[name] = self.spell(value) if "p" in flags else value
        return env

    def listen(self):
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self.listener.accept()
                threading.Thread(target=self.serve, args=[connection], daemon=True).start()

    def serve(self, connection):
        """Like WSL 2, it reports the end only once nothing holds the program's output open."""
        with connection, contextlib.ExitStack() as stack, contextlib.suppress(OSError):
            _, streams, _, _ = socket.recv_fds(connection, 1, 3)
            for stream in streams:
                stack.callback(os.close, stream)
            peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            pid = struct.unpack("3i", peer)[0]
            _, program, _, *arguments = words_of(pid, "cmdline")
            process = subprocess.Popen(
                ["wine", program, *arguments],
                cwd=os.readlink(f"/proc/{pid}/cwd"),
                env=self.environment(dict(e.split("=", 1) for e in words_of(pid, "environ"))),
                stdin=streams[0],
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            stack.enter_context(process)
            threading.Thread(target=self.tie, args=[connection, process], daemon=True).start()
            is_agent = arguments == ["--serve-wsl"]
            if is_agent:
                self.agent_process = process
            while chunk := process.stdout.read1():
                os.write(streams[1], chunk)
                self.agent_replies += is_agent
            connection.send(bytes([process.wait() & 0xFF]))

    @staticmethod
    def tie(connection, process):
        with contextlib.suppress(OSError):
            connection.recv(1)
        process.kill()


class WslProject(Project):
    def __init__(self, scratch, wsl):
        super().__init__(scratch)
        self.wsl = wsl
        self.hides_wine = False
        self.path_without_agent = f"{wsl.programs}:{self.env['PATH']}"
        self.env.update(
            PATH=f"{wsl.agent}:{self.path_without_agent}",
            WSL_DISTRO_NAME="Test",
            WSL_INTEROP=str(wsl.socket_folder / "interop"),
        )

    def command(self, words):
        # Linux sees the processes of Wine, and not those of Windows. Hiding them costs the signals.
        hiding = ["--pid", "--kill-child", "--mount-proc"] if self.hides_wine else []
        script = ["sh", "-c", f'{ENTER} && shift 2 && exec "$@"', "sh"]
        inside = [self.wsl.registry, self.wsl.stand_in, PROCTOR, *map(str, words)]
        return ["unshare", "--map-root-user", "--mount", *hiding, *script, *inside]

    def start_foreign(self, *words):
        """A Windows program that has nothing to do with any run."""
        command = ["wine", self.wsl.programs / "host.exe", *words]
        return subprocess.Popen(command, cwd=self.root, env=self.wsl.environment())

    def await_file(self, name):
        wait_until((self.root / name).exists, f"there is {name}")

    def hosts(self):
        """The processes of host.exe that run in this project."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                is_host = (process / "comm").read_text() == "host.exe\n"
                if is_host and (process / "cwd").readlink() == self.root:
                    found.append(int(process.name))
        return found
