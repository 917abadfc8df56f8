"""Every term that the project uses is defined once, and well."""
import re
import unittest

from rdflib import BNode, Graph, URIRef
from rdflib.namespace import DCTERMS, RDF, RDFS, SH, SKOS

from shipped import FILES, GKG, GPU, GRAPH, ROOT


def mentions():
    """Yield (term, file) for each of our terms in RDF, queries and C."""
    patterns = ["ontology/**/*.ttl", "rules/*.ttl", "queries/**/*.rq",
                "examples/**/*.ttl", "app/**/*.[ch]", "probes/**/*.[ch]",
                "docs/sparql.md", "docs/rules.md", "docs/running.md"]
    for path in (path for glob in patterns for path in ROOT.glob(glob)):
        text = path.read_text()
        for name in re.findall(r'(?:\bgpu:|\bGPU\(")([A-Za-z]\w*)', text):
            yield GPU[name], path
        for name in re.findall(r"\bgkg:([A-Za-z]\w*)", text):
            yield GKG[name], path


class TermsTest(unittest.TestCase):
    maxDiff = None

    def test_each_term_has_one_label_and_one_definition(self):
        used = dict(mentions())
        self.assertIn(GPU.attachedGPUs, used)
        wrong = [f"{term} in {path.name}" for term, path in used.items()
                 for note in (RDFS.label, SKOS.definition)
                 if len(list(GRAPH.objects(term, note))) != 1]
        self.assertEqual(sorted(set(wrong)), [])

    def test_each_domain_term_has_a_type_and_a_home(self):
        home = URIRef(str(GPU))
        wrong = [term for term in GRAPH.subjects(SKOS.definition)
                 if term.startswith(home) and term != home
                 and not ((term, RDFS.isDefinedBy, home) in GRAPH
                          and (term, RDF.type, None) in GRAPH)]
        self.assertEqual(wrong, [])

    def test_no_node_is_blank(self):
        self.assertEqual(
            [node for node in GRAPH.all_nodes() if isinstance(node, BNode)],
            [])

    def test_load_ages_but_identity_and_faults_do_not(self):
        for name in ("freeMemory", "usedMemory", "utilisation", "temperature",
                     "powerDraw", "processCount"):
            self.assertLess(GRAPH.value(GPU[name], GKG.freshFor).value,
                            GRAPH.value(GPU[name], GKG.expiresAfter).value)
        for name in ("memoryCapacity", "uuid", "model", "lost", "remapFailed",
                     "uncorrectedErrors", "resetRequired", "throttleReason"):
            self.assertIsNone(GRAPH.value(GPU[name], GKG.expiresAfter))

    def test_each_catalogue_figure_has_a_source_and_a_trust(self):
        sets = [*GRAPH.objects(None, GPU.figures),
                *GRAPH.subjects(RDF.type, GPU.TargetRow)]
        self.assertGreater(len(sets), 80)
        for figures in sets:
            self.assertTrue(0 < GRAPH.value(figures, GKG.trust).value < 1)
            source = GRAPH.value(figures, DCTERMS.source)
            self.assertIn((source, RDFS.label, None), GRAPH, figures)

    def test_each_product_has_its_own_names_and_a_known_target(self):
        names = list(GRAPH.objects(None, GPU.listedName))
        self.assertEqual(len(names), len(set(names)))
        target = GPU.listedCapability | GPU.listedTarget
        covered = {value for row in GRAPH.subjects(RDF.type, GPU.TargetRow)
                   for value in GRAPH.objects(row, target)}
        entries = list(GRAPH.subjects(RDF.type, GPU.CatalogueEntry))
        self.assertTrue(names and entries)
        for entry in entries:
            (value,) = GRAPH.objects(entry, GPU.figures / target)
            self.assertIn(value, covered)

    def test_each_symptom_and_fault_says_what_to_do(self):
        symptoms = list(GRAPH.subjects(RDF.type, GPU.Symptom))
        faults = list(GRAPH.subjects(GPU.faultHealth))
        self.assertTrue(symptoms and faults)
        for symptom in symptoms:
            for part in (GPU.symptomOf, SH.select, SH.message, GPU.advice):
                self.assertIn((symptom, part, None), GRAPH)
        for fault in faults:
            self.assertIn((fault, GPU.advice, None), GRAPH)

    def test_mappings_claim_no_equivalence(self):
        paths = list(ROOT.glob("ontology/mappings/*.ttl"))
        self.assertTrue(paths)
        for path in paths:
            self.assertNotIn(path, FILES)
            links = Graph().parse(path, format="turtle")
            self.assertEqual(set(links.predicates()), {SKOS.closeMatch})
