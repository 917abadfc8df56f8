"""Links in a placement, the funnel, suggestions for a model, and --max."""
import json
import re

from harness import EXITS, CliTest

GIB = 1 << 30


def llama(width, layers, heads, inner):
    return {"model_type": "llama", "torch_dtype": "bfloat16",
            "hidden_size": width, "num_hidden_layers": layers,
            "num_attention_heads": heads, "num_key_value_heads": 8,
            "intermediate_size": inner, "vocab_size": 128256,
            "max_position_embeddings": 131072, "tie_word_embeddings": False}


MODELS = {
    "8b": llama(4096, 32, 32, 14336),
    "70b": llama(8192, 80, 64, 28672),
    "7b": {**llama(3584, 28, 28, 18944), "model_type": "qwen2",
           "num_key_value_heads": 4, "max_position_embeddings": 32768},
}


def cards(count, gib, host="h", capability="8.0", more=""):
    size = int(gib * GIB)
    return "".join(
        f'ex:{host}{i} a gpu:GPUDevice ; gpu:host ex:{host} ; '
        f'gpu:deviceIndex {i} ; gpu:computeCapability "{capability}" ; '
        f'gpu:memoryCapacity {size} ; gpu:freeMemory {size} ; {more} .\n'
        for i in range(count))


def changed(flags, change):
    """Return `flags`, which all take a value, with those of `change`."""
    kept = [pair for pair in zip(flags[::2], flags[1::2])
            if pair[0] not in change]
    return [*sum(kept, ()), *change]


class AdviceTest(CliTest):
    def given(self, *statements):
        self.data = ("--data", self.turtle("fleet.ttl", "".join(statements)))

    def model(self, name):
        return "--model", self.write("config.json", json.dumps(MODELS[name]))

    def check(self, verdict, *flags):
        return self.json("check", *flags, *self.data, status=EXITS[verdict])

    def changes(self, report):
        """Return the flags of each suggestion that has some."""
        return list(filter(None, (
            " ".join(re.findall(r"--[a-z-]+(?: [\w.]*\w)?", text))
            for text in report["suggestions"])))

    def follow(self, verdict, *flags):
        """Return the suggested flags, once each is seen to be feasible."""
        changes = self.changes(self.check(verdict, *flags))
        for change in changes:
            self.check("feasible", *changed(flags, change.split()))
        return changes


class LinkTest(AdviceTest):
    def links(self, host, count, kinds):
        return "".join(
            f'ex:{host}{i} gpu:link ex:l{host}{i}{j} . '
            f'ex:{host}{j} gpu:link ex:l{host}{i}{j} . '
            f'ex:l{host}{i}{j} gpu:linkKind "{kinds.get((i, j), "SYS")}" .\n'
            for j in range(count) for i in range(j))

    def placed(self, *flags):
        report = self.check("feasible", *flags)
        return ([name.split(":")[-1] for name in report["placement"]],
                report["weakest_link"])

    def test_the_best_linked_come_first(self):
        self.given(cards(5, 80), self.links("h", 5, {
            (0, 1): "NV2", (3, 4): "NV12", (0, 2): "PIX", (1, 2): "PHB"}))
        self.assertEqual(self.placed("--gpus", "2"), (["h3", "h4"], "NV12"))
        self.assertEqual(self.placed("--gpus", "3"),
                         (["h0", "h1", "h2"], "PHB"))

    def test_links_come_before_size(self):
        self.given(cards(2, 80, "a"), self.links("a", 2, {(0, 1): "NV4"}),
                   cards(2, 48, "b"), self.links("b", 2, {(0, 1): "NV4"}),
                   cards(2, 24, "c"), self.links("c", 2, {}),
                   cards(2, 16, "d"))
        self.assertEqual(self.placed("--gpus", "2"), (["b0", "b1"], "NV4"))
        self.assertEqual(self.placed(), (["d0"], None))

    def test_no_link_outweighs_a_warning(self):
        self.given(cards(3, 80), self.links("h", 3, {(0, 1): "NV4"}),
                   "ex:h0 gpu:remapPending true .")
        self.assertEqual(self.placed("--gpus", "2"), (["h1", "h2"], "SYS"))


class FunnelTest(AdviceTest):
    def test_each_device_counts_once(self):
        self.given(cards(1, 16, "a", "7.0", "gpu:lost true"),
                   cards(2, 16, "b", "7.0"), cards(3, 24, "c"),
                   cards(1, 80, "d"))
        flags = "--memory 40G --needs bf16 --gpus 2".split()
        self.assertEqual(
            [(step["code"], step["removed"], step["left"])
             for step in self.check("infeasible", *flags)["funnel"]],
            [("failed", 1, 6), ("capability", 2, 4), ("memory", 3, 1)])
        self.assertIn("1  memory: too little memory (3 removed)", self.gpukg(
            "check", *flags, *self.data, status=1).stdout)
        self.assertEqual(self.check("feasible")["funnel"], [])


class SuggestionTest(AdviceTest):
    def test_a_site_rule_that_refuses_the_change_silences_it(self):
        self.given(cards(1, 24))
        self.assertEqual(self.follow("infeasible", "--memory", "30G"),
                         ["--memory 24GiB"])
        rules = self.turtle("site.ttl", '''
            ex:r a sh:SPARQLRule ; sh:construct """
            CONSTRUCT { ?a gpu:ruledOut "large jobs only" } WHERE {
                ?a gpu:assessedWorkload ?job . ?job gpu:requiredMemory ?bytes
                FILTER (?bytes < 30000000000) }""" .''')
        self.assertEqual(
            self.follow("infeasible", "--memory", "30G", "--rules", rules), [])

    def test_more_hosts_where_one_is_too_small(self):
        self.given(cards(2, 48, "a"), cards(2, 48, "b"))
        self.assertIn("--tp 2 --pp 2 --gpus 4 --nodes 2", self.follow(
            "infeasible", *self.model("70b"), "--engine", "vllm",
            "--context", "4096"))

    def test_training_by_adapters(self):
        self.given(cards(1, 40))
        self.assertIn("--train lora", self.follow(
            "infeasible", *self.model("8b"), "--train", "full",
            "--context", "512"))

    def test_changes_are_combined_where_none_helps_alone(self):
        short = (*self.model("7b"), "--context", "512")
        self.given(cards(1, 8, capability="7.5"))
        self.assertEqual(self.follow("infeasible", *short),
                         ["--dtype fp16 --quantization int4"])
        self.given(cards(2, 12, capability="7.5"))
        self.assertEqual(self.follow("infeasible", *short), ["--gpus 2 --dtype fp16"])
        self.given(cards(4, 16))
        self.assertEqual(self.follow("infeasible", *self.model("70b")),
                         ["--gpus 4 --quantization int4"])
        self.given(cards(8, 80))
        self.assertEqual(
            self.follow("infeasible", *self.model("70b"), "--train", "full"),
            ["--gpus 8 --checkpointing --train qlora"])

    def test_fp16_where_bf16_is_not_known(self):
        self.given(cards(1, 24).replace('gpu:computeCapability "8.0"',
                                        "gpu:supports gpu:FP16"))
        self.assertIn("It fits now with --dtype fp16, if the model keeps its accuracy "
                      "in it.", self.check("unknown", *self.model("7b"))["suggestions"])

    def test_a_change_that_must_wait_says_so(self):
        self.given(cards(2, 80), "ex:a gpu:allocatedDevice ex:h1 .")
        report = self.check("infeasible", *self.model("70b"))
        self.assertIn("Once devices come free, it fits with --gpus 2.",
                      report["suggestions"])


class MaximumTest(AdviceTest):
    def test_one_more_is_not_feasible(self):
        self.given(cards(1, 24))
        for option in "context", "batch":
            report = self.check("feasible", *self.model("8b"), "--max", option)
            self.assertEqual(report["max"]["bound"], "fleet")
            value = report["max"]["value"]
            self.check("feasible", *self.model("8b"), "--" + option, value)
            self.check("marginal", *self.model("8b"), "--" + option, value + 1)

    def test_the_models_limit(self):
        self.given(cards(1, 80))
        text = self.gpukg("check", *self.model("7b"), "--context", "9",
                          "--max", "context", *self.data).stdout
        self.assertIn("context is 32768, the model's limit.", text)
        self.assertRegex(text, r"gpukg explain .*fleet.ttl --context 32768\n")

    def test_no_value(self):
        self.given(cards(1, 8))
        report = self.check("infeasible", *self.model("8b"), "--max", "batch")
        self.assertIsNone(report["max"]["value"])

    def test_bad_use(self):
        self.given(cards(1, 8))
        self.refused("check", "--max", "batch", *self.data, saying="--model")
        self.refused("check", "--max", "tp", *self.data,
                     saying="not context or batch")


class BuildOptionTest(AdviceTest):
    def test_targets_as_people_paste_them(self):
        self.given(cards(1, 8, capability="8.9"))
        for text, count in ("['sm_80', 'compute_90']", 2), ("7.5;8.6+PTX", 2):
            report = self.check("feasible", "--archs", text)
            self.assertEqual(len(report["workload"]["archs"]), count)
        job = self.write("job.yaml", "cuda: 12.10\narchs: [sm_90]\n"
                         "library: [cudnn=9, nccl=2.21]\n")
        workload = self.check("infeasible", job)["workload"]
        self.assertEqual((workload["cuda"], workload["libraries"]),
                         ("12.10", ["cudnn=9", "nccl=2.21"]))
        self.check("unknown", job, "--archs", "SM_89")

    def test_bad_values(self):
        for flag, value, saying in [
                ("--cuda", "12", "major and minor"),
                ("--archs", "sm_80,ampere", '"ampere" is not a target'),
                ("--archs", "gfx90a:xnack+", "without its features"),
                ("--library", "cudnn>=9", "NAME=VERSION")]:
            self.refused("check", flag, value, saying=saying)
