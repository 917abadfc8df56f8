"""Runs etcd and kube-apiserver themselves, in a scratch folder and on loopback.

There is no scheduler and no kubelet: a test creates the Node objects.
"""
import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from certificates import make_certificate
from daemons import Daemons, free_ports
from harness import ROOT

# scripts/test.sh installs the programs in the second of these.
PATH = os.pathsep.join([os.environ.get("PATH", ""),
                        str(ROOT / "build-kubernetes" / "bin")])
PROGRAMS = ["kube-apiserver", "etcd", "kubectl"]
ADMIN_TOKEN = "administrator"


def kubeconfig(**sections):
    return json.dumps({"apiVersion": "v1", "kind": "Config", **sections})


class Cluster(Daemons):
    def kubectl(self, *arguments, **options):
        return self.run("kubectl", *arguments, **options)

    def configure(self, port, webhook_token):
        folder = self.folder
        make_certificate(folder, "tls", "rsa:2048")
        (folder / "tokens.csv").write_text(
            f"{ADMIN_TOKEN},admin,1,system:masters\n")
        (folder / "kubeconfig").write_text(kubeconfig(
            clusters=[{"name": "test", "cluster": {
                "server": f"https://127.0.0.1:{port}",
                "certificate-authority": f"{folder}/tls.crt"}}],
            users=[{"name": "admin", "user": {"token": ADMIN_TOKEN}}],
            contexts=[{"name": "test",
                       "context": {"cluster": "test", "user": "admin"}}],
            **{"current-context": "test"}))
        (folder / "webhooks.kubeconfig").write_text(kubeconfig(
            users=[{"name": "*", "user": {"token": webhook_token}}]))
        shipped = ROOT / "app/deploy/kubernetes/apiserver/admission.yaml"
        (folder / "admission.yaml").write_text(shipped.read_text().replace(
            "/etc/kubernetes/gpukg", str(folder)))

    def start(self, webhook_token):
        folder = self.folder = Path(self.enter_context(
            tempfile.TemporaryDirectory(prefix="gpukg-kubernetes-")))
        self.env = {"PATH": PATH, "HOME": str(folder),
                    "KUBECONFIG": f"{folder}/kubeconfig"}
        port, *etcd_ports = free_ports(3)
        self.port = port
        clients, peers = (f"http://127.0.0.1:{one}" for one in etcd_ports)
        self.configure(port, webhook_token)
        self.spawn("etcd", "--data-dir=etcd", "--unsafe-no-fsync",
                   f"--listen-client-urls={clients}",
                   f"--advertise-client-urls={clients}",
                   f"--listen-peer-urls={peers}",
                   f"--initial-advertise-peer-urls={peers}",
                   f"--initial-cluster=default={peers}")
        # It accepts a loopback address only if it keeps no endpoints.
        self.spawn("kube-apiserver", f"--etcd-servers={clients}",
                   "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
                   "--endpoint-reconciler-type=none", f"--secure-port={port}",
                   "--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key",
                   "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
                   "--service-account-issuer=https://127.0.0.1",
                   "--service-account-key-file=tls.key",
                   "--service-account-signing-key-file=tls.key",
                   "--service-cluster-ip-range=127.1.0.0/24",
                   "--admission-control-config-file=admission.yaml",
                   "--disable-admission-plugins=ServiceAccount")
        return self.wait_for(
            lambda: self.kubectl("get", "namespace", "default").returncode == 0
            and self.kubectl("get", "--raw", "/readyz").returncode == 0)


def running_cluster(webhook_token):
    """Return a context with a cluster that shows webhooks this token, or skip."""
    for program in PROGRAMS:
        if not shutil.which(program, path=PATH):
            raise unittest.SkipTest(
                f"{program} is not installed; scripts/test.sh installs it "
                "where micromamba exists")
    return Cluster.running(webhook_token)
