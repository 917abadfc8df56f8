"""A made-up fleet for the queries: sites, racks, hosts, devices and jobs."""
import random
from pathlib import Path
from typing import Iterator, Union

NAMESPACE = "http://example.org/fleet#"
TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
INTEGER = "<http://www.w3.org/2001/XMLSchema#integer>"

HOSTS_PER_MILLION_TRIPLES = 9270
DEVICES_PER_HOST, HOSTS_PER_RACK, RACKS_PER_ROOM, ROOMS_PER_SITE = 8, 10, 12, 6
JOBS_PER_HOST = 3
# Each model's memory in MiB, and what it supports.
MODELS = {"small": (16384, ["fp16"]),
          "medium": (49152, ["fp16", "bf16"]),
          "large": (81920, ["fp16", "bf16", "fp64"]),
          "huge": (147456, ["fp16", "bf16", "fp64", "fp8"])}

# A name, an integer, or a string in double quotes.
Value = Union[str, int]
Triple = tuple[str, str, Value]


def places(hosts: int) -> Iterator[Triple]:
    count = hosts
    for kind, parent, fan in (("host", "rack", HOSTS_PER_RACK),
                              ("rack", "room", RACKS_PER_ROOM),
                              ("room", "site", ROOMS_PER_SITE)):
        for number in range(count):
            yield f"{kind}{number}", "a", kind.title()
            yield f"{kind}{number}", "name", f'"{kind}-{number}"'
            yield f"{kind}{number}", "partOf", f"{parent}{number // fan}"
        count = -(-count // fan)


def devices(host: int, dice: random.Random) -> Iterator[Triple]:
    model = dice.choice(list(MODELS))
    memory, capabilities = MODELS[model]
    yield f"host{host}", "driver", f'"{dice.choice((535, 550, 570, 580))}"'
    for slot in range(DEVICES_PER_HOST):
        device = f"device{host * DEVICES_PER_HOST + slot}"
        yield device, "a", "Device"
        yield device, "host", f"host{host}"
        yield device, "model", model
        yield device, "serial", f'"{dice.getrandbits(48):012x}"'
        yield device, "memoryMiB", memory
        yield device, "freeMiB", dice.randrange(memory + 1)
        yield device, "temperature", dice.randrange(30, 96)
        yield device, "health", dice.choices(("ok", "degraded", "failed"),
                                             (95, 4, 1))[0]
        for capability in capabilities:
            yield device, "supports", capability
        if dice.random() < 0.1:
            yield device, "errors", dice.randrange(1, 500)


def jobs(hosts: int, dice: random.Random) -> Iterator[Triple]:
    for number in range(hosts * JOBS_PER_HOST):
        job = f"job{number}"
        yield job, "a", "Job"
        yield job, "owner", f"user{dice.randrange(500)}"
        yield job, "needMiB", dice.randrange(1024, 81920)
        yield job, "priority", dice.randrange(10)
        for device in dice.sample(range(hosts * DEVICES_PER_HOST),
                                  dice.choice((1, 2, 4))):
            yield job, "runsOn", f"device{device}"


def spell(value: Value) -> str:
    if isinstance(value, int):
        return f'"{value}"^^{INTEGER}'
    if value == "a":
        return TYPE
    return value if value.startswith('"') else f"<{NAMESPACE}{value}>"


def write(path: Path, scale: float) -> int:
    """Write about `scale` million triples, always the same, and count them."""
    dice = random.Random(1)
    hosts = max(2, round(HOSTS_PER_MILLION_TRIPLES * scale))
    parts = [places(hosts), *(devices(host, dice) for host in range(hosts)),
             jobs(hosts, dice)]
    count = 0
    with path.open("w", encoding="utf-8") as file:
        for part in parts:
            for triple in part:
                file.write(" ".join(map(spell, triple)) + " .\n")
                count += 1
    return count
