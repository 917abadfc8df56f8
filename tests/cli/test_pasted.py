"""Reports and jobs as they arrive from mail, chat and web pages."""
from pathlib import Path

from harness import CliTest

FIXTURES = Path(__file__).parents[1] / "fixtures"


def quoted(text):
    return "".join(f"> > {line}".rstrip() + "\n" for line in text.splitlines())


def fenced(text):
    return f"Here it is:\n\n```text\n{text}```\n\nThanks\n"


def coloured(text):
    return "".join(f"\x1b[1;34m{line}\x1b[0m\n" for line in text.splitlines())


def unbroken(text):
    return text.replace(" ", "\u00a0")


class Pasted(CliTest):
    def facts(self, text):
        printed = self.gpukg("export", "--bare", "--format", "ntriples", "--data",
                             self.write("gpu07.txt", text)).stdout
        self.assertIn("GPUDevice", printed)
        return sorted(printed.splitlines())

    def test_reports_read_like_the_clean_file(self):
        for name in ("nvidia-smi/samples.csv", "schedulers/cluster.txt",
                     "schedulers/sinfo.txt", "schedulers/nodes.json",
                     "schedulers/slices.yaml"):
            with self.subTest(name):
                text = (FIXTURES / name).read_text()
                pasted = unbroken(quoted(fenced(coloured(text))))
                self.assertEqual(self.facts(pasted), self.facts(text))

    def test_a_job_reads_like_the_clean_file_and_keeps_its_lines(self):
        data = ("--data", FIXTURES / "nvidia-smi" / "mixed.xml")
        job = "memory: 2 GiB\nflops: 1e12\nneeds:\n  - fp64\n"
        clean, pasted = (
            self.json("check", self.write("job.yaml", text), *data,
                      status=None)["workload"]
            for text in (job, unbroken(quoted(fenced(job)))))
        self.assertEqual(pasted, clean)
        self.refused("check", self.write("job.yaml", fenced("memory: much\n")),
                     *data, saying="job.yaml:4")
