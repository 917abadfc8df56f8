"""systemd accepts the units, and what they run works with their settings."""
import json
import os
import re
import shlex
import subprocess
import unittest
import urllib.request
from pathlib import Path

from running import ROOT, open_folder, run

UNITS = ROOT / "app/deploy/systemd"
PROGRAM = Path(os.environ["GPUKG_BUILD"]) / "gpukg"
CREDENTIAL = """[Service]
LoadCredential=token:/etc/gpukg/token
Environment=GPUKG_TOKEN_FILE=%d/token
"""


def setting(unit, key):
    text = (UNITS / f"gpukg-{unit}.service").read_text()
    return " ".join(re.findall(rf"(?m)^{key}=(.*)", text))


class UnitsTest(unittest.TestCase):
    def setUp(self):
        self.folder = open_folder(self.addCleanup)

    def place(self, unit):
        """Copy a unit, with the path of this build's program."""
        path = self.folder / f"gpukg-{unit}.service"
        text = (UNITS / path.name).read_text()
        path.write_text(text.replace("ExecStart=gpukg", f"ExecStart={PROGRAM}"))
        return path

    def start(self, unit, options, **variables):
        """Run a unit's command with its environment, outside its sandbox."""
        given = re.sub("%[SC]", str(self.folder), setting(unit, "Environment"))
        variables.update(word.split("=", 1) for word in given.split())
        (self.folder / setting(unit, "StateDirectory")).mkdir(exist_ok=True)
        command = setting(unit, "ExecStart").replace("$GPUKG_OPTIONS", options)
        process = subprocess.Popen(
            [PROGRAM, *shlex.split(command)[1:]], stdout=subprocess.PIPE, cwd="/",
            env={"PATH": "/usr/bin:/bin", **variables}, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def test_systemd_verifies_them_with_and_without_a_credential(self):
        units = [self.place("serve"), self.place("watch")]
        verify = ("systemd-analyze", "verify", "--man=no", *units)
        self.assertEqual(run(*verify, quiet=True), "")
        for unit in units:
            unit.with_suffix(".service.d").mkdir()
            (unit.with_suffix(".service.d") / "token.conf").write_text(CREDENTIAL)
        self.assertEqual(run(*verify, quiet=True), "")

    def test_systemd_rates_their_exposure_as_low(self):
        for unit in ("serve", "watch"):
            run("systemd-analyze", "security", "--offline=yes", "--threshold=30",
                self.place(unit))

    def test_nothing_hides_devices_or_holders_of_leases_from_watch(self):
        for key in ("PrivateDevices", "ProtectClock", "DeviceAllow", "ProtectProc",
                    "MemoryDenyWriteExecute"):
            self.assertEqual(setting("watch", key), "", key)

    def test_their_user_is_declared(self):
        (self.folder / "etc").mkdir()
        plan = run("systemd-sysusers", "--dry-run",
                   f"--root={self.folder}", UNITS / "sysusers.conf",
                   stderr=subprocess.STDOUT)
        for unit in ("serve", "watch"):
            self.assertIn(f"Creating user '{setting(unit, 'User')}'", plan)

    def test_the_server_starts_first_and_shows_what_watch_stores(self):
        server = self.start("serve", "--listen 127.0.0.1:0", GPUKG_TOKEN="test")
        url = server.stdout.readline().split()[-1].rstrip("/")
        watch = self.start("watch", "--count 1 --host node7 --probe-timeout 5m")
        self.assertEqual(watch.wait(600), 0)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{url}/api/devices", timeout=300) as answer:
            devices = json.load(answer)["devices"]
        self.assertEqual({device["host"] for device in devices}, {"node7"})
        server.terminate()
        self.assertEqual(server.wait(300), 0)
