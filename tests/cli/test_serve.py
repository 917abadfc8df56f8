"""gpukg serve: SPARQL, imports, sources and metrics."""
from served import ServedTest

CSV = "index, name, memory.total [MiB]\n0, NVIDIA L40S, 46068 MiB\n"


class ImportTest(ServedTest):
    def test_an_import_shows_in_the_next_query(self):
        server = self.serve("--store", "fleet.db")
        self.assertEqual(server.get("/healthz").text, "ok\n")
        self.assertEqual(server.upload(CSV, host="gpu07").json()["stored"], 1)
        self.assertEqual(
            server.select("SELECT ?m { ?d a gpu:GPUDevice; gpu:model ?m }"),
            [{"m": "NVIDIA L40S"}])
        self.assertIn("gpukg_hosts 1", server.get("/metrics").text)
        self.assertIn("/sparql", server.get("/openapi.json").json()["paths"])
