"""Made-up machines for gpukg to probe: see tests/probes/fakes/README.md."""
import shutil
from pathlib import Path

from harness import PROGRAM, CliTest

FAKES = PROGRAM.parent / "fakes"
POCL = Path("/etc/OpenCL/vendors/pocl.icd")


class MachineTest(CliTest):
    def machine(self, nvml=None, icds=(), pocl=False):
        """Return an environment with these drivers and no others.

        `nvml` and each of `icds` is a script. ICD number N is icdN.so, and
        files written under sys/ make up /sys.
        """
        vendors = self.folder / "vendors"
        shutil.rmtree(vendors, ignore_errors=True)
        vendors.mkdir()
        library = "absent.so" if nvml is None else "fake_nvml.so"
        env = {
            "OCL_ICD_VENDORS": str(vendors),
            "OCL_ICD_FILENAMES": "",
            "GPUKG_SYSFS_ROOT": str(self.folder / "sys"),
            "GPUKG_LIBRARY_ROOT": str(self.folder / "root"),
            "GPUKG_NVML_LIBRARY": str(FAKES / library),
            "GPUKG_PROBE_TIMEOUT": "200",
            "POCL_CACHE_DIR": str(PROGRAM.parent / "pocl-cache"),
            "FAKE_NVML": nvml or "",
        }
        for number, script in enumerate(icds):
            copy = self.folder / f"icd{number}.so"
            shutil.copy(FAKES / "fake_icd.so", copy)
            self.write(f"vendors/{number}.icd", f"{copy}\n")
            env[f"ICD{number}"] = script
        if pocl:
            if not POCL.exists():
                self.skipTest(f"{POCL} is absent")
            shutil.copy(POCL, vendors)
        return env
