"""The loop of probe, compare and update."""
import json
import signal
import socket
import threading

from leases import STORE, LeaseTest, workload_iri


class WatchTest(LeaseTest):
    def show(self, script):
        """Change what NVML shows from the next probe on."""
        self.swap("script", script)

    def watch(self, *arguments):
        env = self.machine(nvml=f"@{self.folder}/script")
        return self.start("watch", "--json", *STORE, *arguments, env=env)

    def until(self, watcher, name, after=None):
        """Read changes up to that of a property, and return them."""
        # A watcher that never prints it must not hang the tests.
        deadline = threading.Timer(300, watcher.kill)
        deadline.start()
        self.addCleanup(deadline.cancel)
        seen = []
        for line in watcher.stdout:
            seen.append(json.loads(line))
            if seen[-1]["property"] == name and after in (None, seen[-1]["after"]):
                return seen
        self.fail(f"{seen}\n{watcher.stderr.read()}")

    def end(self, watcher, number):
        watcher.send_signal(number)
        errors = watcher.communicate(timeout=300)[1]
        self.assertEqual(watcher.returncode, 0, errors)
        return errors

    def test_a_failure_interrupts_a_lease_and_names_a_replacement(self):
        self.show("||memory=8192|")
        watcher = self.watch("--interval", "200ms")
        self.until(watcher, "deviceCount")
        devices = [one["id"] for one in self.json("devices", *STORE)["devices"]]
        lease = self.allocate("--memory", "20GiB")["allocation"]
        self.until(watcher, "allocationState", "Held")
        self.show("|remap_failed=1|memory=8192|")
        seen = self.until(watcher, "replacement")
        self.assertEqual([(one["kind"], one["after"]) for one in seen], [
            ("Failure", "true"), ("AllocationChange", "Interrupted"),
            ("AllocationChange", "NeedsReallocation"),
            ("AllocationChange", devices[2])])
        self.show("||memory=8192|")
        self.until(watcher, "allocationState", "Held")
        self.end(watcher, signal.SIGTERM)
        proof = self.gpukg("explain", f"{workload_iri(lease)} gpu:interruptedOn "
                           f"<{devices[0]}>", *STORE).stdout
        self.assertIn("RemapFault", proof)

    def test_a_lost_card_interrupts_its_lease_without_its_uuid(self):
        for number, (well, lost) in enumerate([("||", "|fail=*:15|"),
                                               ("|slices=1|", "|open=15|")]):
            store = ("--store", f"{number}.db")
            states = []
            for script in (well, lost, well):
                self.gpukg("watch", "--count", "1", *store,
                           env=self.machine(nvml=script))
                if not states:
                    self.gpukg("allocate", "--memory", "1GiB", *store)
                lease, = self.json("allocations", *store)["allocations"]
                states.append(lease["state"])
            self.assertEqual(states, ["held", "interrupted", "held"], lost)

    def test_it_outlasts_a_driver_that_crashes(self):
        self.show("crash=*|")
        watcher = self.watch("--interval", "100ms")
        self.assertIn("NVML", watcher.stderr.readline())
        self.show("|")
        self.until(watcher, "deviceCount", "1")
        self.end(watcher, signal.SIGINT)

    def test_a_signal_ends_the_wait(self):
        self.show("|")
        watcher = self.watch("--interval", "10h")
        self.until(watcher, "deviceCount")
        self.end(watcher, signal.SIGINT)

    def test_a_server_that_stops_with_it_is_no_failure(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(300)
            url = f"http://127.0.0.1:{server.getsockname()[1]}"
            watcher = self.start("watch", "--server", url, env=self.machine(nvml="|"))
            with server.accept()[0]:
                watcher.terminate()
        errors = watcher.communicate(timeout=300)[1]
        self.assertEqual(watcher.returncode, 0, errors)
        self.assertIn("the update failed", errors)

    def test_a_count_of_probes_that_find_nothing_new(self):
        env = self.machine(nvml="|")
        arguments = ("watch", "--count", "2", "--interval", "1ms", "--host", "n7",
                     "--rules", self.turtle("site.ttl", "ex:a ex:b ex:c ."))
        self.assertEqual(self.gpukg(*arguments, env=env).stdout.count(
            " n7 DeviceChange "), 1)
        self.assertEqual(self.gpukg(*arguments, env=env).stdout, "")

    def test_a_tested_configuration_lasts_until_its_driver_changes(self):
        self.gpukg("probe", *STORE, env=self.machine(icds=["driver=1|uuid=1"]))
        for driver, tested in [(1, 1), (2, 0)]:
            self.gpukg("watch", "--count", "1", *STORE,
                       env=self.machine(icds=[f"driver={driver}|uuid=1"]))
            self.assertEqual(len(self.select("--saved", "tested", *STORE)), tested)

    def test_the_wrong_store_is_refused_at_once(self):
        self.refused("watch", "--store", self.folder, saying="a store is a file",
                     env=self.machine(nvml="|"))
