"""What holds for each command: suggestions for mistyped flags, and colour."""
import re

from harness import ROOT, CliTest

FLEET = ROOT / "examples" / "fleet.ttl"
# In this order, each works on the store that those before it leave.
USES = {
    "import": [FLEET], "check": ["--memory", "70GiB", "--gpus", "4"], "devices": [],
    "changes": [], "allocate": ["--memory", "1GiB", "--ttl", "1h"],
    "allocations": [], "release": ["absent"], "doctor": [],
    "run": ["--memory", "9TiB", "--", "true"], "ask": ["Which GPUs have failed?"],
    "explain": ["?device gpu:health gpu:Failed"], "gate": [ROOT / "examples/job.yaml"],
    "query": ["SELECT ?model { ?device gpu:model ?model }"],
    "export": ["--asserted", "--no-ontology"], "reason": ["--count"], "backup": [],
    "restore": ["absent.nq"], "prune": ["--keep", "10"], "retire": ["cedar"],
    "serve": ["--listen", "nonsense"], "probe": ["--no-launch"],
    "watch": ["--count", "1"],
}
COLOURED = ["check", "devices", "doctor", "explain", "allocate", "run"]


class EveryCommandTest(CliTest):
    def test_every_command_has_a_use_here(self):
        self.assertCountEqual(self.commands(), USES)

    def test_a_mistyped_flag_gets_a_suggestion(self):
        for command in USES:
            flags = re.findall(r"(?m)^  (--\S+)", self.gpukg(command, "-h").stdout)
            first, last = flags[0], max(flags, key=len)
            swapped = "--" + first[3] + first[2] + first[4:]
            shouted = "--" + last[2:].upper().replace("-", "_")
            for flag, typed in [(first, swapped), (last, shouted)]:
                with self.subTest(command=command, typed=typed):
                    self.refused(command, typed, saying=f"did you mean {flag}?")

    def test_a_terminal_gets_colour(self):
        self.gpukg("import", FLEET, "--store", "a.db")
        for command in COLOURED:
            shown = self.on_terminal(command, "--store", "a.db", *USES[command])
            self.assertIn("\033[", shown, command)

    def test_no_color_and_pipes_get_none(self):
        for command, arguments in USES.items():
            with self.subTest(command):
                shown = self.on_terminal(command, "--store", "a.db", *arguments,
                                         NO_COLOR="1")
                piped = self.gpukg(command, "--store", "b.db", *arguments,
                                   status=None, env={"TERM": "xterm", "NO_COLOR": ""})
                self.assertNotIn("\033", shown + piped.stdout + piped.stderr)
                self.assertNotIn(f"help: `gpukg {command} --help`", shown)

    def test_json_on_a_terminal_has_no_colour(self):
        for command in ("check", "devices", "doctor", "explain", "ask", "gate"):
            shown = self.on_terminal(command, *USES[command], "--data", FLEET, "--json")
            self.assertNotIn("\033", shown[shown.index("{"):], command)
