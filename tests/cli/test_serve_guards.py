"""Who may use gpukg serve, its limits, and how it stops."""
import contextlib
import http.client
import select
import signal
import socket
import ssl
import unittest

from certificates import make_certificate
from served import (BEARER, ENDLESS, PATIENCE, TOKEN, ServedTest, receive,
                    wait_until)
from stores import STORE, report

ASK = "/sparql?query=ASK{}"
DIRECT = {"Content-Type": "application/sparql-query"}
POST = ("POST /sparql HTTP/1.1\r\nHost: localhost\r\n"
        "Content-Type: application/sparql-query\r\n")
# Traffic to this stays on loopback, but the server does not count it as such.
MAPPED = "::ffff:127.0.0.1"


def can_bind(address):
    with contextlib.suppress(OSError), socket.socket(socket.AF_INET6) as one:
        one.bind((address, 0))
        return True
    return False


def is_refusing(server):
    try:
        socket.create_connection(("127.0.0.1", server.port)).close()
    except ConnectionError:
        return True
    return False


class GuardTest(ServedTest):
    def open(self, server, text=""):
        """Return a socket that has sent `text`."""
        link = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
        self.addCleanup(link.close)
        link.sendall(text.encode())
        return link

    def status_on(self, link):
        with link.makefile("rb") as stream:
            return int(stream.readline().split()[1])


class AccessTest(GuardTest):
    def test_writes_need_the_token(self):
        server = self.serve(*STORE)
        for given in ("", "Bearer", "Bearer ", f"Bearer {TOKEN}x", TOKEN,
                      f"Bearer {TOKEN[:-1]}", f"Basic {TOKEN}"):
            answer = server.upload(report(1), {"Authorization": given}, host="a",
                                   status=401)
            self.assertIn("Bearer", answer.headers["WWW-Authenticate"])
        server.post("/api/import", report(1), host="a", status=401)
        self.assertFalse((self.folder / "fleet.db").exists())
        server.upload(report(1), {"Authorization": f"bearer  {TOKEN}"}, host="a")
        self.assertNotIn(TOKEN, server.log())

    def test_without_a_token_writes_are_refused(self):
        server = self.serve(*STORE, token=None)
        for given in ("Bearer ", "Bearer None"):
            server.upload(report(1), {"Authorization": given}, host="a", status=403)
        server.get(ASK)

    def test_a_token_file_and_private_reads(self):
        server = self.serve(*STORE, "--private-reads", "--token-file",
                            self.write("token", "\ufeffother\r\n"))
        for path in (ASK, "/metrics"):
            server.get(path, headers=BEARER, status=401)
            server.get(path, headers={"Authorization": "Bearer other"})
        server.get("/healthz")

    @unittest.skipUnless(can_bind(MAPPED), "needs IPv6 sockets")
    def test_beyond_loopback_reads_need_the_token_unless_opened(self):
        guarded = self.serve(*STORE, listen=f"[{MAPPED}]:0")
        guarded.get(ASK, status=401)
        guarded.get(ASK, headers={**BEARER, "Host": socket.gethostname()})
        guarded.get(ASK, headers={**BEARER, "Host": "other.example"}, status=403)
        opened = self.serve(*STORE, "--open-reads", listen=f"[{MAPPED}]:0")
        opened.get(ASK)
        opened.post("/api/import", report(1), host="a", status=401)

    def test_bad_options(self):
        taken = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(taken.close)
        junk = self.write("junk", "two words")
        free = ("--listen", "127.0.0.1:0")
        for options, saying in (
                (("--listen", f"[{MAPPED}]:0"), "--open-reads"),
                (("--listen", "8080"), "HOST:PORT"),
                (("--listen", "127.0.0.1:65536"), "HOST:PORT"),
                (("--listen", f"127.0.0.1:{taken.getsockname()[1]}"), "in use"),
                ((*free, "--token-file", junk), "one word"),
                ((*free, "--token-file", self.write("empty", "\n")), "one word"),
                ((*free, "--private-reads"), "without a token"),
                ((*free, "--tls-cert", junk), "without --tls-key"),
                ((*free, "--tls-cert", junk, "--tls-key", junk), "PEM"),
                ((*free, "--allow-origin", "example.org"), "https://"),
                ((*free, "--allow-host", "a.example:80"), "--allow-host")):
            with self.subTest(options):
                self.refused("serve", *STORE, *options, saying=saying,
                             env={"GPUKG_TOKEN": ""})
        self.refused("serve", *free, "--store", junk, saying="junk")

    def test_host_and_origin(self):
        portal = "https://portal.example"
        server = self.serve(*STORE, "--allow-host", "fleet.example",
                            "--allow-origin", portal)
        for status, name, values in (
                (200, "Host", ["localhost", "LOCALHOST:1", "[::1]:80",
                               "fleet.example"]),
                (403, "Host", ["other.example", "localhost.example", "192.0.2.1", "",
                               "127.0.0.1.example", "localhost:1@other.example"]),
                (200, "Origin", [server.url, portal]),
                (403, "Origin", ["null", "http://127.0.0.1:1", f"{portal}.example"])):
            for value in values:
                with self.subTest(value):
                    answer = server.get(ASK, headers={name: value}, status=status)
                    self.assertEqual(answer.headers["Access-Control-Allow-Origin"],
                                     portal if value == portal else None)
        server.upload(report(1), {"Origin": "null"}, host="a", status=403)
        for mode, status in (("no-cors", 403), ("navigate", 200)):
            server.get(ASK, status=status, headers={"Sec-Fetch-Site": "cross-site",
                                                    "Sec-Fetch-Mode": mode})
        answer = server.request("OPTIONS", "/api/import", headers={"Origin": portal},
                                status=204)
        self.assertIn("Authorization", answer.headers["Access-Control-Allow-Headers"])
        nameless = self.open(server, f"GET {ASK} HTTP/1.1\r\n\r\n")
        self.assertEqual(self.status_on(nameless), 400)

    def test_tls(self):
        own = make_certificate(self.folder, "own",
                               "ec -pkeyopt ec_paramgen_curve:P-256")
        server = self.serve(
            *STORE, "--tls-cert", own, "--tls-key", "own.key",
            context=ssl.create_default_context(cafile=self.folder / own))
        self.assertTrue(server.url.startswith("https://"))
        server.upload(report(1), host="a")
        self.assertTrue(server.get(ASK).json()["boolean"])
        server.context = None
        with self.assertRaises((OSError, http.client.HTTPException)):
            server.get(ASK)

    def test_a_clients_text_stays_text(self):
        server = self.serve(*STORE)
        answer = server.get("/a%0Aforged%1B[2J<script>?private", status=404)
        self.assertEqual(answer.type, "text/plain")
        self.assertEqual(answer.headers["X-Content-Type-Options"], "nosniff")
        self.assertIn("default-src 'none'", answer.headers["Content-Security-Policy"])
        self.assertRegex(server.log(), r"\A\S+Z 127.0.0.1 GET /a[ -~]+ 404 [ -~]+\n\Z")
        self.assertNotIn("private", server.log())
        answer = server.upload(report(1, when=None), host="a", name="\r\nForged: 1")
        self.assertIn("%0D%0AForged", answer.headers["Gpukg-Note"])
        self.assertNotIn("Forged", answer.headers)
        for path in ("/metrics?sumary=1", "/metrics?summary=1&summary=0"):
            server.get(path, status=400)


class LimitTest(GuardTest):
    def test_sizes(self):
        server = self.serve(*STORE, "--max-body", "1KiB", "--max-result", "8KiB")
        server.post("/sparql", "ASK {}".ljust(1024), headers=DIRECT)
        for body in ("ASK {}".ljust(1025), b" " * (8 << 20), iter([b" " * 600] * 2)):
            answer = server.post("/sparql", body, headers=DIRECT, status=413)
            self.assertIn("--max-body", answer.text)
        self.assertEqual(self.status_on(self.open(
            server, POST + "Content-Length: 2000\r\nExpect: 100-continue\r\n\r\n")),
            413)
        for query in ("SELECT * { ?s ?p ?o }", "CONSTRUCT WHERE { ?s ?p ?o }"):
            answer = server.get("/sparql", query=query, status=503)
            self.assertIn("--max-result", answer.text)
        server.get(ASK)

    def test_large_bodies_share_a_budget_that_small_ones_do_not_need(self):
        server = self.serve(*STORE, "--max-body", "100KiB", "--max-result", "100KiB")
        large = "ASK {}".ljust(100 << 10)
        head = f"{POST}Content-Length: {len(large)}\r\n\r\n"
        holders = []

        def status():
            return server.post("/sparql", large, headers=DIRECT, status=None).status

        def is_full():
            holders.append(self.open(server, head + large[:-1]))
            return status() == 503

        wait_until(is_full)
        self.assertGreaterEqual(len(holders), 4)
        server.post("/sparql", "ASK {}", headers=DIRECT)
        for holder in holders:
            holder.close()
        wait_until(lambda: status() == 200)

    def test_time_and_memory(self):
        for option, value, query in (
                ("--timeout", "200ms", ENDLESS),
                ("--max-memory", "16MiB",
                 "SELECT * { ?a ?b ?c . ?d ?e ?f } ORDER BY ?f")):
            server = self.serve(*STORE, option, value)
            answer = server.get("/sparql", query=query, status=503)
            self.assertIn(option, answer.text)
            self.assertNotIn("Retry-After", answer.headers)
            self.assertTrue(server.get(ASK).json()["boolean"])

    def test_a_slow_query_holds_up_only_queries_and_ends_with_its_client(self):
        server = self.serve(*STORE, "--timeout", "1h", "--max-queue", "2")
        slow = []

        def find_refused():
            slow.append(server.send("GET", "/sparql", query=ENDLESS))
            return [one for one in slow if select.select([one.sock], [], [], 0)[0]]

        refused = wait_until(find_refused)[0]
        self.assertEqual(receive(refused, 503).headers["Retry-After"], "1")
        server.upload(report(1), host="gpu1")
        self.assertEqual(server.metric("hosts"), 1)
        server.post("/api/check", {"memory": "1GiB"})
        server.get(ASK + "&brief=1")
        server.get("/api/explain", fact="?device a gpu:GPUDevice")
        for connection in slow:
            connection.close()
        wait_until(lambda: server.log().count("/sparql") == len(slow) + 1)
        self.assertGreaterEqual(server.log().count(" 499 "), 2)
        server.get(ASK)

    def test_a_slow_check_holds_up_neither_gates_nor_quick_checks(self):
        fleet = self.turtle("fleet.ttl", "".join(
            f"<urn:d{i}> a gpu:GPUDevice ; gpu:host <urn:h{i // 8}> ; "
            "gpu:memoryCapacity 8000000000 .\n" for i in range(1001)))
        # For a job of 9 GB it never ends.
        rules = self.turtle("slow.ttl", """
            <urn:slow> a <http://www.w3.org/ns/shacl#SPARQLRule> ;
                <http://www.w3.org/ns/shacl#construct> '''
                CONSTRUCT { ?job <urn:p> 1 } WHERE {
                    ?job gpu:requiredMemory 9000000000 .
                    ?a gpu:assessedWorkload ?job . ?b gpu:assessedWorkload ?job .
                    ?c gpu:assessedWorkload ?job . ?d gpu:assessedWorkload ?job .
                    FILTER (CONCAT(STR(?a), STR(?b)) = CONCAT(STR(?c), STR(?d), "x"))
                }''' .""")
        server = self.serve("--data", fleet, "--rules", rules, "--timeout", "1h")
        refused = server.post("/api/check", {"memory": "10GB"}, summary=1)
        self.assertEqual(refused.json()["verdict"], "infeasible")
        slow = [server.send("POST", "/api/check", {"memory": "9GB"}) for _ in range(2)]
        wait_until(lambda: server.queued("report") == 1)
        quick = server.post("/api/check", {"memory": "1GB"}, summary=1)
        self.assertEqual(quick.json()["verdict"], "feasible")
        server.post("/api/gate", {"gate": {}, "file": "#!/bin/sh\n#SBATCH -G1\n"})
        server.stop(signal.SIGKILL)
        for connection in slow:
            connection.close()

    def test_a_slow_client_is_cut_off_however_it_trickles(self):
        server = self.serve(*STORE, "--client-timeout", "2s")
        idle = self.open(server)
        link = self.open(server, "GET /healthz HTTP/1.1\r\nHost: localhost\r\nX: ")
        wait_until(lambda: select.select([link], [], [], 0)[0] or not link.send(b"x"))
        self.assertEqual(self.status_on(link), 408)
        self.assertEqual(idle.recv(1), b"")
        self.assertEqual(server.metric("slow_clients_total"), 1)

    def test_at_the_connection_limit_a_stalled_client_makes_room(self):
        server = self.serve(*STORE, "--max-connections", "2", "--client-timeout", "1h",
                            "--timeout", "1h")
        stalled = [self.open(server, "GET /healthz HTTP/1.1\r\n") for _ in range(2)]
        wait_until(lambda: server.get("/healthz", status=None).status == 200)
        cut, = select.select(stalled, [], [], PATIENCE)[0]
        self.assertEqual(self.status_on(cut), 408)
        for link in stalled:
            link.close()
        busy = []
        wait_until(lambda: busy.append(server.send("GET", "/sparql", query=ENDLESS))
                   or server.get("/healthz", status=None).status == 503)
        self.assertIn("too many connections", server.log())
        for connection in busy:
            connection.close()
        wait_until(lambda: server.get("/healthz", status=None).status == 200)


class DrainTest(GuardTest):
    def test_sigterm_finishes_what_has_begun_and_takes_nothing_new(self):
        server = self.serve(*STORE)
        server.upload(report(0), host="gpu0")
        holder = self.lock_store()
        kept = server.send("GET", "/healthz")
        kept.getresponse().read()
        begun = []
        while not server.queued("import"):
            begun.append(server.send("POST", "/api/import", report(len(begun) + 1),
                                     {**BEARER, "Expect": "100-continue"},
                                     host=f"gpu{len(begun) + 1}"))
            select.select([begun[-1].sock], [], [], PATIENCE)
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: is_refusing(server))
        kept.request("GET", "/healthz")
        receive(kept, 503)
        holder.close()
        for connection in begun:
            self.assertEqual(receive(connection).json()["stored"], 1)
        server.stop(None)
        self.assertEqual(len(self.json("devices", *STORE)["devices"]),
                         2 * (1 + len(begun)))
