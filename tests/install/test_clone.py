"""Builds the last commit from a git URL, as a new user would."""
import os
import shutil
import unittest

from running import ROOT, check_main_job, open_folder, run


@unittest.skipUnless((ROOT / ".git").exists(), "this tree is no git checkout")
class CloneTest(unittest.TestCase):
    def test_the_installed_program_works_once_the_clone_is_gone(self):
        folder = open_folder(self.addCleanup)
        source, prefix = folder / "gpukg", folder / "prefix"
        self.addCleanup(os.umask, os.umask(0o022))
        run("git", "clone", "--depth", "1", ROOT.as_uri(), source)
        run("cmake", "-S", ".", "-B", "build", "-G", "Ninja", "-DBUILD_TESTING=OFF",
            "-DGPUKG_WERROR=ON", cwd=source)
        run("cmake", "--build", "build", "--parallel", run("nproc").strip(),
            cwd=source)
        run("cmake", "--install", "build", "--prefix", prefix, cwd=source)
        shutil.rmtree(source)
        check_main_job(self, prefix)
