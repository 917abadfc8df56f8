"""Inputs of any size for each reader, for the tests of limits and the benchmark."""
import json
import struct
from typing import Callable

PREFIXES = ("@prefix gpu: <https://w3id.org/gpukg/gpu#> .\n@prefix : <urn:x:> .\n"
            "@prefix sh: <http://www.w3.org/ns/shacl#> .\n")


def each(count: int, piece: Callable[[int], str], between: str = "") -> str:
    return between.join(map(piece, range(count)))


def uuid(number: int) -> str:
    return f"GPU-{number:08x}-0001-4000-8000-00000000000a"


def bus(number: int) -> str:
    return f"0000{number // 255:04X}:{1 + number % 255:02X}:00.0"


def smi_xml(cards: int, processes: int = 1) -> str:
    listed = "<process_info><type>C</type></process_info>\n" * processes
    return ("<nvidia_smi_log><driver_version>550.90.07</driver_version>\n" + each(
        cards, lambda i: f"""<gpu id="{bus(i)}"><product_name>NVIDIA L4</product_name>
<uuid>{uuid(i)}</uuid><fb_memory_usage><total>23034 MiB</total><free>22700 MiB</free>
</fb_memory_usage><processes>{listed}</processes></gpu>\n""") + "</nvidia_smi_log>\n")


def smi_query(cards: int, processes: int = 1) -> str:
    listed = ("        Process ID : 71\n            Type : C\n"
              "            Used GPU Memory : 100 MiB\n") * processes
    return "======NVSMI LOG======\nDriver Version : 550.90.07\n" + (
        f"Attached GPUs : {cards}\n") + each(cards, lambda i: f"""GPU {bus(i)}
    Product Name : NVIDIA L4
    GPU UUID : {uuid(i)}
    FB Memory Usage
        Total : 23034 MiB
    Processes\n{listed}\n""")


def smi_table(cards: int) -> str:
    rule = "+" + "-" * 31 + "+" + "-" * 22 + "+" + "-" * 22 + "+\n"
    return f"""{rule}\
| NVIDIA-SMI 525.60.13    Driver Version: 525.60.13    CUDA Version: 12.0     |
| GPU  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |
| Fan  Temp  Perf  Pwr:Usage/Cap|         Memory-Usage | GPU-Util  Compute M. |
|===============================+======================+======================|
""" + each(cards, lambda i: f"""\
|{i:4}  NVIDIA L4           On   | {bus(i)} Off |                    0 |
| N/A   41C    P0    18W /  72W |   1000MiB / 23034MiB |     12%      Default |
{rule}""")


def smi_csv(rows: int, cards: int = 8) -> str:
    return "index, uuid, name, memory.total [MiB], memory.free [MiB]\n" + each(
        rows, lambda i: f"{i % cards}, {uuid(i % cards)}, NVIDIA L4, 23034 MiB, "
        f"{i % 23000} MiB\n")


def smi_list(cards: int) -> str:
    return each(cards, lambda i: f"GPU {i}: NVIDIA L4 (UUID: {uuid(i)})\n")


def smi_topology(cards: int) -> str:
    return each(cards, lambda i: f"\tGPU{i}") + "\tCPU Affinity\n" + each(
        cards, lambda row: f"GPU{row}" + each(
            cards, lambda i: "\t X " if i == row else "\tSYS") + "\t0-15\n")


def rocm(cards: int) -> str:
    return json.dumps({f"card{i}": {
        "Card series": "Instinct MI210", "Unique ID": f"0x{i + 1:016x}",
        "VRAM Total Memory (B)": "68702699520"} for i in range(cards)})


def clinfo(devices: int) -> str:
    return ("Number of platforms   1\n  Platform Name   Example\n\n"
            f"  Platform Name   Example\nNumber of devices   {devices}\n") + each(
        devices, lambda i: f"  Device Name   Card {i}\n  Device Type   GPU\n"
        "  Global memory size   8589934592 (8GiB)\n"
        "  Device Extensions   cl_khr_fp64\n\n")


def dcgm(hosts: int) -> str:
    return "".join(each(8 * hosts, lambda i: (
        f'DCGM_FI_DEV_{field}{{gpu="{i % 8}",UUID="{uuid(i)}",modelName="NVIDIA L4",'
        f'Hostname="n{i // 8}"}} 100\n'))
        for field in ("FB_FREE", "FB_USED", "GPU_UTIL"))


def kernel_log(lines: int, hosts: int) -> str:
    return each(lines, lambda i: (
        f"2026-03-02T09:30:00+0000 n{i % hosts} kernel: NVRM: Xid (PCI:0000:"
        f"{1 + i % 7:02x}:00): {13 + i % 50}, pid={i}, a fault\n"))


def scontrol(nodes: int, features: int = 2, partitions: int = 1) -> str:
    listed = each(features, lambda i: f"f{i}", ",")
    return each(nodes, lambda i: (
        f"NodeName=n{i} Arch=x86_64\n CPUAlloc=0 CPUTot=64\n"
        f" AvailableFeatures={listed}\n"
        f" Gres=gpu:a100:4\n RealMemory=512000\n State=IDLE\n"
        f" Partitions=p{i % partitions}\n\n")) + each(partitions, lambda p: (
            f"PartitionName=p{p}\n Default={'NO' if p else 'YES'}\n Nodes="
            + ",".join(f"n{i}" for i in range(p, nodes, partitions))
            + "\n State=UP\n\n"))


def sinfo(nodes: int, gpus: int = 4) -> str:
    return ("PARTITION AVAIL TIMELIMIT NODES STATE NODELIST GRES\n"
            f"p0* up infinite {nodes} idle n[1-{nodes}] gpu:a100:{gpus}\n")


def slurm_json(nodes: int) -> str:
    return json.dumps({"meta": {"Slurm": {"release": "22.05.8"}}, "nodes": [
        {"name": f"n{i}", "hostname": f"n{i}", "gres": "gpu:a100:4", "cpus": 64,
         "gres_used": "gpu:a100:0(IDX:N/A)", "state": "idle", "partitions": ["p0"]}
        for i in range(nodes)]})


def kube_nodes(nodes: int, labels: int = 2) -> str:
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": [{
        "apiVersion": "v1", "kind": "Node",
        "metadata": {"name": f"n{i}", "labels": {
            "nvidia.com/gpu.product": "NVIDIA-L4",
            **{f"l{label}": "v" for label in range(labels)}}},
        "status": {"capacity": {"nvidia.com/gpu": "4"},
                   "allocatable": {"nvidia.com/gpu": "4"},
                   "conditions": [{"type": "Ready", "status": "True"}]}}
        for i in range(nodes)]})


def slices(nodes: int) -> str:
    return each(nodes, lambda i: f"""---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {{name: s{i}}}
spec:
  driver: gpu.nvidia.com
  nodeName: n{i}
  pool: {{generation: 1, name: n{i}, resourceSliceCount: 1}}
  devices:
  - name: gpu-0
    attributes: {{type: {{string: gpu}}, uuid: {{string: {uuid(i)}}}}}
""")


def turtle(statements: int) -> str:
    return PREFIXES + each(statements, lambda i: f':s{i} :p [ :q "{i}" ] .\n')


def readings(count: int, name: str, step: int) -> str:
    """One card with many values of the size `name`, `step` bytes apart."""
    capacity = "" if name == "memoryCapacity" else f"gpu:memoryCapacity {80 << 30} ; "
    values = each(count, lambda i: str((40 << 30) + i * step), ", ")
    return ("@prefix gpu: <https://w3id.org/gpukg/gpu#> .\n"
            f"<urn:x:card> a gpu:GPUDevice ; {capacity}gpu:{name} {values} .\n")


def rdf_xml(statements: int) -> str:
    return ('<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
            'xmlns="urn:x:">\n' + each(statements, lambda i: (
                f'<rdf:Description rdf:about="urn:x:{i}"><p>{i}</p>'
                "</rdf:Description>\n"))
            + "</rdf:RDF>\n")


def rules(count: int) -> str:
    return PREFIXES + ":a :p0 :b .\n" + each(count, lambda i: (
        f':r{i} a sh:SPARQLRule ; sh:construct "CONSTRUCT {{ ?a <urn:x:p{i + 1}> ?b }} '
        f'WHERE {{ ?a <urn:x:p{i}> ?b }}" .\n'))


def sbatch(directives: str = "", commands: str = "") -> str:
    return f"#!/bin/sh\n#SBATCH --gres=gpu:1\n{directives}\n{commands}\n"


def pod(spec: str = "", container: str = "") -> str:
    return f"""---
apiVersion: v1
kind: Pod
metadata: {{name: p}}
spec:
  containers:
  - name: c
    resources: {{limits: {{nvidia.com/gpu: 1}}}}
{container}
{spec}
"""


def model_config(**more: object) -> str:
    return json.dumps({
        "model_type": "llama", "hidden_size": 1024, "intermediate_size": 4096,
        "num_hidden_layers": 8, "num_attention_heads": 8, "vocab_size": 32000,
        "max_position_embeddings": 4096, "torch_dtype": "bfloat16", **more})


def safetensors(tensors: int) -> bytes:
    header = json.dumps({f"model.layers.{i % 8}.experts.{i}.weight": {
        "dtype": "BF16", "shape": [8, 8], "data_offsets": [128 * i, 128 * i + 128]}
        for i in range(tensors)}).encode()
    return len(header).to_bytes(8, "little") + header


def claim(selector: str) -> str:
    """A pod whose claim has one CEL selector."""
    request = {"name": "gpu", "exactly": {
        "deviceClassName": "gpu.nvidia.com",
        "selectors": [{"cel": {"expression": selector}}]}}
    return "\n---\n".join(map(json.dumps, (
        {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceClaimTemplate",
         "metadata": {"name": "t"},
         "spec": {"spec": {"devices": {"requests": [request]}}}},
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": {
            "containers": [{"name": "c", "resources": {"claims": [{"name": "g"}]}}],
            "resourceClaims": [{"name": "g", "resourceClaimTemplateName": "t"}]}})))


def gguf(tensors: int, padding: int = 0) -> bytes:
    """The header of a model. A string of `padding` bytes ends its settings, and then
    the caller must add those bytes."""
    def text(value: str) -> bytes:
        return struct.pack("<Q", len(value)) + value.encode()

    sizes = {"block_count": 8, "embedding_length": 1024, "context_length": 4096,
             "feed_forward_length": 4096, "attention.head_count": 8,
             "vocab_size": 32000}
    return b"".join([
        b"GGUF", struct.pack("<IQQ", 3, tensors, len(sizes) + 2),
        text("general.architecture"), struct.pack("<I", 8), text("llama"),
        *(text(f"llama.{key}") + struct.pack("<II", 4, size)
          for key, size in sizes.items()),
        text("general.description"), struct.pack("<IQ", 8, padding),
        *(text(f"blk.{i % 8}.ffn_up.{i}.weight") + struct.pack("<IQQIQ", 2, 8, 8, 1, 0)
          for i in range(tensors))])
