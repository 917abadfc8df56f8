"""Runs the gpukg program for the command-line tests.

CTest names the program in GPUKG. By hand:

    cd tests/cli && GPUKG=../../build/gpukg /usr/bin/python3 -m unittest test_check
"""
import contextlib
import json
import os
import pty
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
PROGRAM = Path(os.environ.get("GPUKG", ROOT / "build" / "gpukg")).resolve()
FAKES = PROGRAM.parent / "fakes"
EXITS = {"feasible": 0, "infeasible": 1, "unknown": 3, "busy": 4, "marginal": 5}

PREFIXES = """\
@prefix gpu: <https://w3id.org/gpukg/gpu#> .
@prefix gkg: <https://w3id.org/gpukg/engine#> .
@prefix rule: <https://w3id.org/gpukg/rule#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix ex: <urn:example:> .
"""

needs_shared = unittest.skipUnless(SHARED.is_dir(), f"{SHARED} is absent")


def environment(folder, more=None):
    """Ours, with the default store in `folder`, and no other store or server."""
    inherited = {name: value for name, value in os.environ.items()
                 if name not in ("GPUKG_STORE", "GPUKG_SERVER")}
    return {**inherited, "XDG_STATE_HOME": f"{folder}/state", **(more or {})}


class CliTest(unittest.TestCase):
    """Each test runs gpukg in a fresh folder, `self.folder`."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="gpukg-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def write(self, name, content):
        """Write text or bytes to a file, and return its name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        path.write_bytes(content.encode() if is_text else content)
        return name

    def swap(self, name, content):
        """Write a file in one step, so that no reader finds half of it."""
        (self.folder / self.write(f"{name}.new", content)).replace(self.folder / name)

    def turtle(self, name, statements):
        """Write a Turtle file whose first line declares PREFIXES."""
        return self.write(name, PREFIXES.replace("\n", " ") + statements)

    def gpukg(self, *arguments, status=0, stdin="", env=None):
        """Run gpukg, and check its exit status unless that is None."""
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)], input=stdin, cwd=self.folder,
            env=environment(self.folder, env), capture_output=True,
            encoding="utf-8", timeout=300)
        shown = f"{done.args}\n{done.stdout[-4000:]}{done.stderr[-4000:]}"
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error:", shown)
        if status is not None:
            self.assertEqual(done.returncode, status, shown)
        return done

    def on_terminal(self, *arguments, **variables):
        """Return all that gpukg writes to a terminal."""
        screen, terminal = pty.openpty()
        with subprocess.Popen([PROGRAM, *arguments], cwd=self.folder, stdout=terminal,
                              stderr=terminal, stdin=subprocess.DEVNULL,
                              env={"TERM": "xterm", "HOME": self.folder,
                                   "PATH": os.defpath, **variables}):
            os.close(terminal)
            shown = b""
            # Linux ends a terminal's output with EIO.
            with open(screen, "rb", 0) as reading, contextlib.suppress(OSError):
                while chunk := reading.read(1 << 16):
                    shown += chunk
        self.assertNotIn(b"Sanitizer", shown)
        return shown.decode()

    def commands(self):
        listing = self.gpukg("--help").stdout.split("Commands:")[1]
        names = re.findall(r"^  (\w+)", listing.split("\n\n")[0], re.M)
        self.assertIn("check", names)
        return names

    def json(self, *arguments, **options):
        """Run gpukg with --json, and return what it prints."""
        return json.loads(self.gpukg(*arguments, "--json", **options).stdout)

    def select(self, *arguments, **options):
        """Run `gpukg query`, and return its rows as {variable: text}."""
        done = self.gpukg("query", *arguments, "--results", "json", **options)
        return [{name: term["value"] for name, term in row.items()}
                for row in json.loads(done.stdout)["results"]["bindings"]]

    def refused(self, *arguments, saying, **options):
        """Check for exit 2, no output, and each text of `saying`."""
        done = self.gpukg(*arguments, status=2, **options)
        self.assertEqual(done.stdout, "")
        for text in [saying] if isinstance(saying, str) else saying:
            self.assertIn(text, done.stderr)
        return done
