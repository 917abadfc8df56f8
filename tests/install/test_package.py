"""Makes the Debian package of this build, and uses its files."""
import os
import re
import shutil
import unittest

from running import check_main_job, open_folder, run


@unittest.skipUnless(shutil.which("dpkg-query"), "this is not Debian")
class PackageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = open_folder(cls.addClassCleanup)
        run(os.environ["CPACK"], "-B", folder, cwd=os.environ["GPUKG_BUILD"],
            umask=0o077)
        cls.package, = folder.glob("gpukg_*.deb")
        cls.root = folder / "root"
        run("dpkg-deb", "--raw-extract", cls.package, cls.root, umask=0o022)
        cls.usr = cls.root / "usr"

    def field(self, name):
        text = run("dpkg-deb", "--field", self.package, name)
        return set(re.findall(r"(?:^|[,|] )([^ ,\n]+)", text))

    def test_the_program_does_its_job_for_an_ordinary_user(self):
        check_main_job(self, self.usr)

    def test_the_files_are_where_debian_looks(self):
        for path in ["share/man/man1/gpukg.1.gz",
                     "share/bash-completion/completions/gpukg",
                     "share/zsh/vendor-completions/_gpukg",
                     "share/gpukg/slurm/job_submit.lua",
                     "lib/systemd/system/gpukg-serve.service",
                     "lib/systemd/system/gpukg-watch.service",
                     "lib/sysusers.d/gpukg.conf", "include/gkg/gpukg.h"]:
            self.assertTrue((self.usr / path).is_file(), path)
        self.assertCountEqual(os.listdir(self.root), ["DEBIAN", "usr"])

    def test_it_depends_on_each_library_that_it_links(self):
        library, = self.usr.rglob("libgpukg.so")
        sonames = re.findall(r"NEEDED.*\[(.*)\]", run(
            "readelf", "-d", self.usr / "bin/gpukg", library))
        self.assertIn("libsqlite3.so.0", sonames)
        depends = self.field("Depends")
        for soname in set(sonames):
            owners = re.findall(r"(?m)^[^:]+", run("dpkg-query", "-S", f"*/{soname}"))
            self.assertTrue(depends.intersection(owners), soname)

    def test_drivers_are_offered_and_not_demanded(self):
        self.assertIn("opencl-icd", self.field("Recommends"))
        self.assertIn("libnvidia-ml1", self.field("Suggests"))
        self.assertNotRegex(" ".join(self.field("Depends")), "pocl|nvidia|-dev")

    def test_it_enables_no_unit(self):
        self.assertEqual(list(self.root.rglob("*.wants")), [])
        script = (self.root / "DEBIAN/postinst").read_text()
        self.assertNotRegex(script, r"(systemctl|deb-systemd\S*) .*"
                                    r"(?<!-)\b(enable|preset|start|restart)\b")

    def test_a_purge_leaves_the_store_and_no_link_to_a_unit(self):
        system = open_folder(self.addCleanup)
        wants = system / "etc/systemd/system/multi-user.target.wants"
        store = system / "var/lib/gpukg/fleet.db"
        for folder in (wants, store.parent):
            folder.mkdir(parents=True)
        store.touch()
        for name in ("gpukg-serve", "gpukg-watch", "other"):
            (wants / f"{name}.service").symlink_to(f"/absent/{name}.service")
        for action, left in [("remove", 3), ("purge", 1)]:
            run("env", f"DPKG_ROOT={system}", self.root / "DEBIAN/postrm", action)
            self.assertEqual(len(os.listdir(wants)), left)
        self.assertTrue(store.exists())

    def test_it_gives_credit(self):
        text = (self.usr / "share/doc/gpukg/copyright").read_text()
        for credit in ["https://kirethresearch.org", "Marijn Haverbeke",
                       "Permission is hereby granted"]:
            self.assertIn(credit, text)

    def test_lintian_has_no_warning(self):
        run("lintian", "--fail-on", "error,warning", self.package)
