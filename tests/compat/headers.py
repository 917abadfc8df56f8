"""The C interface, as clang reads it in the public headers."""
import json
import re
import subprocess

from harness import ROOT


def compile_headers(headers, *options):
    redland = subprocess.check_output(["pkg-config", "--cflags", "redland"], text=True)
    return subprocess.check_output(
        ["clang", "-std=c11", "-x", "c", "-", *options, *redland.split(),
         *{f"-I{header.parents[1]}" for header in headers}],
        input="".join(f'#include "{header}"\n' for header in headers), text=True)


def inner(node, kind):
    return [child for child in node.get("inner", []) if child["kind"] == kind]


def type_of(node):
    return node["type"]["qualType"]


def constants(enum, name):
    value = -1
    for constant in inner(enum, "EnumConstantDecl"):
        stated = re.search(r'"value": "(-?\d+)"', json.dumps(constant))
        value = int(stated[1]) if stated else value + 1
        if constant["name"].startswith("GKG_"):
            yield f"enum {name}: {constant['name']} = {value}"


def describe(node, before, after):
    """A typedef of a struct or enum follows it, and gives it its name."""
    kind, name = node["kind"], node.get("name", "")
    if kind == "FunctionDecl" and name.startswith("gkg_"):
        linkage = "function" if inner(node, "VisibilityAttr") else "inline"
        yield f"{linkage} {name}: {type_of(node)}"
    elif kind == "EnumDecl":
        is_named = after["kind"] == "TypedefDecl" and type_of(after).startswith("enum ")
        yield from constants(node, after["name"] if is_named else "-")
    elif kind == "TypedefDecl" and name.startswith("Gkg"):
        # Callers compile a struct's size in, so one more member is a change too.
        members = [f"{member['name']}: {type_of(member)}"
                   for member in inner(before, "FieldDecl")]
        yield (f"struct {name} {{ {'; '.join(members)} }}" if members
               else f"typedef {name}: {type_of(node)}")


def interface(root=ROOT):
    headers = sorted(root.glob("*/include/gkg/*.h"))
    yield from (f"header gkg/{header.name}" for header in headers)
    nodes = json.loads(compile_headers(headers, "-fsyntax-only", "-Xclang",
                                       "-ast-dump=json"))["inner"]
    for before, node, after in zip(nodes, nodes[1:], nodes[2:] + nodes[-1:]):
        yield from describe(node, before, after)
    yield from re.findall(r"(?m)^#define GKG_\S+ \S.*",
                          compile_headers(headers, "-E", "-dM"))
