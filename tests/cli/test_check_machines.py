"""`gpukg check` on PoCL, and on the shared reports of real machines."""
import machine
import test_check
from harness import SHARED, needs_shared
from test_check import EXAMPLES, codes


class PoclTest(test_check.CheckTest, machine.MachineTest):
    def live(self, verdict, *arguments):
        return self.check(verdict, *arguments, env=self.machine(pocl=True))

    def test_a_cpu_serves_only_when_allowed(self):
        job = ("--memory", "64MiB", "--needs", "fp64")
        cpu, = self.live("feasible", *job, "--allow-cpu")["devices"]
        self.assertEqual(cpu["kind"], "cpu")
        report = self.live("infeasible", *job)
        self.assertEqual(codes(report["devices"][0]), ["not-a-gpu"])
        self.assertIn("--allow-cpu", report["suggestions"][0])

    def test_each_limit(self):
        report = self.live(
            "infeasible", "--allow-cpu", "--memory", "4TiB", "--buffer",
            "1TiB", "--work-group", "9999999", "--local-memory", "1TiB",
            "--needs", "cl_none_such")
        self.assertEqual(codes(report["devices"][0]), [
            "buffer", "capability", "local-memory", "memory", "work-group"])

    def test_the_example_job(self):
        self.live("feasible", EXAMPLES / "job.yaml", "--needs", "cl_khr_fp64")
        self.check("feasible", EXAMPLES / "job.yaml", *test_check.FLEET)

    def test_a_verified_launch_raises_confidence(self):
        probed = self.gpukg("probe", env=self.machine(pocl=True)).stdout
        before, = self.live("feasible", "--allow-cpu")["devices"]
        after, = self.check("feasible", "--allow-cpu", "--data",
                            self.write("here.ttl", probed))["devices"]
        for name, scores in (("compatibility", (0.5, 0.9)),
                             ("execution", (None, 0.9)),
                             ("performance", (None, None))):
            self.assertEqual(
                (before["confidence"][name], after["confidence"][name]),
                scores)

    def test_no_driver_is_unknown(self):
        report = self.check("unknown", "--allow-cpu", env=self.machine())
        self.assertIn("driver", report["suggestions"][0])


@needs_shared
class SampleTest(test_check.CheckTest):
    def on(self, name, verdict, flags):
        path = SHARED / "samples" / "nvidia-smi-xml" / f"{name}.xml"
        return self.check(verdict, *flags.split(), "--data", path)

    def test_eight_h100(self):
        self.on("8x-h100-580", "feasible", "--gpus 8 --memory 70GiB")
        report = self.on("8x-h100-580", "infeasible", "--gpus 9 --memory 70G")
        self.assertEqual(codes(report), ["count"])
        report = self.on("8x-h100-580", "infeasible", "--memory 80GiB")
        self.assertEqual([codes(one) for one in report["devices"]],
                         [["memory"]] * 8)

    def test_a_t4_in_use(self):
        self.on("tesla-t4-processes", "busy", "--memory 14GiB")
        report = self.on("tesla-t4-processes", "infeasible", "--needs bf16")
        self.assertEqual(codes(report["devices"][0]), ["capability"])

    def test_mig(self):
        report = self.on("a100-sxm4-mig", "infeasible", "--memory 30GiB")
        self.assertEqual([codes(one) for one in report["devices"]],
                         [["mig-parent"]] + [["memory"]] * 4)
        report = self.on("a100-sxm4-mig", "feasible", "--memory 19GiB")
        self.assertEqual(report["placement"], [report["devices"][1]["id"]])

    def test_failed_cards(self):
        report = self.on("MOCK-gb200-ecc-injected", "feasible", "--memory 1G")
        self.assertEqual([set(codes(one)) for one in report["devices"]],
                         [{"failed"}, set()])
        report = self.on("MOCK-gb200-lost", "infeasible", "--memory 1G")
        self.assertEqual(codes(report["devices"][1]), ["failed"])
