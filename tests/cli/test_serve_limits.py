"""The server's rows of docs/limits.md, at each limit and one past it."""
import select
import socket
import time

import generated as make
from served import BEARER, ENDLESS, PATIENCE, ServedTest, receive, wait_until
from stores import STORE, report
from test_limits import MIB, large, repeated

KIB = 1024
DIRECT = {"Content-Type": "application/sparql-query"}
CSV = {"Accept": "text/csv"}


def query_of(size):
    return "ASK {}".ljust(size)


def query_giving(size):
    """A query whose answer in CSV has `size` bytes."""
    rows, rest = divmod(size - len("t\r\n") - 2, 64 * KIB)
    return (f"SELECT ?t {{ {repeated('a', 16)} VALUES ?n {{ {rest} "
            f"{f'{64 * KIB - 2} ' * rows} }} BIND (SUBSTR(?text, 1, ?n) AS ?t) }}")


def has_answered(connection):
    return bool(select.select([connection.sock], [], [], 0)[0])


def unread(server, connection):
    """How many bytes that were sent on `connection` the server has yet to read."""
    ports = {f"{server.port:04X}", f"{connection.sock.getsockname()[1]:04X}"}
    with open("/proc/net/tcp", encoding="ascii") as table:
        rows = [line.split() for line in table]
    return sum(int(queue, 16) for row in rows if {row[1][-4:], row[2][-4:]} == ports
               for queue in row[4].split(":"))


class ServerLimitTest(ServedTest):
    def begin(self, server, size):
        """Send all but the last byte of a query, and return the connection."""
        connection = server.send("POST", "/sparql", query_of(size - 1),
                                 {**DIRECT, "Content-Length": size})
        self.addCleanup(connection.close)
        return connection

    def assert_busy(self, answer, saying):
        self.assertEqual((answer.status, answer.headers["Retry-After"]), (503, "1"))
        self.assertIn(saying, answer.text)


class Sizes(ServerLimitTest):
    @large
    def test_a_body(self):
        server = self.serve(*STORE)
        server.post("/sparql", query_of(32 * MIB), headers=DIRECT)
        answer = server.post("/sparql", query_of(32 * MIB + 1), headers=DIRECT,
                             status=413)
        self.assertIn("--max-body", answer.text)

    def test_a_body_in_chunks(self):
        server = self.serve(*STORE, "--max-body", "1KiB")
        for size, status in ((KIB, 200), (KIB + 1, 413)):
            body = query_of(size).encode()
            server.post("/sparql", iter([body[:-1], body[-1:]]), headers=DIRECT,
                        status=status)

    @large
    def test_an_answer(self):
        server = self.serve(*STORE)
        answer = server.get("/sparql", query=query_giving(128 * MIB), headers=CSV)
        self.assertEqual(len(answer.body), 128 * MIB)
        answer = server.get("/sparql", query=query_giving(128 * MIB + 1), headers=CSV,
                            status=503)
        self.assertIn("--max-result", answer.text)

    def test_bodies_and_answers_together(self):
        largest = 100 * KIB
        server = self.serve(*STORE, "--max-body", "100KiB", "--max-result", "70KiB")
        holders = [self.begin(server, largest) for _ in range(4)]
        wait_until(lambda: not any(unread(server, one) for one in holders))
        self.assert_busy(server.post("/sparql", query_of(64 * KIB + 1), headers=DIRECT,
                                     status=None), "large requests")
        self.assert_busy(server.get("/sparql", query=query_giving(64 * KIB + 1),
                                    headers=CSV, status=None), "large answers")
        server.post("/sparql", query_of(64 * KIB), headers=DIRECT)
        server.get("/sparql", query=query_giving(64 * KIB), headers=CSV)
        for holder in holders:
            holder.send(b" ")
        for holder in holders:
            receive(holder)


class DerivedFacts(ServerLimitTest):
    def test_a_check_that_derives_too_many_leaves_the_server_working(self):
        fleet = self.write("fleet.ttl", make.turtle(200))
        rules = self.turtle("pairs.ttl", """ex:pairs a sh:SPARQLRule ; sh:construct
            '''CONSTRUCT { ?a <urn:near> ?b } WHERE { ?job gpu:requiredMemory 9 .
                ?a <urn:x:p> ?c . ?b <urn:x:p> ?d }''' .""")
        for limit, status in ((30000, 503), (50000, 200)):
            server = self.serve("--data", fleet, "--rules", rules,
                                "--max-derived", limit)
            answer = server.post("/api/check", {"memory": "9B"}, status=status)
            self.assertEqual("rule ex:pairs" in answer.text, status == 503)
            server.post("/api/check", {"memory": "1GiB"})


class Waiting(ServerLimitTest):
    """Imports wait for a store that is locked."""

    def start(self, *options):
        server = self.serve(*STORE, *options)
        server.upload(report(0), host="a")
        return server, self.lock_store()

    def upload(self, server, **headers):
        connection = server.send("POST", "/api/import", report(1),
                                 {**BEARER, **headers}, host="b")
        self.addCleanup(connection.close)
        return connection

    def test_a_lane(self):
        server, lock = self.start()
        sent = []

        def is_full():
            sent.append(self.upload(server))
            return any(map(has_answered, sent)) and server.queued("import") >= 64

        wait_until(is_full)
        self.assertEqual(server.queued("import"), 64)
        self.assert_busy(receive(self.upload(server), None), "--max-queue")
        lock.close()
        statuses = [receive(connection, None).status for connection in sent]
        self.assertGreater(statuses.count(200), 64)

    def test_connections(self):
        server, lock = self.start("--max-queue", "256")
        sent = []
        for _ in range(256):
            sent.append(self.upload(server, Expect="100-continue"))
            select.select([sent[-1].sock], [], [], PATIENCE)
        self.assert_busy(server.get("/healthz", status=None), "too many connections")
        lock.close()
        for connection in sent:
            receive(connection)

    def test_a_client_that_waits_for_the_server_has_no_deadline(self):
        server, lock = self.start("--client-timeout", "2s")
        waiting = self.upload(server)
        start = time.monotonic()
        with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as idle:
            self.assertEqual(idle.recv(1), b"")
        self.assertGreaterEqual(time.monotonic() - start, 2)
        lock.close()
        receive(waiting)


class Time(ServerLimitTest):
    def test_sending_and_taking(self):
        server = self.serve(*STORE, "--client-timeout", "2s")
        start = time.monotonic()
        receive(self.begin(server, 100), 408)
        self.assertGreaterEqual(time.monotonic() - start, 2)
        start = time.monotonic()
        taking = server.send("GET", "/sparql", headers=CSV,
                             query=query_giving(32 * MIB))
        self.addCleanup(taking.close)
        wait_until(lambda: server.metric("slow_clients_total") == 2)
        self.assertGreaterEqual(time.monotonic() - start, 2)

    def test_a_brief_query(self):
        for options, limit in (((), "10 s"), (("--timeout", "200ms"), "0.2 s")):
            answer = self.serve(*STORE, *options).get("/sparql", query=ENDLESS, brief=1,
                                                      status=503)
            self.assertIn(f"time limit of {limit}", answer.text)
