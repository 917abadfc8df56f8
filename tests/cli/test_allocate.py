"""allocate, release and allocations."""
import json
import os
import subprocess
import time

from harness import PROGRAM
from leases import GIB, STORE, LeaseTest, card, lease_iri, workload_iri
from served import ServedTest
from stores import report, uuid

D0, D1, D2 = (f"urn:example:d{number}" for number in range(3))


class RaceTest(LeaseTest):
    def race(self, count, *arguments):
        racers = [self.start("allocate", "--json", "--summary", *arguments)
                  for _ in range(count)]
        reports = []
        for racer in racers:
            out, errors = racer.communicate(timeout=600)
            self.assertIn(racer.returncode, (0, 4), errors)
            reports.append(json.loads(out))
            self.assertEqual(reports[-1]["allocation"] is None,
                             racer.returncode == 4)
        return [one for one in reports if one["allocation"]]

    def test_32_calls_on_8_gpus_grant_exactly_8(self):
        self.fleet(*(card(f"d{number}") for number in range(8)))
        granted = self.race(32, *STORE)
        self.assertCountEqual([one["placement"] for one in granted],
                              [[f"urn:example:d{n}"] for n in range(8)])
        self.assertCountEqual([lease["id"] for lease in self.leases()],
                              [one["allocation"] for one in granted])

    def test_shared_calls_never_oversubscribe_a_store_that_they_create(self):
        data = self.turtle("a.ttl", card("d0") + card("d1", 40))
        granted = self.race(8, "--shared", "--memory", "25GiB", "--data", data,
                            *STORE)
        self.assertCountEqual([one["placement"][0] for one in granted],
                              [D0, D0, D0, D1])


class LifeTest(LeaseTest):
    def test_a_lease_holds_its_device_until_release(self):
        self.fleet(card("d0"))
        self.assertIsNone(self.allocate("--memory", "1TiB", status=1)["lease"])
        lease = self.allocate("--purpose", "tuning\033[2J")["allocation"]
        self.assertEqual(self.codes(self.json("check", *STORE, status=4)),
                         [["allocated"]])
        devices = self.json("devices", *STORE)["devices"]
        self.assertEqual(devices[0]["allocations"], [lease])
        self.assertRegex(self.gpukg("allocations", *STORE).stdout,
                         rf"{lease} +held .*tuning\\x1b")
        self.gpukg("doctor", *STORE)
        self.gpukg("release", lease, "--outcome", "completed", *STORE)
        self.assertIn("already", self.gpukg("release", lease, *STORE).stdout)
        self.refused("release", "nosuch", *STORE, saying="no allocation")
        self.gpukg("check", *STORE)
        self.assertEqual(self.leases(), [])
        self.assertEqual(self.story(), [
            ("allocatedDevice", D0), ("allocationState", "Held"),
            ("workloadState", "WorkloadCompleted"),
            ("allocationState", "Released")])

    def test_whole_and_shared_leases_exclude_each_other(self):
        self.fleet(card("d0"))
        self.refused("allocate", "--shared", *STORE, saying="states none")
        share = self.allocate("--shared", "--memory", "1GiB")
        self.assertEqual(share["lease"]["shared_bytes"], GIB)
        self.assertEqual(self.codes(self.allocate(status=4)), [["allocated"]])
        self.gpukg("release", share["allocation"], *STORE)
        self.allocate()
        self.allocate("--shared", "--memory", "1GiB", status=4)

    def test_use_that_may_count_twice_is_named(self):
        self.allocate("--live", "--shared", "--memory", "40GiB",
                      env=self.machine(nvml="|"))
        for used, status in ((0, 0), (39000, 4)):
            device, = self.json("check", *STORE, "--live", "--memory", "30GiB",
                                env=self.machine(nvml=f"|used={used}"),
                                status=status)["devices"]
            self.assertEqual("counts twice" in str(device["warnings"]), bool(used))

    def test_use_that_the_last_reading_missed_frees_nothing(self):
        self.fleet(card("d0"), f"ex:a gpu:allocatedDevice ex:d0 ; "
                   f"gpu:allocatedMemory {60 * GIB} ; "
                   f"gpu:consumedMemory {60 * GIB} .")
        busy = self.allocate("--shared", "--memory", "30GiB", status=4)
        self.assertEqual(self.codes(busy), [["memory"]])

    def test_a_named_job_does_not_get_its_own_device_twice(self):
        self.fleet(card("d0"))
        job = self.turtle("job.ttl", "ex:job a gpu:GPUWorkload .")
        self.allocate(job, "--shared", "--memory", "1GiB")
        self.allocate(job, status=4)

    def test_the_default_store_and_the_probe(self):
        env = self.machine(nvml="||")
        first = self.gpukg("allocate", "--quiet", env=env).stdout.strip()
        self.assertIn("gpukg release", self.gpukg("allocate", env=env).stdout)
        self.assertEqual(
            self.gpukg("allocate", "--quiet", env=env, status=4).stdout, "")
        self.gpukg("release", first)
        self.gpukg("check", env=env)

    def test_an_id_that_cannot_be_printed_is_given_back(self):
        self.fleet(card("d0"))
        with open("/dev/full", "w") as full:
            done = subprocess.run([PROGRAM, "allocate", *STORE], stdout=full,
                                  stderr=subprocess.PIPE, cwd=self.folder)
        self.assertEqual(done.returncode, 2)
        self.assertEqual([one["state"] for one in self.leases("--all")],
                         ["released"])


class LapseTest(ServedTest, LeaseTest):
    def test_a_killed_holder_frees_its_device_without_any_write(self):
        self.fleet(card("d0"))
        holder = self.keep(subprocess.Popen(["sleep", "600"]))
        lease = self.allocate("--pid", holder.pid)["allocation"]
        self.gpukg("check", *STORE, status=4)
        holder.kill()
        # Not yet collected, it still has its number.
        os.waitid(os.P_PID, holder.pid, os.WEXITED | os.WNOWAIT)
        before = (self.folder / "fleet.db").read_bytes()
        self.gpukg("check", *STORE)
        self.assertEqual(self.leases("--all")[0]["lapsed_because"],
                         "its process ended")
        self.gpukg("explain", f"{lease_iri(lease)} gpu:allocationState "
                   "gpu:Lapsed", *STORE)
        lapse = [("lapsedBy", "HolderEnded"), ("allocationState", "Lapsed")]
        self.assertEqual(self.story()[2:], lapse)
        self.assertEqual((self.folder / "fleet.db").read_bytes(), before)
        self.refused("allocate", "--pid", holder.pid, *STORE, saying="no process")
        self.allocate()
        self.assertEqual(self.story()[2:5], lapse + [("allocatedDevice", D0)])

    def test_a_server_sees_leases_come_and_lapse(self):
        self.fleet(card("d0"))
        server = self.serve(*STORE)
        holder = self.keep(subprocess.Popen(["sleep", "600"]))
        self.allocate("--pid", holder.pid)
        self.assertEqual(server.post("/api/check", {}).json()["verdict"], "busy")
        holder.kill()
        holder.wait()
        self.assertEqual(server.post("/api/check", {}).json()["verdict"],
                         "feasible")

    def test_time_runs_out(self):
        self.fleet(card("d0"))
        self.allocate("--ttl", "1h")
        for seconds, status in [(1800, 4), (3700, 0)]:
            later = time.strftime("%FT%TZ", time.gmtime(time.time() + seconds))
            self.gpukg("check", *STORE, "--as-of", later, status=status)


class UpkeepTest(LeaseTest):
    def test_backup_retire_and_prune(self):
        self.gpukg("import", self.write("gpu1.xml", report(1)), *STORE)
        self.allocate()
        self.allocate()
        held = self.leases()
        self.write("copy.nq", self.gpukg("backup", *STORE).stdout)
        (self.folder / "fleet.db").unlink()
        self.gpukg("restore", "copy.nq", *STORE)
        self.assertEqual(self.leases(), held)
        self.gpukg("retire", "gpu1", "--device", uuid(1, 0), *STORE)
        self.assertEqual([one["devices"] for one in self.leases()],
                         [[f"urn:gpukg:device:gpu1:{uuid(1, 1)}"]])
        self.gpukg("prune", "--before", "2999-01-01", *STORE)
        self.assertEqual([one["state"] for one in self.leases("--all")], ["held"])
        self.gpukg("retire", "gpu1", *STORE)
        self.assertEqual([one["state"] for one in self.leases("--all")],
                         ["revoked"])


class ReplacementTest(LeaseTest):
    def test_it_suits_the_job_and_is_free(self):
        fp64 = "; gpu:supports gpu:FP64"
        self.fleet(card("d0", more=fp64))
        lease = self.allocate("--memory", "50GiB", "--needs", "fp64")["allocation"]
        failed = card("d0", more=fp64 + "; gpu:health gpu:Failed")
        unfit = card("a", 40, fp64) + card("b", more="; gpu:lacks gpu:FP64")
        self.fleet(failed, unfit)
        self.assertIn("no free device", self.gpukg("allocations", *STORE).stdout)
        self.fleet(failed, unfit, card("d1", 94, fp64), card("d2", 80, fp64))
        seen = self.leases()[0]
        self.assertEqual([seen["state"], seen["failed_devices"],
                          seen["replacements"]], ["interrupted", [D0], [D2]])
        self.gpukg("explain", f"{workload_iri(lease)} gpu:workloadState "
                   "gpu:NeedsReallocation", *STORE)
        proof = self.gpukg("explain", f"{lease_iri(lease)} gpu:replacement "
                           f"<{D2}>", *STORE).stdout
        self.assertIn("--memory 50GiB", proof)
        self.allocate("--needs", "fp64", "--memory", "50GiB")
        # Leases of the same second are listed in the order of their random ids.
        seen, = (one for one in self.leases() if one["id"] == lease)
        self.assertEqual(seen["replacements"], [D1])

    def test_a_job_with_several_devices_stays_on_its_host(self):
        self.fleet(card("d0"), card("d1"))
        self.allocate("--gpus", "2")
        self.fleet(card("d0", more="; gpu:lost true"), card("d1"),
                   card("a", host="n1"), card("d2", 40))
        self.assertEqual(self.leases()[0]["replacements"], [D2])
        self.assertEqual(self.story()[-3:], [
            ("allocationState", "Interrupted"),
            ("workloadState", "NeedsReallocation"), ("replacement", D2)])
