"""The web page in Chromium. All tests share one browser and one server."""
import json
import os
import pwd
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import rdflib
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

from browser import Browser
from harness import PREFIXES, PROGRAM, ROOT
from served import Server

MARKUP = '<img src=x class=injected onerror="alert(1)">'
HOST, DEVICE, JOB = (f"{name} </td>{MARKUP}" for name in ("dune", "Card", "job"))
RACK = 100
MORE = PREFIXES + f"""
ex:dune a gpu:Host ; gpu:hostName '{HOST}' .
ex:odd a gpu:GPUDevice ; gpu:host ex:dune ; gpu:model '{DEVICE}' .
ex:grant a gpu:Allocation ; gpu:allocatedDevice ex:odd ; gpu:allocatedTo ex:job .
ex:job rdfs:label '{JOB}' .
ex:cuda a gpu:GPURuntime ; gpu:runtimeName "CUDA" ; gpu:runtimeVersion "12.4" .
ex:ash-0 gpu:runtime ex:cuda .
ex:rack a gpu:Host ; gpu:hostName "rack" .
""" + "".join(f"""
ex:rack-{i} a gpu:GPUDevice ; gpu:host ex:rack ; gpu:deviceIndex {i} ;
    gpu:model "Tesla T4" ; gpu:memoryCapacity {2**34} ; gpu:freeMemory 0 .
""" for i in range(RACK)) + "".join(f"""
ex:run-{devices} a gpu:Benchmark ; gpu:benchmarkOf ex:solver ;
    gpu:benchmarkedOn ex:ash-0 ; gpu:benchmarkedWith ex:cuda ;
    gpu:driverVersion "570.86.15" ; gpu:benchmarkedDevices {devices} ;
    gpu:elapsedSeconds {seconds} .
""" for devices, seconds in [(1, 48), (2, 32)])
SOLVER = PREFIXES + "ex:solver a gpu:GPUWorkload ; gpu:hasParallelOperations true ."
CONFIG = json.dumps({
    "model_type": "llama", "architectures": ["LlamaForCausalLM"],
    "hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 32,
    "num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 128256,
    "max_position_embeddings": 8192, "torch_dtype": "bfloat16"}, indent=1)
SPEED = {"memory": "20GiB", "gpus": "2", "flops": "2e15", "bytes": "40TB",
         "serial-fraction": "0.1"}
PAGES = [("fleet", {}), ("check", {**SPEED, "model": CONFIG}),
         ("check", {"memory": "70GiB", "gpus": "4"}),
         ("proof", {"fact": "<urn:example:odd> gpu:deviceKind ?kind"}),
         ("changes", {}), ("ontology", {}),
         ("ontology", {"term": "https://w3id.org/gpukg/gpu#GPUCore"}),
         ("sparql", {"query": "SELECT ?name { <urn:example:odd> gpu:model ?name }"}),
         ("ask", {"q": "Which bf16 GPUs have 40 GB free?"})]

# Returns the texts whose contrast with what is behind them is under WCAG's 4.5.
FAINT_TEXTS = """
const paint = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
const light = (colours) => {
  colours.forEach((each) => { paint.fillStyle = each; paint.fillRect(0, 0, 1, 1); });
  const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((v) => v / 255)
    .map((v) => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
};
const behind = (each) => each ? [...behind(each.parentElement),
                                 getComputedStyle(each).backgroundColor] : [];
return [...document.querySelectorAll("body *")].filter((each) => each.offsetParent &&
  [...each.childNodes].some((node) => node.nodeType === 3 && node.data.trim()) &&
  Math.abs(Math.log(light([getComputedStyle(each).color]) / light(behind(each))))
    < Math.log(4.5)).map((each) => each.textContent);
"""


def report(age, driver, free, name="NVIDIA L40S"):
    """A one-card nvidia-smi report, made `age` seconds ago."""
    when = time.strftime("%Y/%m/%d %H:%M:%S.000", time.gmtime(time.time() - age))
    return ("timestamp, index, name, driver_version, memory.total [MiB], "
            f"memory.free [MiB]\n{when}, 0, {name}, {driver}, 46068 MiB, {free} MiB\n")


class WebTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="gpukg-test-")
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.server = server = Server(cls.folder, "--store", "fleet.db")
        cls.addClassCleanup(server.stop)
        server.upload((ROOT / "examples" / "fleet.ttl").read_text() + MORE, host="site")
        server.upload(report(3 * 86400 + 60, "550.90.07", 45000), host="elm")
        server.upload(report(2 * 86400 + 60, "570.86.15", 2048), host="elm")
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)
        cls.browser.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {
            "behavior": "allow", "downloadPath": folder.name})

    def setUp(self):
        self.origin = self.server.url
        self.refusals = ()
        self.browser.resize(1280, 800)
        self.browser.prefer("light")
        self.browser.visit("about:blank")
        self.browser.complaints()
        self.browser.requests()

    def tearDown(self):
        """No test may fill the console, or reach beyond the server."""
        expected = [f"status of {status} " for status in self.refusals]
        self.assertEqual([line for line in self.browser.complaints()
                          if not any(text in line for text in expected)], [])
        asked = self.browser.requests()
        own = (f"{self.origin}/", f"blob:{self.origin}/", "about:blank", "data:")
        self.assertTrue(asked)
        self.assertEqual([url for url in asked if not url.startswith(own)], [])

    def open(self, view, state=None):
        self.browser.open(self.origin, view, state)

    def shows(self, selector, *texts):
        """Wait for the texts. Chromium draws a little after an event."""
        self.browser.until(lambda: all(text in self.browser.text(selector)
                                       for text in texts), f"{selector} with {texts}")
        self.browser.settle()

    def choose(self, name, value):
        """Choose with the keyboard, as ChromeDriver's click sends no input event."""
        self.browser.one(f"select[name={name}]").send_keys(value)

    def hosts(self):
        return self.browser.texts(".host strong")

    def downloaded(self, name):
        path = self.folder / name
        self.browser.until(lambda: path.exists() and path.stat().st_size, name)
        return path.read_text()

    def tab_to(self, label):
        """Press Tab until the control with this name has the focus, visibly."""
        for _ in range(40):
            self.browser.press(Keys.TAB)
            if self.browser.focused.accessible_name.startswith(label):
                self.assertTrue(self.browser.run("""
                    const at = document.activeElement;
                    return [at, at.firstElementChild, at.closest(".editor")].some((e) =>
                      e && getComputedStyle(e).outlineStyle === "solid")"""), label)
                return
        self.fail(f"Tab never reaches {label}")

    def test_the_page_is_served_under_a_strict_policy(self):
        answer = self.server.get("/")
        policy = answer.headers["Content-Security-Policy"]
        self.assertEqual(answer.type, "text/html")
        self.assertIn("default-src 'none'", policy)
        self.assertNotRegex(policy, r"unsafe|\*|http")
        for name in ("absent.js", "tsconfig.json", "../page.c", "web/main.js"):
            self.server.get(f"/assets/{name}", status=404)
        self.browser.visit(self.origin)
        self.shows("h1", "Fleet")
        self.open("nowhere")
        self.shows("main", "There is no such view")

    def test_the_fleet_shows_memory_health_holders_and_age(self):
        self.open("fleet")
        self.assertEqual(self.hosts(), ["ash", "birch", "cedar", HOST, "elm"])
        self.shows(".tiles", f"GPUs {RACK + 8} 1 held", "1 failed", "unknown on 2")
        _, birch, cedar, dune, elm = self.browser.texts(".fleet tbody")
        self.assertIn("20 GiB free of 80 GiB 96%", birch)
        self.assertIn("failed it has had uncorrected memory errors", cedar)
        self.assertIn("readings expired seen 2 days ago", elm)
        self.assertIn("free unknown of 44.98 GiB", elm)
        self.assertIn(f"{DEVICE} free unknown of unknown size unknown unknown {JOB}",
                      dune)
        bars = self.browser.all(".memory .bar > span")
        self.assertEqual(bars[3].get_attribute("style"), "width: 75%;")
        self.assertEqual(len(self.browser.all(".bar.hatched")), 2)

    def test_a_long_fleet_comes_in_pages(self):
        self.open("fleet", {"search": "rack"})
        self.shows("main", f"{RACK} devices on 1 host", "0 B free of 16 GiB")
        first = len(self.browser.all(".device"))
        self.browser.click("Next")
        self.browser.driver.refresh()
        self.shows(".pager", "Page 2 of 2")
        self.assertEqual(first + len(self.browser.all(".device")), RACK)

    def test_the_fleets_filters_are_in_its_address(self):
        for state, hosts in [({"health": "failed"}, ["cedar"]),
                             ({"use": "held"}, [HOST]),
                             ({"free": "70"}, ["ash", "birch"]),
                             ({"model": "NVIDIA L40S"}, ["elm"]),
                             ({"search": "sxm", "order": "health"},
                              ["cedar", "ash", "birch"]),
                             ({"model": "gone"}, [])]:
            with self.subTest(state):
                self.open("fleet", state)
                self.assertEqual(self.hosts(), hosts)
        self.open("fleet")
        self.browser.one("[name=search]").send_keys("v100 CEDAR")
        self.choose("health", "ok")
        self.shows("main", "1 device on 1 host")
        self.assertEqual(self.browser.run("return location.hash"),
                         "#/fleet?search=v100+CEDAR&health=ok")

    def test_a_check_can_be_made_and_proved_by_keyboard_alone(self):
        self.open("fleet")
        self.tab_to("Check")
        self.browser.press(Keys.ENTER)
        self.shows("h1", "Check a job")
        self.tab_to("Memory per GPU")
        self.browser.press("70GiB", Keys.TAB, "4", Keys.ENTER)
        self.shows("#announcements", "Infeasible")
        self.shows(".verdict", "4 GPUs with 70 GiB each on 1 host")
        self.shows("#report", f"Known {RACK + 8}", "Device failure (−1)",
                   "The most that fits now is --gpus 2.")
        self.tab_to("Why? 1 × Tesla V100")
        self.browser.press(Keys.ENTER)
        self.shows("main", "This holds", "the job on cedar", "verdict: infeasible")
        self.tab_to("derived")
        self.browser.press(Keys.ARROW_DOWN, Keys.ARROW_RIGHT)
        self.shows(".tree", "memory wanted: 70 GiB", "usable memory: 31.73 GiB")
        self.shows(".step", "rule:reason-memory", "rules/reasons.ttl")
        self.browser.press(Keys.ARROW_LEFT)
        self.assertNotIn("31.73", self.browser.text(".tree"))
        self.browser.driver.back()
        self.shows(".verdict", "Infeasible")

    def test_a_link_shares_a_check_with_its_script(self):
        script = "#!/bin/bash\n#SBATCH --gres=gpu:2\n#GPUKG --memory 40GiB # 100% & é\n"
        self.open("check")
        self.browser.click("Script or manifest")
        self.browser.one("[name=file]").send_keys(script)
        self.browser.one(".job .primary").click()
        self.shows(".verdict", "Feasible", "2 GPUs with 40 GiB each", "on ash (2)")
        self.browser.visit(self.browser.driver.current_url)
        self.shows(".verdict", "Feasible", "2 GPUs with 40 GiB each")
        self.assertEqual(self.browser.one("[name=file]").get_property("value"), script)
        self.shows("[aria-label=Confidence]", "Overall 0.90", "Performance unknown")
        self.browser.click("Clear")
        self.shows("#report", "Describe a job")
        self.browser.click("An sbatch script")
        self.shows(".verdict", "Feasible")

    def test_a_picked_model_gets_the_reports_breakdown(self):
        path = self.folder / "config.json"
        path.write_text(CONFIG, encoding="utf-16")
        self.open("check")
        self.browser.click("Model")
        self.browser.one("#pick-model").send_keys(str(path))
        self.browser.until(lambda: self.browser.one("[name=model]")
                           .get_property("value") == CONFIG, "the file's text")
        self.browser.one(".job .primary").click()
        self.shows("[aria-label='Memory on each device']", "8.03 B parameters",
                   "Weights 14.95 GiB 14.95 GiB", "In all")
        job = self.server.post("/api/check", {"model": json.loads(CONFIG)}).json()
        model = job["workload"]["model"]
        self.assertEqual(len(self.browser.all(".stacked span")),
                         len(model["breakdown"]))
        self.shows("[aria-label=Assumptions]", model["assumptions"][0][1:])
        self.shows("#report", "Tokens a second, at most", "1 GPU with 15.45 GiB to")
        self.open("check", {"model": CONFIG, "memory": "60GiB"})
        self.shows(".verdict", "1 GPU with 60 GiB on")

    def test_the_form_offers_every_option_that_the_server_takes(self):
        options = self.server.get("/api/options").json()["options"]
        self.open("check")
        self.browser.one("[name=memory][title*='Memory on each device']")
        self.assertCountEqual(
            self.browser.run("return [...document.querySelectorAll('.job [name]')]"
                             ".map((control) => control.name)"),
            ["file", "max"] + [option["name"] for option in options
                               if option["value"] != "FILE"])

    def test_bad_input_is_explained(self):
        self.refusals = (400,)
        for view, state, saying in [
                ("check", {"memory": "24"}, "unit"),
                ("check", {"model": "meta-llama/Llama-3-8B"}, "is not JSON"),
                ("check", {"memroy": "24GiB"}, 'did you mean "memory"'),
                ("check", {"kind": MARKUP}, MARKUP),
                ("proof", {"fact": "nope:a ?b ?c"}, "nope"),
                ("sparql", {"query": "SELECT {"}, "SELECT {")]:
            with self.subTest(state):
                self.open(view, state)
                self.shows("main [role=alert]", saying)

    def test_the_plots_draw_the_reports_figures(self):
        self.open("check", SPEED)
        self.shows("[aria-label=Roofline]", "A100-SXM4-80GB compute", "This job")
        self.shows("[aria-label=Scaling]", "at most 1.82×", "any number at most 10×",
                   "gains 1.9×")
        # The report's own figure for the job lies on a line that the page drew.
        self.assertEqual(self.browser.run("""
            return [...document.querySelectorAll(".plot")].map((plot) => {
              const mark = plot.querySelector(".ink circle");
              const at = new DOMPoint(mark.cx.baseVal.value, mark.cy.baseVal.value);
              return plot.querySelector(".hue0 polyline").isPointInStroke(at);
            })"""), [True, True])
        self.open("check", {"file": SOLVER, "gpus": "2"})
        self.shows("[aria-label='Recorded runs']", "1 48 s 1", "2 32 s 1.5")
        self.assertEqual(len(self.browser.all(".plot circle")), 2)

    def test_a_question_is_answered_or_said_to_be_not_understood(self):
        question = "Is a GPU core a CPU core?"
        reply = self.server.get("/api/ask", q=question).json()
        self.open("ask")
        self.tab_to("Your question")
        self.browser.press(question, Keys.ENTER)
        self.shows("main", reply["answer"], reply["reading"], *reply["evidence"])
        self.browser.click("Which bf16 GPUs have 40 GB free?")
        self.shows("main", "ash", "birch")
        self.open("ask", {"q": f"Is {MARKUP} a teapot?"})
        self.shows("main", "The question was not understood")
        self.assertEqual(self.browser.all("main img"), [])

    def test_a_lease_shows_its_holder_until_it_is_released(self):
        def gpukg(*arguments):
            return subprocess.check_output([PROGRAM, *arguments, "--store", "fleet.db"],
                                           cwd=self.folder)
        lease = json.loads(gpukg("allocate", "--memory", "70GiB", "--json"))
        try:
            self.open("fleet", {"use": "held", "search": "A100"})
            self.shows(".holders", pwd.getpwuid(os.getuid()).pw_name)
        finally:
            gpukg("release", lease["allocation"])
        self.browser.click("Refresh")
        self.shows("main", "No device matches")

    def test_a_proof_opens_by_clicks_down_to_the_reports(self):
        self.open("fleet", {"search": "birch"})
        self.browser.one(".fleet a").click()
        self.shows(".tree", "birch #0 · health: ok")
        self.open("proof", {"fact": "<urn:example:birch-1> gpu:availableMemory ?bytes"})
        self.shows(".step", "birch #1 · available memory: 20 GiB")
        # The first answer has five levels, so the sixth must be fetched.
        for depth in range(2, 6):
            self.browser.one(f".tree {'li ' * (depth - 1)}"
                             "[aria-expanded=false] > .line").click()
            self.browser.settle()
        self.shows(".tree " + "li " * 6, "stated")
        self.open("proof", {"fact": "<urn:example:ash-0> gpu:health gpu:Failed"})
        self.shows("main", "This does not hold", "tried")

    def test_the_timeline_lists_changes_latest_first(self):
        self.open("changes", {"search": "elm"})
        lines = self.browser.texts(".timeline li")
        self.assertRegex(lines[-1], "Device elm · Found NVIDIA L40S|Scaling event elm")
        self.shows(".timeline", "550.90.07 → 570.86.15", "43.94 GiB → 2 GiB")
        self.assertEqual(len(self.browser.all(".activity rect")), 2)
        self.choose("kind", "Driver")
        self.assertEqual(self.browser.texts(".timeline .badge"), ["Driver"])
        self.choose("since", "The last hour")
        self.shows("main", "No change to show")

    def test_the_ontology_marks_every_prohibited_pair(self):
        self.open("ontology")
        pairs = self.server.select("SELECT * { ?a gkg:doesNotEqual ?b }")
        marked = self.browser.texts(".prohibited title")
        self.assertEqual(len(marked), len(pairs))
        self.assertIn("more GPUs is not proportional speedup", marked)
        self.assertEqual(len(self.browser.all(".node.main")), 11)
        self.assertEqual(self.browser.run("""
            const boxes = [...document.querySelectorAll(".node rect")]
              .map((each) => each.getBoundingClientRect());
            return boxes.filter((a, i) => boxes.slice(0, i).some((b) =>
              a.left < b.right && b.left < a.right && a.top < b.bottom &&
              b.top < a.bottom)).length"""), 0, "terms overlap")
        self.tab_to("Find a term")
        self.browser.press("cpu core", Keys.TAB, Keys.ENTER)
        self.shows("main", "A processor with its own instruction stream")
        self.tab_to("GPU Core")
        self.browser.press(Keys.ENTER)
        self.shows(".node.main", "GPU Core")

    def test_the_editor_runs_queries_and_downloads_turtle(self):
        self.open("sparql")
        self.assertTrue(self.browser.all(".cm-keyword"))
        saved = Select(self.browser.one("[name=saved]"))
        self.assertEqual(len(saved.options) - 1, len(list(ROOT.glob("queries/*.rq"))))
        saved.select_by_value("unhealthy")
        self.shows("[aria-label=Results]", "cedar")
        self.browser.one("h1").click()
        self.tab_to("Query")
        self.browser.focused.send_keys(Keys.CONTROL, "a")
        self.browser.press("CONSTRUCT WHERE { <urn:example:odd> gpu:model ?name }")
        self.tab_to("Run")
        self.browser.press(Keys.ENTER)
        self.shows("[aria-label=Graph]", "gpu:model")
        self.browser.click("Download Turtle")
        graph = rdflib.Graph().parse(data=self.downloaded("answer.ttl"), format="ttl")
        self.assertEqual([str(name) for name in graph.objects()], [DEVICE])
        self.browser.click("Download the fleet as Turtle")
        graph = rdflib.Graph().parse(data=self.downloaded("fleet.ttl"), format="ttl")
        self.assertIn(rdflib.Literal(HOST), set(graph.objects()))
        self.open("sparql", {"query": "ASK { ?device gpu:health gpu:Failed }"})
        self.shows(".card h2", "Yes")

    def test_names_with_markup_stay_text(self):
        for view, state, names in [
                (*PAGES[0], [HOST, DEVICE, JOB]), (*PAGES[2], [HOST, DEVICE]),
                (*PAGES[3], [HOST, DEVICE]), (*PAGES[7], [DEVICE]),
                ("proof", {"fact": "?grant gpu:allocatedTo ?job"}, [JOB]),
                ("changes", {"search": "card"}, [DEVICE]),
                ("ontology", {"term": MARKUP}, [MARKUP])]:
            with self.subTest(view):
                self.open(view, state)
                for name in names:
                    self.assertIn(name, self.browser.text("main"))
                self.assertEqual(self.browser.all("main img, .injected"), [])

    def test_every_view_is_legible_labelled_and_fits_a_phone(self):
        for view, state in PAGES:
            with self.subTest(view):
                self.browser.resize(1280, 800)
                self.open(view, state)
                self.assertEqual(self.browser.all(".failure"), [])
                self.assertNotRegex(self.browser.run("return main.innerHTML"),
                                    r"\b(NaN|undefined|null|Infinity)\b|\[object")
                for scheme in ("light", "dark"):
                    self.browser.prefer(scheme)
                    self.assertEqual(self.browser.run(FAINT_TEXTS), [], scheme)
                self.assertEqual(self.browser.run("""
                    return [...document.querySelectorAll("input, select, textarea")]
                      .filter((each) => !each.labels.length && !each.ariaLabel)
                      .map((each) => each.outerHTML)"""), [])
                self.browser.resize(360, 740)
                self.assertEqual(self.browser.run(
                    "return document.documentElement.scrollWidth"), 360)

    def test_the_theme_follows_the_system_until_one_is_chosen(self):
        def background():
            return self.browser.one("body").value_of_css_property("background-color")
        self.open("changes")
        light = background()
        self.browser.prefer("dark")
        self.assertNotEqual(background(), light)
        Select(self.browser.one("#theme")).select_by_value("light")
        self.addCleanup(self.browser.run, "localStorage.clear()")
        self.open("changes")
        self.assertEqual(background(), light)

    def test_a_token_is_asked_for_and_a_lost_server_is_named(self):
        private = Server(self.folder, "--data", ROOT / "examples" / "fleet.ttl",
                         "--private-reads", token="sesame")
        self.addCleanup(private.stop)
        self.origin = private.url
        self.refusals = (401,)
        self.browser.visit(f"{self.origin}/#/check?gpus=1")
        self.browser.one("dialog[open]")
        self.browser.press(Keys.ESCAPE)
        self.shows(".failure", "only to those who give its token")
        self.browser.one(".failure button").click()
        self.browser.one("dialog[open]")
        self.browser.press("wrong", Keys.ENTER)
        self.browser.until(lambda: self.browser.text("#token-fault"), "a refusal")
        self.browser.press("sesame", Keys.ENTER)
        self.shows(".verdict", "Feasible")
        self.open("fleet")
        self.assertIn("ash", self.hosts())
        self.assertNotIn("sesame", self.browser.driver.current_url)
        self.browser.one("#forget").click()
        self.browser.one("dialog[open]")
        self.browser.press("sesame", Keys.ENTER)
        self.shows(".fleet", "ash")
        self.open("changes")
        self.shows("main", "No change to show")
        private.stop()
        self.browser.click("Refresh")
        self.shows(".failure", "The server cannot be reached")
        self.assertIn("ERR_CONNECTION_REFUSED", self.browser.complaints()[-1])
