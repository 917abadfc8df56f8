"""`gpukg ask`, and its route. tests/ask has the table of questions."""
from harness import ROOT
from served import ServedTest

FLEET = ("--data", ROOT / "examples" / "fleet.ttl")
QUESTION = "Which bf16 GPUs have 40 GB free?"


class AskTest(ServedTest):
    def test_text_has_the_answer_reading_evidence_and_confidence(self):
        text = self.gpukg("ask", QUESTION, *FLEET).stdout
        self.assertTrue(text.startswith("3 of 6 GPUs: ash #0, ash #1, birch #0."))
        for part in ("supporting bf16, and available memory at least 37.25 GiB",
                     "ash #0 (NVIDIA A100-SXM4-80GB): supporting bf16; available",
                     "  0.95\n"):
            self.assertIn(part, text)

    def test_a_question_that_is_not_understood_exits_with_3(self):
        reply = self.json("ask", "Is it raining?", *FLEET, status=3)
        self.assertIs(reply["understood"], False)
        self.assertIsNone(reply["reading"])
        self.assertIsNone(reply["confidence"])
        self.assertIn('"raining"', reply["answer"])

    def test_an_empty_or_endless_question_is_refused(self):
        self.refused("ask", "?", *FLEET, saying=["no words"])
        self.refused("ask", "gpu " * 65, *FLEET, saying=["64 words"])

    def test_a_device_name_cannot_drive_the_terminal(self):
        fleet = self.turtle(
            "fleet.ttl", 'ex:d a gpu:GPUDevice ; gpu:model "\\u001b[2J" .')
        text = self.gpukg("ask", "List the GPUs", "--data", fleet).stdout
        self.assertIn("[2J", text)
        self.assertNotIn("\x1b", text)

    def test_a_device_with_no_host_goes_by_its_label_or_short_name(self):
        fleet = self.turtle("fleet.ttl", """
            ex:spare a gpu:GPUDevice ; gpu:model "Tesla T4" ;
                gpu:memoryCapacity 16000000000 .
            ex:d a gpu:GPUDevice ; gpu:memoryCapacity 16000000000 ;
                <http://www.w3.org/2000/01/rdf-schema#label> "the loan" .""")
        reply = self.json("ask", "Which GPUs have 8 GiB?", "--data", fleet)
        self.assertEqual(reply["answer"], "2 GPUs: the loan, spare.")
        self.assertIn("spare (Tesla T4)", reply["evidence"][1])
        self.assertEqual(reply["devices"][1], "urn:example:spare")

    def test_a_server_gives_the_same_answers(self):
        server = self.serve(*FLEET)
        for question in (QUESTION, "Will 40 GB fit on a V100?"):
            self.assertEqual(server.get("/api/ask", q=question).json(),
                             self.json("ask", question, *FLEET))
        self.assertEqual(
            self.gpukg("ask", "Why?", "--server", server.url, status=3).stdout,
            self.gpukg("ask", "Why?", *FLEET, status=3).stdout)
