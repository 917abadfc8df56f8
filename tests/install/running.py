"""Runs commands, and the main job of an installed gpukg as an ordinary user."""
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run(*command, status=0, quiet=False, **options):
    """Return the output. With `quiet`, a word on standard error is a failure."""
    options.setdefault("stderr", subprocess.PIPE)
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, **options)
    if done.returncode != status or (quiet and done.stderr):
        raise AssertionError(f"{command} gave {done.returncode}:\n"
                             f"{done.stdout}{done.stderr}")
    return done.stdout


def open_folder(add_cleanup):
    """Return a temporary folder that every user can enter."""
    folder = tempfile.TemporaryDirectory(prefix="gpukg-test-")
    add_cleanup(folder.cleanup)
    os.chmod(folder.name, 0o755)
    return Path(folder.name)


def check_main_job(test, prefix):
    """Use `prefix`/bin/gpukg with nothing of the checkout or the environment."""
    home = open_folder(test.addCleanup)
    shutil.copy(ROOT / "tests/fixtures/nvidia-smi/table.txt", home / "gpu07.txt")
    user = []
    if os.geteuid() == 0:
        run("chown", "-R", "nobody", home)
        user = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]

    def gpukg(*arguments, status=0):
        return run(*user, prefix / "bin/gpukg", *arguments, status=status, cwd=home,
                   env={"HOME": str(home), "PATH": "/usr/bin:/bin"})

    def verdict(*arguments, status=0):
        report = gpukg("check", "--json", *arguments, status=status)
        return json.loads(report)["verdict"]

    examples = prefix / "share/doc/gpukg/examples"
    test.assertEqual(verdict(examples / "job.yaml", "--probe-timeout", "5m"),
                     "feasible")
    test.assertEqual(verdict("--data", "gpu07.txt", "--memory", "4TiB", status=1),
                     "infeasible")
    gpukg("import", examples / "fleet.ttl")
    store = home / ".local/state/gpukg/store.db"
    test.assertNotEqual(store.stat().st_uid, 0)
    test.assertEqual(verdict("--store", store, "--memory", "70GiB", "--gpus", "2"),
                     "feasible")
