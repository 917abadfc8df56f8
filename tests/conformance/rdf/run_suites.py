"""Runs the W3C RDF 1.1 syntax suites: run_suites.py CONVERTER SUITES.

Manifests and expected results are read here, not by the code under test.
"""
import re
import subprocess
import sys
from pathlib import Path

SUITES = {"rdf-turtle": "turtle", "rdf-trig": "trig",
          "rdf-n-triples": "ntriples", "rdf-n-quads": "nquads"}
BASE = "https://w3c.github.io/rdf-tests/rdf/rdf11/"
TERM = re.compile(r'<[^>]*>|_:[^\s<]*[^\s<.]|"(?:[^"\\]|\\.)*"'
                  r'(?:@[\w-]+|\^\^<[^>]*>)?')
ESCAPE = re.compile(r"\\(u.{4}|U.{8}|.)")
NAMED = dict(zip("tbnrf", "\t\b\n\r\f"))


def unescape(match):
    code = match[1]
    return chr(int(code[1:], 16)) if code[1:] else NAMED.get(code, code)


def normal(term):
    term = term.removesuffix("^^<http://www.w3.org/2001/XMLSchema#string>")
    term = re.sub(r'"@[\w-]+\Z', lambda tag: tag[0].lower(), term)
    return ESCAPE.sub(unescape, term)


def quads(data):
    lines = (line.strip() for line in data.decode().split("\n"))
    return {tuple(normal(term) for term in TERM.findall(line))
            for line in lines if line and not line.startswith("#")}


def blanks(dataset):
    return sorted({t for quad in dataset for t in quad if t.startswith("_:")})


def colours(dataset):
    """Gives blank nodes that an isomorphism could swap the same colour."""
    colour = dict.fromkeys(blanks(dataset), 0)
    for _ in range(min(len(colour), 4)):
        seen = {node: [] for node in colour}
        for quad in dataset:
            shape = tuple(colour.get(term, term) for term in quad)
            for place, term in enumerate(quad):
                if term in seen:
                    seen[term].append(hash((place, shape)))
        colour = {node: hash(tuple(sorted(seen[node]))) for node in seen}
    return colour


def isomorphic(left, right):
    ours, theirs = colours(left), colours(right)

    def extend(mapping):
        renamed = {tuple(mapping.get(term, term) for term in quad)
                   for quad in left
                   if all(t in mapping or t not in ours for t in quad)}
        if not renamed <= right:
            return False
        node = next((node for node in ours if node not in mapping), None)
        if node is None:
            return renamed == right
        return any(extend({**mapping, node: other}) for other in theirs
                   if theirs[other] == ours[node]
                   and other not in mapping.values())

    return extend({})


def entries(folder):
    """Yields each listed test's type, input and expected result."""
    text = re.sub(r"(?m)^\s*#.*", "", (folder / "manifest.ttl").read_text())
    listed = re.search(r"mf:entries\s*\(([^)]*)\)", text)[1].split()
    for name in dict.fromkeys(listed):
        body = re.search(rf"(?ms)^{re.escape(name)}\s+(?:rdf:type|a)\s+"
                         r"rdft:(\w+)(.*?)(?=^<#|^:|\Z)", text)
        result = re.search(r"mf:result\s*<(.*?)>", body[2])
        yield (body[1], re.search(r"mf:action\s*<(.*?)>", body[2])[1],
               result and result[1])


def fault(converter, folder, kind, action, result):
    """Says what went wrong with one test, or returns None."""
    def convert(source, target, path, data=None):
        return subprocess.run(
            [converter, source, target, path, f"{BASE}{folder.name}/{action}"],
            input=data, capture_output=True, check=False)

    run = convert(SUITES[folder.name], "nquads", folder / action)
    if "Negative" in kind:
        return None if run.returncode == 2 else f"exit {run.returncode}"
    if run.returncode:
        return run.stderr.decode(errors="replace")
    if result:
        expected = quads((folder / result).read_bytes())
        if not isomorphic(quads(run.stdout), expected):
            return "different statements"
        written = convert("guess", "trig", folder / action).stdout
        again = convert("guess", "nquads", "-", written).stdout
        if not isomorphic(quads(again), expected):
            return "different statements after writing and reading"
    return None


def main(converter, suites):
    if not Path(suites).is_dir():
        print(f"skipped: the W3C suites are not in {suites}")
        return 77
    failed = False
    for name in SUITES:
        folder = Path(suites, name)
        tests = list(entries(folder))
        faults = [(test[1], fault(converter, folder, *test)) for test in tests]
        faults = [(action, why) for action, why in faults if why]
        for action, why in faults:
            print(f"FAILED {name}/{action}: {why}")
        print(f"{name}: {len(tests) - len(faults)}/{len(tests)}")
        failed |= bool(faults) or not tests
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
