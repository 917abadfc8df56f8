"""A real Slurm cluster of four nodes, on loopback and in a folder of its own."""
import getpass
import os
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from daemons import REAPER, Daemons, free_ports

PATH = os.environ.get("PATH", "") + ":/usr/sbin"

# Each node's features, and its GPUs by type.
NODES = {"n1": ("ampere,vram80", {"a100": 4}), "n2": ("volta", {"v100": 2}),
         "n3": ("", {"t4": 2, "a100_1g.10gb": 2}), "n4": ("", {})}


class Cluster(Daemons):
    def configure(self, host, prepare):
        folder, user = self.folder, getpass.getuser()
        ports = free_ports(1 + len(NODES))
        settings = dict(
            ClusterName="test", SlurmctldHost=f"{host}(127.0.0.1)",
            SlurmctldPort=ports.pop(), SlurmUser=user, SlurmdUser=user,
            AuthInfo=f"socket={folder}/munge.socket",
            CommunicationParameters="NoCtldInAddrAny,NoInAddrAny",
            StateSaveLocation=folder, SlurmdSpoolDir=f"{folder}/%n",
            SlurmctldPidFile=f"{folder}/controller.pid",
            SlurmdPidFile=f"{folder}/%n.pid", ProctrackType="proctrack/pgid",
            MailProg="/bin/true", SelectType="select/cons_tres",
            SelectTypeParameters="CR_Core_Memory", DefMemPerCPU=1000,
            SlurmdParameters="config_overrides", ReturnToService=2,
            GresTypes="gpu")
        lines = [f"{name}={value}" for name, value in settings.items()]
        devices = []
        for node, (features, gpus) in NODES.items():
            (folder / node).mkdir()
            gres = ",".join(f"gpu:{kind}:{n}" for kind, n in gpus.items())
            lines.append(
                f"NodeName={node} NodeHostname={host} NodeAddr=127.0.0.1 "
                f"Port={ports.pop()} Sockets=1 CoresPerSocket=16 "
                "ThreadsPerCore=1 RealMemory=64000"
                + (f" Gres={gres}" if gres else "")
                + (f" Features={features}" if features else ""))
            for kind, count in gpus.items():
                for i in range(count):
                    (folder / f"{node}-{kind}-{i}").symlink_to(os.devnull)
                devices.append(f"NodeName={node} Name=gpu Type={kind} "
                               f"File={folder}/{node}-{kind}-[0-{count - 1}]")
        lines += ["PartitionName=gpu Nodes=n[1-3] Default=YES MaxTime=1-0",
                  "PartitionName=cpu Nodes=n4", *prepare(folder)]
        (folder / "slurm.conf").write_text("\n".join(lines) + "\n")
        (folder / "gres.conf").write_text("\n".join(devices) + "\n")

    def start(self, host, prepare):
        folder = self.folder = Path(self.enter_context(
            tempfile.TemporaryDirectory(prefix="gpukg-slurm-", dir="/tmp")))
        folder.chmod(0o755)
        self.env = {"PATH": PATH, "SLURM_CONF": f"{folder}/slurm.conf"}
        self.configure(host, prepare)
        self.run("mungekey", "-c", "-k", folder / "munge.key")
        self.spawn("munged", "--foreground", f"--socket={folder}/munge.socket",
                   *(f"--{kind}-file={folder}/munge.{kind}"
                     for kind in ("key", "pid", "seed")))
        if not self.wait_for((folder / "munge.socket").exists):
            return False
        self.spawn("slurmctld", "-D", "-c")
        for node in NODES:
            self.spawn(*REAPER, "slurmd", "-D", "-N", node)
        return self.wait_for(lambda: self.run("sinfo", "-hN", "-o", "%t")
                             .stdout.split() == ["idle"] * len(NODES))


def running_cluster(prepare=lambda folder: ()):
    """Return a context that has a cluster.

    `prepare` may fill the folder of slurm.conf, and returns more lines for it.
    """
    # Slurm's daemons listen on the address of the short host name.
    host = socket.gethostname().split(".")[0]
    known = subprocess.run(["getent", "-s", "files", "ahostsv4", host],
                           capture_output=True, text=True).stdout.split()
    if known[:1] != ["127.0.0.1"]:
        raise unittest.SkipTest(f"/etc/hosts does not give {host} 127.0.0.1")
    return Cluster.running(host, prepare)
