"""The built-in ontology and rules, as one rdflib graph."""
from pathlib import Path

from rdflib import Graph, Namespace

ROOT = Path(__file__).resolve().parents[2]
FILES = sorted([*ROOT.glob("ontology/*.ttl"), *ROOT.glob("rules/*.ttl")])

GPU = Namespace("https://w3id.org/gpukg/gpu#")
GKG = Namespace("https://w3id.org/gpukg/engine#")
RULE = Namespace("https://w3id.org/gpukg/rule#")

GRAPH = Graph()
for path in FILES:
    GRAPH.parse(path, format="turtle")
