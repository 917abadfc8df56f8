"""Holds what gpukg offers to pins/NAME.txt, which has one promise a line."""
import os
from pathlib import Path

FOLDER = Path(__file__).resolve().parent / "pins"
TYPES = {dict: "object", list: "array", str: "string", bool: "boolean",
         int: "number", float: "number", type(None): "null"}


def is_kept(line, offered):
    """A field that could be null may stop being so."""
    field = line.removesuffix(" null")
    return line in offered or (
        field != line and any(f"{field} {kind}" in offered for kind in TYPES.values()))


def hold(name, offered, folder=FOLDER, append=bool(os.environ.get("GPUKG_PIN"))):
    """Fail on a line that is gone, and unless `append`, on one that is new."""
    path = folder / f"{name}.txt"
    offered = set(offered)
    pinned = set(path.read_text().splitlines()) if path.exists() else set()
    gone = sorted(line for line in pinned if not is_kept(line, offered))
    new = sorted(offered - pinned)
    if gone:
        raise AssertionError("\n  ".join(
            [f"{path.name} promises these, which are gone or changed:", *gone]))
    if new and not append:
        raise AssertionError("\n  ".join(
            ["these are new; pin them with `cmake --build build --target pin`:", *new]))
    if new:
        path.write_text("".join(f"{line}\n" for line in sorted(pinned | offered)))


def fields(value, path=""):
    """Yield the path and type of each part of a JSON value."""
    yield f"{path or '.'} {TYPES[type(value)]}"
    if isinstance(value, dict):
        for key, item in value.items():
            # A proof's steps have one shape at every depth.
            yield from fields(item, f"{path.removesuffix('.children[]')}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from fields(item, f"{path}[]")
