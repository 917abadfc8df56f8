"""`gpukg gate` and its routes. tests/actions/test_gate.c has the policy's cases."""
import datetime

from served import ServedTest

RECORDS = """\
NodeName=n1 CPUTot=16 Gres=gpu:a100_80gb:4 RealMemory=64000 State=IDLE
NodeName=n2 CPUTot=16 Gres=gpu:l4:2 RealMemory=64000 State=IDLE
"""
DATA = ("--data", "records.txt")


def script(memory):
    return f"#!/bin/sh\n#SBATCH --gpus=1\n#GPUKG --memory {memory}\n"


class GateTest(ServedTest):
    def setUp(self):
        super().setUp()
        self.write("records.txt", RECORDS)

    def test_a_server_rules_and_proves_as_the_command_does(self):
        server = ("--server", self.serve(*DATA).url)
        for memory, nodes, status, fact in [
                ("200G", "n[1-2]", 1, "gpu:gateDecision gpu:Rejected"),
                ("200G", "n[1-3]", 0, "gpu:doubt []"),
                ("60G", "n[1-2]", 0, "gpu:steeredFrom <urn:gpukg:host:n2>")]:
            job = (self.write("job.sh", script(memory)), "--candidates", nodes)
            with self.subTest(fact):
                here, there = (self.gpukg("gate", *job, *source, status=status)
                               for source in (DATA, server))
                self.assertEqual(here.stdout, there.stdout)
                for source in (DATA, server):
                    self.assertIn("rule:gate-", self.gpukg(
                        "explain", f"?job {fact}", *job, "--gate", *source).stdout)

    def test_unconfirmed_gpus_are_a_doubt_only_for_a_job_that_could_get_them(self):
        self.write("n1.xml", "<nvidia_smi_log><attached_gpus>1</attached_gpus>"
                   '<gpu id="00000000:10:00.0"><product_name>NVIDIA A100 80GB PCIe'
                   "</product_name></gpu></nvidia_smi_log>")
        for gpus, status, said in (("1", 0, "n1, where gpukg does not know every GPU"),
                                   ("l4:1", 1, "no node can run this job")):
            job = self.write("job.sh", script("200G").replace("=1", f"={gpus}"))
            with self.subTest(gpus):
                self.assertIn(said, self.gpukg(
                    "gate", job, "--candidates", "n[1-2]", *DATA, "--data", "n1.xml",
                    status=status).stdout)

    def test_old_records_neither_reject_nor_steer(self):
        self.gpukg("import", "records.txt", "--store", "fleet.db")

        def gate(memory, days, status):
            when = datetime.date.today() + datetime.timedelta(days)
            return self.gpukg(
                "gate", self.write("job.sh", script(memory)), "--candidates", "n[1-2]",
                "--store", "fleet.db", "--as-of", str(when), status=status).stdout

        gate("200G", 25, status=1)
        self.assertIn("n2", gate("60G", 25, status=0))
        self.assertIn("n1 and 1 more, of which gpukg has had no news",
                      gate("200G", 35, status=0))
        self.assertNotIn("n2", gate("60G", 35, status=0))

    def test_json_from_the_command_and_the_route(self):
        ruling = self.json("gate", "-", "--candidates", "n[1-2]", *DATA,
                           stdin=script("60G"), env={"SBATCH_GPUS": "99"})
        self.assertEqual(
            [ruling[key] for key in ("decision", "verdict", "exclude", "doubts")],
            ["accepted", "feasible", ["n2"], []])
        server = self.serve(*DATA)
        self.assertEqual(ruling, server.post("/api/gate", {
            "gate": {"candidates": "n[1-2]"}, "file": script("60G")}).json())
        for body in ({}, {"gate": {}}, {"gate": 1, "file": script("1G")}):
            server.post("/api/gate", body, status=400)
        server.post("/api/admission", {"request": {}}, status=400)

    def test_a_job_that_cannot_be_read_is_accepted_with_the_cause(self):
        for text, cause in [(script("200"), "unit"), ("[", "not checked")]:
            ruling = self.json("gate", "-", *DATA, stdin=text)
            self.assertEqual((ruling["decision"], ruling["verdict"]),
                             ("accepted", None))
            self.assertIn(cause, ruling["messages"][0])

    def test_the_webhook_leaves_an_invalid_pod_to_the_api_server(self):
        pod = {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [
            {"resources": {"requests": {"nvidia.com/gpu": 1}}}]}}
        response = self.serve(*DATA).post("/api/admission", {
            "apiVersion": "admission.k8s.io/v1",
            "request": {"uid": "u", "operation": "CREATE", "object": pod},
        }).json()["response"]
        self.assertTrue(response["allowed"])
        for text in ("Kubernetes rejects the pod", "under limits", "itself judges"):
            self.assertIn(text, str(response["warnings"]))

    def test_the_gates_options_need_a_gate(self):
        job = self.write("job.sh", script("1G"))
        self.refused("explain", "?s ?p ?o", job, "--candidates", "n1", *DATA,
                     saying="without --gate")
        self.refused("explain", "?s ?p ?o", "--gate", *DATA, saying="without a JOB")
