"""What the catalogue adds to a device, and what it must not."""
from harness import CliTest

FORMATS = {"FP64", "Int64Atomics", "FP16", "BF16", "TF32", "FP8", "FP4"}
A100 = 'gpu:model "NVIDIA A100-SXM4-40GB"'
FLEET = f"""
ex:a100 a gpu:GPUDevice ; {A100} .
ex:l4 a gpu:GPUDevice ; gpu:model "NVIDIA L4" .
ex:l40s a gpu:GPUDevice ; gpu:model "NVIDIA L40S" .
ex:old a gpu:GPUDevice ; gpu:model "GeForce GTX 1080 Ti" .
ex:amd a gpu:GPUDevice ; gpu:model "AMD Instinct MI250X/MI250" .
ex:a10g a gpu:GPUDevice ; gpu:model "NVIDIA A10G" .
ex:byTarget a gpu:GPUDevice ; gpu:model "X" ; gpu:computeCapability "7.0" .
ex:byName a gpu:GPUDevice ; gpu:model "X" ; gpu:architectureName "Hopper" .
ex:future a gpu:GPUDevice ; gpu:computeCapability "19.0" ;
    gpu:architectureName "Hopper" .
ex:reported a gpu:GPUDevice ; {A100} ; gpu:computeCapability "8.9" ;
    gpu:architectureName "Own" ; gpu:memoryBandwidth 5 ;
    gpu:lacks gpu:FP64 ; gpu:supports gpu:FP4 .
ex:slice a gpu:MIGDevice ; {A100} ; gpu:partitionOf ex:a100 .
ex:orphan a gpu:MIGDevice ; {A100} .
ex:reportedSlice a gpu:MIGDevice ; {A100} ; gpu:partitionOf ex:reported .
"""


class CatalogueTest(CliTest):
    def setUp(self):
        super().setUp()
        self.rows = self.select(
            "SELECT * { ?d a gpu:Device ; ?p ?o }",
            "--data", self.turtle("fleet.ttl", FLEET))

    def values(self, device, name):
        return {row["o"].split("#")[-1] for row in self.rows
                if row["d"] == f"urn:example:{device}"
                and row["p"].endswith(f"#{name}")}

    def assert_lacks_only(self, device, lacking):
        self.assertEqual(self.values(device, "lacks"), lacking)
        self.assertEqual(self.values(device, "supports"), FORMATS - lacking)

    def test_a_whole_name_gives_the_product(self):
        for device, name, value in [
                ("a100", "computeCapability", "8.0"),
                ("a100", "architectureName", "Ampere"),
                ("a100", "peakFP64", "9700000000000"),
                ("l4", "memoryBandwidth", "300000000000"),
                ("l40s", "memoryBandwidth", "864000000000"),
                ("old", "computeCapability", "6.1"),
                ("amd", "gfxTarget", "gfx90a")]:
            self.assertEqual(self.values(device, name), {value})
        self.assert_lacks_only("a100", {"FP8", "FP4"})
        self.assert_lacks_only("amd", {"TF32", "FP8", "FP4"})
        self.assertEqual(self.values("a100", "memoryCapacity"), set())

    def test_an_unlisted_model_gets_what_its_chip_shows(self):
        self.assert_lacks_only("byTarget", {"BF16", "TF32", "FP8", "FP4"})
        self.assert_lacks_only("byName", {"FP4"})
        self.assertEqual(self.values("byName", "computeCapability"), set())
        for device in ("a10g", "future"):
            for name in ("catalogueEntry", "supports", "lacks"):
                self.assertEqual(self.values(device, name), set())

    def test_a_report_beats_the_catalogue(self):
        for device in ("reported", "reportedSlice"):
            self.assertEqual(self.values(device, "computeCapability"), {"8.9"})
            self.assert_lacks_only(device, {"FP64"})
        self.assertEqual(self.values("reported", "architectureName"), {"Own"})
        self.assertEqual(self.values("reported", "memoryBandwidth"), {"5"})

    def test_a_slice_has_the_architecture_but_not_the_peaks(self):
        for device in ("slice", "orphan"):
            self.assertEqual(self.values(device, "computeCapability"), {"8.0"})
            self.assert_lacks_only(device, {"FP8", "FP4"})
            for name in ("memoryBandwidth", "peakFP32", "peakFP16Tensor"):
                self.assertEqual(self.values(device, name), set())

    def test_the_proof_names_the_catalogue(self):
        done = self.gpukg(
            "explain", '<urn:example:a100> gpu:computeCapability "8.0"',
            "--data", "fleet.ttl")
        self.assertIn("ontology/catalogue.ttl", done.stdout)
        self.assertIn("0.95", done.stdout)

    def test_a_site_adds_a_product(self):
        site = self.turtle("site.ttl", """
            ex:entry gpu:listedName "NVIDIA A10G" ; gpu:figures ex:chip .
            ex:chip gpu:listedCapability "8.6" .""")
        self.gpukg("explain", "<urn:example:a10g> gpu:supports gpu:BF16",
                   "--data", "fleet.ttl", "--rules", site)
