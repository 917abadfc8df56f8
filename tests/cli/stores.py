"""What the tests of the store share."""
import json
import time

from harness import CliTest

STORE = ("--store", "fleet.db")
MARCH = 1772443800  # 2026-03-02T09:30:00Z
AT_MARCH = ("--as-of", "2026-03-02T09:31:00Z")


def uuid(host, card):
    return f"GPU-{host:08x}-{card:04x}-4000-8000-0123456789ab"


def report(host, when=MARCH, driver="550.90.07", cards=(0, 1), attached=None):
    """nvidia-smi's XML for the host of that number; untimed for `when=None`."""
    stamp = f"<timestamp>{time.asctime(time.gmtime(when))}</timestamp>" if when else ""
    return (f"<nvidia_smi_log>{stamp}\n<driver_version>{driver}</driver_version>\n"
            f"<attached_gpus>{attached or len(cards)}</attached_gpus>\n"
            + "".join(f"""<gpu id="00000000:{card + 1:02X}:00.0">
<product_name>NVIDIA L40S</product_name><uuid>{uuid(host, card)}</uuid>
<fb_memory_usage><total>46068 MiB</total><used>6068 MiB</used>
<free>40000 MiB</free></fb_memory_usage>
<ecc_errors><volatile><dram_uncorrectable>0</dram_uncorrectable></volatile></ecc_errors>
</gpu>
""" for card in cards) + "</nvidia_smi_log>\n")


class StoreTest(CliTest):
    @property
    def store(self):
        return self.folder / "fleet.db"

    def add(self, host, **options):
        """Import a report of the host gpuN."""
        name = self.write(f"gpu{host}.xml", report(host, **options))
        return self.gpukg("import", name, *STORE)

    def devices(self, *arguments, **options):
        done = self.gpukg("devices", "--json", *(arguments or STORE + AT_MARCH),
                          **options)
        return json.loads(done.stdout)["devices"]

    def column(self, key, *arguments, **options):
        return [device[key] for device in self.devices(*arguments, **options)]

    def changes(self, *arguments):
        return self.json("changes", *STORE, *arguments)["changes"]
