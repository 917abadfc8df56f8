"""What the tests of `run` share."""
from leases import STORE, LeaseTest
from served import wait_until

MEMORY = ("--memory", "1GiB")
UNTIL_DONE = "until [ -e done ]; do sleep 0.05; done"


class RunTest(LeaseTest):
    wait_until = staticmethod(wait_until)

    def gpus(self, script, **more):
        """Give this machine fake NVIDIA cards, which `change` can alter."""
        self.change(script)
        self.env = self.machine(nvml=f"@{self.folder / 'nvml'}", **more)

    def change(self, script):
        self.swap("nvml", script)

    def words(self, script, options):
        return ("run", *STORE, *options, "--", "sh", "-c", script)

    def run_script(self, script, *options, **more):
        return self.gpukg(*self.words(script, options), env=self.env, **more)

    def start_script(self, script, *options):
        return self.start(*self.words(script, options), env=self.env)

    def lines(self, name, count=1):
        """Wait until a command has written that many lines to a file."""
        path = self.folder / name
        self.wait_until(
            lambda: path.exists() and path.read_text().count("\n") >= count)
        return path.read_text().splitlines()

    def finish(self, process, status=0):
        errors = process.communicate(timeout=300)[1]
        self.assertNotRegex(errors, "Sanitizer|runtime error:")
        self.assertEqual(process.returncode, status, errors)
        return errors

    def check(self, *options, **more):
        return self.json("check", *STORE, *options, **more)
