"""Types the manual's commands, as a reader would, in a scratch folder."""
import os
import re
import select
import shutil
import signal
import subprocess
import time
from pathlib import Path

from harness import PROGRAM, ROOT
from machine import MachineTest
from pages import is_shown
from served import PATIENCE
from stores import report

HERE = Path(__file__).resolve().parent
# The manual's own servers. A test's has a free port on loopback.
SERVER = re.compile(r"https?://(?:127\.0\.0\.1|head\.example):8080")
ELSEWHERE = re.compile(r"://|(?<![\w.$)}*-])(?:~|/(?!dev/null))[\w/]")
XID = ("{},000000+00:00 NVRM: Xid (PCI:0000:02:00): 79, pid=0, "
       "GPU has fallen off the bus.\n")


class TerminalTest(MachineTest):
    """Variables last from one command to the next, as in one shell."""

    def open_terminal(self, pocl=False):
        self.url = None
        self.places = {}
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        shutil.copytree(HERE / "fixtures", self.folder, dirs_exist_ok=True)
        now = time.time()
        for host in (7, 8):
            for folder in (".", "answers"):
                self.write(f"{folder}/gpu0{host}.xml", report(host, now))
        self.write("answers/dmesg",
                   XID.format(time.strftime("%FT%T", time.gmtime(now))))
        self.write("train.py", "")
        tools = self.folder / "bin"
        tools.mkdir()
        (tools / "gpukg").symlink_to(PROGRAM)
        (tools / "python").symlink_to("/usr/bin/python3")
        self.env = {"PATH": f"{tools}:{os.environ['PATH']}",
                    "HOME": str(self.folder), "FIXTURES": str(HERE / "fixtures"),
                    "ANSWERS": str(self.folder / "answers"),
                    "STAND_INS": str(HERE / "stand_ins.sh"),
                    **self.machine(None if pocl else "|" * 8, pocl=pocl)}

    def local(self, text):
        """Return a command with stand-ins for what is outside the folder."""
        if SERVER.search(text) and not self.url:
            self.start("gpukg serve --store served.db")
        rest = SERVER.sub("server", text)
        for place, stand_in in self.places.items():
            rest = rest.replace(place, "stand-in")
            text = text.replace(place, str(stand_in))
        self.assertNotRegex(rest, ELSEWHERE, "it leaves the scratch folder")
        return SERVER.sub(self.url or "", text)

    def start(self, text):
        """Start a command that goes on, and wait for its first line."""
        serving = text.startswith("gpukg serve")
        process = subprocess.Popen(
            ["bash", "-c", f"exec {text}{' --listen 127.0.0.1:0' * serving}"],
            cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.addCleanup(self.stop, process)
        self.assertTrue(select.select([process.stdout], [], [], PATIENCE)[0], text)
        line = process.stdout.readline()
        self.assertTrue(line, text)
        if serving:
            self.url = line.split()[-1]

    def stop(self, process):
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, 0, process.args)

    def type(self, text):
        """Run a command, and return its status and all that it printed."""
        script = ('. "$STAND_INS"; set -a -o pipefail\n'
                  f"trap 'env -0 > \"$HOME/.variables\"' EXIT\n{self.local(text)}")
        done = subprocess.run(
            ["bash", "-c", script], cwd=self.folder, env=self.env, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, timeout=PATIENCE)
        saved = (self.folder / ".variables").read_text().split("\0")[:-1]
        self.env = dict(item.split("=", 1) for item in saved)
        del self.env["SHLVL"]
        return done.returncode, done.stdout

    def follow(self, block):
        """Do what a block says, check the results, and return the output."""
        if block.file:
            self.write(block.file, block.text)
        if not block.is_shell or block.excuse:
            return ""
        return "".join(self.obey(block, command) for command in block.commands())

    def obey(self, block, command):
        if background := re.fullmatch(r"(.*) &(?: +#.*)?", command.text):
            self.start(self.local(background[1]))
            return ""
        status, output = self.type(command.text)
        said = f"{block.place}: {command.text}\ngave {status} and:\n{output}"
        if command.shown:
            self.assertTrue(is_shown(output, command.shown), said)
        else:
            stated = re.search(r"#.*\bexits (\d)", command.text)
            self.assertEqual(status, int(stated[1]) if stated else 0, said)
            if command.shown is not None:
                self.assertEqual(output, "", said)
        return output
