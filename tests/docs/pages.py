"""Reads the manual: its pages, their blocks, and the commands in those."""
import re
import subprocess
import textwrap
from typing import NamedTuple

from harness import ROOT

PAGES = ["README.md",
         *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"(?ms)^( *)```(\w*)\n(.*?)^\1```$")
HEADING = re.compile(r"(?m)^#+ (.*)")


class Command(NamedTuple):
    text: str
    shown: list  # The output under it, or None outside a console block.


class Block(NamedTuple):
    place: str
    section: str
    language: str
    text: str
    file: str  # From "... as `NAME`:" just before it.
    excuse: str  # From "<!-- not run: WHY -->" just before it.

    @property
    def is_shell(self):
        return self.language in ("sh", "console")

    def commands(self):
        lines = self.text.splitlines()
        console = self.language == "console"
        while lines:
            text = lines.pop(0)
            if console:
                assert text.startswith("$ "), f"{self.place}: no prompt"
                text = text[2:]
            while not is_complete(text):
                assert lines, f"{self.place}: unfinished: {text}"
                text += "\n" + lines.pop(0)
            shown = [] if console else None
            while console and lines and not lines[0].startswith("$ "):
                shown.append(lines.pop(0))
            if text.strip():
                yield Command(text, shown)


def is_complete(command):
    parsed = subprocess.run(["bash", "-n"], input=command, text=True,
                            capture_output=True)
    return not parsed.stderr and not command.endswith("\\")


def prose(text):
    return FENCED.sub("", text)


def last_group(pattern, text):
    return (re.findall(pattern, text) or [None])[-1]


def blocks(page):
    text = (ROOT / page).read_text()
    for found in FENCED.finditer(text):
        before = text[:found.start()]
        yield Block(f"{page}:{before.count(chr(10)) + 1}",
                    last_group(HEADING, prose(before)), found[2],
                    textwrap.dedent(found[3]),
                    last_group(r"\bas\s`([\w.-]+)`:\s*\Z", before),
                    last_group(r"<!-- not run: (.+) -->\s*\Z", before))


def anchors(text):
    """The names that GitHub gives the headings."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in HEADING.findall(prose(text))}


def is_shown(output, shown):
    """Whether the lines are the output. "..." stands for lines left out."""
    pattern = "".join(r"(?:.*\n)+?" if line == "..." else re.escape(line) + "\n"
                      for line in "\n".join(shown).rstrip().splitlines())
    return re.fullmatch(pattern, output) is not None
