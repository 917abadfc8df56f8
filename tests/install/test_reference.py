"""The man page as man shows it, and completion as typed in bash and zsh."""
import functools
import os
import pty
import re
import select
import signal
import unittest
from pathlib import Path

from running import ROOT, open_folder, run

BUILD = Path(os.environ["GPUKG_BUILD"])
REFERENCE = BUILD / "reference"
# In place of the program, this prints the line as the shell completed it.
ECHO = r"""gpukg() { printf '<%s' '<'; printf '%s|' "$@"; printf '>%s\n' '>'; }"""
TAB, ALL = "\t", "\x18a"


@functools.cache
def helps():
    listing = run(BUILD / "gpukg", "--help").split("Commands:")[1].split("\n\n")[0]
    return {command: run(BUILD / "gpukg", command, "--help")
            for command in re.findall(r"(?m)^  (\w+)", listing)}


def options(text):
    return re.findall(r"(?m)^  (--\S+)", text)


class ManTest(unittest.TestCase):
    def show(self, width):
        return run("man", "--warnings=w", "-l", REFERENCE / "gpukg.1", quiet=True,
                   env={**os.environ, "MANWIDTH": str(width), "LC_ALL": "C.UTF-8"})

    def test_it_fits_a_terminal_without_a_warning(self):
        self.assertLessEqual(max(map(len, self.show(80).splitlines())), 80)

    def test_it_has_every_option_and_example_as_it_is_typed(self):
        parts = re.split(r"(?m)^   gpukg (\w+)", self.show(400))
        sections = dict(zip(parts[1::2], parts[2::2]))
        self.assertIn("check", sections)
        self.assertEqual(list(sections), list(helps()))
        for command, text in helps().items():
            section = " ".join(sections[command].split())
            examples = text.split("Examples:\n")[1].split("\n\n")[0]
            for wanted in options(text) + examples.splitlines():
                self.assertIn(" ".join(wanted.split()), section)


class Completion:
    """The tests of a shell that COMMAND starts and SETUP prepares."""

    @classmethod
    def setUpClass(cls):
        folder = open_folder(cls.addClassCleanup)
        for name in ("job one.yaml", "reports/gpu07.xml"):
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).touch()
        (folder / "setup").write_text(f"{ECHO}\n{cls.SETUP}\n")
        shell, cls.terminal = pty.fork()
        if not shell:
            try:
                os.chdir(folder)
                os.execvpe(cls.COMMAND[0], cls.COMMAND, {
                    "PATH": "/usr/bin:/bin", "HOME": str(folder), "TERM": "xterm"})
            finally:
                os._exit(127)
        cls.addClassCleanup(os.close, cls.terminal)
        cls.addClassCleanup(os.waitpid, shell, 0)
        cls.addClassCleanup(os.kill, shell, signal.SIGKILL)
        cls.enter("ready", "source ./setup; gpukg")

    @classmethod
    def enter(cls, keys, start="gpukg"):
        """Type a line, and return the words that the program gets."""
        os.write(cls.terminal, f"{start} {keys}\n".encode())
        screen = b""
        while not (found := re.search(rb"<<(.*)\|>>", screen)):
            assert select.select([cls.terminal], [], [], 120)[0], screen
            screen += os.read(cls.terminal, 1 << 16)
        return found[1].decode().split("|")

    def test_commands(self):
        self.assertLessEqual(set(helps()), set(self.enter(ALL)))
        self.assertEqual(self.enter(f"help doc{TAB}"), ["help", "doctor"])

    def test_each_command_offers_its_own_options(self):
        for command, text in helps().items():
            offered = self.enter(f"{command} --{ALL}")[1:]
            self.assertEqual({word.rstrip("=") for word in offered},
                             {"--help", *options(text)}, command)

    def test_values(self):
        for typed, rest in [
            ("check --engine ll", "ama.cpp"), ("check --engine=v", "llm"),
            ("check --needs bf16,int", "64-atomics"), ("check --kind sc", "ientific"),
            ("check --gpus 2 --train q", "lora"), ("check --max b", "atch"),
            ("check --optimizer adaf", "actor"), ("check --quantization aw", "q"),
            ("export --format nq", "uads"), ("query --results c", "sv"),
            ("probe --only band", "width"), ("release x --outcome f", "ailed"),
            ("check --kv-dtype aw", ""), ("check --memory rep", ""),
        ]:
            with self.subTest(typed):
                line = " ".join(self.enter(typed + TAB)).rstrip(",")
                self.assertEqual(line, typed + rest)

    def test_saved_queries(self):
        self.assertCountEqual(self.enter(f"query --saved {ALL}")[2:],
                              [path.stem for path in ROOT.glob("queries/*.rq")])

    def test_files(self):
        for typed, word in [
            ("check jo", "job one.yaml"),
            ("check --strict jo", "job one.yaml"),
            ("import a reports/g", "reports/gpu07.xml"),
            ("devices --data reports/g", "reports/gpu07.xml"),
            ("devices --data=reports/g", "--data=reports/gpu07.xml"),
            ("devices --named urn:a:b=reports/g", "urn:a:b=reports/gpu07.xml"),
            ("release jo", "jo"),
        ]:
            with self.subTest(typed):
                self.assertEqual(self.enter(typed + TAB)[-1], word)

    def test_the_program_that_run_starts(self):
        self.assertEqual(self.enter(f"run --gpus 1 -- sha256s{TAB}")[-1], "sha256sum")


class BashTest(Completion, unittest.TestCase):
    COMMAND = ["bash", "--norc", "--noprofile", "-i"]
    SETUP = f"""source '{REFERENCE}/gpukg'
        bind '"\\C-xa": insert-completions'"""


class BashCompletionTest(BashTest):
    SETUP = f"source /usr/share/bash-completion/bash_completion\n{BashTest.SETUP}"


class ZshTest(Completion, unittest.TestCase):
    COMMAND = ["zsh", "-f", "-i"]
    SETUP = f"""fpath=('{REFERENCE}' $fpath)
        autoload -U compinit && compinit -u -D
        zle -C every complete-word _generic
        zstyle ':completion:every::::' completer _all_matches _complete
        zstyle ':completion:every:*' insert true
        bindkey -e && bindkey '^Xa' every"""
