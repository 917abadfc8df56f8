"""Each row of docs/limits.md, just inside and just past its limit.

Every run has 1 GiB of address space and 10 s of CPU. A sanitizer needs more of both,
so under one there is no cap, and the largest inputs are skipped.
"""
import os
import re
import resource
import shlex
import subprocess
import unittest

import generated as make
from generated import each
from harness import PROGRAM, ROOT, CliTest, environment

MIB = 1 << 20
SANITIZED = bool(re.search(rb"__[at]san_init", PROGRAM.read_bytes()))
large = unittest.skipIf(SANITIZED, "too large for a sanitized build")

IMPORT = ("import", "input", "--store", "new/fleet.db")
RDF = ("reason", "--bare", "--count", "--data", "input")
QUERY = ("query", "--bare", "--query", "input")
JOB = ("check", "input", "--data", "fleet")
MODEL = ("check", "--model", "input", "--data", "fleet")


def cap():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB, 1024 * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def nest(depth, opening, middle, closing):
    return opening * depth + middle + closing * depth


def repeated(letter, doublings):
    """A pattern that binds ?text to so many doublings of `letter`."""
    return f'BIND ("{letter}" AS ?t0) ' + each(
        doublings, lambda i: f"BIND (CONCAT(?t{i}, ?t{i}) AS ?t{i + 1}) "
    ) + f"BIND (?t{doublings} AS ?text)"


class LimitTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write("fleet", make.scontrol(2))

    def capped(self, *arguments, stdin=subprocess.DEVNULL, threads=4):
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)], cwd=self.folder, stdin=stdin,
            env=environment(self.folder, {"POCL_MAX_PTHREAD_COUNT": str(threads)}),
            capture_output=True, encoding="utf-8", timeout=600, preexec_fn=cap)
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error:")
        self.assertIn(done.returncode, range(6), done.stderr)
        return done

    def accepts(self, *arguments, **options):
        done = self.capped(*arguments, **options)
        self.assertNotEqual(done.returncode, 2, done.stderr)
        return done

    def refuses(self, *arguments, saying, place="input", **options):
        done = self.capped(*arguments, **options)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertRegex(done.stderr, f"(?m)^{place}[:0-9]*: error: .*{saying}")
        self.assertIn("\n  help: ", done.stderr)
        self.assertFalse((self.folder / "new" / "fleet.db").exists())

    def bound(self, limit, generate, command, saying, far=None, **options):
        """`generate(limit)` is read. One more is refused, and so is `far`."""
        for size in filter(None, (limit + 1, far)):
            self.write("input", generate(size))
            self.refuses(*command, saying=saying, **options)
        self.write("input", generate(limit))
        self.accepts(*command)

    def unchecked(self, limit, generate, saying, far=None):
        """Past the limit, the report lists the part as not checked."""
        for size in filter(None, (limit, limit + 1, far)):
            self.write("input", generate(size))
            self.assertEqual(saying in " ".join(self.accepts(*JOB).stdout.split()),
                             size > limit, size)

    def sparse(self, start, size):
        self.write("input", start)
        os.truncate(self.folder / "input", size)


class OrdinaryWork(LimitTest):
    def test_a_check_of_reports(self):
        done = self.capped("check", "--data", ROOT / "examples" / "fleet.ttl",
                           "--memory", "70GiB", "--gpus", "2")
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_check_of_this_machine(self):
        done = self.capped("check", ROOT / "examples" / "job.yaml")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    @large
    def test_a_driver_that_cannot_start_its_threads(self):
        done = self.accepts("check", ROOT / "examples" / "job.yaml", threads=1024)
        self.assertRegex(done.stderr, "note: .*libpocl.*1024 MiB of address space")

    def test_a_million_byte_order_marks(self):
        self.write("input", "\ufeff" * MIB + make.smi_list(1))
        self.accepts(*IMPORT)

    @large
    def test_a_check_of_10000_gpus(self):
        self.write("fleet", make.scontrol(2500))
        self.assertEqual(
            self.capped("check", "--gpus", "4", "--data", "fleet").returncode, 0)

    @large
    def test_one_triple_in_many_graphs(self):
        """With a cost of their number squared, this would pass the cap."""
        self.write("input.nq", each(
            200000, lambda i: f"<urn:s> <urn:p> <urn:o> <urn:g{i}> .\n"))
        done = self.capped("explain", "<urn:s> <urn:p> ?o", "--data", "input.nq")
        self.assertEqual(done.returncode, 0, done.stderr)

    @large
    def test_many_reasons_against_one_device(self):
        """With a cost of their number squared, these would pass the cap."""
        self.write("input", make.PREFIXES + ":d a gpu:GPUDevice .\n" + each(
            50000, lambda i: f":a{i} gpu:allocatedDevice :d .\n"))
        self.assertEqual(self.capped("check", "--data", "input").returncode, 4)

    @large
    def test_a_long_history_of_one_reading(self):
        """With a cost of their number squared, these would pass the cap."""
        stamp = '"2020-01-01T00:00:00Z"^^<http://www.w3.org/2001/XMLSchema#dateTime>'
        self.turtle("input", "ex:d a gpu:GPUDevice ; gpu:memoryCapacity 9999999999 ." +
                    each(30000, lambda i: f"ex:g{i} {{ ex:d gpu:freeMemory {i} ; "
                                          f"gkg:observedAt {stamp} }}\n"))
        done = self.capped("check", "--memory", "1GiB", "--data", "input",
                           "--as-of", "now")
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_thousands_of_warnings(self):
        self.write("input", make.sbatch("", "true\n" + "#SBATCH --mem=1G\n" * 20000))
        self.assertEqual(self.accepts(*JOB).stdout.count("sbatch ignores"), 20000)


class Sizes(LimitTest):
    def test_a_file_of_facts(self):
        self.sparse("", 2048 * MIB + 1)
        self.refuses(*IMPORT, saying="limit of 2048 MiB")

    @large
    def test_a_file_that_memory_cannot_hold(self):
        self.sparse("", 2048 * MIB)
        self.refuses(*IMPORT, saying="out of memory")

    @large
    def test_endless_input(self):
        self.refuses("devices", "--data", "/dev/zero", place="/dev/zero",
                     saying="limit of 512 MiB")
        with open("/dev/zero", "rb") as zeros:
            self.refuses("import", "-", "--store", "new/fleet.db", stdin=zeros,
                         place="<stdin>", saying="limit of 512 MiB")

    @large
    def test_the_longest_pipe(self):
        start = "<urn:a> <urn:b> <urn:c> .\n"
        script = f"printf '{start}'; yes '#{'x' * 4000}' | head -c $0"
        with subprocess.Popen(["sh", "-c", script, str(512 * MIB - len(start))],
                              stdout=subprocess.PIPE) as source:
            self.accepts(*RDF[:-1], "-", stdin=source.stdout)

    def test_an_endless_job_query_or_model(self):
        for command in (JOB, QUERY):
            self.refuses(*(word.replace("input", "/dev/zero") for word in command),
                         place="/dev/zero", saying="limit of 32 MiB")
        self.refuses("check", "--model", "/dev/zero", "--data", "fleet",
                     place="/dev/zero", saying="64 MiB")

    @large
    def test_a_job_file(self):
        self.bound(32 * MIB, lambda n: make.sbatch().ljust(n, "#"), JOB, "32 MiB")

    @large
    def test_a_query(self):
        self.bound(32 * MIB, "ASK {}".ljust, QUERY, "32 MiB")

    def test_a_line_of_a_report(self):
        self.bound(4 * MIB, lambda n: make.scontrol(1) + " Comment=".ljust(n, "x")
                   + "\n", IMPORT, "longer than 4 MiB")

    def test_json_and_rdf_have_no_limit_on_lines(self):
        self.write("input", make.kube_nodes(1) + " " * (5 * MIB))
        self.accepts(*IMPORT)
        self.write("input", f'<urn:a> <urn:b> "{"x" * (5 * MIB)}" .\n')
        self.accepts(*RDF)


class Nesting(LimitTest):
    def test_json(self):
        self.bound(64, lambda n: make.kube_nodes(1)[:-1] + ', "x": '
                   + nest(n - 1, "[", "1", "]") + "}", IMPORT, "more than 64", MIB)

    def test_yaml(self):
        self.bound(64, lambda n: make.slices(1) + "x: " + nest(n - 1, "[", "1", "]"),
                   IMPORT, "limit is 64", MIB)

    def test_xml(self):
        self.bound(64, lambda n: make.smi_xml(1).replace(
            "<gpu ", nest(n - 1, "<a>", "", "</a>") + "<gpu "), IMPORT,
            "more than 64", MIB)

    def test_turtle(self):
        self.bound(250, lambda n: make.PREFIXES + ":a :p " + nest(n, "[ :p ", "1", "]")
                   + ".", RDF, "250", MIB)

    def test_rdf_xml(self):
        def document(depth):
            inner = nest(depth - 2, '<p rdf:parseType="Resource">', "", "</p>")
            return make.rdf_xml(1).replace("<p>0</p>", inner)
        self.bound(250, document, RDF, "250", 100000)

    def test_sparql(self):
        self.bound(128, lambda n: "ASK " + nest(n, "{", "", "}"), QUERY, "128", MIB)

    def test_a_slurm_constraint(self):
        self.bound(8, lambda n: make.sbatch("#SBATCH -C " + nest(n, "(", "f0", ")")),
                   JOB, "more than 8 deep", MIB)

    def test_cel(self):
        self.write("fleet", make.slices(1))
        test = "device.driver == 'a'"
        self.unchecked(32, lambda n: make.claim(nest(n, "(", test, ")")),
                       "cannot evaluate", 100000)

    def test_shells(self):
        def script(depth):
            command = "python train.py"
            for _ in range(depth):
                command = "sh -c " + shlex.quote(command)
            return make.sbatch("", command)
        self.unchecked(4, script, "more than 4 shells")


class Expansion(LimitTest):
    def test_yaml_anchors(self):
        self.bound(1000, lambda n: make.slices(1) + each(
            n, lambda i: f"k{i}: &a{i} 1\n"), IMPORT, "limit is 1000")

    def test_yaml_aliases(self):
        self.bound(100000, lambda n: make.slices(1) + "a: &a 1\nb: [" + "*a," * n + "]",
                   IMPORT, "limit is 100000")

    def test_aliases_of_aliases(self):
        self.write("input", make.pod() + "k0: &a0 x\n" + each(
            30, lambda i: f"k{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n"))
        self.refuses(*JOB, saying="limit is 100000")

    def test_xml_entities(self):
        def declare(root, levels):
            return f'<!DOCTYPE {root} [<!ENTITY e0 "xxxxxxxxxx">' + each(
                levels, lambda i: f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">') + "]>\n"
        self.bound(5, lambda n: declare("rdf:RDF", n) + make.rdf_xml(1).replace(
            "<p>0", f"<p>&e{n};"), RDF, "amplification", 30)
        self.write("input", declare("nvidia_smi_log", 30)
                   + make.smi_xml(1).replace("NVIDIA L4", "&e30;"))
        self.refuses(*IMPORT, saying="entit")

    @large
    def test_host_lists(self):
        def partition(count):
            return f"PartitionName=p\n Nodes=n[1-{count}]\n State=UP\n"
        self.bound(1000000, partition, ("devices", "--data", "input"),
                   "more than 1000000 names", 10**14)

    def test_a_host_list_in_a_job(self):
        self.write("input", make.sbatch("#SBATCH -x n[1-999]r[1-999]u[1-999]"))
        self.refuses(*JOB, saying="more than 1000000 names")

    def test_the_gpus_of_a_node(self):
        self.bound(1024, lambda n: make.sinfo(1, n), IMPORT, "more than 1024", 10**14)

    def test_the_gpus_of_a_kubernetes_node(self):
        self.bound(1024, lambda n: make.kube_nodes(1).replace('"4"', f'"{n}"'), IMPORT,
                   "more than 1024", 10**14)

    def test_the_gpus_of_a_report(self):
        self.bound(1024, make.smi_xml, IMPORT, "more than 1024")

    def test_a_topology(self):
        self.bound(128, make.smi_topology, IMPORT, "more than 128")

    @large
    def test_the_gpus_of_a_file(self):
        self.write("input", make.sinfo(1000000, 1024))
        self.refuses(*IMPORT, saying="more than 250000 GPUs")
        self.write("input", make.sinfo(250, 1000))
        self.gpukg(*IMPORT)

    @large
    def test_the_nodes_of_a_file(self):
        self.write("input", make.sinfo(100001, 0))
        self.refuses(*IMPORT, saying="more than 100000 nodes")
        self.write("input", make.sinfo(100000, 0))
        self.gpukg(*IMPORT)


class Jobs(LimitTest):
    def test_counts(self):
        most = 2**31 - 1
        self.write("input", make.model_config())
        for option in ("gpus", "tp", "pp", "context", "batch"):
            self.accepts(*MODEL, f"--{option}", most)
            self.refuses(*MODEL, f"--{option}", most + 1, place="gpukg",
                         saying=str(most))
        self.accepts("check", "--data", "fleet", "--gpus", most, "--nodes", most,
                     "--flops", "1e30", "--deadline", "1s", "--serial-fraction", "0.1")

    def test_a_count_in_a_script(self):
        self.bound(10**7, lambda n: make.sbatch(f"#SBATCH -N {n}"), JOB, "count")

    def test_values(self):
        # The script's count of GPUs is a value too.
        self.bound(1000, lambda n: make.sbatch("#SBATCH -p " + each(
            n - 1, lambda i: f"p{i}", ",")), JOB, "more than 1000", 10**5)

    def test_conditions(self):
        self.write("fleet", make.kube_nodes(2))
        # The request for a GPU is one condition for each way to know its kind.
        self.bound(256, lambda n: make.pod("  nodeSelector:\n" + each(
            n - 2, lambda i: f"    l{i}: v\n")), JOB, "more than 256", 10**5)

    def test_alternatives(self):
        self.unchecked(256, lambda n: make.sbatch("#SBATCH -C " + "|".join(["f0"] * n)),
                       "cannot evaluate", 10**5)

    def test_tests(self):
        self.unchecked(64, lambda n: make.sbatch("#SBATCH -C " + "&".join(["f0"] * n)),
                       "cannot evaluate", 10**5)

    def test_the_includes_of_a_kernel(self):
        def chain(depth, copies=1):
            for i in range(depth):
                self.write(f"{i}.h", f'#include "{i + 1}.h"\n' * copies + " " * 1000)
            self.write(f"{depth}.h", "kernel void k() {}\n")
            return "check", "--allow-cpu", "--kernel", "0.h"
        self.accepts(*chain(32))
        self.refuses(*chain(33), place=r"\d+\.h", saying="includes")
        self.refuses(*chain(32, copies=2), place=r"\d+\.h", saying="includes")
        self.refuses("check", "--kernel", "/dev/zero", place="/dev/zero",
                     saying="64 MiB")

    def test_a_variable_that_doubles(self):
        self.write("input", make.sbatch("", "v0=xx\n" + each(
            100, lambda i: f"v{i + 1}=$v{i}$v{i}\n")))
        self.accepts(*JOB)

    def test_a_question(self):
        self.accepts("ask", "gpu " * 64, "--data", "fleet")
        self.refuses("ask", "gpu " * 65, "--data", "fleet", place="gpukg", saying="64")


class Models(LimitTest):
    @large
    def test_a_config(self):
        self.bound(64 * MIB, make.model_config().ljust, MODEL, "64 MiB")

    def test_layers(self):
        self.bound(1024, lambda n: make.model_config(num_hidden_layers=n), MODEL,
                   "1024")

    @large
    def test_a_safetensors_header(self):
        def padded(size):
            return size.to_bytes(8, "little") + make.safetensors(8)[8:].ljust(size)
        self.bound(10**8, padded, MODEL, "safetensors")

    @large
    def test_a_gguf_header(self):
        table = make.gguf(8)[len(make.gguf(0)):]
        for size in (256 * MIB, 256 * MIB + 1):
            padding = size - len(make.gguf(8))
            self.sparse(make.gguf(8, padding)[:-len(table)], size - len(table))
            with open(self.folder / "input", "ab") as file:
                file.write(table)
            if size > 256 * MIB:
                self.refuses(*MODEL, saying="256 MiB")
            else:
                self.accepts(*MODEL)

    @large
    def test_gguf_tensors(self):
        self.bound(1 << 20, make.gguf, MODEL, "count")


class Queries(LimitTest):
    def test_a_chain_of_arithmetic(self):
        self.bound(1000, lambda n: "SELECT (1" + "+1" * n + " AS ?n) {}", QUERY,
                   "1,?000")

    def test_a_chain_of_patterns(self):
        self.write("input", "ASK {" + "?a ?b ?c . " * 1990 + "}")
        self.accepts(*QUERY)
        self.write("input", "ASK {" + each(2001, lambda i: f"?a <urn:{i}> ?c .") + "}")
        self.refuses(*QUERY, place="gpukg", saying="2000")

    def test_variables(self):
        self.bound(10000, lambda n: "SELECT " + each(n, lambda i: f"?v{i} ") + "{}",
                   QUERY, "10001 variables", place="gpukg")

    def test_digits(self):
        self.bound(2000, lambda n: f"SELECT ({'1' * n} + 1 AS ?n) {{}}", QUERY, "2000",
                   place="gpukg")

    @large
    def test_a_computed_string(self):
        self.bound(26, lambda n: f"ASK {{ {repeated('a', n)} }}", QUERY, "64 MiB",
                   place="gpukg")

    def test_the_size_of_a_pattern(self):
        query = 'ASK { FILTER REGEX("a", "%s", "x") }'
        self.bound(65536, lambda n: query % "a".ljust(n), QUERY,
                   "too large", place="gpukg")

    def search(self, pattern, doublings):
        self.write("input", f"""ASK {{ {repeated("a", doublings)}
            FILTER REGEX(CONCAT(?text, "!b0"), "{pattern}") }}""")

    def test_backtracking(self):
        for pattern, fine, costly in (("^(a|aa)+$", 4, 8), ("[a-z]*[0-9][!]", 12, 22)):
            self.search(pattern, fine)
            self.accepts(*QUERY)
            self.search(pattern, costly)
            self.refuses(*QUERY, place="gpukg", saying="backtracks too much")

    def test_the_time_limit_stops_a_search(self):
        for pattern in ("[a-z]*[0-9][!]", "^(?:(?=a*!)a)*[0-9]", "(a|a)(a|a)a*?[0-9]"):
            self.search(pattern, 22)
            self.refuses(*QUERY, "--timeout", "100ms", place="gpukg",
                         saying="time limit")

    def test_the_branches_of_a_rule(self):
        def rule(count):
            return make.PREFIXES + (
                ':r a sh:SPARQLRule ; sh:construct "CONSTRUCT { ?a <urn:q> 1 } WHERE {'
                + each(count, lambda i: f"{{ ?a <urn:p> {i} }}", " UNION ") + '}" .')
        self.bound(1024, rule, ("reason", "--bare", "--data", "/dev/null", "--rules",
                                "input"), "1,?024")

    def pairs(self, count):
        self.write("input", make.turtle(count))
        return *RDF, "--rules", self.write("rules", make.PREFIXES + """
            :r a sh:SPARQLRule ; sh:construct '''CONSTRUCT { ?a <urn:x:near> ?b }
                WHERE { ?a <urn:x:p> ?c . ?b <urn:x:p> ?d }''' .""")

    def test_derived_facts(self):
        self.assertEqual(self.accepts(*self.pairs(30), "--max-derived", 900).stdout,
                         "900\n")
        self.refuses(*self.pairs(30), "--max-derived", 899, place="rules",
                     saying="limit of 899 derived facts, in rule :r")

    def test_derived_facts_in_a_check_of_a_store(self):
        self.accepts("import", "fleet", "--store", "fleet.db")
        self.refuses("check", "--store", "fleet.db", "--max-derived", 10, place="gpukg",
                     saying="limit of 10 derived facts")

    @large
    def test_a_runaway_rule(self):
        runaway = self.pairs(20000)
        self.refuses(*runaway, place="rules",
                     saying="memory limit of 256 MiB, in rule :r")
        done = self.capped(*runaway, "--max-memory", "1GiB")
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, "^rules:5: error: .* 40000000 derived facts, in "
                         "rule :r.*\n  help: .*--max-derived")

    @large
    def test_an_answer_without_end(self):
        self.refuses("query", "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }", "--data",
                     "fleet", place="gpukg", saying="memory limit of 256 MiB")
