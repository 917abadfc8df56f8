"""Kubernetes manifests as jobs."""
import json

from harness import SHARED, needs_shared
from job_files import FOUR_CARDS, LARGE, JobFileTest


def node(name, gpus, labels, taints=()):
    offer = {"cpu": "8", "memory": "32Gi", "nvidia.com/gpu": str(gpus)}
    return {"apiVersion": "v1", "kind": "Node",
            "metadata": {"name": name, "labels": labels},
            "spec": {"taints": list(taints)},
            "status": {"capacity": offer, "allocatable": offer}}


def resource_slice(devices):
    return {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceSlice",
            "metadata": {"name": "s"},
            "spec": {"driver": "gpu.nvidia.com", "nodeName": "d1", "devices": [
                {"name": f"gpu-{index}",
                 "capacity": {"memory": {"value": memory}},
                 "attributes": {"type": {"string": "gpu"},
                                "index": {"int": index},
                                "productName": {"string": product}}}
                for index, (product, memory) in enumerate(devices)]}}


def pod(gpus=1, container=None, limits=None, **spec):
    resources = {"limits": {"nvidia.com/gpu": gpus, **(limits or {})}}
    return {"containers": [{"resources": resources, **(container or {})}],
            **spec}


def asking(**resources):
    return {"containers": [{"resources": resources}]}


def device_class(name, expression, resource=None, created=None):
    return {"apiVersion": "resource.k8s.io/v1", "kind": "DeviceClass",
            "metadata": {"name": name, "creationTimestamp": created},
            "spec": {"extendedResourceName": resource,
                     "selectors": [{"cel": {"expression": expression}}]}}


def deployment(spec, replicas=1, annotations=None):
    return {"apiVersion": "apps/v1", "kind": "Deployment",
            "metadata": {"annotations": annotations or {}},
            "spec": {"replicas": replicas, "template": {"spec": spec}}}


class Manifests(JobFileTest):
    def setUp(self):
        super().setUp()
        taint = {"key": "team", "value": "ml", "effect": "NoSchedule"}
        self.data = ("--data", self.write("nodes.json", json.dumps({
            "apiVersion": "v1", "kind": "List", "items": [
                node("k1", 3, {"pool": "a", "rack": "7"}),
                node("k2", 3, {"pool": "b", "rack": "12"}),
                node("k3", 8, {"pool": "c"}, [taint])]})))

    def manifest(self, *objects):
        return self.write("job.yaml", "".join(
            f"---\n{json.dumps(one, indent=1)}\n" for one in objects))

    def test_a_manifest_in_one_line_of_flow_style(self):
        rest = ("spec: {containers: [{name: c, resources: "
                "{limits: {nvidia.com/gpu: 2}}}]}")
        for head in ("{apiVersion: v1, kind: Pod", "---\n{ apiVersion: v1, kind: Pod",
                     "{kind: Pod, apiVersion: v1"):
            with self.subTest(head):
                job = self.write("job.yaml", f"{head}, {rest}}}\n")
                self.assertEqual(len(self.expect(job, "feasible")["placement"]), 2)

    def test_pods_land_independently(self):
        tolerant = [{"key": "team", "value": "ml"}]
        for spec, replicas, placed in (
                (pod(1), 6, 6), (pod(2), 2, 4), (pod(2), 3, 0), (pod(4), 1, 0),
                (pod(4, tolerations=tolerant), 2, 8),
                (pod(4, tolerations=[{"key": "team", "value": "x"}]), 1, 0),
                (pod(1, limits={"cpu": "4500m"}), 3, 0),
                (pod(1, limits={"memory": "16Gi"}), 4, 4),
                (pod(1, nodeSelector={"pool": "b"}), 4, 0)):
            with self.subTest(spec=spec, replicas=replicas):
                report = self.expect(self.manifest(deployment(spec, replicas)),
                                     "feasible" if placed else "infeasible")
                self.assertEqual(len(report["placement"]), placed)

    def use_nodes(self, *nodes):
        self.write("nodes.json", json.dumps(
            {"apiVersion": "v1", "kind": "List", "items": nodes}))

    def test_a_node_name_passes_the_scheduler_by(self):
        report = self.expect(
            self.manifest(deployment(pod(4, nodeName="k3"))), "feasible")
        self.assertTrue(all(":k3:" in one for one in report["placement"]))
        self.expect(self.manifest(deployment(pod(4, nodeName="k1"))),
                    "infeasible", "nodeName k1")
        self.use_nodes(node("k3", 8, {"pool": "c"},
                            [{"key": "a", "effect": "NoExecute"}]))
        self.expect(self.manifest(deployment(pod(4, nodeName="k3"))),
                    "infeasible", "NoExecute")

    def test_time_sliced_gpus_seat_the_pods_that_fit(self):
        self.use_nodes(node("k1", 8, {"nvidia.com/gpu.count": "2",
                                      "nvidia.com/gpu.replicas": "4",
                                      "nvidia.com/gpu.memory": "16384"}))
        for replicas, memory, verdict in (
                (8, None, "feasible"), (9, None, "infeasible"),
                (4, "6GiB", "feasible"), (5, "6GiB", "infeasible")):
            with self.subTest(replicas=replicas, memory=memory):
                self.expect(self.manifest(deployment(
                    pod(1), replicas, memory and {"gpukg/memory": memory})),
                    verdict)

    def test_cpus_count_in_thousandths_and_with_sidecars(self):
        small = node("k1", 2, {"pool": "a"})
        small["status"]["allocatable"]["cpu"] = "3920m"
        self.use_nodes(small)
        start = {"resources": {"requests": {"cpu": "2"}}}
        sidecar = {**start, "restartPolicy": "Always"}
        for spec, replicas, verdict in (
                (pod(1, limits={"cpu": "3500m"}), 1, "feasible"),
                (pod(1, limits={"cpu": "4"}), 1, "infeasible"),
                (pod(1, limits={"cpu": "1.9"}), 2, "feasible"),
                (pod(1, initContainers=[start, sidecar]), 1, "feasible"),
                (pod(1, initContainers=[sidecar, start]), 1, "infeasible")):
            with self.subTest(spec):
                self.expect(self.manifest(deployment(spec, replicas)), verdict)

    def test_quantities_in_each_of_their_forms(self):
        for limits, verdict in (
                ({"cpu": "8e0"}, "feasible"), ({"cpu": "+80e-1"}, "feasible"),
                ({"cpu": "8000000u"}, "feasible"), ({"cpu": "1k"}, "infeasible"),
                ({"cpu": "8000000001n"}, "infeasible"),
                ({"nvidia.com/gpu": "3000m"}, "feasible"),
                ({"nvidia.com/gpu": "1k"}, "infeasible")):
            with self.subTest(limits):
                self.expect(self.manifest(deployment(pod(1, limits=limits))),
                            verdict)

    def test_what_the_api_server_rejects_is_infeasible(self):
        one, two = {"nvidia.com/gpu": 1}, {"nvidia.com/gpu": 2}
        unequal = "without an equal limit; give that count under limits (line"
        for spec, cause in (
                (asking(requests=one), unequal),
                (asking(requests=one, limits=two), unequal),
                (asking(requests={"nvidia.com/gpu": 0}), unequal),
                (asking(requests={"cpu": 2}, limits={**one, "cpu": 1}),
                 "cpu above its limit; raise"),
                (pod(1, tolerations=[{"operator": "In"}]), "Equal, Exists"),
                (pod(1, tolerations=[{"operator": "exists"}]), "Equal, Exists")):
            with self.subTest(spec):
                job = self.manifest(deployment(spec))
                shown = self.gpukg("check", job, *self.data, "--json", status=1)
                reason = json.loads(shown.stdout)["reasons"][0]
                self.assertEqual(reason["code"], "scheduler")
                self.assertIn("Kubernetes rejects the pod: ", reason["text"])
                self.assertIn(cause, reason["text"])

    def test_what_is_no_amount_is_refused(self):
        for spec, cause in ((pod(1, limits={"memory": "1K"}), "not a quantity"),
                            (pod("500m"), "whole number")):
            with self.subTest(spec):
                self.refused("check", self.manifest(deployment(spec)),
                             *self.data, saying=["job.yaml:", cause])

    def test_overhead_ports_and_bounded_tolerations(self):
        self.use_nodes(node("k1", 1, {"pool": "a"}))
        self.expect(self.manifest(deployment(pod(
            1, limits={"cpu": "8"}, overhead={"cpu": "250m"}))), "infeasible")
        self.expect(self.manifest(deployment(pod(
            1, {"ports": [{"hostPort": 80}]}))), "feasible", "ports are free")
        report = self.expect(
            self.manifest(deployment(pod(1, hostNetwork=False))), "feasible")
        self.assertNotIn("ports are free", str(report))
        taint = {"key": "sla", "value": "950", "effect": "NoSchedule"}
        self.use_nodes(node("k1", 1, {"pool": "a"}, [taint]))
        self.expect(self.manifest(deployment(pod(1, tolerations=[
            {"key": "sla", "operator": "Gt", "value": "900"}]))),
            "feasible", "bound of a toleration")

    def test_a_resource_named_after_a_device_class(self):
        self.data = ("--data", self.write("slice.json", json.dumps(
            resource_slice([("NVIDIA A100", "40Gi")] * 2))))
        name = "deviceclass.resource.kubernetes.io/gpu.nvidia.com"
        for count, verdict in ((2, "feasible"), (3, "infeasible")):
            self.expect(self.manifest(deployment(pod(0, limits={name: count}))),
                        verdict, f'"gpus": {count}')
        self.expect(self.manifest(deployment(asking(requests={name: 2}))),
                    "feasible", '"gpus": 2')

    def test_a_device_class_may_offer_an_extended_resource(self):
        self.data += ("--data", self.write("slice.json", json.dumps(
            resource_slice([("NVIDIA A100", "40Gi")] * 2))))
        name, own = "nvidia.com/gpu", "device.driver == 'gpu.nvidia.com'"
        first = "device.attributes['gpu.nvidia.com'].index == 0"
        # The node never had a device plugin, or has moved from one.
        for labels in ({"pool": "d"}, {"nvidia.com/gpu.count": "2"}):
            self.use_nodes(node("k1", 1, {"pool": "a"}), node("d1", 0, labels))
            for spec, classes, verdict, text in (
                    (pod(1), [], "feasible", ":k1:"),
                    (pod(2), [], "unknown", "kubectl get deviceclasses"),
                    (pod(3), [], "infeasible", "nodes hold 0"),
                    (pod(0, limits={"amd.com/gpu": 1}), [], "infeasible", "amd"),
                    (pod(0, limits={"nvidia.com/mig-1g.5gb": 1}), [],
                     "infeasible", "mig"),
                    (pod(2), [("a", own, name)], "feasible", "A100"),
                    (pod(2), [("gpu.nvidia.com", own)], "infeasible", "hold 0"),
                    (pod(2), [("a", "[1].all(x, x > 0)", name)], "unknown",
                     "cannot evaluate"),
                    (pod(2), [("b", own, name), ("a", first, name)],
                     "infeasible", "hold 0"),
                    (pod(2), [("a", first, name, "2026-01-01T00:00:00Z"),
                              ("b", own, name, "2026-02-01T00:00:00Z")],
                     "feasible", "A100")):
                with self.subTest(labels=labels, spec=spec, classes=classes):
                    self.expect(self.manifest(deployment(spec), *(
                        device_class(*one) for one in classes)), verdict, text)
        self.use_nodes(node("d1", 1, {"pool": "d"}))
        self.expect(self.manifest(deployment(pod(2)), device_class("a", own, name)),
                    "infeasible")

    def test_replicas_do_not_pool_their_gpus(self):
        self.data = ("--data", self.turtle("cards.ttl", FOUR_CARDS))
        self.write("m/config.json", LARGE)
        command = {"command": ["vllm", "serve", "m", "-tp", "2"]}
        self.expect(self.manifest(deployment(pod(1, command), 2)),
                    "infeasible", "own pod gives it 1")
        self.expect(self.manifest(deployment(pod(2, command), 2)), "feasible")
        hidden = {**command,
                  "env": [{"name": "CUDA_VISIBLE_DEVICES", "value": "0"}]}
        self.expect(self.manifest(deployment(pod(2, hidden))), "infeasible",
                    "CUDA_VISIBLE_DEVICES gives it 1")

    def test_affinity(self):
        terms = [{"matchExpressions": [
            {"key": "rack", "operator": "Gt", "values": ["9"]},
            {"key": "pool", "operator": "NotIn", "values": ["a"]}]},
            {"matchExpressions": [{"key": "none", "operator": "Exists"}]}]
        spec = pod(1, affinity={"nodeAffinity": {
            "requiredDuringSchedulingIgnoredDuringExecution": {
                "nodeSelectorTerms": terms}}})
        report = self.expect(self.manifest(deployment(spec)), "feasible")
        self.assertEqual({device["host"] for device in report["devices"]
                          if device["verdict"] == "feasible"}, {"k2"})

    def test_annotations_and_commands(self):
        spec = pod(1, {"command": ["vllm", "serve", "$(M)"],
                       "env": [{"name": "M", "value": "org/absent"}]})
        self.expect(self.manifest(deployment(spec, 2, {"gpukg/kind": "tensor"})),
                    "feasible", "model org/absent", "GPUTensorComputing")
        self.refused("check", self.manifest(deployment(
            pod(), 1, {"gpukg/memroy": "1GiB"})), saying=["job.yaml:", "memory"])

    def claim(self, *expressions, **more):
        requests = [{"exactly": {
            **more,
            "deviceClassName": "gpu.nvidia.com",
            "selectors": [{"cel": {"expression": text.replace(
                "A.", "device.attributes['gpu.nvidia.com'].").replace(
                "C.", "device.capacity['gpu.nvidia.com'].")}}]}}
            for text in expressions]
        return self.manifest(
            {"apiVersion": "resource.k8s.io/v1", "metadata": {"name": "t"},
             "kind": "ResourceClaimTemplate",
             "spec": {"spec": {"devices": {"requests": requests}}}},
            deployment(pod(0, resourceClaims=[
                {"resourceClaimTemplateName": "t"}])))

    def test_claims(self):
        self.data = ("--data", self.write("slice.json", json.dumps(
            resource_slice([("NVIDIA A100", "40Gi"), ("NVIDIA A100", "80Gi"),
                            ("Tesla T4", "15Gi")]))))
        for text, count in (
                ("A.productName.lowerAscii().matches('^.*a100')", 2),
                ("C.memory.compareTo(quantity('40Gi')) > 0", 1),
                ("C.memory.isLessThan(quantity('5e10'))", 2),
                ("!(A.index in [0, 1] || A.type != 'gpu') && A.index >= 1", 1),
                ("[1].all(x, x > 0)", 3)):
            report = self.expect(self.claim(text), "feasible")
            self.assertEqual([device["verdict"] for device in report["devices"]]
                             .count("feasible"), count, text)
            self.assertEqual("cannot evaluate" in str(report), count == 3)
        report = self.expect(self.claim("A.index == 2", "A.index < 2"),
                             "feasible", "differ in model")
        self.assertEqual(len(report["placement"]), 2)
        self.expect(self.claim("A.index == 2", "A.index > 1"), "infeasible")
        self.expect(self.manifest(deployment(pod(0, resourceClaims=[
            {"resourceClaimName": "elsewhere"}]))), "unknown")

    def test_a_claims_allocation_mode(self):
        self.data = ("--data", self.write("slice.json", json.dumps(
            resource_slice([("NVIDIA A100", "40Gi")]))))
        for mode in ("ExactCount", "", "All"):
            with self.subTest(mode):
                report = self.expect(self.claim("A.index == 0", allocationMode=mode),
                                     "feasible")
                self.assertEqual("matching devices are free" in str(report),
                                 mode == "All")
        for mode in ("Any", "all", "exactcount"):
            self.expect(self.claim("A.index == 0", allocationMode=mode), "infeasible",
                        "Kubernetes rejects the pod: allocationMode is ExactCount or "
                        f'All, not \\"{mode}\\"')
        self.expect(self.claim("A.index == 0", allocationMode="All", count=1),
                    "infeasible", "allocationMode All takes no count")

    def test_without_nodes_a_mig_resource_finds_the_slices_of_its_profile(self):
        self.data = ("--data", self.turtle("cards.ttl", FOUR_CARDS + "".join(
            f"""<urn:example:{profile}> a gpu:MIGDevice ; gpu:host <urn:gpukg:host:h1> ;
            gpu:partitionOf ex:c0 ; gpu:migProfile "{profile}" ."""
            for profile in ("1g.10gb", "1g.10gb+me", "3g.40gb"))))
        for name, profile in (("1g.10gb", "1g.10gb"), ("3g.40gb", "3g.40gb"),
                              ("1g.10gb.shared", "1g.10gb"), ("1g.20gb", None),
                              ("1g.10gb.me", "1g.10gb+me"), ("3g.40gb.me", None),
                              ("1g.10gb.me.shared", "1g.10gb+me"),
                              ("2g.10gb", None), ("small", None)):
            with self.subTest(name):
                report = self.expect(
                    self.manifest(deployment(
                        asking(limits={f"nvidia.com/mig-{name}": 1}))),
                    "feasible" if profile else "infeasible")
                self.assertEqual(report["placement"],
                                 [f"urn:example:{profile}"] if profile else [])

    def test_a_capacity_in_each_of_its_forms(self):
        forms = {"2T": "2e12", "3P": "3e15", "4E": "4e18", "2Pi": "2048Ti",
                 "3Ei": "3072Pi", "1500m": "1.5", "2000u": "2m", "5e9": "5G",
                 "7000000n": "7m", "+6E+3": "6k", "25e-3": "25m", "9Ki": "9216"}
        offered = resource_slice([("NVIDIA A100", "40Gi")] * len(forms))
        for device, form in zip(offered["spec"]["devices"], forms):
            device["capacity"]["other"] = {"value": form}
        self.data = ("--data", self.write("slice.json", json.dumps(offered)))
        for index, same in enumerate(forms.values()):
            with self.subTest(same):
                report = self.expect(self.claim(
                    f"C.other.compareTo(quantity('{same}')) == 0"), "feasible")
                self.assertEqual(
                    [device["id"].split("-")[-1] for device in report["devices"]
                     if device["verdict"] == "feasible"], [str(index)])

    def test_a_tainted_device_needs_the_claims_toleration(self):
        offered = resource_slice([("NVIDIA A100", "40Gi")])
        taint = {"key": "repair", "value": "soon", "effect": "NoSchedule"}
        offered["spec"]["devices"][0]["taints"] = [taint]
        self.data = ("--data", self.write("slice.json", json.dumps(offered)))
        for tolerations, verdict in (
                ([], "infeasible"), ([taint], "feasible"),
                ([{**taint, "value": "never"}], "infeasible"),
                ([{"operator": "Exists"}], "feasible")):
            with self.subTest(tolerations):
                self.expect(self.claim("A.index == 0", tolerations=tolerations),
                            verdict)

    def test_merge_keys(self):
        self.expect(self.write("job.yaml", """\
apiVersion: v1
kind: Pod
spec:
  initContainers:
  - &base {name: a, resources: {limits: {nvidia.com/gpu: 1}}}
  containers:
  - {<<: *base, name: b}
  - {<<: [*base], name: c}
"""), "feasible", '"gpus": 2')

    def test_unfilled_variables_are_refused(self):
        helm = "apiVersion: v1\nkind: Pod\n{{- if .Values.on }}\nspec: {}\n"
        self.refused("check", self.write("helm.yaml", helm),
                     saying=["helm.yaml:3", "template variable"])
        self.refused("check", self.manifest(deployment(pod("${GPUS}"))),
                     saying="${GPUS} is an unfilled template variable")

    @needs_shared
    def test_samples(self):
        gpus = {"deployment-tgi-llama3-70b": 2, "dra-cel-selector": 4,
                "deployment-vllm-gemma2-27b": 4, "dra-mig-claims": 16,
                "job-jax": 0, "job-quantize": 1, "kueue-job-dra-capacity": 1,
                "leaderworkerset-vllm-405b": 16}
        paths = sorted((SHARED / "samples" / "k8s-job").iterdir())
        self.assertLessEqual(set(gpus), {path.stem for path in paths})
        for path in paths:
            if path.stem in gpus:
                report = self.json("check", path, *self.data, status=None)
                self.assertEqual(report["workload"]["gpus"], gpus[path.stem])
            else:
                self.refused("check", path, saying="template variable")
