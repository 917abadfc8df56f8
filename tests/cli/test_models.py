"""A model's estimate, as check prints it."""
import json

from harness import CliTest

GIB = 1 << 30
CONFIG = json.dumps({
    "model_type": "qwen2", "torch_dtype": "bfloat16", "hidden_size": 3584,
    "num_attention_heads": 28, "num_key_value_heads": 4,
    "num_hidden_layers": 28, "intermediate_size": 18944, "vocab_size": 152064,
    "max_position_embeddings": 32768}, indent=1)


class ModelTest(CliTest):
    def fleet(self, gib):
        return ("--data", self.turtle("fleet.ttl", f"""
            <urn:example:d> a gpu:GPUDevice ; gpu:computeCapability "8.9" ;
                gpu:memoryCapacity {gib * GIB} ."""))

    def test_json_gives_one_devices_share(self):
        self.write("jobs/qwen/config.json", CONFIG)
        job = self.write("jobs/job.yaml", "model: qwen\nengine: vllm\n")
        workload = self.json("check", job, *self.fleet(48))["workload"]
        self.assertEqual(workload["parameters"], 7615616512)
        self.assertEqual(workload["weights_bytes"], 2 * 7615616512)
        self.assertEqual(workload["kv_cache_bytes"], 32768 * 28 * 2048)
        self.assertIn("GPUInference", workload["classes"])
        self.assertEqual(workload["model"]["memory_fraction"], 0.9)
        for end in ("low_bytes", "high_bytes"):
            self.assertEqual(
                workload["memory_" + end],
                sum(part[end] for part in workload["model"]["breakdown"]))

    def test_text_shows_the_breakdown_and_the_assumptions(self):
        text = self.gpukg("check", "--model", self.write("c.json", CONFIG),
                          *self.fleet(15), status=5).stdout
        self.assertRegex(text, r"^marginal: 1 GPU with 14.4 GiB to 15\.")
        self.assertRegex(text, r"KV cache +224 MiB +224 MiB")
        self.assertIn("7,615,616,512 parameters", text)
        self.assertIn("assumed: a context of 4096 tokens", text)
        self.assertIn("assumed: bf16, as c.json:3 has it", text)

    def test_the_sizes_that_divide_are_named(self):
        text = self.gpukg("check", "--model", self.write("c.json", CONFIG),
                          "--tp", "8", *self.fleet(48), status=1).stdout
        self.assertIn("--tp 1, 2 or 4", text)

    def test_a_flag_replaces_a_files_missing_model(self):
        job = self.write("job.yaml", "gpus: 1\nmodel: absent\n")
        self.refused("check", job, *self.fleet(48), saying="job.yaml:2")
        self.gpukg("check", job, "--model", self.write("c.json", CONFIG),
                   *self.fleet(48))

    def test_a_site_can_add_a_larger_term(self):
        rules = self.turtle("site.ttl", f"""
            <urn:example:sidecar> gpu:termMode "transformers" ;
                gpu:termPart gpu:ContextPart ;
                gpu:termQuantity gpu:ProcessCount ;
                gpu:lowFactor {40 * GIB} ; gpu:highFactor {40 * GIB} .""")
        self.gpukg("check", "--model", self.write("c.json", CONFIG),
                   "--rules", rules, *self.fleet(48), status=1)
