"""Where facts come from: --data, --named, --host, --rules and the rest."""
from harness import PREFIXES, ROOT, CliTest

REPORT = """<?xml version="1.0" ?>
<nvidia_smi_log>
  <driver_version>550.90.07</driver_version>
  <attached_gpus>1</attached_gpus>
  <gpu id="00000000:3B:00.0">
    <product_name>NVIDIA L4</product_name>
    <fb_memory_usage><total>23034 MiB</total></fb_memory_usage>
  </gpu>
</nvidia_smi_log>
"""
HOSTS = "SELECT ?name { ?host gpu:hostName ?name } ORDER BY ?name"
ALL = "SELECT * { ?s ?p ?o }"


def rule(name, construct):
    return f'ex:{name} a sh:SPARQLRule ; sh:construct """{construct}""" .\n'


class HostTest(CliTest):
    def hosts(self, *arguments, **options):
        return [row["name"]
                for row in self.select(HOSTS, *arguments, **options)]

    def test_a_report_takes_its_files_name_and_says_so_once(self):
        files = [f"--data={self.write(name, REPORT)}"
                 for name in ("rack/gpu07.lab.xml", "gpu08")]
        self.assertEqual(self.hosts(*files), ["gpu07.lab", "gpu08"])
        notes = self.gpukg("reason", "--count", *files).stderr
        self.assertEqual(notes.count("--host NAME"), 1)

    def test_host_names_the_reports_after_it(self):
        file = self.write("smi.xml", REPORT)
        self.assertEqual(
            self.hosts("--data", file, "--host", "a", "--data", file,
                       "--host", "b", "--data", "-", stdin=REPORT),
            ["a", "b", "smi"])
        quiet = self.gpukg("reason", "--host", "a", "--data", file)
        self.assertEqual(quiet.stderr, "")

    def test_a_host_with_no_report_after_it_is_refused(self):
        file = self.write("smi.xml", REPORT)
        self.refused("reason", "--data", file, "--host", "a",
                     saying="--host a --data FILE")
        self.refused("reason", "--host", "a", "--host", "b", "--data", file,
                     saying='none follows "a"')

    def test_a_stream_needs_a_host(self):
        for path in ("-", "/dev/stdin", "/dev/fd/0"):
            self.refused("reason", "--data", path, stdin=REPORT,
                         saying="--host")

    def test_two_machines_do_not_merge_by_accident(self):
        first = self.write("a/smi.xml", REPORT)
        second = self.write("b/smi.xml", REPORT)
        self.refused("reason", "--data", first, "--data", second,
                     saying=[first, second, "--host"])
        told = self.gpukg("reason", "--host", "a", "--data", first,
                          "--data", second)
        self.assertIn('both count as the host "a"', told.stderr)
        self.assertEqual(self.hosts("--data", first, "--data", f"./{first}"),
                         ["smi"])


class FileTest(CliTest):
    def test_content_decides_the_format(self):
        rows = self.select(
            "SELECT ?model { ?d a gpu:GPUDevice ; gpu:model ?model } ORDER BY ?model",
            "--data", self.write("report.ttl", REPORT),
            "--data", self.turtle("facts.xml", """
                # As <nvidia_smi_log> reports it.
                ex:d a gpu:GPUDevice ; gpu:model "Made up" ."""))
        self.assertEqual(rows, [{"model": "Made up"}, {"model": "NVIDIA L4"}])

    def test_files_read_alike_however_they_were_saved(self):
        facts = PREFIXES + 'ex:a ex:name "Zoë" .\n'
        rules = PREFIXES + rule(
            "r", "CONSTRUCT { ?s ex:is ?o } WHERE { ?s ex:name ?o }")
        query = 'SELECT ?o {\n ?s <urn:example:is> ?o FILTER (?o = "Zoë") }\n'
        for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32"):
            arguments = [
                f"--{option}=" + self.write(
                    option, text.replace("\n", "\r\n").encode(encoding))
                for option, text in
                [("data", facts), ("rules", rules), ("query", query)]]
            with self.subTest(encoding):
                self.assertEqual(self.select("--bare", *arguments),
                                 [{"o": "Zoë"}])

    def test_bad_input_is_refused_with_its_place(self):
        for name, content, saying in [
            ("a.ttl", "<urn:a> <urn:b> 1 .\n\n<urn:a> <urn:b> ^ .\n", "a.ttl:3"),
            ("b.ttl", b'<urn:a> <urn:b> 1 .\n<urn:a> <urn:b> "\xe9" .',
             ["b.ttl:2", "UTF-8"]),
            ("c.xml", REPORT.replace("</gpu>", "</cpu>"), "c.xml:8"),
            ("d.xml", " \n", ["d.xml", "nothing in it", "nvidia-smi -q -x"]),
            ("e.txt", "\nbash: nvidia-smi: command not found\n",
             ["e.txt:2", "command not found", "nvidia-smi -q -x"]),
        ]:
            with self.subTest(name):
                self.refused("export", "--data", self.write(name, content),
                             saying=saying)
        self.refused("export", "--data", "absent.ttl",
                     saying=["absent.ttl", "No such file"])
        self.refused("export", "--rules", self.write("f.xml", REPORT),
                     saying="a report goes with --data")

    def test_an_empty_rdf_file_is_an_empty_graph(self):
        done = self.gpukg("export", "--bare", "--data", self.write("a.nt", ""))
        self.assertEqual((done.stdout, done.stderr),
                         ("", "note: a.nt is empty\n"))
        self.gpukg("check", "--data", "/dev/null", status=3)

    def test_an_empty_policy_is_refused(self):
        self.refused("check", "--rules", self.write("site.ttl", "\n"),
                     saying=["site.ttl", "nothing in it"])

    def test_a_source_is_named_by_its_file(self):
        name = self.write("my rack/é#1.ttl", "<> <urn:p> <b.ttl> .")
        rows = self.select("SELECT * { GRAPH ?g { ?s <urn:p> ?o } }",
                           "--data", f"my rack/../{name}")
        iri = (self.folder / name).as_uri()
        beside = (self.folder / "my rack" / "b.ttl").as_uri()
        self.assertEqual(rows, [{"g": iri, "s": iri, "o": beside}])

    def test_shipped_files_are_graphs_too(self):
        rows = self.select("SELECT ?g { GRAPH ?g { rule:memory-feasibility a ?c } }",
                           "--data", self.write("a.nt", ""))
        self.assertEqual(rows, [{"g": "urn:gpukg:shipped:rules/inference.ttl"}])
        graphs = self.select("SELECT ?g { GRAPH ?g {} }", "--data", "/dev/null")
        shipped = {f"urn:gpukg:shipped:{file.relative_to(ROOT)}"
                   for folder in ("ontology", "rules")
                   for file in ROOT.glob(f"{folder}/*.ttl")}
        self.assertEqual({row["g"] for row in graphs} - {"file:///dev/null"},
                         shipped)

    def test_a_bare_graph_keeps_named_graphs_apart(self):
        name = self.write("k=v.ttl", "<urn:a> <urn:p> <b> .")
        named = ("--bare", "--named", f"urn:g?x=1={name}")
        self.assertEqual(self.select(ALL, *named), [])
        self.assertEqual(
            self.select("SELECT ?g ?o { GRAPH ?g { ?s ?p ?o } }", *named),
            [{"g": "urn:g?x=1", "o": (self.folder / "b").as_uri()}])

    def test_one_file_may_be_both_data_and_named(self):
        name = self.turtle("a.ttl", "ex:a ex:b ex:c .")
        rows = self.select("SELECT ?s { ?s ?p ?o GRAPH ?g { ?s ?p ?o } }",
                           "--bare", "--data", name, "--named",
                           f"{(self.folder / name).as_uri()}={name}")
        self.assertEqual(rows, [{"s": "urn:example:a"}])

    def test_named_needs_an_iri_of_its_own(self):
        one, two = (self.turtle(n, "ex:a ex:b ex:c .") for n in ("a.ttl", "b.ttl"))
        self.refused("export", "--named", one, saying="IRI=FILE")
        self.refused("export", "--named", f"racks={one}", saying="absolute IRI")
        self.refused("export", "--named", f"urn:g={one}", "--named",
                     f"urn:g={two}", saying="its own IRI")


class ReasoningTest(CliTest):
    def chain(self, length):
        links = "".join(f"ex:n{i} ex:next ex:n{i + 1} .\n" for i in range(length))
        rules = rule("one", "CONSTRUCT { ?a ex:to ?b } WHERE { ?a ex:next ?b }")
        rules += rule("more", "CONSTRUCT { ?a ex:to ?c } "
                              "WHERE { ?a ex:to ?b . ?b ex:next ?c }")
        return ("--bare", "--data", self.turtle("links.ttl", links),
                "--rules", self.turtle("rules.ttl", rules))

    def test_reason_prints_or_counts_what_is_derived(self):
        self.assertEqual(
            self.gpukg("reason", *self.chain(2)).stdout.replace("urn:example:", ""),
            "<n0> <to> <n1> .\n<n0> <to> <n2> .\n<n1> <to> <n2> .\n")
        self.assertEqual(self.gpukg("reason", "--count", *self.chain(40)).stdout,
                         "820\n")

    def test_limits_stop_a_runaway_rule_set(self):
        sources = self.chain(20000)
        self.refused("reason", *sources, "--timeout", "50ms", saying="time")
        self.refused("reason", *sources, "--max-memory", "8MiB", saying="memory")

    def test_readings_age_only_with_as_of(self):
        data = self.turtle("a.ttl", """ex:d a gpu:GPUDevice ; gpu:freeMemory 5 ;
            gkg:observedAt "2026-03-01T00:00:00Z"^^xsd:dateTime .""")
        query = ("SELECT ?free { ?d gpu:freeMemory ?free }", "--data", data)
        fresh = [{"free": "5"}]
        self.assertEqual(self.select(*query), fresh)
        for time in ("2026-03-01", "2026-03-01 01:00:05+01:00"):
            self.assertEqual(self.select(*query, "--as-of", time), fresh)
        self.assertEqual(self.select(*query, "--as-of", "2026-09-01"), [])

    def test_blocked_statements_are_reported_and_the_rest_counts(self):
        site = self.turtle("site.ttl", """
            gpu:MemoryCapacity owl:equivalentClass ex:Vram .
            ex:d a gpu:GPUDevice .""")
        vendor = self.turtle("vendor.ttl",
                             "ex:Vram rdfs:subClassOf gpu:MemoryBandwidth .")
        sources = ("--data", site, "--data", vendor)
        for command in [("reason",), ("export",), ("devices",),
                        ("explain", "<urn:example:d> a gpu:Device")]:
            with self.subTest(command):
                report = self.gpukg(*command, *sources).stderr
                self.assertEqual(report.count("blocked[G301]"), 1)
                self.assertRegex(report, r"(?m)^  site.ttl:2 +gpu:MemoryCapacity owl:")
                self.assertRegex(report, r"(?m)^  vendor.ttl:1 +\S+ rdfs:subClassOf")
                self.assertIn("  help: ", report)

    def test_a_blocked_rule_is_reported(self):
        rules = self.turtle("site.ttl", rule("fast", """
            CONSTRUCT { ?fit a gpu:PerformanceSufficiency }
            WHERE { ?fit a gpu:MemoryFeasibility }"""))
        report = self.gpukg("reason", "--rules", rules, "--data",
                            self.write("a.nt", "")).stderr
        self.assertRegex(report, r"site.ttl:\d+: blocked\[G304\]")
        self.assertIn("would conclude gpu:PerformanceSufficiency", report)


class LiveTest(CliTest):
    """PoCL gives every machine a CPU device."""

    CPUS = "SELECT ?d { ?d a gpu:CPUDevice }"

    def test_this_machine_is_probed_without_data_or_with_live(self):
        data = ("--data", self.turtle("a.ttl", "ex:a ex:b ex:c ."))
        self.assertNotEqual(self.select(self.CPUS), [])
        self.assertEqual(self.select(self.CPUS, *data), [])
        self.assertNotEqual(self.select(self.CPUS, *data, "--live"), [])
        self.assertEqual(self.select(ALL, "--bare"), [])

    def test_a_probe_can_be_read_elsewhere(self):
        query = """SELECT DISTINCT ?name { ?launch gpu:verified true ;
                   gpu:launchedOn/gpu:host/gpu:hostName ?name }"""
        turtle = self.gpukg("probe", "--host", "n1").stdout
        self.assertEqual(self.select(query, "--data", "-", stdin=turtle),
                         [{"name": "n1"}])
        turtle = self.gpukg("probe", "--no-launch").stdout
        self.assertIn("gpu:CPUDevice", turtle)
        self.assertNotIn("gpu:KernelLaunch", turtle)
