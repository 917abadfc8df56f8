"""The routes that answer as the commands do."""
import json
import os

from harness import PREFIXES, ROOT
from served import TOKEN, ServedTest
from stores import MARCH, report
from test_models import CONFIG

FLEET = ("--data", ROOT / "examples" / "fleet.ttl")
TEXT = {"Accept": "text/plain"}
AS_JSON = {"Content-Type": "application/json"}
SCRIPT = "#!/bin/sh\n#SBATCH --gpus=1\n"


def pod(annotations, command="true"):
    return json.dumps({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"annotations": annotations},
        "spec": {"containers": [{
            "name": "a", "command": command.split(),
            "resources": {"limits": {"nvidia.com/gpu": 1}}}]}})


class CheckTest(ServedTest):
    def test_json_needs_no_content_type(self):
        server = self.serve(*FLEET)
        for kind in ("application/x-www-form-urlencoded", "text/plain", ""):
            headers = {"Content-Type": kind}
            answer = server.post("/api/check", {"memory": "1TiB"}, headers=headers)
            self.assertEqual(answer.json()["verdict"], "infeasible")
            server.post("/api/check", {}, status=403,
                        headers={**headers, "Origin": "http://other.example"})
        server.post("/api/check", {}, headers={"Content-Type": "text/csv"}, status=415)

    def test_a_file_that_lost_its_line_breaks_is_refused(self):
        server = self.serve("--store", "fleet.db")
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        for path in ("examples/fleet.ttl", "tests/fixtures/schedulers/cluster.txt"):
            text = (ROOT / path).read_text()
            refusal = server.upload(text.replace("\n", ""), form, status=400)
            self.assertIn("--data-binary", refusal.text)
            server.upload(text, form)
        server.upload(report(1).replace("\n", ""), form, host="gpu1")
        server.upload(PREFIXES.replace("\n", " ") + "<urn:a> a gpu:GPUDevice .", form)

    def test_keys_are_flags(self):
        server = self.serve(*FLEET)
        job = {
            "memory": "24GiB",
            "gpus": 2,
            "needs": ["fp64", "bf16"],
            "allow-cpu": True
        }
        answer = server.post("/api/check", job).json()
        self.assertEqual(answer, self.json(
            "check", "--memory", "24GiB", "--gpus", "2", "--needs", "fp64,bf16",
            "--allow-cpu", *FLEET))
        self.assertNotIn("devices", server.post("/api/check", job, summary=1).json())
        self.assertIn("devices", server.post("/api/check", job, summary=0).json())
        self.assertRegex(server.post("/api/check", {"gpus": 9}, headers=TEXT).text,
                         "^infeasible")
        self.assertEqual(server.select("SELECT * { ?j gpu:jobVerdict ?v }"), [])

    def test_a_file_and_a_model_go_inline(self):
        server = self.serve(*FLEET)
        config = json.loads(CONFIG)
        answer = server.post("/api/check", {"model": config}, max="context").json()
        self.assertEqual(answer["max"]["value"], 32768)
        answer = server.post("/api/check", {
            "file": {"name": "job.sh", "text": SCRIPT + "vllm serve org/qwen\n"},
            "models": {"org/qwen": config}, "environment": {"SBATCH_GPUS": "2"},
        }).json()["workload"]
        self.assertEqual((answer["parameters"], answer["gpus"]), (7615616512, 2))
        answer = server.post("/api/check", {
            "file": "\ufeffgpus: 3\r\nmemory: 1G",
            "gpus": 2
        })
        self.assertEqual(answer.json()["workload"]["gpus"], 2)
        self.assertEqual(answer.json()["workload"]["memory_bytes"], 1 << 30)

    def test_bad_jobs_are_refused(self):
        server = self.serve(*FLEET)
        for body, saying in [
                ("[1]", "JSON object"), ("{", "not valid JSON"), ("", "is empty"),
                ({"file": {"text": "", "base": "here"}}, "absolute IRI"),
                ('{"gpus": 1, "gpus": 2}', "duplicate"),
                ({"memroy": "1G"}, "no job option"), ({"memory": 24}, "unit"),
                ({"gpus": None}, "must be text"), ({"gpus": [1]}, "must be text"),
                ({"summary": "maybe"}, "cannot be"), ({"max": {}}, "must be text"),
                ({"file": {"path": "job.sh"}}, '"file" must be'),
                ({"file": {"text": "", "where": "x"}}, '"file" must be'),
                ({"environment": ["A=1"]}, "an object"),
                ({"models": {"a": "config.json"}}, "the object in"),
                ({"model": {"a": 1}}, "not a model's config"),
                ({"model": {"gpukg_digest": "1"}}, "damaged"),
                ({"nodes": 2}, "without a device")]:
            with self.subTest(body):
                answer = server.post("/api/check", body, headers=AS_JSON, status=400)
                self.assertIn(saying, answer.json()["error"]["message"])

    def test_no_job_reaches_the_servers_files_or_variables(self):
        # Opening the FIFO would never return, and the rest would change answers.
        os.mkfifo(self.folder / "fifo")
        self.write("config.json", CONFIG)
        self.write("hub/models--org--qwen/refs/main", "r")
        self.write("hub/models--org--qwen/snapshots/r/config.json", CONFIG)
        settings = {"HF_HUB_CACHE": str(self.folder / "hub"), "SBATCH_GPUS": "64"}
        local = self.json("check", self.write("j.sh", SCRIPT + "vllm serve org/qwen"),
                          *FLEET, env=settings, status=None)["workload"]
        self.assertEqual((local["parameters"], local["gpus"]), (7615616512, 64))
        server = self.serve(*FLEET, env=settings)
        for path in ("fifo", str(self.folder / "config.json"), ".", "org/qwen"):
            for key in ("model", "kernel"):
                for job in [{key: path}, {"file": f"{key}: {path}"},
                            {"file": f"{SCRIPT}#GPUKG --{key} {path}"},
                            {"file": pod({f"gpukg/{key}": path})}]:
                    with self.subTest(job):
                        server.post("/api/check", job, status=400)
            turtle = f'{PREFIXES} ex:j a gpu:GPUWorkload ; gpu:modelPath "{path}" .'
            for route in ("/api/check", "/api/export"):
                self.assertIn("was not sent",
                              server.post(route, {"file": turtle}, status=400).text)
            for file in (f"{SCRIPT}vllm serve {path}", pod({}, f"vllm serve {path}")):
                job = {"file": {"name": "fifo", "text": file}}
                answer = server.post("/api/check", job)
                workload = answer.json()["workload"]
                self.assertEqual((workload.get("parameters"), workload["gpus"]),
                                 (None, 1))
                self.assertRegex(json.dumps(answer.json()["not_checked"]), "vLLM|model")
        index = {"model": {"weight_map": {"a": "fifo"}}}
        server.post("/api/check", index, status=400)
        server.post("/api/query", {"text": "ASK {}", "origin": "fifo"})
        server.post("/api/query", {"query": "fifo"}, status=400)


class ReadTest(ServedTest):
    def test_devices_are_filtered_and_paged(self):
        server = self.serve(*FLEET)
        self.assertEqual(
            server.get("/api/devices").json(), self.json("devices", *FLEET))
        for parameters, total, names in [
                ({"host": "birch"}, 2, "birch-0 birch-1"),
                ({"health": "failed", "kind": "gpu"}, 1, "cedar-1"),
                ({"search": "a100", "offset": 1, "limit": 2}, 4, "ash-1 birch-0"),
                ({"kind": "mig"}, 0, ""), ({"limit": 0}, 6, ""),
                ({"offset": 9}, 6, "")]:
            with self.subTest(parameters):
                page = server.get("/api/devices", **parameters).json()
                self.assertEqual(page["total"], total)
                self.assertEqual([row["id"].split(":")[-1] for row in page["devices"]],
                                 names.split())
        for parameters in ({"limit": -1}, {"health": "good"}, {"hots": "a"}):
            server.get("/api/devices", status=400, **parameters)
        server.post("/api/devices", {"memory": "1G"}, status=400)
        self.assertEqual(server.get("/api/changes").json(), {"changes": []})

    def test_changes_keep_the_latest(self):
        server = self.serve("--store", "fleet.db")
        for minute, driver in enumerate(("535.54.03", "550.90.07", "570.86.15")):
            server.upload(report(1, MARCH + 60 * minute, driver), host="gpu1")
        every = server.get("/api/changes").json()["changes"]
        self.assertEqual(server.get("/api/changes", limit=1).json(),
                         {"changes": every[-1:], "total": len(every)})
        late = server.get("/api/changes",
                          since="2026-03-02T09:32:00Z").json()["changes"]
        self.assertEqual({change["after"] for change in late}, {"570.86.15"})
        self.assertIn("too old", server.get("/api/devices").headers["Gpukg-Note"])

    def test_proofs_graphs_and_lists(self):
        server = self.serve(*FLEET)
        fit = "?fit a gpu:MemoryFeasibility"
        self.assertFalse(server.get("/api/explain", fact=fit).json()["holds"])
        proof = server.post("/api/explain", {"memory": "1G"}, fact=fit).json()
        self.assertTrue(proof["holds"])
        server.get("/api/explain", status=400)
        self.assertEqual(
            server.get("/api/doctor").json(), self.json("doctor", *FLEET, status=1))
        asked = {"asserted": 1, "no-ontology": 1}
        self.assertEqual(server.get("/api/export", **asked).type, "text/turtle")
        quads = server.get("/api/export", headers={"Accept": "application/n-quads"},
                           **asked)
        named = server.get("/api/export", format="nquads", **asked)
        self.assertEqual((named.type, named.text), ("application/n-quads", quads.text))
        self.assertRegex(quads.text, r"(?m)fleet.ttl> \.$")
        saved = {
            row["name"]: row["text"]
            for row in server.get("/api/queries").json()["queries"]
        }
        self.assertEqual(saved["idle"], (ROOT / "queries" / "idle.rq").read_text())
        options = {
            row["name"]: row
            for row in server.get("/api/options").json()["options"]
        }
        self.assertEqual((options["strict"]["value"], options["needs"]["list"]),
                         (None, True))

    def test_damaged_reports_store_nothing(self):
        server = self.serve("--store", "fleet.db")
        headers = {"Content-Type": "application/vnd.gpukg.reports",
                   "Authorization": f"Bearer {TOKEN}"}
        for body in (b"short", bytes(8) + b"\xff" * 8,
                     bytes(8) + b"\x02" + bytes(7) + b"\x01\x09"):
            self.assertIn("damaged", server.post("/api/import", body, headers=headers,
                                                 status=400).text)
        self.assertEqual(server.get("/api/changes").json(), {"changes": []})
