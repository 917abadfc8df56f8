"""sbatch scripts as jobs."""
import json

from harness import SHARED, needs_shared
from job_files import CARD, FOUR_CARDS, LARGE, JobFileTest

NODES = """\
NodeName=a1 CPUTot=16 CPUAlloc=0 RealMemory=64000 State=IDLE \
Gres=gpu:a100:4 AvailableFeatures=ampere,ib Partitions=main
NodeName=a2 CPUTot=16 CPUAlloc=12 RealMemory=64000 State=MIXED \
Gres=gpu:v100:2 GresUsed=gpu:v100:0 AvailableFeatures=volta Partitions=main
NodeName=p1 CPUTot=16 CPUAlloc=0 RealMemory=64000 State=IDLE \
Gres=gpu:teslap100:2 Partitions=old
NodeName=h1 CPUTot=16 CPUAlloc=0 RealMemory=64000 State=IDLE \
Gres=(null) Partitions=new
"""
PARTITIONS = """\
PartitionName=main Default=YES MaxTime=01:00:00 Nodes=a[1-2] State=UP
PartitionName=old Default=NO MaxTime=UNLIMITED Nodes=p1 State=UP
PartitionName=new Default=NO MaxTime=UNLIMITED Nodes=h1 State=UP
"""


class Scripts(JobFileTest):
    def setUp(self):
        super().setUp()
        self.data = ("--data", self.write("nodes", NODES),
                     "--data", self.write("partitions", PARTITIONS))

    def script(self, options, body=""):
        return self.write("job.sh", f"#!/bin/sh\n#SBATCH {options}\n{body}\n")

    def test_an_own_line_in_small_letters_is_not_passed_over(self):
        self.expect(self.script("-G1", "#gpukg --memory 900G"), "feasible",
                    "not in capitals (line 3)")

    def test_directives_are_read_as_sbatch_reads_them(self):
        report = self.expect(self.script(
            "--gres=gpu:8 -J 'a # b' -N3#x",
            "  # still the header\n#SBATCH--gres gpu:2 -HN2\n"
            " #SBATCH -N5\n##SBATCH -N6\ntouch ran\n#SBATCH -N7"),
            "feasible", "--hold (line 4)", "indented", "follows the first")
        self.assertEqual(len(report["placement"]), 4)
        self.assertFalse((self.folder / "ran").exists())

    def test_what_sbatch_cannot_read_is_refused(self):
        for options, cause in (("--gpu=2", "ambiguous"), ("-t 1h", "a time"),
                               ("--gres = gpu:1", "without spaces"),
                               ("--partiton=a", "--partition"),
                               ("-G $N", "variables"), ("-G1\r", "CRLF"),
                               ("-t 1:2-3", "a time"), ("-t 1-2-3", "a time"),
                               ("--exclusive=all", "user, mcs or topo"),
                               ("-C a&(b", "malformed")):
            self.refused("check", self.script(options), *self.data,
                         saying=["job.sh:", cause])
        self.refused("check", self.write("bare", "#SBATCH -G1\n"), *self.data,
                     saying="#!")
        self.refused("check", self.write("cr", "#!/bin/sh\r#SBATCH -G1\r"),
                     *self.data, saying="CR line ends")

    def test_verdicts(self):
        for options, verdict, text in (
                ("--gpus-per-n=4", "feasible", "a100:3"),
                ("-G6", "feasible", "differ in model"),
                ("-G6 -N1", "infeasible", "nodes hold 4"),
                ("-G1 -N2", "infeasible", "more nodes than GPUs"),
                ("--gres=gpu:3 -N1 -w a[1-2]", "feasible", "--nodelist has"),
                ("--gres=gpu -N1 -w a[1-2] -C volta -x a2", "infeasible",
                 "--nodelist has"),
                ("--gres=gpu:a100=4 --resv-ports", "feasible", "a100:3"),
                ("-G1 --resources=r:1 --mem-update=10@5", "feasible",
                 "--resources=r:1"),
                ("-n2 --tres-per-task=gres/gpu", "feasible", '"gpus": 2'),
                ("-G1 --exclusive --mem-per-cpu=4000", "feasible", "a100"),
                ("-G a100:1 --exclusive --mem-per-cpu=4001", "unknown",
                 "all 16 CPUs"),
                ("-G1 --exclusive --mem-per-cpu=8G --hint=nomultithread",
                 "feasible", "every one"),
                ("-G a100:1 --exclusive --mem-per-gpu=16G", "infeasible",
                 "all 4 GPUs of its node, which makes 64 GiB"),
                ("--mem-per-gpu=1G", "feasible", "needs GPUs"),
                ("-G1 -t 60:01", "infeasible", "time limit of 60"),
                ("-G1 -t 0", "infeasible", "asks for unlimited time"),
                ("-G1 -t UNLIMITED -p old", "feasible", "teslap100"),
                ("-G v100:1 -c 8", "busy", "4 free"),
                ("-G v100:1 --exclusive", "busy", "runs other jobs"),
                ("--gres=gpus:1", "infeasible", "resource gpus"),
                ("--gres=gpu:2 -n 20", "feasible", '"gpus": 4'),
                ("-G1 -C ib*1", "feasible", "cannot evaluate"),
                ("-N4 --exclusive", "feasible", "asks for no GPU")):
            with self.subTest(options):
                self.expect(self.script(options), verdict, text)

    def test_required_nodes(self):
        self.write("nodes", "".join(
            f"NodeName={name} CPUTot=16 RealMemory=64000 State={state} "
            f"Gres=gpu:{gres} GresUsed=gpu:{used}\n"
            for name, gres, state, used in (
                ("a1", "a100:4", "IDLE", 0), ("a2", "a100:4", "IDLE", 0),
                ("a3", "a100:1", "IDLE", 0), ("v1", "v100:2", "IDLE", 0),
                ("d1", "a100:4", "DRAIN", 0), ("u1", "a100:4", "MIXED", 4))))
        self.write("partitions", "PartitionName=main Nodes=ALL State=UP\n")
        for options, flags, hosts in (
                ("-G6 -w a2", (), "a1 a2"), ("-G2 -w v1", (), "v1"),
                ("-G5 -w a3", (), "a1 a3"), ("-G6 -w a3", (), "a1 a2 a3"),
                ("-G6 -N2 -w v1", (), "a1 v1"), ("-G4 -w a3,v1", (), "a1 a3 v1"),
                ("--gres=gpu -N2 -w v1", (), "a1 v1"),
                ("-G1 -w v1", ("--gpus", "6", "--nodes", "2"), "a1 v1"),
                ("-G9 -w a3,v1", ("--gpus", "2", "--nodes", "1"), "v1")):
            with self.subTest(options):
                report = self.expect(self.script(options), "feasible", flags=flags)
                self.assertEqual(hosts.split(), sorted(
                    {one.split(":")[3] for one in report["placement"]}))
                self.assertEqual(len(report["placement"]), report["workload"]["gpus"])
        for options, verdict, text in (
                ("-G7 -N2 -w v1", "infeasible", "--nodelist; laid out that "
                 "way, the suitable nodes hold 6"),
                ("-G4 -N2 -w a3,v1", "infeasible", "nodes hold 3"),
                ("-G2 -w d1", "infeasible", "--nodelist requires d1,"),
                ("--gres=gpu:3 -N3 -w a3,v1", "infeasible", "a3 and 1 more"),
                ("-G2 -w u1", "busy", "allocated"),
                ("-G2 -w x1", "infeasible", "no node x1")):
            with self.subTest(options):
                self.expect(self.script(options), verdict, text)

    # nebius/soperator#1521
    def test_hardware_that_slurm_does_not_offer(self):
        self.data += ("--data", self.turtle("card.ttl", CARD))
        report = self.expect(self.script("--gres=gpu:1 -p new"), "infeasible",
                             "Slurm does not offer it")
        self.assertEqual({reason["code"] for reason in report["reasons"]},
                         {"scheduler"})

    # AaltoSciComp/scicomp-docs#26
    def test_a_type_outside_the_default_partition(self):
        job = self.script("--gres=gpu:teslap100:1")
        report = self.expect(job, "infeasible", "is in the partition old",
                             "scheduler")
        self.assertEqual(report["suggestions"],
                         ["It fits now with --partition old."])
        self.expect(job, "feasible", flags=("--partition", "old"))

    def test_a_partition_that_does_not_exist_gets_those_that_would_do(self):
        report = self.expect(self.script("-G1 -p mian"), "infeasible")
        self.assertEqual(report["suggestions"],
                         ["It fits now with --partition main.",
                          "It fits now with --partition old."])

    def test_flags_and_the_environment_override_the_script(self):
        job = self.script("--gres=gpu:8", "#GPUKG --memory 20GiB --strict no")
        self.expect(job, "feasible", "21474836480", flags=("--gpus", "2"))
        self.expect(job, "feasible", "SBATCH_GRES",
                    env={"SBATCH_GRES": "gpu:1"})

    def test_every_variable_that_bears_on_placement_counts(self):
        for options, variable, value, verdict, text in (
                ("-G1 --mem=1G", "SBATCH_MEM_PER_NODE", "1T", "infeasible", "RAM"),
                ("-G1", "SBATCH_MEM_PER_CPU", "1T", "infeasible", "RAM"),
                ("-G1 --mem=1G", "SBATCH_MEM_PER_GPU", "1T", "feasible", "yields"),
                ("-G1 -c2", "SBATCH_CPUS_PER_GPU", "99", "feasible", "yields"),
                ("--sockets-per-node=1", "SBATCH_GPUS_PER_SOCKET", "5",
                 "infeasible", "5 per node"),
                ("-n1", "SBATCH_TRES_PER_TASK", "gres/gpu=5", "infeasible",
                 "5 per task"),
                ("-n1 --gpus-per-task=1", "SBATCH_TRES_PER_TASK", "gres/gpu=5",
                 "feasible", '"gpus": 1'),
                ("-G v100:1", "SBATCH_EXCLUSIVE", "", "busy", "runs other jobs"),
                ("-G1 -c17", "SBATCH_OVERCOMMIT", "yes", "feasible", "OVERCOMMIT"),
                ("-G1 -c17 -O", "SBATCH_OVERCOMMIT", "0", "infeasible", "CPUs"),
                ("-G1", "SBATCH_RESERVATION", "r", "feasible", "--reservation=r")):
            with self.subTest(variable=variable, options=options):
                self.expect(self.script(options), verdict, text,
                            env={variable: value})

    def test_without_records_the_hardware_is_judged(self):
        self.data = ("--data", self.turtle("card.ttl", CARD))
        report = self.expect(self.script("-G h100:1 -p x -C y -w z"), "feasible")
        for text in ("--nodelist=z", "scheduler", "partition x",
                     "--constraint=y", "h100"):
            self.assertIn(text, " ".join(report["not_checked"]))
        self.expect(self.script("-G2"), "infeasible")

    def test_commands(self):
        self.write("m/config.json", json.dumps({
            "model_type": "llama", "hidden_size": 512, "vocab_size": 1000,
            "num_hidden_layers": 2, "num_attention_heads": 4,
            "intermediate_size": 1024, "torch_dtype": "float16"}))
        self.expect(self.script(
            "--gres=gpu:3", "M=m\nsrun bash -c \"vllm serve ${M} \\\n"
            "  --tensor_parallel_size=3 --max-model-len 1K\""),
            "infeasible", "parallelism")
        self.expect(self.script("-G1", "vllm serve org/absent"), "feasible",
                    "memory of the model org/absent")
        self.expect(self.script("-G2", "vllm serve m -tp $TP"), "feasible",
                    "memory that vLLM needs")
        self.expect(self.script("--gres=gpu:2", "torchrun --nproc_per_node 4"),
                    "infeasible", "starts 4 processes")
        for flags in (("--gpus", "3"), ("--nodes", "1")):
            self.expect("job.sh", "infeasible", "starts 4 processes",
                        flags=flags)
        self.expect("job.sh", "feasible", flags=("--gpus", "4"))
        self.expect(self.script("-N1"), "feasible", "nor any memory",
                    flags=("--memory", "900GiB"))

    def test_a_model_has_only_the_gpus_that_its_command_reaches(self):
        self.data = ("--data", self.turtle("cards.ttl", FOUR_CARDS))
        self.write("m/config.json", LARGE)
        hide = "CUDA_VISIBLE_DEVICES"
        for body, verdict, text in (
                ("vllm serve m -tp 2 -dp 2", "feasible", "2 copies"),
                ("vllm serve m -tp 2 -dp 4", "infeasible", "take 8 GPUs"),
                ("vllm serve m -tp 2 -dp 4 -dpl 2", "feasible", "2 copies"),
                ("vllm serve m -tp 2 -dp $N", "feasible", "one copy was"),
                (f"{hide}=0 vllm serve m -tp 2", "infeasible", "gives it 1"),
                (f"export {hide}=0,-1,2\nvllm serve m -tp 2", "infeasible",
                 "gives it 1"),
                (f"{hide}= true\nvllm serve m -tp 2", "feasible", "vllm"),
                (f"export {hide}=0; unset {hide}; vllm serve m -tp 2",
                 "feasible", "vllm"),
                (f"{hide}=0,1 torchrun --nproc-per-node 4", "infeasible",
                 "hides all but 2"),
                ("torchrun --nproc-per-node 1", "infeasible", "has 1 of"),
                ("torchrun --nproc-per-node 2", "feasible", "has 2 of"),
                ("HIP_VISIBLE_DEVICES=3 python a.py", "infeasible", "has 1 of"),
                (f"{hide}=$MINE python a.py", "feasible", "=$MINE hides")):
            with self.subTest(body):
                self.expect(self.script("--gres=gpu:4", body), verdict, text,
                            flags=("--model", "m"))

    def test_sockets_brackets_and_options_of_later_releases(self):
        self.write("nodes", NODES.replace(
            "State=IDLE", "Sockets=2 MemSpecLimit=4000 State=IDLE"))
        for options, verdict, text in (
                ("--gpus-per-socket=2 --sockets-per-node=2", "feasible",
                 '"gpus": 4'),
                ("--gpus-per-socket=3 --sockets-per-node=2", "infeasible",
                 "6 per node"),
                ("--gpus-per-socket=1", "infeasible", "needs --sockets-per"),
                ("-G5 -C ampere|volta", "feasible", "differ in model"),
                ("-G5 -C [ampere|volta]", "infeasible", "share a feature"),
                ("-G4 -C [volta|ampere]", "feasible", "a100:3"),
                ("-G1 -C [ampere&ib]", "infeasible", "each need a count"),
                ("-n2 --tres-per-task=cpu=2,gres/gpu:a100=2", "feasible",
                 '"gpus": 4'),
                ("-n1 --tres-per-task=gres/gpu=5", "infeasible", "5 per task"),
                ("--gres=gpu:2 -N 2,4-8:2", "feasible", "steps of --nodes"),
                ("-G a100:1 --mem=60000", "feasible", "a100"),
                ("-G a100:1 --mem=60001", "infeasible", "RAM")):
            with self.subTest(options):
                self.expect(self.script(options), verdict, text)
        self.write("nodes", NODES.replace("State=IDLE", "State=IDLE+BLOCKED"))
        self.expect(self.script("-G a100:1"), "busy", "exclusive topology")

    def test_a_served_model_gets_vllms_own_default_type(self):
        self.write("m/config.json", json.dumps({
            "model_type": "llama", "hidden_size": 512, "vocab_size": 1000,
            "num_hidden_layers": 2, "num_attention_heads": 4,
            "intermediate_size": 1024, "torch_dtype": "float32"}))
        sizes = [self.expect(self.script("-G1", "vllm serve m" + option),
                             "feasible")["workload"]["weights_bytes"]
                 for option in ("", " --dtype float32")]
        self.assertEqual(sizes[0] * 2, sizes[1])

    def test_a_reason_cites_the_line(self):
        rows = self.gpukg("check", self.script("-G1", "#SBATCH -C volta -w a1"),
                          *self.data, status=1).stdout
        self.assertIn("--constraint=volta (line 3)", rows)

    @needs_shared
    def test_samples(self):
        gpus = {"bloom-176b-eval": 8, "bloom-176b-train": 192, "jax": 8,
                "open-r1-serve": 16, "open-r1-train": 8}
        self.data = ("--data", self.turtle("card.ttl", CARD))
        paths = sorted((SHARED / "samples" / "sbatch").iterdir())
        self.assertLessEqual(set(gpus), {path.stem for path in paths})
        for path in paths:
            job = self.write("job.sh", "#!/bin/bash\n" + path.read_text())
            report = self.expect(
                job, "infeasible" if path.stem in gpus else "feasible")
            self.assertEqual(report["workload"]["gpus"], gpus.get(path.stem, 0))
