"""Daemons that stay in the foreground, as children that are ended by their ids."""
import contextlib
import socket
import subprocess
import sys
import time
from pathlib import Path

REAPER = (sys.executable, "-B", Path(__file__).with_name("reaper.py"))


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for one in sockets:
            one.bind(("127.0.0.1", 0))
        return [one.getsockname()[1] for one in sockets]


def end(daemon):
    daemon.terminate()
    try:
        daemon.wait(10)
    except subprocess.TimeoutExpired:
        daemon.kill()
        daemon.wait()


class Daemons(contextlib.ExitStack):
    """Programs that share `self.env` and `self.folder`."""

    def __init__(self):
        super().__init__()
        self.daemons = []

    def run(self, *command, **options):
        return subprocess.run(command, env=self.env, capture_output=True,
                              text=True, timeout=60, cwd=self.folder, **options)

    def spawn(self, *command):
        with open(self.folder / "log", "ab") as log:
            self.daemons.append(subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=log, stderr=log,
                stdin=subprocess.DEVNULL))
        self.callback(end, self.daemons[-1])

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            if any(daemon.poll() is not None for daemon in self.daemons):
                return False
            if condition():
                return True
            time.sleep(0.1)
        return False

    @classmethod
    @contextlib.contextmanager
    def running(cls, *arguments):
        """Yield daemons whose `start` has succeeded with these arguments."""
        # Another program may take a port between its choice and its use.
        for _ in range(3):
            with cls() as daemons:
                if daemons.start(*arguments):
                    yield daemons
                    return
                log = (daemons.folder / "log").read_text(errors="replace")
        raise ChildProcessError(f"{cls.__module__} does not start:\n{log[-2000:]}")
