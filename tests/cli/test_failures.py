"""Kinds of job that have failed, or been wrongly refused, in public reports.

tests/models/test_readers.c has the GGUF model that fits a laptop, and
test_scripts.py the GPUs that Slurm does not offer to a job.
"""
import test_advice
from harness import SHARED, needs_shared
from test_advice import GIB, cards


def codes(holder):
    return {reason["code"] for reason in holder["reasons"]}


def node(name, gres, partition):
    """Return a node as `scontrol show node` prints it."""
    return (f"NodeName={name} CPUTot=64 CPUAlloc=0\n   Gres={gres}\n"
            "   RealMemory=512000 AllocMem=0 State=IDLE\n"
            f"   Partitions={partition}\n\n")


class FailureTest(test_advice.AdviceTest):
    def refusal(self, code, *flags):
        report = self.check("infeasible", *flags)
        self.assertIn(code, codes(report))
        return report

    def test_70b_on_one_80_gb_card(self):
        self.given(cards(1, 80))
        self.refusal("memory", *self.model("70b"))
        self.assertEqual(self.follow("infeasible", *self.model("70b"))[-1:],
                         ["--dtype int4"])
        self.given(cards(4, 80))
        self.assertIn("--gpus 2",
                      self.follow("infeasible", *self.model("70b")))

    def test_a_long_context_on_a_24_gb_card(self):
        self.given(cards(1, 23.58, capability="8.6"))
        flags = (*self.model("8b"), "--engine", "vllm", "--context", "29000")
        context, = [int(change.split()[1])
                    for change in self.follow("marginal", *flags)
                    if change.startswith("--context")]
        self.check("marginal", *flags[:-1], context + 256)

    def test_fp8_weights_that_leave_no_room_for_the_cache(self):
        self.given(cards(1, 79.6, capability="9.0"))
        self.refusal("kv-cache", *self.model("70b"), "--engine", "vllm",
                     "--dtype", "fp8")

    def test_a_card_newer_than_every_cubin(self):
        self.given(cards(1, 32, capability="12.0"))
        self.refusal("architecture", "--archs",
                     "sm_50,sm_60,sm_70,sm_75,sm_80,sm_86,sm_90")

    def test_bf16_on_volta(self):
        self.given(cards(1, 32, capability="7.0"))
        for flags in ("--dtype", "bf16"), (*self.model("7b"), "--engine",
                                           "vllm", "--dtype", "bf16",
                                           "--context", "4096"):
            self.refusal("capability", *flags)
            self.assertEqual(self.follow("infeasible", *flags),
                             ["--dtype fp16"])

    def test_heads_that_do_not_divide(self):
        self.given(cards(8, 80))
        flags = (*self.model("7b"), "--engine", "vllm", "--tp")
        report = self.refusal("parallelism", *flags, 8)
        self.assertEqual(self.changes(report), ["--tp 4 --gpus 4"])
        for size in 1, 2, 4:
            self.check("feasible", *flags, size)

    def test_one_buffer_over_the_limit(self):
        self.given('ex:arc a gpu:GPUDevice ; gpu:vendor "Intel" ; '
                   f"gpu:memoryCapacity {16 * GIB} ; "
                   f"gpu:largestAllocation {4 * GIB} .")
        self.assertEqual(codes(self.refusal("buffer", "--buffer", "5GiB")),
                         {"buffer"})

    def test_double_without_fp64(self):
        self.data = ("--data", self.write("laptop.txt", CLINFO))
        for need in "fp64", "cl_khr_fp64":
            self.refusal("capability", "--needs", need)

    def mig(self):
        self.given(cards(1, 40, more="gpu:migEnabled true"), *(
            f"ex:s{i} a gpu:MIGDevice ; gpu:host ex:h ; gpu:partitionOf ex:h0 "
            f'; gpu:migProfile "3g.20gb" ; gpu:memoryCapacity {19968 << 20} .'
            for i in range(2)))

    def test_a_slice_is_judged_by_its_own_memory(self):
        self.mig()
        self.refusal("memory", "--memory", "21.1GiB")

    def test_a_card_is_not_counted_beside_its_slices(self):
        self.mig()
        report = self.refusal("mig-parent", "--memory", "30GiB")
        self.assertEqual([codes(one) for one in report["devices"]],
                         [{"mig-parent"}, {"memory"}, {"memory"}])

    @needs_shared
    def test_a_mig_parent_with_more_free_than_any_slice(self):
        self.data = ("--data",
                     SHARED / "samples/nvidia-smi-q-text/h100-mig-590.txt")
        self.refusal("mig-parent", "--memory", "50GiB")

    def test_a_slice_that_slurm_and_the_driver_name_differently(self):
        uuid = "1111111-2222-3333-4444-555555555555"
        listing = self.write(
            "list.txt", f"GPU 0: NVIDIA A100-SXM4-80GB (UUID: GPU-1{uuid})\n"
            f"  MIG 3g.39gb     Device  0: (UUID: MIG-2{uuid})\n")
        nodes = self.write("nodes.txt", node("oak", "gpu:3g.40gb:1", "main"))
        out = self.gpukg("doctor", "--host", "oak", "--data", listing,
                         "--data", nodes).stdout
        self.assertIn("3g.39gb from list.txt, but nodes.txt says 3g.40gb",
                      " ".join(out.split()))

    def test_one_of_four_is_lost(self):
        self.given(cards(4, 80), "ex:h2 gpu:lost true .")
        report = self.refusal("failed", "--gpus", "4")
        self.assertEqual([codes(one) for one in report["devices"]],
                         [set(), set(), {"failed"}, set()])
        self.assertEqual(self.follow("infeasible", "--gpus", "4"),
                         ["--gpus 3"])
        self.assertIn("h2", self.gpukg("doctor", *self.data, status=1).stdout)

    def test_memory_that_is_not_reported(self):
        self.data = ("--data", self.write(
            "spark.csv", "index, name, memory.total [MiB], memory.free [MiB]\n"
            "0, NVIDIA GB10, [N/A], [N/A]\n"))
        report = self.check("unknown", "--memory", "1GiB")
        self.assertEqual(codes(report), {"missing-fact"})

    def test_memory_seen_in_use_is_no_requirement(self):
        self.given(
            cards(1, 32, "v", "7.0"),
            f"ex:a100 a gpu:GPUDevice ; gpu:host ex:a ; gpu:memoryCapacity "
            f"{80 * GIB} ; gpu:usedMemory {76 * GIB} . ex:run gpu:allocatedTo "
            f"ex:job ; gpu:allocatedDevice ex:a100 ; "
            f"gpu:allocatedMemory {76 * GIB} .")
        job = self.turtle("job.ttl", "ex:job a gpu:GPUWorkload ; "
                          f"gpu:requiredMemory {30 * GIB} .")
        report = self.check("feasible", job)
        self.assertEqual(report["workload"]["memory_bytes"], 30 * GIB)
        self.assertEqual(report["placement"], ["urn:example:v0"])


CLINFO = "".join(f"{key:<50}{value}\n" for key, value in [
    ("Number of platforms", 1),
    ("  Platform Name", "Intel(R) OpenCL Graphics"),
    ("", ""),
    ("  Platform Name", "Intel(R) OpenCL Graphics"),
    ("Number of devices", 1),
    ("  Device Name", "Intel(R) UHD Graphics"),
    ("  Device Vendor", "Intel(R) Corporation"),
    ("  Device Type", "GPU"),
    ("  Global memory size", "6442450944 (6GiB)"),
    ("  Device Extensions", "cl_khr_fp16 cl_khr_icd")])
