"""Which server a command asks, and what it says when that goes wrong."""
import json
import os
import socket
import socketserver
import subprocess
import threading

from certificates import make_certificate
from harness import FAKES, ROOT
from machine import MachineTest
from served import TOKEN, ServedTest
from stores import report

FLEET = ROOT / "examples" / "fleet.ttl"
TRANSCRIPT = "application/vnd.gpukg.transcript"


def reply(status, kind, body, more="", length=None):
    return (f"HTTP/1.1 {status} X\r\nContent-Type: {kind}\r\n{more}Content-Length: "
            f"{length or len(body.encode())}\r\n\r\n{body}").encode()


def transcript(output, notes="", status=0):
    return output + "\0" + json.dumps({"exit": status, "notes": notes, "afterword": ""})


def other_curl(**settings):
    """An environment in which libcurl is as other_curl.c makes it."""
    sanitizer = os.environ.get("ASAN_OPTIONS", "")
    return {"LD_PRELOAD": str(FAKES / "other_curl.so"),
            "ASAN_OPTIONS": f"{sanitizer}:verify_asan_link_order=0",
            **{f"OTHER_CURL_{name}": value for name, value in settings.items()}}


class Scripted(socketserver.StreamRequestHandler):
    """Reads a request, and sends `server.reply`, or with None nothing at all.

    A dict has the output for each route.
    """

    def handle(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n")).decode()
        self.rfile.read(int(head.split("Content-Length:")[1].split()[0]))
        self.server.heads.append(head)
        if self.server.reply is None:
            self.rfile.read()
        elif isinstance(self.server.reply, dict):
            output = self.server.reply[head.split()[1].partition("?")[0]]
            self.wfile.write(reply(200, TRANSCRIPT, transcript(json.dumps(output))))
        else:
            self.wfile.write(self.server.reply)


class ClientTest(ServedTest, MachineTest):
    def mock(self, answer):
        server = socketserver.TCPServer(("127.0.0.1", 0), Scripted)
        server.reply, server.heads = answer, []
        server.url = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server

    def test_flags_come_before_variables_and_a_server_before_a_store(self):
        first, second = (self.mock(reply(200, TRANSCRIPT, transcript(name)))
                         for name in ("first", "second"))
        self.gpukg("import", FLEET, "--store", "fleet.db")
        env = {"GPUKG_SERVER": first.url, "GPUKG_STORE": "fleet.db"}
        self.assertEqual(self.gpukg("devices", env=env).stdout, "first")
        self.assertEqual(
            self.gpukg("devices", "--server", second.url + "/under/", env=env).stdout,
            "second")
        self.assertRegex(second.heads[0], "^POST /under/api/devices ")
        self.assertIn("cedar",
                      self.gpukg("devices", "--store", "fleet.db", env=env).stdout)
        done = self.gpukg("devices", "--data", FLEET, env={"GPUKG_SERVER": first.url})
        self.assertIn("cedar", done.stdout)
        self.assertIn("GPUKG_SERVER is not asked", done.stderr)
        self.refused("retire", "ash", env=env,
                     saying=["cannot use a server", "--store"])
        self.refused("check", "--rules", FLEET, env=env,
                     saying="--rules does not apply with GPU")
        self.assertEqual(len(first.heads), 1)

    def test_what_cannot_go_with_a_server_is_refused(self):
        server = self.mock(b"")
        for arguments in [("devices", "--store", "a"),
                          ("import", FLEET, "--store", "a"), ("check", "--data", FLEET),
                          ("doctor", "--as-of", "now"), ("reason", "--bare"),
                          ("export", "--max-memory", "1G"),
                          ("probe", "--format", "trig"), ("prune",)]:
            with self.subTest(arguments):
                self.refused(*arguments, "--server", server.url,
                             saying="does not apply")
        self.refused("check", "--kernel", "k.cl", "--server", server.url,
                     saying="a server builds no kernel")
        self.refused("changes", "--ca-file", "a",
                     saying="does not apply without a server")
        address = server.url.removeprefix("http://")
        for url in (address, f"ftp://{address}", f"file://{FLEET}", f"{server.url}?a"):
            self.refused("devices", "--server", url, saying="not a server's URL")
        done = self.refused("devices", "--server", f"http://me:secret@{address}",
                            saying="cannot hold a user")
        self.assertNotIn("secret", done.stderr)
        self.refused("devices", "--server", server.url,
                     env={"GPUKG_TOKEN": "a\r\nX: y"}, saying="one word of ASCII")
        self.assertEqual(server.heads, [])

    def test_no_server_and_a_silent_one(self):
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            self.refused("check", "--server",
                         f"http://127.0.0.1:{closed.getsockname()[1]}",
                         saying=["cannot reach", "Connection refused"])
        self.refused("changes", "--server", self.mock(None).url, "--timeout", "200ms",
                     saying="did not answer in time")

    def test_replies_that_are_no_answer(self):
        whole = transcript("feasible")
        target = self.mock(reply(200, TRANSCRIPT, whole))
        elsewhere = f"Location: {target.url}\r\n"
        for answer, saying in [
                (b"", "cut short"),
                (reply(200, TRANSCRIPT, whole, length=999), "cut short"),
                (reply(200, TRANSCRIPT, whole[:-3]), "cut short"),
                (reply(200, TRANSCRIPT, transcript("", status=256)), "cut short"),
                (b"SSH-2.0-x\r\n", "not gpukg's"),
                (reply(200, "application/json", '{"verdict": "busy"}'), "not gpukg's"),
                (reply(502, "text/html", "<h1>Bad gateway</h1>"), "HTTP status 502"),
                (reply(307, "text/plain", "", elsewhere), "no redirect")]:
            with self.subTest(answer):
                self.refused("check", "--server", self.mock(answer).url, saying=saying)
        self.refused("import", FLEET, "--server", target.url, saying="not gpukg's")
        self.assertEqual(len(target.heads), 1)

    def probing_for(self, route, output):
        """Return the options for a server whose `route` gives `output`."""
        receipt = {"results": [0], "changes": 0}
        server = self.mock({"/api/import": receipt, route: output})
        return "--server", server.url

    def test_nothing_is_measured_without_a_list_of_devices(self):
        env = self.machine(nvml="|name=A", icds=[
            "platform=NVIDIA CUDA,vendor_id=0x10de,fail=clCreateContext|uuid=1"])
        for output in ({}, [], {"devices": None}, {"devices": {}}, "devices"):
            with self.subTest(output):
                done = self.refused(
                    "probe", "--bench", *self.probing_for("/api/devices", output),
                    env=env, saying="not gpukg's")
                self.assertNotIn("measuring", done.stderr)
        done = self.gpukg("probe", "--bench",
                          *self.probing_for("/api/devices", {"devices": []}), env=env)
        self.assertIn("measuring A", done.stderr)

    def test_malformed_news_is_refused(self):
        env = self.machine(nvml="|name=A")
        fields = ["host", *[None] * 7]
        for output in ({"seen": 1}, {"seen": "1", "events": []},
                       *({"seen": 1, "events": events} for events in (
                           None, {}, [1], [fields], [[*fields, "1"]]))):
            with self.subTest(output):
                self.refused("watch", "--count", "1",
                             *self.probing_for("/api/watch", output), env=env,
                             saying="not gpukg's")
        sound = {"seen": 1, "events": [[*fields, 1]]}
        self.gpukg("watch", "--count", "1", *self.probing_for("/api/watch", sound),
                   env=env)

    def test_a_servers_text_cannot_drive_the_terminal(self):
        text = "a\033]0;title\007\033[1m\u009b2J\rb\n"
        server = self.mock(reply(200, TRANSCRIPT, transcript(text, text, 4)))
        done = self.gpukg("check", "--server", server.url, status=4)
        self.assertEqual([done.stdout, done.stderr],
                         ["a\\x1b]0;title\\x07\\x9b2J\\x0db\n"] * 2)
        failure = json.dumps(
            {"error": {
                "message": text,
                "excerpt": text,
                "caret": 1 << 30
            }})
        done = self.refused("check", "--server",
                            self.mock(reply(503, "x/y", failure)).url,
                            saying="answered 503: a\\x1b]0")
        self.assertNotIn("\033", done.stderr)

    def test_loopback_goes_past_a_proxy(self):
        proxy, server = self.mock(b""), self.mock(reply(200, TRANSCRIPT,
                                                        transcript("")))
        env = {
            "http_proxy": proxy.url,
            "ALL_PROXY": proxy.url,
            "no_proxy": "",
            "NO_PROXY": ""
        }
        for url in (server.url, server.url.replace("127.0.0.1", "localhost")):
            self.gpukg("devices", "--server", url, env=env)
        self.assertEqual((len(proxy.heads), len(server.heads)), (0, 2))

    def test_tokens(self):
        server = self.serve("--store", "fleet.db", "--max-body", "4KiB")
        command = ("import", self.write("gpu1.xml", report(1)), "--server", server.url)
        self.refused(*command, env={"GPUKG_TOKEN": ""}, saying="needs a token")
        self.refused(*command, env={"GPUKG_TOKEN": "wrong"}, saying="refused the token")
        self.refused(*command, "--token-file", self.write("blank", "\n"),
                     saying="one word")
        self.write("token", f"\ufeff{TOKEN}\r\n")
        self.gpukg(*command, "--token-file", "token", env={"GPUKG_TOKEN": "wrong"})
        env = {"GPUKG_TOKEN": "", "GPUKG_TOKEN_FILE": "token"}
        self.gpukg(*command, env=env)
        self.refused(*command, self.write("gpu2.xml", report(2, cards=range(99))),
                     env=env, saying="answered 413")

    def serve_tls(self):
        """Return a server's URL, and its certificate."""
        own = make_certificate(self.folder, "own")
        server = self.serve("--data", FLEET, "--tls-cert", own, "--tls-key", "own.key")
        return server.url, own

    def test_certificates(self):
        url, own = self.serve_tls()
        command = ("devices", "--server", url)
        self.assertIn("cedar", self.gpukg(*command, "--ca-file", own).stdout)
        self.gpukg(*command, env={"GPUKG_CA_FILE": own})
        self.refused(*command, saying="is not trusted")
        self.refused(*command, "--ca-file", make_certificate(self.folder, "other"),
                     saying="is not trusted")
        self.refused(*command, "--ca-file", "absent", saying="cannot read certificates")
        self.refused("devices", "--server", url.replace("127.0.0.1", "localhost"),
                     "--ca-file", own, saying="is not trusted")
        self.refused("devices", "--server", url.replace("https", "http"),
                     saying="https://")

    def test_a_ca_file_replaces_the_systems_folder_of_certificates(self):
        url, own = self.serve_tls()
        self.write(f"trusted/{own}", (self.folder / own).read_text())
        subprocess.run(["openssl", "rehash", self.folder / "trusted"], check=True)
        env = other_curl(FOLDER="trusted")
        self.assertIn("cedar", self.gpukg("devices", "--server", url, env=env).stdout)
        self.refused("devices", "--server", url, "--ca-file",
                     make_certificate(self.folder, "other"), env=env,
                     saying="is not trusted")

    def test_a_ca_file_works_where_libcurl_refuses_such_folders(self):
        url, own = self.serve_tls()
        done = self.gpukg("devices", "--server", url, "--ca-file", own,
                          env=other_curl(NO_FOLDER="1"))
        self.assertIn("cedar", done.stdout)
        self.assertNotIn("LD_PRELOAD", done.stderr)

    def test_libcurls_lack_of_memory_is_not_blamed_on_the_server(self):
        server = self.mock(b"")
        done = self.refused("devices", "--server", server.url,
                            env=other_curl(NO_MEMORY="1"), saying="out of memory")
        self.assertNotIn(server.url, done.stderr)
