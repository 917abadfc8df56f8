"""Exit statuses, and the fields of each JSON answer, stay as they are pinned."""
import json
import re
import shutil

from harness import ROOT
from machine import MachineTest
from pins import fields, hold
from served import BEARER, ServedTest
from stores import STORE, report
from test_models import CONFIG
from test_performance import CPU, JOB, RUNTIME, cards, runs
from test_stores import FIXTURES, saved

THEN = ("--as-of", saved("leases")["time"], *STORE, "--data=linked.ttl")
FLEET = ("--data", ROOT / "examples/fleet.ttl")
SCRIPT = "#!/bin/sh\n#SBATCH --gpus=1 --account=a\n#GPUKG --memory {}\n"
KERNEL = """__kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void fill(__global int *out) { out[get_global_id(0)] = N; }"""
SLURM = ("--data", ROOT / "tests/fixtures/schedulers/cluster.txt")
# Four measured cards, far from each other, beside a CPU.
LINKED = RUNTIME + CPU + cards(4, "; gpu:measuredUpload 2e10 ; gpu:measuredDownload "
                               "2e10 ; gpu:measuredLaunchTime 5000") + "".join(
    f'ex:d{a} gpu:link ex:l{a}{b} . ex:d{b} gpu:link ex:l{a}{b} . '
    f'ex:l{a}{b} gpu:linkKind "SYS" .' for a in range(4) for b in range(a))
# Between them, these fill every part of a report.
JOBS = [
    {"memory": "70GiB", "gpus": 9, "needs": "bf16", "kind": "training"},
    {"memory": "1GiB", "name": "solver", "deadline": "1h", "gpus": 2},
    {"memory": "1GiB", "name": "solver", "deadline": "0.1s"},
    {"memory": "1GiB", "deadline": "1h", "flops": "2e12", "bytes": "1GB",
     "transfer": "1GB", "serial-fraction": "0.1", "gpus": 4, "kind": "training"},
    {"flops": "1e6", "bytes": "1kB", "transfer": "1kB"},
    {"memory": "1GiB", "allow-cpu": True, "flops": "2e12", "bytes": "1GB",
     "transfer": "1GB", "buffer": "1MiB", "work-group": 64, "local-memory": "1KiB"},
    {"model": "config.json", "engine": "vllm", "max": "context", "cuda": "12.4",
     "archs": "sm_80"},
    {"model": "config.json", "train": "lora", "library": "nccl=2"},
    {"model": "config.json", "quantization": "awq"},
]
FACTS = ["?device gpu:health gpu:Failed", "<urn:example:ash-0> gpu:health gpu:Failed",
         "<urn:example:ash-0> gpu:availableMemory ?bytes"]
QUESTIONS = ["Which GPUs have failed?", "Can I run 40 GiB on 2 GPUs?",
             "How many GPUs are there?", "What is a kernel?", "zzz"]
QUERIES = ["ASK {}", "SELECT ?x { VALUES ?x { 1 'a'@en gpu:Failed } }"]


def flags(job):
    return [f"--{key}" if value is True else f"--{key}={value}"
            for key, value in job.items()]


def review(memory):
    container = {"resources": {"limits": {"nvidia.com/gpu": 1}}}
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "1", "operation": "CREATE", "object": {
            "kind": "Pod", "metadata": {"annotations": {"gpukg/memory": memory}},
            "spec": {"containers": [container]}}}}


def lines(answers):
    return [f"{name} {field}" for name, answer in answers for field in fields(answer)]


class AnswersTest(ServedTest, MachineTest):
    def setUp(self):
        super().setUp()
        shutil.copyfile(FIXTURES / "leases.db", self.folder / "fleet.db")
        self.write("config.json", CONFIG)
        self.turtle("linked.ttl", LINKED + runs((1, 10), (2, 6)))
        self.write("small.sh", SCRIPT.format("60GiB"))
        self.write("large.sh", SCRIPT.format("100GiB"))
        self.write("huge.sh", SCRIPT.format("9TiB"))

    def command_answers(self):
        for words in [
            *(("check", *flags(job), *THEN) for job in JOBS),
            *(("explain", fact, "--depth=3", *THEN) for fact in FACTS),
            *(("ask", question, *THEN) for question in QUESTIONS),
            ("check", self.turtle("job.ttl", JOB + " ."), "--gpus=2", *THEN),
            ("check", "small.sh", *THEN), ("gate", "small.sh", *THEN),
            ("gate", "small.sh", *SLURM), ("gate", "huge.sh", *FLEET),
            ("gate", "large.sh", *SLURM), ("devices", *THEN), ("doctor", *THEN),
            ("changes", *STORE), ("allocations", "--all", *THEN),
            ("allocate", "--memory=1GiB", "--store=new.db"),
            ("allocate", "--memory=9TiB", "--store=new.db"),
        ]:
            yield words[0], self.json(*words, status=None)
        for query in QUERIES:
            yield "query", json.loads(
                self.gpukg("query", query, "--results=json", *FLEET).stdout)
        yield from self.answers_as_a_card_fails()
        yield from self.answers_on_kernels()

    def answers_on_kernels(self):
        """The rest of these reports depends on this machine's CPU."""
        env = {**self.machine(nvml="|", pocl=True), "POCL_MAX_PTHREAD_COUNT": "2"}
        for source, group in [(KERNEL, 8), (KERNEL, 16), ("not C", 8)]:
            answer = self.json(
                "check", "--kernel", self.write("k.cl", source), "--kernel-name=fill",
                "--build-options=-DN=1", "--global-size=1001", f"--work-group={group}",
                "--allow-cpu", env=env, status=None)
            yield "check", {"kernel": answer["kernel"]}

    def answers_as_a_card_fails(self):
        store = "--store=watched.db"
        for cards_now in ("||", "|ecc=1|"):
            done = self.gpukg("watch", "--count=1", "--json", store,
                              env=self.machine(nvml=cards_now))
            for line in done.stdout.splitlines():
                yield "watch", json.loads(line)
            if cards_now == "||":
                self.gpukg("allocate", "--memory=1GiB", "--ttl=1h", store)
        for time in ("now", "2100-01-01"):
            yield "allocations", self.json("allocations", "--all", store,
                                           "--as-of", time)

    def test_the_json_of_commands(self):
        self.gpukg("import", FLEET[1], "--store=new.db")
        answers = list(self.command_answers())
        self.assertLessEqual(
            {command for command in self.commands()
             if re.search(r"(?m)^  --json", self.gpukg(command, "-h").stdout)},
            set(dict(answers)))
        hold("json-commands", lines(answers))

    def route_answers(self, server):
        accept = {"Accept": "application/json, */*;q=0.1"}
        for path, parameters in [
            ("devices", {"limit": 99}), ("changes", {"limit": 999}), ("doctor", {}),
            ("allocations", {"all": 1}), *(("ask", {"q": q}) for q in QUESTIONS),
            *(("explain", {"fact": fact, "depth": 3}) for fact in FACTS),
            *(("query", {"text": query}) for query in QUERIES),
        ]:
            route = f"/api/{path}"
            if path == "query":
                parameters["results"] = "json"
            answer = server.get(route, headers=accept, **parameters).json()
            self.assertEqual(set(fields(answer)), set(fields(
                server.post(route, parameters, headers=accept).json())), route)
            yield route, answer
        for route in ("/api/queries", "/api/options", "/healthz"):
            yield route, server.get(route, headers=accept).json()
        for query in QUERIES:
            yield "/sparql", server.get("/sparql", query=query).json()
        for job in JOBS:
            model = {"model": json.loads(CONFIG)} if "model" in job else {}
            yield "/api/check", server.post("/api/check", {**job, **model}).json()
        for memory in ("60GiB", "9TiB", "nonsense"):
            yield "/api/gate", server.post(
                "/api/gate", {"gate": {}, "file": SCRIPT.format(memory)}).json()
            yield "/api/admission", server.post("/api/admission", review(memory)).json()
        yield "error", server.post("/api/check", {"memory": 24}, status=400).json()
        yield "error", server.get("/sparql", query="ASK {", status=400,
                                  headers={"Accept": "application/json"}).json()
        yield "/api/import", server.post("/api/import", report(3), headers=BEARER,
                                         host="gpu3").json()

    def test_the_json_of_routes(self):
        server = self.serve(*THEN)
        answers = list(self.route_answers(server))
        for path, operations in server.get("/openapi.json").json()["paths"].items():
            for operation in operations.values():
                media = operation["responses"]["200"].get("content", {})
                if "application/json" in media and path != "/openapi.json":
                    self.assertIn(path, dict(answers))
        hold("json-routes", lines(answers))

    def test_exit_statuses(self):
        self.turtle("small.ttl", """ex:d a gpu:GPUDevice ; gpu:computeCapability "8.9" ;
            gpu:memoryCapacity 16500000000 ; gpu:freeMemory 16500000000 .""")
        self.write("plain", "")
        run = ("run", "--store=run.db", "--memory=1GiB")
        env = self.machine(nvml="|")
        for status, *words in [
            (0, "check", "--memory=1GiB", *FLEET),
            (1, "check", "--memory=9TiB", *FLEET),
            (2, "check", "--nonsense"),
            (3, "check", "--memory=1GiB", "--data=/dev/null"),
            (4, "check", "--memory=70GiB", "--gpus=4", "--nodes=2", *FLEET),
            (5, "check", "--model=config.json", "--data=small.ttl"),
            (1, "allocate", "--memory=9TiB", *STORE),
            (0, "explain", FACTS[0], *FLEET), (1, "explain", FACTS[1], *FLEET),
            (0, "doctor", "--data=/dev/null"), (1, "doctor", *FLEET),
            (0, "ask", QUESTIONS[0], *FLEET), (3, "ask", "zzz", *FLEET),
            (0, "gate", "small.sh", *SLURM), (1, "gate", "huge.sh", *SLURM),
            (0, "query", "--bare", "ASK { ?s ?p ?o }"),
            (7, *run, "--", "sh", "-c", "exit 7"),
            (126, *run, "--", "./plain"), (127, *run, "--", "./absent"),
            (1, *run, "--gpus=9", "--", "true"),
            (2, "release", "absent", *STORE), (2, "import", "config.json", *STORE),
        ]:
            with self.subTest(words):
                self.gpukg(*words, status=status, env=env)
