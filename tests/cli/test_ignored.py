"""Input that is valid but has no effect gets a note."""
from harness import ROOT, CliTest

FLEET = ("--data", ROOT / "examples/fleet.ttl")


class IgnoredTest(CliTest):
    def notes(self, statements, role="--data", command="check"):
        site = self.turtle("site.ttl", statements)
        return self.gpukg(command, *FLEET, role, site).stderr

    def test_sound_input_has_no_notes(self):
        done = self.gpukg("check", *FLEET, "--memory", "1GiB",
                          "--rules", ROOT / "examples/site-policy.ttl")
        self.assertEqual(done.stderr, "")
        self.assertEqual(self.notes('ex:ash gpu:ruledOut "drained" .'), "")

    def test_check_names_what_its_verdict_leaves_out(self):
        notes = self.notes("""
            ex:ash-0 gpu:freememory 5 ; gpu:lacks "bf16" ;
                <http://w3id.org/gpukg/gpu#lost> true .
            ex:ash0 gpu:health gpu:Failed .
            ex:ahs gpu:ruledOut "drained" .""")
        for text in ["gpu:freememory is not in the ontology", '"bf16"',
                     "<http://w3id.org/gpukg/gpu#lost>", "ash0", "ahs"]:
            self.assertIn(text, notes)

    def test_the_health_of_a_host_is_no_device_state(self):
        self.assertIn("gpu:ruledOut takes a whole host",
                      self.notes("ex:ash gpu:health gpu:Failed ."))

    def test_a_compute_mode_that_is_no_text_is_a_missing_fact(self):
        fleet = self.turtle(
            "f.ttl", "ex:d a gpu:GPUDevice ; gpu:computeMode gpu:Prohibited .")
        done = self.gpukg("check", "--data", fleet, status=3)
        self.assertIn("gpu:computeMode cannot be read", done.stdout)

    def test_many_notes_are_cut(self):
        notes = self.notes("".join(f"ex:x{i} gpu:lost true ."
                                   for i in range(8)), command="devices")
        self.assertEqual(len(notes.splitlines()), 6)
        self.assertIn("and 3 more", notes)

    def test_a_rule_that_reads_a_misspelled_term(self):
        rule = ('ex:hot sh:construct "CONSTRUCT { ?d gpu:heldBack 1 } '
                'WHERE { ?d gpu:temprature ?t }" .')
        for command in ("check", "devices"):
            self.assertRegex(
                self.notes(rule, "--rules", command),
                r"hot>? names gpu:temprature.* did you mean gpu:temperature\?")

    def test_a_query_or_fact_with_a_misspelled_term(self):
        for done in [
                self.gpukg("query", "ASK { ?d gpu:freememory ?f }", *FLEET),
                self.gpukg("explain", "?d gpu:freememory ?f", *FLEET,
                           status=1)]:
            self.assertIn("did you mean gpu:freeMemory?", done.stderr)

    def test_other_text_in_a_query_is_no_term(self):
        done = self.gpukg("query", *FLEET, """PREFIX mygpu: <urn:gpu:a#>
            ASK { ?d mygpu:b "gpu:c", 'it\\'s gpu:d', '''it's gpu:e''' ;
                  gpu:powerDraw ?w. } # gpu:f""")
        self.assertEqual(done.stderr, "")
