"""The commands that read the graph: query, export and explain."""
import json
import subprocess

from harness import ROOT, CliTest

FLEET = """
ex:d0 a gpu:GPUDevice ; gpu:host ex:n0 ; gpu:model "NVIDIA L40S" ;
    gpu:memoryCapacity 48000000000 ;
    gpu:freeMemory 40000000000 ; gpu:utilisation 97 .
"""
JOB = """
ex:job a gpu:GPUWorkload ; gpu:hasParallelOperations true ;
    gpu:requiredMemory 30000000000 .
"""


class FleetTest(CliTest):
    def setUp(self):
        super().setUp()
        self.fleet = ("--data", self.turtle("fleet.ttl", FLEET))
        self.both = (*self.fleet, "--data", self.turtle("job.ttl", JOB))


class QueryTest(FleetTest):
    ACTIVE = "SELECT ?d { ?d a gpu:ActiveDevice }"

    def test_the_query_comes_from_text_a_file_or_standard_input(self):
        file = self.write("q.rq", self.ACTIVE)
        for source in [(self.ACTIVE,), ("--query", file), ("--query", "-")]:
            self.assertEqual(self.select(*source, *self.fleet, stdin=self.ACTIVE),
                             [{"d": "urn:example:d0"}])
        self.refused("query", saying="exactly one query")
        self.refused("query", self.ACTIVE, "--query", file, saying="exactly one")
        self.refused("query", file, saying="write --query q.rq")

    def test_the_last_results_format_wins(self):
        done = self.gpukg("query", self.ACTIVE, *self.fleet, "--results", "xml",
                          "--results", "tsv")
        self.assertEqual(done.stdout, "?d\n<urn:example:d0>\n")
        self.refused("query", self.ACTIVE, "--json", saying="--results json")
        self.refused("query", self.ACTIVE, "--format", "csv", saying="--results")

    def test_graphs_follow_format(self):
        done = self.gpukg("query", "--bare", "CONSTRUCT { <a> <b> <c> } {}",
                          "--base", "urn:x/", "--results", "json",
                          "--format", "ntriples")
        self.assertEqual(done.stdout, "<urn:x/a> <urn:x/b> <urn:x/c> .\n")

    def test_a_query_file_is_its_own_base(self):
        file = self.write("q.rq", "SELECT (<a.ttl> AS ?iri) {}")
        self.assertEqual(self.select("--bare", "--query", file),
                         [{"iri": (self.folder / "a.ttl").as_uri()}])

    def test_a_syntax_error_has_a_place_and_a_caret(self):
        file = self.write("q.rq", "SELECT ?s {\n  ?s ?p ] }")
        self.refused("query", "--query", file, "--syntax-only",
                     saying=["q.rq:2:9", "\n    ?s ?p ] }\n          ^"])
        self.refused("query", "--query", self.write("n.rq", "ASK {}\0 more"),
                     saying=["n.rq:1:7", "NUL"])

    def test_prefixes_are_declared_unless_bare(self):
        done = self.gpukg("query", "--syntax-only", self.ACTIVE)
        self.assertEqual(done.stdout + done.stderr, "")
        self.refused("query", "--bare", self.ACTIVE, saying="gpu")

    def test_plan_is_printed_in_place_of_the_answer(self):
        plan = self.gpukg("query", self.ACTIVE, "--plan", *self.fleet).stdout
        self.assertIn("ActiveDevice", plan)
        self.assertNotIn("d0", plan)

    def test_a_runaway_query_is_stopped(self):
        values = " ".join(map(str, range(100)))
        groups = "".join(f"VALUES ?v{i} {{ {values} }} " for i in range(7))
        query = f"SELECT (SUM(?v0 * ?v3 * ?v6) AS ?n) {{ {groups} }}"
        done = self.gpukg("query", "--bare", "--timeout", "50ms", query, status=2)
        self.assertIn("time", done.stderr)

    def test_every_saved_query_is_listed_with_its_question(self):
        rows = [line.split(maxsplit=1)
                for line in self.gpukg("query", "--list").stdout.splitlines()[1:]]
        self.assertCountEqual([name for name, _question in rows],
                              [file.stem for file in ROOT.glob("queries/*.rq")])
        name = rows[0][0]
        self.assertEqual(
            self.gpukg("query", "--saved", name, *self.fleet).stdout,
            self.gpukg("query", "--query", ROOT / "queries" / f"{name}.rq",
                       *self.fleet).stdout)
        self.refused("query", "--saved", name + "x", saying=f"mean {name}?")

    def test_a_job_may_come_from_flags_or_a_file(self):
        query = "SELECT ?d { [] a gpu:MemoryFeasibility ; gpu:device ?d }"
        job = self.write("job.yaml", "memory: 1GiB\n")
        fits = [{"d": "urn:example:d0"}]
        self.assertEqual(self.select(query, *self.fleet), [])
        self.assertEqual(self.select(query, *self.fleet, "--memory=1GiB"), fits)
        self.assertEqual(self.select(query, *self.fleet, job), fits)
        self.assertEqual(self.select("--query", self.write("q.rq", query), job,
                                     *self.fleet), fits)
        self.assertEqual(self.select(query, *self.fleet, job, "--memory=1TiB"), [])


class ExportTest(FleetTest):
    def triples(self, *arguments):
        done = self.gpukg("export", "--format", "ntriples", *arguments)
        self.assertNotIn("blocked", done.stderr)
        self.assertTrue(done.stdout, arguments)
        return set(done.stdout.splitlines())

    def test_rapper_reads_the_same_graph_in_every_syntax(self):
        expected = self.triples(*self.both)
        for syntax in ("turtle", "ntriples", "nquads", "trig"):
            with self.subTest(syntax):
                text = self.gpukg("export", "--format", syntax, *self.both).stdout
                parsed = subprocess.run(
                    ["rapper", "-q", "-i", syntax, "-o", "ntriples", "-", "urn:b"],
                    input=text.encode(), stdout=subprocess.PIPE, check=True)
                file = self.write("parsed.nt", parsed.stdout)
                self.assertEqual(self.triples("--bare", "--data", file), expected)

    def test_an_export_reloads_to_the_same_graph(self):
        expected = self.triples(*self.both)
        for options in [(), ("--no-ontology",), ("--asserted", "--no-ontology")]:
            with self.subTest(options):
                text = self.gpukg("export", *options, *self.both).stdout
                file = self.write("export.ttl", text)
                self.assertEqual(self.triples("--data", file), expected)

    def test_asserted_and_derived_divide_the_graph(self):
        asserted = self.triples("--asserted", *self.both)
        derived = self.triples("--derived", *self.both)
        self.assertEqual(asserted & derived, set())
        self.assertEqual(asserted | derived, self.triples(*self.both))
        self.assertEqual(
            set(self.gpukg("reason", *self.both).stdout.splitlines()), derived)

    def test_the_ontology_can_be_left_out(self):
        self.assertEqual(self.triples("--asserted", "--no-ontology", *self.both),
                         self.triples("--bare", *self.both))

    def test_a_job_can_be_exported_with_its_conclusions(self):
        text = self.gpukg("export", "--no-ontology", "--memory", "1GiB",
                          *self.fleet).stdout
        self.assertIn("gpu:requiredMemory 1073741824", text)
        self.assertIn("gpu:MemoryFeasibility", text)


def steps(step):
    yield step
    for child in step["children"]:
        yield from steps(child)


class ExplainTest(FleetTest):
    FIT = "?fit a gpu:MemoryFeasibility"

    def test_a_memory_feasibility_is_proved_down_to_file_lines(self):
        text = self.gpukg("explain", self.FIT, *self.both).stdout
        self.assertRegex(text, r"^Holds as a possibility, with confidence")
        self.assertRegex(text, r'by rule:memory-feasibility "Enough available'
                               r'.*\[rules/inference.ttl:\d+')
        self.assertRegex(text, r"gpu:freeMemory 40000000000  \[fleet.ttl:4\]")
        self.assertRegex(text, r"gpu:requiredMemory 30000000000  \[job.ttl:3\]")

    def test_performance_sufficiency_does_not_follow(self):
        text = self.gpukg("explain", "[] a gpu:PerformanceSufficiency",
                          *self.both, status=1).stdout
        self.assertRegex(text, r"^Does not hold")
        self.assertIn("gpu:MemoryFeasibility", text)
        self.assertIn("benchmark", text)

    def test_a_checks_conclusions_can_be_explained(self):
        self.gpukg("explain", self.FIT, *self.fleet, "--memory", "30GB")
        text = self.gpukg("explain", self.FIT, *self.fleet, "--memory", "41GB",
                          status=1).stdout
        self.assertRegex(text, r"fails: .*41000000000.*40000000000")
        self.assertNotIn("type error", text)

    def test_a_test_that_is_a_type_error_says_so(self):
        card = self.turtle("card.ttl", 'ex:d gpu:driverVersion "535.54.03" .')
        for test, status, said in (
                ("?v < 560", 1, '"535.54.03" < 560, with a type error'),
                ('xsd:integer(STRBEFORE(?v, ".")) < 500', 1, "< 500\n"),
                ('xsd:integer(STRBEFORE(?v, ".")) < 560', 0, "Holds")):
            rules = self.turtle("site.ttl", f'''
                @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
                ex:old a sh:SPARQLRule ; sh:construct """CONSTRUCT {{ ?d ex:old true }}
                WHERE {{ ?d gpu:driverVersion ?v FILTER ({test}) }}""" .''')
            with self.subTest(test):
                self.assertIn(said, self.gpukg(
                    "explain", "?d <urn:example:old> true", "--data", card,
                    "--rules", rules, status=status).stdout)

    def test_a_live_fact_is_traced_to_its_driver_call(self):
        text = self.gpukg("explain", "?d gpu:largestAllocation ?size").stdout
        self.assertIn("CL_DEVICE_MAX_MEM_ALLOC_SIZE", text)

    def test_json_holds_the_same_tree(self):
        report = self.json("explain", self.FIT, *self.both)
        self.assertEqual((report["holds"], report["proof"]["kind"],
                          report["proof"]["possible"]), (True, "derived", True))
        free, = [step for step in steps(report["proof"])
                 if step["kind"] == "asserted" and "freeMemory" in step["fact"]]
        self.assertEqual((free["origin"], free["line"], free["object"]["value"]),
                         ("fleet.ttl", 4, "40000000000"))
        report = self.json("explain", self.FIT, *self.fleet, status=1)
        self.assertEqual((report["holds"], report["confidence"],
                          report["proof"]["subject"]), (False, None, None))

    def test_trust_lowers_confidence(self):
        trust = self.turtle("a.ttl", FLEET + "ex:d0 gkg:trust 0.625 .")
        text = self.gpukg("explain", "?d a gpu:ActiveDevice", "--data", trust).stdout
        self.assertIn("gpu:utilisation 97  [a.ttl:4, confidence 0.625]", text)

    def test_depth_shortens_the_proof(self):
        proof = self.json("explain", self.FIT, *self.both, "--depth", "1")["proof"]
        self.assertEqual(list(steps(proof))[1:], proof["children"])
        self.assertTrue(proof["children"][0]["truncated"])
        self.refused("explain", self.FIT, "--depth", "0", saying="1 to 100")

    def test_a_very_deep_proof_is_cut_and_says_so(self):
        links = "".join(f"ex:n{i} ex:next ex:n{i + 1} .\n" for i in range(150))
        arguments = (
            "explain", "--bare", "<urn:example:n150> a <urn:example:Seen>",
            "--data", self.turtle("a.ttl", links + "ex:n0 a ex:Seen ."),
            "--rules", self.turtle("r.ttl", '''ex:r a sh:SPARQLRule ; sh:construct
                "CONSTRUCT { ?b a ex:Seen } WHERE { ?a a ex:Seen ; ex:next ?b }" .'''))
        self.assertIn("the proof goes on", self.gpukg(*arguments).stdout)
        self.assertIn('"truncated": true', json.dumps(self.json(*arguments)))

    def test_text_in_facts_cannot_drive_the_terminal(self):
        file = self.turtle("\033a.ttl", r'ex:a ex:b "\u001b[2J" .')
        text = self.gpukg("explain", "--bare", "?s ?p ?o", "--data", file).stdout
        self.assertIn("[2J", text)
        self.assertNotIn("\033", text)

    def test_a_malformed_fact_is_refused(self):
        self.refused("explain", "?d a", *self.fleet, saying="ends too soon")
        self.refused("explain", "?d", "a", "gpu:Device", saying="quotes")
        self.refused("explain", saying="'S P O'")
