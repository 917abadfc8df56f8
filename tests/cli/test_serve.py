"""What gpukg serve offers: its sources, imports, metrics and description."""
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import time
import urllib.parse
from concurrent.futures import ThreadPoolExecutor

from harness import PREFIXES, ROOT
from served import BEARER, ServedTest, receive, wait_until
from stores import AT_MARCH, MARCH, STORE, report

FILES = {"Content-Type": "application/vnd.gpukg.files+json"}
TEXT = {"Accept": "text/plain"}
REFUSED = PREFIXES + 'ex:a gkg:trust "much" .'
PROMTOOL = shutil.which(
    "promtool", path=f"{ROOT}/build-tools:{os.environ['PATH']}")


def hosts(server):
    rows = server.select("""SELECT DISTINCT ?name {
        ?device a gpu:GPUDevice ; gpu:host/gpu:hostName ?name } ORDER BY ?name""")
    return [row["name"] for row in rows]


def free_readings(server):
    return len(server.select("SELECT * { ?device gpu:freeMemory ?bytes }"))


def verdict(server, **job):
    return server.post("/api/check", job, summary=1).json()["verdict"]


def files(**texts):
    return json.dumps({"files": [{"name": f"{name}.xml", "text": text}
                                 for name, text in texts.items()]})


class SourcesTest(ServedTest):
    def test_what_other_commands_write_shows_at_once(self):
        server = self.serve(*STORE)
        self.assertEqual(hosts(server), [])
        for host in (1, 2):
            self.gpukg("import", self.write(f"gpu{host}.xml", report(host)), *STORE)
            self.assertEqual(len(hosts(server)), host)
        backup = self.write("backup.nq", self.gpukg("backup", *STORE).stdout)
        self.gpukg("retire", "gpu1", *STORE)
        self.assertEqual(hosts(server), ["gpu2"])
        self.gpukg("restore", backup, "--store", "other.db")
        os.replace(self.folder / "other.db", self.folder / "fleet.db")
        self.assertEqual(hosts(server), ["gpu1", "gpu2"])

    def test_a_store_that_a_backup_tool_gave_a_write_ahead_log(self):
        self.gpukg("import", self.write("gpu1.xml", report(1)), *STORE)
        tool = sqlite3.connect(self.folder / "fleet.db", isolation_level=None)
        self.addCleanup(tool.close)
        tool.execute("PRAGMA journal_mode = WAL")
        tool.execute("SELECT * FROM state").fetchall()
        server = self.serve(*STORE)
        self.assertEqual(hosts(server), ["gpu1"])
        self.gpukg("import", self.write("gpu2.xml", report(2)), *STORE)
        self.assertEqual(hosts(server), ["gpu1", "gpu2"])

    def test_a_lease_counts_until_it_lapses(self):
        server = self.serve(*STORE)
        server.upload(report(1, when=time.time()), host="gpu1")
        job = ("--gpus", "2", "--memory", "30GiB")
        lease = self.json("allocate", *job, *STORE)["allocation"]
        self.assertEqual(verdict(server, gpus=2, memory="30GiB"), "busy")
        self.gpukg("release", lease, *STORE)
        self.assertEqual(verdict(server, gpus=2, memory="30GiB"), "feasible")
        self.gpukg("allocate", *job, "--ttl", "3s", *STORE)
        wait_until(lambda: verdict(server, gpus=2, memory="30GiB") == "feasible")

    def test_a_failure_under_a_lease_is_recorded(self):
        server = self.serve(*STORE)
        server.upload(report(1, when=time.time() - 5), host="gpu1")
        self.gpukg("allocate", "--gpus", "2", *STORE)
        failed = report(1, when=time.time()).replace("able>0<", "able>2<")
        server.upload(failed, host="gpu1")
        wait_until(lambda: server.select("SELECT * { ?job gpu:interruptedOn ?device }"))

    def test_a_damaged_store_is_an_error_until_it_is_mended(self):
        server = self.serve(*STORE)
        server.upload(report(1), host="gpu1")
        store = self.folder / "fleet.db"
        sound = store.read_bytes()
        store.write_bytes(b"not a store" * 500)
        server.get("/sparql", query="ASK {}", status=500)
        server.upload(report(2), host="gpu2", status=500)
        store.write_bytes(sound)
        self.assertEqual(hosts(server), ["gpu1"])

    def test_readings_age_with_the_clock_unless_it_is_fixed(self):
        server = self.serve(*STORE)
        server.upload(report(1, when=time.time()), host="gpu1")
        self.assertEqual(free_readings(server), 2)
        server.upload(report(2, when=time.time() - 3597), host="gpu2")
        wait_until(lambda: free_readings(server) == 2)
        self.assertEqual(hosts(server), ["gpu1", "gpu2"])
        fixed = self.serve("--store", "march.db", *AT_MARCH)
        fixed.upload(report(1), host="gpu1")
        self.assertEqual(free_readings(fixed), 2)

    def test_files_and_rules_join_the_store_and_are_read_once(self):
        names = [self.write("gpu1.xml", report(1)),
                 self.turtle("racks.ttl", "ex:rack ex:holds 2 ."),
                 self.turtle("site.ttl", """ex:rule a sh:SPARQLRule ; sh:construct
                   "CONSTRUCT { ?d a <urn:example:Ours> } WHERE { ?d a gpu:GPUDevice }"
                     .""")]
        server = self.serve(*STORE, "--data", names[0], "--data", names[1],
                            "--rules", names[2])
        for name in names:
            (self.folder / name).unlink()
        server.upload(report(2), host="gpu2")
        self.assertEqual(hosts(server), ["gpu1", "gpu2"])
        self.assertEqual(free_readings(server), 2)
        self.assertEqual(len(server.select("SELECT * { ?d a <urn:example:Ours> }")), 4)
        self.assertEqual(server.select("SELECT ?n { ?r <urn:example:holds> ?n }"),
                         [{"n": "2"}])

    def test_without_a_store_nothing_is_imported(self):
        server = self.serve("--data", self.write("gpu1.xml", report(1)))
        self.assertIn("--store", server.upload(report(2), host="b", status=409).text)
        self.assertEqual(free_readings(server), 2)

    def test_without_a_source_it_serves_this_machine_and_the_default_store(self):
        server = self.serve()
        self.assertTrue(server.select("SELECT * { ?d a gpu:CPUDevice }"))
        server.upload(report(1), host="gpu1")
        self.assertTrue((self.folder / "state/gpukg/store.db").is_file())


class ImportTest(ServedTest):
    def test_the_answer_is_that_of_the_command(self):
        server = self.serve(*STORE)
        self.assertEqual(server.upload(report(1), host="gpu1").json(), {
            "stored": 1, "changes": 3,
            "reports": [{"file": "gpu1.upload", "source": "nvidia-smi-xml",
                         "host": "gpu1", "devices": 2, "result": "new"}]})
        text = report(2, when=None)
        os.utime(self.folder / self.write("gpu2.xml", text), (MARCH, MARCH))
        local = self.gpukg("import", "gpu2.xml", "--store", "local.db")
        answer = server.upload(
            {"files": [{"name": "gpu2.xml", "text": text, "modified": MARCH}]},
            {**FILES, **TEXT})
        self.assertEqual(answer.text, local.stdout.replace("local.db", "fleet.db"))
        self.assertEqual([f"note: {urllib.parse.unquote(note)}"
                          for note in answer.headers.get_all("Gpukg-Note")],
                         local.stderr.splitlines())
        server.upload(report(3).encode("utf-16"), host="gpu3")
        server.upload(self.gpukg("probe", "--no-launch", "--host", "here").stdout)
        self.assertTrue(server.select('SELECT * { ?host gpu:hostName "here" }'))

    def test_rdf_replaces_that_of_the_same_name(self):
        server = self.serve(*STORE)
        for name, value in (("a.ttl", 1), ("b.ttl", 2), ("a.ttl", 3)):
            server.upload(f"{PREFIXES} ex:s ex:p {value} .", name=name)
        self.assertEqual(
            server.select("SELECT ?v { ?s <urn:example:p> ?v } ORDER BY ?v"),
            [{"v": "2"}, {"v": "3"}])

    def test_all_or_nothing(self):
        server = self.serve(*STORE)
        for body, headers, saying in (
                (files(gpu1=report(1), bad=report(2)[:200]), FILES, "bad.xml"),
                (files(gpu1=report(1), bad=REFUSED), FILES, "from 0 to 1"),
                ('{"files": [{"name": "a"}]}', FILES, "text"),
                ('{"files": []}', FILES, "list of"), ("[", FILES, "cannot read"),
                (report(1), {}, "host"), ("", {}, "nothing in it"),
                (b"\xff\x00\x01", {}, "UTF-8")):
            with self.subTest(saying):
                self.assertIn(saying, server.upload(body, headers, status=400).text)
        self.assertEqual(hosts(server), [])
        server.upload(files(gpu1=report(1), gpu2=report(2)), FILES)
        self.assertEqual(hosts(server), ["gpu1", "gpu2"])

    def test_a_refused_import_spares_those_that_share_its_commit(self):
        server = self.serve(*STORE)
        server.upload(report(0), host="gpu0")
        holder = self.lock_store()
        sent = []
        while not server.queued("import"):
            sent.append(server.send("POST", "/api/import", report(0), BEARER,
                                    host="gpu0"))
        waiting = server.queued("import")
        together = [server.send("POST", "/api/import", body, BEARER, host=f"gpu{i}")
                    for i, body in enumerate([report(1), REFUSED, report(3)], 1)]
        wait_until(lambda: server.queued("import") >= waiting + 3)
        holder.close()
        answers = [receive(connection, None) for connection in together + sent]
        self.assertEqual([answer.status for answer in answers[:3]], [200, 400, 200])
        self.assertEqual(answers[0].json()["changes"], 3)
        self.assertEqual(hosts(server), ["gpu0", "gpu1", "gpu3"])

    def test_no_acknowledged_import_is_lost_to_kill_9(self):
        server = self.serve(*STORE)
        acknowledged = []

        def keep_importing(first):
            for host in range(first, 4000, 4):
                try:
                    server.upload(report(host), host=f"gpu{host}")
                except (OSError, AssertionError) as failure:
                    return failure
                acknowledged.append(f"gpu{host}")

        with ThreadPoolExecutor(4) as pool:
            ends = pool.map(keep_importing, range(4))
            wait_until(lambda: len(acknowledged) >= 20)
            server.stop(signal.SIGKILL)
        for end in ends:
            self.assertIsInstance(end, OSError)
        self.assertLessEqual(set(acknowledged), set(hosts(self.serve(*STORE))))


class MixedLoadTest(ServedTest):
    def test_each_client_reads_its_writes_while_graphs_are_renewed(self):
        server = self.serve(*STORE, *AT_MARCH, "--quiet")
        filler = "x" * (1 << 20)

        def work(host):
            for turn in range(1, 9):
                driver = f"550.{host}.{turn}"
                server.upload(report(host, MARCH + turn, driver), host=f"gpu{host}")
                rows = server.post("/sparql", f"""SELECT DISTINCT ?v {{
                    ?d gpu:host/gpu:hostName "gpu{host}" ; gpu:driverVersion ?v
                    FILTER (?v != "{driver}{filler}") }}""", headers={
                    "Content-Type": "application/sparql-query", "Accept": "text/csv"})
                self.assertEqual(rows.text.split(), ["v", driver])
                self.assertEqual(verdict(server, memory=f"{turn * 8}GiB") == "feasible",
                                 turn < 5)
                self.assertIn(f'driver="{driver}"', server.get("/metrics").text)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
        wait_until(lambda: server.metric("graph_renewals_total"))
        self.assertEqual(len(hosts(server)), 4)
        self.assertEqual(server.log(), "")

    def test_no_job_stays_in_a_graph_however_its_request_ends(self):
        server = self.serve(*STORE, *AT_MARCH, "--max-result", "4KiB")
        server.upload(report(1, cards=range(8)), host="gpu1")
        before = server.post("/api/check", {"memory": "1GiB"}, summary=1).text
        server.post("/api/check", {"memory": "99GiB"}, status=503)
        server.post("/api/export", {"memory": "99GiB"}, status=503)
        server.post("/api/explain", {"memory": "99GiB", "fact": "{"}, status=400)
        self.assertEqual(server.select("SELECT * { ?job gpu:requiredMemory ?n }"), [])
        self.assertEqual(server.post("/api/check", {"memory": "1GiB"}, summary=1).text,
                         before)


class DescriptionTest(ServedTest):
    def metrics(self):
        server = self.serve(*STORE, *AT_MARCH)
        server.upload(report(1), host="gpu1")
        server.upload(PREFIXES + r'''ex:odd a gpu:GPUDevice ; gpu:utilisation 97 ;
            gpu:model "a \"b\"} 1\nup \\" .''', name="odd.ttl")
        server.get('/no"where', status=404)
        return server.get("/metrics").text

    def test_metrics_give_what_is_known(self):
        text = self.metrics()
        self.assertIn("\ngpukg_hosts 1\n", text)
        self.assertIn(r'model="a \"b\"} 1\nup \\"', text)
        self.assertIn('ratio{device="urn:example:odd",host=""} 97e-2\n', text)
        self.assertRegex(text, rf'free_bytes{{.*host="gpu1"}} {40000 << 20}\n')
        self.assertNotIn('bytes{device="urn:example:odd"', text)
        self.assertIn('seconds_count{route="/api/import",code="200"} 2\n', text)
        self.assertIn('seconds_count{route="none",code="404"} 1\n', text)

    def test_promtool_accepts_the_metrics(self):
        self.assertTrue(PROMTOOL, "promtool is absent; scripts/test.sh fetches it")
        done = subprocess.run([PROMTOOL, "check", "metrics"], input=self.metrics(),
                              capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))

    def test_every_described_route_exists_and_takes_its_example(self):
        server = self.serve(*STORE)
        paths = server.get("/openapi.json").json()["paths"]
        self.assertLessEqual({"/sparql", "/api/import", "/metrics", "/healthz"},
                             set(paths))
        self.assertEqual(paths["/api/import"]["post"]["security"], [{"token": []}])
        tried = set()
        for path, methods in paths.items():
            allowed = server.request("PUT", path, status=405).headers["Allow"]
            self.assertEqual(set(allowed.lower().split(", ")) - {"head"}, set(methods))
            body = methods.get("post", {}).get("requestBody", {"content": {}})
            for kind, content in body["content"].items():
                if "example" in content:
                    answer = server.post(path, content["example"], status=None,
                                         headers={"Content-Type": kind, **BEARER})
                    self.assertEqual(answer.status, 200, f"{path}: {answer.text}")
                    tried.add(path)
        self.assertIn("/api/check", tried)
