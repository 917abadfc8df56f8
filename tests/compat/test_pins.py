"""The pins notice what they are meant to."""
import shutil

from harness import ROOT, CliTest
from headers import interface
from pins import fields, hold


class PinsTest(CliTest):
    def hold(self, offered, append=False):
        hold("a", offered, self.folder, append)

    def test_an_addition_fails_until_it_is_pinned(self):
        self.write("a.txt", "one\n")
        with self.assertRaisesRegex(AssertionError, "new.*\n  two"):
            self.hold(["one", "two"])
        self.hold(["two", "one"], append=True)
        self.hold(["one", "two"])

    def test_pinning_accepts_no_removal_and_no_change_of_type(self):
        self.hold(fields({"a": [{"b": 1}], "c": None}), append=True)
        before = (self.folder / "a.txt").read_text()
        for answer in [{"a": [{"b": "1"}], "c": None}, {"a": [{"b": 1}]},
                       {"a": [{}], "c": None}]:
            with self.assertRaisesRegex(AssertionError, "gone or changed"):
                self.hold(fields(answer), append=True)
        self.assertEqual((self.folder / "a.txt").read_text(), before)
        self.hold(fields({"a": [{"b": 1}], "c": 2}), append=True)

    def test_changes_to_a_header_are_seen(self):
        shutil.copytree(ROOT / "reasoner/include", self.folder / "reasoner/include")
        before = set(interface(self.folder))
        header = self.folder / "reasoner/include/gkg/error.h"
        header.write_text(
            header.read_text().replace("file[512]", "file[513]")
            .replace("GKG_OVER_LIMIT,", "GKG_OTHER, GKG_OVER_LIMIT,")
            .replace("(const GkgError *error, FILE", "(GkgError *error, FILE"))
        self.assertCountEqual(
            [line.split()[1] for line in before - set(interface(self.folder))],
            ["GkgError", "GkgStatus:", "gkg_error_write:"])
