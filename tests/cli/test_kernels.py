"""`--kernel`: builds on real compilers, launch maps, and the two examples."""
from harness import PROGRAM, ROOT
from machine import CUDA, MachineTest

EXAMPLES = ROOT / "examples" / "kernels"
FILL = "__kernel void fill(__global int *out) { out[get_global_id(0)] = 1; }\n"
TILED = """
__kernel __attribute__((reqd_work_group_size(4, 2, 1)))
void tiled(__global int *out) {
  __local int tile[WORDS];
  tile[out[0]] = out[1];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[2] = tile[out[3]];
}
"""


def reasons(report, device=0):
    return [(reason["code"], reason["text"])
            for reason in report["devices"][device]["reasons"]]


class KernelTest(MachineTest):
    def check(self, *options, file="k.cl", **more):
        return self.json("check", "--kernel", file, "--allow-cpu", *options,
                         env=self.env, **more)

    def has(self, found, **wanted):
        self.assertEqual({key: found[key] for key in wanted}, wanted)

    def one_reason(self, report, code, text):
        (found,) = reasons(report)
        self.assertEqual(found[0], code)
        self.assertIn(text, found[1])


class CompilerTest(KernelTest):
    def setUp(self):
        super().setUp()
        self.env = self.machine(pocl=True)

    def test_a_failure_names_the_users_files_and_lines(self):
        self.write("my kernels/sizes.h", "// é\r\nint f(void) { return lost; }".encode(
            "utf-16"))
        self.write("my kernels/k.cl", '\ufeff#if 0\r\n#include "sizes.h"\r\n#else\r\n'
                   '#include "sizes.h"\r\n#endif\r\nint g(void) { return gone; }\r\n')
        report = self.check(file="my kernels/k.cl", status=1)
        self.one_reason(report, "kernel-build", "my kernels/sizes.h:2:")
        (build,) = report["kernel"]["builds"]
        self.assertEqual(build["outcome"], "failed")
        self.assertRegex(build["log"], r"my kernels/k.cl:6:.*gone")
        self.write("k.cl", "\n#error \033[2J\n")
        text = self.gpukg("check", "--kernel", "k.cl", "--allow-cpu",
                          env=self.env, status=1).stdout
        self.assertRegex(text, r"\| .*k.cl:2:")
        self.assertNotIn("\033", text)

    def test_a_job_file_finds_its_kernel_and_headers_however_they_are_saved(self):
        self.write("job/a.h", '#pragma once\n#include "inner/b.h"\nint one(void) '
                   "{ return 1; }")
        self.write("job/inner/b.h", '\ufeff#include "a.h"\r#define WORDS (N * 2)\r')
        self.write("job/k.cl", ('#include "a.h" /* twice\n */\n # include "a.h"\n'
                                '/*\n#include "bad.h"\n*/' + TILED).replace(
                                    "\n", "\r\n").encode("utf-16"))
        self.write("job/bad.h", "/* */ no code")
        self.write("job/job.yaml", "kernel: k.cl\nbuild-options: -DN=50\n"
                   "global-size: 10x3\nallow-cpu: true\n")
        report = self.json("check", "job/job.yaml", env=self.env)
        (kernel,) = report["kernel"]["builds"][0]["kernels"]
        self.has(kernel, name="tiled", required_work_group=[4, 2, 1],
                 local_memory_bytes=400)
        self.has(kernel["launch"], work_group_source="required", groups=6,
                 padding_items=18)
        self.assertIn("round it up", kernel["notes"][0])

    def test_a_launch_is_held_to_the_kernel_that_it_is_for(self):
        self.write("k.cl", FILL + TILED)
        words = ("--build-options", "-DWORDS=8")
        tiled = (*words, "--kernel-name", "tiled")
        self.check(*words, "--work-group", "8")
        self.one_reason(self.check(*words, "--work-group", "16", status=3),
                        "missing-fact", "only some")
        self.check(*words, "--work-group", "16", "--kernel-name", "fill")
        self.one_reason(self.check(*tiled, "--work-group", "2x4", status=1),
                        "work-group", "only with --work-group 4x2")
        self.one_reason(self.check(*words, "--kernel-name", "tile", status=1),
                        "kernel-build", "no kernel called tile; it has fill, tiled")

    def test_every_kernel_of_a_large_file_is_named(self):
        names = [f"a_kernel_with_a_long_name_{n:02}" for n in range(40)]
        self.write("k.cl", "".join(f"kernel void {name}() {{}}\n" for name in names))
        self.one_reason(self.check("--kernel-name", "other", status=1),
                        "kernel-build", ", ".join(names))

    def test_bad_options_fail_the_build(self):
        self.write("k.cl", FILL)
        self.one_reason(self.check("--build-options", "-no-such", status=1),
                        "kernel-build", "does not build")

    def test_local_memory_counts_the_kernels_own(self):
        self.env = self.oclgrind(OCLGRIND_LOCAL_MEM_SIZE="1024")
        self.write("k.cl", TILED)
        for words, stated, needed in [(512, (), "2"), (192, ("--local-memory", "512B"),
                                                       "1.25")]:
            report = self.check(f"--build-options=-DWORDS={words}", *stated, status=1)
            self.one_reason(report, "local-memory", f"kernel tiled needs {needed}")
        report = self.check("--build-options=-DWORDS=192", "--local-memory", "1KiB")
        self.assertIn("taken to include",
                      report["kernel"]["builds"][0]["kernels"][0]["notes"][0])


class DeviceTest(KernelTest):
    def setUp(self):
        super().setUp()
        self.write("k.cl", FILL)
        self.env = self.machine(icds=["units=108|uuid=1"])

    def test_a_launch_is_mapped_onto_groups_units_waves_and_lanes(self):
        self.env = self.machine(icds=["|uuid=1,units=108|uuid=2,units=4,wave=64"])
        launch = ("--global-size", "1000", "--work-group", "100")
        narrow, wide = (build["kernels"][0]["launch"]
                        for build in self.check(*launch)["kernel"]["builds"])
        self.has(narrow, groups=10, waves_per_group=4, waves=40, lanes=1280,
                 idle_lanes=280, padding_items=0, idle_compute_units=98, rounds=1)
        self.has(wide, waves=20, idle_lanes_per_group=28, idle_compute_units=0,
                 rounds=3, last_round_idle_compute_units=2)
        text = self.gpukg("check", "--kernel", "k.cl", *launch, env=self.env).stdout
        self.assertIn("idle lanes: 280 of 1280 (21.8%)", text)
        self.assertIn("idle compute units: 98 of 108", text)
        proof = self.gpukg("explain", "?kernel gpu:idleUnits 98", "--kernel", "k.cl",
                           *launch, env=self.env).stdout
        self.assertIn("CL_DEVICE_MAX_COMPUTE_UNITS", proof)

    def test_a_missing_work_group_is_assumed_and_said(self):
        (kernel,) = self.check("--global-size", "300x2x3")["kernel"]["builds"][0][
            "kernels"]
        self.has(kernel["launch"], work_group=[256, 1, 1], groups=12,
                 work_group_source="assumed")
        self.assertIn("driver would choose", *kernel["notes"])

    def test_the_kernels_limit_and_each_axis_bind(self):
        self.env = self.machine(icds=["|uuid=1,kernel_group=128"])
        report = self.check("--work-group", "129", status=1)
        self.one_reason(report, "work-group", "kernel fake allows 128")
        self.assertIn("The most that fits now is --work-group 128.",
                      report["suggestions"])
        self.one_reason(self.check("--work-group", "1x1x65", status=1),
                        "work-group", "65 items along z")
        self.env = self.machine(icds=[f"{CUDA}|uuid=1,kernel_group=256"])
        self.one_reason(self.check("--work-group", "512", status=3),
                        "work-group", "only 256")

    def test_one_doubtful_kernel_keeps_a_file_from_being_ruled_out(self):
        for first, expected in [("Doubtful", ["Doubtful"]),
                                ("TooLarge", ["TooLarge", "TooLarge"])]:
            facts = self.turtle("build.ttl", f"""
                ex:a gpu:assessedBuild ex:b . ex:b gpu:chosenKernel ex:j, ex:k .
                ex:j gpu:misfit [ gpu:misfitKind gpu:KernelGroup{first} ] .
                ex:k gpu:misfit [ gpu:misfitKind gpu:KernelGroupTooLarge ] .""")
            rows = self.select("--data", facts, """
                SELECT ?kind { ?a gpu:reason ?why . ?why gpu:reasonKind ?kind }""")
            self.assertEqual([row["kind"].split("KernelGroup")[1] for row in rows],
                             expected)

    def test_the_text_asks_for_a_global_size_that_is_missing(self):
        env = self.machine(icds=["|uuid=1"])
        for more in ([], ["--global-size", "64"]):
            text = self.gpukg("check", "--kernel", "k.cl", *more, env=env).stdout
            self.assertEqual("give --global-size" in text, not more)

    def test_a_compiler_that_misbehaves_costs_only_its_device(self):
        self.env = self.machine(icds=[
            "|uuid=1|uuid=2,crash=clBuildProgram|uuid=3,hang=clBuildProgram"
            "|uuid=4,fail=clBuildProgram:-6|uuid=5,crash=clCreateKernelsInProgram"])
        report = self.check("--probe-timeout", "10s")
        self.assertEqual([device["verdict"] for device in report["devices"]],
                         ["feasible"] + ["unknown"] * 4)
        for device, text in enumerate(["crashed in clBuildProgram", "hung in",
                                       "CL_OUT_OF_HOST_MEMORY", "crashed"], 1):
            self.assertIn(text, reasons(report, device)[0][1])

    def test_a_device_that_is_not_live_is_unknown(self):
        self.gpukg("probe", "--store", "s.db", env=self.env)
        self.write("all.ttl", self.gpukg("export", "--asserted", "--store", "s.db",
                                         env=self.env).stdout)
        self.gpukg("allocate", "--kernel", "k.cl", "--shared", "--memory", "1MiB",
                   "--store", "s.db", "--live", env=self.env)
        for source in [("--store", "s.db"), ("--data", "all.ttl")]:
            report = self.check(*source, status=3)
            self.one_reason(report, "missing-fact", "did not probe")
            self.assertIn("--live", report["suggestions"][0])
            self.check(*source, "--live")

    def test_runs_are_evidence_only_for_the_same_source(self):
        self.write("k.cl", '#include "k.h"\n' + FILL)
        self.write("k.h", "#define N 1")
        job = ("--name", "fill", "--store", "s.db")
        self.gpukg("run", "--kernel", "k.cl", *job, "--", "true", env=self.env)
        self.assertEqual(len(self.check(*job, "--live", file="./k.cl")["runs"]), 1)
        self.write("k.h", "#define N 2")
        self.assertEqual(self.check(*job, "--live")["runs"], [])

    def test_a_device_that_cannot_be_asked_is_unknown(self):
        self.env = self.machine(nvml="|uuid=1|uuid=2,mode=3,processes=1",
                                icds=[f"{CUDA}|uuid=2,crash=clCreateContext"])
        builds = self.check(status=3)["kernel"]["builds"]
        self.assertEqual([build["outcome"] for build in builds], ["skipped"] * 2)

    def test_bad_input_is_refused(self):
        self.write("binary.cl", b"\x03\x02\x23\x07\x00\x01\x02\x03\x04")
        for options, saying in [
            (("--kernel", "absent.cl"), "no kernel file"),
            (("--kernel", "binary.cl"), "binary.cl"),
            (("--global-size", "64"), "no --kernel is given"),
            (("--kernel", "k.cl", "--global-size", "1x2x3x4"), "up to three"),
            (("--kernel", "k.cl", "--work-group", "65536x65536"), "from 1 to"),
        ]:
            with self.subTest(options):
                self.refused("check", *options, saying=saying, env=self.env)


class ExampleTest(KernelTest):
    def setUp(self):
        super().setUp()
        self.env = self.machine(pocl=True)

    def run_example(self, name, *count, options=(), **more):
        return self.gpukg("run", EXAMPLES / f"{name}.yaml", "--store", "s.db", *options,
                          "--", PROGRAM.parent / "examples" / name, *count,
                          env=self.env, **more)

    def report(self, name, *options):
        return self.json("check", EXAMPLES / f"{name}.yaml", "--live", *options,
                         env=self.env)

    def test_measured_rates_classify_the_examples(self):
        # Either intensity is over ten times from the ridge, so load cannot tip it.
        self.gpukg("probe", "--bench", "--only", "bandwidth,fp32", "--budget", "1h",
                   "--store", "s.db", env=self.env)
        for name, bound in [("vector_add", "memory"), ("nbody", "compute")]:
            self.has(self.report(name, "--store", "s.db")["placed"][0]["performance"],
                     bound=bound, peak_flops_source="measured")

    def test_the_examples_record_times_that_no_bound_exceeds(self):
        # Load lowers a measured rate, and so raises its bound. These rates cannot
        # be too low: no core passes 6 GHz, 64 operations or 64 bytes a cycle.
        (row,) = self.select("SELECT * { ?device gpu:computeUnits ?units }",
                             env=self.env)
        rate = int(row["units"]) * 6 * 10**9 * 64
        self.turtle("peak.ttl", f"<{row['device']}> gpu:peakFP32 {rate} ; "
                    f"gpu:memoryBandwidth {rate} .")
        for name, work in [("vector_add", 3 * 4 * 2**26), ("nbody", 18 * 8192**2)]:
            self.assertIn("verified", self.run_example(name).stdout)
            report = self.report(name, "--store", "s.db", "--data", "peak.ttl")
            least = report["placed"][0]["performance"]["kernel_seconds_min"]
            (run,) = report["runs"]
            self.assertAlmostEqual(least * rate / work, 1, places=3)
            self.assertLess(least, run["reported_seconds"])

    def test_an_example_uses_the_device_that_it_was_granted(self):
        self.env["POCL_DEVICES"] = "basic pthread"
        names = set()
        for _ in range(2):
            done = self.run_example("nbody", 64)
            name = done.stdout.splitlines()[0].removeprefix("device: ")
            self.assertIn(f"holds {name} (", done.stderr)
            names.add(name)
            self.gpukg("allocate", "--allow-cpu", "--store", "s.db", env=self.env)
        self.assertEqual(len(names), 2)

    def test_the_examples_check_their_results(self):
        self.env = self.oclgrind(OCLGRIND_DATA_RACES="1")
        log = self.folder / "oclgrind.log"
        gpu = ("--memory", "1MiB", "--buffer", "1MiB")
        for name in ("vector_add", "nbody"):
            self.env.pop("OCLGRIND_BUILD_OPTIONS", None)
            self.assertIn("device: Oclgrind",
                          self.run_example(name, 70, options=gpu).stdout)
            self.assertEqual(log.read_text(), "")
            self.env["OCLGRIND_BUILD_OPTIONS"] = "-Dget_global_id=get_group_id"
            self.assertIn("results are wrong",
                          self.run_example(name, 70, options=gpu, status=1).stderr)
