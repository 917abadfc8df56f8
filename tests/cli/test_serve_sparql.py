"""The SPARQL endpoint, and other programs' view of it."""
import json
import select
import socket
import subprocess
import unittest
import urllib.parse
from pathlib import Path

import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore

from harness import ROOT
from served import ServedTest
from stores import STORE
from test_saved_queries import MORE, REPORT

DIRECT = {"Content-Type": "application/sparql-query"}
FORM = {"Content-Type": "application/x-www-form-urlencoded; charset=UTF-8"}
VALUES = "SELECT ?v { ?s <urn:example:p> ?v } ORDER BY ?v"
GRAPH = "CONSTRUCT WHERE { ?s <urn:example:p> ?v }"
OXIGRAPH = ROOT / "build-tools/oxigraph/bin/python"
GPU = rdflib.Namespace("https://w3id.org/gpukg/gpu#")


class ProtocolTest(ServedTest):
    def setUp(self):
        super().setUp()
        self.sources = [
            "--named", "urn:example:one=" + self.turtle("1.ttl", 'ex:s ex:p "é+1" .'),
            "--named", "urn:example:two=" + self.turtle("2.ttl", 'ex:s ex:p "2" .')]
        self.server = self.serve(*self.sources)

    def test_the_three_ways_to_ask_give_what_the_command_does(self):
        query = VALUES.replace("}", 'FILTER (?v = "é+1") }')
        local = self.gpukg("query", query, "--results", "json", *self.sources).stdout
        self.assertIn("é+1", local)
        form = urllib.parse.urlencode({"query": query, "format": "ignored"})
        for answer in (self.server.get("/sparql", query=query),
                       self.server.post("/sparql", query, headers=DIRECT),
                       self.server.post("/sparql", form, headers=FORM)):
            self.assertEqual((answer.type, answer.text),
                             ("application/sparql-results+json", local))
        self.assertEqual(self.server.request("HEAD", "/sparql", query=query).body, b"")

    def test_accept_chooses_the_format(self):
        xml = "application/sparql-results+xml"
        for query, accept, chosen, start in (
                (VALUES, xml, xml, "<?xml"),
                (VALUES, "TEXT/CSV", "text/csv", "v\r\n"),
                (VALUES, "text/*, text/csv;q=0", "text/tab-separated-values", "?v"),
                (VALUES, f"{xml};q=0.49, text/csv; a=b; q=0.5", "text/csv", "v"),
                (VALUES, "*/*, text/csv", "text/csv", "v"),
                (VALUES, "text/turtle, application/json;q=.1", "application/json", "{"),
                ("ASK {}", f"text/html, {xml};q=0.001", xml, "<?xml"),
                (GRAPH, "*/*", "text/turtle", ""),
                (GRAPH, "application/n-triples", "application/n-triples", "<urn:"),
                ("DESCRIBE <urn:example:s>", "text/plain", "text/plain", "<urn:")):
            with self.subTest(accept):
                answer = self.server.get("/sparql", query=query,
                                         headers={"Accept": accept})
                self.assertEqual(answer.type, chosen)
                self.assertEqual(answer.text[:len(start)], start)
        for query, accept in ((VALUES, "text/turtle"), (GRAPH, "text/csv"),
                              (VALUES, "image/png"), (VALUES, "*/*;q=0")):
            self.server.get("/sparql", query=query, headers={"Accept": accept},
                            status=406)

    def test_parameters_choose_the_dataset_over_the_query(self):
        def values(query, **graphs):
            rows = self.server.select(query, **{
                f"{kind}-graph-uri": [f"urn:example:{name}" for name in names]
                for kind, names in graphs.items()})
            return [row["v"] for row in rows]

        named = "SELECT ?v { GRAPH ?g { ?s <urn:example:p> ?v } }"
        from_one = VALUES.replace("{", "FROM <urn:example:one> {")
        self.assertEqual(values(from_one), ["é+1"])
        self.assertEqual(values(from_one, default=["two"]), ["2"])
        self.assertEqual(values(VALUES, default=["one", "two"]), ["2", "é+1"])
        self.assertEqual(values(named, named=["two"]), ["2"])
        self.assertEqual(values(VALUES, named=["two"]), [])

    def test_bad_requests(self):
        server, update = self.server, "INSERT DATA { <a:s> <urn:example:p> 3 }"
        for path in ("", "?query=ASK{}&query=ASK{}", "?query=%zz", "?query=ASK{}%00",
                     "?query=ASK{}%ff", "?query=", "?query=ASK{}&update=CLEAR+ALL"):
            server.get("/sparql" + path, status=400)
        server.post("/sparql?query=ASK{}", "ASK {}", headers=DIRECT, status=400)
        server.post("/sparql", "ASK {}\0", headers=DIRECT, status=400)
        server.post("/sparql", "update=CLEAR+ALL", headers=FORM, status=400)
        self.assertIn("Update", server.get("/sparql", query=update, status=400).text)
        for kind in ("application/sparql-update", "text/plain", ""):
            server.post("/sparql", update, headers={"Content-Type": kind}, status=415)
        error = server.get("/sparql", query="ASK {\n ?a ?b }", status=400,
                           headers={"Accept": "application/json"}).json()["error"]
        self.assertEqual((error["line"], error["column"]), (2, 8))
        server.post("/sparql", "ASK " + "{" * 100000, headers=DIRECT, status=400)
        self.assertEqual(len(server.select(VALUES)), 2)


class NoFetchingTest(ServedTest):
    def test_no_request_opens_a_connection_or_a_file(self):
        server = self.serve(*STORE)
        secret = self.folder / self.turtle("secret.ttl", 'ex:s ex:p "hidden" .')
        with socket.create_server(("127.0.0.1", 0)) as bait:
            for place in (f"http://127.0.0.1:{bait.getsockname()[1]}/",
                          secret.as_uri()):
                for query in (f"ASK {{ SERVICE <{place}> {{}} }}", f"LOAD <{place}>",
                              f"ASK FROM <{place}> {{}}",
                              f"ASK FROM NAMED <{place}> {{}}"):
                    server.get("/sparql", query=query, status=400)
                server.get("/sparql", query="ASK {}", status=400,
                           **{"default-graph-uri": place})
                doctype = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{place}">]>'
                for body in (
                        f"<a:s> <{rdflib.OWL.imports}> <{place}> .",
                        f'{doctype}<rdf:RDF xmlns:rdf="{rdflib.RDF}"><rdf:Description'
                        ' rdf:about="a:s"><rdf:value>&e;</rdf:value>'
                        "</rdf:Description></rdf:RDF>",
                        f"{doctype}<nvidia_smi_log><gpu><product_name>&e;"
                        "</product_name></gpu></nvidia_smi_log>", ""):
                    answer = server.upload(body, host="h", name=secret, status=None)
                    self.assertNotIn("hidden", answer.text)
                    self.assertEqual(server.select(
                        'SELECT * { ?s ?p ?o FILTER CONTAINS(?o, "\\"hidden") }'), [])
            self.assertEqual(server.select(VALUES), [])
            self.assertEqual(select.select([bait], [], [], 0)[0], [])


class OtherProgramsTest(ServedTest):
    def setUp(self):
        super().setUp()
        self.sources = ["--data", self.turtle("more.ttl", MORE),
                        "--host", "n1", "--data", REPORT]

    def test_rdflibs_store_client(self):
        url = self.serve(*self.sources).url + "/sparql"
        for method, form in (("GET", "xml"), ("POST", "json"), ("POST_FORM", "xml")):
            with self.subTest(method):
                store = SPARQLStore(url, method=method, returnFormat=form)
                graph = rdflib.ConjunctiveGraph(store)
                self.assertEqual(
                    list(graph.objects(rdflib.URIRef("urn:example:t4"), GPU.model)),
                    [rdflib.Literal("Tesla T4")])
                self.assertEqual(
                    [row[0].toPython() for row in graph.query(
                        "SELECT ?n { <urn:example:odd> gpu:memoryCapacity ?n }")],
                    [1 << 30])
                self.assertTrue(graph.query("ASK { ?d a gpu:ActiveDevice }").askAnswer)

    @unittest.skipUnless(OXIGRAPH.exists(), "needs Oxigraph, which scripts/test.sh "
                                            "installs where there is micromamba")
    def test_oxigraph_answers_the_saved_queries_alike_from_an_export(self):
        server = self.serve(*self.sources)
        export = self.write("export.ttl", self.gpukg("export", *self.sources).stdout)
        queries = sorted(ROOT.glob("queries/*.rq"))
        theirs = json.loads(subprocess.check_output(
            [OXIGRAPH, Path(__file__).with_name("oxigraph_answers.py"), export,
             *queries], cwd=self.folder))
        self.assertEqual(len(theirs), len(queries))
        self.maxDiff = None
        for query, answer in zip(queries, theirs):
            with self.subTest(query.name):
                ours = server.post("/sparql", query.read_bytes(), headers=DIRECT).json()
                self.assertEqual(ours["head"]["vars"], answer["head"]["vars"])
                self.assertEqual(rows_of(ours), rows_of(answer))
        self.assertGreater(sum(bool(rows_of(answer)) for answer in theirs), 19)


def rows_of(answer):
    """Oxigraph keeps a literal's value and not its spelling: 2.0 comes as 2."""
    def value(term):
        kind = term.get("datatype")
        return (term["type"], kind, term.get("xml:lang"),
                rdflib.Literal(term["value"], datatype=kind).toPython())

    return [{name: value(term) for name, term in row.items()}
            for row in answer["results"]["bindings"]]
