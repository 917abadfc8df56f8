"""Hostile names in reports and jobs stay text, in every command and route."""
import csv
import io
import json
import os
import pty
import re
import shutil
import subprocess

import generated as make
from harness import PROGRAM, ROOT
from machine import POCL
from served import BEARER, ServedTest

# What XML and a line of a report can hold, and then what only JSON and Turtle can.
MILD = ("=Mark\x9b31m\x7f\u202e\u2066\u200f\u061c\u2028'$(touch${IFS}owned)`touch${IFS}"
        "owned`%s%n;=1+1")
HOSTILE = (MILD + "\x1b]0;title\x07\x1b[1m\r\nForged: 1\n\"]; evil [x=\"\\\"} > . }"
           " ]] os.exit(9) -- <script>,@SUM(1)\\")
CONTROL = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]"
    "|\r(?!\n)|^ *Forged", re.M)
QUOTED = json.dumps(HOSTILE)
EVERYTHING = "SELECT ?s ?o { ?s ?p ?o FILTER CONTAINS(STR(?o), 'Mark') } ORDER BY ?s ?o"
SYNTAXES = ("turtle", "ntriples", "nquads", "trig", "dot")
JOB = {"name": MILD, "memory": "1GiB", "partition": MILD}

REPORTS = {
    "site.ttl": make.PREFIXES + f"""
        :h a gpu:Host ; gpu:hostName {QUOTED} .
        <urn:x:d\u202e> a gpu:GPUDevice ; gpu:host :h ; gpu:model {QUOTED} ;
            gpu:driverVersion {QUOTED} ; gpu:memoryCapacity 85899345920 ;
            gpu:freeMemory 85899345920 ; gpu:misspelt {QUOTED} .
        :e a gpu:GPUDevice ; gpu:host :h ; gpu:ruledOut {QUOTED} .""",
    "nodes.json": make.kube_nodes(1).replace('"NVIDIA-L4"', QUOTED)
    .replace('"l0": "v"', f"{QUOTED}: {QUOTED}").replace('"n0"', QUOTED[:-1] + 'k"'),
    "cluster.txt": make.scontrol(1).replace("f0", MILD).replace("a100", MILD)
    .replace("n0", MILD.split("$")[0]).replace("p0", MILD)
    .replace("=IDLE", f"=DOWN\n Reason={MILD}"),
    f"{HOSTILE}.xml": make.smi_xml(1).replace("NVIDIA L4", MILD),
}
SCRIPT = make.sbatch(f'#SBATCH -J "{MILD}" -A "{MILD}" -p "{MILD}"',
                     f'vllm serve "{MILD}\x1b[1m"')
# With a dollar sign, it would be refused as an unfilled template.
SELECTOR = {"a": HOSTILE.replace("$", "")}
POD = make.pod(f"  nodeSelector: {json.dumps(SELECTOR)}").replace(
    "{name: p}", f"{{name: {QUOTED}}}")


class InjectionTest(ServedTest):
    def setUp(self):
        super().setUp()
        for name, text in REPORTS.items():
            self.write(name, text)
        self.script = self.write(f"{HOSTILE}.sh", SCRIPT)
        self.pod = self.write("pod.yaml", POD)
        self.store = ("--store", f"{HOSTILE}.db")
        self.run_tame("import", *REPORTS, *self.store)

    def tearDown(self):
        self.assertFalse((self.folder / "owned").exists())

    def tame(self, text, source):
        found = CONTROL.search(text)
        self.assertIsNone(
            found, found and (source, text[max(found.start() - 80, 0):found.end()]))

    def environment(self, **more):
        return {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "NO_COLOR": "1",
                "XDG_STATE_HOME": str(self.folder), "OCL_ICD_VENDORS": str(self.folder),
                "POCL_CACHE_DIR": str(PROGRAM.parent / "pocl-cache"), **more}

    def run_tame(self, *arguments, fails=False, shows=True):
        """Run gpukg, and return its output. `shows`: a hostile name must appear."""
        done = subprocess.run([PROGRAM, *arguments], cwd=self.folder, input=b"",
                              env=self.environment(), capture_output=True, timeout=300)
        output, errors = done.stdout.decode(), done.stderr.decode()
        self.tame(output + errors, arguments)
        self.assertIn(done.returncode, [2] if fails else [0, 1, 3, 4, 5], errors)
        self.assertNotRegex(errors, "Sanitizer|runtime error:")
        if shows:
            self.assertIn("Mark", output + errors, arguments)
        return output

    def test_commands(self):
        for arguments in (
                ("check", "--name", MILD), ("check", self.script), ("check", self.pod),
                ("gate", self.pod), ("devices",), ("doctor",),
                ("changes",), ("ask", "which GPUs have 1 GiB of memory"),
                ("explain", "<urn:x:h> gpu:hostName ?name"),
                ("allocate", "--name", MILD), ("allocations",)):
            for form in ((), ("--json",)):
                with self.subTest(arguments + form):
                    self.run_tame(*arguments, *form, *self.store, shows=not form)
        for arguments in (
                ("reason",), ("backup",), ("import", *REPORTS),
                ("query", "--plan", f"ASK {{ ?s ?p {QUOTED} }}"),
                *(("export", "--format", syntax) for syntax in SYNTAXES),
                *(("query", EVERYTHING, "--results", form)
                  for form in ("table", "json", "tsv", "spreadsheet")),
                ("query", f"SELECT ({json.dumps(MILD)} AS ?a) {{}}",
                 "--results", "xml"),
                ("retire", HOSTILE), ("prune", "--keep", "1")):
            with self.subTest(arguments):
                self.run_tame(*arguments, *self.store)

    def test_commands_on_this_machine(self):
        self.run_tame("probe", "--host", HOSTILE, "--no-launch")
        self.run_tame("run", "--allow-cpu", "--name", MILD, *self.store, "--", "true",
                      HOSTILE)
        self.run_tame("watch", "--count", "1", *self.store, shows=False)

    def test_kernels(self):
        """A compiler repeats the names of files, and lines of the source."""
        shutil.copy(POCL, self.folder)
        self.write(f"{MILD}.h", f"#warning {MILD}\x1b[1m\n")
        start = f'#include "{MILD}.h"\nkernel void k() {{}}\n'
        for source, options, verdict in (
                (start, (), "feasible"),
                (start, ("--kernel-name", MILD), "infeasible"),
                (f"{start}#error {HOSTILE}", (), "infeasible"),
                (start, (f"--build-options=-DA={MILD}",), None)):
            check = ("check", "--kernel", self.write(f"{HOSTILE}.cl", source),
                     "--allow-cpu", *options)
            with self.subTest(check):
                self.run_tame(*check)
                found = json.loads(self.run_tame(*check, "--json"))["verdict"]
                self.assertIn(verdict, (found, None))

    def test_errors(self):
        for arguments in (
                (HOSTILE,), ("check", f"--{HOSTILE[1:]}"),
                ("check", "--memory", HOSTILE),
                ("check", HOSTILE), ("devices", "--data", self.write("bad", HOSTILE)),
                ("devices", "--data", self.write("bad.ttl", f"<a> <b> {HOSTILE}")),
                ("check", self.write("bad.yaml", f"{QUOTED}: 1")),
                ("check", "--model", self.write("config.json", f'{{"a": {HOSTILE}}}')),
                ("query", f"ASK {{ {HOSTILE}"), ("explain", HOSTILE),
                ("release", HOSTILE, *self.store),
                ("prune", "--before", HOSTILE, *self.store),
                ("check", "--kernel", HOSTILE),
                ("restore", self.script, *self.store)):
            with self.subTest(arguments):
                self.run_tame(*arguments, fails=True)

    def test_csv_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        subprocess.run([PROGRAM, "query", "--bare", f"SELECT ({QUOTED} AS ?a) {{}}",
                        "--results", "csv"], stdout=theirs, check=True, timeout=300)
        shown = b""
        while b"SUM" not in shown:
            shown += os.read(ours, 4096)
        self.assertNotRegex(shown.decode(), "[\x07\x1b\x7f\x9b\u202e]")

    def test_no_cell_is_a_formula(self):
        values = ('"=1+1" "+A1" "-A1" "@A1" " =1" "\\t=1" "\uff1d1" "a;=1" "a;\\"=1" '
                  '"-1+1"^^<http://www.w3.org/2001/XMLSchema#integer> -2.5e3 "a,b"')
        text = self.run_tame("query", "--bare", "--results", "spreadsheet",
                             f"SELECT ?v {{ VALUES ?v {{ {values} }} }}", shows=False)
        self.assertEqual(
            [cell for cell, in csv.reader(io.StringIO(text, newline=""))],
            ["\ufeffv", "'=1+1", "'+A1", "'-A1", "'@A1", "' =1", "\\u0009=1",
             "'\uff1d1", "a;'=1", "a;'\"=1", "'-1+1", "-2.5e3", "a,b"])

    def test_data_reads_back_the_same(self):
        def rows(*source):
            return [row["o"] for row in self.select(EVERYTHING, "--bare", *source)]
        before = rows("--data", "site.ttl")
        self.assertIn(HOSTILE, before)
        for syntax in ("turtle", "ntriples"):
            text = self.run_tame("export", "--bare", "--data", "site.ttl",
                                 "--format", syntax)
            self.assertEqual(rows("--data", self.write("again.ttl", text)), before)
        self.assertIn(HOSTILE, [device["host"] for device in
                                self.json("devices", *self.store)["devices"]])

    def test_dot(self):
        text = self.run_tame("export", "--no-ontology", "--format", "dot", *self.store)
        self.assertIn(" -> ", text)
        for line in text.splitlines()[2:-1]:
            self.assertRegex(
                line, r'^  n\d+( -> n\d+)? \[(shape=box, )?label="([^"\\]|\\.)*"\];$')

    def test_suggested_commands(self):
        def shell(line):
            done = subprocess.run(["bash", "-c", line], cwd=self.folder, timeout=300,
                                  env=self.environment(), capture_output=True,
                                  text=True)
            self.assertEqual(done.returncode, 0, (line, done.stderr))
            return done.stdout
        for arguments in (("check", self.script), ("allocate", "--name", MILD)):
            for line in re.findall(r"(?m)^  gpukg (?:explain|release) .*",
                                   self.run_tame(*arguments, *self.store)) or ["false"]:
                shell(line)
        for arguments, option in ((("query", self.write(HOSTILE.replace("{", ""), "")),
                                   "--query"),
                                  (("devices", "--host", MILD), "--host")):
            advice = re.search(f"help: write {option} ('.*')",
                               self.gpukg(*arguments, status=2).stderr)[1]
            self.assertEqual(shell(f"printf %s {advice} | od -An -tx1").split(),
                             arguments[-1].encode().hex(" ").split())

    def test_the_slurm_hooks(self):
        program = """
            local folder, text = os.getenv("FOLDER"), os.getenv("TEXT")
            local gate = loadfile(folder .. "/gpukg.lua")(folder)
            local ruling = gate.ask({
              request = { gres = "gpu:1", partition = text, account = text },
              script = "#GPUKG " .. text:gsub("\\r", ""),
              comment = text,
            }, "controller", text)
            print(ruling.failure or table.concat(ruling.messages, "\\n"))"""
        folder = shutil.copytree(ROOT / "app/deploy/slurm", self.folder / "hooks")
        self.write("hooks/gpukg.conf",
                   f"GPUKG='{PROGRAM}'\nGPUKG_STORE=empty.db\nGPUKG_SECONDS=200\n")
        done = subprocess.run(
            ["lua", "-e", program], cwd=self.folder, capture_output=True, timeout=300,
            check=True, env=self.environment(FOLDER=str(folder), TEXT=HOSTILE))
        self.tame(done.stdout.decode(), "lua")
        self.assertIn(b"Mark", done.stdout)

    def test_routes(self):
        server = self.serve(*self.store)
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": HOSTILE},
               "spec": {"nodeSelector": SELECTOR, "containers": [
                   {"resources": {"limits": {"nvidia.com/gpu": 1}}}]}}
        review = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
                  "request": {"uid": HOSTILE, "operation": "CREATE", "object": pod}}
        requests = {
            "/api/check": (JOB, {}), "/api/gate": ({"gate": {}, "file": POD}, {}),
            "/api/admission": (review, {}), "/api/watch": ({}, {}),
            "/api/import": (make.smi_list(1), {"host": HOSTILE, "name": HOSTILE}),
            "/api/ask": (None, {"q": f"which GPUs are in {MILD}"}),
            "/api/explain": (None, {"fact": "<urn:x:h> gpu:hostName ?name"}),
            "/api/query": (None, {"text": f"ASK {{ ?s gpu:m\u061c {QUOTED} }}"}),
            "/api/devices": (None, {"search": HOSTILE}),
            "/sparql": (None, {"query": EVERYTHING})}
        for path in server.get("/openapi.json").json()["paths"]:
            body, parameters = requests.get(path, (None, {}))
            for accept, more in (("*/*", {}), ("text/plain, */*;q=0.1", {}),
                                 ("*/*", {HOSTILE: HOSTILE})):
                answer = server.request(
                    "GET" if body is None else "POST",
                    path.replace("{name}", "%1b%0aForged"), body,
                    {**BEARER, "Accept": accept}, status=None, **parameters, **more)
                with self.subTest((path, accept, more)):
                    if not more and "{" not in path:
                        self.assertEqual(answer.status, 200, answer.text)
                    # A NUL ends the first part of what only gpukg reads.
                    ends = answer.type.count("vnd.gpukg")
                    self.tame(answer.text.replace("\0", "", ends), path)
                    self.assertNotIn("Forged", answer.headers)
                    self.assertRegex("".join(answer.headers.values()), "^[ -~]*$")
        metrics = server.get("/metrics").text
        self.assertIn("Mark", metrics)
        for line in metrics.splitlines():
            self.assertRegex(
                line, r'^# |^\w+(\{(\w+="([^"\\]|\\["\\n])*",?)*\})? [-+.e0-9]+$')
        self.run_tame("devices", "--server", server.url)
        server.stop()
        self.tame(server.log(), "the log")
