"""The admission webhook and app/deploy's manifests, with a real API server."""
import base64
import http.server
import json
import queue
import os
import shutil
import subprocess
import threading

from certificates import make_certificate, secure
from harness import PROGRAM, ROOT, CliTest, environment
from kubernetes_cluster import running_cluster
from served import TOKEN, ServedTest, wait_until

MANIFESTS = ROOT / "app/deploy/kubernetes"
REASON = "memory on small: needs 60 GiB of memory"


def node(name, product, mib):
    amounts = {"cpu": "16", "memory": "64Gi", "nvidia.com/gpu": "2"}
    labels = {"nvidia.com/gpu.product": product,
              "nvidia.com/gpu.memory": str(mib)}
    return {"apiVersion": "v1", "kind": "Node",
            "metadata": {"name": name, "labels": labels},
            "status": {"capacity": amounts, "allocatable": amounts,
                       "conditions": [{"type": "Ready", "status": "True"}]}}


def template(gpus=1, **needs):
    return {
        "metadata": {"labels": {"app": "a"}, "annotations": {
            f"gpukg/{name}": value for name, value in needs.items()}},
        "spec": {"containers": [{"name": "a", "image": "a", "resources": {
            "limits": {"nvidia.com/gpu": gpus}}}]}}


def workload(kind, name, pods):
    selected = {"selector": {"matchLabels": {"app": "a"}}, "template": pods}
    batch = {"template": {**pods, "spec": {**pods["spec"],
                                           "restartPolicy": "Never"}}}
    version, spec = {
        "Pod": ("v1", pods["spec"]),
        "Job": ("batch/v1", batch),
        "CronJob": ("batch/v1", {"schedule": "0 0 * * *",
                                 "jobTemplate": {"spec": batch}}),
    }.get(kind, ("apps/v1", {**selected, "replicas": 9}))
    metadata = pods["metadata"] if kind == "Pod" else {}
    return {"apiVersion": version, "kind": kind, "spec": spec,
            "metadata": {**metadata, "name": name}}


def serve_tls(test, handler, certificate):
    """Answer on loopback until the test ends, and return the port."""
    server = test.enterContext(
        http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
    secure(server, certificate)
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    test.addCleanup(server.shutdown)
    return server.server_port


def store_nodes(test, port, store="fleet.db"):
    """Run the shipped script, with the token and ca.crt of the test's folder."""
    done = subprocess.run(
        [MANIFESTS / "image/gpukg-nodes.sh"], cwd=test.folder, capture_output=True,
        text=True, timeout=300, env=environment(test.folder, {
            "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "HOME": test.folder,
            "GPUKG_STORE": store, "GPUKG_SERVICE_ACCOUNT": test.folder,
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": str(port)}))
    test.assertEqual(done.returncode, 0, done.stderr)


class KubernetesGateTest(ServedTest):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.enterClassContext(running_cluster(TOKEN))
        cls.certificate = cls.cluster.folder / "tls.crt"
        cls.key = cls.cluster.folder / "tls.key"

    def kubectl(self, *arguments, status=0, given=None):
        done = self.cluster.kubectl(*arguments,
                                    input=given and json.dumps(given))
        self.assertIn(status, (None, done.returncode), done.stderr)
        return done

    def apply(self, given, *options, status=0):
        return self.kubectl("apply", "-f-", *options, given=given, status=status)

    def setUp(self):
        super().setUp()
        self.shipped = self.kubectl("apply", "--validate=strict", "-f", MANIFESTS)
        self.addCleanup(self.kubectl, "delete", "-f", MANIFESTS / "webhook.yaml")
        self.apply(node("small", "NVIDIA-L4", 23034))
        # There is no controller to lift a new node's taint.
        self.kubectl("patch", "node/small", "-p", '{"spec":{"taints":[]}}')

    def point_webhook_at(self, port, seconds):
        """Change only what a test without a cluster network must."""
        bundle = base64.b64encode(self.certificate.read_bytes()).decode()
        self.kubectl(
            "patch", "validatingwebhookconfiguration", "gpukg", "-p",
            json.dumps({"webhooks": [{
                "name": "gate.gpukg.svc", "timeoutSeconds": seconds,
                "clientConfig": {
                    "service": None, "caBundle": bundle,
                    "url": f"https://127.0.0.1:{port}/api/admission"}}]}))

    def list_nodes(self):
        """Run the shipped script once, with the shipped account's rights."""
        self.write("token", self.kubectl("create", "token", "gpukg", "-n",
                                         "gpukg").stdout)
        shutil.copy(self.certificate, self.folder / "ca.crt")
        store_nodes(self, self.cluster.port)

    def try_oversized(self, status=None):
        return self.apply(workload("Pod", "trial", template(memory="60G")),
                          "--dry-run=server", status=status)

    def start_gate(self):
        self.list_nodes()
        server = self.serve("--store", "fleet.db", "--tls-cert",
                            self.certificate, "--tls-key", self.key)
        self.point_webhook_at(server.port, seconds=30)
        wait_until(lambda: self.try_oversized().returncode)
        return server

    def test_the_api_server_accepts_every_manifest(self):
        self.assertEqual(self.shipped.stderr, "")
        for kind in ("daemonset.apps/gpukg-probe", "deployment.apps/gpukg",
                     "service/gpukg", "validatingwebhookconfiguration"):
            self.assertIn(kind, self.shipped.stdout)

    def test_each_kind_is_refused_when_oversized_and_accepted_when_it_fits(self):
        self.start_gate()
        for kind in ("Pod", "Job", "CronJob", "Deployment", "StatefulSet"):
            with self.subTest(kind):
                done = self.apply(workload(kind, "a", template(memory="60G")),
                                  status=1)
                self.assertIn("denied the request: gpukg: infeasible", done.stderr)
                self.assertIn(REASON, done.stderr)
                done = self.apply(workload(kind, "a", template(memory="8G")))
                self.assertEqual(done.stderr, "")
        self.assertIn("asks for 3", self.apply(
            workload("Pod", "b", template(3)), status=1).stderr)
        self.apply(workload("Pod", "b", template(0, memory="900G")))
        self.assertIn("Warning: gpukg: unknown", self.apply(
            workload("Pod", "c", template(needs="cl_khr_fp64"))).stderr)
        self.assertIn("Warning: gpukg: not checked", self.apply(
            workload("Pod", "d", template(memory="%s\n\"lots"))).stderr)

    def test_check_rejects_the_requests_that_the_api_server_does(self):
        self.list_nodes()
        for name, asked, limit, valid in (
                ("nvidia.com/gpu", 1, 1, True), ("nvidia.com/gpu", 1, 2, False),
                ("nvidia.com/gpu", 1, None, False), ("nvidia.com/gpu", 0, None, False),
                ("cpu", 1, 2, True), ("cpu", 2, 1, False),
                ("deviceclass.resource.kubernetes.io/a", 1, None, True),
                ("deviceclass.resource.kubernetes.io/a", 2, 1, False)):
            pods = template()
            pods["spec"]["containers"][0]["resources"] = {
                "requests": {name: asked}, "limits": {name: limit} if limit else {}}
            given = workload("Job", "trial", pods)
            with self.subTest(name=name, asked=asked, limit=limit):
                self.apply(given, "--dry-run=server", status=0 if valid else 1)
                report = self.json("check", self.write("job.json", json.dumps(given)),
                                   "--store", "fleet.db", status=None)
                self.assertEqual("Kubernetes rejects" not in str(report), valid)

    def test_what_exists_can_be_scaled_labelled_and_deleted(self):
        for kind in ("Pod", "Deployment"):
            self.apply(workload(kind, "old", template(memory="60G")))
        self.start_gate()
        self.kubectl("label", "pod/old", "deployment/old", "team=a")
        self.kubectl("patch", "deployment/old", "-p", '{"spec":{"replicas":2}}')
        self.kubectl("rollout", "restart", "deployment/old")
        self.apply(workload("Deployment", "old", template(memory="70G")), status=1)
        self.kubectl("delete", "pod/old", "deployment/old")

    def test_the_gate_follows_the_nodes(self):
        self.start_gate()
        self.apply(node("large", "NVIDIA-H100-PCIe", 81559))
        self.assertIn("could land on large", self.try_oversized(0).stderr)
        self.kubectl("cordon", "large")
        self.list_nodes()
        self.assertIn("not sure to last", self.try_oversized(0).stderr)
        self.kubectl("delete", "node", "large")
        self.list_nodes()
        self.assertIn(REASON, self.try_oversized(1).stderr)
        pod = self.write("pod.json", json.dumps(
            workload("Pod", "a", template(memory="60G"))))
        late = self.gpukg("gate", pod, "--store", "fleet.db", "--as-of", "2999-01-01")
        self.assertIn("no current list", late.stdout)

    def test_an_absent_webhook_lets_everything_through(self):
        self.start_gate().stop()
        self.try_oversized(0)

    def test_a_silent_webhook_is_shown_the_token_and_then_passed_over(self):
        tokens, finished = queue.Queue(), threading.Event()

        class Silent(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                tokens.put(self.headers["Authorization"])
                finished.wait()

        port = serve_tls(self, Silent, self.certificate)
        self.addCleanup(finished.set)
        self.point_webhook_at(port, seconds=1)
        wait_until(lambda: self.try_oversized(0) and not tokens.empty())
        self.assertEqual(tokens.get(), f"Bearer {TOKEN}")


def slices(version):
    """A list of one card, which is named after the version."""
    card = {"attributes": {"type": {"string": "gpu"},
                           "productName": {"string": f"Card {version}"}}}
    device = {"name": "gpu-0", **({"basic": card} if version == "v1beta1" else card)}
    return {"apiVersion": f"resource.k8s.io/{version}", "kind": "ResourceSliceList",
            "items": [{"metadata": {"name": "s"}, "spec": {
                "driver": "gpu.nvidia.com", "nodeName": "dra", "devices": [device]}}]}


class OlderClustersTest(CliTest):
    """Their API servers are not installed, so a stand-in gives their lists."""

    def api_server(self, versions):
        nodes = [node("small", "NVIDIA-L4", 23034),
                 {"metadata": {"name": "dra"}, "status": {"capacity": {"cpu": "16"}}}]
        lists = {f"/apis/resource.k8s.io/{version}/resourceslices": slices(version)
                 for version in versions}
        lists["/api/v1/nodes"] = {"apiVersion": "v1", "kind": "NodeList",
                                  "items": nodes}

        class Lists(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                body = json.dumps(lists.get(self.path, {"kind": "Status"})).encode()
                self.send_response_only(200 if self.path in lists else 404)
                self.send_header("Content-Length", len(body))
                self.end_headers()
                self.wfile.write(body)

        return serve_tls(self, Lists, self.folder / "ca.crt")

    def test_slices_come_from_the_newest_version_that_is_served(self):
        make_certificate(self.folder, "ca")
        self.write("token", TOKEN)
        for versions in (["v1", "v1beta2", "v1beta1"], ["v1beta2", "v1beta1"],
                         ["v1beta1"], []):
            with self.subTest(versions):
                store = f"{len(versions)}.db"
                store_nodes(self, self.api_server(versions), store)
                devices = self.json("devices", "--store", store)["devices"]
                self.assertCountEqual(
                    [(device["host"], device["name"]) for device in devices],
                    [("small", "NVIDIA-L4")] * 2
                    + [("dra", f"Card {version}") for version in versions[:1]])
