"""The names that programs and scripts use stay as they are pinned."""
import re

from harness import PROGRAM, ROOT
from headers import interface
from pins import hold
from served import ServedTest, wait_until

FLEET = ("--data", ROOT / "examples/fleet.ttl")
TERMS = """SELECT ?term ?type ?code {
    GRAPH ?file { ?term a ?type OPTIONAL { ?term gpu:reasonCode ?code } }
    FILTER STRSTARTS(STR(?term), "https://w3id.org/gpukg/") }"""


def short(iri):
    return re.sub(r".*/([\w-]+)#", r"\1:", iri)


def operation_lines(operation):
    yield "exists"
    if operation.get("security") and {} not in operation["security"]:
        yield "needs the token"
    for parameter in operation.get("parameters", []):
        yield f"takes {parameter['name']}"
    for media in operation.get("requestBody", {}).get("content", {}):
        yield f"reads {media}"
    for media in operation["responses"]["200"].get("content", {}):
        yield f"gives {media}"


class NamesTest(ServedTest):
    def test_the_c_interface(self):
        hold("c", interface())

    def test_commands_and_flags(self):
        lines = []
        for command in self.commands():
            text = self.gpukg(command, "--help").stdout
            lines.append(text.splitlines()[0].removeprefix("Usage: gpukg "))
            lines += [f"{command} {flag}"
                      for flag in re.findall(r"(?m)^  (--\S+(?: \S+)?)", text)]
        # A new word among a value's choices is no change: see the next test.
        hold("flags", [re.sub(r"\S+\|\S+", "WORD", line) for line in lines])

    def test_the_words_that_flags_take(self):
        table = (PROGRAM.parent / "reference/gpukg").read_text()
        hold("choices", [f"{flag} {word}" for flag, words
                         in re.findall(r"\[(--\S+)\]='words? (.*)'", table)
                         for word in words.split()])

    def test_environment_variables(self):
        code = "".join(path.read_text() for top in ("app", "probes")
                       for path in (ROOT / top).rglob("*.[ch]"))
        hold("environment", re.findall(r'"(GPUKG_[A-Z_]+)"', code))

    def test_saved_queries_and_their_columns(self):
        lines = []
        for row in self.gpukg("query", "--list").stdout.splitlines()[1:]:
            if name := row.split(" ")[0]:
                head = self.gpukg("query", "--saved", name, "--data", "/dev/null",
                                  "--results", "csv").stdout.splitlines()[0]
                lines += [f"{name} {place} {column}"
                          for place, column in enumerate(head.split(","), 1)]
        hold("queries", lines)

    def test_terms_rules_and_reason_codes(self):
        rows = self.select(TERMS, "--data", "/dev/null")
        hold("vocabulary", [f"{short(row['term'])} a {short(row['type'])}"
                            for row in rows])
        hold("reasons", [f"{row['code']} {short(row['term'])}"
                         for row in rows if "code" in row])

    def test_routes(self):
        paths = self.serve(*FLEET).get("/openapi.json").json()["paths"]
        hold("routes", [f"{method.upper()} {path} {line}"
                        for path, operations in paths.items()
                        for method, operation in operations.items()
                        for line in operation_lines(operation)
                        if not re.search(r"vnd.gpukg.(transcript|reports)", line)])

    def test_metrics_and_their_labels(self):
        server = self.serve(*FLEET)
        wait_until(lambda: "_count{" in server.get("/metrics").text)
        text = server.get("/metrics").text
        hold("metrics", re.findall(r"(?m)^# TYPE (.*)", text) + [
            f"{name} label {label}"
            for name, labels in re.findall(r"(?m)^(\w+)\{(.*)\}", text)
            for label in re.findall(r'(\w+)="', labels)])
