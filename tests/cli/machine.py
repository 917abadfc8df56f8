"""Made-up machines for gpukg to probe: see tests/probes/fakes/README.md."""
import glob
import shutil
from pathlib import Path

from harness import FAKES, PROGRAM, CliTest

CUDA = "platform=NVIDIA CUDA,vendor_id=0x10de"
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
            shutil.copy(POCL, vendors)
        return env

    def oclgrind(self, **settings):
        """Return an environment whose only driver is Oclgrind."""
        found = [path for folder in ("/usr/lib/*", "/usr/lib")
                 for path in glob.glob(f"{folder}/oclgrind/liboclgrind-rt-icd.so")]
        self.assertTrue(found, "Oclgrind is absent; scripts/test.sh installs it")
        env = self.machine()
        self.write("vendors/oclgrind.icd", f"{found[0]}\n")
        return {**env, "OCLGRIND_LOG": str(self.folder / "oclgrind.log"), **settings}
