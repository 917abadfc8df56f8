"""Installs the build, moves the tree, and uses it as another project would."""
import json
import os
import re
import shlex
import unittest
from pathlib import Path

from running import open_folder, run

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples"
CMAKE = os.environ["CMAKE"]
COMPILE = [os.environ["CC"], "-std=c11", "-Wall", "-Wextra", "-Werror",
           *shlex.split(os.environ["CFLAGS"])]


class InstallTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = open_folder(cls.addClassCleanup)
        cls.prefix = cls.folder / "moved"
        run(CMAKE, "--install", os.environ["GPUKG_BUILD"],
            "--prefix", cls.folder / "first")
        (cls.folder / "first").rename(cls.prefix)
        cls.library, = cls.prefix.rglob("libgpukg.so")

    def flags(self, *packages):
        search = {"PKG_CONFIG_PATH": str(self.library.parent / "pkgconfig")}
        found = run("pkg-config", "--cflags", "--libs", *packages,
                    env={**os.environ, **search})
        return [*shlex.split(found), f"-Wl,-rpath,{self.library.parent}"]

    def compile(self, source, *packages):
        program = self.folder / source.stem
        run(*COMPILE, source, "-o", program, *self.flags(*packages))
        return program

    def check_examples(self, folder):
        check = (folder / "check", EXAMPLES / "fleet.ttl", "memory")
        self.assertEqual(sorted(run(*check, "60GiB", "gpus", "2").split()),
                         ["feasible", "urn:example:ash-0", "urn:example:ash-1"])
        self.assertEqual(run(*check, "4TiB", status=1), "infeasible\n")
        self.assertEqual(run(folder / "model"),
                         "candidate accelerator: https://example.org/big\n")

    def test_the_program_runs_from_anywhere(self):
        report = run(self.prefix / "bin" / "gpukg", "check", "--json",
                     EXAMPLES / "job.yaml", cwd="/")
        self.assertEqual(json.loads(report)["verdict"], "feasible")

    def test_the_examples_build_with_pkg_config(self):
        self.compile(EXAMPLES / "check.c", "gpukg")
        self.compile(EXAMPLES / "model.c", "gpukg", "redland")
        self.check_examples(self.folder)

    def test_the_examples_build_with_cmake(self):
        build = self.folder / "examples"
        run(CMAKE, "-S", EXAMPLES, "-B", build,
            f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run(CMAKE, "--build", build)
        self.check_examples(build)

    def test_the_library_finds_the_program_to_probe_with(self):
        answer = run(self.compile(HERE / "probe.c", "gpukg"))
        self.assertIs(json.loads(answer)["boolean"], True)

    def test_the_gates_are_installed(self):
        share = self.prefix / "share/gpukg"
        self.assertTrue((share / "kubernetes/webhook.yaml").is_file())
        self.assertTrue(os.access(share / "slurm/gpukg-health.sh", os.X_OK))

    def test_each_header_compiles_alone(self):
        headers = sorted(self.prefix.glob("include/gkg/*"))
        self.assertIn("gpukg.h", [header.name for header in headers])
        flags = [flag for flag in self.flags("gpukg", "redland")
                 if flag.startswith("-I")]
        run(*COMPILE, "-fsyntax-only", *flags, *headers)

    def test_the_library_is_versioned(self):
        self.assertRegex(run("readelf", "-d", self.library),
                         r"SONAME.*\[libgpukg\.so\.\d+\.\d+\]")

    def test_only_public_symbols_are_exported(self):
        exported = run("nm", "--dynamic", "--defined-only", "--just-symbols",
                       self.library).split()
        headers = "".join(header.read_text()
                          for header in self.prefix.glob("include/gkg/*"))
        declared = re.findall(r"(?m)^GKG_API[^(]*\b(\w+)\(", headers)
        self.assertCountEqual(exported, declared)
