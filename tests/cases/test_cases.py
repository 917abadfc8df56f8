"""Runs the shipped rules on each folder here.

input.ttl      the facts
rules.ttl      a site's rules (optional)
arguments      more options for gpukg (optional)
expected.ttl   must all hold
forbidden.ttl  must not hold

A blank node stands for anything. Triples that share one make a single claim.
"""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from rdflib import BNode, Graph, Namespace, URIRef

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("GPUKG", HERE.parents[1] / "build" / "gpukg")
CASES = sorted(path.parent for path in HERE.glob("*/input.ttl"))
GPU = Namespace("https://w3id.org/gpukg/gpu#")


def blanks(triples):
    return {term for triple in triples for term in triple
            if isinstance(term, BNode)}


def claims(path):
    """Split a file's triples into the groups that blank nodes join."""
    groups = []
    for triple in Graph().parse(path):
        joined = [g for g in groups if blanks(g) & blanks([triple])]
        groups = [g for g in groups if g not in joined]
        groups.append(sum(joined, [triple]))
    return groups


def holds(graph, claim, bound):
    if not claim:
        return True

    def pattern(triple):
        return tuple(bound.get(term) if isinstance(term, BNode) else term
                     for term in triple)

    first = min(claim, key=lambda triple: pattern(triple).count(None))
    rest = [triple for triple in claim if triple is not first]
    return any(holds(graph, rest, {**bound, **dict(zip(first, match))})
               for match in graph.triples(pattern(first)))


def spell(claim):
    return " . ".join(sorted(" ".join(
        "[]" if isinstance(term, BNode) else term.split("#")[-1]
        for term in triple) for triple in claim))


def reason(case, *arguments):
    """Return the case's facts and all that follows from them."""
    if (case / "rules.ttl").exists():
        arguments += ("--rules", case / "rules.ttl")
    if (case / "arguments").exists():
        arguments += tuple((case / "arguments").read_text().split())
    done = subprocess.run(
        [PROGRAM, "reason", "--data", case / "input.ttl", *arguments],
        capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        raise AssertionError(done.stderr)
    graph = Graph().parse(case / "input.ttl")
    return graph.parse(data=done.stdout, format="nt")


def faults(case, graph):
    return [f"{name}: {spell(claim)}"
            for name, wanted in (("expected", True), ("forbidden", False))
            for claim in claims(case / f"{name}.ttl")
            if holds(graph, claim, {}) != wanted]


class CaseTest(unittest.TestCase):
    maxDiff = None

    def test_each_case(self):
        self.assertTrue(CASES)
        for case in CASES:
            with self.subTest(case.name):
                self.assertEqual(faults(case, reason(case)), [])

    def test_a_misspelt_term_cannot_pass_as_forbidden(self):
        ontology = Graph()
        for path in (HERE.parents[1] / "ontology").glob("*.ttl"):
            ontology.parse(path)
        for case in CASES:
            known = set(ontology.subjects())
            known |= Graph().parse(case / "input.ttl").all_nodes()
            terms = {term for triple in Graph().parse(case / "forbidden.ttl")
                     for term in triple if isinstance(term, URIRef)
                     and term.startswith((GPU, "urn:example:"))}
            self.assertEqual(terms - known, set(), case.name)

    def test_deactivating_a_rule_removes_its_conclusions(self):
        for name, rule, lost, kept in [
            ("hand-written", "candidate-accelerator", "candidateAccelerator",
             "ActiveDevice"),
            ("hand-written", "device-activity", "ActiveDevice",
             "candidateAccelerator"),
            ("tested-configuration", "kernel-association", "usesRuntime",
             "RuntimeCompatibility"),
            ("tested-configuration", "runtime-compatibility",
             "RuntimeCompatibility", "usesRuntime"),
            ("allocations", "more-resources", "MoreGPUs", "Interrupted"),
            ("allocations", "failure-update", "Interrupted", "MoreGPUs"),
            ("classes", "gpu-training", "GPUTraining", "GPUInference"),
        ]:
            with self.subTest(rule), tempfile.TemporaryDirectory() as folder:
                site = Path(folder) / "site.ttl"
                site.write_text(
                    f"<https://w3id.org/gpukg/rule#{rule}> "
                    "<http://www.w3.org/ns/shacl#deactivated> true .")
                case = HERE / name
                missed = str(faults(case, reason(case, "--rules", site)))
                self.assertIn(lost, missed)
                self.assertNotIn(kept, missed)


if __name__ == "__main__":
    unittest.main()
