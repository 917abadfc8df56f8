"""Each of doctor's checks fires on a graph that breaks it, and only then."""
import re

from harness import ROOT, SHARED, CliTest, needs_shared

REPORT = ROOT / "tests/fixtures/nvidia-smi/mixed.xml"
SOUND = """
ex:n a gpu:Host ; gpu:hostName "n" .
ex:d a gpu:GPUDevice ; gpu:host ex:n ; gpu:model "Tesla T4" ; gpu:uuid "U" ;
    gpu:driverVersion "550.1" ; gpu:runtime ex:cl ; gpu:utilisation 99 ;
    gpu:memoryCapacity 1000 ; gpu:freeMemory 900 ;
    gkg:observedAt "2026-03-02T09:30:00Z"^^xsd:dateTime .
ex:cl a gpu:GPURuntime ; gpu:runtimeName "OpenCL" ; gpu:runtimeVersion "3.0" .
ex:job a gpu:GPUWorkload ; gpu:hasParallelOperations true ;
    gpu:requiredMemory 100 ; gpu:targetSeconds 20 .
ex:run a gpu:KernelLaunch ; gpu:kernel ex:k ; gpu:launchedOn ex:d ;
    gpu:launchedWith ex:cl ; gpu:launchedFor ex:job ; gpu:verified true ;
    gpu:driverVersion "550.1" ; gpu:kernelTime 50000 ; gpu:hostTime 90000 ;
    gkg:observedAt "2026-03-02T09:30:00Z"^^xsd:dateTime .
ex:lease gpu:allocatedDevice ex:d ; gpu:allocatedMemory 200 .
""" + "".join(f"""
ex:on{n} a gpu:Benchmark ; gpu:benchmarkOf ex:job ; gpu:benchmarkedOn ex:d ;
    gpu:benchmarkedWith ex:cl ; gpu:driverVersion "550.1" ;
    gpu:benchmarkedDevices {n} ; gpu:elapsedSeconds {10 // n} ;
    gpu:comparisonSet "all" .
""" for n in (1, 2))


def rule(head, body):
    return ('ex:rule a sh:SPARQLRule ; sh:construct '
            f'"CONSTRUCT {{ {head} }} WHERE {{ {body} }}" .')


def measured(name, device, gigabytes, verified="true", driver="550.1"):
    return (f"ex:{name} gpu:measuredOn ex:{device} ; gpu:measuredWith ex:cl ; "
            f'gpu:driverVersion "{driver}" ; gpu:measuredRuntimeVersion "3.0" ; '
            f"gpu:figureFor gpu:measuredBandwidth ; gpu:verified {verified} ; "
            f"gpu:medianValue {gigabytes}000000000 . ")


# Symptom: its check, the statements to add, and part of the finding.
ERRORS = {
    "failed-unmatched-device": (
        "failed", "ex:e gpu:setAsideAs gpu:OnlyMentioned ; gpu:lost true .",
        "matches no known device"),
    "wrong-measurement": (
        "speed", measured("m", "d", 250, verified="false"), "wrong results"),
    "quoted-capability": ("input", 'ex:d gpu:lacks "fp8" .', "is text"),
    "mixed-core": (
        "cores", "ex:x a gpu:GPUCore ; ex:p 1 . "
        + rule("?x a gpu:CPUCore", "?x ex:p 1"), "both a GPU core"),
    "blocked-core": (
        "cores", "gpu:GPUCore owl:equivalentClass gpu:CPUCore .", "equate"),
    "anonymous-device": ("identity", "ex:e a gpu:GPUDevice .", "no model"),
    "mixed-memory": (
        "memory", "ex:x a gpu:MemoryCapacity ; ex:p 1 . "
        + rule("?x a gpu:MemoryBandwidth", "?x ex:p 1"), "both a memory"),
    "blocked-memory": (
        "memory", "gpu:memoryCapacity rdfs:subPropertyOf "
        "gpu:memoryBandwidth .", "equate"),
    "unmeasured-optimum": (
        "utilisation", "ex:d a gpu:OptimalPerformance .", "called optimal"),
    "blocked-optimum": (
        "utilisation",
        rule("?d a gpu:OptimalPerformance", "?d gpu:utilisation 99"),
        "blocked"),
    "unmeasured-speedup": (
        "speedup", "ex:job a gpu:ProportionalSpeedup .", "job> claims"),
    "blocked-speedup": (
        "speedup", "gpu:MoreGPUs rdfs:subClassOf gpu:ProportionalSpeedup .",
        "blocked"),
    "launch-on-host": ("execution", "ex:r gpu:launchedOn ex:n .", "the host"),
    "kernel-outlasts-host": (
        "execution", "ex:r gpu:kernelTime 90000 ; gpu:hostTime 50000 .",
        "90000 ns within"),
    "linked-clocks": (
        "execution", "gpu:hostTime rdfs:subPropertyOf gpu:kernelTime .",
        "linked"),
    "stated-availability": (
        "allocation", "ex:d gpu:availableMemory 900 .", "900 bytes available"),
    "granted-twice": (
        "allocation", "ex:whole gpu:allocatedDevice ex:d .", "held whole"),
    "overcommitted": (
        "allocation", "ex:l gpu:allocatedDevice ex:d ; "
        "gpu:allocatedMemory 801 .", "1001 bytes promised"),
    "linked-allocation": (
        "allocation", "gpu:allocatedMemory rdfs:subPropertyOf "
        "gpu:freeMemory .", "linked"),
    "timing-without-context": (
        "context", "ex:r gpu:kernelTime 5 .", "no gpu:launchedFor"),
    "benchmark-without-context": (
        "context", "ex:b gpu:elapsedSeconds 5 .", "no gpu:benchmarkedOn"),
    "reading-without-device": (
        "context", "ex:typo gpu:temperature 40 .", "is no device"),
    "impossible-trust": ("provenance", "ex:x gkg:trust 90 .", "trust of 90"),
    "unsourced-figures": (
        "provenance", "ex:entry gpu:figures ex:f .", "no dcterms:source"),
    "loose-conclusion": (
        "paths", "ex:c a gpu:MemoryFeasibility .", "no known workload"),
    "unfounded-fit": (
        "paths", "ex:c a gpu:MemoryFeasibility ; gpu:device ex:d ; "
        "gpu:workload ex:other .", "said to fit"),
    "unfounded-candidate": (
        "paths", "ex:job gpu:candidateAccelerator ex:n .", "is no GPU"),
    "untested-compatibility": (
        "paths", "ex:c a gpu:RuntimeCompatibility .", "outside any tested"),
    "unmeasured-sufficiency": (
        "paths", "ex:c a gpu:PerformanceSufficiency .", "fast enough"),
    "blocked-sufficiency": (
        "paths", rule("?f a gpu:PerformanceSufficiency",
                      "?f a gpu:MemoryFeasibility"), "blocked"),
    "loose-launch": ("paths", "ex:r a gpu:KernelLaunch .", "no gpu:kernel"),
    "blocked-statement": (
        "blocked", "\n\ngpu:GPUCore rdfs:subClassOf gpu:CPUCore .",
        "site.ttl:3: blocked[G301]"),
    "blocked-rule": (
        "blocked", rule("?d gpu:memoryBandwidth ?n",
                        "?d gpu:memoryCapacity ?n"),
        "site.ttl:1: blocked[G304]"),
    "wrong-type": (
        "input", 'ex:d gpu:reservedMemory "80 GB" .', "80 GB, which is not"),
    "failed-device": ("failed", "ex:d gpu:health gpu:Failed .", "has failed"),
    "two-values": (
        "conflicts", "ex:d gpu:memoryCapacity 2000 .", "1000 and 2000"),
    "has-and-lacks": (
        "conflicts", "ex:d gpu:supports gpu:FP8 ; gpu:lacks gpu:FP8 .",
        "supports and lacks gpu:FP8"),
    "disjoint-kinds": (
        "conflicts", rule("?d a gpu:CPUDevice", "?d gpu:utilisation 99"),
        "both a gpu:CPUDevice"),
    "beyond-capacity": (
        "conflicts", "ex:d gpu:usedMemory 1001 .", "above its capacity"),
}
OTHER = 'ex:e a gpu:GPUDevice ; gpu:model "X" '
WARNINGS = {
    "hostless-device": ("identity", OTHER + ".", "no known host"),
    "unknown-architecture": ("identity", OTHER + ".", "no known architecture"),
    "no-driver-version": ("versions", OTHER + ".", "no driver version"),
    "no-software-version": (
        "versions", "ex:lib a gpu:GPULibrary .", "no gpu:libraryVersion"),
    "host-time-only": (
        "execution", "ex:r gpu:hostTime 5 ; gpu:launchedOn ex:d ; "
        "gpu:launchedFor ex:job .", "no kernel time"),
    "undated-reading": (
        "provenance", OTHER + "; gpu:temperature 40 .", "without a time"),
    "untyped-device": (
        "input", "ex:dd gpu:health gpu:Failed .", "not a known device"),
    "stray-policy": ("input", 'ex:nn gpu:ruledOut "x" .', "has no effect"),
    "stray-allocation": (
        "input", "ex:d gpu:allocatedTo ex:job .", "holds nothing"),
    "unknown-rule": (
        "input", "rule:nonesuch sh:deactivated true .", "no such rule"),
    "shared-host-name": (
        "conflicts", 'ex:m gpu:hostName "n" .', "count as two hosts"),
    "qualified-host-name": (
        "conflicts", 'ex:m gpu:hostName "n.example.org" .', "n and n.example.org"),
    "unknown-term": ("input", "ex:d gpu:utilization 5 .", "gpu:utilization"),
    "missing-cards": ("failed", "ex:n gpu:attachedGPUs 2 .", "describes 1"),
    "degraded-device": (
        "degraded", "ex:d gpu:remapPending true .", "memory repair"),
    "below-listed-figure": (
        "speed", measured("m", "d", 160), "160 GB/s, which is 50% of the cat"),
    "below-its-like": (
        "speed", measured("m", "d", 203) + measured("o", "e", 290) +
        'ex:e a gpu:GPUDevice ; gpu:host ex:n ; gpu:model "Tesla T4" ; '
        'gpu:driverVersion "550.1" ; gpu:runtime ex:cl .',
        "U (Tesla T4) is slow: its memory bandwidth is 203 GB/s, which is 70%"),
    "outdated-measurement": (
        "speed", measured("m", "d", 250, driver="535.1"), "another driver"),
    "harmless-xid": ("xid", "ex:d gpu:xid 13 .", "logged Xid 13, "),
    "unlisted-xid": ("xid", "ex:d gpu:xid 999 .", "does not know"),
    "two-readings": ("conflicts", "ex:d gpu:freeMemory 800 .", "800 and 900"),
    "disagreement": (
        "conflicts", 'ex:x gpu:disputedSubject ex:d ; gpu:disputedProperty '
        'gpu:model ; gpu:keptValue "A" ; gpu:keptFrom "a.xml" ; '
        'gpu:overruledValue "B" ; gpu:overruledFrom "b.csv" .', "b.csv"),
    "unmatched-device": (
        "conflicts", "ex:e gpu:setAsideAs gpu:Unconfirmed .", "not counted"),
    "shared-uuid": ("conflicts", OTHER + '; gpu:uuid "U" .', "same UUID"),
}


class DoctorTest(CliTest):
    def examine(self, statements, *options, status=0):
        role = "--rules" if "sh:" in statements else "--data"
        return self.json(
            "doctor", "--data", self.turtle("sound.ttl", SOUND), *options,
            role, self.turtle("site.ttl", statements), status=status)

    def assert_finds(self, report, check, severity, text):
        found = [finding for finding in report["findings"]
                 if (finding["check"], finding["severity"])
                 == (check, severity) and text in finding["text"]]
        self.assertTrue(found, report["findings"])
        self.assertTrue(found[0]["help"])
        self.assertIn((check, severity), [(line["name"], line["status"])
                                          for line in report["checks"]])

    def test_a_sound_graph_passes(self):
        report = self.examine(
            "ex:alias owl:sameAs ex:d . ex:host owl:sameAs ex:n . "
            + measured("m", "d", 250))
        self.assertEqual(report["findings"], [])
        self.assertEqual(
            sum(check["coherence"] for check in report["checks"]), 11)
        claims = self.select(
            "SELECT DISTINCT ?kind { [] gpu:licensedBy [] ; a ?kind }",
            "--data", "sound.ttl")
        self.assertEqual(len(claims), 3)

    def test_an_export_is_as_sound_as_its_sources(self):
        done = self.gpukg("export", "--host", "n1", "--data", REPORT)
        report = self.json("doctor", "--data",
                           self.write("all.ttl", done.stdout), status=1)
        self.assertEqual([finding["check"] for finding in report["findings"]],
                         ["failed", "degraded"])

    def test_every_symptom_is_tested(self):
        shipped = {name for path in ROOT.glob("ontology/*.ttl") for name
                   in re.findall(r"(?m)^symptom:(\S+)", path.read_text())}
        self.assertEqual(shipped,
                         {*ERRORS, *WARNINGS, "no-devices", "stale-device",
                          "future-reading"})

    def test_each_symptom_fires(self):
        for cases, severity in [(ERRORS, "error"), (WARNINGS, "warning")]:
            for name, (check, statements, text) in cases.items():
                with self.subTest(name):
                    report = self.examine(statements,
                                          status=int(severity == "error"))
                    self.assert_finds(report, check, severity, text)

    def test_no_devices(self):
        report = self.json("doctor", "--data", self.turtle("none.ttl", ""))
        self.assert_finds(report, "input", "warning", "no device is known")

    def test_readings_go_stale_but_a_failure_stands(self):
        arguments = ("doctor", "--host", "n1", "--data", REPORT, "--as-of")
        fresh = self.json(*arguments, "2026-03-02T09:31:00Z", status=1)
        self.assertEqual([finding["check"] for finding in fresh["findings"]],
                         ["failed", "degraded"])
        old = self.json(*arguments, "2026-04-01T00:00:00Z", status=1)
        self.assert_finds(old, "stale", "warning", "at 2026-03-02T09:30:00Z")
        self.assertIn("UTC is assumed", old["findings"][-1]["help"])
        self.assert_finds(old, "failed", "error", "n1 0000:65:00.0")

    def test_the_text_leads_with_what_is_wrong(self):
        done = self.gpukg("doctor", "--host", "n1", "--data", REPORT, status=1)
        self.assertRegex(
            " ".join(done.stdout.split()),
            r"^1 error and 1 warning\. error .* - n1 0000:65:00\.0 \(NVIDIA "
            r"L40\) has failed: .* help: drain the host.* warning .* ok ")

    def test_long_lists_are_cut_and_text_stays_text(self):
        fleet = "".join(f'ex:d{i} a gpu:GPUDevice ; gpu:model "\\u001b[2J" ; '
                        "gpu:lost true ." for i in range(13))
        done = self.gpukg("doctor", "--data", self.turtle("f.ttl", fleet),
                          status=1)
        self.assertIn("and 3 more", done.stdout)
        self.assertNotIn("\x1b", done.stdout)

    def test_a_site_adds_a_check(self):
        symptom = ('ex:check gpu:checkName "site" . ex:s gpu:symptomOf '
                   'ex:check ; sh:message "{2} at {1}" ; gpu:advice "cool it" '
                   '; sh:select "SELECT ?d ?u { ?d gpu:utilisation ?u %s" .')
        self.assert_finds(self.examine(symptom % "}", status=1),
                          "site", "error", "99 at n U (Tesla T4)")
        self.refused("doctor", "--data", self.turtle("bad.ttl", symptom % ""),
                     saying="urn:example:s")

    def test_this_machine_is_coherent(self):
        self.write("here.ttl", self.gpukg("probe").stdout)
        for source in ([], ["--data", "here.ttl"]):
            report = self.json("doctor", *source, status=None)
            self.assertEqual(
                [check["name"] for check in report["checks"]
                 if check["status"] != "ok" and (
                     check["coherence"]
                     or check["name"] in ("blocked", "input", "conflicts"))],
                [], report["findings"])

    @needs_shared
    def test_real_reports_show_only_what_is_wrong_with_them(self):
        expected = {
            "MOCK-gb200-ecc-injected": (1, ["failed"] * 2),
            "MOCK-gb200-lost": (1, ["failed"] * 3),
            "a100-sxm4-mig": (0, ["failed"]),
            "gtx-1070-ti-trimmed": (0, ["identity", "versions", "provenance"]),
        }
        paths = sorted(SHARED.glob("samples/nvidia-smi-xml/*.xml"))
        self.assertLess(set(expected), {path.stem for path in paths})
        for path in paths:
            with self.subTest(path.name):
                status, checks = expected.get(path.stem, (0, []))
                report = self.json("doctor", "--data", path, status=status)
                self.assertEqual(
                    [finding["check"] for finding in report["findings"]],
                    checks)
