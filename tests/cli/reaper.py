"""reaper.py COMMAND... runs a daemon until SIGTERM, then kills all that it started.

A process that detaches itself, as slurmstepd does, becomes a child of this one, so
it can be found and ended by its id.
"""
import ctypes
import os
import signal
import subprocess
import sys

from processes import children

PR_SET_CHILD_SUBREAPER = 36


def end_children():
    """Each one that dies hands its own children to this process."""
    while left := children(os.getpid()):
        for pid in left:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def main(command):
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1)):
        sys.exit("reaper.py cannot adopt orphans")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        daemon = subprocess.Popen(command)
        while os.wait()[0] != daemon.pid:
            pass
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        end_children()


if __name__ == "__main__":
    main(sys.argv[1:])
