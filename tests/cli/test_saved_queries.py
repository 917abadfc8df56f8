"""The answer of each query in queries/ on one small fleet."""
from harness import ROOT, CliTest

REPORT = ROOT / "tests/fixtures/nvidia-smi/mixed.xml"
MORE = """
ex:n2 gpu:hostName "n2" .
ex:t4 a gpu:GPUDevice ; gpu:host ex:n2 ; gpu:model "Tesla T4" ;
    gpu:busAddress "0000:01:00.0" ; gpu:driverVersion "535.1" ;
    gpu:memoryCapacity 16106127360 ; gpu:usedMemory 10737418240 ;
    gpu:utilisation 0 ; gpu:processCount 2 ; gpu:runtime ex:cl ;
    gkg:observedAt "2026-03-02T09:31:00Z"^^xsd:dateTime .
ex:alias owl:sameAs ex:t4 .
ex:cl gpu:runtimeName "OpenCL" ; gpu:runtimeVersion "3.0" .
ex:run gpu:launchedOn ex:t4 ; gpu:launchedWith ex:cl ; gpu:verified true ;
    gpu:driverVersion "535.1" .
ex:lease gpu:allocatedDevice ex:t4 ; gpu:allocatedTo ex:job ;
    gpu:allocatedMemory 2147483648 .
ex:t4 gpu:cpuAffinity "0-7" ; gpu:numaNode 0 ; gpu:link ex:bridge, ex:switch .
ex:odd gpu:link ex:bridge .
ex:bridge gpu:linkKind "NV2" .
ex:nic gpu:adapterName "mlx5_0" ; gpu:link ex:switch .
ex:switch gpu:linkKind "PIX" .
ex:one a gpu:Benchmark ; gpu:benchmarkOf ex:sim ; gpu:elapsedSeconds 90 ;
    gpu:benchmarkedOn ex:t4 ; gpu:benchmarkedWith ex:cl ;
    gpu:driverVersion "535.1" .
ex:two a gpu:Benchmark ; gpu:benchmarkOf ex:sim ; gpu:elapsedSeconds 50 ;
    gpu:benchmarkedOn ex:t4 ; gpu:benchmarkedWith ex:cl ;
    gpu:driverVersion "535.1" ; gpu:benchmarkedDevices 2 .
ex:odd a gpu:GPUDevice ; gpu:model "Odd" ; gpu:memoryCapacity 1073741824 .
"""
BUSY = "n1,0000:17:00.0,NVIDIA L40"
LOST = "n1,0000:65:00.0,NVIDIA L40"
HOT = "n1,0000:b1:00.0,NVIDIA L40"
LARGE = "n1,0000:3b:00.0 MIG 1/0,NVIDIA A30"
SMALL = "n1,0000:3b:00.0 MIG 5/0,NVIDIA A30"
T4 = "n2,0000:01:00.0,Tesla T4"

ANSWERS = {
    "affinity": ["n2,0000:01:00.0,0,0-7,mlx5_0"],
    "allocations": [f"urn:example:job,{T4},2.0,held"],
    "build-targets": ["sm_75,1,1", "sm_80,1,1", "sm_89,3,1", "unknown,1,1"],
    "busy": [f"{BUSY},97,20.0"],
    "drivers": [",,unknown host,1", "535.1,,n2,1", "550.90.07,12.4,n1,4"],
    "free-memory": [f"{HOT},44.4,measured", f"{BUSY},24.4,measured",
                    f"{LARGE},7.7,measured", f"{SMALL},5.8,measured",
                    f"{T4},3.0,measured",
                    "unknown host,urn:example:odd,Odd,1.0,assumed"],
    "held-but-idle": [f"{T4},10.0,2"],
    "host-capacity": ["n1,4,4,106.3", "n2,1,1,15.0", "unknown host,1,1,1.0"],
    "hottest": [f"{HOT},91,hw_thermal_slowdown", f"{BUSY},71,sw_power_cap"],
    "idle": [f"{SMALL},5.8", f"{HOT},44.4"],
    "inventory": ["NVIDIA L40,45.0,2,1", "NVIDIA A30,24.0,1,1",
                  "NVIDIA L40,,1,1", "Odd,1.0,1,1", "Tesla T4,15.0,1,1"],
    "last-seen": ["unknown host,,0", "n1,2026-03-02T09:30:00Z,0",
                  "n2,2026-03-02T09:31:00Z,0"],
    "links": ["n2,NV2,1", "unknown host,NV2,1"],
    "mig-slices": [f"{LARGE},,28,11.7,7.7", f"{SMALL},,14,5.8,5.8"],
    "power": ["n1,2,335"],
    "precisions": ["NVIDIA A30,Ampere,yes,yes,yes,yes,no,no",
                   "NVIDIA L40,Ada Lovelace,yes,yes,yes,yes,yes,no",
                   "Odd," + ",unknown" * 6,
                   "Tesla T4,Turing,yes,yes,no,no,no,no"],
    "ridge-points": ["NVIDIA A30,listed,10300,933,11.0",
                     "NVIDIA L40,listed,90500,864,104.7",
                     "Tesla T4,listed,8100,320,25.3"],
    "scaling": ["urn:example:sim,Tesla T4,1,1,90.0,100,",
                "urn:example:sim,Tesla T4,2,1,50.0,90,11"],
    "tested": [f"{T4},535.1,OpenCL,3.0"],
    "unhealthy": [
        f"{LOST},failed,it is off the bus or cannot be queried",
        f"{HOT},degraded,heat or the power supply is holding the device's "
        "clocks down"],
}
ONE_ROW = {
    "catalogue": "NVIDIA L40S,8.9,45.0,864",
    "terms": "https://w3id.org/gpukg/gpu#GPUGrid,"
             "All the blocks of one launch.",
}


class SavedQueriesTest(CliTest):
    def answer(self, name, *options):
        done = self.gpukg(
            "query", "--saved", name, "--results", "csv", *options,
            "--data", self.turtle("more.ttl", MORE),
            "--host", "n1", "--data", REPORT)
        return done.stdout.splitlines()[1:]

    def test_every_query_is_tested_and_states_its_question(self):
        paths = list(ROOT.glob("queries/*.rq"))
        self.assertEqual({path.stem for path in paths}, {*ANSWERS, *ONE_ROW})
        for path in paths:
            self.assertRegex(path.read_text(), r"\A# .+\?\n")

    def test_answers(self):
        for name, rows in ANSWERS.items():
            with self.subTest(name):
                self.assertEqual(self.answer(name), rows)
        for name, row in ONE_ROW.items():
            with self.subTest(name):
                self.assertIn(row, self.answer(name))

    def test_old_readings_show_no_device_idle(self):
        later = ("--as-of", "2026-03-03T12:00:00Z")
        self.assertEqual(self.answer("idle", *later), [])
        self.assertIn("n2,2026-03-02T09:31:00Z,1",
                      self.answer("last-seen", *later))

    def test_what_a_scheduler_holds_is_not_free(self):
        done = self.gpukg(
            "query", "--saved", "free-memory", "--results", "csv",
            "--data", ROOT / "tests/cases/scheduler-ageing/input.ttl")
        self.assertEqual(
            done.stdout.splitlines()[1:],
            ["urn:example:shared,urn:example:beside,,0.0,assumed"])
